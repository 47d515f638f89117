/* The card-independent statistics of a trace: for each launch, the lengths of its paths and the
 * execution count of each instruction. They are computed once and shared by all replays. */
#ifndef MODELS_TRACE_PROFILE_H
#define MODELS_TRACE_PROFILE_H

#include <stddef.h>

#include "traces/trace.h"

struct sampled_lines;

/* A launch's paths, and their lengths in instructions. */
struct launch_paths {
    const struct warp_path **warp_paths; /* indexed like launch.class_paths */
    float *warp_lengths;                 /* for each class, in ascending order */
    double *class_instruction_counts;    /* per block of each class */
    double *class_max_lengths;           /* length of the longest warp of each class */
};

struct launch_profile {
    const struct launch *launch;
    const struct kernel *kernel;
    int32_t device_architecture; /* of the capture; 0 if the trace has no device */
    struct launch_paths full_paths;
    double trace_fraction;          /* of the instructions of all distinct launches */
    double *class_block_counts;     /* number of blocks in each class */
    double block_instruction_count; /* mean per block */
    double unknown_fraction;        /* of block_instruction_count that is OP_UNKNOWN */
    double *execution_counts;       /* mean per block, indexed as in path_count_instructions() */
    uint32_t lane_bucket_mask;      /* a bit for each lane bucket that a path uses */
    /* For each instruction, the mean bytes per block that its bulk copies move, and that the block
     * receives from other blocks' copies. */
    double *copied_bytes, *received_bytes;
    uint32_t mbarrier_count;       /* 1 + the highest index that a path uses */
    double critical_section_count; /* mean per block */
    double max_step_cost;          /* maximum of path_sum_step_costs() over the launch's paths */
};

/* Returns the cost of simulating a step that issues no instruction, in instructions. */
static inline int64_t step_get_cost(const struct path_step *step)
{
    return 1 + (step->kind == STEP_BULK_COPY ? step->count / BULK_REQUEST_BYTES : 0);
}

/* Returns the sum of step_get_cost() over the path's mbarrier and bulk copy steps. */
double path_sum_step_costs(const struct warp_path *path);

/* Returns the mean executions of an instruction per block, over all lane buckets. */
static inline double profile_count_executions(const struct launch_profile *launch_profile,
                                              size_t instruction)
{
    double total = 0;

    for (int lane_bucket = 0; lane_bucket < LANE_BUCKET_COUNT; lane_bucket++)
        total += launch_profile->execution_counts[instruction * LANE_BUCKET_COUNT + lane_bucket];
    return total;
}

struct trace_profile {
    const struct trace *trace;
    const struct sampled_lines *lines;
    struct launch_profile *launches;
};

const struct trace_profile *trace_profile_new(struct arena *arena, const struct trace *trace);

uint32_t launch_get_block_class(const struct launch *launch, int64_t block_index);

/* Adds `weight` to class_block_counts[class] for each block in [first, end). */
void launch_count_classes(const struct launch *launch, int64_t first, int64_t end, double weight,
                          double *class_block_counts);

#endif
