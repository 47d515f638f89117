/* Which blocks of a launch the kernel simulator runs, on how many SMs, and what it records. A block
 * with weight w loads the chip's shared resources as w blocks would, so that a few SMs can
 * represent the whole chip. */
#ifndef SIM_CORE_SAMPLE_PLAN_H
#define SIM_CORE_SAMPLE_PLAN_H

#include "models/system/dispatch_policy.h"
#include "traces/trace.h"

enum { CHECKPOINT_COUNT = 2 };

struct block_event {
    int64_t block_index; /* of the block that starts; -1 when the block in block_slot ends */
    uint32_t sm_id, block_slot;
    double cycle;
};

/* Totals over the time for which an SM had one number of warps, live or about to start. */
struct issue_rate_sample {
    double warp_cycles, instruction_count;
};

struct sample_plan {
    int64_t sm_count, block_count;
    enum dispatch_policy policy; /* DISPATCH_FIRST_AVAILABLE if any block has a weight */
    /* A path for each warp of each block; NULL for the grid's own paths. */
    const struct warp_path *const *warp_paths;
    /* A weight for each block in dispatch order, so that round r on SM s has index r x sm_count + s
     * while the SMs keep pace; NULL for weights of 1. */
    const double *block_weights;
    /* SMs start in phase and drift apart. t cycles after block first_block_index starts, the
     * traffic of the represented blocks reaches the queues over min(rate x t, max_cycles). */
    struct {
        int64_t first_block_index;
        double rate, max_cycles;
    } drift;
    int64_t max_work; /* instruction_count + step_work at which to stop; 0 for no limit */

    int64_t checkpoint_block_indices[CHECKPOINT_COUNT]; /* progress is recorded when each starts */
    /* Accumulated from the first checkpoint, by warp count, 0 to occupancy.warp_slot_count; or
     * NULL. */
    struct issue_rate_sample *issue_rates;
    void (*on_block_event)(void *context, struct block_event event); /* or NULL */
    void *context;
};

#endif
