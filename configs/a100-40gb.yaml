title: A100 SXM4 40GB
extends: sm_80
devices: [NVIDIA A100-SXM4-40GB, A100-SXM4-40GB]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [108, "documented: TechPowerUp's GPU database"]
chip.watts: [400, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1410, "documented: TechPowerUp's GPU database"]
l2.bytes: [41943040, "documented: TechPowerUp's GPU database"]
dram.bytes: [42949672960, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [1555, "documented: TechPowerUp's GPU database"]
