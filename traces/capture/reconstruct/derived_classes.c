#include "traces/capture/reconstruct/derived_classes.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "traces/capture/reconstruct/path_scaling.h"
#include "traces/capture/reconstruct/work_estimates.h"

/* Differences between natural logarithms of instruction counts. A block is within half a bin of its
 * class. */
static constexpr double TOTAL_BIN_WIDTH = 0.04;
static constexpr double HEAVIEST_WARP_BIN_WIDTH = 0.2;
static constexpr double PATH_BIN_WIDTH = 0.02;

/* Correction stops when the remaining bins' absolute and signed errors sum to at most these
 * fractions of the launch's instructions. */
static constexpr double MAX_ABSOLUTE_ERROR_FRACTION = 0.02;
static constexpr double MAX_SIGNED_ERROR_FRACTION = 0.002;

/* A warp may determine the launch's duration if it has this fraction of the heaviest warp's
 * instructions, and twice the mean of the blocks' heaviest warps. */
static constexpr double MIN_CRITICAL_WARP_FRACTION = 0.5;

/* Instruction counts. */
struct block_work {
    double total_count, heaviest_warp_count;
};

struct work_bin {
    VEC(uint32_t) summary_indices;
    struct block_work mean_work;
    double absolute_error, signed_error; /* in instructions, summed over the blocks */
    bool has_critical_warp;
};

typedef VEC(struct work_bin) bin_list;

struct class_deriver {
    struct arena *arena, *scratch;
    const struct class_derivation *input;
    size_t sampled_path_count;
    VEC(double) path_lengths; /* the instruction count of each path in the table */
    struct block_work *sample_work;
    double *warp_estimates;
    struct block_work mean_work; /* of all blocks' estimates */
    double max_warp_estimate;
    bool has_synchronization;
    struct hash_map path_numbers; /* source path and length bin -> index + 1 of the scaled path */
    double step_count;
};

static const uint32_t *get_sample_paths(const struct class_derivation *input, uint32_t sample_index)
{
    return input->class_table->path_indices.items +
           (size_t)input->sample_class_indices[sample_index] * input->block_warp_count;
}

static void add_warp_work(struct block_work *work, double instruction_count)
{
    work->total_count += instruction_count;
    work->heaviest_warp_count = MAX(work->heaviest_warp_count, instruction_count);
}

static const double *get_warp_estimates(const struct class_deriver *deriver, uint32_t summary_index)
{
    return deriver->warp_estimates + (size_t)summary_index * deriver->input->block_warp_count;
}

static struct block_work estimate_block_work(const struct class_deriver *deriver,
                                             uint32_t summary_index)
{
    struct block_work work = {};

    for (uint32_t warp = 0; warp < deriver->input->block_warp_count; warp++)
        add_warp_work(&work, get_warp_estimates(deriver, summary_index)[warp]);
    return work;
}

/* Returns coordinates in bin widths. Adding the mean makes the bins of light blocks, whose errors
 * matter less, relatively wider. */
static struct block_work compute_bin_coordinates(const struct class_deriver *deriver,
                                                 struct block_work work)
{
    return (struct block_work){
        log1p(work.total_count / deriver->mean_work.total_count) / TOTAL_BIN_WIDTH,
        log1p(work.heaviest_warp_count / deriver->mean_work.heaviest_warp_count) /
            HEAVIEST_WARP_BIN_WIDTH
    };
}

static double compute_distance(const struct class_deriver *deriver, struct block_work a,
                               struct block_work b)
{
    a = compute_bin_coordinates(deriver, a);
    b = compute_bin_coordinates(deriver, b);
    return MAX(fabs(a.total_count - b.total_count),
               fabs(a.heaviest_warp_count - b.heaviest_warp_count));
}

/* Adds the last of block_count values to a running mean. */
static void update_mean_work(struct block_work *mean, struct block_work work, size_t block_count)
{
    mean->total_count += (work.total_count - mean->total_count) / (double)block_count;
    mean->heaviest_warp_count +=
        (work.heaviest_warp_count - mean->heaviest_warp_count) / (double)block_count;
}

static void estimate_warps(struct class_deriver *deriver)
{
    const struct class_derivation *input = deriver->input;
    const uint32_t warp_count = input->block_warp_count;
    VEC(struct sampled_warp) warps = {};

    VEC_FOR_EACH (path, &input->path_table->paths) {
        VEC_PUSH(deriver->scratch, &deriver->path_lengths,
                 MAX(path_count_instructions(path, 0, nullptr), 1.0));
        deriver->has_synchronization |= path_has_synchronization(input->code, *path);
    }
    assert(deriver->path_lengths.items);
    deriver->sample_work = ARENA_NEW(deriver->scratch, struct block_work, input->sample_count);
    for (uint32_t i = 0; i < input->sample_count; i++)
        for (uint32_t warp = 0; warp < warp_count; warp++) {
            const double length = deriver->path_lengths.items[get_sample_paths(input, i)[warp]];

            add_warp_work(&deriver->sample_work[i], length);
            VEC_PUSH(
                deriver->scratch, &warps,
                (struct sampled_warp){
                    input->log->warp_summaries[input->samples[i].summary_index * warp_count + warp],
                    length });
        }
    deriver->warp_estimates = work_estimate_instruction_counts(
        deriver->scratch, warps.items, warps.count, input->log->warp_summaries,
        (size_t)input->log->summary_count * warp_count, input->may_use_cycles);
    for (uint32_t i = 0; i < input->log->summary_count; i++) {
        const struct block_work work = estimate_block_work(deriver, i);

        update_mean_work(&deriver->mean_work, work, i + 1);
        deriver->max_warp_estimate = MAX(deriver->max_warp_estimate, work.heaviest_warp_count);
    }
}

/* A sample with the same events and the same estimate is a better predictor than the estimate. */
static bool is_match_adequate(const struct class_deriver *deriver, uint32_t summary_index,
                              struct block_work work)
{
    const uint32_t sample_index = deriver->input->matched_sample_indices[summary_index];
    const struct block_features *sample = &deriver->input->samples[sample_index];

    return sample->summary_index == summary_index ||
           compute_distance(deriver, work, deriver->sample_work[sample_index]) <= 0.5 ||
           (sample->event_hash == deriver->input->log->features[summary_index].event_hash &&
            (!deriver->input->may_use_cycles ||
             compute_distance(deriver, work, estimate_block_work(deriver, sample->summary_index)) <=
                 0.5));
}

static bin_list bin_mismatched_blocks(const struct class_deriver *deriver)
{
    const struct class_derivation *input = deriver->input;
    struct hash_map bin_numbers = {};
    bin_list bins = {};

    for (uint32_t i = 0; i < input->log->summary_count; i++) {
        const struct block_work work = estimate_block_work(deriver, i);
        const struct block_work match = deriver->sample_work[input->matched_sample_indices[i]];

        if (is_match_adequate(deriver, i, work))
            continue;

        const struct block_work coordinates = compute_bin_coordinates(deriver, work);
        uint64_t *bin_number = hash_map_get_or_insert(
            deriver->scratch, &bin_numbers,
            (uint64_t)coordinates.total_count << 32 | (uint64_t)coordinates.heaviest_warp_count);
        if (!*bin_number || !bins.items) {
            VEC_PUSH(deriver->scratch, &bins, (struct work_bin){});
            *bin_number = bins.count;
        }

        struct work_bin *bin = &bins.items[*bin_number - 1];
        VEC_PUSH(deriver->scratch, &bin->summary_indices, i);
        update_mean_work(&bin->mean_work, work, bin->summary_indices.count);
        bin->signed_error += match.total_count - work.total_count;
        bin->absolute_error += MAX(fabs(match.total_count - work.total_count),
                                   fabs(match.heaviest_warp_count - work.heaviest_warp_count));
        bin->has_critical_warp |=
            work.heaviest_warp_count >= MIN_CRITICAL_WARP_FRACTION * deriver->max_warp_estimate &&
            work.heaviest_warp_count > 2 * deriver->mean_work.heaviest_warp_count;
    }
    return bins;
}

static int compare_by_priority(const void *a, const void *b)
{
    const struct work_bin *x = a;
    const struct work_bin *y = b;

    if (x->has_critical_warp != y->has_critical_warp)
        return COMPARE(y->has_critical_warp, x->has_critical_warp);
    return x->absolute_error != y->absolute_error
               ? COMPARE(y->absolute_error, x->absolute_error)
               : COMPARE(x->summary_indices.items[0], y->summary_indices.items[0]);
}

static uint32_t find_nearest_sample(const struct class_deriver *deriver, struct block_work work)
{
    uint32_t nearest_index = 0;
    double min_distance = INFINITY;

    for (uint32_t i = 0; i < deriver->input->sample_count; i++) {
        const double distance = compute_distance(deriver, work, deriver->sample_work[i]);

        nearest_index = distance < min_distance ? i : nearest_index;
        min_distance = MIN(min_distance, distance);
    }
    return nearest_index;
}

/* A shorter path may lack a loop that a longer one has, so a longer one is preferred. */
static uint32_t find_source_path(const struct class_deriver *deriver, double target_length)
{
    const double *lengths = deriver->path_lengths.items;
    const double min_length = target_length * (1 - PATH_BIN_WIDTH / 2);
    uint32_t best = 0;

    for (uint32_t i = 1; i < deriver->sampled_path_count; i++)
        if (lengths[best] < min_length ? lengths[i] > lengths[best]
                                       : lengths[i] >= min_length && lengths[i] < lengths[best])
            best = i;
    return best;
}

static uint32_t derive_path(struct class_deriver *deriver, uint32_t source_index,
                            double target_length)
{
    struct path_table *table = deriver->input->path_table;
    const double length_bin = round(log(MAX(target_length, 1.0)) / PATH_BIN_WIDTH);

    if (fabs(target_length / deriver->path_lengths.items[source_index] - 1) <= PATH_BIN_WIDTH / 2)
        return source_index;

    uint64_t *path_number =
        hash_map_get_or_insert(deriver->scratch, &deriver->path_numbers,
                               (uint64_t)source_index << 32 | (uint64_t)length_bin);
    if (!*path_number) {
        struct arena *arena = arena_new();
        const struct warp_path path =
            path_scale(arena, deriver->input->code, table->paths.items[source_index],
                       exp(length_bin * PATH_BIN_WIDTH));

        *path_number = path_table_add(deriver->arena, table, path) + 1ULL;
        if (table->paths.count > deriver->path_lengths.count) {
            VEC_PUSH(deriver->scratch, &deriver->path_lengths,
                     path_count_instructions(&path, 0, nullptr));
            deriver->step_count += path.step_count;
        }
        arena_free(arena);
    }
    return (uint32_t)*path_number - 1;
}

/* Fills `path_indices` for a block of `bin`, and returns the block's work. Warps that synchronize
 * must come from one block, and their cycles include each other's work, so they keep the
 * proportions of sample sample_index. Other warps have those of a block of the bin. */
static struct block_work derive_block(struct class_deriver *deriver, const struct work_bin *bin,
                                      uint32_t sample_index, uint32_t *path_indices)
{
    const uint32_t *sample_paths = get_sample_paths(deriver->input, sample_index);
    const uint32_t summary_index = bin->summary_indices.items[bin->summary_indices.count / 2];
    double remaining_weight = deriver->has_synchronization
                                  ? deriver->sample_work[sample_index].total_count
                                  : estimate_block_work(deriver, summary_index).total_count;
    struct block_work work = {};

    for (uint32_t warp = 0; warp < deriver->input->block_warp_count; warp++) {
        const double weight = deriver->has_synchronization
                                  ? deriver->path_lengths.items[sample_paths[warp]]
                                  : get_warp_estimates(deriver, summary_index)[warp];
        const double length =
            (bin->mean_work.total_count - work.total_count) * weight / remaining_weight;

        path_indices[warp] = derive_path(
            deriver,
            deriver->has_synchronization ? sample_paths[warp] : find_source_path(deriver, length),
            length);
        add_warp_work(&work, deriver->path_lengths.items[path_indices[warp]]);
        remaining_weight -= weight;
    }
    return work;
}

/* Leaves the classes unchanged if paths cannot be scaled to the bin's work. Returns the bin's new
 * signed error. */
static double correct_bin(struct class_deriver *deriver, const struct work_bin *bin,
                          uint32_t *class_indices)
{
    const struct class_derivation *input = deriver->input;
    const double block_count = (double)bin->summary_indices.count;
    const uint32_t sample_index = find_nearest_sample(deriver, bin->mean_work);
    uint32_t class_index = input->sample_class_indices[sample_index];
    struct block_work work = deriver->sample_work[sample_index];

    if (compute_distance(deriver, work, bin->mean_work) > 0.25) {
        uint32_t *path_indices = ARENA_NEW(deriver->scratch, uint32_t, input->block_warp_count);

        work = derive_block(deriver, bin, sample_index, path_indices);
        if (fabs(work.total_count - bin->mean_work.total_count) * block_count >
            bin->absolute_error / 2)
            return bin->signed_error;
        class_index = block_class_table_add(deriver->arena, input->class_table, path_indices,
                                            input->block_warp_count);
        deriver->step_count += input->block_warp_count;
    }
    VEC_FOR_EACH (summary_index, &bin->summary_indices)
        class_indices[*summary_index] = class_index;
    return (work.total_count - bin->mean_work.total_count) * block_count;
}

void derived_classes_assign(struct arena *arena, const struct class_derivation *derivation,
                            uint32_t *class_indices)
{
    struct class_deriver deriver = { arena, arena_new(), derivation,
                                     .sampled_path_count = derivation->path_table->paths.count };
    double absolute_error = 0;
    double signed_error = 0;

    estimate_warps(&deriver);

    const bin_list bins = bin_mismatched_blocks(&deriver);
    const double instruction_count = deriver.mean_work.total_count * derivation->log->summary_count;
    if (bins.count)
        qsort(bins.items, bins.count, sizeof *bins.items, compare_by_priority);
    VEC_FOR_EACH (bin, &bins) {
        absolute_error += bin->absolute_error;
        signed_error += bin->signed_error;
    }
    VEC_FOR_EACH (bin, &bins) {
        if (deriver.step_count >= derivation->step_budget ||
            (!bin->has_critical_warp &&
             absolute_error <= MAX_ABSOLUTE_ERROR_FRACTION * instruction_count &&
             fabs(signed_error) <= MAX_SIGNED_ERROR_FRACTION * instruction_count))
            break;
        signed_error += correct_bin(&deriver, bin, class_indices) - bin->signed_error;
        absolute_error -= bin->absolute_error;
    }
    arena_free(deriver.scratch);
}
