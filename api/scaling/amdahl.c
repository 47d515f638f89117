#include "analysis/amdahl/amdahl.h"

#include <math.h>

#include "analysis/amdahl/scaling_laws.h"
#include "api/results.h"
#include "warpstep/scaling.h"

/* The caller holds a pointer to the first member. */
struct owned_amdahl {
    ws_amdahl amdahl;
    struct sweep *sweep;
};

ws_law ws_law_of(double serial, double speedup)
{
    return (ws_law){ compute_amdahl_speedup(serial, speedup),
                     compute_gustafson_speedup(serial, speedup),
                     compute_amdahl_speedup(serial, INFINITY) };
}

ws_law_check ws_law_check_of(double serial, double speedup, double observed)
{
    const struct amdahl_check check = check_amdahl_law(serial, speedup, observed);

    return (ws_law_check){ check.is_achievable, check.required_speedup, check.max_serial_fraction,
                           check.original_serial_fraction, check.original_speedup };
}

static ws_amdahl_point export_point(const struct amdahl_point *point, const ws_result *results)
{
    const double *part_ns = point->path.part_ns;

    return (ws_amdahl_point){
        .result = &results[point->request_index],
        .part_us = { [WS_KERNELS] = part_ns[PART_KERNELS] / 1000,
                     [WS_COPIES] = part_ns[PART_COPIES] / 1000,
                     [WS_HOST] = part_ns[PART_HOST] / 1000,
                     [WS_LAUNCH_COST] = part_ns[PART_LAUNCH_COST] / 1000 },
        .floor_us = point->path.zero_kernel_ns / 1000,
        .serial = point->serial_fraction,
        .ceiling = point->max_speedup,
        .speedup = point->speedup,
        .amdahl = point->amdahl_speedup,
        .gustafson = point->gustafson_speedup,
        .kernels_over_cpu = point->kernel_speedup_over_cpu,
        .over_cpu = point->speedup_over_cpu,
        .amdahl_over_cpu = point->amdahl_speedup_over_cpu,
    };
}

/* Names the first SM count that has no point. */
static const char *describe_omitted_counts(const struct amdahl_analysis *amdahl)
{
    for (size_t i = 0; i < amdahl->request_count; i++)
        if (amdahl->sweep->results[i].error_message)
            return arena_printf(
                amdahl->sweep->arena, "%zu of %zu SM counts are %s; the first is %d: %s",
                amdahl->request_count - amdahl->points.count, amdahl->request_count,
                amdahl->sweep->results[i].is_unlaunchable ? "unlaunchable" : "left out",
                (int)amdahl->requests[i].sm_count, amdahl->sweep->results[i].error_message);
    return nullptr;
}

ws_amdahl *ws_amdahl_run(const ws_question *question, const ws_amdahl_options *options,
                         ws_error *err)
{
    static const ws_amdahl_options defaults = {};

    options = options ? options : &defaults;

    const struct simulation_request request = import_question(question);
    const struct amdahl_options inner_options = { options->sms, options->sm_count,
                                                  options->cpu_us * 1000 };
    const struct sweep_options sweep_options = import_sweep_options(&options->sweep);
    struct amdahl_analysis amdahl;
    struct error cause;

    if (!amdahl_run(&request, &inner_options, &sweep_options, &amdahl, &cause)) {
        sweep_free(amdahl.sweep);
        export_error(err, &cause);
        return nullptr;
    }

    struct owned_amdahl *owned = ARENA_NEW(amdahl.sweep->arena, struct owned_amdahl, 1);
    ws_amdahl_point *points = ARENA_NEW(amdahl.sweep->arena, ws_amdahl_point, amdahl.points.count);
    const ws_result *results = export_sweep(amdahl.sweep, amdahl.requests, amdahl.request_count);
    for (size_t i = 0; i < amdahl.points.count; i++)
        points[i] = export_point(&amdahl.points.items[i], results);
    owned->amdahl = (ws_amdahl){ .points = points,
                                 .count = amdahl.points.count,
                                 .asked = &points[amdahl.requested_index],
                                 .left_out = describe_omitted_counts(&amdahl),
                                 .cpu_total_us = amdahl.cpu_total_ns / 1000,
                                 .cpu_serial = amdahl.cpu_serial_fraction,
                                 .tried = { amdahl.request_count, results } };
    owned->sweep = amdahl.sweep;
    return &owned->amdahl;
}

void ws_amdahl_free(ws_amdahl *amdahl)
{
    if (amdahl)
        sweep_free(((struct owned_amdahl *)amdahl)->sweep);
}
