title: Tesla P100 PCIe 16GB
extends: sm_60
devices: [Tesla P100-PCIE-16GB]

chip.sms: [56, "documented: TechPowerUp's GPU database"]
chip.watts: [250, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1329, "documented: TechPowerUp's GPU database"]
l2.bytes: [4194304, "documented: TechPowerUp's GPU database"]
dram.bytes: [17179869184, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [732.2, "documented: TechPowerUp's GPU database"]
