title: GeForce RTX 5090
extends: sm_120
devices: [NVIDIA GeForce RTX 5090]

chip.sms: [170, "documented: TechPowerUp's GPU database"]
chip.watts: [575, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [2407, "documented: TechPowerUp's GPU database"]
l2.bytes: [100663296, "documented: TechPowerUp's GPU database"]
dram.bytes: [34359738368, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [1792, "documented: TechPowerUp's GPU database"]
