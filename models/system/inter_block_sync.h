/* Synchronization between blocks: decoupled look-back, and locks.
 *
 * A look-back has two phases. Blocks start in order, at the chip's rate r, and publish their
 * partial result at an age with mean m and deviation s. A block's last predecessor therefore
 * publishes when the block's age is
 *
 *     m + s (ln(r s) + 0.577),   the expected maximum of r s exponential delays.
 *
 * Adjacent blocks share the delay of a saturated queue, so s is limited to a fraction of the
 * minimum publishing age, which has no such delay.
 *
 * The block then reads `window_size` predecessors per poll of t cycles, until it finds one that has
 * completed its own look-back. That takes 1 + r t / window_size polls. t is a fixed number of L2
 * round trips: it has no queueing delay, because the queues drain while blocks poll.
 *
 * A block holds a lock, or a semaphore as in split-K, for a mean of h cycles from the poll to the
 * release. With n critical sections per lock, of which c = n / w belong to concurrently resident
 * blocks, a launch of w waves that takes T cycles without contention takes
 *
 *     max(T + (c - 1) h, T / w + (n - 1) h).
 *
 * Not modelled: the memory traffic of the polls. */
#ifndef MODELS_SYSTEM_INTER_BLOCK_SYNC_H
#define MODELS_SYSTEM_INTER_BLOCK_SYNC_H

#include "models/kernel_instance.h"

/* An exponential moving average. The variance is estimated from differences of consecutive samples,
 * which cancels what they have in common, such as the queueing delay of a saturated DRAM. */
struct moving_average {
    double sample_count, mean, variance, last_value;
    double min_value; /* of all samples */
};

/* Running estimates for one simulation of a launch. */
struct inter_block_sync {
    const struct model_constants *model;
    double resident_block_count; /* on the whole chip */
    double round_trip_cycles;
    struct moving_average publish_age_cycles;      /* m and s */
    struct moving_average lifetime_cycles;         /* of a block, per look-back */
    struct moving_average critical_section_cycles; /* h */
    double simulated_block_count;                  /* resident on the simulated SMs */
};

struct lock_contention {
    double sections_per_lock; /* n */
    double wave_count;        /* w */
    double hold_cycles;       /* h */
};

struct inter_block_sync inter_block_sync_new(const struct kernel_instance *instance,
                                             int64_t simulated_sm_count);

/* The weight of `value` is 1 / min(sample count, window). The window is a wave of the simulated
 * SMs, so that sampled and exact runs adapt equally fast, and at least inter_block.average_window.
 */
void moving_average_add(struct moving_average *average, double value,
                        const struct inter_block_sync *sync);

/* The age at which a block begins the last poll of its look-back. The block published at
 * `publish_age` and is now `age` cycles old. */
double compute_look_back_age(struct inter_block_sync *sync, double publish_age, double age,
                             uint32_t window_size);

/* For a launch with no lock, the result makes serialize_critical_sections() the identity. */
struct lock_contention compute_lock_contention(const struct kernel_instance *instance,
                                               double hold_cycles);

/* The launch's cycles with lock contention, given its `cycles` without. */
double serialize_critical_sections(struct lock_contention contention, double cycles);

#endif
