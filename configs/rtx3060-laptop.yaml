title: GeForce RTX 3060 Laptop GPU
extends: sm_86
devices: [NVIDIA GeForce RTX 3060 Laptop GPU]
checked_against: published NVBench times for six textbook kernels

chip.sms: [30, "documented: as one board described itself to NVBench"]
chip.watts: [0, "estimated: unknown; it depends on the laptop"]
sm.clock_mhz: [1282, "documented: as one board described itself to NVBench"]
l2.bytes: [3145728, "documented: as one board described itself to NVBench"]
dram.bytes: [6442450944, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [288, "documented: as one board described itself to NVBench"]
atomics.same_integer_ns: [0.610, "documented: published NVBench time of 2^26 lanes adding to one integer"]
