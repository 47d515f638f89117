/* Asynchronous barriers (mbarrier), through which producer and consumer warps synchronize. Arrivals
 * and completed copies are signals. Counts are cumulative over all phases, so a warp resumes when
 *
 *     signal_count >= the sum of the counts of its waits at that mbarrier
 *
 * and no earlier than the time of the latest signal. */
#ifndef SIM_CORE_MBARRIER_H
#define SIM_CORE_MBARRIER_H

#include "base/error.h"
#include "sim/core/warp.h"

struct sm;

struct mbarrier_state {
    int64_t signal_count;
    int64_t last_signal_stamp;
    uint64_t waiting_warp_mask; /* by index in the block */
};

/* Executes a STEP_WAIT. */
void mbarrier_wait_for_signals(struct sm *sm, struct resident_warp *warp,
                               const struct path_step *step, int64_t cycle);

/* Executes a STEP_SIGNAL or a STEP_SIGNAL_AFTER_COPIES. */
void mbarrier_add_signals(struct sm *sm, struct resident_warp *warp, const struct path_step *step,
                          int64_t cycle);

/* Fails, naming the warp and the mbarrier, if a warp of `block` waits at an mbarrier. */
bool mbarrier_check_no_waiters(const struct sm *sm, const struct resident_block *block,
                               struct error *err);

#endif
