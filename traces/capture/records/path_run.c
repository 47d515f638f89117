#include "traces/capture/records/path_run.h"

#include "base/arithmetic.h"

static constexpr double EVENT_COUNT_TOLERANCE = 0.03;

/* Returns false if the sizes of a log's parts do not add up to the record's size. */
static bool read_record(struct arena *arena, struct path_run *run, uint32_t process_index,
                        struct raw_record *record, struct launch_log **last_log)
{
    if (record->kind == RECORD_LAUNCH) {
        struct path_run_launch launch = { .process_index = process_index };

        record_read_part(record, &launch.record, sizeof launch.record);
        launch.name = record_get_text(record);
        VEC_PUSH(arena, &run->launches, launch);
        *hash_map_get_or_insert(arena, &run->launch_indices,
                                hash_add(launch.record.id, process_index)) = run->launches.count;
    } else if (record->kind == RECORD_LAUNCH_DETAIL && run->launches.count) {
        struct path_run_launch *launch = &run->launches.items[run->launches.count - 1];

        record_read_part(record, &launch->dynamic_shared_bytes,
                         sizeof launch->dynamic_shared_bytes);
        launch->has_detail = true;
    } else if (record->kind == RECORD_MODULE) {
        struct module_record module;

        record_read_part(record, &module, sizeof module);
        *hash_map_get_or_insert(arena, &run->module_origins, module.cubin_hash) =
            module.origin < MODULE_ORIGIN_COUNT ? module.origin : MODULE_ORIGIN_UNKNOWN;
    } else if (record->kind == RECORD_LOG) {
        struct launch_log *log = ARENA_NEW(arena, struct launch_log, 1);

        *last_log = log;
        record_read_part(record, &log->record, sizeof log->record);
        for (int part = 0; part < PART_COUNT; part++) {
            log->parts[part] = record_read_span(record, log->record.part_bytes[part]);
            if (log->parts[part].size != log->record.part_bytes[part])
                return false;
        }
        if (record->unread_payload.size)
            return false;

        const uint64_t index_plus_one =
            hash_map_get(&run->launch_indices, hash_add(log->record.id, process_index));
        if (index_plus_one)
            run->launches.items[index_plus_one - 1].log = log;
    } else if (record->kind == RECORD_WARP_SUMMARIES && *last_log) {
        (*last_log)->warp_summaries = record->unread_payload;
    } else if (record->kind == RECORD_TRANSFER) {
        struct transfer_record transfer;

        record_read_part(record, &transfer, sizeof transfer);
        VEC_PUSH(arena, &run->transfers, transfer);
    }
    return true;
}

bool path_run_read(struct arena *arena, const char *directory, int run_number, struct path_run *run,
                   struct error *err)
{
    const char *prefix = arena_printf(arena, "paths-%d", run_number);
    const char *path;

    *run = (struct path_run){};
    for (uint32_t process_index = 0;
         (path = find_record_file(arena, directory, prefix, process_index)); process_index++) {
        record_list records = {};
        struct launch_log *last_log = nullptr;

        if (!record_file_read(arena, path, &records, err))
            return false;
        VEC_FOR_EACH (record, &records)
            if (!read_record(arena, run, process_index, record, &last_log))
                return error_set(
                    err, "%s is damaged: a launch's log is not of the size that it states", path);
    }
    return true;
}

const struct path_run_launch *path_run_find_launch(const struct path_run *run,
                                                   const struct timed_work *work)
{
    const uint64_t index_plus_one =
        hash_map_get(&run->launch_indices, hash_add(work->id, work->process_index));

    return index_plus_one ? &run->launches.items[index_plus_one - 1] : nullptr;
}

static double count_events(const struct launch_log *log)
{
    const struct block_summary *summaries = log->parts[PART_SUMMARIES].data;
    double event_count = 0;

    for (size_t i = 0; i < log->parts[PART_SUMMARIES].size / sizeof *summaries; i++)
        event_count += (uint32_t)summaries[i].event_count_and_hash;
    return event_count;
}

bool launch_logs_are_equivalent(const struct launch_log *a, const struct launch_log *b)
{
    const double event_counts[] = { count_events(a), count_events(b) };

    return MAX(event_counts[0], event_counts[1]) <=
           (1 + EVENT_COUNT_TOLERANCE) * MIN(event_counts[0], event_counts[1]);
}

bool launch_log_is_mostly_external(const struct launch_log *log)
{
    return log->record.external_event_count &&
           (double)log->record.external_event_count > count_events(log);
}

static void add_event(struct arena *arena, struct sorted_log *sorted,
                      struct hash_map *block_indices, const uint32_t *event, uint32_t warp_count,
                      uint32_t instruction_count)
{
    const uint32_t instruction = event[EVENT_DESCRIPTOR] & EVENT_INSTRUCTION_MASK;
    const uint32_t summary = event[EVENT_WARP_ID] % MAX_SUMMARIES;
    const uint32_t warp = event[EVENT_WARP_ID] >> EVENT_WARP_SHIFT & 31;

    if (summary >= sorted->summary_count || warp >= warp_count || !event[EVENT_LANE_MASK] ||
        (instruction >= instruction_count && instruction != EVENT_WARP_ENTRY))
        return;

    uint64_t *index_plus_one = hash_map_get_or_insert(arena, block_indices, summary);
    if (!*index_plus_one || !sorted->blocks.items) {
        VEC_PUSH(arena, &sorted->blocks,
                 (struct logged_block){ sorted->features[summary], 0,
                                        ARENA_NEW(arena, struct warp_log, warp_count) });
        *index_plus_one = sorted->blocks.count;
    }

    struct logged_block *block = &sorted->blocks.items[*index_plus_one - 1];
    block->logged_event_count++;
    if (instruction == EVENT_WARP_ENTRY) {
        block->warps[warp].start_clock =
            event[EVENT_DESCRIPTOR] & EVENT_HAS_CLOCKS ? event[EVENT_END_CLOCK] : 0;
        return;
    }
    sorted->has_event[instruction] = true;
    VEC_PUSH(arena, &block->warps[warp].events, event);
}

struct sorted_log launch_log_sort(struct arena *arena, const struct launch_log *log,
                                  const struct timed_work *work, uint32_t instruction_count)
{
    const struct block_summary *summaries = log->parts[PART_SUMMARIES].data;
    const uint32_t *words = log->parts[PART_EVENTS].data;
    const size_t word_count = log->parts[PART_EVENTS].size / sizeof *words;
    struct sorted_log sorted = {
        .summary_count = (uint32_t)MIN(log->parts[PART_SUMMARIES].size / sizeof *summaries,
                                       count_summaries(work_count_blocks(work))),
        .has_event = ARENA_NEW(arena, bool, instruction_count),
    };
    struct hash_map block_indices = {};
    size_t event_count = 0;

    for (int axis = 0; axis < 3; axis++)
        sorted.grid_dimensions[axis] = sorted.summary_count == work_count_blocks(work)
                                           ? work->record.grid[axis]
                                       : axis ? 1
                                              : sorted.summary_count;
    if (log->warp_summaries.size && log->warp_summaries.size == sizeof *sorted.warp_summaries *
                                                                    sorted.summary_count *
                                                                    work_count_block_warps(work))
        sorted.warp_summaries = log->warp_summaries.data;
    sorted.features = ARENA_NEW(arena, struct block_features, sorted.summary_count);
    for (uint32_t i = 0; i < sorted.summary_count; i++)
        sorted.features[i] =
            (struct block_features){ i, (uint32_t)summaries[i].event_count_and_hash,
                                     (uint32_t)(summaries[i].event_count_and_hash >> 32),
                                     summaries[i].lane_cycles };
    for (size_t word_index = 0; word_index + EVENT_HEADER_WORDS <= word_count; event_count++) {
        const uint32_t *event = words + word_index;

        word_index += event_get_value_index(event[EVENT_DESCRIPTOR],
                                            (uint32_t)__builtin_popcount(event[EVENT_LANE_MASK]),
                                            event_count_value_words(event[EVENT_DESCRIPTOR]));
        if (word_index <= word_count)
            add_event(arena, &sorted, &block_indices, event, work_count_block_warps(work),
                      instruction_count);
    }
    sorted.words_per_event = event_count ? (double)word_count / (double)event_count
                                         : EVENT_HEADER_WORDS + 2 * WARP_LANES;
    return sorted;
}
