/* The per-process state that both injected libraries need: the record file, and confinement to
 * fewer SMs with a green context. */
#ifndef TRACES_CAPTURE_INJECT_SESSION_H
#define TRACES_CAPTURE_INJECT_SESSION_H

#include <cuda.h>
#include <pthread.h>

#include "traces/capture/records/record_file.h"

/* The entry points that the driver and NVTX look up. Only the timing library defines the second. */
[[gnu::visibility("default")]] int InitializeInjection(void);
[[gnu::visibility("default")]] int InitializeInjectionNvtx2(void *export_table);

struct injection_session {
    const char *records_directory;
    int process_index; /* among the program's processes */
    int pid;
    FILE *file;

    pthread_mutex_t confinement_lock;
    CUdevice device;
    int requested_sm_count, granted_sm_count;
    CUcontext green_context;
};

/* Creates the first unused file PREFIX-P.rec. Returns false if capture did not start this
 * process. */
bool session_open(struct injection_session *session, const char *prefix);

/* False in a forked child, which shares the record file but must not write to it. */
bool session_is_owned_by_process(const struct injection_session *session);
void session_close(struct injection_session *session);

/* Records a failure, which makes the capture fail with this message. The program continues. */
[[gnu::format(printf, 2, 3)]]
void session_report_failure(struct injection_session *session, const char *format, ...);

/* Makes the program's context current, or an equivalent one if that context was destroyed. */
CUresult session_enter_context(struct injection_session *session);

/* Must be called on entry to and exit from each CUDA call. Keeps a green context of
 * requested_sm_count SMs current. Returns false for the nested calls that this function makes. */
bool session_confine_call(struct injection_session *session, const char *function_name,
                          const void *parameters, bool is_entering);

/* False for a call that need not be passed to session_confine_call(). */
bool session_needs_call(const char *function_name);

/* Whether this thread is inside a runtime call that was passed to session_confine_call(). */
bool session_is_in_runtime_call(void);

#endif
