#include "traces/capture/inject/recorder.h"

#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/records/patch.h"
#include "traces/trace.h"

enum { CONSTANT_BANK_BYTES = 64 << 10 };

struct launch_recorder {
    struct arena *arena;
    CUcontext context;
    CUmodule module;
    const struct planned_kernel *kernel;
    char *device_memory; /* starts with the struct patch_state */
    uint32_t summary_count;
    uint32_t warp_summary_count; /* 0 if warps are not summarized */
    struct log_record record;
    struct byte_span parts[PART_COUNT];
};

bool check_sanitizer_result(struct injection_session *session, SanitizerResult result,
                            const char *operation)
{
    const char *reason = "unknown error";

    if (result == SANITIZER_SUCCESS)
        return true;
    sanitizerGetResultString(result, &reason);
    session_report_failure(session, "the Compute Sanitizer could not %s: %s", operation, reason);
    return false;
}

/* The bank of __constant__ variables, which the kernel cannot have changed. */
static struct byte_span read_constants(const struct launch_recorder *recorder)
{
    char *bank = arena_alloc(recorder->arena,
                             recorder->kernel->constants.count ? CONSTANT_BANK_BYTES : 0, 1);
    size_t used_bytes = 0;

    VEC_FOR_EACH (constant, &recorder->kernel->constants) {
        const size_t end = (size_t)constant->plan.offset + constant->plan.bytes;
        CUdeviceptr address;
        size_t bytes;

        if (end > CONSTANT_BANK_BYTES ||
            cuModuleGetGlobal(&address, &bytes, recorder->module, constant->name) != CUDA_SUCCESS ||
            cuMemcpyDtoH(bank + constant->plan.offset, address, MIN(bytes, constant->plan.bytes)) !=
                CUDA_SUCCESS)
            return (struct byte_span){};
        used_bytes = MAX(used_bytes, end);
    }
    return (struct byte_span){ bank, used_bytes };
}

static void set_block_log_modes(uint8_t *log_modes, uint32_t summary_count,
                                const struct planned_group *group)
{
    const uint32_t *blocks = group->block_indices.data;
    const size_t block_count =
        MIN(group->block_indices.size / sizeof *blocks,
            (size_t)group->plan.full_block_count + group->plan.prefix_block_count);

    for (size_t i = 0; i < block_count; i++)
        if (blocks[i] < summary_count)
            log_modes[blocks[i]] =
                i < group->plan.full_block_count ? LOG_MODE_FULL : LOG_MODE_PREFIX;
}

/* Appends a buffer of `bytes` to the layout, and returns the buffer's offset. */
static size_t reserve_buffer(size_t *total_bytes, size_t bytes)
{
    const size_t start = *total_bytes;

    *total_bytes += (size_t)round_up((int64_t)bytes, 256);
    return start;
}

static bool prepare_device_memory(struct injection_session *session,
                                  struct launch_recorder *recorder,
                                  const Sanitizer_LaunchData *launch, struct patch_state state,
                                  const struct planned_kernel *kernel,
                                  const struct planned_group *group)
{
    size_t total_bytes = 0;

    reserve_buffer(&total_bytes, sizeof state);

    const size_t logs_values_offset = reserve_buffer(&total_bytes, state.instruction_count);
    const size_t log_modes_offset = reserve_buffer(&total_bytes, recorder->summary_count);
    const size_t upload_bytes = total_bytes;
    const size_t summaries_offset =
        reserve_buffer(&total_bytes, recorder->summary_count * sizeof *state.summaries);
    const size_t warp_counters_offset =
        reserve_buffer(&total_bytes, recorder->warp_summary_count * sizeof *state.warp_counters);
    const bool locks_sms =
        kernel->plan.locks_sms && recorder->warp_summary_count && state.summary_stride == 1;
    const size_t sm_locks_offset =
        reserve_buffer(&total_bytes, locks_sms ? SM_LOCK_COUNT * sizeof *state.sm_locks : 0);
    const size_t exited_lane_counts_offset = reserve_buffer(
        &total_bytes, locks_sms ? recorder->summary_count * sizeof *state.exited_lane_counts : 0);
    const size_t dedup_offset =
        reserve_buffer(&total_bytes, (state.dedup_mask + 1ULL) * sizeof *state.dedup_keys);
    const size_t accesses_offset = reserve_buffer(
        &total_bytes, (MAX_SAMPLE_SHIFT + 1ULL) * state.access_budget * sizeof *state.accesses);
    const size_t log_offset = reserve_buffer(
        &total_bytes, (state.log_capacity_words + EVENT_MAX_WORDS) * sizeof *state.log);
    if (!check_sanitizer_result(
            session,
            sanitizerAlloc(launch->context, (void **)&recorder->device_memory, total_bytes),
            "find room on the card for a log"))
        return false;

    char *memory = recorder->device_memory;
    char *image = arena_alloc(recorder->arena, upload_bytes, 1);
    state.logs_values = (uint8_t *)memory + logs_values_offset;
    state.log_modes = (uint8_t *)memory + log_modes_offset;
    state.summaries = (void *)(memory + summaries_offset);
    state.warp_counters =
        recorder->warp_summary_count ? (void *)(memory + warp_counters_offset) : nullptr;
    state.sm_locks = locks_sms ? (void *)(memory + sm_locks_offset) : nullptr;
    state.exited_lane_counts = (void *)(memory + exited_lane_counts_offset);
    state.dedup_keys = (void *)(memory + dedup_offset);
    state.accesses = (void *)(memory + accesses_offset);
    state.log = (void *)(memory + log_offset);
    memcpy(image, &state, sizeof state);
    memcpy(image + logs_values_offset, kernel->value_logging_flags.data,
           MIN(kernel->value_logging_flags.size, state.instruction_count));
    set_block_log_modes((uint8_t *)image + log_modes_offset, recorder->summary_count, group);
    return check_sanitizer_result(
               session,
               sanitizerMemcpyHostToDeviceAsync(memory, image, upload_bytes, launch->hStream),
               "set up a log") &&
           check_sanitizer_result(session,
                                  sanitizerMemset(memory + summaries_offset, 0,
                                                  accesses_offset - summaries_offset,
                                                  launch->hStream),
                                  "clear a log");
}

struct launch_recorder *recorder_start(struct injection_session *session,
                                       const Sanitizer_LaunchData *launch, struct log_record record,
                                       struct byte_span parameters,
                                       const struct planned_kernel *kernel,
                                       const struct planned_group *group,
                                       struct graph_membership graph)
{
    const uint64_t block_count =
        (uint64_t)launch->gridDim_x * launch->gridDim_y * launch->gridDim_z;
    struct arena *arena = arena_new();
    struct launch_recorder *recorder = ARENA_NEW(arena, struct launch_recorder, 1);
    uint64_t code_bytes;
    struct patch_state state = {
        .grid_id = graph.is_node ? launch->gridId : ANY_GRID,
        .grid = { launch->gridDim_x, launch->gridDim_y, launch->gridDim_z },
        .sibling = graph.sibling ? (void *)graph.sibling->device_memory : nullptr,
        .instruction_count = kernel->plan.instruction_count,
        .logs_clocks = kernel->plan.logs_clocks,
        .uses_work_counter = kernel->plan.uses_work_counter,
        .summary_stride = compute_summary_stride(block_count),
        .block_warp_count = (uint32_t)divide_round_up(
            (int64_t)launch->blockDim_x * launch->blockDim_y * launch->blockDim_z, WARP_LANES),
        .sm_lock_timeout_ns = group->plan.sm_lock_timeout_ns,
        .blocks_per_slice = (uint32_t)divide_round_up((int64_t)block_count, GRID_SLICE_COUNT),
        .prefix_event_count = group->plan.prefix_event_count,
        .log_capacity_words = group->plan.log_capacity_words,
        .access_budget = group->plan.access_budget,
        .dedup_mask = (16U << floor_log2(group->plan.access_budget | 1)) - 1,
    };

    const uint32_t warp_count = count_summaries(block_count) * state.block_warp_count;
    *recorder = (struct launch_recorder){
        .arena = arena,
        .context = launch->context,
        .module = launch->module,
        .kernel = kernel,
        .summary_count = count_summaries(block_count),
        .warp_summary_count = kernel->plan.summarizes_warps && state.log_capacity_words &&
                                      warp_count <= MAX_WARP_SUMMARIES
                                  ? warp_count
                                  : 0,
        .record = record,
        .parts[PART_PARAMETERS] = { arena_copy(arena, parameters.data, parameters.size, 1),
                                    parameters.size },
    };
    if (check_sanitizer_result(session,
                               sanitizerGetFunctionPcAndSize(launch->module, launch->functionName,
                                                             &state.code_start, &code_bytes),
                               "find a kernel's code") &&
        prepare_device_memory(session, recorder, launch, state, kernel, group) &&
        check_sanitizer_result(session,
                               sanitizerSetLaunchCallbackData(launch->hLaunch, launch->function,
                                                              launch->hStream,
                                                              recorder->device_memory),
                               "hand a launch its log"))
        return recorder;
    arena_free(arena);
    return nullptr;
}

void recorder_skip_launch(const Sanitizer_LaunchData *launch, struct graph_membership graph)
{
    sanitizerSetLaunchCallbackData(launch->hLaunch, launch->function, launch->hStream,
                                   graph.sibling ? graph.sibling->device_memory : nullptr);
}

/* The Sanitizer copies in the current context, and does not support green contexts. */
static bool copy_to_host(const struct launch_recorder *recorder, void *target, void *source,
                         size_t bytes)
{
    if (bytes == 0)
        return true;
    if (cuCtxPushCurrent(recorder->context) != CUDA_SUCCESS)
        return false;

    const SanitizerResult result = sanitizerMemcpyDeviceToHost(target, source, bytes, nullptr);
    return cuCtxPopCurrent(nullptr) == CUDA_SUCCESS && result == SANITIZER_SUCCESS;
}

static bool download_part(struct launch_recorder *recorder, enum log_part part, void *source,
                          size_t bytes)
{
    void *copy = arena_alloc(recorder->arena, bytes, 1);

    recorder->parts[part] = (struct byte_span){ copy, bytes };
    return copy_to_host(recorder, copy, source, bytes);
}

static void keep_sampled_accesses(struct byte_span *part, uint32_t shift)
{
    struct raw_sector_access *accesses = (struct raw_sector_access *)part->data;
    size_t kept_count = 0;

    for (size_t i = 0; i < part->size / sizeof *accesses; i++)
        if (line_is_sampled(accesses[i].sector * SECTOR_BYTES / LINE_BYTES, shift))
            accesses[kept_count++] = accesses[i];
    part->size = kept_count * sizeof *accesses;
}

static void write_warp_summaries(struct injection_session *session,
                                 const struct launch_recorder *recorder,
                                 const struct warp_counters *counters)
{
    const uint32_t count = recorder->warp_summary_count;
    struct warp_summary *summaries = ARENA_NEW(recorder->arena, struct warp_summary, count);

    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lifetime_cycles = counters[i].end_clock - counters[i].start_clock;
        const uint32_t patch_cycles = (uint32_t)(counters[i].event_count_and_patch_cycles >> 32);

        /* The lane groups of a diverged warp may be in the patch at the same time. */
        summaries[i] =
            (struct warp_summary){ (uint32_t)counters[i].event_count_and_patch_cycles,
                                   lifetime_cycles - MIN(patch_cycles, lifetime_cycles) };
    }
    if (count)
        WRITE_RECORD(session->file, RECORD_WARP_SUMMARIES,
                     { summaries, count * sizeof *summaries });
}

void recorder_finish(struct injection_session *session, struct launch_recorder *recorder,
                     Sanitizer_StreamHandle stream)
{
    struct log_record *record = &recorder->record;
    struct warp_counters *warp_counters =
        ARENA_NEW(recorder->arena, struct warp_counters, recorder->warp_summary_count);
    struct patch_state state;

    if (check_sanitizer_result(session, sanitizerStreamSynchronize(stream),
                               "run a patched kernel") &&
        copy_to_host(recorder, &state, recorder->device_memory, sizeof state) &&
        download_part(recorder, PART_SUMMARIES, state.summaries,
                      recorder->summary_count * sizeof *state.summaries) &&
        copy_to_host(recorder, warp_counters, state.warp_counters,
                     recorder->warp_summary_count * sizeof *warp_counters) &&
        download_part(recorder, PART_ACCESSES, state.accesses,
                      state.access_count * sizeof *state.accesses) &&
        download_part(recorder, PART_EVENTS, state.log,
                      MIN(state.log_used_words, state.log_capacity_words) * sizeof *state.log)) {
        struct byte_span parts[1 + PART_COUNT] = { OBJECT_SPAN(*record) };

        recorder->parts[PART_CONSTANTS] = read_constants(recorder);
        keep_sampled_accesses(&recorder->parts[PART_ACCESSES], state.sample_shift);
        record->elapsed_cycles = state.elapsed_cycles;
        record->elapsed_ns = state.elapsed_ns;
        record->external_event_count = state.external_event_count;
        record->sample_shift = state.sample_shift;
        record->has_overflowed = state.log_used_words > state.log_capacity_words;
        for (int part = 0; part < PART_COUNT; part++) {
            parts[1 + part] = recorder->parts[part];
            record->part_bytes[part] = recorder->parts[part].size;
        }
        record_file_write(session->file, RECORD_LOG, parts, COUNT_OF(parts));
        write_warp_summaries(session, recorder, warp_counters);
    } else {
        session_report_failure(session, "cannot read a log from the card");
    }
    sanitizerFree(recorder->context, recorder->device_memory);
    arena_free(recorder->arena);
}
