/* One process's plan for a path run, and the selection of the launches to log. */
#ifndef TRACES_CAPTURE_INJECT_RUN_PLAN_H
#define TRACES_CAPTURE_INJECT_RUN_PLAN_H

#include "traces/capture/inject/parameters.h"
#include "traces/capture/inject/recorder.h"

struct planned_launch {
    struct launch_plan plan;
    const char *name;
};

struct run_plan {
    struct arena *arena;
    VEC(struct planned_kernel) kernels;
    VEC(struct planned_group) groups;
    VEC(struct planned_launch) launches;     /* in the timing run's order */
    VEC(struct substitute_plan) substitutes; /* only in a recovery run, which has no `launches` */
    size_t pending_substitute_count;
    struct hash_map kernel_indices, launch_indices; /* ID -> index + 1 */
    struct hash_map planned_cubins, claimed_keys;
};

/* A process that is missing from the timing run has no plan file, and gets an empty plan. */
void run_plan_read(struct arena *arena, const char *path, struct run_plan *plan);

/* Returns whether the module holds a planned kernel, under its own or another name. */
bool run_plan_add_module(struct run_plan *plan, uint64_t cubin_hash, struct byte_span cubin);

/* Both return NULL if there is none. */
const struct planned_kernel *run_plan_find_kernel(const struct run_plan *plan, uint64_t cubin_hash,
                                                  const char *name);
const struct planned_launch *run_plan_find_launch(const struct run_plan *plan, uint64_t id);

/* Returns whether to log a launch, and if so sets `group` to the blocks to log. The first
 * max_variant_count launches with distinct pointer hashes are logged as planned. Up to
 * max_summary_only_count more get only summaries, if their parameters or data could change their
 * work. `launch` and `kernel` may be NULL. */
bool run_plan_claim_launch(struct run_plan *plan, const struct planned_launch *launch,
                           const struct planned_kernel *kernel, uint64_t pointer_hash,
                           struct byte_span parameters, struct planned_group *group);

/* As run_plan_claim_launch(), for a recovery run. Also sets `id` and `kernel` to those of the
 * timing run's launch that `launch` substitutes for. */
bool run_plan_claim_substitute(struct run_plan *plan, const Sanitizer_LaunchData *launch,
                               struct launch_parameters parameters,
                               const struct planned_kernel **kernel, uint64_t *id,
                               struct planned_group *group);

#endif
