/* Reuses kernel estimates between simulations. SMs beyond a grid's block count stay idle, so they
 * affect its estimate only through its access costs and its resource demand. An estimate is reused
 * if those, the number of busy SMs and every other card parameter are identical. */
#ifndef SIM_RUNTIME_ESTIMATE_CACHE_H
#define SIM_RUNTIME_ESTIMATE_CACHE_H

#include "sim/sampling/sampler.h"

enum { ESTIMATE_CACHE_ENTRY_COUNT = 4 }; /* a launch may recur with several states of L2 */

/* The latest estimates of one decoded kernel with idle SMs, within a sweep. All zeroes is empty.
 * Not thread-safe. */
struct estimate_cache {
    struct {
        uint64_t input_hash;
        struct kernel_estimate *estimate; /* NULL if the entry is unused */
    } entries[ESTIMATE_CACHE_ENTRY_COUNT];
    unsigned miss_count;
};

/* The estimates of any launches and cards, for sweeps that repeat each other's points. Thread-safe.
 * It identifies a launch by its address, so every trace must outlive it. */
struct shared_estimates;

struct shared_estimates *shared_estimates_new(void);
void shared_estimates_free(struct shared_estimates *shared); /* accepts NULL */

/* As estimate_kernel(). `arena` owns the entries of `cache`. `shared` may be NULL. */
bool estimate_kernel_with_cache(struct arena *arena, struct estimate_cache *cache,
                                struct shared_estimates *shared,
                                const struct kernel_instance *instance, bool exact,
                                struct kernel_estimate *estimate, struct error *err);

#endif
