# Hopper. Chip-wide numbers are roughly those of an H100 SXM. The other architectures from sm_70 on
# take from this file whatever they do not state.
title: Hopper (capability 9.0)

chip:
  architecture: [90, "documented: CUDA Programming Guide"]
  sms: [132, "documented: H100 SXM specifications"]
  sm_step: [8, "documented: cuda.h, the default split into green contexts"]
  min_sms: [1, "documented: cuda.h; sm_step already gives its minimum of 8"]
  watts: [0, "estimated: unknown; it depends on the board"]
  advertised_flops_per_lane: [2, "documented: data sheets count a multiply-add as two"]

sm:
  clock_mhz: [1980, "documented: H100 SXM boost clock"]
  warpgroup_clock_share: [0.904, "measured: on an H100, the clock of one SM that runs tensor instructions"]
  warpgroup_droop: [0.1, "measured: on an H100, that clock with wgmma and bulk copies on all SMs"]
  fence_cycles: [669, "measured: on an H100, back-to-back fences in one thread"]
  schedulers: [4, "estimated: recalled from the architecture whitepapers"]
  issue_cycles: [1, "estimated: recalled from the architecture whitepapers"]
  policy: [greedy-then-oldest, "measured: on an H100, the older blocks of an SM end first and a new block waits for them (validate/microbenchmarks/block-dispatch.cu)"]
  branch_cycles: [12, "measured: on an H100, a trip of a one-warp loop, less the stalls of its dependent FFMAs"]
  barrier_cycles: [14, "measured: on an H100, back-to-back barriers in a block of one warp"]
  barrier_cycles_per_warp: [2.09, "measured: on an H100, back-to-back barriers with the SM full of blocks of 8 warps"]
  operand_cycles: [10, "documented: Huerta et al. (MICRO 2025), for loads"]
  bank_window_cycles: [3, "documented: Huerta et al. (MICRO 2025)"]
  int_mul_instructions: [1, "documented: CUDA Programming Guide, throughput table"]
  int_mul_on_fp32: [1, "measured: on an H100, whether IMAD and FMUL in turn are slower than two separate pipes would be"]
  int_on_fp32: [0, "estimated: recalled from the architecture whitepapers"]

code:
  uniform_path: [1, "documented: CUDA Binary Utilities, the instruction set"]
  constant_operands: [0, "documented: the compiler's code loads parameters with LDC and ULDC"]
  address_instructions: [0, "documented: the compiler's code uses IMAD.WIDE"]
  atomics: [1, "documented: CUDA Programming Guide"]
  register_share: [1, "estimated: compilers for 64-bit addresses use about the same number"]

limits:
  warps: [64, "documented: CUDA device properties"]
  blocks: [32, "documented: cuda_occupancy.h"]
  threads_per_block: [1024, "documented: CUDA device properties"]
  barriers: [64, "documented: cuda_occupancy.h"]
  registers: [65536, "documented: CUDA device properties"]
  registers_per_block: [65536, "documented: CUDA device properties"]
  registers_per_thread: [255, "estimated: recalled from the CUDA Programming Guide"]
  register_unit: [256, "documented: cuda_occupancy.h"]
  register_parts: [4, "documented: cuda_occupancy.h"]
  warp_unit: [4, "documented: cuda_occupancy.h"]
  register_owner: [warp, "documented: cuda_occupancy.h"]
  shared_bytes: [233472, "documented: cuda_occupancy.h"]
  shared_bytes_per_block: [232448, "estimated: recalled from the CUDA Programming Guide"]
  shared_unit_bytes: [128, "documented: cuda_occupancy.h"]
  reserved_shared_bytes: [1024, "estimated: recalled from the CUDA Programming Guide"]

fp32:
  lanes: [128, "measured: on an H100, independent FFMA from 32 warps on one SM"]
  latency_cycles: [4, "measured: on an H100, one warp waiting for each FFMA in turn"]
fp64:
  lanes: [64, "measured: on an H100, independent DFMA from 32 warps on one SM"]
  latency_cycles: [8, "measured: on an H100, one warp waiting for each DFMA in turn"]
fp16:
  lanes: [128, "measured: on an H100, independent HFMA2 from 32 warps on one SM"]
  latency_cycles: [8, "measured: on an H100, one warp waiting for each HFMA2 in turn"]
integer:
  lanes: [64, "measured: on an H100, independent SHF from 32 warps on one SM"]
  latency_cycles: [4, "measured: on an H100, one warp waiting for each SHF in turn"]
int_mul:
  lanes: [64, "measured: on an H100, independent IMAD from 32 warps on one SM"]
  latency_cycles: [4, "measured: on an H100, one warp waiting for each IMAD in turn"]
sfu:
  lanes: [16, "measured: on an H100, independent MUFU.EX2 from 32 warps on one SM"]
  latency_cycles: [17, "measured: on an H100, one warp waiting for each MUFU.EX2 in turn"]
convert:
  lanes: [16, "measured: on an H100, independent F2I from 32 warps on one SM"]
  latency_cycles: [17, "measured: on an H100, one warp waiting for each F2I in turn"]
tensor:
  lanes: [1359, "measured: on an H100, independent HMMA from 32 warps on one SM"]
  latency_cycles: [24, "measured: on an H100, one warp waiting for each HMMA in turn"]
  bf16_ratio: [1, "measured: on an H200, independent BF16 mma.sync against FP16, from 16 warps on one SM"]
  tf32_ratio: [0.5, "measured: on an H200, independent TF32 mma.sync against FP16, from 16 warps on one SM"]
  fp8_ratio: [1, "documented: the compiler's code converts FP8 operands of mma.sync to FP16"]
  fp6_ratio: [0, "estimated: recalled from the PTX ISA, no such instruction"]
  fp4_ratio: [0, "estimated: recalled from the PTX ISA, no such instruction"]
  int8_ratio: [2, "measured: on an H200, independent INT8 mma.sync against FP16, from 16 warps on one SM"]
  int4_ratio: [0, "documented: the compiler's code calls a routine that emulates it"]
  binary_ratio: [16, "measured: on an H200, independent binary mma.sync against FP16, from 16 warps on one SM"]
  fp16_accumulator_ratio: [1, "measured: on an H200, independent FP16-accumulating mma.sync against FP16, from 16 warps on one SM"]
  sparse_ratio: [1.5, "measured: on an H200, independent sparse FP16 mma.sync against FP16, from 16 warps on one SM"]
  fp64_ratio: [2, "measured: on an H200, independent FP64 mma.sync against DFMA, from 16 warps on one SM"]
  fp64_min_rows: [16, "measured: on an H200, the rate of FP64 m8n8k4 against that of the largest shape"]
warpgroup:
  lanes: [2048, "documented: 4,096 FP16 operations per SM per cycle (Luo et al.; FlashGPU-sim)"]
  latency_cycles: [66, "documented: the tail of a wgmma (FlashGPU-sim)"]
  bf16_ratio: [1, "documented: the H100 data sheet's peaks"]
  tf32_ratio: [0.5, "documented: the H100 data sheet's peaks"]
  fp8_ratio: [2, "documented: the H100 data sheet's peaks"]
  fp6_ratio: [0, "estimated: recalled from the PTX ISA, no such instruction"]
  fp4_ratio: [0, "estimated: recalled from the PTX ISA, no such instruction"]
  int8_ratio: [2, "documented: the H100 data sheet's peaks"]
  int4_ratio: [0, "estimated: recalled from the PTX ISA, no such instruction"]
  binary_ratio: [16, "estimated: the same bytes per cycle as INT8"]
  fp16_accumulator_ratio: [1, "documented: the H100 data sheet's peaks"]
  sparse_ratio: [2, "documented: the H100 data sheet's peaks"]
shuffle:
  lanes: [32, "measured: on an H100, independent SHFL from 32 warps on one SM"]
  latency_cycles: [24, "measured: on an H100, one warp waiting for each SHFL in turn"]
special:
  lanes: [16, "measured: on an H100, independent S2R from 32 warps on one SM"]
  latency_cycles: [24, "measured: on an H100, one warp waiting for each S2R in turn"]
constant:
  lanes: [16, "measured: on an H100, independent LDC from 32 warps on one SM"]
  latency_cycles: [28, "measured: on an H100, one warp waiting for each LDC in turn"]

shared:
  banks: [32, "documented: CUDA Programming Guide"]
  cycles_per_pass: [1, "measured: on an H100, LDS with a 32-way bank conflict"]
  latency_cycles: [23, "measured: on an H100, a pointer chase in shared memory"]
  atomic_cycles_per_pass: [1, "measured: on an H100, integer ATOMS.ADD of 32 lanes on one address"]

l1:
  coalescing: [sectors, "documented: MT4G's results on an A100"]
  bytes: [262144, "documented: gpu-benches"]
  holds_shared: [1, "documented: cuda_occupancy.h"]
  latency_cycles: [33, "measured: on an H100, a pointer chase in 8 KiB"]
  bytes_per_cycle: [128, "measured: on an H100, L1 hits of consecutive 16-byte words"]
  cycles_per_line: [0.25, "measured: on an H100, L1 hits with every lane in its own line and bank"]
  cycles_per_request: [0.997, "measured: on an H100, LDS of one address, from 32 warps"]
  cycles_per_issue: [4, "documented: Huerta et al. (MICRO 2025)"]
  scheduler_slowdown: [2.07, "measured: on an H100, that from one warp, over the same from 32"]
  queue_cycles: [40, "estimated: five instructions per scheduler, at 2 cycles each"]
  bytes_in_flight: [262144, "estimated: the size of L1; validate/microbenchmarks/outstanding-requests.cu finds no limit up to 128 KiB on an H100"]
  streaming_bytes_in_flight: [76294, "measured: on an H100, an SM's streaming read rate x the loaded DRAM latency, the maximum over SM counts"]
  store_bytes_in_flight: [45000, "measured: on an H100, an SM's write rate x the DRAM latency beside saturating reads (validate/microbenchmarks/reads-beside-writes.cu)"]
  read_bytes_per_cycle: [119, "measured: on an H100, one SM reading whole lines that hit in L2"]
  write_bytes_per_cycle: [31.9, "measured: on an H100, one SM writing whole lines that hit in L2"]
  port_cycles_per_line: [1.01, "measured: on an H100, one SM reading one word of each line from L2"]
  bulk_cycles: [170, "documented: a TMA load against a plain one (Luo et al.)"]
  barrier_cycles: [3.92, "measured: on an H200, blocks of 4 warps that keep shared memory busy, with barriers against without"]
  store_cycles_per_sector: [0.484, "measured: on an H200, a store of a line among L1 hits, less its one pass"]
  merge_lines: [3.9, "measured: on an H200, three stores to the fields of 20- and 28-byte structures in L2, against one"]

l2:
  bytes: [52428800, "documented: H100 SXM specifications"]
  keeps_all_share: [0.5, "estimated: each half of L2 keeps copies of the other's lines"]
  keeps_none_share: [0.9, "estimated: each half of L2 keeps copies of the other's lines"]
  copy_bytes: [2097152, "measured: on an H100, the largest copy from the host of which most lines then hit"]
  latency_cycles: [280, "estimated: as gpu-benches found on a GH200"]
  spread_cycles: [14.3, "measured: on an H100, that chase in L2 with eight lanes against one"]
  far_cycles: [179, "measured: on an H100, the slower mode of hits on lines that one other SM has read"]
  far_share: [0.387, "measured: on an H100, the fraction of such hits in that mode"]
  gbytes_per_s: [5500, "estimated: recalled from published microbenchmarks"]
  merging_sms: [16, "estimated: a GPC; an H100 reads lines that all SMs request twice as fast as others"]
  least_bytes: [61, "measured: on an H100, that rate over the rate of reading one word of each line"]
  write_gbytes_per_s: [4000, "estimated: above what DRAM takes"]
  loaded_latency_ns: [15, "estimated: under half of DRAM's"]

dram:
  gbytes_per_s: [3352, "documented: H100 SXM specifications"]
  read_efficiency: [0.955, "estimated: the ceiling fitted to streaming loads on 2 to 132 SMs of an H100"]
  write_efficiency: [0.97, "measured: streaming stores on an H100"]
  mixed_efficiency: [0.88, "estimated: typical of a copy"]
  scattered_efficiency: [0.6, "estimated: typical of a gather"]
  access_bytes: [64, "estimated: recalled from NVIDIA's talks"]
  latency_ns: [346, "estimated: as gpu-benches found on a GH200"]
  spread_ns: [49.5, "measured: on an H100, that chase in DRAM with eight lanes against one"]
  write_burst_ns: [344, "measured: on an H100, fitted to the added latency of a copy with 0.5 to 4 KiB in flight per SM"]
  loaded_latency_ns: [35, "estimated: fitted to streaming loads on 2 to 132 SMs of an H100"]

atomics:
  sectors_per_ns: [80, "estimated: half the rate of L2 reads"]
  lines_per_ns: [86.7, "measured: on an H100, float adds to one word of each line, in random order"]
  uneven_slowdown: [3, "measured: on an H200, random integer adds from 8 to 30 SMs in 16 KiB to 8 MiB"]
  same_line_ns: [1.2, "estimated: two cycles of an L2 slice"]
  same_address_ns: [0.6, "estimated: one cycle of an L2 slice"]
  same_integer_ns: [0.737, "measured: on an H100, every lane adding to one integer"]

dispatch:
  policy: [first-available, "measured: on an H100, a block starts on whichever SM frees a slot (validate/microbenchmarks/block-dispatch.cu)"]
  sm_cycles: [33.7, "measured: on an H100, 100,000 empty blocks of 1 and of 8 warps on a quarter of the SMs"]
  cycles_per_place: [2.35, "measured: on an H100, the slope of the line for dispatch.sm_cycles"]
  chip_cycles: [1.19, "measured: 100,000 empty blocks on a whole H100"]
  cycles_per_warp: [2, "estimated: registers are set up warp by warp"]
  latency_cycles: [300, "estimated: a round trip across the chip"]
  frees_warps: [1, "measured: on an H100, whether more blocks run at once while one warp of each keeps running"]
  empty_kernel_ns: [860, "measured: one empty block on an H100"]
  gap_ns: [1000, "estimated: typical of current drivers"]

host:
  gbytes_per_s: [52, "estimated: typical of PCIe 5.0 x16"]
  pageable_gbytes_per_s: [12, "estimated: one host core's copying"]
  copy_latency_ns: [2000, "estimated: typical of current drivers"]
  launch_call_ns: [3000, "estimated: typical of current drivers"]
  launch_latency_ns: [3000, "estimated: typical of current drivers"]
  sync_latency_ns: [2000, "estimated: typical of current drivers"]
