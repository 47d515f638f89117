title: GH200 96GB
extends: h100
devices: [NVIDIA GH200 480GB]
checked_against: gpu-benches' stream bandwidth against occupancy

chip.sms: [132, "documented: gpu-benches and AI_kernels"]
chip.watts: [0, "estimated: unknown; the CPU shares the module's budget"]
sm.clock_mhz: [1980, "documented: gpu-benches and AI_kernels"]
l2.bytes: [62914560, "documented: gpu-benches and AI_kernels"]
dram.bytes: [103079215104, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [4023, "estimated: recalled from the specifications"]

l2.gbytes_per_s: [9700, "estimated: as gpu-benches found on a GH200"]
dram.read_efficiency: [0.966, "estimated: as gpu-benches found on a GH200, reading past L2"]
dram.mixed_efficiency: [0.845, "estimated: as gpu-benches found on a GH200, in its largest small-kernel copy"]
host.gbytes_per_s: [350, "estimated: recalled from published timings of NVLink-C2C"]
host.pageable_gbytes_per_s: [200, "estimated: recalled; the card reads any host memory directly"]
host.launch_call_ns: [2520, "estimated: gpu-benches' launch period on a stream of a GH200"]
