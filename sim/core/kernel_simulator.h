/* The cycle-level simulation of one launch. Time advances in epochs of EPOCH_CYCLES: the block
 * scheduler starts the blocks that are due, each SM runs to the end of the epoch, and the slots of
 * completed blocks are released. Epochs with no work are skipped. The result is deterministic. */
#ifndef SIM_CORE_KERNEL_SIMULATOR_H
#define SIM_CORE_KERNEL_SIMULATOR_H

#include "models/kernel_instance.h"
#include "sim/core/sample_plan.h"
#include "sim/core/stall_stamp.h"

struct progress_checkpoint {
    double cycles, instruction_count;
};

/* Totals over the simulated blocks only. */
struct kernel_stats {
    double cycles;
    double instruction_count;
    double step_work;                      /* see step_get_cost() */
    double mean_sm_cycles, last_sm_cycles; /* mean and maximum end of an SM's last block */
    double critical_section_cycles;        /* the mean time for which a warp held a lock */
    bool has_look_backs;
    struct progress_checkpoint checkpoints[CHECKPOINT_COUNT];
    double stall_cycles[STALL_REASON_COUNT];
};

/* Fails on a deadlock, or if the instance's cancel token is set. */
bool simulate_kernel(const struct kernel_instance *instance, const struct sample_plan *plan,
                     struct kernel_stats *stats, struct error *err);

#endif
