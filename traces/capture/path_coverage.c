#include "traces/capture/path_coverage.h"

static bool is_corresponding_launch(const struct capture_records *records,
                                    const struct path_run_launch *launch,
                                    const struct timed_work *work)
{
    const struct device_function *function =
        launch->log ? module_table_find_function(&records->module_table,
                                                 launch->log->record.cubin_hash, work->name)
                    : nullptr;

    return (!launch->has_detail ||
            launch->dynamic_shared_bytes == work->detail.dynamic_shared_bytes) &&
           (!function || module_table_is_candidate(&records->module_table, function, work));
}

const struct path_run_launch *coverage_find_launch(const struct capture_records *records,
                                                   const struct timed_work *work)
{
    for (int run_number = PATH_RUN_FIRST_RECOVERY; run_number <= PATH_RUN_LAST; run_number++) {
        const struct path_run_launch *substitute =
            path_run_find_launch(&records->path_runs[run_number], work);

        if (substitute && launch_log_has_events(substitute->log))
            return substitute;
    }

    const struct path_run_launch *launch =
        path_run_find_launch(&records->path_runs[PATH_RUN_FIRST], work);
    return launch && is_corresponding_launch(records, launch, work) ? launch : nullptr;
}

struct coverage_gaps coverage_find_gaps(struct arena *arena, const struct capture_records *records)
{
    const struct timed_run *timing_run = &records->timing_run;
    double *group_ns = ARENA_NEW(arena, double, timing_run->groups.count);
    struct hash_map covered_shapes = {};
    struct hash_map gap_indices = {}; /* shape_hash -> index + 1 */
    struct coverage_gaps gaps = {};
    double total_ns = 0;
    double unmatched_ns = 0;

    VEC_FOR_EACH (work, &timing_run->work_items) {
        if (!work_is_kept_launch(work))
            continue;

        const struct path_run_launch *launch = coverage_find_launch(records, work);
        group_ns[work->group_index] += (double)work_get_duration_ns(work);
        total_ns += (double)work_get_duration_ns(work);
        unmatched_ns += launch ? 0 : (double)work_get_duration_ns(work);
        if (launch && launch_log_has_events(launch->log))
            *hash_map_get_or_insert(arena, &covered_shapes,
                                    timing_run->groups.items[work->group_index].shape_hash) = 1;
    }
    VEC_FOR_EACH (group, &timing_run->groups) {
        const struct device_function *function =
            module_table_find_candidate(&records->module_table, group->first_launch);
        const double duration_ns = group_ns[group - timing_run->groups.items];

        if (hash_map_get(&covered_shapes, group->shape_hash) || !function ||
            device_function_is_opaque(function))
            continue;

        uint64_t *index_plus_one = hash_map_get_or_insert(arena, &gap_indices, group->shape_hash);
        if (!*index_plus_one || !gaps.groups.items) {
            VEC_PUSH(arena, &gaps.groups, group);
            *index_plus_one = gaps.groups.count;
        }
        if (duration_ns >
            group_ns[gaps.groups.items[*index_plus_one - 1] - timing_run->groups.items])
            gaps.groups.items[*index_plus_one - 1] = group;
        gaps.time_fraction += duration_ns > 0 ? duration_ns / total_ns : 0;
    }
    gaps.unmatched_time_fraction = unmatched_ns > 0 ? unmatched_ns / total_ns : 0;
    return gaps;
}
