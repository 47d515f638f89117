# The first CUDA cards. Chip-wide numbers are those of a GeForce 8800 GTX.
title: Tesla G80 (capability 1.0)

chip:
  architecture: [10, "documented: CUDA Programming Guide"]
  sms: [16, "documented: 8800 GTX specifications"]
  sm_step: [1, "estimated: such a card cannot be shared out, so any count is a what-if"]
  watts: [0, "estimated: unknown; it depends on the board"]
  advertised_flops_per_lane: [3, "documented: the specifications add a multiply on the SFUs"]

sm:
  clock_mhz: [1350, "documented: 8800 GTX shader clock"]
  warpgroup_clock_share: [1, "documented: CUDA Programming Guide, no such unit"]
  schedulers: [1, "documented: CUDA Programming Guide"]
  issue_cycles: [2, "estimated: the scheduler runs at half the shader clock"]
  policy: [round-robin, "estimated: recalled from Lindholm et al. 2008"]
  branch_cycles: [24, "estimated: one pass through the pipeline"]
  barrier_cycles: [24, "estimated: one pass through the pipeline"]
  barrier_cycles_per_warp: [4, "estimated: recalled from the CUDA Programming Guide, 8 threads a cycle"]
  operand_cycles: [4, "estimated: one pass of a warp"]
  bank_window_cycles: [0, "estimated: not modelled"]
  int_mul_instructions: [4, "estimated: recalled from Wong et al. 2010, 96 cycles at 24 each"]
  int_mul_on_fp32: [1, "documented: CUDA Programming Guide, 8 cores for integer and FP32 work"]
  int_on_fp32: [1, "documented: CUDA Programming Guide, 8 cores for integer and FP32 work"]

code:
  uniform_path: [0, "estimated: recalled; it came with capability 7.5"]
  constant_operands: [1, "estimated: recalled; parameters are operands in shared memory"]
  address_instructions: [2, "estimated: a shift and a 32-bit add"]
  atomics: [0, "estimated: recalled from the CUDA Programming Guide; they came with capability 1.1"]
  register_share: [0.5, "estimated: addresses take one register and not two, and loops are not unrolled"]

limits:
  warps: [24, "estimated: recalled from the CUDA Programming Guide"]
  blocks: [8, "documented: cuda_occupancy.h"]
  threads_per_block: [512, "estimated: recalled from the CUDA Programming Guide"]
  barriers: [0, "documented: cuda_occupancy.h sets no limit"]
  registers: [8192, "estimated: recalled from the CUDA Programming Guide"]
  registers_per_block: [8192, "estimated: recalled from the CUDA Programming Guide"]
  registers_per_thread: [124, "estimated: recalled from the occupancy calculator"]
  register_unit: [256, "documented: cuda_occupancy.h"]
  register_parts: [1, "documented: cuda_occupancy.h"]
  warp_unit: [2, "documented: cuda_occupancy.h"]
  register_owner: [block, "documented: cuda_occupancy.h"]
  shared_bytes: [16384, "estimated: recalled from the CUDA Programming Guide"]
  shared_bytes_per_block: [16384, "estimated: recalled from the CUDA Programming Guide"]
  shared_unit_bytes: [512, "documented: cuda_occupancy.h"]
  reserved_shared_bytes: [16, "estimated: recalled; the kernel's arguments come on top"]

fp32:
  lanes: [8, "documented: CUDA Programming Guide"]
  latency_cycles: [24, "documented: NVIDIA's optimisation webinar of 2009"]
fp64:
  lanes: [0, "documented: CUDA Programming Guide, no such unit"]
  latency_cycles: [48, "estimated: recalled from Wong et al. 2010, for capability 1.3"]
fp16:
  lanes: [0, "documented: CUDA Programming Guide, no such unit"]
  latency_cycles: [24, "estimated: as FP32"]
integer:
  lanes: [8, "documented: CUDA Programming Guide"]
  latency_cycles: [24, "documented: NVIDIA's optimisation webinar of 2009"]
int_mul:
  lanes: [8, "estimated: recalled from the CUDA Programming Guide, for 24 bits"]
  latency_cycles: [24, "estimated: recalled from Wong et al. 2010"]
sfu:
  lanes: [2, "documented: CUDA Programming Guide"]
  latency_cycles: [28, "estimated: recalled from Wong et al. 2010"]
convert:
  lanes: [8, "estimated: recalled from the CUDA Programming Guide"]
  latency_cycles: [24, "estimated: as FP32"]
tensor:
  lanes: [0, "documented: CUDA Programming Guide, no such unit"]
  latency_cycles: [24, "estimated: as FP32"]
  bf16_ratio: [1, "estimated: as on later cards, for a what-if that adds the unit"]
  tf32_ratio: [0.5, "estimated: as on later cards, for a what-if that adds the unit"]
  fp8_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  fp6_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  fp4_ratio: [4, "estimated: as on later cards, for a what-if that adds the unit"]
  int8_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  int4_ratio: [4, "estimated: as on later cards, for a what-if that adds the unit"]
  binary_ratio: [16, "estimated: as on later cards, for a what-if that adds the unit"]
  fp16_accumulator_ratio: [1, "estimated: as on later cards, for a what-if that adds the unit"]
  sparse_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  fp64_ratio: [1, "estimated: as on later cards, for a what-if that adds the unit"]
  fp64_min_rows: [8, "estimated: as on later cards, for a what-if that adds the unit"]
warpgroup:
  lanes: [0, "documented: CUDA Programming Guide, no such unit"]
  latency_cycles: [1, "documented: CUDA Programming Guide, no such unit"]
  bf16_ratio: [1, "estimated: as on later cards, for a what-if that adds the unit"]
  tf32_ratio: [0.5, "estimated: as on later cards, for a what-if that adds the unit"]
  fp8_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  fp6_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  fp4_ratio: [4, "estimated: as on later cards, for a what-if that adds the unit"]
  int8_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
  int4_ratio: [4, "estimated: as on later cards, for a what-if that adds the unit"]
  binary_ratio: [16, "estimated: as on later cards, for a what-if that adds the unit"]
  fp16_accumulator_ratio: [1, "estimated: as on later cards, for a what-if that adds the unit"]
  sparse_ratio: [2, "estimated: as on later cards, for a what-if that adds the unit"]
shuffle:
  lanes: [0, "documented: CUDA Programming Guide, no such unit"]
  latency_cycles: [76, "estimated: a store and a load in shared memory"]
special:
  lanes: [8, "estimated: as a move"]
  latency_cycles: [24, "estimated: as a move"]
constant:
  lanes: [8, "estimated: as a move"]
  latency_cycles: [32, "estimated: a move and a hit in the constant cache"]

shared:
  banks: [16, "documented: CUDA Programming Guide"]
  cycles_per_pass: [2, "documented: CUDA Programming Guide"]
  latency_cycles: [36, "estimated: recalled from Volkov and Demmel 2008"]
  atomic_cycles_per_pass: [100, "estimated: a software loop that locks, updates and unlocks"]

# There are no caches for global memory. These two sections describe the path to DRAM.
l1:
  coalescing: [half-warp-strict, "documented: CUDA Programming Guide"]
  bytes: [0, "documented: CUDA Programming Guide"]
  holds_shared: [0, "documented: CUDA Programming Guide"]
  latency_cycles: [36, "estimated: as shared memory"]
  bytes_per_cycle: [32, "estimated: 8 lanes of 4 bytes"]
  cycles_per_line: [2, "estimated: one transaction per scheduler cycle"]
  cycles_per_request: [4, "estimated: one warp over 8 lanes"]
  cycles_per_issue: [4, "estimated: one pass of a warp"]
  scheduler_slowdown: [1, "estimated: there is one scheduler"]
  queue_cycles: [64, "estimated: 16 instructions"]
  bytes_in_flight: [1048576, "estimated: no limit is known, so the port sets the rate"]
  read_bytes_per_cycle: [8, "estimated: together twice what DRAM gives"]
  write_bytes_per_cycle: [8, "estimated: together twice what DRAM takes"]
  port_cycles_per_line: [4, "estimated: the time of a 32-byte transaction"]
  bulk_cycles: [0, "documented: CUDA Programming Guide, no copy engine"]
  merge_lines: [0, "estimated: there is no L1"]

l2:
  bytes: [0, "documented: CUDA Programming Guide"]
  keeps_all_share: [0.8, "estimated: typical of a set-associative cache"]
  keeps_none_share: [1.2, "estimated: typical of a set-associative cache"]
  copy_bytes: [0, "estimated: there is no L2"]
  latency_cycles: [370, "estimated: recalled from Wong et al. 2010, for the texture L2"]
  spread_cycles: [0, "estimated: there is no L2"]
  far_cycles: [0, "estimated: there is no L2"]
  far_share: [0, "estimated: there is no L2"]
  gbytes_per_s: [173, "estimated: a crossbar twice as fast as DRAM"]
  least_bytes: [32, "estimated: there is no L2"]
  write_gbytes_per_s: [173, "estimated: a crossbar twice as fast as DRAM"]
  loaded_latency_ns: [0, "estimated: queues form at DRAM"]

dram:
  gbytes_per_s: [86.4, "documented: 8800 GTX specifications"]
  read_efficiency: [0.88, "estimated: recalled from Volkov and Demmel 2008"]
  write_efficiency: [0.8, "estimated: typical of GDDR3"]
  mixed_efficiency: [0.82, "estimated: typical of a copy on GDDR3"]
  scattered_efficiency: [0.6, "estimated: typical of a gather"]
  access_bytes: [32, "documented: CUDA Programming Guide, the smallest transaction"]
  latency_ns: [329, "estimated: recalled from Volkov 2016, 444 cycles"]
  spread_ns: [0, "estimated: not known"]
  write_burst_ns: [0, "estimated: not known"]
  loaded_latency_ns: [25, "estimated: recalled from Volkov 2016"]

atomics:
  sectors_per_ns: [0.5, "estimated: a read and a write in DRAM, from capability 1.1"]
  lines_per_ns: [0.5, "estimated: not known"]
  same_line_ns: [200, "estimated: a read and a write in DRAM, from capability 1.1"]
  same_address_ns: [200, "estimated: a read and a write in DRAM, from capability 1.1"]
  same_integer_ns: [10, "estimated: not known"]

dispatch:
  sm_cycles: [100, "estimated: as on current cards"]
  cycles_per_place: [0, "estimated: not known"]
  chip_cycles: [8, "estimated: a few cycles of the slower core clock"]
  cycles_per_warp: [4, "estimated: one warp over 8 lanes"]
  latency_cycles: [300, "estimated: as on current cards"]
  frees_warps: [0, "estimated: registers belong to the block"]
  empty_kernel_ns: [2000, "estimated: typical of its time"]
  gap_ns: [2000, "estimated: typical of its time"]

host:
  gbytes_per_s: [3.1, "estimated: typical of PCIe 1.0 x16"]
  pageable_gbytes_per_s: [1.6, "estimated: typical of PCIe 1.0 x16"]
  copy_latency_ns: [11000, "estimated: recalled from Volkov and Demmel 2008"]
  launch_call_ns: [4000, "estimated: recalled from Volkov and Demmel 2008"]
  launch_latency_ns: [3000, "estimated: typical of its time"]
  sync_latency_ns: [3000, "estimated: typical of its time"]
