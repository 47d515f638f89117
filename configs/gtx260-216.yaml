title: GeForce GTX 260 Core 216
extends: sm_13
devices: [GeForce GTX 260]

chip.sms: [27, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [182, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1242, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [939524096, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [111.9, "documented: TechPowerUp's GPU database and Wikipedia"]
