# Chip-wide numbers are those of a GeForce RTX 3090.
title: Ampere GA10x (capability 8.6)
extends: sm_80

chip.architecture: [86, "documented: CUDA Programming Guide"]
chip.sms: [82, "documented: GeForce RTX 3090 specifications"]
sm.clock_mhz: [1695, "documented: GeForce RTX 3090 specifications"]

limits.warps: [48, "documented: CUDA occupancy calculator"]
limits.blocks: [16, "documented: cuda_occupancy.h"]
limits.shared_bytes: [102400, "documented: cuda_occupancy.h"]
limits.shared_bytes_per_block: [101376, "estimated: recalled from the CUDA Programming Guide"]

fp32.lanes: [128, "documented: CUDA Programming Guide, throughput table"]
fp64.lanes: [2, "documented: CUDA Programming Guide, throughput table"]
fp64.latency_cycles: [50, "estimated: as on Turing"]
fp16.lanes: [64, "documented: CUDA Best Practices Guide, throughput table"]
tensor.lanes: [512, "estimated: recalled from the whitepaper; GeForce halves it for FP32 sums"]
tensor.fp64_ratio: [1, "documented: the whitepaper; the SM's two FP64 units also run FP64 tensor code"]

l1.bytes: [131072, "documented: gpu-benches"]
l1.latency_cycles: [33, "estimated: as gpu-benches found on an A40"]
l1.cycles_per_request: [2, "estimated: gpu-benches' 4-byte loads reach 64 bytes a cycle on an A40 and an L40"]
l1.bytes_in_flight: [38000, "estimated: Hopper's streaming_bytes_in_flight, in proportion to the size of L1"]
l1.read_bytes_per_cycle: [33, "estimated: green-context-bandwidth-bench found 60 GB/s per SM on an RTX A6000"]
l2.bytes: [6291456, "documented: GeForce RTX 3090 specifications"]
l2.keeps_all_share: [0.9, "estimated: from gpu-benches' latency against footprint on a V100, an A40 and an L40"]
l2.keeps_none_share: [1.15, "estimated: from gpu-benches' latency against footprint on a V100, an A40 and an L40"]
l2.latency_cycles: [250, "estimated: as gpu-benches found on an A40"]
l2.spread_cycles: [15, "estimated: less than on Hopper, since L2 is in one piece"]
l2.far_cycles: [0, "estimated: L2 is in one piece"]
l2.far_share: [0, "estimated: L2 is in one piece"]
l2.gbytes_per_s: [2430, "estimated: gpu-benches found 2495 on an A40 at 1740 MHz"]
l2.write_gbytes_per_s: [2430, "estimated: gpu-benches' small copies within L2 are as fast as reads on an A40"]
l2.least_bytes: [32, "estimated: a slice moves one sector a cycle"]
dram.gbytes_per_s: [936.2, "documented: GeForce RTX 3090 specifications"]
dram.read_efficiency: [0.947, "estimated: as green-context-bandwidth-bench found on an RTX A6000"]
dram.write_efficiency: [0.947, "estimated: as reads"]
dram.mixed_efficiency: [0.91, "estimated: 96% of the read rate, as on the A40"]
dram.access_bytes: [32, "estimated: one GDDR6 burst"]
dram.latency_ns: [317, "estimated: as gpu-benches found on an A40, 552 cycles at 1740 MHz"]
dram.spread_ns: [25, "estimated: less than on Hopper, since L2 is in one piece"]

dispatch.chip_cycles: [1.2, "estimated: gpu-benches' one-warp blocks start at 1.44 per ns on an A40"]
dispatch.empty_kernel_ns: [760, "estimated: the H100's x 0.88, the ratio of gpu-benches' launch periods in a graph"]
dispatch.gap_ns: [790, "estimated: the H100's x 0.88, the ratio of gpu-benches' launch periods in a graph"]

host.launch_call_ns: [2050, "estimated: gpu-benches' launch period on a stream of an A40"]
host.launch_latency_ns: [3810, "estimated: as clpeak found on an RTX 2080 Ti"]

atomics.same_integer_ns: [0.590, "estimated: one lane per cycle; seven GeForce cards take 0.53 to 0.61 ns in published NVBench times"]
