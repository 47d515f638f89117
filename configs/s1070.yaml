# One of the four GPUs in the chassis. Two share each host link.
title: Tesla S1070-400 (per GPU)
extends: sm_13
devices: [Tesla T10 Processor]

chip.sms: [30, "documented: Wikipedia's list of NVIDIA GPUs"]
chip.watts: [200, "documented: a quarter of the 800 W chassis in Wikipedia's list"]
sm.clock_mhz: [1296, "documented: Wikipedia's list of NVIDIA GPUs"]
dram.bytes: [4294967296, "documented: Wikipedia's list of NVIDIA GPUs"]
dram.gbytes_per_s: [98.5, "documented: Wikipedia's list of NVIDIA GPUs"]
