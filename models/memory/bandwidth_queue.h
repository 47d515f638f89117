/* A queue for a bandwidth that all SMs share, such as DRAM's. A request's work is its service time
 * in cycles at the full bandwidth. Its delay is the maximum of:
 *
 *     queueing delay = work accepted and not yet served, so the bandwidth is never exceeded
 *     load delay     = loaded_cycles x u / (1 - u), at utilisation u
 *
 * The load delay raises the latency well below saturation. u comes from the outstanding work by
 * Little's law; deriving u from the recent arrival rate would make the latency oscillate.
 *
 * Time advances in epochs of EPOCH_CYCLES, shorter than any memory round trip. Requests within an
 * epoch may arrive in any order, so each SM can be simulated for a whole epoch at a time. */
#ifndef MODELS_MEMORY_BANDWIDTH_QUEUE_H
#define MODELS_MEMORY_BANDWIDTH_QUEUE_H

#include <stdint.h>

#include "base/arithmetic.h"

enum { EPOCH_CYCLES = 128 };

struct bandwidth_queue {
    double idle_cycles, loaded_cycles;
    int64_t epoch_cycle;                   /* first cycle of the current epoch */
    double free_cycle;                     /* when all accepted work will have been served */
    double spread_cycles, deferred_cycles; /* see bandwidth_queue_enqueue() */
    double in_flight_cycles, arrived_cycles, load_cycles, utilisation;
};

void bandwidth_queue_enter_epoch(struct bandwidth_queue *queue, int64_t epoch_cycle);

/* Enqueues `work_cycles` and returns its queueing delay in cycles. `epoch_cycle` must never
 * decrease. `unsimulated_cycles` is the equivalent work of SMs that are not simulated. Those SMs
 * are not synchronized with this one, so their work arrives over about spread_cycles. */
static inline double bandwidth_queue_enqueue(struct bandwidth_queue *queue, int64_t epoch_cycle,
                                             double work_cycles, double unsimulated_cycles)
{
    if (queue->epoch_cycle != epoch_cycle)
        bandwidth_queue_enter_epoch(queue, epoch_cycle);
    if (queue->spread_cycles > 0)
        queue->deferred_cycles += unsimulated_cycles;
    else
        work_cycles += unsimulated_cycles;
    queue->free_cycle += work_cycles;
    queue->arrived_cycles += work_cycles;

    const double queueing_cycles =
        queue->free_cycle - work_cycles / 2 - (double)(epoch_cycle + EPOCH_CYCLES);
    return MAX(queueing_cycles, 0.0);
}

/* Returns the delay of a request that needs a response, given its queueing delay. */
static inline double bandwidth_queue_get_delay(const struct bandwidth_queue *queue,
                                               double queueing_cycles)
{
    return MAX(queueing_cycles, queue->load_cycles);
}

#endif
