/* Collects the launches that a capture could not record exactly, and formats them as trace
 * notes. */
#ifndef TRACES_CAPTURE_POSTPROCESS_CAPTURE_WARNINGS_H
#define TRACES_CAPTURE_POSTPROCESS_CAPTURE_WARNINGS_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "traces/capture/records/timing_run.h"

enum capture_warning_kind {
    WARNING_NO_PATHS, /* this and the next four kinds make a launch timed-only */
    WARNING_NOT_PATCHED,
    WARNING_DEVICE_LAUNCH,
    WARNING_UNTIMED_MMA,
    WARNING_MOSTLY_EXTERNAL,
    WARNING_SUBSTITUTED_PATHS,
    WARNING_LOG_MISMATCH,
    WARNING_EXTERNAL_CALLS,
    WARNING_UNRESOLVED_MBARRIERS,
    WARNING_KIND_COUNT
};

/* Initialize `arena` and zero the other fields. */
struct capture_warnings {
    struct arena *arena;
    VEC(const char *) kernel_names[WARNING_KIND_COUNT];
    struct hash_map launch_counts;
    /* Global memory traffic at known addresses, and in bulk copies of unknown tensors. */
    double known_address_bytes, unknown_address_bytes;
};

/* Counts one launch of the kernel with the mangled name kernel_name. */
void capture_warnings_add(struct capture_warnings *warnings, enum capture_warning_kind kind,
                          const char *kernel_name);
void capture_warnings_write_notes(const struct capture_warnings *warnings,
                                  const struct timed_run *timing_run, struct trace *trace);

#endif
