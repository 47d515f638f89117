title: GeForce RTX 3090
extends: sm_86
devices: [NVIDIA GeForce RTX 3090]

chip.sms: [82, "documented: TechPowerUp's GPU database"]
chip.watts: [350, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1695, "documented: TechPowerUp's GPU database"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database"]
dram.bytes: [25769803776, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [936.2, "documented: TechPowerUp's GPU database"]
