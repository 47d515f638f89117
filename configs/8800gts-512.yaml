title: GeForce 8800 GTS 512
extends: sm_11
devices: [GeForce 8800 GTS 512]

chip.sms: [16, "documented: TechPowerUp's GPU database and Wikipedia"]
chip.watts: [135, "documented: TechPowerUp's GPU database and Wikipedia"]
sm.clock_mhz: [1625, "documented: TechPowerUp's GPU database and Wikipedia"]
dram.bytes: [536870912, "documented: TechPowerUp's GPU database"]
dram.gbytes_per_s: [62.1, "documented: TechPowerUp's GPU database and Wikipedia"]

host.gbytes_per_s: [5.7, "estimated: typical of PCIe 2.0 x16"]
host.pageable_gbytes_per_s: [2.8, "estimated: typical of PCIe 2.0 x16"]
