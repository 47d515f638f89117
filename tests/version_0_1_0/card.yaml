# A card file with the keys of 0.1.0, where one rate describes the tensor cores.
title: Hand-written
extends: a100
chip:
  sms: 54
tensor:
  lanes: [512, "estimated: half of an A100's"]
  latency_cycles: 30
dram.gbytes_per_s: 777.5
