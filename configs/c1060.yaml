title: Tesla C1060
extends: sm_13
devices: [Tesla C1060]

chip.sms: [30, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [188, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1296, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [4294967296, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [102.4, "documented: TechPowerUp's GPU database and Wikipedia"]
