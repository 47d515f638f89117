title: GeForce GTX 1650
extends: sm_75
devices: [NVIDIA GeForce GTX 1650]
checked_against: published NVBench times for six textbook kernels

chip.sms: [14, "documented: as one board described itself to NVBench"]
chip.watts: [75, "estimated: recalled from the specifications"]
sm.clock_mhz: [1620, "documented: as one board described itself to NVBench"]
l2.bytes: [1048576, "documented: as one board described itself to NVBench"]
dram.bytes: [4294967296, "estimated: recalled from the specifications"]
dram.gbytes_per_s: [192, "documented: as one board described itself to NVBench"]

l2.gbytes_per_s: [647, "estimated: half the memory partitions of a T4, at this clock"]
atomics.same_integer_ns: [0.531, "documented: published NVBench time of 2^26 lanes adding to one integer"]
