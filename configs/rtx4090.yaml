title: GeForce RTX 4090
extends: sm_89
devices: [NVIDIA GeForce RTX 4090]

chip.sms: [128, "documented: TechPowerUp's GPU database"]
chip.watts: [450, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [2520, "documented: TechPowerUp's GPU database"]
l2.bytes: [75497472, "documented: TechPowerUp's GPU database"]
dram.bytes: [25769803776, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [1008, "documented: TechPowerUp's GPU database"]
