title: H100 SXM MIG 1g.20gb
extends: h100
devices: [NVIDIA H100 80GB HBM3 MIG 1g.20gb]

chip.sms: [26, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [6553600, "estimated: recalled from the MIG User Guide, 1/8 of L2"]
dram.bytes: [21474836480, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [838, "estimated: 2/8 of the memory, and so of its bandwidth"]
topology.gpc_read_fraction: [0, "estimated: unknown, as is the number of GPCs"]
