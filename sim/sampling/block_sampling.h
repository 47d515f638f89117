/* Stratified sampling of a grid's blocks. Random candidates, a few for each block of the sample,
 * are drawn from equal strata of the grid and sorted by size. From each group of similar
 * candidates, the sample takes the one that keeps two running sums closest to those of all
 * candidates: the instruction count, and the length of the longest warp. Choosing among dissimilar
 * candidates would omit the largest blocks. */
#ifndef SIM_SAMPLING_BLOCK_SAMPLING_H
#define SIM_SAMPLING_BLOCK_SAMPLING_H

#include "models/kernel_instance.h"
#include "sim/sampling/loop_sampling.h"

struct block_sample {
    const struct warp_path *const *warp_paths; /* as in struct sample_plan */
    double instruction_count;
    double original_instruction_count; /* before the paths were reduced */
};

static inline double get_kept_fraction(const struct block_sample *sample)
{
    return MAX(sample->instruction_count, 1.0) / MAX(sample->original_instruction_count, 1.0);
}

/* Of the classes that occur in `grid`, the one with the largest entry in `class_values`. */
uint32_t find_max_class(const struct scaled_grid *grid, const double *class_values);

/* The classes of a sample of `block_count` blocks, in grid order. */
const uint32_t *sample_block_classes(struct arena *arena, const struct kernel_instance *instance,
                                     int64_t block_count);

/* The classes of a sample of a one-wave grid, in dispatch order: `typical_sm_count` SMs get blocks
 * from sample_block_classes(), and the `slow_sm_count` slowest SMs get their own blocks. */
const uint32_t *sample_single_wave(struct arena *arena, const struct kernel_instance *instance,
                                   int64_t typical_sm_count, int64_t slow_sm_count,
                                   int64_t *block_count);

/* An array of `block_count` equal weights, for struct sample_plan. */
double *create_block_weights(struct arena *arena, int64_t block_count, double weight);

/* Keeps the paths unreduced if `reduction` would give the warps of a block different barrier
 * counts, or if the kernel uses mbarriers. */
struct block_sample build_block_sample(struct arena *arena, const struct kernel_instance *instance,
                                       const uint32_t *classes, int64_t block_count,
                                       struct path_reduction reduction);

#endif
