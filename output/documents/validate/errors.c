#include "output/documents/validate/errors.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/validate/tables.h"

struct validation_view validation_view_create(ws_document *document,
                                              const ws_validation *validation)
{
    struct validation_view view = { document->arena, validation, document, false };

    for (size_t i = 0; i < validation->point_count; i++)
        view.hides_check_workloads |=
            validation->points[i].set && text_ends_with(validation->points[i].set, "tuning");
    return view;
}

void errors_add_section(const struct validation_view *view, const char *title,
                        const struct table *table)
{
    if (table->row_count == 0)
        return;
    (void)fprintf(view->document->text.file,
                  view->document->options.format == WS_FORMAT_MARKDOWN ? "\n### %s\n\n" : "\n%s\n",
                  title);
    document_add_rows(view->document, table);
}

void errors_add_percent_column(struct table *table, const char *column, double pct)
{
    table_add_formatted(
        table, column,
        isnan(pct) ? nullptr : arena_printf(table->arena, pct < 99.95 ? "%.1f%%" : "%.0f%%", pct));
}

static void add_error_columns(struct table *table, const char *mean_column, ws_errors errors)
{
    errors_add_percent_column(table, mean_column, errors.mean_pct);
    errors_add_percent_column(table, "Median", errors.median_pct);
    errors_add_percent_column(table, "95th", errors.p95_pct);
    errors_add_percent_column(table, "Worst", errors.worst_pct);
}

/* Selects the points of one error statistic. */
struct point_filter {
    const char *set_name, *workload_name;
    ws_topic topic;
    ws_launches launch_match;
};

static ws_errors compute_errors(const struct validation_view *view, struct point_filter filter,
                                ws_method method)
{
    return ws_validation_errors_with(view->validation, filter.set_name, filter.workload_name,
                                     filter.topic, method, filter.launch_match);
}

static void add_baseline_columns(struct table *table, const struct validation_view *view,
                                 struct point_filter filter, ws_method method)
{
    /* The baselines use only the capture, so they are not comparable with extra anchors. */
    const bool is_comparable = method != WS_EXTRA_ANCHORS;

    errors_add_percent_column(
        table, "Linear", is_comparable ? compute_errors(view, filter, WS_LINEAR).mean_pct : NAN);
    errors_add_percent_column(
        table, "Waves", is_comparable ? compute_errors(view, filter, WS_WAVES).mean_pct : NAN);
}

enum topic_scope { SCOPE_ALL, SCOPE_FRAMEWORKS, SCOPE_PROGRAMS };

static const struct topic_row {
    const char *title;
    ws_topic topic;
    ws_method method;
    enum topic_scope scope;
    bool is_single_row; /* not broken down by ws_launches */
} topic_rows[] = {
    { "Fewer SMs, anchored", WS_FEWER_SMS, WS_ANCHORED, SCOPE_ALL, false },
    { "Fewer SMs, blind", WS_FEWER_SMS, WS_BLIND, SCOPE_FRAMEWORKS, false },
    { "More SMs, anchored", WS_MORE_SMS, WS_ANCHORED, SCOPE_ALL, false },
    { "Another card, anchored", WS_OTHER_CARD, WS_ANCHORED, SCOPE_ALL, false },
    { "Other grid sizes, anchored", WS_SIZES, WS_ANCHORED, SCOPE_ALL, false },
    { "Split, anchored", WS_SPLIT, WS_ANCHORED, SCOPE_ALL, false },
    { "Split, blind", WS_SPLIT, WS_BLIND, SCOPE_ALL, false },
    { "Blind", WS_EVERY_RUN, WS_BLIND, SCOPE_PROGRAMS, false },
    { "Blind, with the whole card", WS_EVERY_RUN, WS_BLIND, SCOPE_FRAMEWORKS, true },
    { "Blind, trip counts known", WS_COUNTED_TRIPS, WS_BLIND, SCOPE_ALL, true },
    { "Blind, trip counts inferred", WS_INFERRED_TRIPS, WS_BLIND, SCOPE_ALL, true },
    { "Fewer SMs, extra anchor", WS_FEWER_SMS, WS_EXTRA_ANCHORS, SCOPE_ALL, true },
    { "More SMs, extra anchor", WS_MORE_SMS, WS_EXTRA_ANCHORS, SCOPE_ALL, true },
    { "Fewer or more SMs, extra anchor", WS_OTHER_SM_COUNT, WS_EXTRA_ANCHORS, SCOPE_PROGRAMS,
      true },
    { "Another card, extra anchor", WS_OTHER_CARD, WS_EXTRA_ANCHORS, SCOPE_ALL, true },
};

static size_t count_points(const struct validation_view *view, const char *set, ws_topic topic)
{
    return compute_errors(view, (struct point_filter){ set, nullptr, topic, WS_ANY_LAUNCHES },
                          WS_BLIND)
        .count;
}

/* Adds one row if every point has the trace's launches; otherwise one per ws_launches value,
 * including WS_ANY_LAUNCHES. */
static void add_topic_rows(struct table *table, const struct validation_view *view, const char *set,
                           const struct topic_row *row)
{
    static const char *const kinds[] = { "same launches", "other grids", "other kernels",
                                         "all points" };
    const bool has_splits = count_points(view, set, WS_SPLIT) > 0;
    const ws_method isolated_method = row->method == WS_BLIND ? WS_ALONE_BLIND : WS_ALONE;
    struct point_filter filter = { set, nullptr, row->topic, WS_SAME_LAUNCHES };
    const bool is_divided = !row->is_single_row && compute_errors(view, filter, row->method).count <
                                                       count_points(view, set, row->topic);

    for (int kind = is_divided ? WS_SAME_LAUNCHES : WS_ANY_LAUNCHES; kind <= WS_ANY_LAUNCHES;
         kind++) {
        filter.launch_match = (ws_launches)kind;

        const ws_errors errors = compute_errors(view, filter, row->method);
        if (errors.count == 0)
            continue;
        table_add_row(table);
        table_add_text(table, "Question",
                       is_divided ? arena_printf(table->arena, "%s, %s", row->title, kinds[kind])
                                  : row->title);
        table_add_integer(table, "Points", (int64_t)errors.count);
        add_error_columns(table, "Mean", errors);
        add_baseline_columns(table, view, filter, row->method);
        if (has_splits)
            errors_add_percent_column(table, "Alone",
                                      compute_errors(view, filter, isolated_method).mean_pct);
    }
}

static struct table *create_topic_table(const struct validation_view *view, const char *set,
                                        enum topic_scope scope)
{
    const bool has_inferred = count_points(view, set, WS_INFERRED_TRIPS) > 0;
    struct table *table = table_new(view->arena);

    for (size_t i = 0; i < COUNT_OF(topic_rows); i++) {
        const struct topic_row *row = &topic_rows[i];

        if ((row->scope == SCOPE_ALL || row->scope == scope) &&
            (row->topic != WS_COUNTED_TRIPS || has_inferred))
            add_topic_rows(table, view, set, row);
    }
    return table;
}

void errors_add_topic_tables(const struct validation_view *view)
{
    const struct table *check = create_topic_table(view, "check", SCOPE_PROGRAMS);
    const struct table *tuning = create_topic_table(view, "tuning", SCOPE_PROGRAMS);

    errors_add_section(view, "Check set", check);
    errors_add_section(view, "Tuning set", tuning);
    if (!check->row_count == !tuning->row_count)
        errors_add_section(view, check->row_count ? "Both sets" : "Errors",
                           create_topic_table(view, nullptr, SCOPE_PROGRAMS));
    errors_add_section(view, "Frameworks, check set",
                       create_topic_table(view, FRAMEWORK_SET_PREFIX "-check", SCOPE_FRAMEWORKS));
    errors_add_section(view, "Frameworks, tuning set",
                       create_topic_table(view, FRAMEWORK_SET_PREFIX "-tuning", SCOPE_FRAMEWORKS));
    errors_add_section(view, "Staircase programs",
                       create_topic_table(view, "steps", SCOPE_PROGRAMS));
}

/* Omits the "frameworks-" prefix of the set name, which the table's title implies. */
static void begin_workload_row(struct table *table, const ws_point *point)
{
    const char *dash = point->set ? strchr(point->set, '-') : nullptr;

    table_add_row(table);
    table_add_text(table, "Workload", point->workload);
    table_add_text(table, "Set", dash ? dash + 1 : point->set);
}

static void add_workload_row(struct table *table, const struct validation_view *view,
                             const ws_point *point)
{
    const struct point_filter changes = { nullptr, point->workload, WS_EVERY_CHANGE,
                                          WS_ANY_LAUNCHES };
    const struct point_filter runs = { nullptr, point->workload, WS_EVERY_RUN, WS_ANY_LAUNCHES };

    begin_workload_row(table, point);
    add_error_columns(table, "Anchored", compute_errors(view, changes, WS_ANCHORED));
    add_error_columns(table, "Blind", compute_errors(view, runs, WS_BLIND));
    add_baseline_columns(table, view, changes, WS_ANCHORED);
}

static void add_pair_row(struct table *table, const struct validation_view *view,
                         const ws_point *point)
{
    const struct point_filter splits = { nullptr, point->workload, WS_SPLIT, WS_ANY_LAUNCHES };

    begin_workload_row(table, point);
    for (int blind = 0; blind <= 1; blind++) {
        const ws_errors errors = compute_errors(view, splits, blind ? WS_BLIND : WS_ANCHORED);

        errors_add_percent_column(table, blind ? "Blind" : "Anchored", errors.mean_pct);
        errors_add_percent_column(table, "Worst", errors.worst_pct);
        errors_add_percent_column(
            table, "Alone",
            compute_errors(view, splits, blind ? WS_ALONE_BLIND : WS_ALONE).mean_pct);
    }
}

void errors_add_workload_tables(const struct validation_view *view)
{
    struct table *programs = table_new(view->arena);
    struct table *frameworks = table_new(view->arena);
    struct table *pairs = table_new(view->arena);

    for (size_t i = 0; i < view->validation->point_count; i++) {
        const ws_point *point = &view->validation->points[i];

        if (is_point_hidden(view, point) ||
            (i > 0 && strcmp(point->workload, point[-1].workload) == 0))
            continue;
        if (is_split_point(point))
            add_pair_row(pairs, view, point);
        else
            add_workload_row(is_framework_point(point) ? frameworks : programs, view, point);
    }
    errors_add_section(view, "By workload", programs);
    errors_add_section(view, "By workload: frameworks", frameworks);
    errors_add_section(view, "By workload: splits", pairs);
}
