#include "models/trace_profile.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "models/memory/l2_cache.h"

static int64_t get_map_index(const struct launch *launch, int64_t block_index)
{
    const int64_t block_count = launch_get_block_count(launch);

    if (block_count == launch->block_class_map_length)
        return block_index;
    return (int64_t)((__int128)block_index * launch->block_class_map_length / block_count);
}

uint32_t launch_get_block_class(const struct launch *launch, int64_t block_index)
{
    return launch->block_class_map[get_map_index(launch, block_index)];
}

void launch_count_classes(const struct launch *launch, int64_t first, int64_t end, double weight,
                          double *class_block_counts)
{
    const __int128 block_count = launch_get_block_count(launch);

    if (block_count == launch->block_class_map_length) {
        for (; first < end; first++)
            class_block_counts[launch->block_class_map[first]] += weight;
    }
    while (first < end) {
        const int64_t map_index = get_map_index(launch, first);
        const int64_t next =
            (int64_t)(((map_index + 1) * block_count + launch->block_class_map_length - 1) /
                      launch->block_class_map_length);

        class_block_counts[launch->block_class_map[map_index]] +=
            weight * (double)(MIN(next, end) - first);
        first = next;
    }
}

static int compare_by_length(const void *a, const void *b)
{
    return COMPARE(*(const float *)a, *(const float *)b);
}

/* `lengths` caches the instruction count of each of the kernel's paths; 0 if not yet computed. */
static struct launch_paths
launch_paths_new(struct arena *arena, const struct launch_profile *launch_profile, double *lengths)
{
    const struct launch *launch = launch_profile->launch;
    const size_t warp_count = launch_get_warps_per_block(launch);
    const size_t count = launch->class_count * warp_count;
    const struct launch_paths paths = {
        .warp_paths = ARENA_NEW(arena, const struct warp_path *, count),
        .warp_lengths = ARENA_NEW(arena, float, count),
        .class_instruction_counts = ARENA_NEW(arena, double, launch->class_count),
        .class_max_lengths = ARENA_NEW(arena, double, launch->class_count),
    };

    for (size_t i = 0; i < count; i++) {
        double *length = &lengths[launch->class_path_indices[i]];

        paths.warp_paths[i] = &launch_profile->kernel->paths[launch->class_path_indices[i]];
        if (*length == 0)
            *length = path_count_instructions(paths.warp_paths[i], 0, nullptr);
        paths.warp_lengths[i] = (float)*length;
        paths.class_instruction_counts[i / warp_count] += *length;
        paths.class_max_lengths[i / warp_count] =
            MAX(paths.class_max_lengths[i / warp_count], *length);
    }
    for (size_t first = 0; first < count; first += warp_count)
        qsort(paths.warp_lengths + first, warp_count, sizeof *paths.warp_lengths,
              compare_by_length);
    return paths;
}

double path_sum_step_costs(const struct warp_path *path)
{
    struct path_iterator iterator = path_iterator_begin(path);
    double total = 0;
    double trip_count;

    for (const struct path_step *step; (step = path_iterator_next(&iterator, &trip_count));)
        total += step->kind > STEP_REPEAT && step->kind < STEP_LOOK_BACK
                     ? trip_count * (double)step_get_cost(step)
                     : 0;
    return total;
}

static void count_sync_steps(struct launch_profile *profile, const struct warp_path *path,
                             double use_count)
{
    struct path_iterator iterator = path_iterator_begin(path);
    double trip_count;

    for (const struct path_step *step; (step = path_iterator_next(&iterator, &trip_count));)
        if (step->kind >= STEP_LOOK_BACK)
            profile->critical_section_count +=
                step->kind == STEP_RELEASE_LOCK ? use_count * trip_count : 0;
        else if (step->kind >= STEP_BULK_COPY)
            (step->kind == STEP_BULK_COPY ? profile->copied_bytes
                                          : profile->received_bytes)[step->first] +=
                use_count * trip_count * step->count;
        else if (step->kind >= STEP_WAIT)
            profile->mbarrier_count = MAX(profile->mbarrier_count, step->first + 1);
    profile->max_step_cost = MAX(profile->max_step_cost, path_sum_step_costs(path));
}

static void count_executions(struct arena *arena, struct launch_profile *profile)
{
    const struct launch *launch = profile->launch;
    const size_t warp_count = launch_get_warps_per_block(launch);
    double *path_use_counts = ARENA_NEW(arena, double, profile->kernel->path_count);

    profile->execution_counts =
        ARENA_NEW(arena, double, (size_t)profile->kernel->instruction_count * LANE_BUCKET_COUNT);
    for (size_t i = 0; i < launch->class_count * warp_count; i++)
        path_use_counts[launch->class_path_indices[i]] +=
            profile->class_block_counts[i / warp_count] / (double)launch_get_block_count(launch);
    for (uint32_t i = 0; i < profile->kernel->path_count; i++)
        if (path_use_counts[i] > 0)
            profile->block_instruction_count +=
                path_use_counts[i] * path_count_instructions(&profile->kernel->paths[i],
                                                             path_use_counts[i],
                                                             profile->execution_counts);
    profile->copied_bytes = ARENA_NEW(arena, double, profile->kernel->instruction_count);
    profile->received_bytes = ARENA_NEW(arena, double, profile->kernel->instruction_count);
    for (uint32_t i = 0; i < profile->kernel->path_count; i++)
        if (path_use_counts[i] > 0)
            count_sync_steps(profile, &profile->kernel->paths[i], path_use_counts[i]);
    for (uint32_t i = 0; i < profile->kernel->instruction_count; i++)
        if (profile->kernel->code[i].op == OP_UNKNOWN && profile->block_instruction_count > 0)
            profile->unknown_fraction +=
                profile_count_executions(profile, i) / profile->block_instruction_count;
    for (size_t i = 0; i < launch->class_count * warp_count; i++)
        path_use_counts[launch->class_path_indices[i]] = 1;
    for (uint32_t i = 0; i < profile->kernel->path_count; i++)
        for (uint32_t j = 0; path_use_counts[i] > 0 && j < profile->kernel->paths[i].step_count;
             j++)
            profile->lane_bucket_mask |= 1U << profile->kernel->paths[i].steps[j].lane_bucket;
}

const struct trace_profile *trace_profile_new(struct arena *arena, const struct trace *trace)
{
    struct trace_profile *profile = ARENA_NEW(arena, struct trace_profile, 1);
    double **path_lengths = ARENA_NEW(arena, double *, trace->kernel_count);
    double total_instruction_count = 0;

    profile->trace = trace;
    profile->lines = l2_index_lines(arena, trace);
    profile->launches = ARENA_NEW(arena, struct launch_profile, trace->launch_count);
    for (uint32_t i = 0; i < trace->launch_count; i++) {
        struct launch_profile *launch_profile = &profile->launches[i];
        const struct launch *launch = &trace->launches[i];

        launch_profile->launch = launch;
        launch_profile->kernel = &trace->kernels[launch->kernel_index];
        launch_profile->device_architecture = trace->device ? trace->device->architecture : 0;
        launch_profile->class_block_counts = ARENA_NEW(arena, double, launch->class_count);
        launch_count_classes(launch, 0, launch_get_block_count(launch), 1,
                             launch_profile->class_block_counts);
        if (!path_lengths[launch->kernel_index])
            path_lengths[launch->kernel_index] =
                ARENA_NEW(arena, double, launch_profile->kernel->path_count);
        launch_profile->full_paths =
            launch_paths_new(arena, launch_profile, path_lengths[launch->kernel_index]);
        count_executions(arena, launch_profile);
        launch_profile->trace_fraction =
            launch_profile->block_instruction_count * (double)launch_get_block_count(launch);
        total_instruction_count += launch_profile->trace_fraction;
    }
    for (uint32_t i = 0; i < trace->launch_count; i++)
        profile->launches[i].trace_fraction /= MAX(total_instruction_count, 1.0);
    return profile;
}
