#include "sim/runtime/anchor_correction.h"

#include <math.h>

/* Keeps a weight finite at the anchor itself. */
static constexpr double MIN_SQUARED_DISTANCE = 1e-18;

/* The launch's time if its busiest chip resource ran at its peak rate throughout. */
static double compute_peak_rate_ns(const struct card *card, const struct launch_time *time)
{
    double cycles = time->demand.busy_cycles[LIMITER_DRAM] *
                    MAX(card->dram.read_efficiency, card->dram.write_efficiency);

    for (int i = LIMITER_DRAM + 1; i < CHIP_RESOURCE_COUNT; i++)
        cycles = MAX(cycles, time->demand.busy_cycles[i]);
    return cycles * 1000 / card->sm.clock_mhz;
}

/* The relative change in the launch's time for a typical error in each source, in units of that
 * error. A resource determines the time only when its utilization is near 1. */
static struct error_sensitivities compute_error_sensitivities(const struct card *card,
                                                              const struct launch_time *time)
{
    const double ns = MAX(time->busy_ns, 1.0);
    const double cycles = ns * card->sm.clock_mhz / 1000;
    struct error_sensitivities result = {};
    double *sensitivities = result.values;
    double total = 0;

    for (int i = 0; i < RESOURCE_COUNT; i++)
        sensitivities[MIN(i, (int)ERROR_SOURCE_SM)] =
            MAX(sensitivities[MIN(i, (int)ERROR_SOURCE_SM)], time->demand.busy_cycles[i] / cycles);
    sensitivities[ERROR_SOURCE_CONTENTION] =
        card->model.anchor.contention_error *
        MAX(sensitivities[LIMITER_DRAM], sensitivities[LIMITER_L2]);
    sensitivities[ERROR_SOURCE_LONGEST_BLOCK] = time->longest_block_ns / ns;
    for (int i = 0; i < ERROR_SOURCE_LATENCY; i++) {
        sensitivities[i] = pow(sensitivities[i], card->model.anchor.bottleneck_exponent);
        total += sensitivities[i];
    }
    sensitivities[ERROR_SOURCE_LATENCY] = MAX(1 - total, 0.0);
    for (int i = 0; i < ERROR_SOURCE_LATENCY; i++)
        sensitivities[i] /= MAX(total, 1.0);
    sensitivities[ERROR_SOURCE_LAUNCH_OVERHEAD] =
        card->model.anchor.launch_overhead_error * card->dispatch.empty_kernel_ns / ns;
    return result;
}

static void update_mean(double *mean, double value, double count)
{
    *mean += (value - *mean) / count;
}

/* To the nearest variant, so that every occurrence has distance 0 at the anchor. */
static double compute_squared_distance(const struct anchor_reference *reference,
                                       const struct error_sensitivities *sensitivities)
{
    double min_sum = INFINITY;

    VEC_FOR_EACH (variant, &reference->variants) {
        double sum = 0;

        for (int i = 0; i < ERROR_SOURCE_COUNT; i++)
            sum += pow(sensitivities->values[i] - variant->values[i], 2);
        min_sum = MIN(min_sum, sum);
    }
    return min_sum;
}

void anchor_reference_add(struct arena *arena, struct anchor_reference *reference,
                          const struct card *card, const struct launch_occurrence *occurrence)
{
    const struct launch_time *time = occurrence->time;
    const struct error_sensitivities sensitivities = compute_error_sensitivities(card, time);
    const double count = ++reference->node_count;

    update_mean(&reference->simulated_ns, occurrence->span_ns, count);
    update_mean(&reference->isolated_ns, time->busy_ns, count);
    update_mean(&reference->peak_ns, compute_peak_rate_ns(card, time), count);
    update_mean(&reference->simulated_overlap_fraction, occurrence->simulated_overlap_fraction,
                count);
    update_mean(&reference->measured_overlap_fraction, occurrence->measured_overlap_fraction,
                count);
    for (int i = 0; i < ERROR_SOURCE_COUNT; i++)
        update_mean(&reference->sensitivities.values[i], sensitivities.values[i], count);
    if (compute_squared_distance(reference, &sensitivities) > 0)
        VEC_PUSH(arena, &reference->variants, sensitivities);
}

static bool has_same_overlap(const struct anchor_reference *reference, const struct card *card)
{
    return fabs(reference->measured_overlap_fraction - reference->simulated_overlap_fraction) <=
           card->model.anchor.overlap_tolerance;
}

bool anchor_reference_is_comparable(const struct anchor_reference *reference,
                                    const struct card *card)
{
    return has_same_overlap(reference, card) ||
           reference->measured_overlap_fraction <= card->model.anchor.overlap_tolerance;
}

/* Measured over simulated time. */
static double compute_correction_factor(const struct anchor_reference *reference,
                                        const struct card *card)
{
    if (!anchor_reference_is_comparable(reference, card))
        return 1;
    return reference->measured_ns /
           MAX(has_same_overlap(reference, card) ? reference->simulated_ns : reference->isolated_ns,
               1.0);
}

/* The fraction of the error at the anchor that is expected with `sensitivities`: the regression
 * coefficient of one error on the other, if the sources are independent. */
static double compute_error_transfer_fraction(const struct anchor_reference *reference,
                                              const struct error_sensitivities *sensitivities)
{
    double covariance = 0;
    double variance = 0;

    for (int i = 0; i < ERROR_SOURCE_COUNT; i++) {
        covariance += sensitivities->values[i] * reference->sensitivities.values[i];
        variance += reference->sensitivities.values[i] * reference->sensitivities.values[i];
    }
    return MIN(covariance / variance, 1.0);
}

static double interpolate_factor(const struct anchor_reference *references, size_t reference_count,
                                 const struct card *card, const struct launch_time *time)
{
    const struct error_sensitivities sensitivities = compute_error_sensitivities(card, time);
    double weight_sum = pow(card->model.anchor.model_distance, -2);
    double log_factor_sum = 0;

    if (reference_count == 1)
        return pow(compute_correction_factor(references, card),
                   compute_error_transfer_fraction(references, &sensitivities));
    for (size_t i = 0; i < reference_count; i++) {
        const double sm_distance = card->model.anchor.sm_ratio_distance *
                                   log((double)card->chip.sms / (double)references[i].sm_count);
        const double weight = 1 / (compute_squared_distance(&references[i], &sensitivities) +
                                   sm_distance * sm_distance + MIN_SQUARED_DISTANCE);

        weight_sum += weight;
        /* A launch that was measured no longer than an empty kernel counts as 1 ns. */
        log_factor_sum += weight * log(MAX(compute_correction_factor(&references[i], card),
                                           1 / MAX(references[i].simulated_ns, 1.0)));
    }
    return exp(log_factor_sum / weight_sum);
}

/* A bottleneck that the model missed at an anchor, such as a dependency chain between blocks,
 * remains when another resource gets slower. The two combine as a p-norm. */
static double compute_unmodelled_bottleneck_ns(const struct anchor_reference *reference,
                                               const struct card *card, double busy_ns)
{
    const double exponent = card->model.anchor.bottleneck_exponent;
    const double factor = compute_correction_factor(reference, card);
    const double ratio = busy_ns / MAX(reference->isolated_ns, 1.0);

    if (factor <= 1)
        return 0;
    /* The last factor fades this term out for ratio < 1, so that the result is continuous. */
    return reference->isolated_ns *
           pow(pow(ratio, exponent) + pow(factor, exponent) - 1, 1 / exponent) *
           pow(MIN(ratio, 1.0), exponent);
}

/* The largest unmodelled bottleneck, each scaled down until it contradicts no other anchor. */
static double find_unmodelled_bound_ns(const struct anchor_reference *references,
                                       size_t reference_count, const struct card *card,
                                       double busy_ns)
{
    double max_ns = 0;

    for (size_t i = 0; i < reference_count; i++) {
        double scale = 1;

        for (size_t k = 0; k < reference_count; k++) {
            const struct anchor_reference *other = &references[k];
            const double bound_ns =
                k == i ? 0
                       : compute_unmodelled_bottleneck_ns(&references[i], card, other->isolated_ns);

            if (bound_ns > 0)
                scale = MIN(scale,
                            other->isolated_ns * compute_correction_factor(other, card) / bound_ns);
        }
        max_ns =
            MAX(max_ns, scale * compute_unmodelled_bottleneck_ns(&references[i], card, busy_ns));
    }
    return max_ns;
}

double compute_corrected_ns(const struct anchor_reference *references, size_t reference_count,
                            const struct card *card, const struct launch_time *time)
{
    const double scaled_ns =
        time->busy_ns * interpolate_factor(references, reference_count, card, time);
    const double bound_ns =
        find_unmodelled_bound_ns(references, reference_count, card, time->busy_ns);
    double traffic_fraction = 1;

    /* A measured time below peak_ns means that the model overcounted the traffic. */
    for (size_t i = 0; i < reference_count; i++)
        traffic_fraction =
            MIN(traffic_fraction, references[i].measured_ns / MAX(references[i].peak_ns, 1.0));
    return fmax(MAX(scaled_ns, bound_ns), compute_peak_rate_ns(card, time) * traffic_fraction);
}
