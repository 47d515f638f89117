title: A100 80GB MIG 2g.20gb
extends: a100
devices: [NVIDIA A100-SXM4-80GB MIG 2g.20gb]

chip.sms: [28, "documented: the profile as nvidia-smi lists it"]
chip.watts: [0, "estimated: unknown; the slices share the board's budget"]
l2.bytes: [10485760, "estimated: recalled from the MIG User Guide, 2/8 of L2"]
dram.bytes: [21474836480, "documented: the profile's name, which rounds up"]
dram.gbytes_per_s: [509.75, "estimated: 2/8 of the memory, and so of its bandwidth"]
