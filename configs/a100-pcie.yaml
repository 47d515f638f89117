title: A100 PCIe 80GB
extends: sm_80
devices: [NVIDIA A100 80GB PCIe]

chip.sms: [108, "documented: TechPowerUp's GPU database"]
chip.watts: [300, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1410, "documented: TechPowerUp's GPU database"]
l2.bytes: [41943040, "estimated: recalled from the specifications"]
dram.bytes: [85899345920, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [1935, "documented: TechPowerUp's GPU database"]
