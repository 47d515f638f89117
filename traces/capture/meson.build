sources += files('bulk.c', 'call_kind.c', 'capture.c', 'choice.c', 'classes.c', 'coverage.c',
                 'cubin.c', 'dependent_launches.c', 'device_launches.c', 'fold.c', 'gpu.c',
                 'graph_edges.c', 'host_calls.c', 'injector.c', 'library.c', 'likeness.c', 'nodes.c',
                 'omissions.c', 'path_run.c', 'peak_memory.c', 'persistence.c', 'placeholder.c',
                 'plan.c', 'ranges.c', 'rehearsal.c', 'spool.c', 'timed_run.c', 'touches.c')
