/* The human-readable summary of an explanation: the verdict, followed by tables of evidence. */
#include <math.h>

#include "base/arithmetic.h"
#include "output/documents/explain/findings.h"
#include "output/short_names.h"
#include "output/text.h"

enum { MAX_KERNEL_ROWS = 12, MAX_RESOURCE_ROWS = 5 };

/* The summary sentence omits resource doublings with a smaller speed-up. */
static constexpr double MIN_REPORTED_SPEEDUP = 1.05;
static constexpr double SLOWDOWN_THRESHOLD = 0.98;
/* A smaller fraction of the kernel time or of the SMs is stated explicitly. */
static constexpr double MIN_COMPLETE_FRACTION = 0.9;

static bool is_fully_simulated(const ws_finding *finding)
{
    return finding->simulated_us == finding->kernel_us;
}

static const char *format_limiter(struct arena *arena, const ws_finding *program)
{
    const ws_figure *resource = findings_find_figure(program->busy, program->limiter);
    const char *text = arena_printf(arena, "Its kernels take %s, limited by %s",
                                    text_format_time(arena, program->kernel_us),
                                    ws_limiter_meaning(program->limiter));

    if (!resource)
        return arena_printf(arena, "%s.", text);
    return arena_printf(arena, "%s, which is in use for %s of %s.", text,
                        text_format_percent(arena, resource->value),
                        is_fully_simulated(program) ? "that time" : "the simulated time");
}

static const char *format_best_doublings(const struct explanation_view *view)
{
    struct arena *arena = view->document->arena;
    const ws_finding *program = &view->explanation->whole;
    const ws_figures gains = findings_rank_figures(arena, program->gains, MIN_REPORTED_SPEEDUP);
    const char *subject = view->document->options.uses_total_time ? "The whole program" : "They";

    if (gains.count == 0)
        return arena_printf(arena, "No doubling of one resource %s the %s by 5%%.",
                            is_fully_simulated(program) ? "shortens" : "is known to shorten",
                            result_get_time_name(view->document->options.uses_total_time));

    const char *text =
        arena_printf(arena, "%s would be %s times as fast with %s", subject,
                     number_format_decimal(arena, gains.items[0].value), gains.items[0].meaning);
    if (gains.count == 1)
        return arena_printf(arena, "%s%s.", text,
                            is_fully_simulated(program) ? ", and no other doubling gains 5%" : "");
    return arena_printf(arena, "%s, and %s times with %s.", text,
                        number_format_decimal(arena, gains.items[1].value), gains.items[1].meaning);
}

static void add_conclusion(const struct explanation_view *view)
{
    struct arena *arena = view->document->arena;
    const ws_result *result = &view->explanation->result;
    const ws_finding *program = &view->explanation->whole;
    const char *extent = program->verdict_share < MIN_COMPLETE_FRACTION
                             ? arena_printf(arena, " for %s of its kernel time",
                                            text_format_percent(arena, program->verdict_share))
                             : "";

    document_add_sentences(
        view->document,
        arena_printf(arena, "On %s, %s %s%s. %s %s",
                     result_format_sms_and_card(view->document, view->request, result->sms),
                     result_format_input_name(view->document, view->request),
                     findings_format_verdict(arena, program), extent,
                     format_limiter(arena, program), format_best_doublings(view)));
    if (result->critical_kernel_us < MIN_COMPLETE_FRACTION * result->kernel_us)
        document_add_sentences(
            view->document,
            arena_printf(arena,
                         "That is the sum of its launches. They overlap, so kernels run for %s.",
                         text_format_time(arena, result->critical_kernel_us)));
    if (program->busy_sms < MIN_COMPLETE_FRACTION * result->sms)
        document_add_sentences(
            view->document,
            arena_printf(arena,
                         "%s too few blocks to fill the card: on average %s of its SMs get one.",
                         program->launches > 1 ? "Some launches have" : "There are",
                         text_format_percent(arena, program->busy_sms / result->sms)));
    if (result->total_us > 2 * result->critical_kernel_us)
        document_add_sentences(
            view->document,
            arena_printf(arena,
                         "Kernels run for only %s of the %s that it takes in all; the "
                         "rest is copies, launch cost and host time.",
                         text_format_percent(arena, result->critical_kernel_us / result->total_us),
                         text_format_time(arena, result->total_us)));
    document_add_sentences(view->document, reliability_format_with_band(view->document, result));
    if (program->simulated_us > 0 && !is_fully_simulated(program))
        document_add_sentences(
            view->document,
            "Hit rates, the roofline, cycles and resources cover the simulated launches only.");
}

static void add_evidence_row(struct table *table, const char *name, const char *value)
{
    table_add_row(table);
    table_add_text(table, "Evidence", name);
    table_add_text(table, "Value", value);
}

static const char *format_hit_rate(struct arena *arena, double rate)
{
    return isnan(rate) ? nullptr : text_format_percent(arena, rate);
}

/* `rate` is NAN if the card has no such cache or no load reaches it; no row is added then. */
static void add_hit_rate(struct table *table, const char *name, double rate)
{
    if (!isnan(rate))
        add_evidence_row(table, name,
                         arena_printf(table->arena, "%s of the loaded bytes that reach it",
                                      text_format_percent(table->arena, rate)));
}

/* The percentage is DRAM utilization, as in the resource table. It is relative to the sustainable
 * rate, because no access pattern sustains the peak. */
static const char *format_dram_traffic(struct arena *arena, const ws_explanation *explanation)
{
    const ws_finding *program = &explanation->whole;

    if (program->dram_bytes == 0)
        return "none";
    return arena_printf(
        arena, "%s GB/s, %s of the sustainable rate; the peak is %s",
        number_format_decimal(arena, program->dram_gbytes_per_s),
        text_format_percent(arena, findings_find_figure(program->busy, "dram")->value),
        number_format_decimal(arena, explanation->peak_dram_gbytes_per_s));
}

static void add_roofline(struct table *table, const ws_explanation *explanation)
{
    struct arena *arena = table->arena;
    const ws_finding *program = &explanation->whole;
    const struct operation_unit_names units = findings_get_operation_unit_names(explanation);
    const char *intensity =
        isinf(program->operations_per_byte)
            ? "no DRAM traffic"
            : arena_printf(arena, "%s %s per DRAM byte",
                           number_format_decimal(arena, program->operations_per_byte),
                           units.count_unit);

    add_evidence_row(
        table, arena_printf(arena, "Arithmetic (%s)", explanation->arithmetic),
        arena_printf(arena, "at most %s %s; the peak is %s",
                     number_format_decimal(arena, program->goperations_per_s), units.rate_unit,
                     number_format_decimal(arena, explanation->peak_goperations_per_s)));
    add_evidence_row(table, "DRAM traffic", format_dram_traffic(arena, explanation));
    add_evidence_row(
        table, "Roofline",
        arena_printf(arena, "%s; the two peaks balance at %s", intensity,
                     number_format_decimal(arena, explanation->ridge_operations_per_byte)));
}

static void add_evidence_table(ws_document *document, const ws_explanation *explanation)
{
    struct arena *arena = document->arena;
    struct table *table = table_new(arena);
    const ws_finding *program = &explanation->whole;
    const ws_occupancy *occupancy = &program->occupancy;

    add_evidence_row(
        table, "Occupancy",
        arena_printf(arena, "an SM holds %s%s: %d of %d warps, limited by %s",
                     text_format_quantity(arena, occupancy->blocks_per_sm, "block", "blocks"),
                     program->launches > 1 ? " (longest launch)" : "", occupancy->warps_per_sm,
                     occupancy->max_warps_per_sm, occupancy->limiter));
    add_evidence_row(table, "First wave",
                     arena_printf(arena, "%.4g of %s get a block; the mean SM gets %.3g warps",
                                  round(10 * program->busy_sms) / 10,
                                  text_format_sm_count(arena, explanation->result.sms),
                                  program->warps_per_sm));
    add_hit_rate(table, "L1 hits", program->l1_hit_rate);
    add_hit_rate(table, "L2 hits", program->l2_hit_rate);
    if (program->simulated_us > 0)
        add_roofline(table, explanation);
    document_add_table(document, table);
}

static void add_fraction_table(ws_document *document, ws_figures figures, size_t max_count,
                               const char *name_column, const char *value_column)
{
    const ws_figures ranked = findings_rank_figures(document->arena, figures, MIN_LISTED_FRACTION);
    struct table *table = table_new(document->arena);

    for (size_t i = 0; i < MIN(ranked.count, max_count); i++) {
        table_add_row(table);
        table_add_text(table, name_column, ranked.items[i].meaning);
        table_add_formatted(table, value_column,
                            text_format_percent(document->arena, ranked.items[i].value));
    }
    if (table->row_count)
        document_add_table(document, table);
}

static void add_gain_table(ws_document *document, const ws_explanation *explanation)
{
    const ws_figures gains = findings_rank_figures(document->arena, explanation->whole.gains, 0);
    const double time_us = result_get_time_us(document, &explanation->result);
    struct table *table = table_new(document->arena);

    for (size_t i = 0; i < gains.count; i++) {
        table_add_row(table);
        table_add_text(table, "With", gains.items[i].meaning);
        table_add_formatted(table, result_get_time_heading(document->options.uses_total_time),
                            text_format_time(document->arena, time_us / gains.items[i].value));
        table_add_float(table, "Speed-up", gains.items[i].value, 2);
    }
    if (table->row_count == 0)
        return;
    document_add_table(document, table);
    if (gains.items[gains.count - 1].value < SLOWDOWN_THRESHOLD)
        document_add_remark(document,
                            "A change can cost time by shifting how blocks overlap and share "
                            "memory. A few per cent either way may also be the error of "
                            "sampling, which --exact turns off.");
}

static void add_kernel_table(ws_document *document, const ws_trace *trace,
                             const ws_explanation *explanation)
{
    struct arena *arena = document->arena;
    struct table *table = table_new(arena);

    for (size_t i = 0; i < MIN(explanation->kernel_count, MAX_KERNEL_ROWS); i++) {
        const ws_finding *kernel = &explanation->kernels[i];

        table_add_row(table);
        table_add_text(table, "Kernel", kernel->kernel);
        table_add_formatted(table, "Calls", number_format_count(arena, kernel->launches));
        table_add_formatted(
            table, "Share",
            text_format_percent(arena, kernel->kernel_us / explanation->whole.kernel_us));
        table_add_text(table, "Verdict", kernel->verdict);
        table_add_text(table, "Limiter", kernel->limiter);
        table_add_formatted(table, "Occupancy",
                            text_format_percent(arena, (double)kernel->occupancy.warps_per_sm /
                                                           kernel->occupancy.max_warps_per_sm));
        if (!isnan(explanation->whole.l1_hit_rate))
            table_add_formatted(table, "L1 hits", format_hit_rate(arena, kernel->l1_hit_rate));
        if (!isnan(explanation->whole.l2_hit_rate))
            table_add_formatted(table, "L2 hits", format_hit_rate(arena, kernel->l2_hit_rate));
    }
    short_names_apply_to_table(table, trace);
    document_add_table(document, table);
    if (table->row_count < explanation->kernel_count)
        document_add_remark(document,
                            arena_printf(arena,
                                         "Showing the %zu longest of %zu kernels; --format csv "
                                         "gives every one.",
                                         table->row_count, explanation->kernel_count));
}

void findings_add_summary(const struct explanation_view *view)
{
    const ws_explanation *explanation = view->explanation;
    const ws_finding *program = &explanation->whole;

    add_conclusion(view);
    add_evidence_table(view->document, explanation);
    add_fraction_table(view->document, program->cycles, program->cycles.count,
                       "A warp scheduler's cycles", "Share");
    add_fraction_table(view->document, program->busy, MAX_RESOURCE_ROWS, "Busiest resources",
                       "In use");
    add_gain_table(view->document, explanation);
    if (explanation->kernel_count > 1)
        add_kernel_table(view->document, view->request->trace, explanation);
}
