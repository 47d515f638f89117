# The microbenchmarks: `meson compile -C DIR warpstep-calibrate` builds DIR/warpstep-calibrate.
calibrate_toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
# CUPTI lies beside the other libraries in some toolkits and under extras/ in others.
calibrate_cupti = calibrate_toolkit / 'extras/CUPTI'

# Each binary also runs on later cards of its major version; newer ones compile the PTX.
calibrate_nvcc = [nvcc_command, '-gencode=arch=compute_75,code=sm_75',
                  '-gencode=arch=compute_80,code=sm_80',
                  '-gencode=arch=compute_90,code=[sm_90,compute_90]']

calibrate_objects = []
foreach name : ['main', 'bench', 'sweep', 'pipes', 'tensor', 'control', 'l1', 'bandwidth',
                'latency', 'retention', 'topology', 'dispatch', 'host']
  # FP8 mma.sync is not in the sm_80 binary, which capability 8.9 would otherwise run.
  calibrate_extra = name == 'tensor' ? ['-gencode=arch=compute_89,code=sm_89'] : []
  calibrate_objects += custom_target('calibrate_' + name, input: name + '.cu', output: name + '.o',
                                     depfile: name + '.d', build_by_default: false,
                                     command: [calibrate_nvcc, calibrate_extra, '-O2',
                                               '-Xcompiler=-Wall,-Wextra',
                                               '-I' + calibrate_cupti / 'include', '-MD', '-MF',
                                               '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@'])
endforeach

calibrate_link = ['-Xlinker=-rpath=' + calibrate_toolkit / 'lib64',
                  '-Xlinker=-rpath=' + calibrate_cupti / 'lib64']
if redistributable
  # The device linker, which nothing here needs, would record the toolkit's directories.
  calibrate_link = ['--no-device-link', '-Xcompiler=-static-libstdc++,-static-libgcc']
endif

calibrate_program = custom_target('warpstep-calibrate', input: calibrate_objects,
                                  output: 'warpstep-calibrate', build_by_default: false,
                                  command: [calibrate_nvcc, '-o', '@OUTPUT@', '@INPUT@',
                                            '-L' + calibrate_cupti / 'lib64', '-lcupti', '-lcuda',
                                            calibrate_link],
                                  install: true, install_dir: components_directory)

# A target can only write to its own directory.
run_command('ln', '-sf', 'validate/calibrate/warpstep-calibrate', meson.project_build_root(),
            check: true)
