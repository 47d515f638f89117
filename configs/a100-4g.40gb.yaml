title: A100 80GB MIG 4g.40gb
extends: a100
devices: [NVIDIA A100-SXM4-80GB MIG 4g.40gb]

chip.sms: [56, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [20971520, "estimated: recalled from the MIG User Guide, 4/8 of L2"]
dram.bytes: [42949672960, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [1019.5, "estimated: 4/8 of the memory, and so of its bandwidth"]
