#include "traces/capture/injector.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/data_directory.h"
#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/os/process.h"
#include "traces/capture/records/timing_run.h"
#include "warpstep_layout.h"

/* An injected library, the NVIDIA library that it depends on, and that library's package. */
struct injection_library {
    const char *file_name, *dependency, *package;
};

static const struct injection_library timing_library = { "libwarpstep-timing.so", WARPSTEP_CUPTI,
                                                         "cuda-cupti" };
static const struct injection_library paths_library = { "libwarpstep-paths.so",
                                                        "libsanitizer-public.so",
                                                        "cuda-sanitizer-api" };

static const char *resolve_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];

    return realpath(path, resolved) ? arena_strdup(arena, resolved) : nullptr;
}

static const char *find_toolkit_on_path(struct arena *arena)
{
    const char *variable = getenv("PATH");
    char *directories = arena_strdup(arena, variable ? variable : "");

    for (const char *directory; (directory = strsep(&directories, ":"));) {
        const char *nvcc = resolve_path(arena, arena_printf(arena, "%s/nvcc", directory));

        if (nvcc)
            return arena_printf(arena, "%s..", file_get_directory(arena, nvcc));
    }
    return nullptr;
}

/* Lists the files that match `pattern` in every toolkit, in search order. */
static void search_toolkits(struct arena *arena, const char *pattern, name_list *found)
{
    static const char *const subdirectories[] = { "bin",
                                                  "lib64",
                                                  "lib",
                                                  "extras/CUPTI/lib64",
                                                  "compute-sanitizer",
                                                  "lib/x86_64-linux-gnu",
                                                  "lib/nvidia-cuda-toolkit/compute-sanitizer" };
    const char *const roots[] = { getenv("CUDA_HOME"), find_toolkit_on_path(arena),
                                  "/usr/local/cuda", WARPSTEP_CUDA_ROOT, WARPSTEP_CUDA_TOOLS };

    for (size_t root = 0; root < COUNT_OF(roots); root++)
        for (size_t subdirectory = 0;
             roots[root] && *roots[root] && subdirectory < COUNT_OF(subdirectories);
             subdirectory++) {
            glob_t matches;

            if (glob(arena_printf(arena, "%s/%s/%s", roots[root], subdirectories[subdirectory],
                                  pattern),
                     0, nullptr, &matches) != 0)
                continue;
            for (size_t i = 0; i < matches.gl_pathc; i++)
                VEC_PUSH(arena, found, arena_strdup(arena, matches.gl_pathv[i]));
            globfree(&matches);
        }
}

static bool report_missing_tool(const char *file_name, const char *package, struct error *err)
{
    return error_set(err,
                     "cannot find %s in a CUDA Toolkit; set CUDA_HOME to a full one of "
                     "version " WARPSTEP_CUDA_MAJOR
                     ", which this warpstep was built for, or install %s",
                     file_name, package);
}

/* Symlinks the NVIDIA dependency into the temporary directory, which is added to the program's
 * library path. Adding the toolkit's directory instead could change which other libraries the
 * program loads. Returns the path of the injected library. */
static const char *prepare_injection(const struct injector *injector,
                                     const struct injection_library *injection, struct error *err)
{
    struct arena *arena = injector->arena;
    const char *library = data_find_component(arena, injection->file_name, err);
    name_list dependencies = {};

    if (!library) {
        const struct error original_error = *err;

        error_set(err,
                  "%s: warpstep was built without a CUDA Toolkit that has nvcc and %s. "
                  "Install them, and run ./bootstrap demo or build again",
                  original_error.message, injection->package);
        return nullptr;
    }
    search_toolkits(arena, injection->dependency, &dependencies);
    VEC_FOR_EACH (dependency, &dependencies) {
        const char *target = resolve_path(arena, *dependency);

        if (target &&
            symlink(target, arena_printf(arena, "%s%s", injector->temporary_directory,
                                         strrchr(*dependency, '/'))) != 0 &&
            errno != EEXIST) {
            error_set(err, "%s: %s", injector->temporary_directory, strerror(errno));
            return nullptr;
        }
    }
    return dependencies.count || report_missing_tool(injection->dependency, injection->package, err)
               ? library
               : nullptr;
}

static const char *format_library_path_variable(const struct injector *injector)
{
    const char *paths = getenv("LD_LIBRARY_PATH");

    return arena_printf(injector->arena, "LD_LIBRARY_PATH=%s%s%s", paths ? paths : "",
                        paths && *paths ? ":" : "", injector->temporary_directory);
}

const char *injector_prepare_cupti_path(struct injector *injector, struct error *err)
{
    return prepare_injection(injector, &timing_library, err)
               ? format_library_path_variable(injector)
               : nullptr;
}

const char *injector_check_path_tools(struct injector *injector, struct error *err)
{
    name_list found = {};

    search_toolkits(injector->arena, "nvdisasm", &found);
    if (!prepare_injection(injector, &paths_library, err) ||
        (!found.count && !report_missing_tool("nvdisasm", "cuda-nvdisasm", err)))
        return nullptr;
    return found.items[0];
}

static bool create_directory(const char *path, struct error *err)
{
    return mkdir(path, 0777) == 0 ||
           error_set(err, "cannot create the new directory %s: %s", path, strerror(errno));
}

bool injector_open(struct injector *injector, struct arena *arena, const char *const *command,
                   int sm_count, const struct launch_filter *filter, const char *records_directory,
                   struct error *err)
{
    const char *temporary_root = getenv("TMPDIR");
    char *path_template = arena_printf(arena, "%s/warpstep-XXXXXX",
                                       temporary_root && *temporary_root ? temporary_root : "/tmp");

    *injector = (struct injector){ .arena = arena,
                                   .command = command,
                                   .sm_count = sm_count,
                                   .device_index = MAX(filter->device_index_plus_one - 1, 0) };
    if (!gpu_has_driver(err))
        return false;
    interrupt_hold();
    injector->temporary_directory =
        mkdtemp(path_template) ? resolve_path(arena, path_template) : nullptr;
    if (!injector->temporary_directory) {
        interrupt_release();
        return error_set(err, "cannot create a temporary directory from the template %s: %s",
                         path_template, strerror(errno));
    }
    if (records_directory && !create_directory(records_directory, err))
        return false;
    injector->records_directory =
        records_directory ? resolve_path(arena, records_directory) : injector->temporary_directory;
    return launch_filter_write(injector->records_directory, filter, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

void injector_close(struct injector *injector)
{
    if (!injector->temporary_directory)
        return;
    nftw(injector->temporary_directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    injector->temporary_directory = nullptr;
    interrupt_release();
}

enum injected_run_kind {
    RUN_TIMING,
    RUN_TIMING_AGAIN,
    RUN_HOST,
    RUN_PATHS,
    RUN_ANCHOR,
    RUN_MEASURE
};

/* The redirected output may explain why the program failed. */
static bool append_output_tail(struct arena *arena, const char *path, struct error *err)
{
    enum { TAIL_BYTES = 300, MAX_READ_BYTES = 1 << 26 };
    const struct error original_error = *err;
    const char *output = file_read_tail(arena, path, MAX_READ_BYTES, TAIL_BYTES);

    return *output && error_set(err, "%s; its output ended: %s", original_error.message, output);
}

/* XLA's autotuner also decides how operations are fused, so two runs may share no kernel. With a
 * cache, later runs load what the first run compiled. Triton and PyTorch cache by default. */
static void add_compilation_cache(const struct injector *injector, name_list *environment)
{
    struct arena *arena = injector->arena;

    if (getenv("JAX_COMPILATION_CACHE_DIR"))
        return;
    VEC_PUSH(arena, environment,
             arena_printf(arena, "JAX_COMPILATION_CACHE_DIR=%s/jax-cache",
                          injector->temporary_directory));
    VEC_PUSH(arena, environment, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0");
    VEC_PUSH(arena, environment, "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES=-1");
}

static bool run_injected_program(struct injector *injector, enum injected_run_kind kind,
                                 int run_number, struct error *err)
{
    struct arena *arena = injector->arena;
    const char *library =
        prepare_injection(injector, kind == RUN_PATHS ? &paths_library : &timing_library, err);

    if (!library)
        return false;

    name_list environment = {};
    const char *const common_variables[] = {
        arena_printf(arena, "CUDA_INJECTION64_PATH=%s", library),
        format_library_path_variable(injector),
        arena_printf(arena, ENV_RECORDS "=%s", injector->records_directory),
        arena_printf(arena, ENV_RUN "=%d", run_number),
        arena_printf(arena, ENV_MEASURE "=%d", kind == RUN_ANCHOR || kind == RUN_MEASURE),
        arena_printf(arena, ENV_HOST_RUN "=%d", kind == RUN_HOST),
        arena_printf(arena, ENV_SMS "=%d", injector->sm_count),
        arena_printf(arena, ENV_DEVICE "=%d", injector->device_index),
    };
    for (size_t i = 0; i < COUNT_OF(common_variables); i++)
        VEC_PUSH(arena, &environment, common_variables[i]);
    if (kind != RUN_PATHS && kind != RUN_HOST)
        VEC_PUSH(arena, &environment, arena_printf(arena, "NVTX_INJECTION64_PATH=%s", library));
    if (kind != RUN_MEASURE)
        add_compilation_cache(injector, &environment);
    VEC_PUSH(arena, &environment, nullptr);

    const struct process_options process = {
        .command = injector->command,
        .environment = environment.items,
        .stdin_path = kind == RUN_MEASURE
                          ? nullptr
                          : arena_printf(arena, "%s/input", injector->temporary_directory),
        .copies_stdin = kind == RUN_TIMING,
        .stdout_path = kind == RUN_TIMING
                           ? nullptr
                           : arena_printf(arena, "%s/output", injector->temporary_directory),
        .merges_stderr = kind != RUN_TIMING,
    };
    return process_run(&process, err) ||
           (process.stdout_path && append_output_tail(arena, process.stdout_path, err));
}

/* Prefixes `err` with the first failure that any process recorded. Returns false. */
static bool prepend_recorded_failure(const struct injector *injector, const char *prefix,
                                     struct error *err)
{
    struct error failure;
    const char *path;

    for (size_t process = 0;
         (path = find_record_file(injector->arena, injector->records_directory, prefix, process));
         process++)
        if (record_file_find_failure(injector->arena, path, &failure))
            return error_prefix(err, "%s", failure.message);
    return false;
}

static bool run_with_timing_library(struct injector *injector, enum injected_run_kind kind,
                                    struct error *err)
{
    if (!run_injected_program(injector, kind, 0, err))
        return prepend_recorded_failure(injector, "timing", err);
    if (find_record_file(injector->arena, injector->records_directory, "timing", 0))
        return true;
    return error_set(
        err,
        "%s launched no kernel: it never started CUDA, or the driver could not load %s into it",
        injector->command[0], timing_library.file_name);
}

bool injector_run_timing(struct injector *injector, struct error *err)
{
    return run_with_timing_library(injector, RUN_TIMING, err);
}

bool injector_rerun_timing(struct injector *injector, struct error *err)
{
    static const char *const patterns[] = { "timing-*.rec", "plan-*.rec", "paths-*.rec", "*.cubin",
                                            "*.sass" };
    DIR *directory = opendir(injector->records_directory);

    if (!directory)
        return error_set(err, "%s: %s", injector->records_directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(directory));)
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            if (fnmatch(patterns[i], entry->d_name, 0) == 0)
                unlink(arena_printf(injector->arena, "%s/%s", injector->records_directory,
                                    entry->d_name));
    closedir(directory);
    return run_with_timing_library(injector, RUN_TIMING_AGAIN, err);
}

bool injector_run_host_timing(struct injector *injector, struct error *err)
{
    return run_injected_program(injector, RUN_HOST, 0, err) ||
           prepend_recorded_failure(injector, "host", err);
}

bool injector_run_anchor(const struct injector *injector, int sm_count,
                         const struct launch_filter *filter, const char *directory,
                         struct error *err)
{
    struct injector anchor = *injector;

    anchor.sm_count = sm_count;
    anchor.records_directory = arena_printf(injector->arena, "%s.incomplete", directory);
    return create_directory(anchor.records_directory, err) &&
           launch_filter_write(anchor.records_directory, filter, err) &&
           run_with_timing_library(&anchor, RUN_ANCHOR, err) &&
           (rename(anchor.records_directory, directory) == 0 ||
            error_set(err, "%s: %s", directory, strerror(errno)));
}

bool injector_run_measurement(struct injector *injector, struct error *err)
{
    return run_with_timing_library(injector, RUN_MEASURE, err);
}

bool injector_run_paths(struct injector *injector, int run_number, struct error *err)
{
    if (run_injected_program(injector, RUN_PATHS, run_number, err))
        return true;
    prepend_recorded_failure(injector, arena_printf(injector->arena, "paths-%d", run_number), err);
    return error_prefix(err, "with its kernels patched");
}
