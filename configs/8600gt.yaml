# The GDDR3 board. Boards with DDR2 give 12.8 GB/s.
title: GeForce 8600 GT
extends: sm_11
devices: [GeForce 8600 GT]

chip.sms: [4, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [47, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1188, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [536870912, "estimated: the largest board; most have 256 MiB"]
dram.gbytes_per_s: [22.4, "documented: TechPowerUp's GPU database and Wikipedia"]
