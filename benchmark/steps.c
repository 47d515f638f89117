#include "benchmark/steps.h"

#include <math.h>
#include <stddef.h>

#include "base/arithmetic.h"

static constexpr double MIN_STEP_RATIO = 1.05;

/* The log of the time ratio between `sm_count` and `sm_count` - 1 SMs, reduced in magnitude by that
 * of linear scaling. Negative if the time falls. */
static double compute_step_height(const struct scaling_curve *curve, int sm_count)
{
    const double change = log(curve->kernel_us[sm_count] / curve->kernel_us[sm_count - 1]);

    return copysign(MAX(fabs(change) - log(sm_count / (sm_count - 1.0)), 0.0), change);
}

struct sm_count_order {
    int *next_entry;
    bool is_listed[CURVE_MAX_SM_COUNT + 1];
};

static void append_sm_count(struct sm_count_order *order, int sm_count)
{
    if (!order->is_listed[sm_count])
        *order->next_entry++ = sm_count;
    order->is_listed[sm_count] = true;
}

static void append_highest_step(struct sm_count_order *order, const struct scaling_curve *sampled)
{
    double height = log(MIN_STEP_RATIO);
    int highest_step_sm_count = 0;

    for (int sm_count = 2; sm_count <= CURVE_MAX_SM_COUNT; sm_count++) {
        if (!(order->is_listed[sm_count] && order->is_listed[sm_count - 1]) &&
            fabs(compute_step_height(sampled, sm_count)) > height) {
            height = fabs(compute_step_height(sampled, sm_count));
            highest_step_sm_count = sm_count;
        }
    }
    if (highest_step_sm_count) {
        append_sm_count(order, highest_step_sm_count - 1);
        append_sm_count(order, highest_step_sm_count);
    }
}

void steps_order_sm_counts(const struct scaling_curve *sampled, int *sm_counts)
{
    static const int initial_sm_counts[] = { CURVE_MAX_SM_COUNT / 2, CURVE_MAX_SM_COUNT, 1, 30, 7 };
    /* STRIDE is coprime to PAIR_COUNT, so the loop visits every pair. */
    enum { PAIR_COUNT = CURVE_MAX_SM_COUNT / 2, STRIDE = 49 };
    struct sm_count_order order = {};

    order.next_entry = sm_counts;
    for (size_t i = 0; i < COUNT_OF(initial_sm_counts); i++)
        append_sm_count(&order, initial_sm_counts[i]);
    for (int i = 1; i <= PAIR_COUNT; i++) {
        append_highest_step(&order, sampled);
        append_sm_count(&order, i * STRIDE % PAIR_COUNT * 2 + 1);
        append_sm_count(&order, i * STRIDE % PAIR_COUNT * 2 + 2);
    }
}

struct curve_agreement steps_compare_curves(const struct scaling_curve *sampled,
                                            const struct scaling_curve *exact)
{
    struct curve_agreement agreement = {};
    int count = 0;

    for (int sm_count = 1; sm_count <= CURVE_MAX_SM_COUNT; sm_count++) {
        if (exact->kernel_us[sm_count] == 0)
            continue;

        const double error_pct =
            100 * fabs(sampled->kernel_us[sm_count] / exact->kernel_us[sm_count] - 1);
        agreement.mean_error_pct += error_pct;
        agreement.max_error_pct = MAX(agreement.max_error_pct, error_pct);
        count++;
        if (exact->kernel_us[sm_count - 1] == 0)
            continue;

        const double sampled_height = compute_step_height(sampled, sm_count),
                     exact_height = compute_step_height(exact, sm_count);
        const double max_height = MAX(fabs(sampled_height), fabs(exact_height));
        if (max_height > log(MIN_STEP_RATIO)) {
            agreement.step_count++;
            agreement.unmatched_step_count += fabs(sampled_height - exact_height) > max_height / 2;
        }
    }
    agreement.mean_error_pct /= count;
    return agreement;
}
