title: H100 PCIe
extends: h100
devices: [NVIDIA H100 PCIe]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [114, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [350, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1755, "documented: TechPowerUp's GPU database and Wikipedia"]
l2.bytes: [52428800, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [85899345920, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [2039, "documented: TechPowerUp's GPU database and Wikipedia"]

l2.gbytes_per_s: [6950, "estimated: as gpu-benches found on an H100 PCIe"]
dram.read_efficiency: [0.975, "estimated: as gpu-benches found on an H100 PCIe, reading past L2"]
topology.gpc_read_fraction: [0, "estimated: unknown, as is the number of GPCs"]
