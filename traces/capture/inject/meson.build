# The libraries that capture injects. They link only libc and CUDA, which is resolved at run time.
fs = import('fs')
injected_libraries = {}

# The toolkit's headers are included as system headers, to suppress their warnings.
cuda_directories = []
cuda_includes = []
foreach root : [cuda_root, cuda_root / 'extras/CUPTI', cuda_root / 'compute-sanitizer',
                cuda_tools / 'compute-sanitizer']
  cuda_directories += [root, root / 'lib64', root / 'lib64/stubs', root / 'lib', root / 'lib/stubs']
  if fs.is_dir(root / 'include') and root != '/usr'
    cuda_includes += ['-isystem', root / 'include']
  endif
endforeach

injected_common = {
  'include_directories': includes,
  'c_args': [cuda_includes, '-ffunction-sections'],
  'gnu_symbol_visibility': 'hidden',
  # These libraries run inside programs that were built without sanitizers.
  'override_options': ['b_sanitize=none'],
}
injected_sources = files('session.c', '../records/cubin.c', '../records/record_file.c',
                         '../../../base/arena.c', '../../../base/error.c',
                         '../../../base/hash_map.c', '../../../base/os/file.c')

link_flags = {}
foreach name, header : {'cuda': 'cuda.h', 'cupti': 'cupti.h', 'sanitizer-public': 'sanitizer.h'}
  library = cc.find_library(name, dirs: cuda_directories, required: get_option('cuda'))
  if library.found() and cc.has_header(header, args: cuda_includes, required: get_option('cuda'))
    # Linked by name, so that the library records no path of the build machine.
    link_flags += {name: ['-l' + name]}
  endif
endforeach
# The driver resolves every symbol when it loads a library, and ignores a library with an
# undefined symbol. The link therefore rejects those, and drops the unused functions of base/.
cuda_link = ['-pthread', '-Wl,-z,defs', '-Wl,--gc-sections']
foreach directory : cuda_directories
  if fs.is_dir(directory)
    cuda_link += '-L' + directory
  endif
endforeach

# A GPU runs code built for an earlier architecture with the same major version.
device_targets = []
known_targets = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
foreach version : ['75', '80', '90', '100', '110', '120']
  if 'sm_' + version in known_targets
    device_targets += '-gencode=arch=compute_@0@,code=sm_@0@'.format(version)
  endif
endforeach

device_images = {}
foreach name, flags : {'probe': [], 'patch': ['--compile-as-tools-patch']}
  fatbin = custom_target(name + '.fatbin', input: name + '.cu', output: name + '.fatbin',
                         depend_files: files('../records/events.h', '../records/patch.h',
                                             '../records/probe.h', '../../locality/line_sample.h',
                                             '../../host_device.h'),
                         command: [nvcc_command, '--fatbin', flags, device_targets, cuda_includes,
                                   '-I' + meson.project_source_root(), '-o', '@OUTPUT@', '@INPUT@'])
  device_images += {name: custom_target(name + '.o', input: ['device_image.S', fatbin],
                                        output: name + '.o',
                                        command: [cc.cmd_array(), '-DIMAGE_FILE="@INPUT1@"', '-c',
                                                  '-o', '@OUTPUT@', '@INPUT0@'])}
endforeach

if 'cuda' in link_flags and 'cupti' in link_flags
  injected_libraries += {'timing': injected_common + {
    'sources': [files('activities.c', 'host_run.c', 'timing.c', '../records/call_kind.c'),
                injected_sources, device_images['probe']],
    'link_args': [cuda_link, link_flags['cuda'], link_flags['cupti']],
  }}
endif

if 'timing' in injected_libraries and 'sanitizer-public' in link_flags
  injected_libraries += {'paths': injected_common + {
    'sources': [files('module_origin.c', 'parameters.c', 'paths.c', 'recorder.c', 'run_plan.c'),
                injected_sources, device_images['patch']],
    'link_args': [cuda_link, link_flags['cuda'], link_flags['sanitizer-public']],
  }}
else
  warning('capture is left out: the CUDA Toolkit lacks the Compute Sanitizer API. ./bootstrap fetches it.')
endif
