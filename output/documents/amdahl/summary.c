/* The summary has a time breakdown and two comparisons, "More SMs" and "GPU against CPU", which
 * have different serial fractions. */
#include "output/documents/amdahl/summary.h"

#include <math.h>

#include "base/arithmetic.h"
#include "output/documents/amdahl/law.h"
#include "output/documents/result_format.h"
#include "output/text.h"

enum { MAX_ROW_COUNT = 24 };

/* The summary explains a difference between two values if their ratio exceeds this threshold. */
static constexpr double SIGNIFICANT_RATIO = 1.05;

static const char *format_precise_percent(struct arena *arena, double fraction)
{
    return arena_printf(arena, "%s%%", number_format_decimal(arena, 100 * fraction));
}

static struct table *create_breakdown_table(struct arena *arena, const ws_amdahl_point *point)
{
    static const char *const names[WS_PARTS + 1] = { [WS_KERNELS] = "Kernels",
                                                     [WS_COPIES] = "Copies and memsets",
                                                     [WS_HOST] = "Host code",
                                                     [WS_LAUNCH_COST] = "Launch cost",
                                                     [WS_PARTS] = "Total" };
    struct table *table = table_new(arena);
    const double total_us = point->result->total_us;

    for (int part = 0; part <= WS_PARTS; part++) {
        const double time_us = part < WS_PARTS ? point->part_us[part] : total_us;

        table_add_row(table);
        table_add_text(table, "On the critical path", names[part]);
        table_add_formatted(table, "Time", text_format_time(arena, time_us));
        table_add_formatted(table, "Share",
                            arena_printf(arena, "%.1f%%", 100 * time_us / total_us));
    }
    return table;
}

static const char *format_max_speedup(struct arena *arena, const ws_amdahl_point *point)
{
    const double law_ceiling = ws_law_of(point->serial, 1).ceiling;

    if (isinf(point->ceiling))
        return "Nothing is serial, so there is no ceiling.";

    const char *text = arena_printf(
        arena, "The ceiling is %s: with kernels that took no time it would still take %s.",
        number_format_decimal(arena, point->ceiling), text_format_time(arena, point->floor_us));
    if (law_ceiling < SIGNIFICANT_RATIO * point->ceiling)
        return text;
    return arena_printf(arena,
                        "%s That is below the law's %s, since the kernels now hide other work that "
                        "would then show.",
                        text, number_format_decimal(arena, law_ceiling));
}

static const char *format_overlap(struct arena *arena, const ws_amdahl_point *point)
{
    const double running_us = point->result->critical_kernel_us;

    if (running_us < SIGNIFICANT_RATIO * point->part_us[WS_KERNELS])
        return "";
    return arena_printf(arena, " Kernels run for %s, but other work hides %s of that.",
                        text_format_time(arena, running_us),
                        format_precise_percent(arena, 1 - point->part_us[WS_KERNELS] / running_us));
}

static const char *format_serial_fraction(ws_document *document, const ws_question *request,
                                          const ws_amdahl_point *point)
{
    struct arena *arena = document->arena;

    return arena_printf(arena,
                        "On %s, %s takes %s, of which %s is serial: copies, host code and "
                        "launch cost.%s %s",
                        result_format_sms_and_card(document, request, point->result->sms),
                        result_format_input_name(document, request),
                        text_format_time(arena, point->result->total_us),
                        format_precise_percent(arena, point->serial), format_overlap(arena, point),
                        format_max_speedup(arena, point));
}

static const char *format_partial_wave(struct arena *arena, const ws_result *result)
{
    const double wave_count = (double)result->blocks / result->sms / result->blocks_per_sm;

    if (ceil(wave_count) < SIGNIFICANT_RATIO * wave_count)
        return "";
    return arena_printf(arena,
                        " The longest launch is %s waves, so it ends with the card partly empty.",
                        number_format_decimal(arena, wave_count));
}

/* Amdahl's law assumes that kernel throughput is proportional to the SM count and that the serial
 * time is constant. States which assumption fails. */
static const char *format_amdahl_deviation(struct arena *arena, const ws_amdahl_point *baseline,
                                           const ws_amdahl_point *point)
{
    const double gain = baseline->result->critical_kernel_us / point->result->critical_kernel_us;
    const double sm_ratio = (double)point->result->sms / baseline->result->sms;

    if (point->amdahl < SIGNIFICANT_RATIO * point->speedup)
        return "";
    if (sm_ratio < SIGNIFICANT_RATIO * gain ||
        baseline->ceiling < SIGNIFICANT_RATIO * point->speedup)
        return " It falls short because faster kernels hide less of the other work.";
    return arena_printf(
        arena,
        " It falls short because the kernels gain %s times and not %s: they are limited by %s.%s",
        number_format_decimal(arena, gain), number_format_decimal(arena, sm_ratio),
        ws_limiter_meaning(point->result->limiter), format_partial_wave(arena, point->result));
}

static const char *format_sm_scaling(struct arena *arena, const ws_amdahl *amdahl)
{
    const ws_amdahl_point *baseline = amdahl->points;
    const ws_amdahl_point *point =
        amdahl->asked != baseline ? amdahl->asked : baseline + amdahl->count - 1;

    return arena_printf(arena,
                        "More SMs: on %s the serial fraction is %s and the ceiling %s. With %s the "
                        "program is %s times as fast, where Amdahl's law gives %s.%s Gustafson's "
                        "law gives %s, for a problem that grows with the SMs.",
                        text_format_sm_count(arena, baseline->result->sms),
                        format_precise_percent(arena, baseline->serial),
                        number_format_decimal(arena, baseline->ceiling),
                        text_format_sm_count(arena, point->result->sms),
                        number_format_decimal(arena, point->speedup),
                        number_format_decimal(arena, point->amdahl),
                        format_amdahl_deviation(arena, baseline, point),
                        number_format_decimal(arena, point->gustafson));
}

static const char *format_cpu_comparison(struct arena *arena, const ws_amdahl *amdahl)
{
    const ws_amdahl_point *point = amdahl->asked;
    const char *ceiling =
        amdahl->cpu_serial > 0
            ? arena_printf(arena, "its ceiling is %s",
                           number_format_decimal(arena, ws_law_of(amdahl->cpu_serial, 1).ceiling))
            : "it sets no ceiling";
    const char *overheads =
        point->floor_us > 0
            ? arena_printf(
                  arena, " The law leaves out copies and launch cost; with them the ceiling is %s.",
                  number_format_decimal(arena, amdahl->cpu_total_us / point->floor_us))
            : "";

    return arena_printf(
        arena,
        "GPU against CPU: the program is %s times as fast on %s as on the CPU, where it takes %s "
        "and %s of that is host code. The kernels alone are %s times as fast, so Amdahl's law "
        "gives %s, and %s.%s",
        number_format_decimal(arena, point->over_cpu),
        text_format_sm_count(arena, point->result->sms),
        text_format_time(arena, amdahl->cpu_total_us),
        format_precise_percent(arena, amdahl->cpu_serial),
        number_format_decimal(arena, point->kernels_over_cpu),
        number_format_decimal(arena, point->amdahl_over_cpu), ceiling, overheads);
}

static void add_sms_columns(struct table *table, const ws_amdahl_point *point)
{
    struct arena *arena = table->arena;

    table_add_formatted(table, "Serial", format_precise_percent(arena, point->serial));
    table_add_formatted(table, "Speed-up", number_format_decimal(arena, point->speedup));
    table_add_formatted(table, "Amdahl", number_format_decimal(arena, point->amdahl));
    table_add_formatted(table, "Gustafson", number_format_decimal(arena, point->gustafson));
    table_add_text(table, "Limiter", point->result->limiter);
}

static void add_cpu_columns(struct table *table, const ws_amdahl_point *point)
{
    struct arena *arena = table->arena;

    table_add_formatted(table, "Kernels over CPU",
                        number_format_decimal(arena, point->kernels_over_cpu));
    table_add_formatted(table, "Program over CPU", number_format_decimal(arena, point->over_cpu));
    table_add_formatted(table, "Amdahl", number_format_decimal(arena, point->amdahl_over_cpu));
}

/* Samples the points at a constant stride if there are more than MAX_ROW_COUNT. */
static struct table *create_point_table(struct arena *arena, const ws_amdahl *amdahl,
                                        void (*add_columns)(struct table *,
                                                            const ws_amdahl_point *))
{
    struct table *table = table_new(arena);
    const size_t stride = divide_round_up((int64_t)amdahl->count, MAX_ROW_COUNT);

    for (size_t i = 0; i < amdahl->count; i++) {
        const ws_amdahl_point *point = &amdahl->points[i];

        if (i % stride > 0 && i + 1 < amdahl->count && point != amdahl->asked)
            continue;
        table_add_row(table);
        table_add_formatted(table, "SMs", number_format_count(arena, point->result->sms));
        table_add_formatted(table, "Total time", text_format_time(arena, point->result->total_us));
        add_columns(table, point);
    }
    return table;
}

void amdahl_add_summary(ws_document *document, const ws_question *request, const ws_amdahl *amdahl,
                        ws_value_list observed)
{
    struct arena *arena = document->arena;
    const ws_amdahl_point *requested = amdahl->asked;

    document_add_sentences(document, format_serial_fraction(document, request, requested));
    document_add_table(document, create_breakdown_table(arena, requested));
    if (!isnan(amdahl->cpu_total_us)) {
        document_add_paragraph(document, format_cpu_comparison(arena, amdahl));
        VEC_FOR_EACH (value, &observed)
            document_add_paragraph(document,
                                   law_format_verdict(arena, amdahl->cpu_serial,
                                                      requested->kernels_over_cpu, value->number));
        document_add_table(document, create_point_table(arena, amdahl, add_cpu_columns));
    }
    if (amdahl->count > 1) {
        document_add_paragraph(document, format_sm_scaling(arena, amdahl));
        document_add_table(document, create_point_table(arena, amdahl, add_sms_columns));
    }
    document_add_remark(document, reliability_format_without_band(arena, requested->result));
}
