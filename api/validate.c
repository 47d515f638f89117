#include <math.h>
#include <string.h>

#include "api/results.h"
#include "validate/compare/error_band_writer.h"
#include "validate/compare/error_summary.h"
#include "warpstep/warpstep.h"

static_assert((int)WS_METHODS == (int)METHOD_COUNT && (int)WS_ALONE == (int)METHOD_ISOLATED &&
                  (int)WS_OTHER_SM_COUNT == (int)CATEGORY_SM_COUNT &&
                  (int)WS_ANY_LAUNCHES == (int)LAUNCH_MATCH_ANY,
              "the public methods and topics are the inner ones");

/* The caller holds a pointer to the first member. */
struct owned_validation {
    ws_validation validation;
    struct comparison *comparison;
};

static struct comparison *get_comparison(const ws_validation *validation)
{
    return ((const struct owned_validation *)validation)->comparison;
}

static ws_point export_point(const struct comparison_point *point)
{
    static const char *const change_names[CHANGE_COUNT] = {
        [CHANGE_FEWER_SMS] = "fewer-sms", [CHANGE_MORE_SMS] = "more-sms",
        [CHANGE_CARD] = "other-card",     [CHANGE_SIZE] = "sizes",
        [CHANGE_NONE] = "as-captured",    [CHANGE_SKETCH] = "sketch",
        [CHANGE_SPLIT] = "split",
    };
    const struct timing_record *timing = point->timing;
    const struct device_properties *device = point->target->trace->device;
    const struct simulation_coverage coverage =
        compute_simulation_coverage(point->target->trace, nullptr);
    ws_point exported = {
        .workload = point->target->workload_name,
        .set = point->target->set_name,
        .question = change_names[point->change_kind],
        .card = point->card->name,
        .card_title = point->card->title,
        .clock_mhz = point->card->sm.clock_mhz,
        .sms = (int)timing->observed_sm_count,
        .captured_sms = device ? device->granted_sm_count : 0,
        .size = timing->size,
        .blocks = timing->launch_count ? timing->block_count / timing->launch_count : 0,
        .repeats = point->repeat_count,
        .measured_us = point->measured_ns / 1000,
        .limiter = point->limiter,
        .inferred = point->has_inferred_trip_counts,
        .counts_blind = error_summary_is_blind_point(point),
        .apart = point->exclusion_reason,
        .launches = (ws_launches)point->launch_match,
        .simulated_fraction = coverage.measured_ns > 0 ? coverage.simulated_fraction : NAN,
        .approximation_mask = point->approximation_mask,
    };

    for (int method = 0; method < METHOD_COUNT; method++) {
        exported.predicted_us[method] = point->predicted_ns[method] / 1000;
        exported.error_pct[method] = comparison_point_get_error_pct(point, method);
    }
    return exported;
}

static double get_step_us(const struct staircase_step *step, double ns)
{
    return step->block_count ? ns / 1000 : NAN;
}

static ws_staircase export_staircase(struct arena *arena, const struct staircase *staircase,
                                     const ws_point *first)
{
    ws_step *steps = ARENA_NEW(arena, ws_step, staircase->steps.count);

    for (size_t i = 0; i < staircase->steps.count; i++) {
        const struct staircase_step *measured = &staircase->steps.items[i].measured_step;
        const struct staircase_step *simulated = &staircase->steps.items[i].simulated_step;

        steps[i] = (ws_step){
            measured->block_count ? measured->block_count : simulated->block_count,
            get_step_us(measured, measured->level_ns), get_step_us(measured, measured->rise_ns),
            get_step_us(simulated, simulated->level_ns), get_step_us(simulated, simulated->rise_ns)
        };
    }
    return (ws_staircase){ first, staircase->point_count, steps, staircase->steps.count };
}

static ws_validation *export_comparison(struct comparison *comparison)
{
    struct arena *arena = comparison->arena;
    struct owned_validation *owned = ARENA_NEW(arena, struct owned_validation, 1);
    ws_point *points = ARENA_NEW(arena, ws_point, comparison->points.count);
    staircase_list found = {};
    VEC(ws_staircase) staircases = {};

    for (size_t i = 0; i < comparison->points.count; i++)
        points[i] = export_point(&comparison->points.items[i]);
    error_summary_find_staircases(comparison, &found);
    VEC_FOR_EACH (staircase, &found)
        VEC_PUSH(arena, &staircases,
                 export_staircase(arena, staircase,
                                  &points[staircase->points - comparison->points.items]));
    *owned = (struct owned_validation){
        { points,
          comparison->points.count,
          staircases.items,
          staircases.count,
          { comparison->notes.count, comparison->notes.items } },
        comparison,
    };
    return &owned->validation;
}

ws_validation *ws_validate(const ws_validate_options *options, ws_error *err)
{
    struct comparison *comparison = comparison_new();
    struct card_override *changes =
        ARENA_NEW(comparison->arena, struct card_override, options->setting_count);
    const struct comparison_options inner = {
        .card = import_card_handle(options->card),
        .overrides = changes,
        .override_count = options->setting_count,
        .is_blind = options->blind,
        .is_exact = options->exact,
        .sweep_options = import_sweep_options(&options->sweep),
    };
    struct error cause;

    for (size_t i = 0; i < options->setting_count; i++)
        changes[i] = (struct card_override){ options->settings[i].key, options->settings[i].value };
    if ((options->measurements ? timings_read(&comparison->timings, options->measurements, &cause)
                               : timings_read_bundled(&comparison->timings, &cause)) &&
        (options->trace ? comparison_add_trace(comparison, import_trace_handle(options->trace),
                                               options->name, &cause)
                        : comparison_add_reference_workloads(comparison, options->name,
                                                             options->set, &cause)) &&
        comparison_run(comparison, &inner, &cause))
        return export_comparison(comparison);
    comparison_free(comparison);
    export_error(err, &cause);
    return nullptr;
}

void ws_validation_free(ws_validation *validation)
{
    if (validation)
        comparison_free(get_comparison(validation));
}

ws_errors ws_validation_errors(const ws_validation *validation, const char *set,
                               const char *workload, ws_topic topic, ws_method method)
{
    return ws_validation_errors_with(validation, set, workload, topic, method, WS_SAME_LAUNCHES);
}

ws_errors ws_validation_errors_with(const ws_validation *validation, const char *set,
                                    const char *workload, ws_topic topic, ws_method method,
                                    ws_launches launches)
{
    const struct summary_statistics statistics =
        error_summary_compute(get_comparison(validation), set, workload, (enum point_category)topic,
                              (enum prediction_method)method, (enum launch_match)launches);

    return (ws_errors){ statistics.count, statistics.mean, statistics.median, statistics.p95,
                        statistics.max };
}

bool ws_validation_save_bands(const ws_validation *validation, const char *path, ws_error *err)
{
    struct error cause;

    return error_bands_write(get_comparison(validation), path, &cause) || export_error(err, &cause);
}

enum { DEFAULT_TOLERANCE_PCT = 10 };

static const char framework_set[] = "frameworks";

bool ws_validation_has_one_workload(const ws_validation *validation)
{
    return strcmp(validation->points[0].workload,
                  validation->points[validation->point_count - 1].workload) == 0;
}

/* Adds nothing if no point is of that kind. */
static void add_check(const ws_validation *validation, const char *set, ws_check_kind kind,
                      ws_verdict *verdict)
{
    const bool is_split = kind == WS_CHECK_SPLITS;
    const char *workload =
        ws_validation_has_one_workload(validation) ? validation->points->workload : nullptr;
    ws_errors errors =
        ws_validation_errors_with(validation, set, workload, is_split ? WS_SPLIT : WS_EVERY_CHANGE,
                                  WS_ANCHORED, WS_ANY_LAUNCHES);
    const bool anchored = errors.count > 0;

    if (!anchored)
        errors =
            ws_validation_errors_with(validation, set, workload, is_split ? WS_SPLIT : WS_EVERY_RUN,
                                      WS_BLIND, WS_ANY_LAUNCHES);
    if (errors.count == 0)
        return;

    const bool passes = errors.mean_pct <= verdict->tolerance_pct;
    verdict->has_passed = passes && (verdict->has_passed || verdict->check_count == 0);
    verdict->checks[verdict->check_count++] = (ws_check){ kind, anchored, passes, errors };
}

ws_verdict ws_validation_compute_verdict(const ws_validation *validation, const char *set,
                                         double tolerance_pct)
{
    ws_verdict verdict = { .tolerance_pct =
                               tolerance_pct > 0 ? tolerance_pct : DEFAULT_TOLERANCE_PCT };

    add_check(validation, set, WS_CHECK_PROGRAMS, &verdict);
    if (!set && !ws_validation_has_one_workload(validation))
        add_check(validation, framework_set, WS_CHECK_FRAMEWORKS, &verdict);
    add_check(validation, set ? set : framework_set, WS_CHECK_SPLITS, &verdict);
    return verdict;
}

ws_staircase_errors ws_staircase_compute_errors(const ws_staircase *staircase)
{
    ws_staircase_errors errors = { .max_level_pct = NAN, .max_rise_pct = NAN };

    for (size_t i = 0; i < staircase->step_count; i++) {
        const ws_step *step = &staircase->steps[i];
        const bool is_measured = !isnan(step->measured_us);

        errors.measured_count += is_measured;
        errors.matched_count += is_measured && !isnan(step->simulated_us);
        errors.simulated_only_count += !is_measured;
        errors.max_level_pct =
            fmax(errors.max_level_pct, 100 * fabs(step->simulated_us / step->measured_us - 1));
        errors.max_rise_pct = fmax(
            errors.max_rise_pct, 100 * fabs(step->simulated_rise_us / step->measured_rise_us - 1));
    }
    return errors;
}
