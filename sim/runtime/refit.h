/* Persistent launches on another SM count. The iterations of the persistent loop are redistributed
 * in rounds of one iteration per block:
 *
 *     time = work outside the loop + whole rounds + a partial last round
 *
 * The cycles per instruction come from simulating copies of a typical captured block on the
 * requested SMs. No path is reduced for this, so warps still synchronize at their mbarriers.
 *
 * Blocks that take iterations from a work counter redistribute them in any grid. If the grid does
 * not fit, the first wave takes all dynamic iterations, and later blocks run only their static
 * ones.
 *
 * Not modelled: the order of unequal iterations, and that a block's start takes longer than its
 * instruction count implies. The latter overestimates many rounds of a grid captured with one. */
#ifndef SIM_RUNTIME_REFIT_H
#define SIM_RUNTIME_REFIT_H

#include "sim/sampling/sampler.h"

/* How a launch's work is divided among its blocks. */
struct refit_rule {
    struct persistent_loop loop; /* all 0 if the work cannot be redistributed */
    bool follows_sm_count;       /* an anchor run shows that the program resizes the grid */
};

/* With uses_anchor_runs, a launch that is not marked as persistent but whose grid follows the SM
 * count is treated as one loop of many short iterations. */
struct refit_rule find_refit_rule(const struct trace *trace, const struct launch_profile *profile,
                                  bool uses_anchor_runs);

/* All zeroes if the launch is simulated as captured. */
struct refit_plan {
    struct persistent_loop loop;
    int64_t block_count;        /* in the grid */
    int64_t active_block_count; /* that run concurrently and divide the iterations */
    int64_t wave_count;
    int64_t whole_round_count, last_round_count; /* for each execution of the loop */
    double tail_round_count;                     /* added for iterations of unequal length */
    int64_t last_round_block_count;              /* that have an iteration in a last round */
};

/* `sm_count` is the number that the launch can use. With `resize` or rule->follows_sm_count, the
 * grid is sized for that count. */
struct refit_plan compute_refit_plan(const struct decoded_kernel *decoded,
                                     const struct refit_rule *rule, int64_t sm_count, bool resize);

/* Whether `resize` changes the block count on `sm_count` SMs. */
bool is_changed_by_refit(const struct decoded_kernel *decoded, const struct refit_rule *rule,
                         int64_t sm_count);

/* Replaces the captured grid in `instance` by active_block_count equal blocks, whose instruction
 * and request counts add up to those of the launch. */
bool estimate_refitted_kernel(struct arena *arena, const struct refit_plan *refit,
                              struct kernel_instance *instance, bool exact,
                              struct kernel_estimate *estimate, struct error *err);

#endif
