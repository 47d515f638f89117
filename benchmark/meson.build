benchmark_program = executable('warpstep-benchmark', 'commands.c', 'import.c', 'main.c',
                               'markdown_table.c', 'resource_usage.c', 'scaling.c', 'sections.c',
                               'steps.c',
                               dependencies: warpstep_dep,
                               c_args: '-DWARPSTEP_PROGRAM="@0@"'.format(warpstep.full_path()))
benchmark('speed', benchmark_program, depends: warpstep, timeout: 0)

if cmocka.found()
  test('benchmark_steps', executable('test_benchmark_steps', '../tests/benchmark/test_steps.c',
                                     'steps.c', dependencies: [warpstep_dep, cmocka]))
endif
