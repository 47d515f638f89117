title: GeForce GTX 1080
extends: sm_61
devices: [GeForce GTX 1080, NVIDIA GeForce GTX 1080]

chip.sms: [20, "documented: TechPowerUp's GPU database"]
chip.watts: [180, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1733, "documented: TechPowerUp's GPU database"]
l2.bytes: [2097152, "documented: TechPowerUp's GPU database"]
dram.bytes: [8589934592, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [320.3, "documented: TechPowerUp's GPU database"]

dram.read_efficiency: [0.75, "estimated: as clpeak found on a GTX 1080"]
dram.write_efficiency: [0.75, "estimated: as reads"]
dram.mixed_efficiency: [0.7, "estimated: 93% of the read rate, as on the cards that have both figures"]
