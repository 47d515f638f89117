title: Tesla P100 SXM2
extends: sm_60
devices: [Tesla P100-SXM2-16GB]

chip.sms: [56, "documented: TechPowerUp's GPU database"]
chip.watts: [300, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1480, "documented: TechPowerUp's GPU database"]
l2.bytes: [4194304, "documented: TechPowerUp's GPU database"]
dram.bytes: [17179869184, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [732.2, "documented: TechPowerUp's GPU database"]
