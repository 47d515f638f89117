/* Concurrent kernel execution. Kernels place their blocks on SMs (models/system/sm_allocator.h) by
 * priority and then in the order in which they became ready, so a kernel starts once its
 * predecessors have no pending block. Running blocks neither migrate nor are pre-empted: when a
 * higher-priority kernel arrives, a running kernel retains its blocks until its current wave ends.
 * A kernel that has placed the fraction a of a wave runs at
 *
 *     a / max(SM slowdown, chip slowdown)
 *     slowdown = (1 + w (total^p - own^p))^(1/p)
 *
 * times its isolated speed. `total` is the utilization of the busiest resource by all resident
 * blocks, `own` is this kernel's isolated utilization of it, and p is
 * concurrency.contention_exponent.
 *
 * Each SM has its own slowdown, with w = 1. A kernel with pending blocks runs at the mean speed of
 * its blocks, and any other kernel at that of its slowest SM. For the chip's resources,
 * w = 1 - u^p, where u is the kernel's isolated utilization of its busiest SM resource: a saturated
 * pipe hides added latency. If the kernels then still exceed a chip resource's peak rate, they
 * divide it with max-min fairness. Not modelled: competition for L2 capacity. */
#ifndef MODELS_SYSTEM_CONCURRENT_KERNELS_H
#define MODELS_SYSTEM_CONCURRENT_KERNELS_H

#include "models/system/resources.h"
#include "models/system/sm_allocator.h"

/* The resource use of a launch in isolation. */
struct resource_footprint {
    double wave_count; /* block count / resident blocks of the card */
    struct block_size block_size;
    double utilizations[RESOURCE_COUNT]; /* of the chip, or of the busiest SM */
};

struct concurrent_kernel {
    uint32_t node_index;
    int32_t priority;                           /* a lower value is a higher priority */
    const struct resource_footprint *footprint; /* NULL occupies the whole card */
    double isolated_ns, remaining_ns;           /* at its isolated speed */
    struct sm_allocation allocation;
    double relative_speed; /* 0 while it has no resident block */
    /* After a higher-priority kernel arrives, this kernel releases its blocks when remaining_ns
     * falls to retained_until_ns. Otherwise 0. */
    double retained_until_ns;
};

/* The kernels that are ready and have not ended, in the order in which they place blocks. */
struct kernel_queue {
    struct sm_allocator allocator;
    VEC(struct concurrent_kernel) kernels; /* valid from first_index on */
    size_t first_index;
    size_t running_count; /* only the first running_count kernels can have resident blocks */
    double (*sm_utilizations)[RESOURCE_COUNT]; /* scratch, by SM id */
};

struct kernel_queue kernel_queue_new(struct arena *arena, const struct card *card);

static inline bool kernel_queue_is_empty(const struct kernel_queue *queue)
{
    return queue->first_index == queue->kernels.count;
}

void kernel_queue_add(struct kernel_queue *queue, struct concurrent_kernel kernel);

/* Places blocks, and sets running_count and each running kernel's relative_speed. Returns the first
 * kernel, or NULL if the queue is empty. */
struct concurrent_kernel *kernel_queue_allocate(struct kernel_queue *queue);

/* `index` is relative to the first kernel. */
void kernel_queue_remove(struct kernel_queue *queue, size_t index);

/* The remaining_ns at which `kernel` next releases blocks: when its retained wave ends, when its
 * last wave starts, or 0. */
double get_next_release_ns(const struct concurrent_kernel *kernel);

#endif
