title: GeForce RTX 4060
extends: sm_89
devices: [NVIDIA GeForce RTX 4060]

chip.sms: [24, "documented: TechPowerUp's GPU database"]
chip.watts: [115, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [2460, "documented: TechPowerUp's GPU database"]
l2.bytes: [25165824, "documented: TechPowerUp's GPU database"]
dram.bytes: [8589934592, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [272, "documented: TechPowerUp's GPU database"]

host.gbytes_per_s: [12.5, "estimated: typical of PCIe 4.0 x8"]
