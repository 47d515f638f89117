#include "output/documents/amdahl/law.h"

#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/number_format.h"
#include "output/document.h"

enum { CURVE_POINT_COUNT = 121 };

struct law_request {
    double serial_fraction;
    ws_value_list speedups; /* of the parallel part; not empty */
    ws_value_list observed_speedups;
};

static const char *format_factor(struct arena *arena, double speedup)
{
    return isinf(speedup) ? "without limit"
                          : arena_printf(arena, "%s times", number_format_decimal(arena, speedup));
}

const char *law_format_verdict(struct arena *arena, double serial_fraction, double speedup,
                               double observed)
{
    const ws_law_check check = ws_law_check_of(serial_fraction, speedup, observed);
    const char *text = arena_printf(arena, "An observed speed-up of %g", observed);

    if (check.allowed && isnan(check.needed_speedup))
        return arena_printf(arena, "%s agrees with the law.", text);
    if (check.allowed)
        return arena_printf(arena, "%s agrees with the law, if the rest was sped up %s.", text,
                            format_factor(arena, check.needed_speedup));

    text = arena_printf(arena, "%s is more than the law allows, which is %s.", text,
                        number_format_decimal(arena, ws_law_of(serial_fraction, speedup).amdahl));
    if (isnan(check.largest_serial))
        text = arena_printf(arena,
                            "%s No smaller serial fraction fits, as the rest is sped up only %s.",
                            text, format_factor(arena, speedup));
    else
        text = arena_printf(arena, "%s The largest serial fraction that fits is %s.", text,
                            number_format_decimal(arena, check.largest_serial));
    if (isfinite(check.needed_speedup))
        text = arena_printf(arena, "%s With this fraction, the rest would have to be sped up %s.",
                            text, format_factor(arena, check.needed_speedup));
    return text;
}

/* A speed-up above the law's bound usually means that serial_fraction was measured on the
 * accelerated run. Returns "" if that cannot explain `observed`. */
static const char *format_original_run(struct arena *arena, double serial_fraction, double speedup,
                                       double observed)
{
    const ws_law_check check = ws_law_check_of(serial_fraction, speedup, observed);

    if (check.allowed || !(check.original_serial > 0))
        return "";
    return arena_printf(arena,
                        " If %g was measured on the accelerated run, the serial fraction of the "
                        "original run was %s, and the rest was sped up %s.",
                        serial_fraction, number_format_decimal(arena, check.original_serial),
                        format_factor(arena, check.original_speedup));
}

static double find_max_value(const ws_value_list *list)
{
    double max_value = 0;

    VEC_FOR_EACH (value, list)
        max_value = fmax(max_value, value->number);
    return max_value;
}

static int compare_by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

/* Has a row for each distinct value in request->speedups and default_speedups. */
static struct table *create_trend_table(struct arena *arena, const struct law_request *request)
{
    static const double default_speedups[] = { 2, 10, 100, 1000, INFINITY };
    struct table *table = table_new(arena);
    VEC(double) speedups = {};

    for (size_t i = 0; i < COUNT_OF(default_speedups); i++)
        VEC_PUSH(arena, &speedups, default_speedups[i]);
    VEC_FOR_EACH (value, &request->speedups)
        VEC_PUSH(arena, &speedups, value->number);
    qsort(speedups.items, speedups.count, sizeof *speedups.items, compare_by_value);
    VEC_FOR_EACH (speedup, &speedups) {
        const ws_law law = ws_law_of(request->serial_fraction, *speedup);

        if (speedup > speedups.items && *speedup == speedup[-1])
            continue;
        table_add_row(table);
        table_add_formatted(table, "Speed-up of the rest", arena_printf(arena, "%g", *speedup));
        table_add_formatted(table, "Overall (Amdahl)", number_format_decimal(arena, law.amdahl));
        table_add_formatted(table, "With a larger problem (Gustafson)",
                            number_format_decimal(arena, law.gustafson));
    }
    return table;
}

static const char *format_law(struct arena *arena, double serial_fraction, double speedup)
{
    const ws_law law = ws_law_of(serial_fraction, speedup);
    const char *ceiling = serial_fraction > 0
                              ? arena_printf(arena, "the ceiling is %s, however fast the rest",
                                             number_format_decimal(arena, law.ceiling))
                              : "there is no ceiling";

    if (isinf(speedup))
        return arena_printf(arena, "With a serial fraction of %g, %s.", serial_fraction, ceiling);
    return arena_printf(
        arena,
        "With a serial fraction of %g, speeding up the rest %g times makes the whole "
        "program %s times as fast; %s.",
        serial_fraction, speedup, number_format_decimal(arena, law.amdahl), ceiling);
}

static void add_summary(ws_document *document, const struct law_request *request)
{
    struct arena *arena = document->arena;
    const double speedup = find_max_value(&request->speedups);

    document_add_sentences(document, format_law(arena, request->serial_fraction, speedup));
    VEC_FOR_EACH (value, &request->observed_speedups)
        document_add_paragraph(
            document,
            arena_printf(
                arena, "%s%s",
                law_format_verdict(arena, request->serial_fraction, speedup, value->number),
                format_original_run(arena, request->serial_fraction, speedup, value->number)));
    document_add_table(document, create_trend_table(arena, request));
}

static void add_check_columns(struct table *table, double serial_fraction, double speedup,
                              double observed)
{
    const ws_law_check check = ws_law_check_of(serial_fraction, speedup, observed);

    table_add_float(table, "observed", observed, TABLE_ANY_DECIMALS);
    table_add_integer(table, "allowed", check.allowed);
    table_add_unbounded(table, "needed_speedup", check.needed_speedup, 6);
    table_add_float(table, "largest_serial", check.largest_serial, TABLE_ANY_DECIMALS);
    table_add_float(table, "original_serial", check.original_serial, TABLE_ANY_DECIMALS);
    table_add_float(table, "original_speedup", check.original_speedup, 6);
}

static struct table *create_result_rows(struct arena *arena, const struct law_request *request)
{
    struct table *table = table_new(arena);

    VEC_FOR_EACH (speedup, &request->speedups) {
        const ws_law law = ws_law_of(request->serial_fraction, speedup->number);

        for (size_t i = 0; i < MAX(request->observed_speedups.count, 1); i++) {
            table_add_row(table);
            table_add_float(table, "serial", request->serial_fraction, TABLE_ANY_DECIMALS);
            table_add_unbounded(table, "speedup", speedup->number, TABLE_ANY_DECIMALS);
            table_add_unbounded(table, "overall_speedup", law.amdahl, 6);
            table_add_unbounded(table, "ceiling", law.ceiling, 6);
            table_add_unbounded(table, "gustafson_speedup", law.gustafson, 6);
            if (request->observed_speedups.count)
                add_check_columns(table, request->serial_fraction, speedup->number,
                                  request->observed_speedups.items[i].number);
        }
    }
    return table;
}

/* Returns a power of ten that is large enough for the curves to approach their asymptotes. */
static double compute_x_limit(const struct law_request *request)
{
    double x_limit = fmax(100, 10 * find_max_value(&request->observed_speedups));

    if (request->serial_fraction > 0)
        x_limit = fmax(x_limit, fmin(50 / request->serial_fraction, 1e9));
    VEC_FOR_EACH (value, &request->speedups)
        x_limit = fmax(x_limit, isinf(value->number) ? 0 : value->number);
    return pow(10, ceil(log10(x_limit)));
}

static void add_curve(struct arena *arena, struct plot_panel *panel, double serial_fraction,
                      double x_limit, const char *label)
{
    struct plot_point *points = ARENA_NEW(arena, struct plot_point, CURVE_POINT_COUNT);
    const struct plot_series series = { .label = label,
                                        .style = SERIES_PLAIN,
                                        .palette_index = panel->series.count,
                                        .points = points,
                                        .point_count = CURVE_POINT_COUNT };

    for (int i = 0; i < CURVE_POINT_COUNT; i++) {
        points[i].x = pow(x_limit, i / (CURVE_POINT_COUNT - 1.0));
        points[i].y = ws_law_of(serial_fraction, points[i].x).amdahl;
    }
    VEC_PUSH(arena, &panel->series, series);
}

static void add_requested_points(struct arena *arena, struct plot_panel *panel,
                                 const struct law_request *request)
{
    VEC(struct plot_point) points = {};

    VEC_FOR_EACH (value, &request->speedups)
        if (isfinite(value->number))
            VEC_PUSH(
                arena, &points,
                (struct plot_point){ value->number,
                                     ws_law_of(request->serial_fraction, value->number).amdahl });
    if (points.count)
        VEC_PUSH(arena, &panel->series,
                 (struct plot_series){ .label = "as requested",
                                       .style = SERIES_MARKERS,
                                       .points = points.items,
                                       .point_count = points.count });
}

static struct plot create_plot(struct arena *arena, const struct law_request *request)
{
    const double serial_fraction = request->serial_fraction;
    const double x_limit = compute_x_limit(request);
    const double ceiling = ws_law_of(serial_fraction, 1).ceiling;
    const double max_observed = find_max_value(&request->observed_speedups);
    struct plot_panel panel = { .x = { plot_format_axis_label(arena, "Speed-up of the rest", true),
                                       true },
                                .y.is_log = isinf(ceiling) || max_observed > 2 * ceiling };
    struct plot plot = {
        .title = arena_printf(arena, "Amdahl's law with a serial fraction of %g", serial_fraction),
        .subtitle = "overall speed-up = 1 / (serial + (1 - serial) / speed-up of the rest)"
    };

    panel.y.label = plot_format_axis_label(arena, "Overall speed-up", panel.y.is_log);
    add_curve(arena, &panel, serial_fraction, x_limit,
              arena_printf(arena, "serial fraction %g", serial_fraction));
    if (isfinite(ceiling))
        plot_add_horizontal_line(
            arena, &panel, 1,
            arena_printf(arena, "ceiling: %s", number_format_decimal(arena, ceiling)), ceiling);
    if (max_observed > ceiling && serial_fraction < 1)
        add_curve(arena, &panel,
                  ws_law_check_of(serial_fraction, INFINITY, max_observed).original_serial, x_limit,
                  arena_printf(arena, "if %g is of the accelerated run", serial_fraction));
    VEC_FOR_EACH (value, &request->observed_speedups)
        plot_add_horizontal_line(arena, &panel, panel.series.count,
                                 arena_printf(arena, "observed: %g", value->number), value->number);
    add_requested_points(arena, &panel, request);
    VEC_PUSH(arena, &plot.panels, panel);
    return plot;
}

void ws_document_add_law(ws_document *document, double serial, ws_value_list speedups,
                         ws_value_list observed)
{
    static const ws_sweep_value infinite = { "inf", INFINITY };
    const struct law_request request = {
        serial, speedups.count ? speedups : (ws_value_list){ &infinite, 1 }, observed
    };

    if (document->options.has_plot) {
        const struct plot plot = create_plot(document->arena, &request);

        document_add_plot(document, &plot);
    }
    if (document->options.format == WS_FORMAT_TABLE)
        add_summary(document, &request);
    else
        document_add_rows(document, create_result_rows(document->arena, &request));
}
