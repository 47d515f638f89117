core_sources += files(
  'card.c',
  'common.c',
  'explain.c',
  'file.c',
  'results.c',
  'scaling/amdahl.c',
  'scaling/curves.c',
  'scaling/fit.c',
  'scaling/losses.c',
  'scaling/shape.c',
  'scaling/split.c',
  'scaling/sweep_plan.c',
  'simulate.c',
  'timeline.c',
  'trace.c',
)
capture_sources += files('capture.c')
validate_sources += files('measure.c', 'timings.c', 'validate.c')
