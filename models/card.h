/* A card: every hardware parameter that the models use. Values come from configs/, never from C.
 * sim/config/parameter_table.c gives the range and description of each field. */
#ifndef MODELS_CARD_H
#define MODELS_CARD_H

#include <stdint.h>

#include "models/model_constants.h"

/* In YAML each inner struct is a section, so card.dram.gbytes_per_s is `dram.gbytes_per_s`. Cycles
 * are SM clock cycles. Latencies run from issue until a dependent instruction can issue, and each
 * memory latency is the whole round trip on an idle card. */

enum register_owner { REGISTERS_PER_WARP, REGISTERS_PER_BLOCK };
enum coalescing { COALESCE_SECTORS, COALESCE_HALF_WARP_STRICT, COALESCE_HALF_WARP_SEGMENTS };

struct pipe_config {
    double lanes; /* results per SM per cycle; 0 if the card lacks the unit */
    int64_t latency_cycles;
};

/* `lanes` counts dense FP16 multiply-adds with FP32 accumulation. Each ratio multiplies `lanes`,
 * and is 0 if the unit lacks that type; models/sm/tensor_rates.h has the formula. */
struct tensor_config {
    double lanes;
    int64_t latency_cycles;
    double bf16_ratio, tf32_ratio, fp8_ratio, fp6_ratio, fp4_ratio;
    double int8_ratio, int4_ratio, binary_ratio;
    double fp16_accumulator_ratio, sparse_ratio;
};

struct host_config {
    double gbytes_per_s, pageable_gbytes_per_s;
    double copy_latency_ns;
    double launch_call_ns;    /* host time to submit one launch or copy */
    double launch_latency_ns; /* from submission to the start on an idle card */
    double sync_latency_ns;   /* from the end on the card until a waiting host resumes */
};

struct card_origin;

struct card {
    const char *name, *title;
    struct card_origin *origin; /* for sim/config only */
    /* If bit i is set, card_adopt_trace_host() keeps field i of `host`. For sim/config only. */
    uint32_t explicit_host_mask;
    /* The SM count for which L2 was designed, if a request changed chip.sms alone; otherwise 0. */
    int64_t l2_design_sm_count;
    struct model_constants model; /* from configs/model.yaml; its fields are not card keys */

    struct {
        int64_t architecture; /* 90 for compute capability 9.0 */
        int64_t sms;
        int64_t sm_step; /* a program is granted SMs in multiples of this */
        int64_t min_sms; /* smallest SM count that a program is granted */
        double watts;
        double advertised_flops_per_lane; /* 2, or 3 where the vendor counted an extra multiply */
    } chip;

    /* See models/system/topology.h. If `gpcs` is 0, the other fields are unused. */
    struct {
        int64_t gpcs, gpc_sms, smallest_gpc_sms, ungrouped_sms;
        double gpc_read_fraction; /* of l2.gbytes_per_s, through one GPC's port; 0 for no limit */
    } topology;

    struct {
        double clock_mhz;
        double warpgroup_clock_share; /* fraction of clock_mhz in a launch that uses tensor cores */
        double warpgroup_droop;
        int64_t fence_cycles;
        int64_t schedulers;
        int64_t issue_cycles;           /* between two issues of one scheduler */
        int64_t policy;                 /* enum scheduler_policy */
        int64_t branch_cycles;          /* from a taken branch to the warp's next issue */
        int64_t barrier_cycles;         /* from the last arrival to the next issue */
        double barrier_cycles_per_warp; /* between two arrivals, over the whole SM */
        int64_t operand_cycles;         /* until a queued instruction has read its registers */
        int64_t bank_window_cycles;     /* operand read window; 0: no register bank conflicts */
        int64_t int_mul_instructions;   /* instructions per 32-bit multiply */
        int64_t int_mul_on_fp32;        /* 1: integer multiplies take lanes from the FP32 pipe */
        int64_t int_on_fp32;            /* 1: all other integer instructions take FP32 lanes */
    } sm;

    /* How this card's compiler would translate code that was captured on a later architecture. */
    struct {
        int64_t uniform_path;         /* 0: warp-uniform instructions take integer lanes */
        int64_t constant_operands;    /* 1: constants at fixed addresses need no load */
        int64_t address_instructions; /* per base + index x size; 0: one wide multiply */
        int64_t atomics;              /* 0: a kernel with atomics is rejected */
        double register_share;        /* fraction of a thread's captured registers */
    } code;

    struct {
        int64_t warps, blocks, threads_per_block, barriers; /* barriers 0: no limit */
        int64_t registers, registers_per_block, registers_per_thread;
        int64_t register_unit, register_parts;
        int64_t warp_unit;      /* warp allocation granularity for registers */
        int64_t register_owner; /* enum register_owner */
        int64_t shared_bytes, shared_bytes_per_block, shared_unit_bytes, reserved_shared_bytes;
    } limits;

    /* fp16.lanes counts packed pairs. */
    struct pipe_config fp32, fp64, fp16, integer, int_mul, sfu, convert, shuffle, special, constant;

    struct tensor_config tensor;
    /* Tensor core rates for warpgroup MMAs. If `lanes` is 0, `tensor` applies. */
    struct tensor_config warpgroup;
    /* In YAML, tensor.fp64_ratio and tensor.fp64_min_rows. */
    struct {
        double ratio;     /* multiplies fp64.lanes; 0 if there is no FP64 MMA instruction */
        int64_t min_rows; /* an MMA with m < min_rows takes as long as m = min_rows */
    } fp64_mma;

    struct {
        int64_t banks;
        double cycles_per_pass;
        int64_t latency_cycles;
        double atomic_cycles_per_pass;
    } shared;

    struct {
        int64_t coalescing;   /* enum coalescing */
        int64_t bytes;        /* 0: global loads are not cached */
        int64_t holds_shared; /* 1: shared memory is carved out of l1.bytes */
        int64_t latency_cycles;
        double bytes_per_cycle;
        double cycles_per_line;    /* for each distinct line of a request */
        double cycles_per_request; /* minimum per memory instruction, over the whole SM */
        double cycles_per_issue;   /* between two memory instructions of one scheduler */
        double scheduler_slowdown; /* factor on wavefront cycles for a single scheduler */
        int64_t queue_cycles;      /* queueing delay at which memory instructions stop issuing */
        int64_t bytes_in_flight;   /* misses outstanding per SM */
        double streaming_bytes_in_flight; /* that a streaming kernel sustains; 0 for the limit */
        double store_bytes_in_flight;     /* likewise, of stores */
        double read_bytes_per_cycle;      /* the SM's port to L2 */
        double write_bytes_per_cycle;
        double port_cycles_per_line;    /* minimum port time per line */
        int64_t bulk_cycles;            /* extra latency of a bulk copy over a load */
        double barrier_cycles;          /* time for which a barrier release occupies L1 */
        double store_cycles_per_sector; /* added to a store's wavefronts */
        double merge_lines; /* most lines in a store that merges with the previous store */
    } l1;

    struct {
        int64_t bytes; /* 0: no L2 */
        /* The hit rate is 1 for a reuse distance below keeps_all_share x bytes, 0 above
         * keeps_none_share x bytes, and linear in between. */
        double keeps_all_share, keeps_none_share;
        int64_t copy_bytes; /* copies from the host up to this size stay in a full L2 */
        int64_t latency_cycles;
        double spread_cycles; /* the slowest of n lines takes spread_cycles x ln n longer */
        double far_cycles;    /* added to a hit in the far L2 partition */
        double far_share;     /* fraction of first hits that are in the far partition */
        double gbytes_per_s, write_gbytes_per_s;
        int64_t merging_sms;
        int64_t least_bytes;      /* minimum cost of a request for part of a line */
        double loaded_latency_ns; /* added latency is this x u / (1 - u) at utilisation u */
    } l2;

    struct {
        int64_t bytes;                            /* the capacity; 0 for no limit */
        double gbytes_per_s;                      /* the peak on the data sheet */
        double read_efficiency, write_efficiency; /* fractions of the peak, for streams */
        double mixed_efficiency;                  /* with equal reads and writes */
        double scattered_efficiency;              /* with one access per line */
        int64_t access_bytes;                     /* minimum access size */
        double latency_ns;
        double spread_ns;         /* the slowest of n lines takes spread_ns x ln n longer */
        double write_burst_ns;    /* time for which a channel serves only writes */
        double loaded_latency_ns; /* as for L2 */
    } dram;

    struct {
        double sectors_per_ns; /* chip-wide rate for distinct addresses */
        double lines_per_ns;   /* chip-wide rate with one lane per line */
        double uneven_slowdown;
        double same_line_ns;    /* between two requests to one line */
        double same_address_ns; /* between two lanes on one address */
        double same_integer_ns; /* between two lanes on one integer */
    } atomics;

    struct {
        int64_t policy;                /* enum dispatch_policy */
        double sm_cycles, chip_cycles; /* between two block starts */
        double cycles_per_place;       /* added to sm_cycles for each block that the SM can hold */
        double cycles_per_warp;        /* minimum per warp of the block, on one SM */
        int64_t latency_cycles;        /* from a block's end to the first issue of its successor */
        double tracing_cycles, tracing_cycles_per_warp; /* that CUPTI adds to those two */
        int64_t frees_warps;    /* 1: a new block can use an exited warp's slot and registers */
        double empty_kernel_ns; /* an empty kernel's duration, as CUPTI reports it */
        double gap_ns;          /* between queued launches of one stream */
    } dispatch;

    struct host_config host;
};

#endif
