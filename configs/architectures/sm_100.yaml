# Chip-wide numbers are those of a B200.
title: Blackwell GB100 (capability 10.0)
extends: sm_90

chip.architecture: [100, "documented: CUDA Programming Guide"]
chip.sms: [148, "documented: B200 specifications"]
sm.clock_mhz: [1965, "documented: B200 specifications"]

fp16.lanes: [64, "documented: CUDA Best Practices Guide, throughput table"]
tensor.lanes: [1024, "estimated: recalled for mma.sync; the data sheet's 4096 needs tcgen05"]
tensor.tf32_ratio: [0.5, "estimated: the data sheet's peaks as others quote them"]
tensor.fp6_ratio: [1, "estimated: as FP8, whose operands mma.sync converts to FP16"]
tensor.fp4_ratio: [1, "estimated: as FP8, whose operands mma.sync converts to FP16"]
tensor.int8_ratio: [2, "estimated: the data sheet's peaks as others quote them"]
tensor.binary_ratio: [0, "estimated: the data sheet lists no such peak; the compiler emulates it"]
tensor.sparse_ratio: [2, "estimated: the data sheet's peaks as others quote them"]
tensor.fp64_ratio: [1, "estimated: the data sheet's peaks as others quote them"]
tensor.fp64_min_rows: [8, "estimated: the FP64 units limit every shape"]
warpgroup.lanes: [4096, "estimated: the data sheet's rate, as if wgmma were rewritten for tcgen05"]
warpgroup.fp6_ratio: [2, "estimated: the data sheet's peaks as others quote them"]
warpgroup.fp4_ratio: [4, "estimated: the data sheet's peaks as others quote them"]
warpgroup.binary_ratio: [0, "estimated: the data sheet lists no such peak; the compiler emulates it"]

l1.read_bytes_per_cycle: [55, "estimated: green-context-bandwidth-bench found at most 108 GB/s per SM on a B200"]
l2.bytes: [132644864, "documented: B200 specifications"]
l2.latency_cycles: [285, "estimated: AI_kernels found 4 cycles more than on an H100"]
l2.gbytes_per_s: [16000, "estimated: recalled from published microbenchmarks"]
l2.write_gbytes_per_s: [8000, "estimated: half the read rate, as on the H100"]
dram.gbytes_per_s: [7672, "estimated: recalled from the B200 specifications"]
dram.read_efficiency: [0.956, "estimated: the maximum that green-context-bandwidth-bench found on a B200"]
dram.write_efficiency: [0.956, "estimated: as reads"]
dram.mixed_efficiency: [0.83, "estimated: as on the H200, which also has HBM3e"]
dram.latency_ns: [430, "estimated: AI_kernels found 160 cycles more than on an H100"]
