title: Tesla V100 SXM2
extends: sm_70
devices: [Tesla V100-SXM2-16GB, Tesla V100-SXM2-32GB]

chip.sms: [80, "documented: TechPowerUp's GPU database"]
chip.watts: [300, "estimated: recalled from the specifications"]
sm.clock_mhz: [1530, "documented: TechPowerUp's GPU database"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database"]
dram.bytes: [34359738368, "documented: TechPowerUp's GPU database; the larger of two boards"]
dram.gbytes_per_s: [898, "documented: TechPowerUp's GPU database"]
