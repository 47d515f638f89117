project('warpstep', 'c', version: '0.2.0', license: 'MIT', meson_version: '>=0.61',
        default_options: ['buildtype=release', 'b_ndebug=false', 'warning_level=2'])

cc = meson.get_compiler('c')
oldest = {'gcc': '13', 'clang': '22'}
if cc.get_id() not in oldest or cc.version().version_compare('<' + oldest[cc.get_id()])
  error('the C compiler is @0@ @1@; expected GCC 13 or later (or clang 22, for fuzzing). '.format(
            cc.get_id(), cc.version()) +
        'Remove the build directory and name one, as in CC=gcc-16; see docs/install.md.')
endif
# Not c_std, which takes gnu23 only from meson 1.4 on. GCC 13 calls that standard gnu2x.
add_project_arguments(cc.first_supported_argument('-std=gnu23', '-std=gnu2x'), language: 'c')
# Not every linker's default. Without it, LD_LIBRARY_PATH cannot replace a library of the build.
add_project_link_arguments('-Wl,--enable-new-dtags', language: 'c')
add_project_arguments('-D_GNU_SOURCE', '-DWARPSTEP_VERSION="@0@"'.format(meson.project_version()),
                      language: 'c')
redistributable = get_option('redistributable')
source_directory = redistributable ? '' : meson.project_source_root()
add_project_arguments('-DWARPSTEP_SOURCE_DIRECTORY="@0@"'.format(source_directory), language: 'c')
if get_option('fuzz')
  # Tracing comparisons would take more than half of the time of a replay.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-coverage=trace-cmp',
                        language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif
includes = include_directories('.', 'include')

# The program's are static, so that it runs on GPU machines that lack them. Not every system's static
# libraries can go into a shared one, so libwarpstep takes them only where it must stand alone.
static = get_option('static_libraries')
linked = {}
foreach target, is_static : {'program': static, 'library': static and redistributable}
  libraries = [dependency('threads'), cc.find_library('m'), cc.find_library('dl')]
  foreach name : ['yaml-0.1', 'sqlite3', 'libzstd', 'liblzma', 'jansson']
    libraries += dependency(name, static: is_static)
  endforeach
  # These have no pkg-config file. The second is for __cxa_demangle alone. It belongs to the compiler,
  # which may be newer than the system, so no package depends on it.
  foreach name, headers : {'csv': ['csv.h'], 'stdc++': []}
    archive = run_command(cc.cmd_array(), '-print-file-name=lib@0@.a'.format(name), check: true)
    libraries += cc.find_library(name, has_headers: headers,
                                 static: is_static or (redistributable and name == 'stdc++'),
                                 dirs: import('fs').parent(archive.stdout().strip()))
  endforeach
  linked += {target: libraries}
endforeach
libraries = linked['program']

# CUDA is optional: without it everything but the libraries that capture injects is built.
nvcc = find_program('nvcc', dirs: ['/usr/local/cuda/bin'], required: get_option('cuda'))

# nvcc refuses a host compiler that is newer than itself, so it gets the newest that it accepts.
nvcc_command = []
if nvcc.found()
  hosts = ['g++', 'g++-16', 'g++-15', 'g++-14', 'g++-13', 'g++-12', 'g++-11', 'g++-10', '/usr/bin/g++']
  if get_option('nvcc_host') != ''
    hosts = [get_option('nvcc_host')]
  endif
  foreach name : hosts
    host = find_program(name, required: false)
    if host.found()
      command = [nvcc, '-ccbin', host.full_path(), '-std=c++20']
      if run_command(command, '-E', '-x', 'cu', '/dev/null', check: false,
                     capture: false).returncode() == 0
        nvcc_command = command
        summary('Host compiler of nvcc', host.full_path())
        break
      endif
    endif
  endforeach
  if nvcc_command.length() == 0
    problem = ('nvcc compiles C++20 with none of @0@. Install a g++ that this CUDA Toolkit ' +
               'supports, or name one with -Dnvcc_host=.').format(', '.join(hosts))
    if get_option('cuda').enabled() or get_option('nvcc_host') != ''
      error(problem)
    endif
    warning('capture is left out: ' + problem)
  endif
endif
have_cuda = nvcc_command.length() > 0

cuda_root = ''
cuda_major = ''
if have_cuda
  nvcc_path = run_command('readlink', '-f', nvcc.full_path(), check: true).stdout().strip()
  cuda_root = import('fs').parent(import('fs').parent(nvcc_path))
  cuda_major = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split('.')[0]
endif
cuda_tools = meson.project_source_root() / get_option('toolkit_extras')
add_project_arguments('-DWARPSTEP_CUDA_ROOT="@0@"'.format(redistributable ? '' : cuda_root),
                      '-DWARPSTEP_CUDA_TOOLS="@0@"'.format(redistributable ? '' : cuda_tools),
                      language: 'c')

# Installed files find each other by relative paths, so the whole prefix can be moved.
prefix = get_option('prefix')
data_directory = prefix / get_option('datadir') / 'warpstep'
components_directory = prefix / 'lib/warpstep'
layout = configuration_data()
layout.set_quoted('WARPSTEP_CUDA_MAJOR', cuda_major)
layout.set_quoted('WARPSTEP_CUPTI', 'libcupti.so' + (have_cuda ? '.' + cuda_major : ''))
foreach from, start : {'PROGRAM': get_option('bindir'), 'LIBRARY': get_option('libdir')}
  foreach to, end : {'DATA': data_directory, 'PARTS': components_directory}
    relative_path = run_command('realpath', '-ms', '--relative-to', prefix / start, end, check: true)
    layout.set_quoted('WARPSTEP_@0@_TO_@1@'.format(from, to), relative_path.stdout().strip())
  endforeach
endforeach
configure_file(output: 'warpstep_layout.h', configuration: layout)

core_sources = []
capture_sources = []
validate_sources = []
subdir('base')
subdir('traces')
subdir('models')
subdir('sim')
subdir('analysis')
subdir('validate')
subdir('api')
subdir('output')

# Three static libraries, each of which depends only on the previous ones. The core uses no CUDA and
# starts no process. libwarpstep and the program contain all three.
core_library = static_library('warpstep-core', core_sources, include_directories: includes,
                              dependencies: libraries)
core_dep = declare_dependency(link_with: core_library, include_directories: includes,
                              dependencies: libraries)
capture_library = static_library('warpstep-capture', capture_sources, include_directories: includes,
                                 dependencies: libraries)
capture_dep = declare_dependency(link_with: capture_library, dependencies: core_dep)
validate_library = static_library('warpstep-validate', validate_sources,
                                  include_directories: includes, dependencies: libraries)
warpstep_dep = declare_dependency(link_with: validate_library, dependencies: capture_dep)

library_objects = []
foreach library : [core_library, capture_library, validate_library]
  library_objects += library.extract_all_objects(recursive: false)
endforeach
exports = meson.project_source_root() / 'api/exports.map'
libwarpstep = shared_library('warpstep', objects: library_objects,
                             dependencies: linked['library'], version: meson.project_version(),
                             link_args: ['-Wl,--version-script=' + exports, '-Wl,-z,text'],
                             link_depends: exports, install: true)

subdir('cli')
warpstep = executable('warpstep', 'cli/main.c', dependencies: cli_dep, install: true)
installed = [warpstep, libwarpstep]

if have_cuda
  subdir('traces/capture/inject')
  # Declared here so that they are built beside the program, where it looks for them.
  foreach name, injected : injected_libraries
    installed += shared_module('warpstep-' + name, kwargs: injected, install: true,
                               install_dir: components_directory)
  endforeach
  subdir('validate/workloads')
  subdir('validate/calibrate')
endif

subdir('packaging')
alias_target('product', installed)

# These run from the build directory, and find their data in the source tree.
if not redistributable
  subdir('validate/public')
  subdir('tests')
  if get_option('fuzz')
    subdir('tests/fuzz')
  endif
  subdir('benchmark')
endif
