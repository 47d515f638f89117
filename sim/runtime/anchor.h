/* Anchoring: corrects predictions by measured times. The trace is simulated as it was captured, and
 * on the SM count of each extra anchor. anchor_correction.h transfers each launch's errors in those
 * configurations to any other. */
#ifndef SIM_RUNTIME_ANCHOR_H
#define SIM_RUNTIME_ANCHOR_H

#include "sim/runtime/launch_sequence.h"
#include "sim/runtime/stream_scheduler.h"

struct anchor;

/* Whether the measured times of `trace` apply to `card`. */
bool can_anchor_trace(const struct trace *trace, const struct card *card);

/* can_anchor_trace() must hold for both cards. */
bool can_share_anchor(const struct trace *trace, const struct card *a, const struct card *b);

struct anchor_options {
    bool is_exact, ignores_extra_anchors;
    bool has_exact_clocks;                   /* see struct simulation_request */
    const struct cancel_token *cancel_token; /* or NULL */
    const bool *is_launch_selected; /* the launches that the anchor will correct; NULL for all */
    struct shared_estimates *shared_estimates; /* or NULL */
};

const struct anchor *anchor_new(struct arena *arena, const struct trace_profile *profile,
                                const struct card *card, const struct anchor_options *options,
                                struct error *err);

/* The extra anchors that are in use. */
struct anchor_sm_counts anchor_list_extra_sm_counts(const struct anchor *anchor);

/* Each node's cost, from the result of simulate_launch_sequence(). A NULL `anchor` gives the
 * simulated costs. */
struct node_cost *compute_node_costs(struct arena *arena, const struct anchor *anchor,
                                     const struct trace *trace,
                                     const struct launch_options *options,
                                     const struct launch_time *const *times);

/* Corrects the costs of copies over the host link by their measured times, where kernels have no
 * anchor: those times describe the host, so they apply to a card of any architecture. */
void anchor_host_copies(const struct trace *trace, const struct launch_options *options,
                        struct node_cost *costs);

#endif
