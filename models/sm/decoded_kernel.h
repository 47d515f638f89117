/* A launch's instructions, decoded for one card: the pipe, timing and dependencies of each.
 *
 * A warp stores the cycle at which each pending result is ready in a slot. On the architecture that
 * the code was compiled for, the slots are the six hardware scoreboards, and the compiler's stall
 * counts cover fixed latencies (stall_counts.h). On any other there is one slot per register, and
 * only data dependencies stall a warp. */
#ifndef MODELS_SM_DECODED_KERNEL_H
#define MODELS_SM_DECODED_KERNEL_H

#include "models/memory/coalescer.h"
#include "models/sm/execution_units.h"
#include "models/sm/occupancy.h"
#include "models/trace_profile.h"

enum { PIPE_TICKS_PER_CYCLE = 256 }; /* fixed-point scale: a pipe's interval may be under a cycle */

enum { BARRIER_WARP_COUNT_SCALE = 256 }; /* see decoded_op.argument */

enum { SLOT_ALWAYS_READY, SLOT_UNREAD, FIRST_SLOT };

enum issue_action {
    ACTION_NONE,        /* writes at most one slot, after a fixed latency */
    ACTION_WRITE_SLOTS, /* writes several slots */
    ACTION_SHARED,
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    ACTION_REDUCE,
    ACTION_ASYNC_COPY,
    ACTION_ASYNC_COMMIT,
    ACTION_ASYNC_WAIT,
    ACTION_FENCE,
    ACTION_SLEEP,
    ACTION_WARPGROUP_MMA,
    ACTION_WARPGROUP_MMA_LAST,
    ACTION_WARPGROUP_WAIT,
    ACTION_STEP,             /* a path step that is not an instruction */
    ACTION_INTER_BLOCK_WAIT, /* a path step that waits for other blocks */
    ACTION_BARRIER_ARRIVE,
    ACTION_BARRIER,       /* from this action on, other warps decide when the warp resumes */
    ACTION_MBARRIER_WAIT, /* a STEP_WAIT */
};

struct decoded_op {
    uint8_t action, pipe;
    uint8_t keeps_priority; /* 0 if the warp yields */
    uint8_t is_branch;
    uint8_t extra_wait_count, extra_write_count; /* in slot_lists, from slot_list_offset */
    uint16_t wait_slot, write_slot; /* the first slot waited for, and the first written */
    uint16_t operands_slot;         /* written when the operands have been read */
    uint32_t issue_cycles, stall_cycles, latency_cycles;
    uint32_t interval_ticks;
    uint32_t slot_list_offset;
    /* By action: an index into memory_ops; the barrier id + BARRIER_WARP_COUNT_SCALE x its warp
     * count; the number of groups that may remain pending; or the sleep time in ns. */
    uint32_t argument;
};

/* The costs of a memory instruction in one lane bucket that do not depend on cache contents. */
struct memory_op {
    uint32_t instruction_index;
    const struct memory_profile *profile; /* NULL if the addresses are unknown */
    bool is_global;
    double execution_count; /* per block, on average */
    struct request_cost cost;
    double pinned_line_count; /* lines of the warp's earlier loads that are not yet consumed */
    double l1_cycles;         /* occupancy of the L1 and shared memory pipeline */
};

/* Sums over the warps of the mean block. */
struct block_unit_usage {
    double pipe_cycles[PIPE_COUNT]; /* PIPE_NONE also has the issue cycles */
    double float_cycles;            /* the floating-point part of PIPE_FP32 */
    double barrier_arrival_count;
};

struct decoded_kernel {
    const struct launch_profile *launch_profile;
    struct occupancy occupancy;
    struct decoded_op *ops[LANE_BUCKET_COUNT]; /* NULL for a lane bucket that no path uses */
    struct decoded_op *masked_ops;
    struct decoded_op step_ops[STEP_KIND_COUNT];
    uint16_t *slot_lists;
    uint32_t slot_count;
    struct memory_op *memory_ops;
    uint32_t memory_op_count;
    struct block_unit_usage unit_usage;
    /* Pending misses reserve lines of L1. A card's smallest L1 is the storage that its misses need,
     * so overrides that shrink L1 further remove only cache capacity. */
    double min_miss_buffer_bytes;
    bool uses_stall_counts; /* the compiler's stall counts are valid on this card */
    bool uses_tensor_cores; /* with a type that lowers the clock */
    bool has_warpgroup_mma;
    bool has_untyped_mma; /* executes an MMA of MMA_TYPE_UNKNOWN */
};

/* Fails if a block does not fit or the card lacks a unit. `base` is `card` without the user's
 * overrides. */
const struct decoded_kernel *decoded_kernel_new(struct arena *arena, const struct card *card,
                                                const struct card *base,
                                                const struct launch_profile *launch_profile,
                                                struct error *err);

/* Computes decoded->unit_usage from the execution counts of its launch_profile. */
struct block_unit_usage compute_block_unit_usage(const struct decoded_kernel *decoded);

#endif
