#include "sim/runtime/refit.h"

#include <math.h>

#include "sim/stats/resource_demand.h"

static constexpr double HALF_SQRT_PI = 0.886;

/* Enough for the time to vary smoothly with the block count. */
enum { ASSUMED_ITERATIONS_PER_BLOCK = 1024 };

/* Whether the block count changed by the SM ratio to a power of 0.5 to 1.5. A grid that depends on
 * data may differ between any two runs. */
static bool is_grid_proportional(const struct trace *trace, const struct launch *launch,
                                 const struct launch_timing *timing)
{
    const double exponent =
        log((double)timing->block_count / (double)launch_get_block_count(launch)) /
        log((double)timing->sm_count / trace->device->granted_sm_count);

    return fabs(exponent - 1) <= 0.5;
}

struct refit_rule find_refit_rule(const struct trace *trace, const struct launch_profile *profile,
                                  bool uses_anchor_runs)
{
    const struct launch *launch = profile->launch;
    const int64_t block_count = launch_get_block_count(launch);
    struct refit_rule rule = { .loop = launch->persistent_loop };

    for (uint32_t i = 0; uses_anchor_runs && !launch->is_timing_only && i < launch->timing_count;
         i++)
        rule.follows_sm_count |= rule.loop.sm_count
                                     ? launch->timings[i].block_count != block_count
                                     : !launch->timings[i].has_other_kernels &&
                                           is_grid_proportional(trace, launch, &launch->timings[i]);
    if (rule.follows_sm_count && !rule.loop.sm_count)
        rule.loop = (struct persistent_loop){
            .sm_count = (uint32_t)trace->device->granted_sm_count,
            .entry_count = 1,
            .iteration_count = block_count * ASSUMED_ITERATIONS_PER_BLOCK,
            .instruction_count = llround(profile->block_instruction_count * (double)block_count),
        };
    return rule;
}

static int64_t round_down_to_clusters(const struct launch *launch, int64_t block_count)
{
    const int64_t cluster_size = MAX(launch->blocks_per_cluster, 1U);

    return block_count > cluster_size ? block_count - block_count % cluster_size : block_count;
}

/* Keeps the captured blocks per SM. The grid grows to at most one block per iteration, and a
 * cooperative or dynamically scheduled grid must be fully resident. */
static int64_t compute_refitted_block_count(const struct decoded_kernel *decoded,
                                            const struct persistent_loop *loop, int64_t sm_count,
                                            int64_t iteration_count)
{
    const struct launch *launch = decoded->launch_profile->launch;
    const int64_t captured_block_count = launch_get_block_count(launch);
    const int64_t sized_for_sm_count = loop->sm_count;
    const int64_t blocks_per_sm = divide_round_up(captured_block_count, sized_for_sm_count);
    int64_t block_count = sm_count > sized_for_sm_count
                              ? MIN(captured_block_count * sm_count / sized_for_sm_count,
                                    MAX(iteration_count, captured_block_count))
                              : MIN(captured_block_count, blocks_per_sm * sm_count);

    if (launch->is_cooperative || loop->dynamic_iteration_count)
        block_count = MIN(block_count, sm_count * decoded->occupancy.blocks_per_sm);
    return block_count == captured_block_count
               ? block_count
               : round_down_to_clusters(launch, MIN(block_count, (int64_t)INT32_MAX));
}

/* The rounds until the last block ends, when `late_block_count` blocks wait for the slots of the
 * `active_block_count` blocks. */
static int64_t count_rounds(int64_t iteration_count, int64_t active_block_count,
                            int64_t late_block_count, int64_t static_iteration_count)
{
    const int64_t first_wave_iteration_count =
        MAX(iteration_count - late_block_count * static_iteration_count, 0);
    const int64_t late_wave_count = divide_round_up(late_block_count, active_block_count);
    const int64_t last_wave_block_count =
        late_block_count - (late_wave_count - 1) * active_block_count;

    if (late_block_count * static_iteration_count == 0)
        return divide_round_up(iteration_count, active_block_count);
    /* Some blocks of the first wave have one more iteration. The last wave avoids their slots if it
     * can. */
    return first_wave_iteration_count / active_block_count +
           late_wave_count * static_iteration_count +
           (last_wave_block_count >
            active_block_count - first_wave_iteration_count % active_block_count);
}

/* Blocks that take iterations of unequal length from a work counter desynchronize, and the launch
 * ends with the longest residual. For uniformly distributed lengths with relative deviation c, the
 * longest of n residuals is (1 + sqrt(3) c) (1 - 0.886 / sqrt(n)) mean iterations, and their mean
 * is (1 + c^2) / 2. */
static double compute_uneven_rounds(double relative_deviation, double iteration_count,
                                    double active_block_count)
{
    const double longest =
        (1 + sqrt(3) * relative_deviation) * (1 - HALF_SQRT_PI / sqrt(active_block_count));
    const double desynchronization =
        MIN(relative_deviation * sqrt(iteration_count / active_block_count), 1.0);

    return iteration_count / active_block_count +
           desynchronization * (longest - (1 + relative_deviation * relative_deviation) / 2);
}

struct refit_plan compute_refit_plan(const struct decoded_kernel *decoded,
                                     const struct refit_rule *rule, int64_t sm_count, bool resize)
{
    const struct launch *launch = decoded->launch_profile->launch;
    const struct persistent_loop *loop = &rule->loop;
    const int64_t captured_block_count = launch_get_block_count(launch);

    if (!loop->sm_count)
        return (struct refit_plan){};

    const int64_t iteration_count = divide_round_up(loop->iteration_count, loop->entry_count);
    const int64_t block_count =
        resize || rule->follows_sm_count
            ? compute_refitted_block_count(decoded, loop, sm_count, iteration_count)
            : captured_block_count;
    if (block_count == captured_block_count && !loop->dynamic_iteration_count)
        return (struct refit_plan){};

    const int64_t active_block_count =
        loop->dynamic_iteration_count
            ? MIN(block_count, sm_count * decoded->occupancy.blocks_per_sm)
            : block_count;
    const int64_t static_iteration_count =
        ((loop->iteration_count - loop->dynamic_iteration_count) / loop->entry_count +
         captured_block_count / 2) /
        captured_block_count;
    const int64_t whole_round_count = iteration_count / active_block_count;
    const int64_t last_round_count =
        MAX(count_rounds(iteration_count, active_block_count, block_count - active_block_count,
                         static_iteration_count),
            divide_round_up(iteration_count, active_block_count)) -
        whole_round_count;
    const double uneven_round_count = compute_uneven_rounds(
        loop->dynamic_iteration_count ? loop->iteration_variation_pct / 100.0 : 0,
        (double)iteration_count, (double)active_block_count);
    return (struct refit_plan){
        .loop = *loop,
        .block_count = block_count,
        .active_block_count = active_block_count,
        .wave_count = divide_round_up(block_count, active_block_count),
        .whole_round_count = whole_round_count,
        .last_round_count = last_round_count,
        .tail_round_count =
            MAX(uneven_round_count - (double)(whole_round_count + last_round_count), 0.0),
        .last_round_block_count =
            MAX(divide_round_up(iteration_count % active_block_count, MAX(last_round_count, 1)), 1)
    };
}

bool is_changed_by_refit(const struct decoded_kernel *decoded, const struct refit_rule *rule,
                         int64_t sm_count)
{
    const int64_t block_count = compute_refit_plan(decoded, rule, sm_count, true).block_count;

    return !rule->follows_sm_count && block_count &&
           block_count != launch_get_block_count(decoded->launch_profile->launch);
}

/* The lightest class with at least the mean instruction count, because the lower bounds are
 * computed from the mean. */
static uint32_t find_typical_class(const struct launch_profile *profile)
{
    const double *class_work = profile->full_paths.class_instruction_counts;
    uint32_t typical = profile->launch->block_class_map[0];

    for (uint32_t i = 0; i < profile->launch->class_count; i++) {
        const bool has_mean_work = class_work[typical] >= profile->block_instruction_count;

        if (profile->class_block_counts[i] > 0 &&
            (has_mean_work ? class_work[i] >= profile->block_instruction_count &&
                                 class_work[i] < class_work[typical]
                           : class_work[i] > class_work[typical]))
            typical = i;
    }
    return typical;
}

static struct scaled_grid create_uniform_grid(struct arena *arena, const struct launch *captured,
                                              uint32_t class, int64_t block_count)
{
    struct launch *launch = arena_copy(arena, captured, 1, sizeof *captured);
    double *class_block_counts = ARENA_NEW(arena, double, launch->class_count);

    launch->grid[0] = (uint32_t)block_count;
    launch->grid[1] = launch->grid[2] = launch->block_class_map_length = 1;
    launch->block_class_map = arena_copy(arena, &class, 1, sizeof class);
    class_block_counts[class] = (double)block_count;
    return (struct scaled_grid){ launch, block_count, class_block_counts };
}

static double *copy_scaled_array(struct arena *arena, const double *values, size_t count,
                                 double factor)
{
    double *copy = ARENA_NEW(arena, double, count);

    for (size_t i = 0; i < count; i++)
        copy[i] = values[i] * factor;
    return copy;
}

/* A copy of `captured` whose mean block executes `factor` times as many instructions. */
static const struct decoded_kernel *
scale_decoded_kernel(struct arena *arena, const struct decoded_kernel *captured, double factor)
{
    struct decoded_kernel *decoded = arena_copy(arena, captured, 1, sizeof *captured);
    struct launch_profile *profile =
        arena_copy(arena, captured->launch_profile, 1, sizeof *profile);
    const size_t count = profile->kernel->instruction_count;

    profile->execution_counts =
        copy_scaled_array(arena, profile->execution_counts, count * LANE_BUCKET_COUNT, factor);
    profile->copied_bytes = copy_scaled_array(arena, profile->copied_bytes, count, factor);
    profile->received_bytes = copy_scaled_array(arena, profile->received_bytes, count, factor);
    decoded->launch_profile = profile;
    decoded->unit_usage = compute_block_unit_usage(decoded);
    decoded->memory_ops = arena_copy(arena, decoded->memory_ops, decoded->memory_op_count,
                                     sizeof *decoded->memory_ops);
    for (uint32_t i = 0; i < decoded->memory_op_count; i++)
        decoded->memory_ops[i].execution_count *= factor;
    return decoded;
}

/* The last round is simulated separately only if it is a significant part of the time and fewer
 * blocks would run faster: the blocks share SMs, or a chip resource is contended. */
static bool is_last_round_faster(const struct refit_plan *refit,
                                 const struct kernel_instance *instance, double cycles)
{
    const struct resource_demand demand = compute_resource_demand(instance);
    bool is_contended = refit->active_block_count > instance->card->chip.sms;

    for (int i = 0; i < CHIP_RESOURCE_COUNT; i++)
        is_contended |=
            demand.busy_cycles[i] > instance->card->model.refit.contended_utilization * cycles;
    return is_contended && refit->last_round_count &&
           refit->whole_round_count <= instance->card->model.refit.max_rounds_before_last;
}

bool estimate_refitted_kernel(struct arena *arena, const struct refit_plan *refit,
                              struct kernel_instance *instance, bool exact,
                              struct kernel_estimate *estimate, struct error *err)
{
    const struct launch_profile *profile = instance->decoded_kernel->launch_profile;
    const struct persistent_loop *loop = &refit->loop;
    const double captured_block_count = (double)launch_get_block_count(profile->launch);
    const double loop_work = MIN((double)loop->instruction_count,
                                 profile->block_instruction_count * captured_block_count);
    const double round_work = loop_work / (double)loop->iteration_count * (double)loop->entry_count;
    const double whole_work = (double)refit->wave_count * (profile->block_instruction_count -
                                                           loop_work / captured_block_count) +
                              (double)refit->whole_round_count * round_work;
    const uint32_t class = find_typical_class(profile);

    instance->grid = create_uniform_grid(arena, profile->launch, class, refit->active_block_count);
    if (!estimate_kernel(instance, exact, estimate, err))
        return false;

    struct approximated_cycles last_round = { .cycles = INFINITY };
    if (is_last_round_faster(refit, instance, compute_estimated_cycles(estimate).cycles)) {
        struct kernel_instance last_round_instance = *instance;
        struct kernel_estimate last_round_estimate;

        last_round_instance.grid =
            create_uniform_grid(arena, profile->launch, class, refit->last_round_block_count);
        if (!estimate_kernel(&last_round_instance, exact, &last_round_estimate, err))
            return false;
        last_round = compute_estimated_cycles(&last_round_estimate);
    }

    struct approximation_terms *terms = &estimate->terms;
    terms->is_enabled[APPROXIMATION_REFIT_ROUNDS] = true;
    terms->refit.whole_rounds_work = whole_work;
    terms->refit.round_work = round_work;
    terms->refit.last_round_count = (double)refit->last_round_count + refit->tail_round_count;
    terms->refit.block_work = MAX(profile->full_paths.class_instruction_counts[class], 1.0);
    terms->refit.last_round_cycles = last_round.cycles;
    terms->refit.last_round_mask = last_round.applied_mask;
    instance->decoded_kernel = scale_decoded_kernel(
        arena, instance->decoded_kernel, captured_block_count / (double)refit->active_block_count);
    return true;
}
