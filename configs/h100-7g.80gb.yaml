title: H100 SXM MIG 7g.80gb
extends: h100
devices: [NVIDIA H100 80GB HBM3 MIG 7g.80gb]

chip.sms: [132, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [52428800, "estimated: recalled from the MIG User Guide, all of L2"]
dram.bytes: [85899345920, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [3352, "estimated: all of the memory, and so of its bandwidth"]
topology.gpc_read_fraction: [0, "estimated: unknown, as is the number of GPCs"]
