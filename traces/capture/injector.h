/* Runs a program with one of capture's libraries injected, which writes to a records directory. The
 * libraries are found with data_find_component(), and each NVIDIA tool in the first toolkit that
 * has it: $CUDA_HOME, the toolkit whose nvcc is on the PATH, /usr/local/cuda, and the toolkits that
 * warpstep was built with. */
#ifndef TRACES_CAPTURE_INJECTOR_H
#define TRACES_CAPTURE_INJECTOR_H

#include "base/arena.h"
#include "traces/capture/gpu.h"
#include "traces/capture/records/launch_filter.h"

struct injector {
    struct arena *arena;
    const char *const *command;
    int sm_count;     /* 0 for all SMs */
    int device_index; /* the device on which the program is confined to sm_count SMs */
    const char *records_directory;
    const char *temporary_directory; /* also the records_directory, unless the records are kept */
};

/* Fails on a machine with no NVIDIA driver. records_directory is created to keep the records,
 * unless it is NULL. The caller must call injector_close() even after a failure; interrupts are
 * deferred until then. */
bool injector_open(struct injector *injector, struct arena *arena, const char *const *command,
                   int sm_count, const struct launch_filter *filter, const char *records_directory,
                   struct error *err);
void injector_close(struct injector *injector);

/* The timing run. The program inherits stdout and reads stdin, which is saved for later runs. */
bool injector_run_timing(struct injector *injector, struct error *err);

/* Deletes the records and repeats the timing run, with the saved input and redirected output. */
bool injector_rerun_timing(struct injector *injector, struct error *err);

/* A host run, with the saved input and redirected output. */
bool injector_run_host_timing(struct injector *injector, struct error *err);

/* A path run, with the saved input and redirected output. */
bool injector_run_paths(struct injector *injector, int run_number, struct error *err);

/* An anchor run on sm_count SMs, or on all if it is 0, with the saved input and redirected output.
 * `directory` receives its records, and exists only once the program has succeeded. */
bool injector_run_anchor(const struct injector *injector, int sm_count,
                         const struct launch_filter *filter, const char *directory,
                         struct error *err);

/* A standalone timing run, with no input and redirected output, that ends with the probe kernel. */
bool injector_run_measurement(struct injector *injector, struct error *err);

/* Returns "LD_LIBRARY_PATH=..." for a warpstep component that links CUPTI; NULL without CUPTI. */
const char *injector_prepare_cupti_path(struct injector *injector, struct error *err);

/* Returns the path of nvdisasm, or NULL if any tool or library of a path run is missing. */
const char *injector_check_path_tools(struct injector *injector, struct error *err);

#endif
