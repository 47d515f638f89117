#include "traces/capture/records/launch_filter.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/symbols/demangle.h"
#include "base/text.h"
#include "traces/capture/records/timing_run.h"

bool launch_filter_write(const char *directory, const struct launch_filter *filter,
                         struct error *err)
{
    const struct byte_span range =
        span_from_string(filter->range_pattern ? filter->range_pattern : "");
    const struct launch_filter_record record = { filter->skip_count, filter->max_count,
                                                 filter->device_index_plus_one,
                                                 filter->is_profiled_only, range.size };
    struct arena *arena = arena_new();
    const char *path = arena_printf(arena, "%s/choice-0.rec", directory);
    FILE *file = fopen(path, "we");

    if (file)
        WRITE_RECORD(file, RECORD_LAUNCH_FILTER, OBJECT_SPAN(record), range,
                     span_from_string(filter->kernel_pattern ? filter->kernel_pattern : ""));

    const bool ok =
        (file && record_file_finish(file)) || error_set(err, "%s: %s", path, strerror(errno));
    arena_free(arena);
    return ok;
}

static bool read_filter(struct arena *arena, const char *directory, struct launch_filter *filter,
                        struct error *err)
{
    const char *path = find_record_file(arena, directory, "choice", 0);
    record_list records = {};
    struct launch_filter_record stored;

    *filter = (struct launch_filter){ "", "", .is_profiled_only = false };
    if (path && !record_file_read(arena, path, &records, err))
        return false;
    VEC_FOR_EACH (record, &records) {
        if (record->kind != RECORD_LAUNCH_FILTER)
            continue;
        record_read_part(record, &stored, sizeof stored);

        const char *range = record_get_text(record);
        record_read_span(record, stored.range_pattern_bytes);
        *filter = (struct launch_filter){ range,
                                          record_get_text(record),
                                          stored.is_profiled_only,
                                          stored.skip_count,
                                          stored.max_count,
                                          (int)stored.device_index_plus_one };
    }
    return true;
}

/* In evaluation order. */
enum filter_condition {
    CONDITION_DEVICE,
    CONDITION_PROFILED,
    CONDITION_RANGE,
    CONDITION_KERNEL,
    CONDITION_LAUNCH_COUNT,
    ALL_CONDITIONS_MET
};

struct launch_filter_state {
    struct arena *arena;
    struct launch_filter filter;
    bool *range_matches;              /* indexed by timed_work.range */
    struct hash_map name_match_cache; /* name hash -> 1 for a mismatch, 2 for a match */
    int64_t match_count;
    const struct timed_work *first_launch;
};

static bool matches_kernel_pattern(struct launch_filter_state *state, const char *name)
{
    uint64_t *cached_match =
        hash_map_get_or_insert(state->arena, &state->name_match_cache, compute_kernel_id(0, name));

    if (!*cached_match)
        *cached_match = 1 + text_matches_pattern(demangle_symbol(state->arena, name),
                                                 state->filter.kernel_pattern);
    return *cached_match == 2;
}

/* A copy or memset has no name, and is counted with the next launch. */
static enum filter_condition find_failed_condition(struct launch_filter_state *state,
                                                   const struct timed_work *work)
{
    const struct launch_filter *filter = &state->filter;
    const bool is_launch = work->record.kind == NODE_LAUNCH;

    if (filter->device_index_plus_one &&
        work->record.device_id + 1 != (uint32_t)filter->device_index_plus_one)
        return CONDITION_DEVICE;
    if (filter->is_profiled_only && !work->is_profiled)
        return CONDITION_PROFILED;
    if (*filter->range_pattern && !state->range_matches[work->range_number])
        return CONDITION_RANGE;
    if (*filter->kernel_pattern && !(is_launch && matches_kernel_pattern(state, work->name)))
        return CONDITION_KERNEL;

    const int64_t match_index = state->match_count;
    state->match_count += is_launch;
    return match_index < filter->skip_count ||
                   (filter->max_count && match_index - filter->skip_count >= filter->max_count)
               ? CONDITION_LAUNCH_COUNT
               : ALL_CONDITIONS_MET;
}

static void report_empty_selection(const struct launch_filter_state *state,
                                   const struct timed_run *run, int furthest_condition,
                                   struct error *err)
{
    const struct launch_filter *filter = &state->filter;
    char names[ERROR_MESSAGE_BYTES / 2] = "";

    VEC_FOR_EACH (range, &run->ranges)
        text_append_word(names, sizeof names, range_get_name(range));
    if (furthest_condition == CONDITION_DEVICE)
        error_set(err, "the program launched no kernel on card %d",
                  filter->device_index_plus_one - 1);
    else if (furthest_condition == CONDITION_PROFILED)
        error_set(
            err,
            "the program launched no kernel between cudaProfilerStart() and cudaProfilerStop()");
    else if (furthest_condition == CONDITION_RANGE)
        error_set(
            err,
            "no kernel was launched in an NVTX range that matches '%.200s'; the program opened %s",
            filter->range_pattern, *names ? names : "none");
    else if (furthest_condition == CONDITION_KERNEL)
        error_set(err, "no launched kernel's name matches '%.200s'", filter->kernel_pattern);
    else if (furthest_condition == CONDITION_LAUNCH_COUNT)
        error_set(err, "skipping %" PRId64 " launches leaves none of the %" PRId64,
                  filter->skip_count, state->match_count);
    else
        error_set(err, "the program launched no kernel");
}

/* A trace describes one device with one SM count. */
static void exclude_other_devices(struct timed_run *run, const struct timed_work *first_launch)
{
    VEC_FOR_EACH (work, &run->work_items) {
        const bool is_launch = work->record.kind == NODE_LAUNCH;

        if (work->is_excluded)
            continue;
        if (work->record.device_id != first_launch->record.device_id) {
            work->is_excluded = true;
            run->other_device_launch_count += is_launch;
        } else if (is_launch && work->green_sm_count != first_launch->green_sm_count) {
            work->is_excluded = true;
            run->other_partition_launch_count++;
        }
    }
}

const struct timed_work *launch_filter_apply(struct arena *arena, const char *directory,
                                             struct timed_run *run, struct error *err)
{
    struct launch_filter_state state = { arena, .range_matches =
                                                    ARENA_NEW(arena, bool, run->ranges.count + 1) };
    int furthest_condition = -1;

    if (!read_filter(arena, directory, &state.filter, err))
        return nullptr;

    const char *const *paths = trace_format_range_paths(
        arena,
        &(struct trace){ .ranges = run->ranges.items, .range_count = (uint32_t)run->ranges.count });
    for (size_t range = 1; range <= run->ranges.count; range++)
        state.range_matches[range] = text_matches_pattern(paths[range], state.filter.range_pattern);
    VEC_FOR_EACH (work, &run->work_items) {
        const int condition = (int)find_failed_condition(&state, work);

        work->is_excluded = condition != ALL_CONDITIONS_MET;
        if (work->record.kind == NODE_LAUNCH && condition > furthest_condition) {
            furthest_condition = condition;
            state.first_launch = work;
        }
    }
    if (furthest_condition != ALL_CONDITIONS_MET) {
        report_empty_selection(&state, run, furthest_condition, err);
        return nullptr;
    }
    /* Without a device filter, the program is confined on device 0. */
    if (run->device.granted_sm_count && !state.filter.device_index_plus_one &&
        state.first_launch->record.device_id) {
        error_set(err,
                  "the program was confined on card 0, but its kernels ran on another; give "
                  "--device %" PRIu32,
                  state.first_launch->record.device_id);
        return nullptr;
    }
    exclude_other_devices(run, state.first_launch);
    return state.first_launch;
}
