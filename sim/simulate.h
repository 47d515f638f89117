/* The simulator's entry point, which predicts the time of a whole trace on a card. It selects
 * launches, simulates them in order, anchors their times, schedules the streams and aggregates the
 * result. */
#ifndef SIM_SIMULATE_H
#define SIM_SIMULATE_H

#include "sim/runtime/anchor.h"
#include "sim/runtime/stream_scheduler.h"
#include "sim/stats/aggregation.h"

enum { MAX_SMS = 4096 };

struct simulation_request {
    const struct trace *trace;
    const struct card *card;
    int64_t sm_count, block_count; /* 0: from the trace and the card */
    const char *kernel_pattern;    /* or NULL */
    const char *range_pattern;     /* or NULL */
    bool scales_memory, is_blind, is_exact;
    /* Like is_blind, but copies over the host link keep their measured times. */
    bool has_blind_kernels;
    bool ignores_extra_anchors; /* use only the capture, and none of its anchor runs */
    /* The card's clock is a measured one, so the anchors' clocks are not rounded to the nominal
     * one. */
    bool has_exact_clocks;
    bool refits_grid;    /* persistent launches get the grids that suit the SM count */
    bool compares_refit; /* also simulate with refits_grid, if that differs */
    enum launch_group_key group_key;
    struct simulation_observer observer;
    struct launch_cache *launch_cache;         /* set by simulate_trace(), for compares_refit */
    const struct cancel_token *cancel_token;   /* or NULL */
    struct shared_estimates *shared_estimates; /* or NULL */
};

struct launch_result {
    uint32_t launch_index, range_index;
    int64_t block_count;
    int blocks_per_sm;
    double warp_instruction_count, duration_ns;
    enum limiter limiter;
    uint32_t approximation_mask;
};

/* How much of the kernel time that was measured at capture is simulated. */
struct simulation_coverage {
    double measured_ns;
    double simulated_fraction; /* excludes timing-only launches; 1 if measured_ns is 0 */
};

/* Covers the nodes that have an entry in `times`, or every launch if `times` is NULL. */
struct simulation_coverage compute_simulation_coverage(const struct trace *trace,
                                                       const struct launch_time *const *times);

struct simulation_result {
    const char *error_message; /* NULL if the rest is valid */
    bool is_unlaunchable;      /* the card's limits caused the failure; sm_count is valid */
    int64_t sm_count;
    bool is_anchored;
    struct anchor_sm_counts extra_anchors; /* that were used */
    bool has_unknown_instructions;         /* enough to affect the time */
    int64_t block_count;                   /* of the longest launch */
    int thread_count, blocks_per_sm;       /* of the longest launch */
    double warp_instruction_count, kernel_ns;
    struct simulation_coverage coverage; /* of the selected launches */
    struct timeline_summary timeline;
    enum limiter limiter;
    uint32_t approximation_mask;        /* the union over the launches */
    VEC(struct launch_result) launches; /* only with list_launches */
    struct launch_group_list groups;
    VEC(const char *) notes;
    bool has_persistent_launch; /* other than those that the anchors resize */
    int64_t refit_launch_count; /* launches whose grid refit_grid changes or would change */
    /* See compares_refit; or NULL. It may be valid even if error_message is set. */
    const struct simulation_result *refitted_result;
};

/* request->card with the requested SM count, memory scaling and host. It borrows from
 * request->card. */
struct card get_requested_card(const struct simulation_request *request);

/* Returns whether each launch matches the request's patterns. */
const bool *find_selected_launches(struct arena *arena, const struct simulation_request *request);

/* The cost of each node, before stream scheduling. */
struct trace_costs {
    struct launch_options options;
    const struct launch_time **launch_times; /* from simulate_launch_sequence() */
    struct node_cost *node_costs;
    bool is_anchored;
    struct anchor_sm_counts extra_anchors;
    bool is_unlaunchable; /* valid after a failure */
};

/* The two halves of simulate_trace(), for an analysis that changes the costs between them. `result`
 * must be zero-initialized. */
bool compute_trace_costs(struct arena *scratch, const struct simulation_request *request,
                         struct decoded_kernel_cache *kernel_cache, const struct anchor *anchor,
                         struct trace_costs *trace_costs, struct error *err);
bool build_simulation_result(struct arena *arena, const struct simulation_request *request,
                             const struct trace_costs *trace_costs, bool list_launches,
                             struct simulation_result *result, struct error *err);

/* `anchor` may be NULL. The data that `result` points to is allocated in `arena`. */
void simulate_trace(struct arena *arena, const struct simulation_request *request,
                    struct decoded_kernel_cache *kernel_cache, const struct anchor *anchor,
                    bool list_launches, struct simulation_result *result);

#endif
