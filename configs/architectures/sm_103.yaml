# Chip-wide numbers are those of a B200, which has the same SM count and DRAM peak as an HGX B300.
title: Blackwell Ultra (capability 10.3)
extends: sm_100

chip.architecture: [103, "documented: CUDA Programming Guide"]

fp64.lanes: [2, "documented: CUDA Best Practices Guide, throughput table"]
fp64.latency_cycles: [50, "estimated: as on Turing"]
tensor.int8_ratio: [0.25, "estimated: the data sheet's INT8 peak, as for warpgroup.int8_ratio"]
warpgroup.int8_ratio: [0.0625, "estimated: the data sheet's peaks as others quote them, 0.15 POPS against 2.25 PFLOPS"]
warpgroup.fp4_ratio: [6, "estimated: the data sheet's peaks as others quote them, 14 against 2.25 PFLOPS"]
