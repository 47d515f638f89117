# Everything but main() is a library, so that its parts can be tested.
cli_sources = files(
  'cli.c',
  'command.c',
  'commands/amdahl.c',
  'commands/calibrate.c',
  'commands/capture.c',
  'commands/cards.c',
  'commands/examples.c',
  'commands/explain.c',
  'commands/fit.c',
  'commands/import.c',
  'commands/measure.c',
  'commands/occupancy.c',
  'commands/report.c',
  'commands/run.c',
  'commands/sweep.c',
  'commands/timeline.c',
  'commands/validate.c',
  'help.c',
  'inputs.c',
  'list.c',
  'option_table.c',
  'options.c',
  'progress.c',
  'shell.c',
)

cli_library = static_library('cli', cli_sources, dependencies: warpstep_dep)
cli_dep = declare_dependency(link_with: cli_library, dependencies: warpstep_dep)
