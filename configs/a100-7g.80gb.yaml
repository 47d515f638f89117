title: A100 80GB MIG 7g.80gb
extends: a100
devices: [NVIDIA A100-SXM4-80GB MIG 7g.80gb]

chip.sms: [98, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [41943040, "estimated: recalled from the MIG User Guide, all of L2"]
dram.bytes: [85899345920, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [2039, "estimated: all of the memory, and so of its bandwidth"]
