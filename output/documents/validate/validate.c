/* Adds a validation to a document: its verdict, notes, and rows for CSV and JSON. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/reliability.h"
#include "output/documents/validate/errors.h"
#include "output/documents/validate/tables.h"
#include "output/text.h"

static void add_result_rows(ws_document *document, const ws_validation *validation)
{
    static const char *const times[] = { "anchored_us", "blind_us", "linear_us", "waves_us" };
    static const char *const errors[] = { "anchored_error_pct", "blind_error_pct",
                                          "linear_error_pct", "waves_error_pct" };
    static const char *const launches[] = { "same", "other-grids", "other-kernels" };
    const struct validation_view view = validation_view_create(document, validation);
    struct table *table = table_new(document->arena);

    for (size_t i = 0; i < validation->point_count; i++) {
        const ws_point *point = &validation->points[i];

        if (is_point_hidden(&view, point))
            continue;
        table_add_row(table);
        table_add_text(table, "workload", point->workload);
        table_add_text(table, "set", point->set);
        table_add_text(table, "question", point->question);
        table_add_text(table, "card", point->card);
        table_add_integer(table, "sms", point->sms);
        table_add_float(table, "size", point->size < 0 ? NAN : (double)point->size, 0);
        table_add_float(table, "measured_us", point->measured_us, 3);
        for (size_t method = 0; method < COUNT_OF(times); method++)
            table_add_float(table, times[method], point->predicted_us[method], 3);
        for (size_t method = 0; method < COUNT_OF(errors); method++)
            table_add_float(table, errors[method], point->error_pct[method], 2);
        table_add_text(table, "limiter", point->limiter);
        table_add_integer(table, "inferred", point->inferred);
        table_add_integer(table, "captured_sms", point->captured_sms);
        table_add_integer(table, "blocks", point->blocks);
        table_add_integer(table, "repeats", point->repeats);
        table_add_float(table, "clock_mhz", point->clock_mhz, 1);
        table_add_text(table, "apart", point->apart);
        table_add_text(table, "launches", point->apart ? nullptr : launches[point->launches]);
        table_add_float(table, "alone_us", point->predicted_us[WS_ALONE], 3);
        table_add_float(table, "alone_blind_us", point->predicted_us[WS_ALONE_BLIND], 3);
        table_add_float(table, "alone_error_pct", point->error_pct[WS_ALONE], 2);
        table_add_float(table, "alone_blind_error_pct", point->error_pct[WS_ALONE_BLIND], 2);
        table_add_float(table, "simulated_pct", reliability_round_pct(point->simulated_fraction),
                        2);
        table_add_float(table, "extra_anchor_us", point->predicted_us[WS_EXTRA_ANCHORS], 3);
        table_add_float(table, "extra_anchor_error_pct", point->error_pct[WS_EXTRA_ANCHORS], 2);
        reliability_add_approximations(table, point->approximation_mask);
    }
    if (table->row_count < validation->point_count)
        document_add_note(document, "the rows of check programs are omitted; --only check or "
                                    "--only frameworks-check lists them");
    document_add_rows(document, table);
}

static void add_exclusion_notes(ws_document *document, const ws_validation *validation)
{
    for (size_t i = 0; i < validation->point_count; i++) {
        const ws_point *point = &validation->points[i];

        if (point->apart)
            document_add_note(document, arena_printf(document->arena,
                                                     "%s on %d SMs of the %s is not compared: %s",
                                                     point->workload, point->sms, point->card_title,
                                                     point->apart));
    }
}

static const char *format_coverage(struct arena *arena, const ws_validation *validation)
{
    struct input_coverage *workloads =
        ARENA_NEW(arena, struct input_coverage, validation->point_count);
    size_t workload_count = 0;

    for (size_t i = 0; i < validation->point_count; i++) {
        const ws_point *point = &validation->points[i];

        if (i > 0 && strcmp(point->workload, point[-1].workload) == 0)
            continue;
        workloads[workload_count++] =
            (struct input_coverage){ point->workload,
                                     .simulated_fraction = point->simulated_fraction };
    }
    return reliability_format_coverage(arena, workloads, workload_count);
}

/* A clause for each check, or for each failed one; NULL for none. */
static const char *format_checks(struct arena *arena, const ws_verdict *verdict, bool only_failed)
{
    static const char *const subjects[WS_CHECK_KIND_COUNT] = { [WS_CHECK_PROGRAMS] = "",
                                                               [WS_CHECK_FRAMEWORKS] =
                                                                   " of the frameworks",
                                                               [WS_CHECK_SPLITS] = " of splits" };
    const char *text = nullptr;

    for (const ws_check *check = verdict->checks; check < verdict->checks + verdict->check_count;
         check++) {
        if (only_failed && check->has_passed)
            continue;
        text = arena_printf(
            arena, "%s%smean %s error%s is %.1f%% over %s, %s the tolerance of %g%%",
            text ? text : "", text ? "; the " : "", check->is_anchored ? "anchored" : "blind",
            subjects[check->kind], check->errors.mean_pct,
            text_format_quantity(arena, (int64_t)check->errors.count, "point", "points"),
            check->has_passed ? "within" : "outside", verdict->tolerance_pct);
    }
    return text;
}

bool ws_document_add_validation(ws_document *document, const ws_validation *validation,
                                const ws_verdict *verdict, ws_error *err)
{
    struct arena *arena = document->arena;
    const ws_format format = document->options.format;

    if (verdict->check_count == 0 && validation->points->apart)
        return document_set_error(err, "no measured run can be compared; of the first, %s: %s",
                                  validation->points->workload, validation->points->apart);
    if (verdict->check_count == 0)
        return document_set_error(err,
                                  "no measured run counts towards a figure; try --name or --only");

    const bool has_splits = verdict->checks[verdict->check_count - 1].kind == WS_CHECK_SPLITS;
    document_add_notes(document, nullptr, validation->notes);
    if (document->options.has_plot)
        validation_add_plot(document, validation);
    add_exclusion_notes(document, validation);
    if (format == WS_FORMAT_TABLE)
        document_add_sentences(
            document,
            arena_printf(arena,
                         "The %s. Errors are of a program's total kernel time; Linear and "
                         "Waves are the mean errors of scaling the captured time by SMs and "
                         "by whole waves%s.%s",
                         format_checks(arena, verdict, false),
                         has_splits ? ", and Alone is that of ignoring the neighbour" : "",
                         format_coverage(arena, validation)));
    if (format == WS_FORMAT_CSV || format == WS_FORMAT_JSON)
        add_result_rows(document, validation);
    else
        validation_add_tables(document, validation);
    return verdict->has_passed ||
           document_set_error(err, "the %s", format_checks(arena, verdict, true));
}
