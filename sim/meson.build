sources += files('anchor.c', 'async.c', 'engine.c', 'evidence.c', 'excerpt.c', 'flows.c', 'fluid.c',
                 'groups.c', 'launches.c', 'limiter.c', 'meeting.c', 'memory.c', 'program.c',
                 'refit.c', 'replay.c', 'sample.c', 'sharing.c', 'shortcuts.c', 'shorten.c', 'sm.c',
                 'subcore.c', 'timeline.c', 'traffic.c', 'waiting.c', 'workload.c', 'studies/amdahl.c',
                 'studies/attribution.c', 'studies/basis.c', 'studies/contention.c',
                 'studies/critical_path.c', 'studies/diagnosis.c', 'studies/doubling.c',
                 'studies/fit.c', 'studies/law.c', 'studies/placement.c', 'studies/schedule.c',
                 'studies/shape.c', 'studies/shapley.c', 'studies/split.c', 'studies/sweep.c',
                 'studies/tenant.c', 'studies/variants.c', 'studies/appetite.c')
