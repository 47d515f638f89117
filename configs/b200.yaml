title: B200
extends: sm_100
devices: [NVIDIA B200]

chip.sms: [148, "documented: TechPowerUp's GPU database"]
chip.watts: [1000, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1965, "documented: TechPowerUp's GPU database"]
l2.bytes: [132644864, "documented: TechPowerUp's GPU database"]
dram.bytes: [193273528320, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [7672, "estimated: recalled from the specifications"]
