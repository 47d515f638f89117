/* Plots speed-up against SM count: over the smallest count and, if a CPU time is given, over the
 * CPU. */
#include <math.h>
#include <stddef.h>

#include "output/documents/amdahl/summary.h"
#include "output/documents/result_format.h"
#include "output/text.h"

/* The two panels share a legend, so each palette index has one meaning. */
enum {
    PALETTE_SIMULATED,
    PALETTE_AMDAHL,
    PALETTE_GUSTAFSON,
    PALETTE_CEILING,
    PALETTE_CPU_CEILING,
    PALETTE_OBSERVED
};

/* `field_offset` is the offset of a double in ws_amdahl_point. */
static void add_curve(struct arena *arena, struct plot_panel *panel, const ws_amdahl *amdahl,
                      size_t field_offset, size_t palette_index, const char *label)
{
    struct plot_point *points = ARENA_NEW(arena, struct plot_point, amdahl->count);

    for (size_t i = 0; i < amdahl->count; i++)
        points[i] = (struct plot_point){ amdahl->points[i].result->sms,
                                         *(const double *)((const char *)&amdahl->points[i] +
                                                           field_offset) };
    VEC_PUSH(arena, &panel->series,
             (struct plot_series){ .label = label,
                                   .style = palette_index == PALETTE_SIMULATED ? SERIES_LINE
                                                                               : SERIES_PLAIN,
                                   .palette_index = palette_index,
                                   .points = points,
                                   .point_count = amdahl->count });
}

static struct plot_panel create_empty_panel(struct arena *arena, const ws_amdahl *amdahl,
                                            const char *y_label)
{
    const int sm_count = amdahl->asked->result->sms;

    return (struct plot_panel){ .x = { plot_format_axis_label(arena, "SMs", true), true, true },
                                .y = { plot_format_axis_label(arena, y_label, true), true },
                                .reference_label = text_format_sm_count(arena, sm_count),
                                .reference_x = sm_count };
}

static struct plot_panel create_sm_scaling_panel(struct arena *arena, const ws_amdahl *amdahl)
{
    const ws_amdahl_point *baseline = amdahl->points;
    const ws_amdahl_point *last = baseline + amdahl->count - 1;
    struct plot_panel panel =
        create_empty_panel(arena, amdahl,
                           arena_printf(arena, "Speed-up over %s",
                                        text_format_sm_count(arena, baseline->result->sms)));

    add_curve(arena, &panel, amdahl, offsetof(ws_amdahl_point, gustafson), PALETTE_GUSTAFSON,
              "Gustafson's law");
    add_curve(arena, &panel, amdahl, offsetof(ws_amdahl_point, amdahl), PALETTE_AMDAHL,
              "Amdahl's law");
    add_curve(arena, &panel, amdahl, offsetof(ws_amdahl_point, speedup), PALETTE_SIMULATED,
              "simulated");
    if (baseline->ceiling < 10 * last->gustafson) /* a higher line would compress the curves */
        plot_add_horizontal_line(arena, &panel, PALETTE_CEILING, "ceiling of more SMs",
                                 baseline->ceiling);
    return panel;
}

static struct plot_panel create_cpu_panel(ws_document *document, const ws_amdahl *amdahl,
                                          ws_value_list observed)
{
    struct arena *arena = document->arena;
    struct plot_panel panel = create_empty_panel(arena, amdahl, "Speed-up over the CPU");

    add_curve(arena, &panel, amdahl, offsetof(ws_amdahl_point, amdahl_over_cpu), PALETTE_AMDAHL,
              nullptr);
    add_curve(arena, &panel, amdahl, offsetof(ws_amdahl_point, over_cpu), PALETTE_SIMULATED,
              nullptr);

    const double ceiling = amdahl->cpu_total_us / amdahl->asked->floor_us;
    if (ceiling < 10 * amdahl->points[amdahl->count - 1].amdahl_over_cpu)
        plot_add_horizontal_line(arena, &panel, PALETTE_CPU_CEILING,
                                 "ceiling with copies and launches", ceiling);
    for (size_t i = 0; i < observed.count; i++) {
        const double speedup = observed.items[i].number;

        plot_add_horizontal_line(arena, &panel, PALETTE_OBSERVED + i,
                                 arena_printf(arena, "observed: %g", speedup), speedup);
    }
    return panel;
}

struct plot amdahl_create_plot(ws_document *document, const ws_question *request,
                               const ws_amdahl *amdahl, ws_value_list observed)
{
    struct plot plot = result_create_plot(document, request, amdahl->asked->result,
                                          "speed-up of the whole program against SM count");

    VEC_PUSH(document->arena, &plot.panels, create_sm_scaling_panel(document->arena, amdahl));
    if (!isnan(amdahl->cpu_total_us))
        VEC_PUSH(document->arena, &plot.panels, create_cpu_panel(document, amdahl, observed));
    return plot;
}
