/* A parallel for loop whose threads take indices from a shared counter. */
#ifndef BASE_OS_PARALLEL_H
#define BASE_OS_PARALLEL_H

#include <stddef.h>

enum { MAX_WORKERS = 1024 };

/* Returns `job_count`, or for 0 the number of CPUs in the affinity mask, clamped to `task_count`
 * and MAX_WORKERS and at least 1. */
int parallel_count_workers(int job_count, size_t task_count);

/* Calls task() once for each index below `task_count`, starting them in ascending order. `worker`
 * is below `worker_count`, and calls with the same `worker` never overlap. The calling thread is
 * one of the workers. */
void parallel_for(size_t task_count, int worker_count,
                  void (*task)(void *context, size_t index, int worker), void *context);

#endif
