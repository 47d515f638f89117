# Its 72 W cap holds heavy kernels well under this clock.
title: L4
extends: sm_89
devices: [NVIDIA L4]

chip.sms: [58, "documented: 7424 cores in TechPowerUp's GPU database and Wikipedia"]
chip.watts: [72, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [2040, "documented: TechPowerUp's GPU database and Wikipedia"]
l2.bytes: [50331648, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [25769803776, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [300.1, "documented: TechPowerUp's GPU database and Wikipedia"]
