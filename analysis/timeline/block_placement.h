/* The SM, start time and end time of each block of one launch. Sampling simulates only some SMs, so
 * the blocks are simulated again on all SMs within a budget, by sampling loops and then by keeping
 * only the first waves. Times are fractions of the launch's duration. */
#ifndef ANALYSIS_TIMELINE_BLOCK_PLACEMENT_H
#define ANALYSIS_TIMELINE_BLOCK_PLACEMENT_H

#include "sim/core/kernel_simulator.h"

struct placed_block {
    uint32_t sm_index;
    double start_time, end_time;
};

struct block_placement {
    struct placed_block *blocks; /* the grid's first block_count blocks, in order of start */
    int64_t block_count;
    int64_t sm_count; /* SMs used */
    bool has_sampled_loops;
};

struct placement_budget {
    int64_t block_count;
    double instruction_count;
};

/* Subtracts the simulated blocks and instructions from `budget`. With `exact`, no loop is sampled.
 * Returns NULL if no block fits the budget. */
const struct block_placement *block_placement_new(struct arena *arena,
                                                  const struct kernel_instance *instance,
                                                  bool exact, struct placement_budget *budget);

#endif
