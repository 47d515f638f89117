# One of the four GPUs in the chassis. CUDA gives it the same name as s1070.
title: Tesla S1070-500 (per GPU)
extends: sm_13
devices: []

chip.sms: [30, "documented: Wikipedia's list of NVIDIA GPUs"]
chip.watts: [200, "documented: a quarter of the 800 W chassis in Wikipedia's list"]
sm.clock_mhz: [1440, "documented: Wikipedia's list of NVIDIA GPUs"]
dram.bytes: [4294967296, "documented: Wikipedia's list of NVIDIA GPUs"]
dram.gbytes_per_s: [98.5, "documented: Wikipedia's list of NVIDIA GPUs"]
