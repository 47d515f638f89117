#include "api/scaling/sweep_plan.h"

#include <math.h>

#include "analysis/scaling/default_sm_counts.h"
#include "api/results.h"
#include "base/number_format.h"
#include "base/text.h"

static_assert((int)WS_DIMENSION_COUNT == (int)SWEEP_GRID_DIMENSION_COUNT);

/* A sketch is rebuilt for each block size, and all copies are in memory at once. */
enum { MAX_REBUILT_KERNELS = 10000, MAX_REBUILT_LAUNCHES = 4000000 };

size_t ws_inputs_list_sm_counts(const ws_question *inputs, size_t input_count, int reference_sms,
                                ws_sweep_value *values)
{
    struct arena *arena = arena_new();
    struct simulation_request *requests = ARENA_NEW(arena, struct simulation_request, input_count);
    size_t value_count = 0;

    for (size_t i = 0; i < input_count; i++)
        requests[i] = import_question(&inputs[i]);

    const bool *is_selected = select_default_sm_counts(arena, requests, input_count, reference_sms);
    for (int sm_count = 1; sm_count <= WS_MAX_SMS; sm_count++)
        if (is_selected[sm_count])
            values[value_count++] = (ws_sweep_value){ .number = sm_count };
    arena_free(arena);
    return value_count;
}

static ws_value_list create_default_sm_list(struct arena *arena, const ws_sweep_plan *plan)
{
    ws_sweep_value *values = ARENA_NEW(arena, ws_sweep_value, WS_MAX_SMS);

    return (ws_value_list){ values,
                            ws_inputs_list_sm_counts(plan->inputs, plan->input_count, 0, values) };
}

static ws_value_list parse_parameter_values(struct arena *arena, ws_value_list list)
{
    ws_sweep_value *values = ARENA_NEW(arena, ws_sweep_value, list.count);

    for (size_t i = 0; i < list.count; i++) {
        values[i].text = list.items[i].text;
        if (!text_parse_number(values[i].text, &values[i].number))
            values[i].number = NAN;
    }
    return (ws_value_list){ values, list.count };
}

static bool check_counts(ws_value_list list, const char *name, double max_count, struct error *err)
{
    for (size_t i = 0; i < list.count; i++) {
        const double count = list.items[i].number;

        if (!(count >= 1 && count <= max_count && count == floor(count)))
            return error_set(err, "the list of %s has %g; expected whole numbers from 1 to %.0f",
                             name, count, max_count);
    }
    return true;
}

static bool check_lists(const ws_sweep_plan *plan, struct error *err)
{
    const ws_value_list *lists = plan->value_lists;

    if (plan->input_count == 0)
        return error_set(err, "input_count is 0; expected at least 1");
    if (lists[WS_DIMENSION_BLOCKS].count && lists[WS_DIMENSION_THREADS].count)
        return error_set(err, "--threads chooses the blocks that keep the work the same, so it "
                              "does not go with --blocks");
    if (!plan->parameter_key != !lists[WS_DIMENSION_PARAMETER].count)
        return error_set(err, "expected both parameter_key and a list of its values, or neither");
    for (size_t i = 0; i < lists[WS_DIMENSION_PARAMETER].count; i++)
        if (!lists[WS_DIMENSION_PARAMETER].items[i].text)
            return error_set(err, "value %zu of %s has no text", i, plan->parameter_key);
    return check_counts(lists[WS_DIMENSION_BLOCKS], "blocks", 0x1p53, err) &&
           check_counts(lists[WS_DIMENSION_SMS], "SMs", WS_MAX_SMS, err) &&
           check_counts(lists[WS_DIMENSION_THREADS], "threads", INT32_MAX, err);
}

static bool check_rebuilt_size(const ws_sweep_plan *plan, struct error *err)
{
    const size_t size_count = plan->value_lists[WS_DIMENSION_THREADS].count;
    size_t kernel_count = 0;
    size_t launch_count = 0;

    for (size_t i = 0; i < plan->input_count; i++) {
        const ws_trace_info trace = ws_trace_describe(plan->inputs[i].trace);

        kernel_count += size_count * trace.distinct_launches;
        launch_count += size_count * trace.launches;
    }
    if (kernel_count <= MAX_REBUILT_KERNELS && launch_count <= MAX_REBUILT_LAUNCHES)
        return true;
    return error_set(
        err, "%zu block sizes make %zu kernels and %zu launches; a sweep builds at most %d and %d",
        size_count, kernel_count, launch_count, MAX_REBUILT_KERNELS, MAX_REBUILT_LAUNCHES);
}

static bool plan_grid(struct owned_curves *owned, struct error *err)
{
    ws_sweep_plan *plan = &owned->plan;
    ws_curves *curves = &owned->curves;
    size_t value_count = 0;

    for (ws_dimension dimension = 0; dimension < WS_DIMENSION_COUNT; dimension++)
        value_count += plan->value_lists[dimension].count;
    plan->value_lists[WS_DIMENSION_PARAMETER] =
        parse_parameter_values(owned->arena, plan->value_lists[WS_DIMENSION_PARAMETER]);
    if (value_count == 0)
        plan->value_lists[WS_DIMENSION_SMS] = create_default_sm_list(owned->arena, plan);
    owned->grid.input_count = plan->input_count;
    for (ws_dimension dimension = 0; dimension < WS_DIMENSION_COUNT; dimension++)
        owned->grid.lengths[dimension] = plan->value_lists[dimension].count;

    const double point_count = sweep_grid_count_points(&owned->grid);
    if (point_count > WS_MAX_SWEEP_POINTS)
        return error_set(err, "the inputs and lists make %s points; a sweep has at most %s",
                         number_format_decimal(owned->arena, point_count),
                         number_format_count(owned->arena, WS_MAX_SWEEP_POINTS));

    curves->x_dimension = sweep_grid_find_x_dimension(&owned->grid);
    curves->points_per_curve = plan->value_lists[curves->x_dimension].count;
    curves->curve_count = (size_t)point_count / curves->points_per_curve;
    VEC_FOR_EACH (value, &plan->value_lists[curves->x_dimension])
        curves->has_categorical_x |= isnan(value->number);
    return true;
}

static bool plan_groups(struct owned_curves *owned, struct error *err)
{
    const ws_sweep_plan *plan = &owned->plan;
    const ws_curves *curves = &owned->curves;
    ws_error cause = { "--by compares SM counts, so it goes with no list but --sms" };

    owned->keeps_groups =
        curves->x_dimension == WS_DIMENSION_SMS && curves->curve_count == plan->input_count &&
        ws_groups_check_size(plan->inputs, plan->input_count, curves->points_per_curve, &cause);
    return owned->keeps_groups || !plan->requires_groups || error_set(err, "%s", cause.message);
}

ws_curves *ws_curves_new(const ws_sweep_plan *plan, ws_error *err)
{
    struct arena *arena = arena_new();
    struct owned_curves *owned = ARENA_NEW(arena, struct owned_curves, 1);
    struct error cause;

    *owned = (struct owned_curves){ .curves = { .uses_total_time = plan->uses_total_time,
                                                .parameter_key = plan->parameter_key,
                                                .input_count = plan->input_count },
                                    .arena = arena,
                                    .plan = *plan };
    if (check_lists(plan, &cause) && plan_grid(owned, &cause) && check_rebuilt_size(plan, &cause) &&
        plan_groups(owned, &cause))
        return &owned->curves;
    export_error(err, &cause);
    arena_free(arena);
    return nullptr;
}

/* All of an input's points with one value share the card or trace that is built for the value. */
static bool build_variants(struct owned_curves *owned, const ws_question *input, ws_error *err)
{
    const ws_sweep_plan *plan = &owned->plan;

    VEC_FOR_EACH (value, &plan->value_lists[WS_DIMENSION_PARAMETER]) {
        ws_card *card = ws_card_copy(input->card);

        VEC_PUSH(owned->arena, &owned->cards, card);
        if (!ws_card_set(card, plan->parameter_key, value->text, err))
            return false;
    }
    VEC_FOR_EACH (value, &plan->value_lists[WS_DIMENSION_THREADS]) {
        ws_trace *trace = ws_sketch_with_threads(input->trace, (int)value->number, err);

        if (!trace)
            return false;
        VEC_PUSH(owned->arena, &owned->traces, trace);
    }
    return true;
}

static void build_point(struct owned_curves *owned, size_t index)
{
    const ws_curves *curves = &owned->curves;
    const ws_value_list *lists = owned->plan.value_lists;
    const size_t curve_index = index / curves->points_per_curve;
    const size_t input_index = curve_index / (curves->curve_count / curves->input_count);
    ws_curve_point *point = &owned->points[index];
    ws_question *question = &owned->requests[index];
    size_t indices[WS_DIMENSION_COUNT];

    sweep_grid_get_indices(&owned->grid, curve_index, index % curves->points_per_curve, indices);
    *question = owned->plan.inputs[input_index];
    for (ws_dimension dimension = 0; dimension < WS_DIMENSION_COUNT; dimension++) {
        if (lists[dimension].count == 0)
            continue;

        const ws_sweep_value *value = &lists[dimension].items[indices[dimension]];
        const size_t variant_index = input_index * lists[dimension].count + indices[dimension];
        point->values[dimension] = value;
        if (dimension == curves->x_dimension)
            point->x = curves->has_categorical_x ? (double)indices[dimension] : value->number;
        if (dimension == WS_DIMENSION_BLOCKS)
            question->blocks = (int64_t)value->number;
        else if (dimension == WS_DIMENSION_SMS)
            question->sms = (int)value->number;
        else if (dimension == WS_DIMENSION_THREADS)
            question->trace = owned->traces.items[variant_index];
        else
            question->card = owned->cards.items[variant_index];
    }
    if (!owned->keeps_groups)
        question->group_by = WS_BY_NOTHING;
    question->compare_refit = ws_question_can_refit(question);
    point->request = question;
}

bool sweep_plan_build_points(struct owned_curves *owned, ws_error *err)
{
    const size_t point_count = owned->curves.curve_count * owned->curves.points_per_curve;

    for (size_t i = 0; i < owned->plan.input_count; i++)
        if (!build_variants(owned, &owned->plan.inputs[i], err))
            return false;
    owned->requests = ARENA_NEW(owned->arena, ws_question, point_count);
    owned->points = ARENA_NEW(owned->arena, ws_curve_point, point_count);
    for (size_t i = 0; i < point_count; i++)
        build_point(owned, i);
    return true;
}
