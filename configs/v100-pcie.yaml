title: Tesla V100 PCIe
extends: sm_70
devices: [Tesla V100-PCIE-16GB, Tesla V100-PCIE-32GB]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [80, "documented: TechPowerUp's GPU database"]
chip.watts: [250, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1380, "documented: TechPowerUp's GPU database"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database"]
dram.bytes: [34359738368, "documented: TechPowerUp's GPU database; the larger of two boards"]
dram.gbytes_per_s: [898, "documented: TechPowerUp's GPU database"]
