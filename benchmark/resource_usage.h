/* Measures CPU time, wall time and peak RSS of a job. Each job runs in a child process, so that its
 * peak RSS is separate from other jobs'. Any failure exits with status 1, since an incomplete table
 * would mislead. */
#ifndef BENCHMARK_RESOURCE_USAGE_H
#define BENCHMARK_RESOURCE_USAGE_H

#include <warpstep/warpstep.h>

struct resource_usage {
    double cpu_s, wall_s, peak_mb;
    double warp_instruction_count, sm_count; /* set only for an OPERATION_RUN through the API */
};

enum benchmark_operation { OPERATION_LOAD, OPERATION_RUN, OPERATION_SWEEP };
enum { SWEEP_POINT_COUNT = 132 };

struct benchmark_job {
    enum benchmark_operation operation; /* through the API, a run or sweep excludes loading */
    const char *input_path;
    const char *card_name; /* NULL for the input's default card */
    int sm_count;          /* 0 for the full card; a sweep covers 1 to SWEEP_POINT_COUNT */
    int thread_count;      /* for a sweep; 0 for all cores */
    double min_cpu_s;      /* for which a short job is repeated; 0 for the default */
    bool is_exact;
    bool uses_cli; /* times the whole program instead of the API; not for OPERATION_LOAD */
};

/* Repeats a short job, and returns the mean times. */
struct resource_usage measure_job(struct benchmark_job job);

/* Fills kernel_us[i] with the job's blind kernel time on sm_counts[i] SMs. */
void predict_kernel_times(struct benchmark_job job, const int *sm_counts, size_t count,
                          double *kernel_us);

/* `command` is a program, a subcommand, an input, further arguments and NULL. Runs in `directory`
 * unless that is NULL, and discards the output. */
struct resource_usage measure_subprocess(const char *const *command, const char *directory);

[[noreturn, gnu::format(printf, 1, 2)]]
void exit_with_error(const char *format, ...);

#endif
