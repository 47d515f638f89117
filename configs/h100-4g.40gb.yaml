title: H100 SXM MIG 4g.40gb
extends: h100
devices: [NVIDIA H100 80GB HBM3 MIG 4g.40gb]

chip.sms: [64, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [26214400, "estimated: recalled from the MIG User Guide, 4/8 of L2"]
dram.bytes: [42949672960, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [1676, "estimated: 4/8 of the memory, and so of its bandwidth"]
topology.gpc_read_fraction: [0, "estimated: unknown, as is the number of GPCs"]
