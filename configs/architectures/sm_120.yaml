# Chip-wide numbers are those of a GeForce RTX 5090.
title: Blackwell GB20x (capability 12.0)
extends: sm_89

chip.architecture: [120, "documented: CUDA Programming Guide"]
chip.sms: [170, "documented: GeForce RTX 5090 specifications"]
sm.clock_mhz: [2407, "documented: GeForce RTX 5090 specifications"]
chip.sm_step: [8, "documented: cuda.h, the default split into green contexts"]

code.constant_operands: [0, "estimated: recalled from this architecture's compiled code"]

limits.warps: [48, "estimated: recalled from the CUDA Programming Guide"]
limits.barriers: [24, "documented: cuda_occupancy.h"]

tensor.fp6_ratio: [2, "estimated: as FP8, whose instruction it shares"]
tensor.fp4_ratio: [4, "documented: the RTX PRO 6000's peaks in the Blackwell whitepaper"]
tensor.int4_ratio: [0, "estimated: the whitepaper lists no such peak; the compiler emulates it"]
tensor.binary_ratio: [0, "estimated: the whitepaper lists no such peak; the compiler emulates it"]

l1.latency_cycles: [38, "estimated: AI_kernels found 4 cycles more than on an RTX 4090"]
l2.bytes: [100663296, "documented: GeForce RTX 5090 specifications"]
l2.latency_cycles: [358, "estimated: as Jarmusch et al. (2025) found on a GB203"]
l2.gbytes_per_s: [7000, "estimated: recalled from published microbenchmarks"]
dram.gbytes_per_s: [1792, "documented: GeForce RTX 5090 specifications"]
dram.read_efficiency: [0.95, "estimated: between the RTX A6000's and the L40's"]
dram.write_efficiency: [0.95, "estimated: as reads"]
dram.mixed_efficiency: [0.88, "estimated: 93% of the read rate, as on the cards that have both figures"]
dram.latency_ns: [340, "estimated: Jarmusch et al. (2025) found 877 cycles on a GB203"]

host.gbytes_per_s: [52, "estimated: typical of PCIe 5.0 x16"]
