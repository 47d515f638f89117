#include "analysis/scaling/default_sm_counts.h"

#include <math.h>

#include "analysis/scaling/curve_features.h"
#include "base/arithmetic.h"
#include "models/sm/occupancy.h"
#include "models/system/topology.h"
#include "models/trace_profile.h"

/* The spacing doubles when it falls to 1 / MAX_COUNT_PER_SPACING of the SM count. */
enum { MAX_COUNT_PER_SPACING = 100 / CURVE_NEGLIGIBLE_PCT };

/* Linear scaling saves up to 9% between regular counts, so smaller steps would hardly be visible.
 */
static constexpr double MIN_STEP_FRACTION = 0.12;

/* Indexed by SM count, in the unit of compute_launch_weights(). */
struct step_estimate {
    int64_t max_sm_count;
    double *previous_times; /* the time on one SM fewer */
    double *savings;        /* the part of that time that this SM saves */
};

/* Returns each launch's measured time in the trace or, without one, its instruction count. */
static const double *compute_launch_weights(struct arena *arena, const struct trace *trace)
{
    double *weights = ARENA_NEW(arena, double, trace->launch_count);
    bool is_measured = true;

    for (uint32_t i = 0; i < trace->launch_count; i++)
        is_measured &= trace->launches[i].measured_ns > 0;

    const struct trace_profile *profile = is_measured ? nullptr : trace_profile_new(arena, trace);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        const uint32_t index = trace->nodes[i].launch_index;

        if (trace->nodes[i].kind == NODE_LAUNCH)
            weights[index] += profile ? profile->launches[index].trace_fraction
                                      : (double)trace->launches[index].measured_ns;
    }
    return weights;
}

/* Returns the block count of the busiest SM. */
static int64_t count_max_sm_blocks(struct card *card, const struct launch *launch,
                                   int64_t block_count, int64_t sm_count)
{
    card->chip.sms = sm_count;
    return divide_round_up(block_count, count_cluster_sms(card, launch->blocks_per_cluster));
}

/* The launch's time is taken as `weight` on the whole card, and as proportional to the block count
 * of its busiest SM. If its latency limits it, a step saves a whole wave instead of a block. */
static void add_launch_steps(struct step_estimate *estimate,
                             const struct simulation_request *request, const struct launch *launch,
                             double weight)
{
    const struct kernel *kernel = &request->trace->kernels[launch->kernel_index];
    const int64_t block_count =
        request->block_count > 0 ? request->block_count : launch_get_block_count(launch);
    struct card card = *request->card;
    struct occupancy occupancy;
    struct error ignored; /* the simulation reports it */

    if (!occupancy_compute(&card, occupancy_get_block_resources(&card, kernel, launch), &occupancy,
                           &ignored))
        return;

    const double block_time =
        weight / (double)count_max_sm_blocks(&card, launch, block_count, card.chip.sms);
    int64_t previous_blocks = block_count;
    for (int64_t sm_count = 2; sm_count <= estimate->max_sm_count; sm_count++) {
        const int64_t blocks = count_max_sm_blocks(&card, launch, block_count, sm_count);
        const double previous_time = block_time * (double)previous_blocks;
        const double wave_ratio = (double)divide_round_up(blocks, occupancy.blocks_per_sm) /
                                  (double)divide_round_up(previous_blocks, occupancy.blocks_per_sm);

        estimate->previous_times[sm_count] += previous_time;
        estimate->savings[sm_count] +=
            previous_time * (1 - fmin((double)blocks / (double)previous_blocks, wave_ratio));
        previous_blocks = blocks;
    }
}

/* Raises step_fractions[n] to the fraction of the request's time that SM n is expected to save. */
static void estimate_step_fractions(const struct simulation_request *request, int64_t max_sm_count,
                                    double *step_fractions)
{
    struct arena *scratch = arena_new();
    const struct trace *trace = request->trace;
    const double *weights = compute_launch_weights(scratch, trace);
    const bool *is_selected = find_selected_launches(scratch, request);
    struct step_estimate estimate = { max_sm_count, ARENA_NEW(scratch, double, max_sm_count + 1),
                                      ARENA_NEW(scratch, double, max_sm_count + 1) };

    for (uint32_t i = 0; i < trace->launch_count; i++)
        if (!is_selected || is_selected[i])
            add_launch_steps(&estimate, request, &trace->launches[i], weights[i]);
    for (int64_t sm_count = 2; sm_count <= max_sm_count; sm_count++)
        if (estimate.previous_times[sm_count] > 0)
            step_fractions[sm_count] =
                fmax(step_fractions[sm_count],
                     estimate.savings[sm_count] / estimate.previous_times[sm_count]);
    arena_free(scratch);
}

static void select_steps(bool *is_selected, int64_t max_sm_count, double *step_fractions)
{
    int point_count = 0;

    for (int64_t sm_count = 1; sm_count <= max_sm_count; sm_count++)
        point_count += is_selected[sm_count];
    for (;;) {
        int64_t largest = 2;

        for (int64_t sm_count = 3; sm_count <= max_sm_count; sm_count++)
            if (step_fractions[sm_count] > step_fractions[largest])
                largest = sm_count;
        point_count += !is_selected[largest - 1] + !is_selected[largest];
        if (step_fractions[largest] < MIN_STEP_FRACTION || point_count > MAX_DEFAULT_POINT_COUNT)
            return;
        is_selected[largest - 1] = is_selected[largest] = true;
        step_fractions[largest] = 0;
    }
}

const bool *select_default_sm_counts(struct arena *arena, const struct simulation_request *requests,
                                     size_t request_count, int64_t reference_sm_count)
{
    bool *is_selected = ARENA_NEW(arena, bool, MAX_SMS + 1);
    int64_t max_sm_count = 1;

    for (size_t i = 0; i < request_count; i++) {
        const int64_t sm_count =
            MIN(reference_sm_count > 0 ? reference_sm_count : requests[i].card->chip.sms, MAX_SMS);
        const int64_t doubled = MIN(2 * sm_count, MAX_SMS);

        is_selected[divide_round_up(sm_count, 2)] = true;
        is_selected[sm_count] = is_selected[doubled] = true;
        max_sm_count = MAX(max_sm_count, doubled);
    }

    const bool keeps_all = max_sm_count <= MAX_DEFAULT_POINT_COUNT;
    for (int64_t sm_count = 1, spacing = 1; sm_count <= max_sm_count; sm_count += spacing) {
        is_selected[sm_count] = true;
        if (!keeps_all && sm_count == spacing * MAX_COUNT_PER_SPACING)
            spacing *= 2;
    }
    if (keeps_all)
        return is_selected;

    double *step_fractions = ARENA_NEW(arena, double, max_sm_count + 1);
    for (size_t i = 0; i < request_count; i++)
        estimate_step_fractions(&requests[i], max_sm_count, step_fractions);
    select_steps(is_selected, max_sm_count, step_fractions);
    return is_selected;
}
