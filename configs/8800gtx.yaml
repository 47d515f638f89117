title: GeForce 8800 GTX
extends: sm_10
devices: [GeForce 8800 GTX]
checked_against: Mark Harris's published times for seven reduction kernels

chip.sms: [16, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [155, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1350, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [805306368, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [86.4, "documented: TechPowerUp's GPU database and Wikipedia"]
