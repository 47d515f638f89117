/* The Tensor Memory Accelerator (cp.async.bulk). A copy is split into requests of
 * BULK_REQUEST_BYTES. Each bypasses L1 and goes through the SM's port and the chip's bandwidth
 * queues like a load or a store:
 *
 *     done = completion of the last request + l1.bulk_cycles
 *
 * Multicast data that another block fetches occupies only the receiving SM's port. Not modelled: a
 * limit on the number of queued copies. */
#ifndef SIM_CORE_TMA_H
#define SIM_CORE_TMA_H

#include "sim/core/warp.h"

struct sm;

/* Executes a STEP_BULK_COPY or a STEP_MULTICAST_RECEIVE, as part of the warp's open copy group. */
void tma_issue_copy(struct sm *sm, struct resident_warp *warp, const struct path_step *step,
                    int64_t cycle);

#endif
