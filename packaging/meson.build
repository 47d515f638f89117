# What `meson install` adds to the programs and libraries.
root = meson.project_source_root()
doc_directory = get_option('datadir') / 'doc/warpstep'

# The data directory has the layout of the source tree.
foreach directory : ['configs', 'traces/examples', 'validate/measured', 'validate/traces-30',
                     'validate/traces-frameworks', 'validate/workloads']
  if import('fs').is_dir(root / directory)
    install_subdir(root / directory, install_dir: data_directory / directory,
                   strip_directory: true, exclude_files: 'meson.build',
                   exclude_directories: 'frameworks/__pycache__')
  endif
endforeach
install_data('../validate/bands.csv', install_dir: data_directory / 'validate')

install_subdir(root / 'include/warpstep', install_dir: get_option('includedir'))
# These keep their relative paths too, so that links between them resolve.
install_data('../README.md', '../CHANGELOG.md', install_dir: doc_directory)
install_subdir(root / 'docs', install_dir: doc_directory)
install_data('../LICENSE', install_dir: doc_directory, rename: 'copyright')

# Outside /usr, warpstep.pc uses paths relative to itself, so that it is relocatable, and adds
# an rpath.
libdir = prefix / get_option('libdir')
includedir = prefix / get_option('includedir')
rpath = ''
if prefix != '/usr'
  includedir = '${libdir}' / run_command('realpath', '-ms', '--relative-to', libdir, includedir,
                                         check: true).stdout().strip()
  libdir = '${pcfiledir}/..'
  rpath = ' -Wl,-rpath,${libdir}'
endif
configure_file(input: 'warpstep.pc.in', output: 'warpstep.pc',
               configuration: {'libdir': libdir, 'includedir': includedir, 'rpath': rpath,
                               'version': meson.project_version()},
               install_dir: get_option('libdir') / 'pkgconfig')

# The man page and the completion are generated from the tables of `warpstep help`.
installed += custom_target('man page', output: 'warpstep.1', capture: true,
                           command: executable('write-manual', 'manual.c', dependencies: cli_dep),
                           install: true, install_dir: get_option('mandir') / 'man1')
installed += custom_target('bash completion', input: 'completion.bash', output: 'warpstep',
                           command: [executable('write-completion', 'completion.c',
                                                dependencies: cli_dep)],
                           feed: true, capture: true, install: true,
                           install_dir: get_option('datadir') / 'bash-completion/completions')

# The example is built so that compiler warnings and the linter cover it. Users copy it into their
# own programs, so it uses C99, the oldest standard that the headers allow.
executable('example-sweep', '../docs/examples/sweep.c', include_directories: includes,
           c_args: '-std=c99', link_with: libwarpstep)
