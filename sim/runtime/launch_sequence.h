/* Simulates a trace's launches in order, carrying the contents of L2 from each to the next. A
 * launch that recurs is simulated once for each distinct state of L2. */
#ifndef SIM_RUNTIME_LAUNCH_SEQUENCE_H
#define SIM_RUNTIME_LAUNCH_SEQUENCE_H

#include "base/cancel_token.h"
#include "models/system/concurrent_kernels.h"
#include "sim/runtime/observer.h"
#include "sim/stats/limiter.h"

/* The decoded kernels of a trace for one card, each created on first use. They do not depend on the
 * SM count. Not thread-safe. */
struct decoded_kernel_cache;

struct decoded_kernel_cache *decoded_kernel_cache_new(struct arena *arena,
                                                      const struct trace_profile *profile,
                                                      const struct card *card);

/* Launch times shared by simulations whose options differ only in refit_grid. A launch that is not
 * persistent and has identical L2 misses is not simulated again. */
struct launch_cache;

struct launch_cache *launch_cache_new(struct arena *arena, const struct trace *trace);

struct launch_options {
    struct card card; /* the kernel cache's card, with the requested SM count and memory */
    const bool *is_launch_selected; /* by launch index */
    int64_t block_count;            /* 0: as traced */
    double grid_scale;              /* block_count over the traced block count */
    bool is_exact, refits_grid;
    bool follows_anchor_grids; /* refit the grids that follow the SM count in an anchor run */
    struct simulation_observer observer;
    const bool *is_node_in_range;              /* by node index; NULL selects every node */
    struct launch_cache *launch_cache;         /* or NULL */
    struct shared_estimates *shared_estimates; /* or NULL */
    const struct cancel_token *cancel_token;   /* or NULL */
};

struct launch_time {
    const struct decoded_kernel *decoded_kernel;
    int64_t block_count;
    bool is_changed_by_refit; /* --refit-grid changes its block count */
    bool follows_sm_count;    /* see struct refit_rule */
    double warp_instruction_count;
    double busy_ns;          /* excludes the time of an empty kernel */
    double longest_block_ns; /* alone on the card; 0 in a regular grid */
    struct resource_demand demand;
    struct resource_footprint footprint;
    enum limiter limiter;
    uint32_t approximation_mask; /* see sim/sampling/approximations.h */
    const void *observer_data;   /* the result of observer.on_launch */
};

/* Returns an array with each node's time, or NULL for a node that is not a selected launch. On
 * failure, returns NULL and sets `*is_unlaunchable` to whether a launch or the program's memory
 * exceeds the card's limits. `is_unlaunchable` may be NULL. */
const struct launch_time **simulate_launch_sequence(struct arena *arena,
                                                    struct decoded_kernel_cache *kernel_cache,
                                                    const struct launch_options *options,
                                                    bool *is_unlaunchable, struct error *err);

#endif
