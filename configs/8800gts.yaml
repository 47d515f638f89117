title: GeForce 8800 GTS 640
extends: sm_10
devices: [GeForce 8800 GTS]

chip.sms: [12, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [146, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1188, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [671088640, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [64.0, "documented: TechPowerUp's GPU database and Wikipedia"]
