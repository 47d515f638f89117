#include "output/documents/validate/tables.h"

#include <math.h>
#include <string.h>

#include "output/documents/validate/errors.h"
#include "output/text.h"

enum { MAX_WORST_ROWS = 5, MAX_POINT_ROWS = 40, MAX_EXCLUDED_ROWS = 40 };

static void add_signed_percent_column(struct table *table, const char *column, double pct)
{
    table_add_formatted(table, column,
                        isnan(pct) ? nullptr : arena_printf(table->arena, "%+.1f%%", pct));
}

static void add_time_column(struct table *table, const char *column, double time_us)
{
    table_add_formatted(table, column,
                        isnan(time_us) ? nullptr : text_format_time(table->arena, time_us));
}

static void begin_point_row(struct table *table, const ws_point *point)
{
    table_add_row(table);
    table_add_text(table, "Workload", point->workload);
    table_add_text(table, "Card", point->card);
    table_add_integer(table, "SMs", point->sms);
}

static void add_point_row(struct table *table, const ws_point *point)
{
    begin_point_row(table, point);
    table_add_text(table, "Question",
                   point->size < 0 || is_split_point(point)
                       ? point->question
                       : arena_printf(table->arena, "size %lld", (long long)point->size));
    add_time_column(table, "Measured", point->measured_us);
    add_signed_percent_column(
        table, "Anchored",
        is_counted_for_method(point, WS_ANCHORED) ? point->error_pct[WS_ANCHORED] : NAN);
    add_signed_percent_column(table, "Blind", point->error_pct[WS_BLIND]);
    table_add_text(table, "Limiter", point->limiter);
}

/* Lists the point with the largest absolute error of each of the MAX_WORST_ROWS worst workloads. */
static void add_worst_case_table(const struct validation_view *view, const char *title,
                                 bool is_framework_table, ws_method method)
{
    const ws_validation *validation = view->validation;
    const ws_point *worst_points[MAX_WORST_ROWS] = {};
    struct table *table = table_new(view->arena);

    for (size_t rank = 0; rank < MAX_WORST_ROWS; rank++) {
        double worst_pct = -1;

        for (size_t i = 0; i < validation->point_count; i++) {
            const ws_point *point = &validation->points[i];
            bool is_candidate = is_counted_for_method(point, method) &&
                                !is_point_hidden(view, point) &&
                                is_framework_point(point) == is_framework_table;

            for (size_t k = 0; k < rank; k++)
                is_candidate &= strcmp(worst_points[k]->workload, point->workload) != 0;
            if (is_candidate && fabs(point->error_pct[method]) > worst_pct) {
                worst_pct = fabs(point->error_pct[method]);
                worst_points[rank] = point;
            }
        }
        if (!worst_points[rank])
            break;
        add_point_row(table, worst_points[rank]);
    }
    errors_add_section(view, title, table);
}

static void add_point_table(const struct validation_view *view)
{
    struct table *table = table_new(view->arena);

    for (size_t i = 0; i < view->validation->point_count; i++)
        if (!view->validation->points[i].apart)
            add_point_row(table, &view->validation->points[i]);
    errors_add_section(view, "Every point", table);
}

static void add_staircase_row(struct table *table, const ws_staircase *staircase)
{
    const ws_staircase_errors errors = ws_staircase_compute_errors(staircase);

    begin_point_row(table, staircase->points);
    table_add_integer(table, "Steps", errors.measured_count);
    table_add_integer(table, "Same place", errors.matched_count);
    table_add_integer(table, "Extra", errors.simulated_only_count);
    errors_add_percent_column(table, "Worst height", errors.max_level_pct);
    errors_add_percent_column(table, "Worst rise", errors.max_rise_pct);
}

static void add_staircase_tables(const struct validation_view *view)
{
    const ws_validation *validation = view->validation;
    struct table *summary = table_new(view->arena);
    struct table *steps = table_new(view->arena);

    for (size_t i = 0; i < validation->staircase_count; i++) {
        const ws_staircase *staircase = &validation->staircases[i];

        add_staircase_row(summary, staircase);
        for (size_t k = 0; ws_validation_has_one_workload(validation) && k < staircase->step_count;
             k++) {
            const ws_step *step = &staircase->steps[k];

            begin_point_row(steps, staircase->points);
            table_add_integer(steps, "Blocks", step->blocks);
            add_time_column(steps, "Measured", step->measured_us);
            add_time_column(steps, "Simulated", step->simulated_us);
            add_signed_percent_column(steps, "Error",
                                      100 * (step->simulated_us / step->measured_us - 1));
        }
    }
    errors_add_section(view, "Stair-steps", summary);
    errors_add_section(view, "Each step", steps);
}

/* Lists the SM counts of the compared points that match `launches`, such as "16, 32"; may be
 * empty. */
static const char *format_sm_counts(struct arena *arena, const ws_point *points, size_t point_count,
                                    ws_launches launches)
{
    const char *list = "";

    for (size_t i = 0; i < point_count; i++)
        if (!points[i].apart && points[i].launches == launches)
            list = arena_printf(arena, "%s%s%d", list, *list ? ", " : "", points[i].sms);
    return list;
}

static void add_launch_mismatch_table(const struct validation_view *view)
{
    const ws_point *points = view->validation->points;
    const size_t point_count = view->validation->point_count;
    struct table *table = table_new(view->arena);

    for (size_t first = 0, end = 0; first < point_count; first = end) {
        while (end < point_count && strcmp(points[first].workload, points[end].workload) == 0 &&
               strcmp(points[first].card, points[end].card) == 0)
            end++;

        const char *grids =
            format_sm_counts(view->arena, &points[first], end - first, WS_OTHER_GRIDS);
        const char *kernels =
            format_sm_counts(view->arena, &points[first], end - first, WS_OTHER_KERNELS);
        if (!*grids && !*kernels)
            continue;
        table_add_row(table);
        table_add_text(table, "Workload", points[first].workload);
        table_add_text(table, "Card", points[first].card);
        table_add_text(table, "SMs with other grids", grids);
        table_add_text(table, "SMs with other kernels", kernels);
    }
    errors_add_section(view, "Launches that differ from the trace's", table);
}

static void add_excluded_table(const struct validation_view *view)
{
    struct table *table = table_new(view->arena);
    size_t excluded_count = 0;

    for (size_t i = 0; i < view->validation->point_count; i++) {
        const ws_point *point = &view->validation->points[i];

        if (!point->apart || excluded_count++ >= MAX_EXCLUDED_ROWS)
            continue;
        begin_point_row(table, point);
        add_time_column(table, "Measured", point->measured_us);
        table_add_text(table, "Why", point->apart);
    }
    errors_add_section(
        view,
        arena_printf(view->arena, "Not compared: %s",
                     text_format_quantity(view->arena, (int64_t)excluded_count, "point", "points")),
        table);
}

void validation_add_tables(ws_document *document, const ws_validation *validation)
{
    const struct validation_view view = validation_view_create(document, validation);

    errors_add_topic_tables(&view);
    add_staircase_tables(&view);
    if (ws_validation_has_one_workload(validation) && validation->point_count <= MAX_POINT_ROWS) {
        add_point_table(&view);
    } else {
        add_worst_case_table(&view, "Worst cases, anchored", false, WS_ANCHORED);
        add_worst_case_table(&view, "Worst cases, blind", false, WS_BLIND);
        add_worst_case_table(&view, "Worst framework cases, anchored", true, WS_ANCHORED);
        add_worst_case_table(&view, "Worst framework cases, blind", true, WS_BLIND);
    }
    if (!ws_validation_has_one_workload(validation))
        errors_add_workload_tables(&view);
    add_launch_mismatch_table(&view);
    add_excluded_table(&view);
}
