title: L40
extends: sm_89
devices: [NVIDIA L40]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [142, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [300, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [2490, "documented: TechPowerUp's GPU database and Wikipedia"]
l2.bytes: [100663296, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [51539607552, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [864, "documented: TechPowerUp's GPU database and Wikipedia"]

tensor.lanes: [256, "estimated: derived from the recalled dense FP16 peak"]
