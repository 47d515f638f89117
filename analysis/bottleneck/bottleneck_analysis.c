#include "analysis/bottleneck/bottleneck_analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/string_interner.h"

/* Every kernel computes addresses, so the roofline shows integer operations only if floating-point
 * operations take less than this fraction of their time. */
static constexpr double INTEGER_WEIGHT = 0.1;

/* Indices of the trials that follow one trial per enum scaled_resource. */
enum { TRIAL_BASELINE = SENSITIVITY_COUNT, TRIAL_CONTROL, TRIAL_COUNT };

/* One simulation. Only its worker thread accesses the trial while it runs. */
struct sensitivity_trial {
    const struct trace *trace;
    struct arena *arena;
    struct card card;
    struct string_interner kernel_names;
    struct kernel_metrics *kernel_metrics;  /* indexed by kernel_names */
    const struct simulation_result *result; /* NULL if not simulated */
    struct error card_error;                /* why not; empty if the trial does not apply */
};

static const enum bottleneck_verdict limiter_verdicts[LIMITER_COUNT] = {
    [LIMITER_DRAM] = VERDICT_BANDWIDTH,
    [LIMITER_L2] = VERDICT_CACHE,
    [LIMITER_ATOMICS] = VERDICT_ATOMICS,
    [LIMITER_CHIP_DISPATCH] = VERDICT_LAUNCH,
    [LIMITER_FP32] = VERDICT_COMPUTE,
    [LIMITER_FP64] = VERDICT_COMPUTE,
    [LIMITER_FP16] = VERDICT_COMPUTE,
    [LIMITER_INTEGER] = VERDICT_COMPUTE,
    [LIMITER_SFU] = VERDICT_COMPUTE,
    [LIMITER_TENSOR] = VERDICT_COMPUTE,
    [LIMITER_CONSTANT] = VERDICT_CACHE,
    [LIMITER_SHARED] = VERDICT_SHARED_MEMORY,
    [LIMITER_LOAD_STORE] = VERDICT_LOAD_STORE,
    [LIMITER_L1] = VERDICT_CACHE,
    [LIMITER_PORT] = VERDICT_INTERCONNECT,
    [LIMITER_SM_DISPATCH] = VERDICT_LAUNCH,
    [LIMITER_ISSUE] = VERDICT_COMPUTE,
    [LIMITER_ALU_LATENCY] = VERDICT_LATENCY,
    [LIMITER_SHARED_LATENCY] = VERDICT_LATENCY,
    [LIMITER_MEMORY_LATENCY] = VERDICT_LATENCY,
    [LIMITER_BARRIER] = VERDICT_LATENCY,
    [LIMITER_LAUNCH] = VERDICT_LAUNCH,
    [LIMITER_NOT_SIMULATED] = VERDICT_NOT_SIMULATED,
};

const char *verdict_get_name(enum bottleneck_verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_COMPUTE] = "compute",       [VERDICT_BANDWIDTH] = "bandwidth",
        [VERDICT_CACHE] = "cache",           [VERDICT_SHARED_MEMORY] = "shared-memory",
        [VERDICT_LOAD_STORE] = "load-store", [VERDICT_INTERCONNECT] = "interconnect",
        [VERDICT_ATOMICS] = "atomics",       [VERDICT_LATENCY] = "latency",
        [VERDICT_LAUNCH] = "launch",         [VERDICT_NOT_SIMULATED] = "not-simulated",
    };

    return names[verdict];
}

static const void *observe_launch(void *context, const struct kernel_instance *instance,
                                  const struct launch_misses *misses,
                                  const struct kernel_stats *stats)
{
    return kernel_metrics_new(((struct sensitivity_trial *)context)->arena, instance, misses,
                              stats);
}

/* Kernels with the same name are aggregated, as in aggregate_launches(). */
static void observe_nodes(void *context, const struct card *card,
                          [[maybe_unused]] const struct node_cost *costs,
                          const struct launch_time *const *times, const double *durations_ns)
{
    struct sensitivity_trial *trial = context;
    const struct trace *trace = trial->trace;
    size_t *name_indices = ARENA_NEW(trial->arena, size_t, trace->kernel_count);

    for (uint32_t i = 0; i < trace->kernel_count; i++)
        name_indices[i] = string_intern(trial->arena, &trial->kernel_names, trace->kernels[i].name);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (!times[i])
            continue;

        const uint32_t kernel_index = trace->launches[trace->nodes[i].launch_index].kernel_index;
        kernel_metrics_add_launch(&trial->kernel_metrics[name_indices[kernel_index]],
                                  times[i]->observer_data, times[i]->limiter, durations_ns[i],
                                  card->dispatch.empty_kernel_ns);
    }
}

/* Returns false if the scaled card is invalid, or if the scaling cannot affect the compared
 * time. */
static bool prepare_card(struct sensitivity_trial *trial, int index, bool use_total_time)
{
    if (index == TRIAL_CONTROL)
        sensitivity_make_control_card(&trial->card);
    if (index >= SENSITIVITY_COUNT)
        return true;
    return (use_total_time || index != SENSITIVITY_HOST_LINK) &&
           sensitivity_is_applicable(&trial->card, index) &&
           sensitivity_scale_card(&trial->card, index, &trial->card_error);
}

static struct sweep *simulate_trials(const struct simulation_request *baseline, bool use_total_time,
                                     const struct sweep_options *options,
                                     struct sensitivity_trial *trials)
{
    struct simulation_request requests[TRIAL_COUNT];
    size_t count = 0;

    for (int i = 0; i < TRIAL_COUNT; i++) {
        struct sensitivity_trial *trial = &trials[i];
        struct simulation_request *request = &requests[count];

        trial->trace = baseline->trace;
        trial->arena = arena_new();
        trial->card = get_requested_card(baseline);
        trial->kernel_metrics =
            ARENA_NEW(trial->arena, struct kernel_metrics, baseline->trace->kernel_count);
        if (!prepare_card(trial, i, use_total_time))
            continue;
        *request = *baseline;
        request->card = &trial->card;
        request->sm_count = trial->card.chip.sms;
        request->scales_memory = false; /* already applied to trial->card */
        request->observer = (struct simulation_observer){ observe_launch, observe_nodes, trial };
        count++;
    }

    struct sweep *sweep = sweep_run(requests, count, options);
    for (size_t i = 0; i < count; i++)
        ((struct sensitivity_trial *)requests[i].observer.context)->result = &sweep->results[i];
    return sweep;
}

static void set_verdict(struct bottleneck_finding *finding)
{
    const double *limiter_ns = finding->metrics.limiter_ns;

    finding->limiter = limiter_find_dominant(limiter_ns);
    finding->verdict = limiter_verdicts[finding->limiter];
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        if (limiter_verdicts[limiter] == finding->verdict)
            finding->verdict_ns += limiter_ns[limiter];
}

/* Returns the time of one kernel, or of the whole program if `kernel_index` is -1. */
static double get_trial_ns(const struct sensitivity_trial *trial, int64_t kernel_index,
                           bool use_total_time)
{
    if (!trial->result || trial->result->error_message)
        return NAN;
    return kernel_index < 0 ? result_get_time_ns(trial->result, use_total_time)
                            : trial->kernel_metrics[kernel_index].duration_ns;
}

static void complete_finding(struct bottleneck_finding *finding,
                             const struct sensitivity_trial *trials, int64_t kernel_index,
                             bool use_total_time)
{
    set_verdict(finding);
    for (int i = 0; i < SENSITIVITY_COUNT; i++) {
        const struct sensitivity_trial *reference =
            &trials[i == SENSITIVITY_CORES ? TRIAL_CONTROL : TRIAL_BASELINE];
        /* For a timed_only launch, only the dependence on the SM count is known. */
        const bool is_known =
            finding->metrics.simulated_ns > 0 || i == SENSITIVITY_SMS || i == SENSITIVITY_HOST_LINK;

        finding->speedups[i] = is_known ? get_trial_ns(reference, kernel_index, use_total_time) /
                                              get_trial_ns(&trials[i], kernel_index, use_total_time)
                                        : NAN;
    }
}

/* Returns the kind of arithmetic that would take longest at its peak rate. */
static enum arithmetic_kind find_dominant_arithmetic(const struct card *card,
                                                     const struct kernel_metrics *metrics)
{
    enum arithmetic_kind dominant = ARITHMETIC_FP32;
    double max_ns = 0;

    for (enum arithmetic_kind kind = 0; kind < ARITHMETIC_KIND_COUNT; kind++) {
        if (metrics->operation_counts[kind] == 0)
            continue;

        const double ns = metrics->operation_counts[kind] /
                          compute_peak_operations_per_ns(card, metrics, kind) *
                          (kind == ARITHMETIC_INTEGER ? INTEGER_WEIGHT : 1);
        if (ns > max_ns) {
            dominant = kind;
            max_ns = ns;
        }
    }
    return dominant;
}

static int compare_by_descending_time(const void *a, const void *b)
{
    const struct bottleneck_finding *x = a;
    const struct bottleneck_finding *y = b;

    return x->metrics.duration_ns != y->metrics.duration_ns
               ? COMPARE(y->metrics.duration_ns, x->metrics.duration_ns)
               : strcmp(x->kernel_name, y->kernel_name);
}

static struct bottleneck_analysis *
build_analysis(struct sweep *sweep, const struct sensitivity_trial *trials, bool use_total_time)
{
    const struct sensitivity_trial *baseline = &trials[TRIAL_BASELINE];
    struct bottleneck_analysis *analysis = ARENA_NEW(sweep->arena, struct bottleneck_analysis, 1);

    *analysis = (struct bottleneck_analysis){ .sweep = sweep, baseline->card, baseline->result };
    for (uint32_t i = 0; i < baseline->kernel_names.strings.count; i++) {
        struct bottleneck_finding finding = { .kernel_name =
                                                  baseline->kernel_names.strings.items[i],
                                              baseline->kernel_metrics[i] };

        if (finding.metrics.launch_count == 0)
            continue;
        complete_finding(&finding, trials, i, use_total_time);
        kernel_metrics_merge(&analysis->program_finding.metrics, &finding.metrics);
        VEC_PUSH(sweep->arena, &analysis->kernel_findings, finding);
    }
    if (analysis->kernel_findings.count > 1)
        qsort(analysis->kernel_findings.items, analysis->kernel_findings.count,
              sizeof(struct bottleneck_finding), compare_by_descending_time);
    complete_finding(&analysis->program_finding, trials, -1, use_total_time);
    analysis->arithmetic_kind =
        find_dominant_arithmetic(&baseline->card, &analysis->program_finding.metrics);

    for (int i = 0; i < SENSITIVITY_COUNT; i++) {
        const char *reason =
            trials[i].result ? trials[i].result->error_message : trials[i].card_error.message;

        if (reason && *reason)
            VEC_PUSH(sweep->arena, &analysis->notes,
                     arena_printf(sweep->arena, "%s could not be tried: %s",
                                  sensitivity_get_description(&baseline->card, i), reason));
    }
    return analysis;
}

struct bottleneck_analysis *analyze_bottlenecks(const struct simulation_request *request,
                                                bool use_total_time,
                                                const struct sweep_options *options,
                                                struct error *err)
{
    struct arena *scratch = arena_new();
    struct sensitivity_trial *trials = ARENA_NEW(scratch, struct sensitivity_trial, TRIAL_COUNT);
    struct sweep *sweep = simulate_trials(request, use_total_time, options, trials);
    const char *error_message = trials[TRIAL_BASELINE].result->error_message;
    const bool ok = sweep_check_not_cancelled(request, options, err) &&
                    (!error_message || error_set(err, "%s", error_message));
    struct bottleneck_analysis *analysis =
        ok ? build_analysis(sweep, trials, use_total_time) : nullptr;

    if (!ok)
        sweep_free(sweep);
    for (int i = 0; i < TRIAL_COUNT; i++)
        arena_free(trials[i].arena);
    arena_free(scratch);
    return analysis;
}
