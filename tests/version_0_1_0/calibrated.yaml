# Written by `warpstep calibrate`.
title: "Test GPU"
extends: sm_90
devices: ["Test GPU"]

chip.architecture: [90, "documented: as CUDA described the device"]
chip.sms: [100, "documented: as CUDA described the device"]
sm.clock_mhz: [1250, "measured: on the Test GPU, a test value"]
limits.reserved_shared_bytes: [0, "documented: as CUDA described the device"]
l2.bytes: [41943040, "documented: as CUDA described the device"]
l2.gbytes_per_s: [3352, "estimated: that of sm_90, scaled by L2 bytes x clock"]
l2.write_gbytes_per_s: [2438, "estimated: that of sm_90, scaled by the L2 read rate"]
dram.latency_ns: [312.125, "measured: on the Test GPU, a test value"]
atomics.sectors_per_ns: [48.76, "estimated: that of sm_90, scaled by the L2 read rate"]
atomics.lines_per_ns: [52.84, "estimated: that of sm_90, scaled by the L2 read rate"]
atomics.same_line_ns: [1.584, "estimated: that of sm_90, scaled by the clock's period"]
atomics.same_address_ns: [0.792, "estimated: that of sm_90, scaled by the clock's period"]
atomics.same_integer_ns: [0.9728, "estimated: that of sm_90, scaled by the clock's period"]
