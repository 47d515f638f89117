# Fitted constants and sampling budgets, which are the same for every card. This file is not a card.
# Each value is [value, "source"], where the source starts as in a card file or is "unknown".
# sim/config/model_loader.c gives the range and the description of each key.

l1.tag_round_tolerance: [0.1, "unknown"]
l1.max_regular_lines: [16, "unknown"]
l1.scattered_line_fraction: [0.9, "unknown"]
l1.store_merge_exponent: [2, "unknown"]
l1.reuse_range_below: [0.7, "estimated: fitted on an H200, to rows that 8 to 64 warps traverse"]
l1.reuse_range_above: [0.2, "estimated: fitted on an H200, to rows that 8 to 64 warps traverse"]

l2.duplex_exponent: [2.5, "estimated: fitted on an H200, to streams with 1 and 3 reads per write"]
l2.max_rebalance_factor: [2, "unknown"]
l2.pending_sharer_count: [2, "unknown"]
l2.pending_exponent: [2, "unknown"]
l2.max_lockstep_lines: [4, "unknown"]
l2.full_coverage_fraction: [0.75, "unknown"]
l2.partial_coverage_fraction: [0.5, "unknown"]

dram.open_row_progress: [0.0625, "unknown"]

atomics.store_merge_scale: [0.77, "estimated: fitted on an H100, to validate/microbenchmarks/contended-stores.cu"]
atomics.max_hot_fraction: [0.1, "unknown"]

corun.max_to_mean_delay: [2, "estimated: behind bulk copies that saturate an H100's DRAM, a pointer chase has 0.5 to 0.7 times their delay"]
corun.bulk_buffer_fraction: [0.8, "unknown"]
corun.max_phase_samples: [64, "unknown"]
corun.contended_speed: [0.9, "unknown"]

timeline.max_instructions: [200000000, "estimated: chosen so that a timeline takes seconds to build"]
timeline.max_launch_instructions: [60000000, "estimated: chosen so that a timeline takes seconds to build"]
timeline.min_warp_instructions: [256, "unknown"]

simulator.scheduler_quantum_cycles: [32, "unknown"]

dispatch.min_free_slot_fraction: [0.6, "estimated: a full SM of an H200 starts blocks at the rate of one with this fraction of its block slots free"]

inter_block.average_window: [32, "estimated: windows of 4 to 32 agree equally well with exact runs of the examples"]
inter_block.initial_lifetime_ratio: [2, "unknown"]
inter_block.poll_round_trips: [2, "estimated: chosen on the tuning set; a simulated poll of a scan takes 1.8 to 2.3 on a loaded H100"]
inter_block.max_deviation_fraction: [0.5, "estimated: simulated scans and radix sorts reach 0.25 to 0.45 on an H100"]

concurrency.contention_exponent: [3, "unknown"]

power.memory_load_exponent: [8, "unknown"]

sampling.regular_budget: [32000, "estimated: two samples keep the median sweep of 132 points under 2 CPU seconds"]
sampling.irregular_budget: [120000, "estimated: three samples of growing size fit in sampling.max_budget"]
sampling.min_budget: [22000, "estimated: keeps a sweep of 133 distinct launches under 10 CPU seconds"]
sampling.check_budget: [300000, "estimated: below the cost of the median example, so the median sweep is no slower"]
sampling.max_budget: [2200000, "estimated: keeps every example's sweep of 132 points under 10 CPU seconds"]
sampling.tolerance: [0.01, "estimated: the target for the mean difference from an exact run"]
sampling.growth_factor: [4, "estimated: the earlier samples together cost a third of the last"]
sampling.event_cost: [5, "estimated: streaming kernels take several times as long per instruction to simulate as arithmetic ones"]
sampling.nonlinearity_error: [0.15, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
sampling.memory_error: [0.08, "estimated: first samples that mostly wait for memory differ from exact runs by 2% on average, and by up to 17%"]
sampling.slack_error: [0.15, "estimated: first samples within 3% of an SM's peak rate differ from exact runs by 0.3% on average"]
sampling.regular_excess_fraction: [0.02, "unknown"]
sampling.max_blocks: [4096, "unknown"]
sampling.min_waves: [3, "unknown"]
sampling.preferred_waves: [16, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
sampling.warm_up_divisor: [3, "unknown"]
sampling.min_single_wave_sms: [3, "unknown"]
sampling.typical_sm_divisor: [3, "unknown"]
sampling.candidates_per_block: [4, "estimated: samples of the examples then match their grids' mean work within about 5%"]
sampling.in_phase_waves: [2, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
sampling.drift_rate: [0.25, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
sampling.max_spread_cycles: [20000, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]

loop_sampling.long_run_trip_ratio: [5, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
loop_sampling.min_trip_count: [2, "unknown"]
loop_sampling.min_warp_instructions: [180, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
loop_sampling.max_work_fraction: [0.75, "unknown"]
loop_sampling.min_slope_fraction: [0.7, "unknown"]
loop_sampling.retry_divisor: [4, "unknown"]
loop_sampling.long_body_instructions: [2048, "unknown"]
loop_sampling.max_outer_cost_fraction: [0.01, "estimated: the error that sampling may add"]
loop_sampling.long_latency_instructions: [150, "estimated: an H100's DRAM latency over its FP32 latency"]

thinning.run_instructions: [128, "unknown"]
thinning.min_warp_instructions: [2048, "unknown"]
thinning.min_longest_warp_instructions: [1024, "unknown"]
thinning.longest_block_budget: [250000, "estimated: about a tenth of sampling.max_budget"]

prefix_sampling.budget: [500000, "estimated: enough for several tiles of a GEMM, with their epilogues"]
prefix_sampling.max_blocks: [65536, "unknown"]
prefix_sampling.min_waves: [16, "unknown"]

fluid.priority_fraction: [0.5, "estimated: the best agreement with the cycle-level simulation"]
fluid.saturation_exponent: [4, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
fluid.chunk_waves: [3, "estimated: chosen by comparing sampled and exact runs of the examples and of random sketches"]
fluid.max_unmerged_warps: [32768, "unknown"]
fluid.max_visited_blocks: [262143, "unknown"]

sequence.history_node_count: [8, "unknown"]
sequence.traffic_tolerance: [0.02, "unknown"]
sequence.warm_up_fill_count: [8, "unknown"]

refit.max_rounds_before_last: [16, "unknown"]
refit.contended_utilization: [0.5, "unknown"]

anchor.bottleneck_exponent: [5, "estimated: chosen on the tuning set"]
anchor.contention_error: [2, "estimated: chosen on the tuning set"]
anchor.launch_overhead_error: [3, "estimated: chosen on the tuning set"]
anchor.sm_ratio_distance: [0.1, "estimated: chosen on the tuning set"]
anchor.model_distance: [0.8, "estimated: chosen on the tuning set"]
anchor.overlap_tolerance: [0.25, "unknown"]
anchor.clock_drift_fraction: [0.025, "estimated: an H100 runs at up to 2025 MHz for a while after tensor work"]

limiter.busy_fraction: [0.7, "unknown"]
limiter.issue_discount: [0.75, "unknown"]
limiter.saturated_fraction: [0.95, "unknown"]
limiter.near_fraction: [0.9, "unknown"]
