/* Selects the traces to validate, and matches them to measured workload names. */
#include <string.h>
#include <unistd.h>

#include "base/os/data_directory.h"
#include "base/text.h"
#include "traces/input.h"
#include "validate/compare/comparison.h"
#include "validate/measure/reference_workloads.h"

#define EXAMPLE_TRACES "traces/examples"
#define FRAMEWORK_TRACES "validate/traces-frameworks"

/* Captures on 30 SMs, used to validate extrapolation to more than twice as many. */
#define TRACES_30_SMS "validate/traces-30"
enum { MIN_EXTRAPOLATED_SM_COUNT = 66 };

static bool has_measurements(const struct comparison *comparison, const char *name)
{
    VEC_FOR_EACH (row, &comparison->timings.rows)
        if (strcmp(row->workload_name, name) == 0)
            return true;
    return false;
}

bool comparison_add_trace(struct comparison *comparison, const struct trace *trace,
                          const char *name, struct error *err)
{
    const char *selected_name = name ? name : trace->name;
    char names[ERROR_MESSAGE_BYTES / 2] = "";
    const char *last = nullptr;
    size_t count = 0;

    VEC_FOR_EACH (row, &comparison->timings.rows)
        if (!last || strcmp(row->workload_name, last) != 0) {
            last = row->workload_name;
            text_append_word(names, sizeof names, last);
            count++;
        }
    if (!has_measurements(comparison, selected_name)) {
        if (name || count != 1)
            return error_set(err, "nothing was measured as '%.80s'; --name takes one of %s",
                             selected_name, names);
        selected_name = last;
    }
    VEC_PUSH(comparison->arena, &comparison->targets,
             (struct validation_target){ arena_strdup(comparison->arena, selected_name),
                                         .trace = trace });
    return true;
}

static void add_unique_note(struct comparison *comparison, const char *text)
{
    VEC_FOR_EACH (note, &comparison->notes)
        if (strcmp(*note, text) == 0)
            return;
    VEC_PUSH(comparison->arena, &comparison->notes, text);
}

/* Opens `name`.wst from `directory`, or else from `fallback_directory`. If neither has the file,
 * adds a note, leaves `trace` unchanged and succeeds. */
static bool open_bundled_trace(struct comparison *comparison, const char *name,
                               const char *directory, const char *fallback_directory,
                               const struct trace **trace, struct error *err)
{
    struct arena *arena = comparison->arena;
    const char *const directories[] = { directory, fallback_directory, nullptr };

    for (size_t i = 0; directories[i]; i++) {
        const char *path =
            data_get_path(arena, arena_printf(arena, "%s/%s.wst", directories[i], name), err);

        if (!path)
            return false;
        if (access(path, F_OK) == 0) {
            struct trace *opened = input_open(path, err);

            VEC_PUSH(arena, &comparison->owned_traces, opened);
            *trace = opened;
            return opened != nullptr;
        }
    }
    add_unique_note(comparison, arena_printf(arena, "%s/%s.wst is missing", directory, name));
    return true;
}

static bool add_cuda_target(struct comparison *comparison,
                            const struct reference_workload *workload, const char *directory,
                            int64_t min_sm_count, struct error *err)
{
    struct validation_target target = { workload->name, workload->set_name,
                                        .min_sm_count = min_sm_count };

    if (!open_bundled_trace(comparison, workload->name, directory, nullptr, &target.trace, err))
        return false;
    if (target.trace)
        VEC_PUSH(comparison->arena, &comparison->targets, target);
    return true;
}

/* Reuses an open trace, since a workload also appears in pairs. */
static bool open_framework_trace(struct comparison *comparison, const char *name,
                                 const struct trace **trace, struct error *err)
{
    VEC_FOR_EACH (opened, &comparison->owned_traces)
        if (strcmp((*opened)->name, name) == 0) {
            *trace = *opened;
            return true;
        }
    return open_bundled_trace(comparison, name, FRAMEWORK_TRACES, EXAMPLE_TRACES, trace, err);
}

static bool add_framework_target(struct comparison *comparison,
                                 const struct reference_workload *workload, struct error *err)
{
    const bool is_pair = workload->corunner_name != nullptr;
    struct validation_target target = { workload->name, .set_name = workload->set_name };

    if (!open_framework_trace(comparison, is_pair ? workload->timed_name : workload->name,
                              &target.trace, err) ||
        (is_pair &&
         !open_framework_trace(comparison, workload->corunner_name, &target.corunner_trace, err)))
        return false;
    if (target.trace && (!is_pair || target.corunner_trace))
        VEC_PUSH(comparison->arena, &comparison->targets, target);
    return true;
}

static bool add_workload_targets(struct comparison *comparison,
                                 const struct reference_workload *workload, struct error *err)
{
    if (reference_is_in_set(workload->set_name, SET_FRAMEWORKS))
        return add_framework_target(comparison, workload, err);
    return add_cuda_target(comparison, workload, EXAMPLE_TRACES, 0, err) &&
           (reference_is_in_set(workload->set_name, SET_STEPS) ||
            add_cuda_target(comparison, workload, TRACES_30_SMS, MIN_EXTRAPOLATED_SM_COUNT, err));
}

/* CUDA and framework workloads are measured separately, so a family with no measurements gets a
 * single note. */
static void add_unmeasured_note(struct comparison *comparison,
                                const struct reference_workload_list *list,
                                const struct reference_workload *workload)
{
    const bool is_framework = reference_is_in_set(workload->set_name, SET_FRAMEWORKS);
    bool is_family_measured = false;

    VEC_FOR_EACH (other, &list->workloads)
        is_family_measured |=
            reference_is_in_set(other->set_name, SET_FRAMEWORKS) == is_framework &&
            has_measurements(comparison, other->name);
    add_unique_note(comparison,
                    is_family_measured
                        ? arena_printf(list->arena, "%s was not measured", workload->name)
                        : arena_printf(list->arena, "the %s workloads were not measured",
                                       is_framework ? "framework" : "CUDA"));
}

bool comparison_add_reference_workloads(struct comparison *comparison, const char *name,
                                        const char *set, struct error *err)
{
    struct reference_workload_list list = { .arena = comparison->arena };

    if (!reference_select_workloads(&list, name, set, err) ||
        (!name && !set && !reference_select_workloads(&list, nullptr, SET_FRAMEWORKS, err)))
        return false;
    VEC_FOR_EACH (workload, &list.workloads) {
        if (!has_measurements(comparison, workload->name))
            add_unmeasured_note(comparison, &list, workload);
        else if (!add_workload_targets(comparison, workload, err))
            return false;
    }
    return comparison->targets.count ||
           error_set(err,
                     "no reference workload has both a trace and measurements (%s); to validate a "
                     "program of your own, give its trace",
                     comparison->notes.items[0]);
}
