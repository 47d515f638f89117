title: A40
extends: sm_86
devices: [NVIDIA A40]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [84, "documented: TechPowerUp's GPU database"]
chip.watts: [300, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1740, "documented: TechPowerUp's GPU database"]
l2.bytes: [6291456, "documented: TechPowerUp's GPU database"]
dram.bytes: [51539607552, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [695.8, "documented: TechPowerUp's GPU database"]

dram.read_efficiency: [0.976, "estimated: as gpu-benches found on an A40, at the foot of its roofline"]
dram.write_efficiency: [0.976, "estimated: as reads"]
dram.mixed_efficiency: [0.94, "estimated: as gpu-benches found on an A40, in its largest small-kernel copy"]
