# Rates in which a product line differs from its architecture's file. A document applies to a device
# whose name matches one of the patterns in `names` and whose capability is in `architectures`.
# Later documents override earlier ones, and a card's own file overrides them all.

# A GeForce accumulates in FP32 at half rate, so types with another accumulator have twice the ratio.
names: ["*GeForce*RTX*"]
architectures: [75, 86, 89, 120]
tensor.lanes: [256, "documented: the whitepapers' GeForce peaks with FP32 accumulation, 165.2 TFLOPS on an RTX 4090"]
tensor.fp16_accumulator_ratio: [2, "documented: the whitepapers' GeForce peaks, 330.3 TFLOPS on an RTX 4090"]
tensor.int8_ratio: [4, "documented: the whitepapers' GeForce peaks, 660.6 TOPS on an RTX 4090 and 838 on an RTX 5090"]
---
names: ["*GeForce*RTX*"]
architectures: [75, 86, 89]
tensor.int4_ratio: [8, "documented: the whitepapers' GeForce peaks, 1321.2 TOPS on an RTX 4090"]
tensor.binary_ratio: [32, "estimated: four times INT4, as on the A100"]
---
names: ["*GeForce*RTX*"]
architectures: [120]
tensor.fp4_ratio: [8, "documented: the RTX Blackwell whitepaper, 1676 TFLOPS on an RTX 5090"]
---
# TU116 and TU117.
names: ["*GTX 16*", "*GeForce MX*", "*Quadro T[0-9]*", "*NVIDIA T[0-9][0-9][0-9]*"]
architectures: [75]
tensor.lanes: [0, "estimated: recalled from the specifications, no such unit"]
---
names: ["*A10G"]
architectures: [86]
tensor.lanes: [256, "estimated: derived from the recalled dense FP16 peak, 70 TFLOPS"]
---
names: ["* L20", "* L2"]
architectures: [89]
tensor.lanes: [256, "estimated: derived from the L20's dense FP16 peak as others quote it, 119.5 TFLOPS"]
---
names: ["* H20", "* H20-*", "* H20 *"]
architectures: [90]
tensor.lanes: [512, "estimated: as warpgroup.lanes"]
warpgroup.lanes: [512, "estimated: derived from the dense FP16 peak as others quote it, 148 TFLOPS"]
---
names: ["* H20", "* H20-*", "* H20 *", "* H800*"]
architectures: [90]
fp64.lanes: [2, "estimated: derived from the recalled FP64 peak, about 1 TFLOPS"]
tensor.fp64_ratio: [1, "estimated: recalled; the tensor peak is the same"]
tensor.fp64_min_rows: [8, "estimated: the FP64 units limit every shape"]
---
# Jetson Orin, which is built on sm_86.
names: ["*"]
architectures: [87]
tensor.lanes: [1024, "estimated: derived from the AGX Orin's recalled dense INT8 peak, 85 TOPS"]
---
# Jetson Thor, which is built on sm_100 or sm_103 according to the number that CUDA gives it.
names: ["*"]
architectures: [101, 110]
fp64.lanes: [2, "estimated: as on capabilities 10.3 and 12.0"]
tensor.int8_ratio: [2, "estimated: as on capability 10.0"]
warpgroup.int8_ratio: [2, "estimated: as on capability 10.0"]
warpgroup.fp4_ratio: [4, "estimated: as on capability 10.0"]
