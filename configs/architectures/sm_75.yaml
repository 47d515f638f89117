# Chip-wide numbers are those of a GeForce RTX 2080 Ti.
title: Turing (capability 7.5)
extends: sm_70

chip.architecture: [75, "documented: CUDA Programming Guide"]
chip.sms: [68, "documented: GeForce RTX 2080 Ti specifications"]
sm.clock_mhz: [1545, "documented: GeForce RTX 2080 Ti specifications"]

code.uniform_path: [1, "estimated: recalled from the whitepaper"]

limits.warps: [32, "documented: CUDA occupancy calculator"]
limits.blocks: [16, "documented: cuda_occupancy.h"]
limits.shared_bytes: [65536, "documented: cuda_occupancy.h"]
limits.shared_bytes_per_block: [65536, "estimated: recalled from the CUDA Programming Guide"]

fp64.lanes: [2, "documented: CUDA Programming Guide, throughput table"]
fp64.latency_cycles: [50, "estimated: recalled from Jia et al. 2019"]
tensor.int8_ratio: [2, "documented: the T4 data sheet, 130 TOPS against 65 TFLOPS"]
tensor.int4_ratio: [4, "estimated: recalled from the T4 data sheet"]
tensor.binary_ratio: [16, "estimated: four times INT4, as on the A100"]
shuffle.lanes: [16, "documented: CUDA Programming Guide, throughput table"]
shared.cycles_per_pass: [2, "estimated: recalled from Jia et al. 2019, 64 bytes a cycle"]
shared.atomic_cycles_per_pass: [2, "estimated: as a load"]

l1.bytes: [98304, "estimated: recalled from the CUDA Programming Guide"]
l1.latency_cycles: [32, "estimated: as gpu-arch-microbenchmark found on an RTX 2070"]
l1.bytes_per_cycle: [64, "estimated: recalled from Jia et al. 2019"]
l1.cycles_per_request: [2, "estimated: as Huerta et al. (MICRO 2025) found"]
l1.bytes_in_flight: [28500, "estimated: Hopper's streaming_bytes_in_flight, in proportion to the size of L1"]
l1.read_bytes_per_cycle: [32, "estimated: as on capability 8.6"]
l2.bytes: [5767168, "documented: GeForce RTX 2080 Ti specifications"]
l2.latency_cycles: [236, "estimated: as gpu-arch-microbenchmark found on an RTX 2070"]
l2.gbytes_per_s: [1700, "estimated: recalled from Jia et al. 2019, 1270 on a T4; scaled by L2 bytes x clock"]
dram.gbytes_per_s: [616, "documented: GeForce RTX 2080 Ti specifications"]
dram.read_efficiency: [0.905, "estimated: as clpeak found on an RTX 2080 Ti and an RTX 2060"]
dram.write_efficiency: [0.905, "estimated: as reads"]
dram.mixed_efficiency: [0.87, "estimated: 96% of the read rate, as on the A40's GDDR6"]
dram.access_bytes: [32, "estimated: one GDDR6 burst"]
dram.latency_ns: [290, "estimated: gpu-arch-microbenchmark found 472 cycles on an RTX 2070"]

host.launch_latency_ns: [3810, "estimated: as clpeak found on an RTX 2080 Ti"]

atomics.same_integer_ns: [0.647, "estimated: one lane per cycle; seven GeForce cards take 0.53 to 0.61 ns in published NVBench times"]
