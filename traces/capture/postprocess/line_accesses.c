#include "traces/capture/postprocess/line_accesses.h"

#include <stdlib.h>

#include "base/arithmetic.h"

static const struct raw_sector_access *get_raw_accesses(const struct launch_log *log,
                                                        size_t *access_count)
{
    *access_count = log ? log->parts[PART_ACCESSES].size / sizeof(struct raw_sector_access) : 0;
    return log ? log->parts[PART_ACCESSES].data : nullptr;
}

static void add_run_to_sample(const struct path_run *run, struct line_sample *sample,
                              uint64_t *min_address, double *sector_count)
{
    VEC_FOR_EACH (launch, &run->launches) {
        size_t access_count;
        const struct raw_sector_access *accesses = get_raw_accesses(launch->log, &access_count);
        const uint32_t shift =
            access_count ? MIN(launch->log->record.sample_shift, (uint32_t)MAX_SAMPLE_SHIFT) : 0;

        sample->sample_shift = MAX(sample->sample_shift, shift);
        /* A summary-only launch is seldom stored in the trace. */
        *sector_count += access_count && launch_log_has_events(launch->log)
                             ? (double)access_count * (1 << shift)
                             : 0;
        for (size_t i = 0; i < access_count; i++)
            *min_address = MIN(*min_address, accesses[i].sector * SECTOR_BYTES);
    }
    VEC_FOR_EACH (transfer, &run->transfers) {
        *min_address =
            MIN(*min_address, transfer->kind == NODE_COPY_TO_HOST ? transfer->source_address
                                                                  : transfer->target_address);
        *min_address =
            MIN(*min_address,
                transfer->kind == NODE_COPY_ON_DEVICE ? transfer->source_address : *min_address);
    }
}

struct line_sample line_accesses_select_sample(const struct capture_records *records,
                                               struct unlogged_memory unlogged)
{
    struct line_sample sample = {};
    uint64_t min_address = unlogged.min_address;
    double sector_count = unlogged.bytes / SECTOR_BYTES; /* before sampling */

    for (int run_number = PATH_RUN_FIRST; run_number <= PATH_RUN_LAST; run_number++)
        if (run_number != PATH_RUN_REFINEMENT)
            add_run_to_sample(&records->path_runs[run_number], &sample, &min_address,
                              &sector_count);
    while (sample.sample_shift < MAX_SAMPLE_SHIFT &&
           sector_count / (1 << sample.sample_shift) > MAX_SAMPLED_SECTORS)
        sample.sample_shift++;
    sample.origin = min_address / LINE_BYTES >> sample.sample_shift;
    return sample;
}

/* Returns the global memory profile of the access's instruction. If no reconstructed block executed
 * that instruction, returns the nearest profile with the same direction (load or store), or
 * UINT32_MAX if there is none. */
static uint32_t find_nearest_memory_profile(const struct launch *launch,
                                            const struct instruction *code,
                                            const struct raw_sector_access *access)
{
    uint32_t nearest_index = UINT32_MAX;
    int64_t min_distance = INT64_MAX;

    for (uint32_t i = 0; i < launch->memory_profile_count && min_distance > 0; i++) {
        const struct memory_profile *profile = &launch->memory_profiles[i];
        const int64_t distance =
            labs((long)profile->instruction_index - (long)access->instruction_index);
        const bool is_load = code[profile->instruction_index].op == OP_LOAD ||
                             code[profile->instruction_index].op == OP_ASYNC_COPY;

        if (profile->space == SPACE_GLOBAL &&
            !instruction_is_bulk(&code[profile->instruction_index]) && distance < min_distance &&
            (distance == 0 || is_load != (access->is_write != 0))) {
            min_distance = distance;
            nearest_index = i;
        }
    }
    return nearest_index;
}

static uint16_t compute_access_progress(const struct launch_log *log, const struct launch *launch,
                                        const struct raw_sector_access *access)
{
    const struct block_summary *summaries = log->parts[PART_SUMMARIES].data;
    const size_t summary_index =
        access->block_index / compute_summary_stride((uint64_t)launch_get_block_count(launch));
    const uint64_t event_count = summary_index < log->parts[PART_SUMMARIES].size / sizeof *summaries
                                     ? (uint32_t)summaries[summary_index].event_count_and_hash
                                     : 0;

    return compute_block_progress(access->prior_event_count, event_count);
}

void line_accesses_build(struct arena *arena, const struct launch_log *log,
                         const struct instruction *code, const struct bulk_copy_profile *bulk,
                         struct line_sample sample, struct launch *launch)
{
    struct arena *scratch = arena_new();
    struct line_access_set accesses = { .scratch = scratch, .launch = launch };
    struct hash_map profile_indices = {};
    size_t access_count;
    const struct raw_sector_access *raw_accesses = get_raw_accesses(log, &access_count);

    for (size_t i = 0; i < access_count; i++) {
        if (raw_accesses[i].block_index >= launch_get_block_count(launch) ||
            !line_is_sampled(raw_accesses[i].sector / SECTORS_PER_LINE, sample.sample_shift))
            continue;

        uint64_t *index_plus_one =
            hash_map_get_or_insert(scratch, &profile_indices, raw_accesses[i].instruction_index);
        *index_plus_one = *index_plus_one
                              ? *index_plus_one
                              : find_nearest_memory_profile(launch, code, &raw_accesses[i]) + 1ULL;
        if (*index_plus_one > UINT32_MAX)
            continue;

        line_access_set_add(
            &accesses,
            (struct line_access){
                .line = line_sample_get_index(sample, raw_accesses[i].sector * SECTOR_BYTES),
                .block_index = raw_accesses[i].block_index,
                .profile_index = (uint32_t)*index_plus_one - 1,
                .progress = compute_access_progress(log, launch, &raw_accesses[i]),
                .sector_mask = 1U << raw_accesses[i].sector % SECTORS_PER_LINE,
                .is_write = raw_accesses[i].is_write != 0 });
    }
    bulk_copies_add_line_accesses(bulk, sample, &accesses);
    line_access_set_finish(&accesses, arena);
    arena_free(scratch);
}
