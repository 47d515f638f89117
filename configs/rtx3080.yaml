title: GeForce RTX 3080
extends: sm_86
devices: [NVIDIA GeForce RTX 3080]
checked_against: published NVBench times for six textbook kernels

chip.sms: [68, "documented: as one board described itself to NVBench"]
chip.watts: [320, "estimated: recalled from the specifications"]
sm.clock_mhz: [1725, "documented: as one board described itself to NVBench"]
l2.bytes: [5242880, "documented: as one board described itself to NVBench"]
dram.bytes: [10737418240, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [760, "documented: as one board described itself to NVBench"]
atomics.same_integer_ns: [0.539, "documented: published NVBench time of 2^26 lanes adding to one integer"]
