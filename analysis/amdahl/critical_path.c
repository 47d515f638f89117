#include "analysis/amdahl/critical_path.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"

/* Small enough to change the critical path only if another path is nearly as long, and far above
 * rounding error. */
static constexpr double PERTURBATION = 1e-4;

/* Negligible as a factor on a duration, but safe as a divisor. */
static constexpr double NEAR_ZERO_FACTOR = 1e-20;

static void scale_part(const struct trace *trace, struct node_cost *costs,
                       enum critical_path_part part, double factor)
{
    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (part == PART_HOST)
            costs[i].host_ns *= factor;
        else if ((trace->nodes[i].kind == NODE_LAUNCH) == (part == PART_KERNELS))
            costs[i].duration_ns *= factor;
    }
}

/* Returns the largest host time of any thread, between the first and the last selected node. */
static double compute_total_host_ns(struct arena *arena, const struct trace *trace,
                                    const struct node_cost *costs)
{
    const int32_t *predecessors = find_host_predecessors(arena, trace);
    double *elapsed_ns = ARENA_NEW(arena, double, trace->node_count);
    bool has_started = false;
    double ns = 0;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        elapsed_ns[i] = has_started ? elapsed_ns[predecessors[i]] + costs[i].host_ns : 0;
        if (!costs[i].is_skipped) {
            has_started = true;
            ns = MAX(ns, elapsed_ns[i]);
        }
    }
    return ns;
}

static double round_to_ps(double ns)
{
    return ns > 0 ? round(ns * 1000) / 1000 : 0;
}

struct critical_path critical_path_compute(const struct trace *trace, const struct card *card,
                                           const struct node_cost *costs)
{
    struct arena *arena = arena_new();
    struct node_cost *scaled_costs = arena_copy(arena, costs, trace->node_count, sizeof *costs);
    struct critical_path path = { .total_host_ns = compute_total_host_ns(arena, trace, costs) };
    double before_ns = schedule_nodes(trace, card, costs, nullptr).total_ns;
    double remaining_ns = before_ns;

    /* Perturbations accumulate, so that exactly one of two equally long paths is counted. */
    for (enum critical_path_part part = 0; part < PART_LAUNCH_COST; part++) {
        scale_part(trace, scaled_costs, part, 1 - PERTURBATION);

        const double after_ns = schedule_nodes(trace, card, scaled_costs, nullptr).total_ns;
        path.part_ns[part] = round_to_ps(MIN((before_ns - after_ns) / PERTURBATION, remaining_ns));
        remaining_ns -= path.part_ns[part];
        before_ns = after_ns;
    }
    path.part_ns[PART_LAUNCH_COST] = round_to_ps(remaining_ns);

    scaled_costs = arena_copy(arena, costs, trace->node_count, sizeof *costs);
    scale_part(trace, scaled_costs, PART_KERNELS, NEAR_ZERO_FACTOR);
    path.zero_kernel_ns = round_to_ps(schedule_nodes(trace, card, scaled_costs, nullptr).total_ns);
    arena_free(arena);
    return path;
}
