title: GeForce RTX 2080 Ti
extends: sm_75
devices: [GeForce RTX 2080 Ti, NVIDIA GeForce RTX 2080 Ti]

chip.sms: [68, "documented: TechPowerUp's GPU database"]
chip.watts: [250, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1545, "documented: TechPowerUp's GPU database"]
l2.bytes: [5767168, "documented: TechPowerUp's GPU database"]
dram.bytes: [11811160064, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [616, "documented: TechPowerUp's GPU database"]
