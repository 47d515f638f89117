#include "sim/config/parameter_table.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "models/policy.h"
#include "models/system/dispatch_policy.h"

static const char *const policy_names[] = { POLICIES(POLICY_NAME) nullptr };
static const char *const dispatch_policy_names[] = { [DISPATCH_FIRST_AVAILABLE] = "first-available",
                                                     [DISPATCH_ROUND_ROBIN] = "round-robin",
                                                     [DISPATCH_CONTIGUOUS] = "contiguous",
                                                     [DISPATCH_FILL_FIRST] = "fill-first",
                                                     nullptr };
static const char *const register_owner_names[] = { [REGISTERS_PER_WARP] = "warp",
                                                    [REGISTERS_PER_BLOCK] = "block",
                                                    nullptr };
static const char *const coalescing_names[] = { [COALESCE_SECTORS] = "sectors",
                                                [COALESCE_HALF_WARP_STRICT] = "half-warp-strict",
                                                [COALESCE_HALF_WARP_SEGMENTS] =
                                                    "half-warp-segments",
                                                nullptr };

/* Ranges extend far beyond real cards, for hypothetical designs, but exclude zero rates and
 * unbounded delays. */
#define MIN_LANES 0.125
#define MAX_CYCLES 1e4
#define MAX_NS 1e6
#define MIN_RATE 0.1
#define MAX_RATE 1e9
#define MIN_RATIO (1.0 / 64)
#define MAX_RATIO 1024

#define ROW(field, lo, hi, text) PARAM(struct card, field, lo, hi, text)
#define OPTIONAL_ROW(field, hi, text) OPTIONAL_KEYED_ROW(#field, field, hi, text)
#define OPTIONAL_KEYED_ROW(name, field, hi, text)                                                  \
    { .key = (name),                                                                               \
      .help = (text),                                                                              \
      .type = PARAM_TYPE_OF(((struct card *)0)->field),                                            \
      .offset = offsetof(struct card, field),                                                      \
      .max = (hi),                                                                                 \
      .is_optional = true }
#define CHOICE(field, names, text) PARAM_ONE_OF(struct card, field, names, text)
#define OPTIONAL_CHOICE(field, names, text)                                                        \
    { .key = #field,                                                                               \
      .help = (text),                                                                              \
      .type = PARAM_CHOICE,                                                                        \
      .offset = offsetof(struct card, field),                                                      \
      .choices = (names),                                                                          \
      .is_optional = true }
#define PIPE(pipe, least_lanes, work)                                                              \
    ROW(pipe.lanes, least_lanes, 65536, work " per SM per cycle"),                                 \
        ROW(pipe.latency_cycles, 1, MAX_CYCLES, "latency of " work)

// clang-format off
#define RATIO(unit, field, work) \
    OPTIONAL_ROW(unit.field##_ratio, MAX_RATIO, "rate " work ", as a multiple of " #unit ".lanes; 0 if unsupported")
#define TYPE_RATIOS(unit) \
    RATIO(unit, bf16, "with BF16 operands"), \
    RATIO(unit, tf32, "with TF32 operands"), \
    RATIO(unit, fp8, "with FP8 operands"), \
    RATIO(unit, fp6, "with FP6 operands"), \
    RATIO(unit, fp4, "with packed FP4 operands"), \
    RATIO(unit, int8, "with INT8 operands"), \
    RATIO(unit, int4, "with INT4 operands"), \
    RATIO(unit, binary, "with 1-bit operands"), \
    OPTIONAL_ROW(unit.fp16_accumulator_ratio, MAX_RATIO, "rate with FP16 accumulation, as a multiple of that with FP32"), \
    OPTIONAL_ROW(unit.sparse_ratio, MAX_RATIO, "rate with 2:4 sparsity, as a multiple of the dense rate; 0 if unsupported")

const struct param card_params[] = {
    ROW(chip.architecture, 10, 999, "compute capability times 10"),
    ROW(chip.sms, 1, CARD_MAX_SMS, "streaming multiprocessors"),
    ROW(chip.sm_step, 1, CARD_MAX_SMS, "a program is granted SMs in multiples of this"),
    OPTIONAL_ROW(chip.min_sms, CARD_MAX_SMS, "a program is granted at least this many SMs"),
    ROW(chip.watts, 0, 1e5, "board power; 0 if unknown"),
    ROW(chip.advertised_flops_per_lane, 1, 4, "per cycle, as the maker counted them"),

    OPTIONAL_ROW(topology.gpcs, CARD_MAX_SMS, "GPCs, each of which runs whole clusters; 0 if a cluster can use any SMs"),
    OPTIONAL_ROW(topology.gpc_sms, CARD_MAX_SMS, "SMs of all GPCs that run clusters of over 2 blocks"),
    OPTIONAL_ROW(topology.smallest_gpc_sms, CARD_MAX_SMS, "such SMs in the smallest GPC; the others divide the rest evenly"),
    OPTIONAL_ROW(topology.ungrouped_sms, CARD_MAX_SMS, "further SMs, which run only clusters of up to 2 blocks"),
    OPTIONAL_ROW(topology.gpc_read_fraction, 1, "of l2.gbytes_per_s that one GPC can read; 0 for no limit"),

    ROW(sm.clock_mhz, 10, 1e5, "SM clock"),
    ROW(sm.warpgroup_clock_share, 0.01, 1, "fraction of sm.clock_mhz in a launch that uses tensor cores"),
    OPTIONAL_ROW(sm.warpgroup_droop, 0.9, "further fraction lost when every SM runs warpgroup MMAs"),
    OPTIONAL_ROW(sm.fence_cycles, MAX_CYCLES, "latency of a device-scope fence, if above an L2 round trip"),
    ROW(sm.schedulers, 1, CARD_MAX_SCHEDULERS, "warp schedulers per SM"),
    ROW(sm.issue_cycles, 1, 64, "between two issues of one scheduler"),
    CHOICE(sm.policy, policy_names, "which ready warp issues next"),
    ROW(sm.branch_cycles, 1, MAX_CYCLES, "from a taken branch to the warp's next issue"),
    ROW(sm.barrier_cycles, 1, MAX_CYCLES, "from the last arrival at a barrier to the next issue"),
    ROW(sm.barrier_cycles_per_warp, 0, MAX_CYCLES, "between two arrivals at barriers, over the whole SM"),
    ROW(sm.operand_cycles, 0, MAX_CYCLES, "until a queued instruction has read its registers"),
    ROW(sm.bank_window_cycles, 0, 64, "to read operands from two register banks; 0 if they never conflict"),
    ROW(sm.int_mul_instructions, 1, 16, "instructions in a 32-bit multiply"),
    ROW(sm.int_mul_on_fp32, 0, 1, "1 if integer multiplies take FP32 lanes"),
    ROW(sm.int_on_fp32, 0, 1, "1 if other integer work takes FP32 lanes"),

    ROW(code.uniform_path, 0, 1, "1 if work that is the same for a whole warp takes no lanes"),
    ROW(code.constant_operands, 0, 1, "1 if arithmetic reads parameters and constants with no load"),
    ROW(code.address_instructions, 0, 16, "integer instructions for base + index x size; 0 for one wide multiply"),
    ROW(code.atomics, 0, 1, "1 if the card has atomic instructions"),
    ROW(code.register_share, 0.1, 1, "registers that native code needs, as a fraction of a later architecture's"),

    ROW(limits.warps, 1, CARD_MAX_SCHEDULERS * CARD_MAX_WARPS_PER_SCHEDULER, "resident warps per SM"),
    ROW(limits.blocks, 1, 256, "resident blocks per SM"),
    ROW(limits.threads_per_block, 1, 1024, "threads in one block"),
    ROW(limits.barriers, 0, 4096, "barriers per SM; 0 for no limit"),
    ROW(limits.registers, 32, 1 << 24, "32-bit registers per SM"),
    ROW(limits.registers_per_block, 32, 1 << 24, "registers for one block"),
    ROW(limits.registers_per_thread, 1, 1024, "registers for one thread"),
    ROW(limits.register_unit, 1, 4096, "registers are allocated in multiples of this"),
    ROW(limits.register_parts, 1, 8, "equal parts of the register file; a warp is allocated in one"),
    ROW(limits.warp_unit, 1, 8, "a block needs registers for a multiple of this many warps"),
    CHOICE(limits.register_owner, register_owner_names, "what registers are allocated to"),
    ROW(limits.shared_bytes, 0, 1 << 28, "shared memory per SM"),
    ROW(limits.shared_bytes_per_block, 0, 1 << 28, "shared memory for one block, after opting in"),
    ROW(limits.shared_unit_bytes, 1, 4096, "shared memory is allocated in multiples of this"),
    ROW(limits.reserved_shared_bytes, 0, 1 << 16, "shared memory that the system adds to each block"),

    PIPE(fp32, MIN_LANES, "FP32 multiply-adds"),
    PIPE(fp64, 0, "FP64 multiply-adds"),
    PIPE(fp16, 0, "packed pairs of FP16 multiply-adds"),
    PIPE(integer, MIN_LANES, "integer adds, logic and shifts"),
    PIPE(int_mul, MIN_LANES, "integer multiply instructions"),
    PIPE(sfu, MIN_LANES, "special functions"),
    PIPE(convert, MIN_LANES, "type conversions"),
    PIPE(tensor, 0, "tensor-core FP16 multiply-adds"),
    TYPE_RATIOS(tensor),
    OPTIONAL_KEYED_ROW("tensor.fp64_ratio", fp64_mma.ratio, MAX_RATIO, "rate with FP64 operands, as a multiple of fp64.lanes; 0 if unsupported"),
    OPTIONAL_KEYED_ROW("tensor.fp64_min_rows", fp64_mma.min_rows, 256, "an FP64 MMA with fewer rows takes as long as one with this many"),
    PIPE(warpgroup, 0, "FP16 multiply-adds of warpgroup MMAs"),
    TYPE_RATIOS(warpgroup),
    PIPE(shuffle, 0, "shuffles"),
    PIPE(special, MIN_LANES, "special-register reads"),
    PIPE(constant, MIN_LANES, "constant loads"),

    ROW(shared.banks, 1, 32, "four-byte banks; a power of two"),
    ROW(shared.cycles_per_pass, 0.01, 1000, "for one word from every bank"),
    ROW(shared.latency_cycles, 1, MAX_CYCLES, "of a load without conflicts"),
    ROW(shared.atomic_cycles_per_pass, 0.01, 1000, "for one atomic in every bank"),

    CHOICE(l1.coalescing, coalescing_names, "how a warp's addresses become transactions"),
    ROW(l1.bytes, 0, 1 << 30, "per SM; 0 if global loads are not cached"),
    ROW(l1.holds_shared, 0, 1, "1 if shared memory is carved out of those bytes"),
    ROW(l1.latency_cycles, 1, MAX_CYCLES, "of a hit"),
    ROW(l1.bytes_per_cycle, 1, 1e5, "delivered to the registers"),
    ROW(l1.cycles_per_line, 0.01, 1000, "for each distinct line of a request"),
    ROW(l1.cycles_per_request, 0.01, 1000, "the minimum for a memory instruction, over the whole SM"),
    ROW(l1.cycles_per_issue, 0.01, 1000, "between two memory instructions of one scheduler"),
    ROW(l1.scheduler_slowdown, 1, 64, "one scheduler alone takes this many times the cycles per wavefront"),
    ROW(l1.queue_cycles, 1, MAX_CYCLES, "queueing delay at which memory instructions stop issuing"),
    ROW(l1.bytes_in_flight, 128, 1 << 24, "misses outstanding per SM"),
    OPTIONAL_ROW(l1.store_bytes_in_flight, 1 << 24, "that an SM's stores can have queued for DRAM; 0 for two L2 round trips at its write rate"),
    OPTIONAL_ROW(l1.streaming_bytes_in_flight, 1 << 24, "that a streaming kernel sustains per SM, which divides DRAM in a split; 0 for l1.bytes_in_flight"),
    ROW(l1.read_bytes_per_cycle, MIN_RATE, 1e5, "the SM's port from L2"),
    ROW(l1.write_bytes_per_cycle, MIN_RATE, 1e5, "the SM's port to L2"),
    ROW(l1.port_cycles_per_line, 0.01, 1000, "the minimum per line on the port to L2"),
    ROW(l1.bulk_cycles, 0, MAX_CYCLES, "that a bulk copy takes beyond a load"),
    OPTIONAL_ROW(l1.barrier_cycles, MAX_CYCLES, "for which a barrier's release occupies L1 and shared memory"),
    OPTIONAL_ROW(l1.store_cycles_per_sector, MAX_CYCLES, "for which each sector written to L2 occupies L1"),
    ROW(l1.merge_lines, 0, 1000, "a store joins the one before it to the same sectors if that has at most this many lines"),

    ROW(l2.bytes, 0, 1LL << 36, "over the whole chip; 0 for none"),
    ROW(l2.keeps_all_share, 0.01, 16, "data is retained up to this reuse distance, as a fraction of l2.bytes"),
    ROW(l2.keeps_none_share, 0.01, 16, "data is evicted beyond this reuse distance, as a fraction of l2.bytes"),
    ROW(l2.copy_bytes, 0, 1LL << 36, "copies from the host up to this size stay in a full L2"),
    ROW(l2.latency_cycles, 1, MAX_CYCLES, "of a hit on an idle card"),
    ROW(l2.spread_cycles, 0, MAX_CYCLES, "the slowest of n lines takes this x ln n longer"),
    ROW(l2.far_cycles, 0, MAX_CYCLES, "added to a hit in the far partition of L2"),
    ROW(l2.far_share, 0, 1, "fraction of first hits on a line that go to the far partition"),
    ROW(l2.gbytes_per_s, MIN_RATE, MAX_RATE, "read rate of all SMs together"),
    ROW(l2.least_bytes, 1, 128, "a request for less of a line costs as much as this"),
    OPTIONAL_ROW(l2.merging_sms, 4096, "among so many SMs of a GPC, reads of one line are served once"),
    ROW(l2.write_gbytes_per_s, MIN_RATE, MAX_RATE, "write rate of all SMs together"),
    ROW(l2.loaded_latency_ns, 0, MAX_NS, "latency grows by this x u / (1 - u) at utilisation u"),

    OPTIONAL_ROW(dram.bytes, 1LL << 50, "capacity of device memory; 0 for no limit"),
    ROW(dram.gbytes_per_s, MIN_RATE, MAX_RATE, "the peak on the data sheet"),
    ROW(dram.read_efficiency, 0.01, 1, "fraction of the peak for streaming reads"),
    ROW(dram.write_efficiency, 0.01, 1, "fraction of the peak for streaming writes"),
    ROW(dram.mixed_efficiency, 0.01, 1, "fraction of the peak with equal reads and writes"),
    ROW(dram.scattered_efficiency, 0.01, 1, "fraction of the peak with one access per line"),
    ROW(dram.access_bytes, 32, 128, "the minimum size of an access; a power of two"),
    ROW(dram.latency_ns, 1, MAX_NS, "of a load that misses every cache on an idle card"),
    ROW(dram.spread_ns, 0, MAX_NS, "the slowest of n lines takes this x ln n longer"),
    ROW(dram.write_burst_ns, 0, MAX_NS, "for which a channel that has turned to writing serves no read"),
    ROW(dram.loaded_latency_ns, 0, MAX_NS, "latency grows by this x u / (1 - u) at utilisation u"),

    ROW(atomics.sectors_per_ns, 0.001, MAX_RATE, "over the whole chip, when spread out"),
    ROW(atomics.lines_per_ns, 0.001, MAX_RATE, "over the whole chip, with one lane on each line"),
    OPTIONAL_ROW(atomics.uneven_slowdown, 1000, "port time grows by this x the square root of the hottest address's fraction"),
    ROW(atomics.same_line_ns, 0.001, MAX_NS, "between two requests to one line"),
    ROW(atomics.same_address_ns, 0.001, MAX_NS, "between two lanes on one address"),
    ROW(atomics.same_integer_ns, 0.001, MAX_NS, "between two lanes on one integer"),

    OPTIONAL_CHOICE(dispatch.policy, dispatch_policy_names, "which SM runs each block"),
    ROW(dispatch.sm_cycles, 0, MAX_CYCLES, "between two block starts on one SM"),
    ROW(dispatch.cycles_per_place, 0, MAX_CYCLES, "added to dispatch.sm_cycles for each free block slot"),
    ROW(dispatch.chip_cycles, 0, MAX_CYCLES, "between two block starts on the chip"),
    ROW(dispatch.cycles_per_warp, 0, MAX_CYCLES, "the minimum per warp of a starting block, on one SM"),
    ROW(dispatch.latency_cycles, 0, MAX_CYCLES, "from a block's end to its successor's first issue"),
    OPTIONAL_ROW(dispatch.tracing_cycles, MAX_CYCLES, "that CUPTI's kernel timing adds to dispatch.latency_cycles; for captured traces only"),
    OPTIONAL_ROW(dispatch.tracing_cycles_per_warp, MAX_CYCLES, "that it adds to dispatch.cycles_per_warp"),
    ROW(dispatch.frees_warps, 0, 1, "1 if an ended warp's slot and registers can go to a new block"),
    ROW(dispatch.empty_kernel_ns, 0, MAX_NS, "an empty kernel's duration, as CUPTI reports it"),
    ROW(dispatch.gap_ns, 0, MAX_NS, "between queued launches of one stream"),

    ROW(host.gbytes_per_s, MIN_RATE, MAX_RATE, "copies of pinned memory, each way"),
    ROW(host.pageable_gbytes_per_s, MIN_RATE, MAX_RATE, "copies of pageable memory"),
    ROW(host.copy_latency_ns, 0, MAX_NS, "the fixed cost of a copy"),
    ROW(host.launch_call_ns, 0, MAX_NS, "host time to submit a launch or a copy"),
    ROW(host.launch_latency_ns, 0, MAX_NS, "from submission to the start on an idle card"),
    ROW(host.sync_latency_ns, 0, MAX_NS, "from the end on the card until a waiting host goes on"),
    {},
};
// clang-format on

const size_t card_param_count = COUNT_OF(card_params) - 1;

static bool check_power_of_two(const char *key, int64_t value, struct error *err)
{
    return (value & (value - 1)) == 0 ||
           error_set(err, "%s is %" PRId64 "; expected a power of two", key, value);
}

static bool check_zero_or_min(const char *key, double value, double min, struct error *err)
{
    return value == 0 || value >= min ||
           error_set(err, "%s is %g; expected 0 for no such unit, or at least %g", key, value, min);
}

bool card_param_is_tensor_type(const struct param *param)
{
    return param->is_optional &&
           (fnmatch("tensor.*", param->key, 0) == 0 || fnmatch("warpgroup.*", param->key, 0) == 0);
}

void card_copy_param(struct card *target, const struct card *source, const struct param *param)
{
    static_assert(sizeof(int64_t) == sizeof(double), "each parameter is one or the other");
    memcpy((char *)target + param->offset, (const char *)source + param->offset, sizeof(int64_t));
}

double card_get_param(const struct card *card, const struct param *param)
{
    const void *field = (const char *)card + param->offset;

    return param->type == PARAM_DOUBLE ? *(const double *)field : (double)*(const int64_t *)field;
}

bool card_check(const struct card *card, struct error *err)
{
    if (card->limits.warps > card->sm.schedulers * CARD_MAX_WARPS_PER_SCHEDULER)
        return error_set(err,
                         "limits.warps is %" PRId64 " and sm.schedulers is %" PRId64
                         "; a scheduler holds at most %d warps",
                         card->limits.warps, card->sm.schedulers, CARD_MAX_WARPS_PER_SCHEDULER);
    if (card->l1.holds_shared && card->l1.bytes && card->l1.bytes < card->limits.shared_bytes)
        return error_set(err,
                         "l1.bytes (%" PRId64 ") cannot hold limits.shared_bytes (%" PRId64
                         "); to size them apart, first set l1.holds_shared to 0",
                         card->l1.bytes, card->limits.shared_bytes);
    if (card->topology.gpcs &&
        (card->topology.smallest_gpc_sms == 0 ||
         card->topology.gpc_sms < card->topology.gpcs * card->topology.smallest_gpc_sms))
        return error_set(err,
                         "topology.smallest_gpc_sms is %" PRId64
                         "; expected 1 to topology.gpc_sms / topology.gpcs (%" PRId64 " / %" PRId64
                         "), so set topology.gpcs last",
                         card->topology.smallest_gpc_sms, card->topology.gpc_sms,
                         card->topology.gpcs);
    if (card->l2.keeps_all_share > card->l2.keeps_none_share)
        return error_set(err, "l2.keeps_all_share (%g) must not exceed l2.keeps_none_share (%g)",
                         card->l2.keeps_all_share, card->l2.keeps_none_share);
    for (const struct param *param = card_params; param->key; param++)
        if (card_param_is_tensor_type(param) &&
            !check_zero_or_min(param->key, card_get_param(card, param), MIN_RATIO, err))
            return false;
    return check_power_of_two("shared.banks", card->shared.banks, err) &&
           check_power_of_two("dram.access_bytes", card->dram.access_bytes, err) &&
           check_zero_or_min("topology.gpc_read_fraction", card->topology.gpc_read_fraction,
                             1.0 / CARD_MAX_SMS, err) &&
           check_zero_or_min("fp64.lanes", card->fp64.lanes, MIN_LANES, err) &&
           check_zero_or_min("fp16.lanes", card->fp16.lanes, MIN_LANES, err) &&
           check_zero_or_min("tensor.lanes", card->tensor.lanes, MIN_LANES, err) &&
           check_zero_or_min("warpgroup.lanes", card->warpgroup.lanes, MIN_LANES, err) &&
           check_zero_or_min("shuffle.lanes", card->shuffle.lanes, MIN_LANES, err);
}
