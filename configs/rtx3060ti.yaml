title: GeForce RTX 3060 Ti
extends: sm_86
devices: [NVIDIA GeForce RTX 3060 Ti]
checked_against: published NVBench times for six textbook kernels

chip.sms: [38, "documented: as one board described itself to NVBench"]
chip.watts: [200, "estimated: recalled from the specifications"]
sm.clock_mhz: [1695, "documented: as one board described itself to NVBench"]
l2.bytes: [3145728, "documented: as one board described itself to NVBench"]
dram.bytes: [8589934592, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [448, "documented: as one board described itself to NVBench"]
atomics.same_integer_ns: [0.535, "documented: published NVBench time of 2^26 lanes adding to one integer"]
