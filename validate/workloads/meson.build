# The reference programs: `meson compile -C DIR workloads` builds DIR/validate/workloads/NAME.
example_workloads = ['stream', 'compute', 'matmul', 'stencil', 'reduction', 'scan', 'spmv',
                     'mandelbrot']

# workloads.csv is the one list of programs; its first line is the header.
workload_names = []
foreach row : import('fs').read('workloads.csv').strip().split('\n')
  if not row.startswith('name,')
    workload_names += row.split(',')[0]
  endif
endforeach

workload_sources = []
foreach name : workload_names
  workload_sources += name + '.cu'
endforeach

# classroom/captures.csv lists the traces for the labs and for other people's timings.
foreach row : import('fs').read('classroom/captures.csv').strip().split('\n')
  source = 'classroom' / row.split(',')[1] + '.cu'
  if not row.startswith('trace,') and source not in workload_sources
    workload_sources += source
  endif
endforeach

workload_programs = []
foreach source : workload_sources
  name = import('fs').stem(source)
  workload_programs += custom_target(name, input: source, output: name, depfile: name + '.d',
                                     command: [nvcc_command, '-O3', '-arch=' + get_option('gpu_arch'),
                                               '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
                                     build_by_default: false)
endforeach
alias_target('workloads', workload_programs)

run_target('check-cuda-programs', command: [files('../check-cuda-programs.sh'), nvcc_command])
