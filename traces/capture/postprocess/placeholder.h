/* Placeholder kernels and launches for work that was timed but has no paths; see
 * launch.is_timing_only. */
#ifndef TRACES_CAPTURE_POSTPROCESS_PLACEHOLDER_H
#define TRACES_CAPTURE_POSTPROCESS_PLACEHOLDER_H

#include "traces/capture/path_coverage.h"
#include "traces/capture/postprocess/capture_warnings.h"
#include "traces/path_table.h"

/* A kernel of one instruction, whose only path is added to the empty `table`. */
struct kernel placeholder_create_kernel(struct arena *arena, const struct timed_work *work,
                                        struct path_table *table);

/* Every warp takes the placeholder kernel's path. The caller sets measured_ns. */
struct launch placeholder_create_launch(struct arena *arena, const struct timed_work *work,
                                        uint32_t kernel_index);

/* Returns the reason why `work` has no paths. */
enum capture_warning_kind placeholder_find_warning_kind(const struct capture_records *records,
                                                        const struct timed_work *work);

#endif
