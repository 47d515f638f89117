#include "traces/capture/reconstruct/block_classes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/postprocess/persistent_launches.h"
#include "traces/capture/reconstruct/block_similarity.h"
#include "traces/capture/reconstruct/derived_classes.h"
#include "traces/capture/reconstruct/mbarrier_prepass.h"
#include "traces/capture/reconstruct/path_reconstruction.h"
#include "traces/locality/reuse_profile.h"
#include "traces/sass/analysis/control_flow.h"

enum {
    MIN_RECONSTRUCTED_BLOCKS = 4,
    MAX_PRIORITY_HASHES = 32,
    /* All blocks with one event hash are assumed equivalent once EQUIVALENCE_BLOCK_COUNT of them
     * have the same class, and EQUIVALENCE_INSTRUCTION_COUNT instructions have been
     * reconstructed. */
    EQUIVALENCE_BLOCK_COUNT = 12,
    EQUIVALENCE_INSTRUCTION_COUNT = 300000,
    MAX_REFINEMENT_ROUNDS = 8,
};

/* The fraction of the budget that uniform sampling uses before refinement starts. */
static constexpr double UNIFORM_BUDGET_FRACTION = 0.25;
/* A round refines the regions whose contrast exceeds this fraction of the max contrast. */
static constexpr double MIN_CONTRAST_FRACTION = 0.1;
/* The steps of derived paths, in addition to step_budget and as a fraction of it. */
static constexpr double DERIVED_STEP_FRACTION = 0.25;

struct class_search {
    struct arena *arena, *scratch;
    const struct block_classes_input *input;
    struct block_classes *classes;
    struct sorted_log log;
    struct launch_inputs *launch_inputs;
    struct path_reconstructor *reconstructor;
    struct mbarrier_prepass prepass; /* all 0 for code with no sync ops */
    struct reuse_profiler *profiler;
    struct path_builder builder;
    struct hash_map hash_counts, logged_counts;
    struct hash_map visit_counts; /* by summary index; absent if the block has not been sampled */
    /* By event hash: the samples with the first sample's class, or UINT64_MAX once any differs. */
    struct hash_map equivalent_counts;
    struct hash_map first_class_by_hash; /* event hash -> class + 1 */
    struct block_class_table class_table;
    VEC(uint32_t) sampled_class_indices;
    VEC(struct block_features) sampled_blocks;
    VEC(double) sampled_instruction_counts;
    struct lock_span lock_span;
    double instruction_count, step_count;
    double budget_fraction; /* of the budget, that may be spent so far */
};

static struct constant_bank make_constant_bank(struct byte_span span)
{
    return (struct constant_bank){ span.data, span.size };
}

static struct launch_inputs *create_launch_inputs(struct arena *arena,
                                                  const struct block_classes_input *input)
{
    struct launch_inputs *inputs = ARENA_NEW(arena, struct launch_inputs, 1);

    memcpy(inputs->grid, input->work->record.grid, sizeof inputs->grid);
    memcpy(inputs->block, input->work->record.block, sizeof inputs->block);
    memcpy(inputs->cluster, input->work->detail.cluster, sizeof inputs->cluster);
    inputs->parameters = make_constant_bank(input->log->parts[PART_PARAMETERS]);
    inputs->banks[COMPILER_CONSTANT_BANK] = make_constant_bank(cubin_find_section(
        input->function->cubin,
        arena_printf(arena, ".nv.constant%d.%s", COMPILER_CONSTANT_BANK, input->function->name)));
    inputs->banks[USER_CONSTANT_BANK] = make_constant_bank(input->log->parts[PART_CONSTANTS]);
    return inputs;
}

static void record_request(void *profiler, uint32_t warp, uint32_t instruction,
                           enum memory_space space, uint32_t lanes, const uint64_t *addresses)
{
    reuse_profiler_add_request(profiler, warp, instruction, space, lanes, addresses);
}

static uint32_t reconstruct_warp_path(struct class_search *search, const struct logged_block *block,
                                      uint32_t warp)
{
    struct block_classes *classes = search->classes;
    struct reconstruction_totals totals = {};

    reconstruct_warp(search->reconstructor,
                     block->features.summary_index *
                         compute_summary_stride(work_count_blocks(search->input->work)),
                     warp, &block->warps[warp], &search->builder, &totals);
    /* If the log overflowed, a loop that depends on loaded values ends early, so the path is
     * repeated to match the block's event count. Warps that synchronize at mbarriers cannot be
     * extended independently. */
    if (!logged_block_is_complete(block) && !search->prepass.reconstructor) {
        const double repeat_count = (double)block->features.event_count /
                                    work_count_block_warps(search->input->work) /
                                    MAX(totals.access_count, 1.0);

        path_builder_repeat_all(&search->builder,
                                (uint32_t)MIN(round(repeat_count), (double)UINT32_MAX));
    }
    classes->launch.has_inferred_trip_counts |= totals.is_inferred;
    classes->logged_bytes += totals.global_bytes;
    lock_span_merge(&search->lock_span, totals.lock_span);
    classes->resync_count += totals.resync_count;
    search->instruction_count += totals.instruction_count;

    const struct warp_path path = path_builder_finish(&search->builder);
    const size_t previous_path_count = classes->path_table.paths.count;
    const uint32_t index = path_table_add(search->arena, &classes->path_table, path);
    search->step_count +=
        1 + (classes->path_table.paths.count > previous_path_count ? path.step_count : 0);
    return index;
}

static uint32_t reconstruct_block(struct class_search *search, const struct logged_block *block)
{
    const uint32_t warp_count = work_count_block_warps(search->input->work);
    const uint32_t hash = block->features.event_hash;
    uint32_t *paths = ARENA_NEW(search->scratch, uint32_t, warp_count);

    if (search->prepass.reconstructor) {
        mbarrier_prepass_run(&search->prepass, block);
        search->classes->unknown_sync_op_count += search->prepass.sync_ops->unknown_op_count;
        bulk_copies_add_block(&search->classes->bulk_copies, search->prepass.sync_ops,
                              &search->launch_inputs->parameters,
                              search->input->function->sass->trace_code);
    }
    reuse_profiler_begin_block(
        search->profiler,
        (double)hash_map_get(&search->hash_counts, hash) /
            (double)MIN(hash_map_get(&search->logged_counts, hash), EQUIVALENCE_BLOCK_COUNT));
    for (uint32_t warp = 0; warp < warp_count; warp++)
        paths[warp] = reconstruct_warp_path(search, block, warp);
    reuse_profiler_end_block(search->profiler);
    return block_class_table_add(search->arena, &search->class_table, paths, warp_count);
}

static void sample_block(struct class_search *search, const struct logged_block *block)
{
    const struct block_classes_input *input = search->input;
    const uint32_t hash = block->features.event_hash;
    const uint64_t equivalent_count = hash_map_get(&search->equivalent_counts, hash);
    const double spent_fraction = MAX(search->instruction_count / input->instruction_budget,
                                      search->step_count / input->step_budget);

    if (spent_fraction >= (search->sampled_blocks.count < MIN_RECONSTRUCTED_BLOCKS
                               ? MIN_RECONSTRUCTED_BLOCKS
                               : search->budget_fraction) ||
        (equivalent_count >= EQUIVALENCE_BLOCK_COUNT && equivalent_count != UINT64_MAX &&
         search->instruction_count >= EQUIVALENCE_INSTRUCTION_COUNT) ||
        ++*hash_map_get_or_insert(search->scratch, &search->visit_counts,
                                  block->features.summary_index) > 1)
        return;

    const double previous_instruction_count = search->instruction_count;
    const uint32_t class = reconstruct_block(search, block);
    uint64_t *first_class =
        hash_map_get_or_insert(search->scratch, &search->first_class_by_hash, hash);
    *first_class = *first_class ? *first_class : class + 1ULL;
    *hash_map_get_or_insert(search->scratch, &search->equivalent_counts, hash) =
        *first_class == class + 1ULL && equivalent_count != UINT64_MAX ? equivalent_count + 1
                                                                       : UINT64_MAX;
    VEC_PUSH(search->scratch, &search->sampled_blocks, block->features);
    VEC_PUSH(search->scratch, &search->sampled_class_indices, class);
    VEC_PUSH(search->scratch, &search->sampled_instruction_counts,
             search->instruction_count - previous_instruction_count);
}

/* Samples the median, heaviest, lightest and slowest blocks, then one block of each frequent event
 * hash, then the midpoints of successively halved intervals. */
static void sample_uniformly(struct class_search *search, double budget_fraction)
{
    const struct logged_block *blocks = search->log.blocks.items;
    const size_t count = search->log.blocks.count;
    const struct logged_block *slowest = blocks;
    int hash_count = 0;

    search->budget_fraction = budget_fraction;
    for (size_t i = 0; i < count; i++)
        slowest =
            blocks[i].features.lane_cycles > slowest->features.lane_cycles ? &blocks[i] : slowest;
    sample_block(search, &blocks[count / 2]);
    sample_block(search, &blocks[count - 1]);
    sample_block(search, &blocks[0]);
    sample_block(search, slowest);
    for (size_t i = count; i-- > 0 && hash_count < MAX_PRIORITY_HASHES;)
        if (hash_map_get(&search->hash_counts, blocks[i].features.event_hash) >
                MAX(search->log.summary_count / 1024, 1U) &&
            !hash_map_get(&search->first_class_by_hash, blocks[i].features.event_hash)) {
            sample_block(search, &blocks[i]);
            hash_count++;
        }
    for (size_t interval_count = 4; interval_count < 4 * count; interval_count *= 2)
        /* A step that is coprime to interval_count visits every interval, in a scattered order in
         * case the budget runs out. */
        for (size_t i = 0, step = (size_t)(0.618 * (double)interval_count / 2) | 1;
             i < interval_count / 2; i++)
            sample_block(
                search,
                &blocks[(2 * (i * step % (interval_count / 2)) + 1) * count / interval_count]);
}

/* Sets each sample's contrast: the max difference in instruction count to a sample that has the
 * same event hash and an adjacent region. Returns the max contrast. */
static double compute_neighbour_differences(const struct class_search *search,
                                            struct voronoi_regions regions, double *contrasts)
{
    double max_contrast = 0;

    for (uint32_t index = 0; index < search->log.summary_count; index++) {
        const uint32_t own = regions.nearest_sample_indices[index];
        uint32_t neighbours[MAX_NEIGHBOURS];

        for (int i = similarity_list_neighbours(&search->log, index, neighbours); i-- > 0;) {
            const uint32_t other = regions.nearest_sample_indices[neighbours[i]];

            if (search->sampled_blocks.items[own].event_hash ==
                search->sampled_blocks.items[other].event_hash)
                contrasts[own] =
                    MAX(contrasts[own], fabs(search->sampled_instruction_counts.items[own] -
                                             search->sampled_instruction_counts.items[other]));
        }
        max_contrast = MAX(max_contrast, contrasts[own]);
    }
    return max_contrast;
}

/* Where unlogged work varies across the grid, samples one more block in each region: the farthest
 * from all samples. Returns whether there is any such variation. */
static bool refine_region_borders(struct class_search *search)
{
    struct arena *arena = arena_new();
    const uint32_t count = (uint32_t)search->sampled_blocks.count;
    const struct voronoi_regions regions =
        similarity_compute_regions(arena, &search->log, search->sampled_blocks.items, count);
    const struct logged_block **farthest = ARENA_NEW(arena, const struct logged_block *, count);
    double *contrasts = ARENA_NEW(arena, double, count);
    const double max_contrast = compute_neighbour_differences(search, regions, contrasts);

    VEC_FOR_EACH (block, &search->log.blocks) {
        const struct logged_block **best =
            &farthest[regions.nearest_sample_indices[block->features.summary_index]];

        if (!*best || regions.distances[block->features.summary_index] >
                          regions.distances[(*best)->features.summary_index])
            *best = block;
    }
    search->budget_fraction = 1;
    for (uint32_t i = 0; i < count; i++)
        if (contrasts[i] > MIN_CONTRAST_FRACTION * max_contrast)
            sample_block(search, farthest[i]);
    arena_free(arena);
    return max_contrast > 0;
}

/* The events and cycles of a warp that polls include its waits. */
static bool can_estimate_work(const struct class_search *search)
{
    return search->log.warp_summaries && !search->input->function->sass->has_spin_loops &&
           logged_block_is_complete(search->log.blocks.items);
}

static void sample_blocks(struct class_search *search)
{
    /* Extra samples at the borders would bias the work estimates. A kernel that needs clocks shares
     * SMs in the path run, so its estimates are too noisy to replace them. */
    const bool refines_borders =
        !can_estimate_work(search) || search->input->function->sass->needs_clocks;

    VEC_FOR_EACH (block, &search->log.blocks)
        ++*hash_map_get_or_insert(search->scratch, &search->logged_counts,
                                  block->features.event_hash);
    sample_uniformly(search, UNIFORM_BUDGET_FRACTION);
    for (int round = 0;
         refines_borders && round < MAX_REFINEMENT_ROUNDS && refine_region_borders(search); round++)
        ;
    sample_uniformly(search, 1);
}

/* Keeps the blocks with complete logs, sorted by event count. If there are none, keeps the block
 * with the longest log. */
static void keep_usable_blocks(struct sorted_log *log)
{
    struct logged_block longest = log->blocks.items[0];
    size_t kept_count = 0;

    VEC_FOR_EACH (block, &log->blocks) {
        longest = block->logged_event_count > longest.logged_event_count ? *block : longest;
        if (logged_block_is_complete(block))
            log->blocks.items[kept_count++] = *block;
    }
    if (kept_count == 0)
        log->blocks.items[kept_count++] = longest;
    log->blocks.count = kept_count;
    qsort(log->blocks.items, kept_count, sizeof *log->blocks.items, compare_by_event_count);
}

static void assign_classes(struct class_search *search, struct launch *launch)
{
    const uint32_t *matches =
        similarity_match_blocks(search->scratch, &search->log, search->sampled_blocks.items,
                                (uint32_t)search->sampled_blocks.count);
    const struct sass_function *sass = search->input->function->sass;

    launch->block_class_map = ARENA_NEW(search->arena, uint32_t, search->log.summary_count);
    for (uint32_t i = 0; i < search->log.summary_count; i++)
        launch->block_class_map[i] = search->sampled_class_indices.items[matches[i]];
    if (can_estimate_work(search))
        derived_classes_assign(
            search->arena,
            &(struct class_derivation){
                .code = sass->trace_code,
                .log = &search->log,
                .block_warp_count = work_count_block_warps(search->input->work),
                .may_use_cycles = sass->has_unlogged_loops,
                .samples = search->sampled_blocks.items,
                .sample_class_indices = search->sampled_class_indices.items,
                .sample_count = (uint32_t)search->sampled_blocks.count,
                .matched_sample_indices = matches,
                .step_budget = DERIVED_STEP_FRACTION * search->input->step_budget,
                .path_table = &search->classes->path_table,
                .class_table = &search->class_table,
            },
            launch->block_class_map);
    launch->class_path_indices = search->class_table.path_indices.items;
    launch->class_count = (uint32_t)search->class_table.index_by_hash.count;
    launch->block_class_map_length = launch->class_count > 1 ? search->log.summary_count : 1;
}

/* SMs have had four warp schedulers since compute capability 7.0. */
static uint32_t estimate_warps_per_scheduler(const struct block_classes_input *input)
{
    enum { SCHEDULER_COUNT = 4, TYPICAL_RESIDENT_WARP_COUNT = 48 };
    const int64_t warp_count =
        divide_round_up((int64_t)work_count_blocks(input->work), input->sm_count) *
        work_count_block_warps(input->work);

    return (uint32_t)divide_round_up(MIN(warp_count, (int64_t)TYPICAL_RESIDENT_WARP_COUNT),
                                     SCHEDULER_COUNT);
}

static void create_reconstructors(struct class_search *search)
{
    const struct block_classes_input *input = search->input;
    const struct sass_function *sass = input->function->sass;
    struct reconstruction_options options = {
        .sass = sass,
        .inputs = search->launch_inputs,
        .is_in_log = search->log.has_event,
        /* Multiply by 2, since the path run's input data may differ from the timing run's. */
        .max_instruction_count = 2 * input->measured_cycles + sass->instruction_count,
        .warps_per_scheduler = estimate_warps_per_scheduler(input),
        .on_request = record_request,
        .context = search->profiler,
    };

    if (sass->has_sync_ops) {
        options.sync_ops = ARENA_NEW(search->scratch, struct block_sync_ops, 1);
        options.sync_ops->arena = search->scratch;
        options.sync_ops->warp_count = work_count_block_warps(input->work);
        search->prepass = mbarrier_prepass_new(search->scratch, options, input->work);
    }
    search->reconstructor = reconstructor_new(search->scratch, &options);
}

bool block_classes_find(struct arena *arena, const struct block_classes_input *input,
                        struct block_classes *classes)
{
    const struct sass_function *sass = input->function->sass;
    struct arena *scratch = arena_new();
    struct class_search search = { arena,
                                   scratch,
                                   input,
                                   classes,
                                   launch_log_sort(scratch, input->log, input->work,
                                                   sass->instruction_count),
                                   .builder.arena = scratch };
    const bool found = search.log.blocks.count > 0;

    *classes = (struct block_classes){ .launch = work_create_launch(input->work),
                                       .bulk_copies.arena = arena };
    if (found) {
        search.profiler = reuse_profiler_new(scratch, sass->trace_code, sass->instruction_count);
        search.launch_inputs = create_launch_inputs(scratch, input);
        search.hash_counts = similarity_count_hashes(scratch, &search.log);
        keep_usable_blocks(&search.log);
        create_reconstructors(&search);
        sample_blocks(&search);
        classes->logged_bytes /= (double)search.sampled_blocks.count;
        if (search.lock_span.first_address)
            classes->launch.lock_count =
                (uint32_t)MIN((search.lock_span.last_address - search.lock_span.first_address) /
                                      MAX(search.lock_span.stride_bytes, 1U) +
                                  1,
                              UINT32_MAX);
        bulk_copies_add_memory_profiles(&classes->bulk_copies, search.profiler);
        assign_classes(&search, &classes->launch);
        reuse_profiler_finish(search.profiler, arena, input->max_request_count, &classes->launch);
        classes->launch.persistent_loop = persistent_launch_detect(
            &(struct persistence_inputs){ sass, search.launch_inputs,
                                          classes->path_table.paths.items, input->card_sm_count,
                                          input->sm_count },
            &classes->launch);
    }
    arena_free(scratch);
    return found;
}
