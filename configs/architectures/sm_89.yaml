# Chip-wide numbers are those of a GeForce RTX 4090.
title: Ada (capability 8.9)
extends: sm_86

chip.architecture: [89, "documented: CUDA Programming Guide"]
chip.sms: [128, "documented: GeForce RTX 4090 specifications"]
sm.clock_mhz: [2520, "documented: GeForce RTX 4090 specifications"]

limits.blocks: [24, "documented: cuda_occupancy.h"]

tensor.fp8_ratio: [2, "documented: the L40S data sheet, 733 against 362 TFLOPS"]

l1.latency_cycles: [34, "estimated: as gpu-benches found on an L40"]
l2.bytes: [75497472, "documented: GeForce RTX 4090 specifications"]
l2.latency_cycles: [274, "estimated: as gpu-benches found on an L40"]
l2.gbytes_per_s: [4140, "estimated: gpu-benches found 5200 to 5700 on an L40; scaled by L2 bytes x clock"]
dram.gbytes_per_s: [1008, "documented: GeForce RTX 4090 specifications"]
dram.read_efficiency: [0.975, "estimated: as gpu-benches found on an L40, reading past L2"]
dram.write_efficiency: [0.975, "estimated: as reads"]
dram.mixed_efficiency: [0.889, "estimated: as gpu-benches found on an L40, in its largest small-kernel copy"]
dram.latency_ns: [251, "estimated: as gpu-benches found on an L40, 625 cycles at 2490 MHz"]

dispatch.chip_cycles: [1.33, "estimated: gpu-benches' one-warp blocks start at 1.87 per ns on an L40"]
dispatch.empty_kernel_ns: [640, "estimated: the H100's x 0.74, the ratio of gpu-benches' launch periods in a graph"]
dispatch.gap_ns: [670, "estimated: the H100's x 0.74, the ratio of gpu-benches' launch periods in a graph"]

host.launch_call_ns: [1640, "estimated: gpu-benches' launch period on a stream of an L40"]
