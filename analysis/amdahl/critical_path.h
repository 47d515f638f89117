/* The composition of a replay's total time, which is the length of the longest dependency chain.
 * Shortening every kernel by a small fraction e reduces the total by e x the kernel time on that
 * chain:
 *
 *     kernel part = (total - total with kernel times x (1 - e)) / e
 *
 * Copies and host time are measured in the same way, and the remainder is launch cost. Each term
 * reruns the stream scheduler, so the parts follow its rules. */
#ifndef ANALYSIS_AMDAHL_CRITICAL_PATH_H
#define ANALYSIS_AMDAHL_CRITICAL_PATH_H

#include "sim/runtime/stream_scheduler.h"

/* Copies include memsets. Launch cost is API calls, their latency, gaps in a stream and host
 * synchronization. */
enum critical_path_part { PART_KERNELS, PART_COPIES, PART_HOST, PART_LAUNCH_COST, PART_COUNT };

struct critical_path {
    double part_ns[PART_COUNT]; /* their sum is the total time */
    double zero_kernel_ns;      /* the total if kernels took no time */
    double total_host_ns;       /* including host time that overlaps work on the card */
};

struct critical_path critical_path_compute(const struct trace *trace, const struct card *card,
                                           const struct node_cost *costs);

#endif
