#include "validate/measure/reference_workloads.h"

#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/csv/csv_records.h"
#include "base/os/data_directory.h"
#include "traces/capture/gpu.h"

#define WORKLOADS_DIRECTORY "validate/workloads"
#define FRAMEWORKS_DIRECTORY WORKLOADS_DIRECTORY "/frameworks"
#define TIMED_RANGE "timed"

/* Multiples of 8, and SM counts that divide no grid evenly. The full card is always added. */
static const int64_t scaling_sm_counts[] = { 8, 16, 30, 48, 64, 66, 96, 132 };
static const int64_t staircase_sm_counts[] = { 16, 30, 132 };
/* SM counts that the driver's default split grants, so that cluster launches can run. */
static const int64_t framework_sm_counts[] = { 16, 32, 48, 64, 96, 132 };
static const int64_t first_of_pair_sm_counts[] = { 32, 64, 96 };

typedef VEC(int64_t) integer_list;

struct workload_filter {
    struct reference_workload_list *list;
    const char *name, *set_name;
};

bool reference_is_in_set(const char *set, const char *requested_set)
{
    if (set && strcmp(requested_set, SET_FRAMEWORKS) == 0)
        return strcmp(set, SET_FRAMEWORKS_CHECK) == 0 || strcmp(set, SET_FRAMEWORKS_TUNING) == 0;
    return set && strcmp(set, requested_set) == 0;
}

static void add_if_selected(const struct workload_filter *filter,
                            struct reference_workload workload)
{
    if ((!filter->name || strcmp(filter->name, workload.name) == 0) &&
        (!filter->set_name || reference_is_in_set(workload.set_name, filter->set_name)))
        VEC_PUSH(filter->list->arena, &filter->list->workloads, workload);
}

static bool add_cuda_workload(void *filter, const char *const *fields,
                              [[maybe_unused]] struct error *err)
{
    add_if_selected(filter, (struct reference_workload){ fields[0], .set_name = fields[1] });
    return true;
}

static bool add_framework_workload(void *context, const char *const *fields, struct error *err)
{
    const struct workload_filter *filter = context;
    const char *set = arena_printf(filter->list->arena, SET_FRAMEWORKS "-%s", fields[1]);

    return add_cuda_workload(context, (const char *const[]){ fields[0], set }, err);
}

static bool add_pair(void *context, const char *const *fields, [[maybe_unused]] struct error *err)
{
    const struct workload_filter *filter = context;
    struct arena *arena = filter->list->arena;
    const char *set = arena_printf(arena, SET_FRAMEWORKS "-%s", fields[2]);

    for (int second = 0; second <= 1; second++) {
        const char *timed_name = fields[second];
        const char *corunner_name = fields[!second];

        add_if_selected(filter, (struct reference_workload){
                                    arena_printf(arena, "%s+%s", timed_name, corunner_name), set,
                                    timed_name, corunner_name, second });
    }
    return true;
}

static bool read_workload_list(struct workload_filter *filter, const char *relative_path,
                               const struct param *columns, csv_record_callback *callback,
                               struct error *err)
{
    const char *path = data_get_path(filter->list->arena, relative_path, err);

    return path && csv_records_read(filter->list->arena, path, columns, callback, filter, err);
}

bool reference_select_workloads(struct reference_workload_list *list, const char *name,
                                const char *set, struct error *err)
{
    static const struct param columns[] = { { .key = "name" }, { .key = "set" }, {} };
    static const struct param pair_columns[] = {
        { .key = "first" }, { .key = "second" }, { .key = "set" }, {}
    };
    struct workload_filter filter = { list, name, set };
    const size_t initial_count = list->workloads.count;

    if (!read_workload_list(&filter, WORKLOADS_DIRECTORY "/workloads.csv", columns,
                            add_cuda_workload, err))
        return false;
    if ((name || set) && !(read_workload_list(&filter, FRAMEWORKS_DIRECTORY "/workloads.csv",
                                              columns, add_framework_workload, err) &&
                           read_workload_list(&filter, FRAMEWORKS_DIRECTORY "/pairs.csv",
                                              pair_columns, add_pair, err)))
        return false;
    return list->workloads.count > initial_count ||
           error_set(err,
                     "no reference workload is%s%.80s%s%s; workloads.csv and frameworks/*.csv in "
                     "%s list them",
                     name ? " named " : "", name ? name : "", set ? " in the set " : "",
                     set ? set : "", data_get_path(list->arena, WORKLOADS_DIRECTORY, err));
}

const char *reference_find_program(struct arena *arena, const char *relative_path,
                                   const char *target, struct error *err)
{
    struct error lookup_error;
    const char *path = data_find_component(arena, relative_path, &lookup_error);

    if (!path)
        error_set(err, "%s; in a build directory with a CUDA Toolkit, `meson compile %s` builds it",
                  lookup_error.message, target);
    return path;
}

static void set_default_sm_counts(struct arena *arena, const int64_t *counts, size_t count,
                                  int card_sm_count, struct measure_options *options)
{
    integer_list sm_counts = {};

    if (options->partition_count)
        return;
    for (size_t i = 0; i < count; i++)
        if (counts[i] < card_sm_count)
            VEC_PUSH(arena, &sm_counts, counts[i]);
    VEC_PUSH(arena, &sm_counts, card_sm_count);
    options->sm_counts = sm_counts.items;
    options->partition_count = sm_counts.count;
}

struct staircase_plan {
    struct arena *arena;
    const char *name;
    int64_t sm_count;
    integer_list sizes;
};

struct staircase_row {
    const char *name;
    double blocks_per_sm;
    bool measures_every_size;
};

static const struct param staircase_columns[] = {
    PARAM(struct staircase_row, name, 1, 100, "the workload"),
    PARAM(struct staircase_row, blocks_per_sm, 1, 1000,
          "the largest grid, divided by the SM count"),
    PARAM_KEYED("every_size", struct staircase_row, measures_every_size, 0, 0,
                "if false, only sizes next to and midway between multiples of the SM count"),
    {},
};

static bool plan_sizes(void *context, const char *const *fields, struct error *err)
{
    struct staircase_plan *plan = context;
    struct staircase_row row;

    if (!csv_records_parse(staircase_columns, fields, &row, err))
        return false;
    if (strcmp(row.name, plan->name) != 0)
        return true;

    const int64_t sm_count = plan->sm_count;
    const int64_t max_size = (int64_t)(row.blocks_per_sm * (double)sm_count);
    for (int64_t size = 1; size <= max_size + (row.measures_every_size ? 0 : sm_count / 2); size++)
        if (row.measures_every_size || (size + 1) % sm_count <= 2 ||
            (size > sm_count && size % sm_count == sm_count / 2))
            VEC_PUSH(plan->arena, &plan->sizes, size);
    return true;
}

static const char *get_script_name(const struct reference_workload *workload)
{
    return workload->corunner_name ? "pair.py" : "run.py";
}

static const char *find_program_path(struct arena *arena, const struct reference_workload *workload,
                                     struct error *err)
{
    if (reference_is_in_set(workload->set_name, SET_FRAMEWORKS))
        return data_get_path(
            arena, arena_printf(arena, FRAMEWORKS_DIRECTORY "/%s", get_script_name(workload)), err);
    return reference_find_program(
        arena, arena_printf(arena, WORKLOADS_DIRECTORY "/%s", workload->name), "workloads", err);
}

/* A pair partitions the full card itself, and its size is the timed program's SM count. */
static void plan_splits(struct arena *arena, const struct reference_workload *pair,
                        int card_sm_count, struct measure_options *options)
{
    integer_list sizes = {};

    for (size_t i = 0; i < COUNT_OF(first_of_pair_sm_counts); i++)
        if (first_of_pair_sm_counts[i] < card_sm_count)
            VEC_PUSH(arena, &sizes,
                     pair->is_second_of_pair ? card_sm_count - first_of_pair_sm_counts[i]
                                             : first_of_pair_sm_counts[i]);
    options->partition_count = 0;
    options->sizes = sizes.items;
    options->size_count = sizes.count;
}

struct measure_options reference_build_options(struct arena *arena,
                                               const struct reference_workload *workload,
                                               const char *program, struct measure_options options,
                                               int card_sm_count)
{
    name_list arguments = {};

    options.workload_name = workload->name;
    if (reference_is_in_set(workload->set_name, SET_FRAMEWORKS)) {
        VEC_PUSH(arena, &arguments, "python3");
        options.stored_command = arena_printf(arena, "python3 %s", get_script_name(workload));
        options.launch_filter.range_pattern = TIMED_RANGE;
    } else {
        options.stored_command = arena_printf(arena, "./%s", workload->name);
    }
    VEC_PUSH(arena, &arguments, program);

    const size_t first_argument = arguments.count;
    if (workload->corunner_name) {
        VEC_PUSH(arena, &arguments, workload->timed_name);
        VEC_PUSH(arena, &arguments, workload->corunner_name);
        VEC_PUSH(arena, &arguments, "{size}");
        plan_splits(arena, workload, card_sm_count, &options);
    } else if (reference_is_in_set(workload->set_name, SET_FRAMEWORKS)) {
        VEC_PUSH(arena, &arguments, workload->name);
        set_default_sm_counts(arena, framework_sm_counts, COUNT_OF(framework_sm_counts),
                              card_sm_count, &options);
    } else if (reference_is_in_set(workload->set_name, SET_STEPS)) {
        VEC_PUSH(arena, &arguments, "{sizes}");
        set_default_sm_counts(arena, staircase_sm_counts, COUNT_OF(staircase_sm_counts),
                              card_sm_count, &options);
    } else {
        set_default_sm_counts(arena, scaling_sm_counts, COUNT_OF(scaling_sm_counts), card_sm_count,
                              &options);
    }
    for (size_t i = first_argument; i < arguments.count; i++)
        options.stored_command =
            arena_printf(arena, "%s %s", options.stored_command, arguments.items[i]);
    VEC_PUSH(arena, &arguments, nullptr);
    options.command = arguments.items;
    return options;
}

static bool measure_workload(struct arena *arena, struct measurement_database *database,
                             const struct reference_workload *workload,
                             struct measure_options options, struct error *err)
{
    if (workload->corunner_name && !options.size_count)
        return error_set(err, "%s needs a card of more than %" PRId64 " SMs", workload->name,
                         first_of_pair_sm_counts[0]);
    if (!reference_is_in_set(workload->set_name, SET_STEPS))
        return measure_series(database, &options, err);

    const char *plans_path = data_get_path(arena, WORKLOADS_DIRECTORY "/stairs.csv", err);
    for (size_t i = 0; i < options.partition_count; i++) {
        struct staircase_plan plan = { arena, workload->name, .sm_count = options.sm_counts[i] };
        struct measure_options series = options;

        if (!plans_path ||
            !csv_records_read(arena, plans_path, staircase_columns, plan_sizes, &plan, err))
            return false;
        series.sm_counts = &options.sm_counts[i];
        series.partition_count = 1;
        series.sizes = plan.sizes.items;
        series.size_count = plan.sizes.count;
        if (!measure_series(database, &series, err))
            return false;
    }
    return true;
}

bool reference_measure_workloads(const char *database_path, const struct measure_options *options,
                                 const char *set, struct error *err)
{
    struct arena *arena = arena_new();
    struct reference_workload_list list = { .arena = arena };
    const char *card;
    int card_sm_count = 0;
    bool ok = reference_select_workloads(&list, options->workload_name, set, err) &&
              gpu_query_device(arena, &card, &card_sm_count, err);
    struct measure_options *plans = ARENA_NEW(arena, struct measure_options, list.workloads.count);

    for (size_t i = 0; ok && i < list.workloads.count; i++) {
        const char *program = find_program_path(arena, &list.workloads.items[i], err);

        plans[i] = reference_build_options(arena, &list.workloads.items[i], program, *options,
                                           card_sm_count);
        ok = program != nullptr;
    }

    struct measurement_database *database = ok ? database_open(database_path, err) : nullptr;
    ok = database != nullptr;
    for (size_t i = 0; ok && i < list.workloads.count; i++)
        ok = measure_workload(arena, database, &list.workloads.items[i], plans[i], err);
    database_close(database);
    arena_free(arena);
    return ok;
}
