core_sources += files(
  'memory/access_costs.c',
  'memory/bandwidth_queue.c',
  'memory/coalescer.c',
  'memory/l2_cache.c',
  'memory/miss_rates.c',
  'memory/reuse_distance.c',
  'sm/decoded_kernel.c',
  'sm/execution_units.c',
  'sm/occupancy.c',
  'sm/tensor_rates.c',
  'system/copy_engine.c',
  'trace_profile.c',
)
