/* Renders the attribution of a speed-up between two cards: a summary, rows for CSV and JSON, and a
 * plot. */
#include <math.h>
#include <string.h>

#include "output/documents/explain/findings.h"
#include "output/plot/plot.h"
#include "output/text.h"

enum { PALETTE_GAIN, PALETTE_LOSS, PALETTE_TOTAL = 6 };

/* The summary omits factors between this value and its reciprocal. */
static constexpr double SIGNIFICANT_FACTOR = 1.02;

struct card_comparison {
    ws_document *document;
    const char *input_name;
    ws_card_info source_card, target_card;
    const char *target_description;
    const ws_attribution *attribution;
};

static bool is_significant(double factor)
{
    return factor > SIGNIFICANT_FACTOR || factor < 1 / SIGNIFICANT_FACTOR;
}

/* A cause covers several parameters, so `from` and `to`, the values of its representative
 * parameter, may be equal. */
static const char *format_transition(struct arena *arena, double from, double to, const char *unit)
{
    return from == to ? "different" : arena_printf(arena, "%g to %g %s", from, to, unit);
}

/* "4 to 30 SMs" */
static const char *format_change(const struct card_comparison *comparison, const ws_cause *cause)
{
    struct arena *arena = comparison->document->arena;
    const ws_attribution *attribution = comparison->attribution;
    const double from_cores = (double)attribution->from.cores / attribution->from.sms;
    const double to_cores = (double)attribution->to.cores / attribution->to.sms;

    if (!cause->differs)
        return "the same";
    if (strcmp(cause->name, "sms") == 0)
        return format_transition(arena, attribution->from.sms, attribution->to.sms, "SMs");
    if (strcmp(cause->name, "clock") == 0)
        return format_transition(arena, attribution->from.clock_mhz, attribution->to.clock_mhz,
                                 "MHz");
    if (strcmp(cause->name, "bandwidth") == 0)
        return format_transition(arena, attribution->from_gbytes_per_s,
                                 attribution->to_gbytes_per_s, "GB/s");
    if (strcmp(cause->name, "architecture") != 0)
        return "different";
    if (from_cores != to_cores ||
        comparison->source_card.architecture == comparison->target_card.architecture)
        return format_transition(arena, from_cores, to_cores, "cores each");
    return arena_printf(arena, "capability %.1f to %.1f",
                        comparison->source_card.architecture / 10.0,
                        comparison->target_card.architecture / 10.0);
}

/* Names the two largest factors in the direction of the total speed-up, then the largest in the
 * opposite direction. */
static const char *format_causes(struct arena *arena, const ws_attribution *attribution)
{
    const double sign = attribution->speedup < 1 ? -1 : 1;
    ws_figure *aligned_factors = ARENA_NEW(arena, ws_figure, attribution->cause_count);

    for (size_t i = 0; i < attribution->cause_count; i++) {
        const ws_cause *cause = &attribution->causes[i];

        aligned_factors[i] = (ws_figure){ cause->name, cause->meaning, pow(cause->factor, sign) };
    }

    const ws_figures ranked =
        findings_rank_figures(arena, (ws_figures){ attribution->cause_count, aligned_factors }, 0);
    const ws_figure *last = &ranked.items[ranked.count - 1];
    if (ranked.items[0].value <= SIGNIFICANT_FACTOR)
        return "No difference between the cards matters much.";

    const char *text =
        arena_printf(arena, "The largest cause is %s, with a factor of %s", ranked.items[0].meaning,
                     number_format_decimal(arena, pow(ranked.items[0].value, sign)));
    if (ranked.items[1].value > SIGNIFICANT_FACTOR)
        text = arena_printf(arena, "%s; next is %s, with %s", text, ranked.items[1].meaning,
                            number_format_decimal(arena, pow(ranked.items[1].value, sign)));
    if (last->value < 1 / SIGNIFICANT_FACTOR)
        text = arena_printf(arena, "%s. Working the other way is %s, with %s", text, last->meaning,
                            number_format_decimal(arena, pow(last->value, sign)));
    return arena_printf(arena, "%s.", text);
}

static const char *format_speedup(struct arena *arena, double speedup)
{
    if (speedup >= 1)
        return arena_printf(arena, "is %s times as fast", number_format_decimal(arena, speedup));
    return arena_printf(arena, "takes %s times as long", number_format_decimal(arena, 1 / speedup));
}

static void add_conclusion(const struct card_comparison *comparison)
{
    struct arena *arena = comparison->document->arena;
    const ws_attribution *attribution = comparison->attribution;
    const char *limiters =
        strcmp(attribution->from.limiter, attribution->to.limiter) == 0
            ? arena_printf(arena, "%s on both", ws_limiter_meaning(attribution->to.limiter))
            : arena_printf(
                  arena, "%s on the %s, and by %s on the %s",
                  ws_limiter_meaning(attribution->from.limiter), comparison->source_card.title,
                  ws_limiter_meaning(attribution->to.limiter), comparison->target_card.title);

    document_add_sentences(
        comparison->document,
        arena_printf(
            arena, "%s %s on %s as on the %s: %s of %s against %s. %s", comparison->input_name,
            format_speedup(arena, attribution->speedup), comparison->target_description,
            comparison->source_card.title,
            text_format_time(arena, result_get_time_us(comparison->document, &attribution->to)),
            result_get_time_name(comparison->document->options.uses_total_time),
            text_format_time(arena, result_get_time_us(comparison->document, &attribution->from)),
            format_causes(arena, attribution)));
    document_add_sentences(comparison->document,
                           arena_printf(arena, "Its kernels are limited by %s.", limiters));
    /* No error band: validation measures the error of one time, not of a ratio of times. */
    document_add_sentences(comparison->document,
                           reliability_format_without_band(arena, &attribution->to));
}

/* Formats log(cause->factor) / log(speedup); NULL if the speed-up is too close to 1. */
static const char *format_log_fraction(const struct card_comparison *comparison,
                                       const ws_cause *cause)
{
    const double speedup = comparison->attribution->speedup;

    return is_significant(speedup)
               ? text_format_percent(comparison->document->arena, log(cause->factor) / log(speedup))
               : nullptr;
}

static void add_formatted_row(struct table *table, const struct card_comparison *comparison,
                              const ws_cause *cause, const char *change)
{
    table_add_row(table);
    table_add_text(table, "Cause", cause->meaning);
    table_add_text(table, "Change", change);
    table_add_formatted(table, "Factor", number_format_decimal(table->arena, cause->factor));
    table_add_formatted(table, "Share", format_log_fraction(comparison, cause));
    table_add_formatted(table, "Alone",
                        isnan(cause->alone) ? "cannot run"
                                            : number_format_decimal(table->arena, cause->alone));
}

static void add_cause_table(const struct card_comparison *comparison, const ws_cause *total)
{
    const ws_attribution *attribution = comparison->attribution;
    struct table *table = table_new(comparison->document->arena);
    const ws_card_info *from = &comparison->source_card;

    for (size_t i = 0; i < attribution->cause_count; i++)
        add_formatted_row(table, comparison, &attribution->causes[i],
                          format_change(comparison, &attribution->causes[i]));
    add_formatted_row(table, comparison, total, nullptr);
    document_add_table(comparison->document, table);
    document_add_remark(
        comparison->document,
        arena_printf(
            comparison->document->arena,
            "A factor is the gain from that change, averaged over every "
            "order of making the changes, and the factors multiply to the "
            "total. Alone is its gain on the %s with nothing else changed. "
            "The peaks differ by a factor of %s in FP32 arithmetic and %s "
            "in DRAM bandwidth.",
            from->title,
            number_format_decimal(comparison->document->arena,
                                  attribution->to.cores * attribution->to.clock_mhz /
                                      (attribution->from.cores * attribution->from.clock_mhz)),
            number_format_decimal(comparison->document->arena,
                                  attribution->to_gbytes_per_s / attribution->from_gbytes_per_s)));
}

static void add_raw_row(struct table *table, const struct card_comparison *comparison,
                        const ws_cause *cause)
{
    const ws_attribution *attribution = comparison->attribution;

    table_add_row(table);
    table_add_text(table, "cause", cause->name);
    table_add_float(table, "factor", cause->factor, 9);
    table_add_float(table, "alone", cause->alone, 9);
    table_add_text(table, "input", comparison->input_name);
    table_add_text(table, "from", comparison->source_card.name);
    table_add_text(table, "to", comparison->target_card.name);
    table_add_float(table, "from_us", result_get_time_us(comparison->document, &attribution->from),
                    4);
    table_add_float(table, "to_us", result_get_time_us(comparison->document, &attribution->to), 4);
    table_add_text(table, "version", ws_version());
    table_add_text(table, "mode", result_get_mode_name(&attribution->to));
    reliability_add_column(table, &attribution->to);
    reliability_add_approximations(table, attribution->from.approximation_mask |
                                              attribution->to.approximation_mask);
}

static void add_result_rows(const struct card_comparison *comparison, const ws_cause *total)
{
    struct table *table = table_new(comparison->document->arena);

    for (size_t i = 0; i < comparison->attribution->cause_count; i++)
        add_raw_row(table, comparison, &comparison->attribution->causes[i]);
    add_raw_row(table, comparison, total);
    document_add_rows(comparison->document, table);
}

static struct plot_bar create_bar(struct arena *arena, const ws_cause *cause, double value,
                                  const char *change)
{
    return (struct plot_bar){
        .name = cause->meaning,
        .value = isnan(value) ? 1 : value,
        .value_label = isnan(value) ? "no run" : number_format_decimal(arena, value),
        .tooltip = isnan(value) ? "that card cannot run it"
                                : arena_printf(arena, "%s: %s times as fast", change,
                                               number_format_decimal(arena, value)),
        .palette_index = value < 1 ? PALETTE_LOSS : PALETTE_GAIN,
    };
}

static struct plot_panel create_panel(const struct card_comparison *comparison,
                                      const ws_cause *total, bool is_isolated)
{
    struct arena *arena = comparison->document->arena;
    struct plot_bar total_bar = create_bar(arena, total, total->factor, "every change");
    struct plot_panel panel = {
        .heading = is_isolated ? "Each change alone" : "Factors, which multiply to the total",
        .x = { plot_format_axis_label(arena, "Speed-up", true), true },
        .min_bar_range = { 1, 1 },
    };

    for (size_t i = 0; i < comparison->attribution->cause_count; i++) {
        const ws_cause *cause = &comparison->attribution->causes[i];

        /* Both panels use the same axis range. */
        panel.min_bar_range.min = fmin(panel.min_bar_range.min, fmin(cause->factor, cause->alone));
        panel.min_bar_range.max = fmax(panel.min_bar_range.max, fmax(cause->factor, cause->alone));
        VEC_PUSH(arena, &panel.bars,
                 create_bar(arena, cause, is_isolated ? cause->alone : cause->factor,
                            format_change(comparison, cause)));
    }
    total_bar.palette_index = PALETTE_TOTAL;
    VEC_PUSH(arena, &panel.bars, total_bar);
    return panel;
}

static void add_plot(const struct card_comparison *comparison, const ws_cause *total)
{
    struct arena *arena = comparison->document->arena;
    struct plot plot = {
        .title = arena_printf(arena, "%s: from the %s to %s", comparison->input_name,
                              comparison->source_card.title, comparison->target_description),
        .subtitle = arena_printf(
            arena, "Simulated %s; %s; warpstep %s",
            result_get_time_name(comparison->document->options.uses_total_time),
            result_format_mode_label(arena, &comparison->attribution->to), ws_version()),
    };

    result_add_mode_footnotes(arena, &plot, comparison->attribution->to.anchored,
                              !comparison->attribution->to.anchored);
    VEC_PUSH(arena, &plot.panels, create_panel(comparison, total, false));
    VEC_PUSH(arena, &plot.panels, create_panel(comparison, total, true));
    document_add_plot(comparison->document, &plot);
}

void ws_document_add_attribution(ws_document *document, const ws_question *to, const ws_card *from,
                                 const ws_attribution *attribution)
{
    const ws_cause total = { "total", "total", true, attribution->speedup, attribution->speedup };
    struct card_comparison comparison = {
        .document = document,
        .input_name = ws_trace_describe(to->trace).name,
        .source_card = ws_card_describe(from),
        .target_card = ws_card_describe(to->card),
        .target_description = to->sms ? result_format_sms_and_card(document, to, to->sms)
                                      : result_format_card(document, to),
        .attribution = attribution,
    };

    result_add_notes(document, to, &attribution->from);
    result_add_notes(document, to, &attribution->to);
    document_add_notes(document, nullptr, attribution->notes);
    if (document->options.has_plot)
        add_plot(&comparison, &total);
    if (document->options.format != WS_FORMAT_TABLE) {
        add_result_rows(&comparison, &total);
        return;
    }
    add_conclusion(&comparison);
    add_cause_table(&comparison, &total);
}
