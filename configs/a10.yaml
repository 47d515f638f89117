title: A10
extends: sm_86
devices: [NVIDIA A10]

chip.sms: [72, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [150, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1695, "documented: TechPowerUp's GPU database and Wikipedia"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [25769803776, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [600.2, "documented: TechPowerUp's GPU database and Wikipedia"]
