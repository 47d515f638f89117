title: RTX A6000
extends: sm_86
devices: [NVIDIA RTX A6000]

chip.sms: [84, "documented: TechPowerUp's GPU database"]
chip.watts: [300, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1800, "documented: TechPowerUp's GPU database"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database"]
dram.bytes: [51539607552, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [768, "documented: TechPowerUp's GPU database"]
