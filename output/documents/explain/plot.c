/* Plots an explanation: scheduler cycles, resource utilization, the roofline, and the speed-up from
 * doubling each resource. */
#include <float.h>
#include <math.h>

#include "base/arithmetic.h"
#include "output/documents/explain/findings.h"
#include "output/plot/plot.h"
#include "output/short_names.h"
#include "output/text.h"

enum { MAX_PLOTTED_KERNELS = 6, MAX_PLOTTED_RESOURCES = 8, KERNEL_NAME_WIDTH = 36 };
enum { PALETTE_NORMAL, PALETTE_HIGHLIGHT, PALETTE_ROOFLINE = 6 };

/* The roofline's x axis extends by this factor beyond the ridge point and the kernels. */
static constexpr double ROOFLINE_MARGIN = 8;

/* `figures` must be in descending order. Bars with the maximum value are highlighted. */
static struct plot_panel create_bar_panel(struct arena *arena, ws_figures figures, size_t max_count,
                                          bool is_fraction)
{
    struct plot_panel panel = { .min_bar_range.max = is_fraction ? 100 : 2 };

    for (size_t i = 0; i < MIN(figures.count, max_count); i++) {
        const ws_figure *figure = &figures.items[i];
        const double value = figure->value;
        const struct plot_bar bar = {
            .name = figure->meaning,
            .value = is_fraction ? 100 * value : value,
            .value_label = is_fraction ? text_format_percent(arena, value)
                                       : arena_printf(arena, "%.2f", value),
            .tooltip = is_fraction ? arena_printf(arena, "%.1f%% of the time", 100 * value)
                                   : arena_printf(arena, "%.3f times as fast", value),
            .palette_index = value == figures.items[0].value ? PALETTE_HIGHLIGHT : PALETTE_NORMAL,
        };

        VEC_PUSH(arena, &panel.bars, bar);
    }
    return panel;
}

static struct plot_panel create_cycles_panel(struct arena *arena, const ws_finding *program)
{
    struct plot_panel panel = create_bar_panel(
        arena, findings_rank_figures(arena, program->cycles, 0), program->cycles.count, true);

    panel.heading = "What the warp schedulers do";
    panel.x.label = "Fraction of their cycles (%)";
    return panel;
}

/* Omits unused resources, which include those that the card lacks. */
static struct plot_panel create_resources_panel(struct arena *arena, const ws_finding *program)
{
    struct plot_panel panel = create_bar_panel(
        arena, findings_rank_figures(arena, program->busy, DBL_MIN), MAX_PLOTTED_RESOURCES, true);

    panel.heading = "The busiest resources";
    panel.x.label = program->simulated_us < program->kernel_us
                        ? "Fraction of simulated kernel time in use (%)"
                        : "Fraction of kernel time in use (%)";
    return panel;
}

static struct plot_panel create_gains_panel(ws_document *document, const ws_finding *program)
{
    struct plot_panel panel =
        create_bar_panel(document->arena, findings_rank_figures(document->arena, program->gains, 0),
                         program->gains.count, false);

    panel.heading = "The gain from one change";
    panel.x.label = arena_printf(document->arena, "Speed-up in %s",
                                 result_get_time_name(document->options.uses_total_time));
    panel.x.is_log = true; /* so that the bars start at 1 */
    return panel;
}

static struct plot_panel create_roofline_panel(struct arena *arena, const ws_trace *trace,
                                               const ws_explanation *explanation)
{
    struct short_names *names = short_names_from_trace(arena, trace, KERNEL_NAME_WIDTH);
    const struct operation_unit_names units = findings_get_operation_unit_names(explanation);
    const double peak = explanation->peak_goperations_per_s;
    const double slope = explanation->peak_dram_gbytes_per_s;
    const size_t kernel_count = MIN(explanation->kernel_count, MAX_PLOTTED_KERNELS);
    struct plot_point *points = ARENA_NEW(arena, struct plot_point, kernel_count);
    struct plot_point *roof = ARENA_NEW(arena, struct plot_point, 3);
    double low = explanation->ridge_operations_per_byte;
    double high = low;
    struct plot_panel panel = {
        .heading = "Roofline",
        .x = { arena_printf(arena, "%s per DRAM byte, log scale", units.count_unit), true },
        .y = { arena_printf(arena, "%s %s, log scale", explanation->arithmetic, units.rate_unit),
               true },
    };

    for (size_t i = 0; i < kernel_count; i++) {
        const ws_finding *kernel = &explanation->kernels[i];

        points[i] = (struct plot_point){ kernel->operations_per_byte, kernel->goperations_per_s };
        if (points[i].x > 0 && isfinite(points[i].x)) {
            low = fmin(low, points[i].x);
            high = fmax(high, points[i].x);
        }
    }
    roof[0] = (struct plot_point){ low / ROOFLINE_MARGIN, slope * low / ROOFLINE_MARGIN };
    roof[1] = (struct plot_point){ explanation->ridge_operations_per_byte, peak };
    roof[2] = (struct plot_point){ high * ROOFLINE_MARGIN, peak };
    VEC_PUSH(arena, &panel.series,
             (struct plot_series){
                 arena_printf(arena, "peaks: %s GB/s, %s %s", number_format_decimal(arena, slope),
                              number_format_decimal(arena, peak), units.rate_unit),
                 SERIES_PLAIN, PALETTE_ROOFLINE, roof, 3 });
    for (size_t i = 0; i < kernel_count; i++) {
        const char *name = short_names_get(names, explanation->kernels[i].kernel);

        if (!(points[i].y > 0))
            continue;
        if (isinf(points[i].x)) {
            points[i].x = roof[2].x;
            name = arena_printf(arena, "%s (off the scale: no DRAM traffic)", name);
        }
        VEC_PUSH(arena, &panel.series,
                 (struct plot_series){ name, SERIES_MARKERS, i, &points[i], 1 });
    }
    return panel;
}

void findings_add_plot(const struct explanation_view *view)
{
    struct arena *arena = view->document->arena;
    const ws_explanation *explanation = view->explanation;
    const ws_finding *program = &explanation->whole;
    struct plot plot = {
        .title = arena_printf(
            arena, "%s %s: %s", result_format_input_name(view->document, view->request),
            findings_format_verdict(arena, program), ws_limiter_meaning(program->limiter)),
        .subtitle = result_format_subtitle(
            arena,
            result_format_sms_and_card(view->document, view->request, explanation->result.sms),
            result_format_mode_label(arena, &explanation->result)),
    };
    const struct plot_panel gains = create_gains_panel(view->document, program);
    const struct plot_panel resources = create_resources_panel(arena, program);

    result_add_mode_footnotes(arena, &plot, explanation->result.anchored,
                              !explanation->result.anchored);
    if (program->simulated_us > 0) {
        VEC_PUSH(arena, &plot.panels, create_cycles_panel(arena, program));
        if (resources.bars.count)
            VEC_PUSH(arena, &plot.panels, resources);
        VEC_PUSH(arena, &plot.panels,
                 create_roofline_panel(arena, view->request->trace, explanation));
    }
    if (gains.bars.count)
        VEC_PUSH(arena, &plot.panels, gains);
    document_add_plot(view->document, &plot);
}
