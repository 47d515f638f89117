title: GeForce GTX 280
extends: sm_13
devices: [GeForce GTX 280]

chip.sms: [30, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [236, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1296, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [1073741824, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [141.7, "documented: TechPowerUp's GPU database and Wikipedia"]
