/* Converts the path runs' sampled sector accesses to line accesses, with one line sample for the
 * whole program. */
#ifndef TRACES_CAPTURE_POSTPROCESS_LINE_ACCESSES_H
#define TRACES_CAPTURE_POSTPROCESS_LINE_ACCESSES_H

#include "traces/capture/path_coverage.h"
#include "traces/capture/postprocess/bulk_copies.h"
#include "traces/locality/line_access_set.h"

/* Memory that is accessed but not logged, as by bulk copies. */
struct unlogged_memory {
    uint64_t min_address; /* UINT64_MAX if there is no such memory */
    double bytes;
};

/* Returns the densest sample that every log covers and that stays within MAX_SAMPLED_SECTORS. */
struct line_sample line_accesses_select_sample(const struct capture_records *records,
                                               struct unlogged_memory unlogged);

/* The grid and the memory profiles of `launch` must be set. */
void line_accesses_build(struct arena *arena, const struct launch_log *log,
                         const struct instruction *code, const struct bulk_copy_profile *bulk,
                         struct line_sample sample, struct launch *launch);

#endif
