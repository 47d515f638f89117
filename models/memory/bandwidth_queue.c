#include "models/memory/bandwidth_queue.h"

#include <math.h>

/* Longest gap, in epochs, that is simulated one epoch at a time. */
enum { MAX_SINGLE_EPOCH_STEPS = 64 };

static void advance_epochs(struct bandwidth_queue *queue, int64_t epoch_count)
{
    const double cycles = (double)(epoch_count * EPOCH_CYCLES);
    const double released_cycles =
        queue->deferred_cycles > 0
            ? queue->deferred_cycles * MIN(cycles / queue->spread_cycles, 1.0)
            : 0;

    queue->deferred_cycles -= released_cycles;
    queue->arrived_cycles += released_cycles;
    queue->epoch_cycle += epoch_count * EPOCH_CYCLES;
    queue->free_cycle = MAX(queue->free_cycle + released_cycles, (double)queue->epoch_cycle);
    if (queue->loaded_cycles == 0)
        return;

    /* The departure rate is in_flight_cycles / latency, so Little's law holds in a steady state. */
    const double retained_fraction =
        MAX(1 - EPOCH_CYCLES / (queue->idle_cycles + queue->load_cycles), 0.0);
    queue->in_flight_cycles = queue->in_flight_cycles * retained_fraction + queue->arrived_cycles;
    queue->arrived_cycles = 0;
    if (epoch_count > 1)
        queue->in_flight_cycles *= powf((float)retained_fraction, (float)(epoch_count - 1));

    /* With u = in_flight_cycles / (idle_cycles + load_cycles), the equation for load_cycles is
     * quadratic. */
    const double excess = queue->in_flight_cycles - queue->idle_cycles;
    queue->load_cycles =
        (excess + sqrt(excess * excess + 4 * queue->loaded_cycles * queue->in_flight_cycles)) / 2;
    queue->utilisation = queue->in_flight_cycles / (queue->idle_cycles + queue->load_cycles);
}

void bandwidth_queue_enter_epoch(struct bandwidth_queue *queue, int64_t epoch_cycle)
{
    for (int step_count = 0; queue->deferred_cycles > 0 && queue->epoch_cycle < epoch_cycle &&
                             step_count < MAX_SINGLE_EPOCH_STEPS;
         step_count++)
        advance_epochs(queue, 1);
    if (queue->epoch_cycle < epoch_cycle)
        advance_epochs(queue, (epoch_cycle - queue->epoch_cycle) / EPOCH_CYCLES);
}
