# End-to-end capture, with mocks of the driver and of NVIDIA's tools.
mock_driver = shared_module('mock-driver', 'inject/mock_cuda/driver.c',
                            override_options: ['b_sanitize=none'])
test('recording', executable('test_recording', 'test_recording.c',
                             link_with: [cli_support, support], dependencies: [cli_dep, cmocka]),
     workdir: meson.project_source_root(), timeout: 300, depends: [warpstep, mock_driver],
     env: {'WARPSTEP_BUILT': warpstep.full_path(), 'WARPSTEP_DRIVER': mock_driver.full_path()})

# The real timing library, injected into a program that links a mock of CUPTI.
if have_cuda and 'timing' in injected_libraries
  mock_arguments = {'include_directories': includes, 'c_args': cuda_includes,
                    'dependencies': cc.find_library('dl'), 'override_options': ['b_sanitize=none']}
  mock_cupti = shared_library('cupti', 'inject/mock_cuda/mock_cuda.c', soversion: cuda_major,
                              link_args: '-Wl,--default-symver', kwargs: mock_arguments)
  mock_program = executable('mock-program', 'inject/mock_cuda/program.c', link_with: mock_cupti,
                            kwargs: mock_arguments)
  test('injection', executable('test_injection', 'inject/test_injection.c',
                               link_with: [cli_support, support], dependencies: [cli_dep, cmocka]),
       workdir: meson.project_source_root(), timeout: 300,
       depends: [installed, mock_driver, mock_program],
       env: {'WARPSTEP_BUILT': warpstep.full_path(), 'WARPSTEP_DRIVER': mock_driver.full_path(),
             'WARPSTEP_MOCK_CUPTI': mock_cupti.full_path(),
             'WARPSTEP_APP': mock_program.full_path()})
endif

# The example workloads, compiled for architectures for which there are no capture records.
nvdisasm = find_program('nvdisasm', dirs: [cuda_root + '/bin', cuda_tools / 'bin'], required: false)
if have_cuda and nvdisasm.found()
  architectures = ['sm_75', 'sm_86']
  if run_command(nvcc, '--list-gpu-code', check: true).stdout().contains('sm_120')
    architectures += ['sm_100', 'sm_120']
  endif
  listings = []
  foreach name : example_workloads
    foreach architecture : architectures
      stem = name + '-' + architecture
      cubin = custom_target(stem + '.cubin', input: '../../../validate/workloads' / name + '.cu',
                            output: stem + '.cubin', depfile: stem + '.d', build_by_default: false,
                            command: [nvcc_command, '-O3', '-cubin', '-arch=' + architecture,
                                      '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
      listings += custom_target(stem + '.sass', input: cubin, output: stem + '.sass', capture: true,
                                command: [nvdisasm, '-c', '-hex', '@INPUT@'], build_by_default: false)
    endforeach
  endforeach
  test('sass_builds', executable('test_sass_builds', '../sass/test_sass_builds.c', link_with: support,
                                 dependencies: [warpstep_dep, cmocka]),
       workdir: meson.current_build_dir(), depends: listings, args: architectures,
       timeout: 300)

  cubin = custom_target('hopper.cubin', input: 'data/hopper.cu', output: 'hopper.cubin',
                        command: [nvcc_command, '-cubin', '-gencode=arch=compute_90a,code=sm_90a',
                                  '-o', '@OUTPUT@', '@INPUT@'], build_by_default: false)
  listing = custom_target('hopper.sass', input: cubin, output: 'hopper.sass', capture: true,
                          command: [nvdisasm, '-c', '-hex', '@INPUT@'], build_by_default: false)
  test('hopper_build', executable('test_hopper_build', 'reconstruct/test_hopper_build.c',
                                  link_with: support, dependencies: [warpstep_dep, cmocka]),
       workdir: meson.current_build_dir(), depends: listing, timeout: 300)
endif
