# Its 70 W cap holds heavy kernels well under this clock.
title: Tesla T4
extends: sm_75
devices: [Tesla T4]

chip.sms: [40, "documented: TechPowerUp's GPU database"]
chip.watts: [70, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1590, "documented: TechPowerUp's GPU database"]
l2.bytes: [4194304, "documented: TechPowerUp's GPU database"]
dram.bytes: [17179869184, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [320, "documented: TechPowerUp's GPU database"]

dram.read_efficiency: [0.8, "estimated: as clpeak found on a T4"]
dram.write_efficiency: [0.8, "estimated: as reads"]
dram.mixed_efficiency: [0.77, "estimated: 96% of the read rate, as on the A40's GDDR6"]
