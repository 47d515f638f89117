# main() prints with output/, which validate/ must not include, so it is in benchmark/public.c.
public_program = executable('warpstep-public', '../../benchmark/public.c', 'geforce.c',
                            'occupancy.c', 'sequences.c', 'study.c', dependencies: cli_dep)
