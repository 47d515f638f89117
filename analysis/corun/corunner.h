/* One program of a split, on its SMs. It is simulated with the rest of the card idle, then with its
 * fraction of L2, and then at each latency ratio of analysis/corun/contention.h. */
#ifndef ANALYSIS_CORUN_CORUNNER_H
#define ANALYSIS_CORUN_CORUNNER_H

#include "analysis/corun/contention.h"
#include "analysis/shared_context.h"

struct corunner_result {
    struct simulation_result isolated_result, contended_result;
    double dram_utilisation; /* while the program's kernels run */
    double l2_occupied_fraction;
};

/* The caller sets the first four fields, and calls the functions below in order. */
struct corunner {
    struct arena *scratch;
    struct simulation_request request;
    const struct shared_context *shared_context;
    struct decoded_kernel_cache *kernel_cache;

    struct l2_demand l2_demand;
    const struct node_cost *isolated_costs;
    struct trace_costs timing;
    struct corun_program program;
    size_t *phase_indices; /* for each node that has a launch time */
};

/* Sets result->isolated and corunner->l2_demand. */
bool corunner_simulate_isolated(struct arena *arena, struct corunner *corunner,
                                struct corunner_result *result, struct error *err);

/* Sets corunner->program, given the other program's demand for L2. */
bool corunner_probe_latency(struct corunner *corunner, struct l2_demand other,
                            struct corunner_result *result, struct error *err);

/* Sets result->contended. Call it after contention_solve(). */
bool corunner_simulate_contended(struct arena *arena, struct corunner *corunner,
                                 struct corunner_result *result, struct error *err);

#endif
