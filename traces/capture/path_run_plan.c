#include "traces/capture/path_run_plan.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/reconstruct/block_similarity.h"

/* PROGRAM_* budgets are divided equally among the launch groups, and clamped to the MIN_GROUP_* and
 * MAX_GROUP_* limits. */
enum {
    PROGRAM_WORDS = 12 << 20,
    MIN_GROUP_WORDS = 128 << 10,
    MAX_GROUP_WORDS = 4 << 20,
    LOG_CAPACITY_WORDS = 64 << 20,
    PROGRAM_ACCESSES = 256 << 10,
    MIN_GROUP_ACCESSES = 1 << 10,
    MAX_GROUP_ACCESSES = 32 << 10,
    PROGRAM_VARIANTS = 64,
    MIN_GROUP_VARIANTS = 2,
    MAX_GROUP_VARIANTS = 8,
    PROGRAM_SUMMARY_ONLY_LAUNCHES = 64,
    MAX_GROUP_SUMMARY_ONLY_LAUNCHES = 8,

    MIN_FULL_BLOCKS = 6,
    MAX_FULL_BLOCKS = 512,
    MAX_PREFIX_BLOCKS = 4096,
    PREFIX_EVENTS_PER_WARP = 12,
    MAX_WORDS_PER_SM_CYCLE = 8, /* approximate peak logging rate of a kernel */
    MAX_COMMON_HASHES = 16,
    MIN_SM_LOCK_TIMEOUT_NS = 10000000,
};

struct path_run_planner {
    struct arena *arena;
    const struct timed_run *timing_run;
    FILE **files; /* for each process */
    uint64_t *group_counts;
};

typedef VEC(uint32_t) block_list;

static uint32_t compute_group_budget(const struct timed_run *timing_run, uint32_t program_budget,
                                     uint32_t min_budget, uint32_t max_budget)
{
    return MIN(MAX((uint32_t)(program_budget / timing_run->groups.count), min_budget), max_budget);
}

/* Whether the blocks' work may depend on the order in which they run. */
static bool depends_on_block_order(const struct sass_function *sass)
{
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        if (sass->code[i].is_in_path_slice && sass->trace_code[i].op == OP_ATOMIC)
            return true;
    return sass->has_spin_loops || sass->has_sync_ops;
}

static void plan_kernel(struct path_run_planner *planner, FILE *file,
                        const struct device_function *function)
{
    const struct sass_function *sass = function->sass;
    /* A warp that polls measures other blocks' work. With warp summaries, CUB's look-back also
     * makes an illegal access on an H100. */
    const bool summarizes_warps = sass->has_loops && !sass->has_sync_ops && !sass->has_spin_loops;
    struct kernel_plan plan = { .id = function->id,
                                .cubin_hash = function->cubin_hash,
                                .instruction_count = sass->instruction_count,
                                .logs_clocks = sass->needs_clocks,
                                .summarizes_warps = summarizes_warps,
                                .locks_sms = sass->has_unlogged_loops && !sass->needs_clocks &&
                                             !depends_on_block_order(sass) };
    uint8_t *logs_values = ARENA_NEW(planner->arena, uint8_t, sass->instruction_count);

    for (uint32_t i = 0; i < sass->instruction_count; i++) {
        logs_values[i] = (sass->code[i].is_in_path_slice && sass->code[i].operation == SASS_LOAD) ||
                         sass_is_work_counter(sass, i);
        plan.uses_work_counter |= sass_is_work_counter(sass, i);
        plan.is_data_dependent |= logs_values[i];
    }
    WRITE_RECORD(file, RECORD_PLAN_KERNEL, OBJECT_SPAN(plan),
                 { logs_values, sass->instruction_count });
    VEC_FOR_EACH (symbol, &function->cubin->symbols)
        if (sass->needs_user_constants && symbol->bytes &&
            strcmp(symbol->section_name, USER_CONSTANTS_SECTION) == 0)
            WRITE_RECORD(file, RECORD_PLAN_CONSTANT,
                         OBJECT_SPAN(((struct constant_plan){ symbol->offset, symbol->bytes })),
                         span_from_string(symbol->name));
}

static bool planner_open(struct path_run_planner *planner, const char *directory, int run_number,
                         const struct timed_run *timing_run, struct error *err)
{
    struct arena *arena = arena_new();

    *planner =
        (struct path_run_planner){ arena, timing_run,
                                   ARENA_NEW(arena, FILE *, timing_run->processes.count),
                                   ARENA_NEW(arena, uint64_t, timing_run->processes.count) };
    for (size_t process = 0; process < timing_run->processes.count; process++) {
        const char *path =
            arena_printf(arena, "%s/plan-%d-%zu.rec", directory, run_number, process);

        planner->files[process] = fopen(path, "we");
        if (!planner->files[process])
            return error_set(err, "%s: %s", path, strerror(errno));
    }
    return true;
}

static void plan_all_kernels(struct path_run_planner *planner,
                             const struct module_table *module_table)
{
    for (size_t process = 0; process < planner->timing_run->processes.count; process++)
        VEC_FOR_EACH (function, &module_table->functions)
            if (!device_function_is_opaque(function))
                plan_kernel(planner, planner->files[process], function);
}

static bool planner_close(struct path_run_planner *planner, bool ok, struct error *err)
{
    for (size_t process = 0;
         process < planner->timing_run->processes.count && planner->files[process]; process++)
        if (!record_file_finish(planner->files[process]) && ok)
            ok = error_set(err, "cannot write the plan of a path run: %s", strerror(errno));
    arena_free(planner->arena);
    return ok;
}

/* Returns the group's index within its process. */
static uint64_t write_group(struct path_run_planner *planner, uint32_t process,
                            struct group_plan plan, const block_list *blocks)
{
    WRITE_RECORD(planner->files[process], RECORD_PLAN_GROUP, OBJECT_SPAN(plan),
                 { blocks->items, blocks->count * sizeof *blocks->items });
    return planner->group_counts[process]++;
}

static void write_launch(struct path_run_planner *planner, const struct timed_work *work,
                         uint64_t group_index)
{
    const struct launch_plan plan = { work->id, work_get_duration_ns(work), group_index };

    WRITE_RECORD(planner->files[work->process_index], RECORD_PLAN_LAUNCH, OBJECT_SPAN(plan),
                 span_from_string(work->name));
}

/* The first and the last block, then a jittered golden-ratio sequence: every prefix of the list is
 * spread evenly over the grid and does not alias with the grid's rows. */
static block_list sample_blocks_evenly(struct arena *arena, uint32_t summary_count,
                                       uint32_t sample_count)
{
    block_list blocks = {};
    struct hash_map selected = {};

    for (uint64_t i = 0; blocks.count < sample_count; i++) {
        const double position =
            (double)((i * 0x9e3779b97f4a7c15U + (hash_add(i, 0) >> floor_log2(i + 1) >> 2)) >> 11) *
            0x1p-53;
        const uint32_t block =
            i < 2 ? (uint32_t)i * (summary_count - 1) : (uint32_t)(position * summary_count);

        if (++*hash_map_get_or_insert(arena, &selected, block) == 1)
            VEC_PUSH(arena, &blocks, block);
    }
    return blocks;
}

/* A block owns its SM for at most the launch's duration, plus the time of some events. */
static uint64_t compute_sm_lock_timeout_ns(const struct timed_work *work)
{
    return 4 * work_get_duration_ns(work) + MIN_SM_LOCK_TIMEOUT_NS;
}

static uint64_t plan_group(struct path_run_planner *planner, const struct timed_group *group)
{
    const struct timed_run *timing_run = planner->timing_run;
    const double block_count = (double)work_count_blocks(group->first_launch);
    const uint32_t summary_count = count_summaries(work_count_blocks(group->first_launch));
    const double sm_cycles = (double)group->median_ns * timing_run->device.clock_khz * 1e-6 *
                             MIN(block_count, (double)timing_run->device.granted_sm_count);
    const double block_words =
        MAX(MAX_WORDS_PER_SM_CYCLE * sm_cycles / block_count,
            (double)EVENT_MAX_WORDS * work_count_block_warps(group->first_launch));
    const uint32_t word_budget =
        compute_group_budget(timing_run, PROGRAM_WORDS, MIN_GROUP_WORDS, MAX_GROUP_WORDS);
    struct group_plan plan = {
        .max_variant_count = compute_group_budget(timing_run, PROGRAM_VARIANTS, MIN_GROUP_VARIANTS,
                                                  MAX_GROUP_VARIANTS),
        .max_summary_only_count = compute_group_budget(timing_run, PROGRAM_SUMMARY_ONLY_LAUNCHES, 0,
                                                       MAX_GROUP_SUMMARY_ONLY_LAUNCHES),
        .access_budget = compute_group_budget(timing_run, PROGRAM_ACCESSES, MIN_GROUP_ACCESSES,
                                              MAX_GROUP_ACCESSES),
        .full_block_count = (uint32_t)MIN(
            MIN(MAX(word_budget / block_words, (double)MIN_FULL_BLOCKS), (double)MAX_FULL_BLOCKS),
            (double)summary_count),
        .prefix_event_count = PREFIX_EVENTS_PER_WARP * work_count_block_warps(group->first_launch),
        .sm_lock_timeout_ns = compute_sm_lock_timeout_ns(group->first_launch),
    };

    /* Blocks with few events may still differ widely, and logging a prefix of many is cheap. */
    plan.prefix_block_count =
        MIN(MIN(word_budget / (plan.prefix_event_count * 16), (uint32_t)MAX_PREFIX_BLOCKS),
            summary_count - plan.full_block_count);
    plan.log_capacity_words = (uint64_t)MIN(4 * plan.full_block_count * block_words +
                                                (double)plan.prefix_block_count *
                                                    plan.prefix_event_count * EVENT_MAX_WORDS,
                                            (double)LOG_CAPACITY_WORDS);

    const block_list sampled_blocks = sample_blocks_evenly(
        planner->arena, summary_count, plan.full_block_count + plan.prefix_block_count);
    return write_group(planner, group->first_launch->process_index, plan, &sampled_blocks);
}

bool plan_first_run(const char *directory, const struct timed_run *timing_run,
                    const struct module_table *module_table, struct error *err)
{
    struct path_run_planner planner;
    const bool ok = planner_open(&planner, directory, PATH_RUN_FIRST, timing_run, err);
    uint64_t *group_indices = ARENA_NEW(planner.arena, uint64_t, timing_run->groups.count);

    if (ok)
        plan_all_kernels(&planner, module_table);
    for (size_t i = 0; ok && i < timing_run->groups.count; i++)
        group_indices[i] = plan_group(&planner, &timing_run->groups.items[i]);
    VEC_FOR_EACH (work, &timing_run->work_items)
        if (ok && work->record.kind == NODE_LAUNCH)
            write_launch(&planner, work,
                         work->is_excluded ? UINT64_MAX : group_indices[work->group_index]);
    return planner_close(&planner, ok, err);
}

/* The first candidate that is launched with the group's shape and shared memory size is logged. */
static void plan_substitutes(struct path_run_planner *planner,
                             const struct module_table *module_table,
                             const struct timed_group *group)
{
    const struct timed_work *work = group->first_launch;
    FILE *file = planner->files[work->process_index];
    struct substitute_plan plan = { .id = work->id,
                                    .group_index = plan_group(planner, group),
                                    .dynamic_shared_bytes = work->detail.dynamic_shared_bytes };

    memcpy(plan.grid, work->record.grid, sizeof plan.grid);
    memcpy(plan.block, work->record.block, sizeof plan.block);
    for (const struct device_function *function = module_table_find_candidate(module_table, work);
         function; function = module_table_find_next_candidate(module_table, function, work)) {
        const struct byte_span code =
            cubin_get_code(planner->arena, function->cubin, function->name);

        plan.kernel_id = function->id;
        plan_kernel(planner, file, function);
        WRITE_RECORD(
            file, RECORD_PLAN_CODE,
            OBJECT_SPAN(((struct code_plan){ hash_bytes(0, code.data, code.size), code.size })));
        WRITE_RECORD(file, RECORD_PLAN_SUBSTITUTE, OBJECT_SPAN(plan));
    }
}

bool plan_recovery_run(const char *directory, int run_number, const struct capture_records *records,
                       const struct coverage_gaps *gaps, struct error *err)
{
    struct path_run_planner planner;
    const bool ok = planner_open(&planner, directory, run_number, &records->timing_run, err);

    for (size_t i = 0; ok && i < gaps->groups.count; i++)
        plan_substitutes(&planner, &records->module_table, gaps->groups.items[i]);
    return planner_close(&planner, ok, err);
}

struct block_selection {
    struct arena *arena;
    block_list blocks;
    struct hash_map selected_block_set;
    double event_count, max_event_count;
};

static void select_block(struct block_selection *selection, const struct block_features *block)
{
    if ((selection->blocks.count > 0 &&
         selection->event_count + block->event_count > selection->max_event_count) ||
        ++*hash_map_get_or_insert(selection->arena, &selection->selected_block_set,
                                  block->summary_index) > 1)
        return;
    selection->event_count += block->event_count;
    VEC_PUSH(selection->arena, &selection->blocks, block->summary_index);
}

/* Selects the extreme blocks, one block per common event hash, and blocks at equally spaced
 * quantiles of the block count and of the cumulative event count. */
static void select_blocks_by_work(struct block_selection *selection, const struct sorted_log *log,
                                  double event_budget)
{
    struct block_features *sorted =
        arena_copy(selection->arena, log->features, log->summary_count, sizeof *sorted);
    const struct hash_map hash_counts = similarity_count_hashes(selection->arena, log);
    const struct block_features *slowest = log->features;
    struct hash_map common_hashes = {};
    double total_events = 0;
    double sum_of_squares = 0;

    qsort(sorted, log->summary_count, sizeof *sorted, compare_by_event_count);
    select_block(selection, &sorted[log->summary_count - 1]);
    for (const struct block_features *block = log->features;
         block < log->features + log->summary_count; block++) {
        total_events += block->event_count;
        sum_of_squares += (double)block->event_count * block->event_count;
        slowest = block->lane_cycles > slowest->lane_cycles ? block : slowest;
        if (hash_map_get(&hash_counts, block->event_hash) * MAX_COMMON_HASHES >=
                log->summary_count &&
            ++*hash_map_get_or_insert(selection->arena, &common_hashes, block->event_hash) == 1)
            select_block(selection, block);
    }
    select_block(selection, slowest);
    select_block(selection, &sorted[0]);

    const double quantile_count =
        MIN(MAX(event_budget / (total_events / log->summary_count + sum_of_squares / total_events),
                (double)MIN_FULL_BLOCKS),
            MAX_FULL_BLOCKS / 2.0);
    double cumulative_events = 0;
    for (uint32_t i = 0; i < log->summary_count; i++) {
        if (lround(cumulative_events / total_events * quantile_count) !=
                lround((cumulative_events + sorted[i].event_count) / total_events *
                       quantile_count) ||
            lround(i * quantile_count / log->summary_count) !=
                lround((i + 1) * quantile_count / log->summary_count))
            select_block(selection, &sorted[i]);
        cumulative_events += sorted[i].event_count;
    }
}

/* Returns the group index if the launch needs a refinement log, otherwise UINT64_MAX. */
static uint64_t plan_refinement_group(struct path_run_planner *planner,
                                      const struct timed_work *work, const struct launch_log *log,
                                      uint32_t instruction_count)
{
    struct block_selection selection = { .arena = arena_new() };
    const struct sorted_log sorted = launch_log_sort(selection.arena, log, work, instruction_count);
    uint64_t group_index = UINT64_MAX;

    if (sorted.summary_count > (sorted.blocks.count > 0) && sorted.features[0].event_count > 0 &&
        !similarity_is_sample_representative(selection.arena, &sorted)) {
        /* Half of the log is reserved, in case the selected blocks' events are longer. */
        selection.max_event_count = LOG_CAPACITY_WORDS / 2.0 / sorted.words_per_event;
        select_blocks_by_work(&selection, &sorted,
                              compute_group_budget(planner->timing_run, PROGRAM_WORDS,
                                                   MIN_GROUP_WORDS, MAX_GROUP_WORDS) /
                                  sorted.words_per_event);

        const struct group_plan plan = {
            .log_capacity_words = (uint64_t)MIN(2 * selection.event_count * EVENT_MAX_WORDS,
                                                (double)LOG_CAPACITY_WORDS),
            .max_variant_count = 1,
            .full_block_count = (uint32_t)selection.blocks.count,
            .sm_lock_timeout_ns = compute_sm_lock_timeout_ns(work),
        };
        group_index = write_group(planner, work->process_index, plan, &selection.blocks);
    }
    arena_free(selection.arena);
    return group_index;
}

typedef VEC(const struct launch_log *) log_list;

/* A summary-only launch needs no event log if it is equivalent to an earlier launch. */
static bool add_log_if_distinct(struct arena *arena, log_list *distinct_logs,
                                const struct launch_log *log)
{
    VEC_FOR_EACH (other, distinct_logs)
        if (!launch_log_has_events(log) && launch_logs_are_equivalent(*other, log))
            return false;
    VEC_PUSH(arena, distinct_logs, log);
    return true;
}

bool plan_refinement_run(const char *directory, const struct timed_run *timing_run,
                         const struct module_table *module_table, const struct path_run *first_run,
                         bool *is_needed, struct error *err)
{
    struct path_run_planner planner;
    const bool ok = planner_open(&planner, directory, PATH_RUN_REFINEMENT, timing_run, err);
    log_list *distinct_logs = ARENA_NEW(planner.arena, log_list, timing_run->groups.count);

    *is_needed = false;
    if (ok)
        plan_all_kernels(&planner, module_table);
    VEC_FOR_EACH (work, &timing_run->work_items) {
        if (!ok || work->record.kind != NODE_LAUNCH)
            continue;

        const struct path_run_launch *launch = path_run_find_launch(first_run, work);
        const struct device_function *function =
            launch && launch->log && !work->is_excluded
                ? module_table_find_function(module_table, launch->log->record.cubin_hash,
                                             work->name)
                : nullptr;
        const uint64_t group_index =
            function && add_log_if_distinct(planner.arena, &distinct_logs[work->group_index],
                                            launch->log)
                ? plan_refinement_group(&planner, work, launch->log,
                                        function->sass->instruction_count)
                : UINT64_MAX;
        *is_needed |= group_index != UINT64_MAX;
        write_launch(&planner, work, group_index);
    }
    return planner_close(&planner, ok, err);
}
