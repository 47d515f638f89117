#include "analysis/amdahl/amdahl.h"

#include <math.h>

#include "analysis/amdahl/scaling_laws.h"
#include "base/arithmetic.h"

enum { MAX_SM_MULTIPLE = 4 }; /* the default points extend to this x the requested SM count */

/* A default point closer than this to the requested SM count would overlap it in a plot. */
static constexpr double MIN_LOG2_SPACING = 0.25;

struct critical_path_observer {
    const struct trace *trace;
    struct critical_path path;
};

static void record_critical_path(void *context, const struct card *card,
                                 const struct node_cost *costs,
                                 [[maybe_unused]] const struct launch_time *const *times,
                                 [[maybe_unused]] const double *durations_ns)
{
    struct critical_path_observer *observer = context;

    observer->path = critical_path_compute(observer->trace, card, costs);
}

static bool select_sm_counts(int64_t requested_sm_count,
                             const struct amdahl_options *amdahl_options, bool *is_selected,
                             struct error *err)
{
    if (!sweep_check_sm_count(requested_sm_count, err))
        return false;
    is_selected[requested_sm_count] = true;
    for (size_t i = 0; i < amdahl_options->point_count; i++) {
        if (!sweep_check_sm_count(amdahl_options->sm_counts[i], err))
            return false;
        is_selected[amdahl_options->sm_counts[i]] = true;
    }
    for (int64_t sm_count = 1; !amdahl_options->point_count &&
                               sm_count <= MIN(MAX_SM_MULTIPLE * requested_sm_count, MAX_SMS);
         sm_count *= 2)
        is_selected[sm_count] |=
            fabs(log2((double)sm_count / (double)requested_sm_count)) > MIN_LOG2_SPACING ||
            sm_count == 1;
    return true;
}

/* Adds a point, with its critical path, for each selected SM count that can run the program. */
static void simulate_sm_counts(const struct simulation_request *request, const bool *is_selected,
                               const struct sweep_options *options,
                               struct amdahl_analysis *analysis)
{
    struct arena *scratch = arena_new();
    struct simulation_request *requests = ARENA_NEW(scratch, struct simulation_request, MAX_SMS);
    struct critical_path_observer *observers =
        ARENA_NEW(scratch, struct critical_path_observer, MAX_SMS);
    size_t count = 0;

    for (int64_t sm_count = 1; sm_count <= MAX_SMS; sm_count++) {
        if (!is_selected[sm_count])
            continue;
        observers[count].trace = request->trace;
        requests[count] = *request;
        requests[count].sm_count = sm_count;
        requests[count].observer = (struct simulation_observer){ .on_nodes = record_critical_path,
                                                                 .context = &observers[count] };
        count++;
    }
    analysis->sweep = sweep_run(requests, count, options);
    for (size_t i = 0; i < count; i++) {
        requests[i].observer = (struct simulation_observer){};
        if (!analysis->sweep->results[i].error_message)
            VEC_PUSH(analysis->sweep->arena, &analysis->points,
                     (struct amdahl_point){ .request_index = i, .path = observers[i].path });
    }
    analysis->requests = arena_copy(analysis->sweep->arena, requests, count, sizeof *requests);
    analysis->request_count = count;
    arena_free(scratch);
}

/* The first point must be computed first. */
static void compute_point(const struct amdahl_analysis *analysis, double cpu_ns,
                          struct amdahl_point *point)
{
    const struct amdahl_point *first = &analysis->points.items[0];
    const struct simulation_result *base = &analysis->sweep->results[first->request_index];
    const struct simulation_result *result = &analysis->sweep->results[point->request_index];
    const double total_ns = result->timeline.total_ns;
    const double sm_ratio = (double)result->sm_count / (double)base->sm_count;
    const double *part_ns = point->path.part_ns;

    point->serial_fraction =
        fmin((part_ns[PART_COPIES] + part_ns[PART_HOST] + part_ns[PART_LAUNCH_COST]) / total_ns, 1);
    point->max_speedup = total_ns / point->path.zero_kernel_ns;
    point->speedup = base->timeline.total_ns / total_ns;
    point->amdahl_speedup = compute_amdahl_speedup(first->serial_fraction, sm_ratio);
    point->gustafson_speedup = compute_gustafson_speedup(first->serial_fraction, sm_ratio);
    point->kernel_speedup_over_cpu = cpu_ns / result->timeline.kernel_ns;
    point->speedup_over_cpu = analysis->cpu_total_ns / total_ns;
    point->amdahl_speedup_over_cpu =
        compute_amdahl_speedup(analysis->cpu_serial_fraction, point->kernel_speedup_over_cpu);
}

bool amdahl_run(const struct simulation_request *request,
                const struct amdahl_options *amdahl_options, const struct sweep_options *options,
                struct amdahl_analysis *analysis, struct error *err)
{
    const int64_t requested_sm_count =
        request->sm_count ? request->sm_count : request->card->chip.sms;
    const double cpu_ns = amdahl_options->cpu_ns > 0 ? amdahl_options->cpu_ns : NAN;
    bool is_selected[MAX_SMS + 1] = {};

    *analysis = (struct amdahl_analysis){};
    if (!(amdahl_options->cpu_ns >= 0 && isfinite(amdahl_options->cpu_ns)))
        return error_set(err, "the CPU time must be finite, and not below 0");
    if (!select_sm_counts(requested_sm_count, amdahl_options, is_selected, err))
        return false;
    simulate_sm_counts(request, is_selected, options, analysis);
    if (!sweep_check_not_cancelled(request, options, err))
        return false;
    for (size_t i = 0; i < analysis->request_count; i++)
        if (analysis->requests[i].sm_count == requested_sm_count &&
            analysis->sweep->results[i].error_message &&
            !(amdahl_options->point_count && analysis->points.count))
            return error_set(err, "%s", analysis->sweep->results[i].error_message);

    const double host_ns = analysis->points.items[0].path.total_host_ns;
    analysis->cpu_total_ns = host_ns + cpu_ns;
    analysis->cpu_serial_fraction = host_ns / analysis->cpu_total_ns;
    VEC_FOR_EACH (point, &analysis->points) {
        compute_point(analysis, cpu_ns, point);
        analysis->requested_index +=
            analysis->requests[point->request_index].sm_count < requested_sm_count;
    }
    analysis->requested_index = MIN(analysis->requested_index, analysis->points.count - 1);
    return true;
}
