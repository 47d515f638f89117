/* What the samplers of regular and irregular grids share. Each simulates a sample of a requested
 * size, and sim/sampling/error_control.h chooses the sizes. Work is in warp instructions. */
#ifndef SIM_SAMPLING_LAUNCH_SAMPLER_H
#define SIM_SAMPLING_LAUNCH_SAMPLER_H

#include "sim/sampling/block_sampling.h"
#include "sim/sampling/sampler.h"
#include "sim/stats/resource_demand.h"

struct launch_sampler {
    struct arena *arena;
    const struct kernel_instance *instance;
    const struct model_constants *model;
    struct grid_assignment assignment;
    struct resource_demand demand;
    double mean_block_work;
    bool is_regular;                               /* its blocks have nearly equal work */
    struct issue_rate_sample *longest_block_rates; /* of an irregular grid, by warp count */
    struct kernel_estimate *estimate;              /* the output */
    struct error *err;
};

struct sample_size {
    int64_t sm_count;
    double work_per_sm;
};

/* A sampler's description of the sample that it simulated. */
struct sample_summary {
    struct sample_size size; /* may exceed the request, because a sample has a minimum size */
    bool is_full_length;     /* each SM ran all its blocks and instructions */
    double relative_error;   /* an estimate from this sample alone; INFINITY if there is none */
};

/* The launch's part of `trace_budget`, in warp instructions. A budget is in units of the time to
 * simulate an arithmetic instruction. */
double compute_proportional_budget(const struct launch_sampler *sampler, double trace_budget);

/* The same, but at least sampling.min_budget. */
double compute_launch_budget(const struct launch_sampler *sampler, double trace_budget);

/* The blocks of one SM that `size` pays for. */
double count_blocks_in_budget(const struct launch_sampler *sampler, struct sample_size size);

/* The ratio that reduces `work` to that of `size`, limited so that the mean warp keeps `min_length`
 * instructions. */
double compute_reduction_ratio(const struct launch_sampler *sampler, struct sample_size size,
                               double work, double min_length);

/* fill-first leaves only its last SM partly filled, and that counts as a fraction of an SM. */
double count_represented_sms(const struct launch_sampler *sampler);

/* The number of the chip's SMs that get the maximum number of blocks, if all blocks are equal. */
double count_full_sms(const struct launch_sampler *sampler);

/* The fraction of the schedulers' cycles in which they waited for `reason`. Waits at barriers are
 * left out, because they have the causes of the other warps' stalls. */
double get_stall_fraction(const struct kernel_stats *stats, enum stall_reason reason);
double get_memory_stall_fraction(const struct kernel_stats *stats);

/* Simulates `plan` with the paths of `sample`, into sampler->estimate. */
bool simulate_sample(const struct launch_sampler *sampler, struct sample_plan plan,
                     const struct block_sample *sample);

bool simulate_whole_grid(const struct launch_sampler *sampler);

#endif
