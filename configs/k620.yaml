title: Quadro K620
extends: sm_50
devices: [Quadro K620]
checked_against: one student's published times for scans

chip.sms: [3, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [45, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1124, "documented: TechPowerUp's GPU database and Wikipedia"]
l2.bytes: [2097152, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [2147483648, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [28.8, "documented: TechPowerUp's GPU database and Wikipedia"]
