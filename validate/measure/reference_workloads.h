/* The reference workloads: the CUDA programs listed in validate/workloads/workloads.csv, and the
 * PyTorch programs and their co-running pairs in validate/workloads/frameworks. */
#ifndef VALIDATE_MEASURE_REFERENCE_WORKLOADS_H
#define VALIDATE_MEASURE_REFERENCE_WORKLOADS_H

#include "validate/measure/measure.h"

#define SET_CHECK "check"
#define SET_TUNING "tuning"
#define SET_STEPS "steps"
#define SET_FRAMEWORKS "frameworks" /* the union of the next two */
#define SET_FRAMEWORKS_CHECK SET_FRAMEWORKS "-" SET_CHECK
#define SET_FRAMEWORKS_TUNING SET_FRAMEWORKS "-" SET_TUNING

struct reference_workload {
    const char *name, *set_name;
    const char *timed_name, *corunner_name; /* NULL unless it is a pair, named TIMED+CORUNNER */
    bool is_second_of_pair;                 /* timed_name is `second` in pairs.csv */
};

struct reference_workload_list {
    struct arena *arena;
    VEC(struct reference_workload) workloads;
};

/* Whether a workload of `set`, which may be NULL, belongs to `requested_set`. */
bool reference_is_in_set(const char *set, const char *requested_set);

/* Appends the workloads that match `name` and `set`. NULL matches any value, but if both are NULL
 * only the CUDA programs are selected. Fails if none matches. */
bool reference_select_workloads(struct reference_workload_list *list, const char *name,
                                const char *set, struct error *err);

/* Finds a bundled program at `relative_path`, next to the running executable or in ../lib/warpstep.
 * The error names `target`, the meson target that builds the program. */
const char *reference_find_program(struct arena *arena, const char *relative_path,
                                   const char *target, struct error *err);

/* Returns `options` with the workload's name, command, SM counts and, for a pair, sizes. `program`
 * is the path of the workload's executable or script. */
struct measure_options reference_build_options(struct arena *arena,
                                               const struct reference_workload *workload,
                                               const char *program, struct measure_options options,
                                               int card_sm_count);

/* Measures the workloads that match options->workload_name and `set` into the database. Uses
 * default SM counts if `options` has none, and always for pairs. validate/workloads/stairs.csv
 * defines the sizes of the staircase workloads. */
bool reference_measure_workloads(const char *database_path, const struct measure_options *options,
                                 const char *set, struct error *err);

#endif
