#include "benchmark/resource_usage.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/arithmetic.h"

static constexpr double MIN_CPU_S = 0.03;

void exit_with_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    (void)fputs("benchmark: ", stderr);
    (void)vfprintf(stderr, format, args);
    (void)fputc('\n', stderr);
    va_end(args);
    exit(1);
}

static double get_time_s(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static ws_trace *load_trace(const char *input)
{
    ws_error err;
    ws_trace *trace = ws_trace_open(input, &err);

    if (!trace)
        exit_with_error("%s", err.message);
    return trace;
}

static void run_request(const ws_question *request, struct resource_usage *usage)
{
    ws_error err;
    ws_result *result = ws_run(request, &err);

    if (!result)
        exit_with_error("%s", err.message);
    usage->warp_instruction_count = (double)result->warp_instructions;
    usage->sm_count = result->sms;
    ws_result_free(result);
}

/* If `sm_counts` is NULL, sweeps 1 to `count` SMs. `kernel_us` may be NULL. */
static void run_sweep(const ws_question *request, int thread_count, const int *sm_counts,
                      size_t count, double *kernel_us)
{
    struct arena *arena = arena_new();
    ws_question *requests = ARENA_NEW(arena, ws_question, count);

    for (size_t i = 0; i < count; i++) {
        requests[i] = *request;
        requests[i].sms = sm_counts ? sm_counts[i] : (int)i + 1;
    }

    ws_sweep *sweep = ws_sweep_run(requests, count, &(ws_sweep_options){ .jobs = thread_count });
    for (size_t i = 0; i < count; i++) {
        if (sweep->results[i].failure)
            exit_with_error("%s", sweep->results[i].failure);
        if (kernel_us)
            kernel_us[i] = sweep->results[i].kernel_us;
    }
    ws_sweep_free(sweep);
    arena_free(arena);
}

/* Single runs are blind, since anchoring can add a second simulation and hides differences. The
 * trace and the card are never freed. */
static ws_question build_request(struct benchmark_job job)
{
    ws_question request = { load_trace(job.input_path), .sms = job.sm_count, .exact = job.is_exact,
                            .blind = job.operation == OPERATION_RUN };
    ws_error err;

    request.card =
        job.card_name ? ws_card_open(job.card_name, &err) : ws_card_of_trace(request.trace, &err);
    if (!request.card)
        exit_with_error("%s", err.message);
    return request;
}

static struct resource_usage measure_api_calls(struct benchmark_job job)
{
    const ws_question request =
        job.operation == OPERATION_LOAD ? (ws_question){} : build_request(job);
    const double cpu_s = get_time_s(CLOCK_PROCESS_CPUTIME_ID);
    const double wall_s = get_time_s(CLOCK_MONOTONIC);
    struct resource_usage usage = {};
    int repeat_count = 0;

    for (; usage.cpu_s < MAX(job.min_cpu_s, MIN_CPU_S); repeat_count++) {
        if (job.operation == OPERATION_LOAD)
            ws_trace_free(load_trace(job.input_path));
        else if (job.operation == OPERATION_RUN)
            run_request(&request, &usage);
        else
            run_sweep(&request, job.thread_count, nullptr, SWEEP_POINT_COUNT, nullptr);
        usage.cpu_s = get_time_s(CLOCK_PROCESS_CPUTIME_ID) - cpu_s;
    }
    usage.cpu_s /= repeat_count;
    usage.wall_s = (get_time_s(CLOCK_MONOTONIC) - wall_s) / repeat_count;
    return usage;
}

static struct resource_usage measure_cli_runs(struct benchmark_job job)
{
    struct arena *arena = arena_new();
    VEC(const char *) arguments = {};
    struct resource_usage total = {};
    int repeat_count = 0;

    VEC_PUSH(arena, &arguments, WARPSTEP_PROGRAM);
    VEC_PUSH(arena, &arguments, job.operation == OPERATION_RUN ? "run" : "sweep");
    VEC_PUSH(arena, &arguments, job.input_path);
    VEC_PUSH(arena, &arguments,
             job.operation == OPERATION_RUN
                 ? "--blind"
                 : arena_printf(arena, "--sms=1..%d", SWEEP_POINT_COUNT));
    if (job.card_name)
        VEC_PUSH(arena, &arguments, arena_printf(arena, "--card=%s", job.card_name));
    if (job.sm_count)
        VEC_PUSH(arena, &arguments, arena_printf(arena, "--sms=%d", job.sm_count));
    if (job.thread_count)
        VEC_PUSH(arena, &arguments, arena_printf(arena, "--jobs=%d", job.thread_count));
    if (job.is_exact)
        VEC_PUSH(arena, &arguments, "--exact");
    VEC_PUSH(arena, &arguments, nullptr);
    for (; total.cpu_s < MAX(job.min_cpu_s, MIN_CPU_S); repeat_count++) {
        const struct resource_usage run_usage = measure_subprocess(arguments.items, nullptr);

        total.cpu_s += run_usage.cpu_s;
        total.wall_s += run_usage.wall_s;
        total.peak_mb = MAX(total.peak_mb, run_usage.peak_mb);
    }
    total.cpu_s /= repeat_count;
    total.wall_s /= repeat_count;
    arena_free(arena);
    return total;
}

static struct resource_usage wait_for_child(pid_t child, const char *program, const char *input)
{
    struct rusage child_usage;
    int status;

    if (wait4(child, &status, 0, &child_usage) < 0 || status != 0)
        exit_with_error("%s failed on %s", program, input);
    return (struct resource_usage){
        .cpu_s = (double)(child_usage.ru_utime.tv_sec + child_usage.ru_stime.tv_sec) +
                 (double)(child_usage.ru_utime.tv_usec + child_usage.ru_stime.tv_usec) * 1e-6,
        .peak_mb = (double)child_usage.ru_maxrss * 1024 / 1e6,
    };
}

/* A child inherits its parent's peak RSS, so the parent must not load or simulate anything
 * itself. */
struct child_process {
    pid_t pid; /* 0 in the child */
    void *shared_memory;
    size_t shared_bytes;
};

static struct child_process start_child(size_t bytes)
{
    void *shared_memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t pid = shared_memory != MAP_FAILED && fflush(stdout) == 0 ? fork() : -1;

    if (pid < 0)
        exit_with_error("cannot start a process: %s", strerror(errno));
    return (struct child_process){ pid, shared_memory, bytes };
}

/* In the child, exits. In the parent, waits for the child and copies the shared memory to
 * `result`. */
static struct resource_usage join_child(struct child_process child, const char *input, void *result)
{
    if (child.pid == 0)
        _exit(0);

    const struct resource_usage usage = wait_for_child(child.pid, "the library", input);
    memcpy(result, child.shared_memory, child.shared_bytes);
    munmap(child.shared_memory, child.shared_bytes);
    return usage;
}

struct resource_usage measure_job(struct benchmark_job job)
{
    struct resource_usage usage;

    if (job.uses_cli)
        return measure_cli_runs(job);

    const struct child_process child = start_child(sizeof usage);
    if (child.pid == 0)
        *(struct resource_usage *)child.shared_memory = measure_api_calls(job);

    const double peak_mb = join_child(child, job.input_path, &usage).peak_mb;
    usage.peak_mb = peak_mb;
    return usage;
}

void predict_kernel_times(struct benchmark_job job, const int *sm_counts, size_t count,
                          double *kernel_us)
{
    const struct child_process child = start_child(count * sizeof *kernel_us);

    if (child.pid == 0) {
        ws_question request = build_request(job);

        request.blind = true;
        run_sweep(&request, job.thread_count, sm_counts, count, child.shared_memory);
    }
    join_child(child, job.input_path, kernel_us);
}

struct resource_usage measure_subprocess(const char *const *command, const char *directory)
{
    posix_spawn_file_actions_t actions;
    const double wall_s = get_time_s(CLOCK_MONOTONIC);
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);

    const int spawn_errno =
        posix_spawnp(&child, command[0], &actions, nullptr, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (spawn_errno)
        exit_with_error("cannot run %s: %s", command[0], strerror(spawn_errno));

    struct resource_usage usage = wait_for_child(child, command[0], command[2]);
    usage.wall_s = get_time_s(CLOCK_MONOTONIC) - wall_s;
    return usage;
}
