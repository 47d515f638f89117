# Chip-wide numbers are those of a GeForce GTX 980.
title: Maxwell GM204 (capability 5.2)
extends: sm_61

chip.architecture: [52, "documented: CUDA Programming Guide"]
chip.sms: [16, "documented: as clpeak reports it for a GTX 980"]
sm.clock_mhz: [1216, "estimated: recalled from the GTX 980 specifications"]
chip.sm_step: [1, "estimated: such a card cannot be shared out, so any count is a what-if"]

fp16.lanes: [0, "documented: CUDA Programming Guide, no such unit"]
sfu.latency_cycles: [13, "estimated: recalled from Volkov 2016"]

l2.bytes: [2097152, "estimated: recalled from the whitepaper"]
l2.latency_cycles: [207, "estimated: recalled from Jia et al. 2019, for an M60"]
l2.gbytes_per_s: [460, "estimated: recalled from Jia et al. 2019, 446 on an M60 at 1177 MHz"]
dram.gbytes_per_s: [224, "estimated: recalled from the GTX 980 specifications"]
dram.read_efficiency: [0.79, "estimated: as clpeak found on a GTX 980 and a GTX 960"]
dram.write_efficiency: [0.79, "estimated: as reads"]
dram.mixed_efficiency: [0.735, "estimated: 93% of the read rate, as on the cards that have both figures"]
dram.latency_ns: [300, "estimated: recalled from Volkov 2016, 368 cycles"]

dispatch.empty_kernel_ns: [1500, "estimated: typical of its time"]
host.launch_latency_ns: [3690, "estimated: as clpeak found on a GTX 980"]
