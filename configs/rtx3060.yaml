title: GeForce RTX 3060 12GB
extends: sm_86
devices: [NVIDIA GeForce RTX 3060]
checked_against: published NVBench times for six textbook kernels

chip.sms: [28, "documented: TechPowerUp's GPU database"]
chip.watts: [170, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1777, "documented: TechPowerUp's GPU database"]
l2.bytes: [2359296, "documented: as a real board reports it"]
dram.bytes: [12884901888, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [360, "documented: TechPowerUp's GPU database"]
atomics.same_integer_ns: [0.540, "documented: published NVBench time of 2^26 lanes adding to one integer"]
