title: L40S
extends: sm_89
devices: [NVIDIA L40S]

chip.sms: [142, "documented: TechPowerUp's GPU database"]
chip.watts: [350, "estimated: recalled from the specifications"]
sm.clock_mhz: [2520, "documented: TechPowerUp's GPU database"]
l2.bytes: [100663296, "estimated: recalled from the specifications"]
dram.bytes: [51539607552, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [864, "documented: TechPowerUp's GPU database"]

tensor.int4_ratio: [2, "documented: the L40S data sheet, 733 TOPS"]
