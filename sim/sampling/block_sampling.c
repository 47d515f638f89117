#include "sim/sampling/block_sampling.h"

#include <float.h>
#include <math.h>

#include "base/hash_map.h"
#include "base/heap.h"

enum { BALANCE_METRIC_COUNT = 2 }; /* a block's instruction count, and its longest warp's */

struct sample_balance {
    const double *class_values[BALANCE_METRIC_COUNT];
    double mean_values[BALANCE_METRIC_COUNT], deficits[BALANCE_METRIC_COUNT];
};

uint32_t find_max_class(const struct scaled_grid *grid, const double *class_values)
{
    uint32_t max_class = grid_get_class(grid, 0);

    for (uint32_t i = 0; i < grid->launch->class_count; i++)
        if (grid->class_block_counts[i] > 0 && class_values[i] > class_values[max_class])
            max_class = i;
    return max_class;
}

/* A uniform sample from [0, 1), from the high bits of `hash`. */
static double hash_to_unit_interval(uint64_t hash)
{
    return ldexp((double)(hash >> (UINT64_WIDTH - DBL_MANT_DIG)), -DBL_MANT_DIG);
}

/* The squared distance of the sample from its target sums, in mean blocks, after adding a block of
 * `class`. */
static double compute_imbalance(const struct sample_balance *balance, uint32_t class)
{
    double sum = 0;

    for (int k = 0; k < BALANCE_METRIC_COUNT; k++)
        sum += pow(
            (balance->deficits[k] - balance->class_values[k][class]) / balance->mean_values[k], 2);
    return sum;
}

/* One random block from each of `count` equal strata, by decreasing size. Each entry's id is its
 * stratum, whose block's class is in `classes`. */
static struct heap draw_candidates(struct arena *arena, const struct scaled_grid *grid,
                                   const struct sample_balance *balance, int64_t count,
                                   uint32_t *classes)
{
    const double stratum_size = (double)grid->block_count / (double)count;
    /* Similar launches get different samples, so that their errors are independent. */
    const uint64_t seed = hash_add(grid->launch->line_access_count, grid->launch->class_count);
    struct heap candidates = {};

    for (uint32_t stratum = 0; stratum < count; stratum++) {
        const double offset = hash_to_unit_interval(hash_add(seed, stratum));
        const int64_t block = (int64_t)((stratum + offset) * stratum_size);
        double size = 0;

        classes[stratum] = grid_get_class(grid, MIN(block, grid->block_count - 1));
        for (int k = 0; k < BALANCE_METRIC_COUNT; k++)
            size += balance->class_values[k][classes[stratum]] / balance->mean_values[k];
        heap_push(arena, &candidates, -size, stratum);
    }
    return candidates;
}

const uint32_t *sample_block_classes(struct arena *arena, const struct kernel_instance *instance,
                                     int64_t block_count)
{
    const struct scaled_grid *grid = &instance->grid;
    uint32_t *classes = ARENA_NEW(arena, uint32_t, block_count);

    if (grid->launch->class_count == 1)
        return classes;

    const int group_size = (int)instance->card->model.sampling.candidates_per_block;
    const int64_t candidate_count = group_size * block_count;
    uint32_t *candidate_classes = ARENA_NEW(arena, uint32_t, candidate_count);
    uint32_t *group = ARENA_NEW(arena, uint32_t, group_size);
    bool *is_selected = ARENA_NEW(arena, bool, candidate_count);
    struct sample_balance balance = { .class_values = {
                                          get_instance_paths(instance)->class_instruction_counts,
                                          get_instance_paths(instance)->class_max_lengths } };

    for (int k = 0; k < BALANCE_METRIC_COUNT; k++)
        balance.mean_values[k] = MAX(
            grid_sum_over_blocks(grid, balance.class_values[k]) / (double)grid->block_count, 1.0);

    struct heap candidates =
        draw_candidates(arena, grid, &balance, candidate_count, candidate_classes);
    for (int64_t i = 0; i < block_count; i++) {
        for (int member = 0; member < group_size; member++) {
            group[member] = heap_pop(&candidates).id;
            for (int k = 0; k < BALANCE_METRIC_COUNT; k++)
                balance.deficits[k] +=
                    balance.class_values[k][candidate_classes[group[member]]] / group_size;
        }

        uint32_t best = group[group_size / 2];
        for (int member = 0; member < group_size; member++)
            if (compute_imbalance(&balance, candidate_classes[group[member]]) <
                compute_imbalance(&balance, candidate_classes[best]))
                best = group[member];
        is_selected[best] = true;
        for (int k = 0; k < BALANCE_METRIC_COUNT; k++)
            balance.deficits[k] -= balance.class_values[k][candidate_classes[best]];
    }
    for (int64_t stratum = 0, i = 0; stratum < candidate_count; stratum++)
        if (is_selected[stratum])
            classes[i++] = candidate_classes[stratum];
    return classes;
}

/* Orders the SMs by the sum of their normalized work and longest warp, slowest first. */
static struct heap rank_sms(struct arena *arena, const struct kernel_instance *instance,
                            int64_t sm_count)
{
    double *work = ARENA_NEW(arena, double, sm_count);
    double *length = ARENA_NEW(arena, double, sm_count);
    double max_work = 1, max_length = 1;
    struct heap ranked = {};

    for (int64_t block = 0; block < instance->grid.block_count; block++) {
        const uint32_t class = grid_get_class(&instance->grid, block);
        const int64_t sm = block % sm_count;

        work[sm] += get_instance_paths(instance)->class_instruction_counts[class];
        length[sm] = MAX(length[sm], get_instance_paths(instance)->class_max_lengths[class]);
        max_work = MAX(max_work, work[sm]);
        max_length = MAX(max_length, length[sm]);
    }
    for (uint32_t sm = 0; sm < sm_count; sm++)
        heap_push(arena, &ranked, -work[sm] / max_work - length[sm] / max_length, sm);
    return ranked;
}

const uint32_t *sample_single_wave(struct arena *arena, const struct kernel_instance *instance,
                                   int64_t typical_sm_count, int64_t slow_sm_count,
                                   int64_t *block_count)
{
    const int64_t sm_count = MIN(instance->card->chip.sms, instance->grid.block_count);
    const int64_t blocks_per_sm = divide_round_up(instance->grid.block_count, sm_count);
    const int64_t simulated_sm_count = typical_sm_count + slow_sm_count;
    const uint32_t *typical_classes =
        sample_block_classes(arena, instance, typical_sm_count * blocks_per_sm);
    uint32_t *classes = ARENA_NEW(arena, uint32_t, simulated_sm_count * blocks_per_sm);
    struct heap ranked = rank_sms(arena, instance, sm_count);
    struct heap chosen = {};

    for (int64_t i = 0; i < typical_sm_count * blocks_per_sm; i++)
        classes[i / typical_sm_count * simulated_sm_count + i % typical_sm_count] =
            typical_classes[i];
    for (int64_t i = 0; i < slow_sm_count; i++) {
        const uint32_t sm = heap_pop(&ranked).id;

        heap_push(arena, &chosen, sm, sm);
    }
    /* In order of SM id, so that the SMs with no block in the last round come last. */
    *block_count = simulated_sm_count * (blocks_per_sm - 1) + typical_sm_count;
    for (int64_t sample_sm = typical_sm_count; sample_sm < simulated_sm_count; sample_sm++) {
        const int64_t sm = heap_pop(&chosen).id;

        for (int64_t round = 0; round * sm_count + sm < instance->grid.block_count; round++) {
            classes[round * simulated_sm_count + sample_sm] =
                grid_get_class(&instance->grid, round * sm_count + sm);
            *block_count += round == blocks_per_sm - 1;
        }
    }
    return classes;
}

double *create_block_weights(struct arena *arena, int64_t block_count, double weight)
{
    double *weights = ARENA_NEW(arena, double, block_count);

    for (int64_t i = 0; i < block_count; i++)
        weights[i] = weight;
    return weights;
}

struct reduced_path {
    const struct warp_path *path;
    double instruction_count, barrier_count, original_barrier_count;
};

static struct reduced_path reduced_path_new(struct arena *arena,
                                            const struct model_constants *model,
                                            const struct kernel *kernel,
                                            const struct warp_path *original,
                                            struct path_reduction reduction)
{
    struct reduced_path reduced = { .path =
                                        reduce_path(arena, model, kernel, original, reduction) };

    reduced.instruction_count = path_count_instructions(reduced.path, 0, nullptr);
    if (kernel->barrier_count > 0 && reduced.path != original) {
        reduced.barrier_count = path_count_barriers(kernel, reduced.path);
        reduced.original_barrier_count = path_count_barriers(kernel, original);
    }
    return reduced;
}

struct block_sample build_block_sample(struct arena *arena, const struct kernel_instance *instance,
                                       const uint32_t *classes, int64_t block_count,
                                       struct path_reduction reduction)
{
    const struct kernel *kernel = instance->decoded_kernel->launch_profile->kernel;
    const size_t warp_count = launch_get_warps_per_block(instance->grid.launch);
    const struct warp_path **paths =
        ARENA_NEW(arena, const struct warp_path *, (size_t)block_count * warp_count);
    struct block_sample sample = { .warp_paths = paths };
    struct reduced_path *reduced_paths = ARENA_NEW(
        arena, struct reduced_path, MIN((size_t)block_count * warp_count, kernel->path_count));
    size_t reduced_count = 0;
    struct hash_map indices = {};
    struct reduced_path reduced = {};
    const struct warp_path *last = nullptr;

    /* A producer's loop and its consumers' loops would get different trip counts. */
    if (instance->decoded_kernel->launch_profile->mbarrier_count)
        reduction.ratio = 1;
    for (size_t i = 0; i < (size_t)block_count * warp_count; i++) {
        const struct warp_path *original =
            get_instance_paths(instance)
                ->warp_paths[classes[i / warp_count] * warp_count + i % warp_count];
        const struct reduced_path previous = reduced;

        if (original != last) {
            uint64_t *index =
                hash_map_get_or_insert(arena, &indices, (uint64_t)(original - kernel->paths));

            if (!*index) {
                reduced_paths[reduced_count] =
                    reduced_path_new(arena, &instance->card->model, kernel, original, reduction);
                *index = ++reduced_count;
            }
            reduced = reduced_paths[*index - 1];
            last = original;
        }
        if (i % warp_count && reduced.original_barrier_count == previous.original_barrier_count &&
            reduced.barrier_count != previous.barrier_count)
            return build_block_sample(arena, instance, classes, block_count,
                                      (struct path_reduction){ reduction.kind, 1 });
        paths[i] = reduced.path;
        sample.instruction_count += reduced.instruction_count;
    }
    for (int64_t i = 0; i < block_count; i++)
        sample.original_instruction_count +=
            get_instance_paths(instance)->class_instruction_counts[classes[i]];
    return sample;
}
