title: GeForce RTX 3070
extends: sm_86
devices: [NVIDIA GeForce RTX 3070]

chip.sms: [46, "documented: TechPowerUp's GPU database"]
chip.watts: [220, "documented: TechPowerUp's GPU database"]
sm.clock_mhz: [1725, "documented: TechPowerUp's GPU database"]
l2.bytes: [4194304, "documented: TechPowerUp's GPU database"]
dram.bytes: [8589934592, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [448, "documented: TechPowerUp's GPU database"]
