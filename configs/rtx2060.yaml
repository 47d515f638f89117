title: GeForce RTX 2060
extends: sm_75
devices: [GeForce RTX 2060, NVIDIA GeForce RTX 2060]
checked_against: published NVBench times for six textbook kernels

chip.sms: [30, "documented: TechPowerUp's GPU database"]
chip.watts: [160, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1680, "documented: TechPowerUp's GPU database"]
l2.bytes: [3145728, "documented: TechPowerUp's GPU database"]
dram.bytes: [6442450944, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [336, "documented: TechPowerUp's GPU database"]
atomics.same_integer_ns: [0.564, "documented: published NVBench time of 2^26 lanes adding to one integer"]
