/* Groups measured rows into comparison points: resolves each point's card and grid, and checks that
 * the measured launches match the trace's. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "sim/config/catalogue.h"
#include "validate/compare/comparison.h"
#include "validate/measure/database.h"
#include "validate/measure/reference_workloads.h"

/* The timer whose times the simulator predicts. */
#define PREDICTED_TIMER "cupti"

static bool is_measured_card(const struct card *card, const struct timing_record *row)
{
    const int64_t sm_count =
        row->card_sm_count ? row->card_sm_count : card_get_baseline(card)->chip.sms;

    return card_matches_device(card,
                               &(struct device_properties){ .name = row->card_name,
                                                            .sm_count = (int32_t)sm_count }) ||
           (timing_is_imported(row) && strcmp(row->card_name, card->name) == 0);
}

static bool is_captured_card(const struct trace *trace, const struct timing_record *row)
{
    return trace->device && strcmp(trace->device->name, row->card_name) == 0 &&
           (!row->card_sm_count || row->card_sm_count == trace->device->sm_count);
}

static struct card *open_card(const struct trace *trace, const struct timing_record *row,
                              struct error *err)
{
    if (is_captured_card(trace, row))
        return card_open_for_device(trace->device, err);
    if (strcmp(row->card_name, UNNAMED_CARD) == 0)
        return trace->device ? card_open_for_device(trace->device, err) : card_open_default(err);

    struct card *card = card_open(row->card_name, err);
    if (card && (is_measured_card(card, row) || !row->card_sm_count))
        return card;
    card_free(card);
    error_set(err,
              "the catalogue has no card for the %.80s; give --card a file, such as the one that "
              "`warpstep calibrate` writes",
              row->card_name);
    return nullptr;
}

static void add_import_notes(struct comparison *comparison, const struct timing_record *row,
                             const struct card *default_card)
{
    struct arena *arena = comparison->arena;

    if (default_card && strcmp(row->card_name, UNNAMED_CARD) == 0)
        VEC_PUSH(arena, &comparison->notes,
                 arena_printf(arena,
                              "the table named no card, so it is compared with the %s; "
                              "--card chooses another",
                              default_card->title));
    VEC_PUSH(
        arena, &comparison->notes,
        "imported times are compared with kernel time as a profiler reports it; event and host "
        "timers add some microseconds of launch cost, which moves no step");
}

static const struct card *get_card_for_timing(struct comparison *comparison,
                                              const struct comparison_options *options,
                                              const struct trace *trace,
                                              const struct timing_record *row, struct error *err)
{
    VEC_FOR_EACH (entry, &comparison->card_cache)
        if (strcmp(entry->timing->card_name, row->card_name) == 0 &&
            entry->timing->card_sm_count == row->card_sm_count &&
            entry->timing->clock_khz == row->clock_khz)
            return entry->card;

    struct card *card = options->card ? card_copy(options->card) : open_card(trace, row, err);
    if (!card)
        return nullptr;
    card_keep_host(card);
    VEC_PUSH(comparison->arena, &comparison->card_cache, (struct card_cache_entry){ row, card });
    if (timing_is_imported(row))
        add_import_notes(comparison, row, options->card ? nullptr : card);
    if (row->clock_khz &&
        !card_set(card, "sm.clock_mhz",
                  arena_printf(comparison->arena, "%" PRId64 "e-3", row->clock_khz), err))
        return nullptr;
    for (size_t i = 0; i < options->override_count; i++)
        if (!card_set(card, options->overrides[i].key, options->overrides[i].value, err))
            return nullptr;
    return card;
}

/* If `block_count` is not 0, it replaces the block count of every launch. */
static struct timing_record sum_launches(const struct trace *trace, int64_t block_count)
{
    struct timing_record totals = {};

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (trace->nodes[i].kind != NODE_LAUNCH)
            continue;

        const struct launch *launch = &trace->launches[trace->nodes[i].launch_index];
        const int64_t grid_block_count = block_count ? block_count : launch_get_block_count(launch);
        totals.launch_count++;
        totals.block_count += MIN(grid_block_count, INT32_MAX);
        totals.shape_hash_sum +=
            hash_launch_shape(grid_block_count, launch_get_threads_per_block(launch));
        totals.name_hash_sum += hash_kernel_name(trace->kernels[launch->kernel_index].name);
    }
    return totals;
}

static bool has_same_launch_shapes(const struct timing_record *a, const struct timing_record *b)
{
    return a->launch_count == b->launch_count && a->shape_hash_sum == b->shape_hash_sum;
}

/* An imported table has one grid for the whole program, and optionally a block size. Returns NULL
 * or the exclusion reason. */
static const char *match_imported_grid(struct arena *arena, struct comparison_point *point)
{
    const struct trace *trace = point->target->trace;
    const struct timing_record *row = point->timing;

    for (uint32_t i = 0; i < trace->launch_count; i++) {
        const int64_t thread_count = launch_get_threads_per_block(&trace->launches[i]);

        if (row->shape_hash_sum != hash_launch_shape(row->block_count, 0) &&
            row->shape_hash_sum != hash_launch_shape(row->block_count, thread_count))
            return arena_printf(arena, "its threads per block differ from the trace's %" PRId64,
                                thread_count);
        if (row->block_count != launch_get_block_count(&trace->launches[i]))
            point->resized_block_count = row->block_count;
    }
    return nullptr;
}

/* Whether a library may have selected different launches for the same work. The CUDA reference
 * programs never do, and a row with a size has different work. */
static bool can_launches_vary(const struct comparison_point *point)
{
    const struct validation_target *target = point->target;

    return target->trace->device && point->timing->name_hash_sum &&
           (target->corunner_trace || point->timing->size == NO_SIZE) &&
           (!target->set_name || reference_is_in_set(target->set_name, SET_FRAMEWORKS));
}

static enum launch_match compare_launches(const struct timing_record *row,
                                          const struct timing_record *traced)
{
    if (row->launch_count != traced->launch_count || row->name_hash_sum != traced->name_hash_sum)
        return LAUNCH_MATCH_OTHER_KERNELS;
    return has_same_launch_shapes(row, traced) ? LAUNCH_MATCH_SAME : LAUNCH_MATCH_OTHER_GRIDS;
}

/* For a co-running pair, `size` is the requested SM count. Returns NULL if the timed program ran on
 * that many SMs, or else the exclusion reason. */
static const char *check_partition_size(struct arena *arena, const struct timing_record *row)
{
    if (row->observed_sm_count == row->granted_sm_count && row->observed_sm_count == row->size)
        return nullptr;
    return arena_printf(
        arena, "its SMs disagree: size %" PRId64 ", granted %" PRId64 ", observed %" PRId64,
        row->size, row->granted_sm_count, row->observed_sm_count);
}

/* Sets the point's resized_block_count or launch_match. Returns NULL, or the reason why the trace
 * does not represent the measured run. */
static const char *match_launches(struct arena *arena, struct comparison_point *point)
{
    const struct trace *trace = point->target->trace;
    const struct timing_record *row = point->timing;
    const struct timing_record traced = sum_launches(trace, 0);
    const bool has_size = row->size != NO_SIZE && !point->target->corunner_trace;

    if (strcasecmp(row->timer, PREDICTED_TIMER) != 0 && !timing_is_imported(row))
        return arena_printf(
            arena, "its timer is %.40s, and predictions are of " PREDICTED_TIMER "'s times",
            row->timer);
    if (has_size && timing_is_imported(row) && !row->block_count)
        return "it has a size but no grid; import it again with --per-block";
    if (!row->launch_count)
        return has_size ? "it has a size but no launches to take the grid from" : nullptr;
    if (timing_is_imported(row))
        return match_imported_grid(arena, point);
    if (can_launches_vary(point)) {
        point->launch_match = compare_launches(row, &traced);
        return nullptr;
    }
    if (has_same_launch_shapes(row, &traced))
        return nullptr;
    if (has_size && row->launch_count == traced.launch_count &&
        row->block_count >= row->launch_count) {
        const struct timing_record resized =
            sum_launches(trace, row->block_count / row->launch_count);
        const struct timing_record uniform =
            sum_launches(trace, traced.block_count / row->launch_count);

        if (has_same_launch_shapes(&traced, &uniform) && has_same_launch_shapes(row, &resized)) {
            point->resized_block_count = row->block_count / row->launch_count;
            return nullptr;
        }
    }
    return arena_printf(
        arena,
        "its launches (%" PRId64 ", with %" PRId64 " blocks in all) differ in count "
        "or shape from the trace's (%" PRId64 ", with %" PRId64 ")",
        row->launch_count, row->block_count, traced.launch_count, traced.block_count);
}

static enum change_kind classify_change(const struct comparison_point *point)
{
    const struct trace *trace = point->target->trace;
    const struct timing_record *row = point->timing;

    if (point->target->corunner_trace)
        return CHANGE_SPLIT;
    if (!trace->device)
        return CHANGE_SKETCH;
    if (!point->resized_block_count && is_captured_card(trace, row) &&
        row->observed_sm_count == trace->device->granted_sm_count)
        return CHANGE_NONE;
    /* All points of a reference staircase are CHANGE_SIZE, including those at the captured size. */
    if (point->resized_block_count || (point->target->set_name && row->size != NO_SIZE))
        return CHANGE_SIZE;
    if (!is_captured_card(trace, row))
        return CHANGE_CARD;
    return row->observed_sm_count < trace->device->granted_sm_count ? CHANGE_FEWER_SMS
                                                                    : CHANGE_MORE_SMS;
}

/* Returns 0 for rows that are repeats of one point. */
static int compare_by_point(const struct timing_record *a, const struct timing_record *b)
{
    const int orders[] = {
        strcmp(a->card_name, b->card_name),
        COMPARE(a->observed_sm_count, b->observed_sm_count),
        COMPARE(timing_get_point_clock_khz(a), timing_get_point_clock_khz(b)),
        COMPARE(a->size, b->size),
        COMPARE(a->launch_count, b->launch_count),
        COMPARE(a->shape_hash_sum, b->shape_hash_sum),
        strcmp(a->timer, b->timer),
        COMPARE(a->name_hash_sum, b->name_hash_sum),
    };

    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_by_point_and_clock(const void *first, const void *second)
{
    const struct timing_record *a = *(const struct timing_record *const *)first;
    const struct timing_record *b = *(const struct timing_record *const *)second;
    const int order = compare_by_point(a, b);

    if (order)
        return order;
    return a->clock_khz != b->clock_khz ? COMPARE(a->clock_khz, b->clock_khz) : COMPARE(a, b);
}

typedef VEC(const struct timing_record *) timing_pointer_list;

static void sort_rows(timing_pointer_list *rows)
{
    if (rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, compare_by_point_and_clock);
}

/* A row without kernel names, as 0.1.0 exported, is a repeat of a point that differs only in having
 * them. `rows` must be sorted, and stay so. */
static void complete_kernel_names(struct arena *arena, timing_pointer_list *rows)
{
    for (size_t i = rows->count; i > 1; i--) {
        struct timing_record named = *rows->items[i - 2];

        if (named.name_hash_sum || !rows->items[i - 1]->name_hash_sum)
            continue;
        named.name_hash_sum = rows->items[i - 1]->name_hash_sum;
        if (compare_by_point(&named, rows->items[i - 1]) == 0)
            rows->items[i - 2] = arena_copy(arena, &named, 1, sizeof named);
    }
    sort_rows(rows);
}

/* If `card` is one of the measured cards, selects only that card's rows. */
static void select_rows(struct comparison *comparison, const struct validation_target *target,
                        const struct card *card, timing_pointer_list *rows)
{
    bool is_card_measured = false;

    VEC_FOR_EACH (row, &comparison->timings.rows)
        is_card_measured |= card && strcmp(row->workload_name, target->workload_name) == 0 &&
                            is_measured_card(card, row);
    VEC_FOR_EACH (row, &comparison->timings.rows)
        if (strcmp(row->workload_name, target->workload_name) == 0 &&
            (!is_card_measured || is_measured_card(card, row)) &&
            (!target->min_sm_count || (is_captured_card(target->trace, row) &&
                                       row->observed_sm_count >= target->min_sm_count)))
            VEC_PUSH(comparison->arena, rows, row);
    sort_rows(rows);
    complete_kernel_names(comparison->arena, rows);
}

/* Returns a copy of `row` with the SM count and device name that `measure` would have stored. */
static const struct timing_record *complete_imported_timing(struct arena *arena,
                                                            const struct timing_record *row,
                                                            const struct card *card,
                                                            const struct trace *trace)
{
    struct timing_record *copy = arena_copy(arena, row, 1, sizeof *row);

    if (!row->observed_sm_count)
        copy->observed_sm_count = card->chip.sms;
    if (card_matches_device(card, trace->device))
        copy->card_name = trace->device->name;
    return copy;
}

/* `rows` are sorted by clock, and the median row represents the point. */
static struct comparison_point
build_point(struct arena *arena, const struct validation_target *target, const struct card *card,
            const struct timing_record *const *rows, size_t row_count)
{
    struct comparison_point point = { .target = target,
                                      .timing = rows[row_count / 2],
                                      .card = card };
    double_list repeat_times_ns = {};

    if (timing_is_imported(point.timing))
        point.timing = complete_imported_timing(arena, point.timing, card, target->trace);
    for (size_t i = 0; i < row_count; i++)
        timing_parse_repeats(arena, rows[i], &repeat_times_ns);
    point.repeat_count = (int64_t)repeat_times_ns.count;
    point.measured_ns = statistics_summarize(repeat_times_ns.items, repeat_times_ns.count).median;
    for (int method = 0; method < METHOD_COUNT; method++)
        point.predicted_ns[method] = NAN;
    for (uint32_t i = 0; i < target->trace->launch_count; i++)
        point.has_inferred_trip_counts |= target->trace->launches[i].has_inferred_trip_counts;
    for (size_t i = 0; target->corunner_trace && !point.exclusion_reason && i < row_count; i++)
        point.exclusion_reason = check_partition_size(arena, rows[i]);
    if (!point.exclusion_reason)
        point.exclusion_reason = match_launches(arena, &point);
    point.change_kind = classify_change(&point);
    return point;
}

/* An imported table with a single size and no grid describes the trace without resizing. */
static void drop_constant_size(struct arena *arena, timing_pointer_list *rows)
{
    VEC_FOR_EACH (row, rows)
        if (!timing_is_imported(*row) || (*row)->block_count ||
            (*row)->size != rows->items[0]->size)
            return;
    VEC_FOR_EACH (row, rows) {
        struct timing_record *copy = arena_copy(arena, *row, 1, sizeof **row);

        copy->size = NO_SIZE;
        *row = copy;
    }
}

bool comparison_find_points(struct comparison *comparison, const struct comparison_options *options,
                            struct error *err)
{
    VEC_FOR_EACH (target, &comparison->targets) {
        timing_pointer_list rows = {};

        select_rows(comparison, target, options->card, &rows);
        drop_constant_size(comparison->arena, &rows);
        for (size_t first = 0, end = 0; first < rows.count; first = end) {
            while (end < rows.count && compare_by_point(rows.items[first], rows.items[end]) == 0)
                end++;

            const struct card *card = get_card_for_timing(comparison, options, target->trace,
                                                          rows.items[(first + end) / 2], err);
            if (!card)
                return false;
            VEC_PUSH(comparison->arena, &comparison->points,
                     build_point(comparison->arena, target, card, rows.items + first, end - first));
        }
    }
    return true;
}
