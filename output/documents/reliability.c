#include "output/documents/reliability.h"

#include <math.h>

#include "output/text.h"

double reliability_round_pct(double simulated_fraction)
{
    const double epsilon = 1e-6; /* so that 0.29, which is 0.28999... in binary, gives 29 */
    const double hundredths = floor(10000 * simulated_fraction + epsilon);

    return (simulated_fraction < 1 ? fmin(hundredths, 9999) : hundredths) / 100;
}

struct input_coverage reliability_get_coverage(const char *name, const ws_result *result)
{
    const bool is_measured = !result->failure && result->captured_kernel_us > 0;

    return (struct input_coverage){ name, is_measured ? result->simulated_fraction : NAN,
                                    result->anchor_sms, result->anchor_count };
}

/* NAN if no input has a measured time. */
static double find_min_simulated_pct(const struct input_coverage *inputs, size_t input_count)
{
    double min_pct = NAN;

    for (size_t i = 0; i < input_count; i++)
        min_pct = fmin(min_pct, reliability_round_pct(inputs[i].simulated_fraction));
    return min_pct;
}

/* Such as " and on 16 and 32 SMs"; empty if no input has an extra anchor. */
static const char *format_extra_anchors(struct arena *arena, const struct input_coverage *inputs,
                                        size_t input_count)
{
    const char *text = "";

    for (const struct input_coverage *input = inputs; input < inputs + input_count; input++) {
        const size_t count = input->anchor_count;

        if (count == 0)
            continue;
        text = arena_printf(arena, "%s%s", text, *text ? ", " : " and on ");
        for (size_t i = 0; i + 1 < count; i++)
            text = arena_printf(arena, "%s%d%s", text, input->anchor_sm_counts[i],
                                i + 2 < count ? ", " : " and ");
        text = arena_printf(arena, "%s%s", text,
                            text_format_sm_count(arena, input->anchor_sm_counts[count - 1]));
        if (input_count > 1)
            text = arena_printf(arena, "%s (%s)", text, input->name);
    }
    return text;
}

const char *reliability_format_mode(struct arena *arena, bool is_anchored,
                                    const struct input_coverage *inputs, size_t input_count)
{
    if (is_anchored)
        return arena_printf(arena, "Anchored to the times measured at capture%s.",
                            format_extra_anchors(arena, inputs, input_count));
    return find_min_simulated_pct(inputs, input_count) < 100
               ? "Blind: simulated launches use no measured time."
               : "Blind: from the model alone, with no measured kernel time.";
}

const char *reliability_format_coverage(struct arena *arena, const struct input_coverage *inputs,
                                        size_t input_count)
{
    const double min_pct = find_min_simulated_pct(inputs, input_count);
    const char *list = nullptr;

    if (isnan(min_pct))
        return "";
    if (min_pct == 100)
        return input_count > 1 ? " 100% of each trace is simulated."
                               : " 100% of the trace is simulated.";
    for (size_t i = 0; i < input_count; i++) {
        const double pct = reliability_round_pct(inputs[i].simulated_fraction);

        if (pct < 100 && list)
            list = arena_printf(arena, "%s, and %g%% of that of %s", list, pct, inputs[i].name);
        else if (pct < 100)
            list =
                arena_printf(arena, "%g%% of the measured kernel time%s%s is simulated", pct,
                             input_count > 1 ? " of " : "", input_count > 1 ? inputs[i].name : "");
    }
    return arena_printf(
        arena, " %s; unsimulated launches keep their measured time, scaled only by their waves.",
        list);
}

const char *reliability_format_band(const ws_document *document, const char *subject,
                                    double error_pct)
{
    if (isnan(error_pct) || document->options.uses_total_time)
        return "";
    return arena_printf(document->arena,
                        " Error band of %s only: in validation, 95%% of such predictions were "
                        "within %.1f%%.",
                        subject, error_pct);
}

const char *reliability_format_without_band(struct arena *arena, const ws_result *result)
{
    const struct input_coverage input = reliability_get_coverage(nullptr, result);

    return arena_printf(arena, "%s%s", reliability_format_mode(arena, result->anchored, &input, 1),
                        reliability_format_coverage(arena, &input, 1));
}

bool reliability_has_overlap(const ws_result *result)
{
    const double tolerance = 1e-3;

    return result->kernel_us > (1 + tolerance) * result->critical_kernel_us;
}

const char *reliability_format_with_band(const ws_document *document, const ws_result *result)
{
    struct arena *arena = document->arena;
    const char *subject = arena_printf(arena, "the %skernel time (%s)",
                                       reliability_has_overlap(result) ? "summed " : "",
                                       text_format_time(arena, result->kernel_us));

    return arena_printf(arena, "%s%s", reliability_format_without_band(arena, result),
                        reliability_format_band(document, subject, result->error_pct));
}

const char *reliability_format_label(struct arena *arena, const char *mode,
                                     const struct input_coverage *inputs, size_t input_count)
{
    const double min_pct = find_min_simulated_pct(inputs, input_count);

    if (isnan(min_pct))
        return mode;
    return arena_printf(arena, "%s; %s%g%% simulated", mode,
                        input_count > 1 && min_pct < 100 ? "at least " : "", min_pct);
}

void reliability_add_column(struct table *table, const ws_result *result)
{
    table_add_float(
        table, "simulated_pct",
        reliability_round_pct(reliability_get_coverage(nullptr, result).simulated_fraction), 2);
}

void reliability_add_approximations(struct table *table, uint32_t approximations)
{
    const char *names = "";

    for (int bit = 0; ws_approximation_get_name(bit); bit++)
        if (approximations >> bit & 1)
            names = arena_printf(table->arena, "%s%s%s", names, *names ? " " : "",
                                 ws_approximation_get_name(bit));
    table_add_text(table, "approximations", names);
}
