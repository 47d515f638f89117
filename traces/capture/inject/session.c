#include "traces/capture/inject/session.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

bool session_open(struct injection_session *session, const char *prefix)
{
    const char *records_directory = getenv(ENV_RECORDS);
    const char *sm_count = getenv(ENV_SMS);
    const char *device = getenv(ENV_DEVICE);

    *session = (struct injection_session){
        .records_directory = records_directory ? strdup(records_directory) : nullptr,
        .pid = getpid(),
        .confinement_lock = PTHREAD_MUTEX_INITIALIZER,
        .device = device ? (CUdevice)strtol(device, nullptr, 10) : 0,
        .requested_sm_count = sm_count ? (int)strtol(sm_count, nullptr, 10) : 0
    };
    for (; session->records_directory && session->process_index < MAX_PROCESSES;
         session->process_index++) {
        char path[PATH_MAX];

        (void)snprintf(path, sizeof path, "%s/%s-%d.rec", session->records_directory, prefix,
                       session->process_index);
        session->file = fopen(path, "wxe");
        if (session->file || errno != EEXIST)
            break;
    }
    /* Unbuffered, so that a forked child inherits no pending output. */
    if (!session->file || setvbuf(session->file, nullptr, _IONBF, 0) != 0)
        return false;

    const struct process_record process = { session->process_index, session->pid };
    WRITE_RECORD(session->file, RECORD_PROCESS, OBJECT_SPAN(process),
                 span_from_string(program_invocation_short_name));
    return true;
}

bool session_is_owned_by_process(const struct injection_session *session)
{
    return session->file && session->pid == getpid();
}

void session_close(struct injection_session *session)
{
    if (session_is_owned_by_process(session) && !ferror(session->file))
        record_file_write(session->file, RECORD_FINISHED, nullptr, 0);
}

void session_report_failure(struct injection_session *session, const char *format, ...)
{
    char message[ERROR_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (session_is_owned_by_process(session))
        WRITE_RECORD(session->file, RECORD_FAILURE, span_from_string(message));
}

#if CUDA_VERSION >= 12040
#if CUDA_VERSION < 12060 /* the driver may support the flag although the header lacks it */
#define CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING 1
#endif

/* The default split supports clusters but has a coarse granularity. Other SM counts fall back to a
 * split that ignores co-scheduling. */
static CUresult split_sms(const CUdevResource *device_resource, unsigned requested_count,
                          CUdevResource *partition)
{
    unsigned group_count = 1;
    const CUresult result = cuDevSmResourceSplitByCount(partition, &group_count, device_resource,
                                                        nullptr, 0, requested_count);

    if (result == CUDA_SUCCESS && group_count == 1 && partition->sm.smCount == requested_count)
        return result;
    group_count = 1;
    return cuDevSmResourceSplitByCount(partition, &group_count, device_resource, nullptr,
                                       CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING,
                                       requested_count);
}

static void create_green_context(struct injection_session *session)
{
    const unsigned requested_count = (unsigned)session->requested_sm_count;
    CUdevResource device_resource = {};
    CUdevResource partition = {};
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext primary;
    CUresult result = cuDevicePrimaryCtxRetain(&primary, session->device);

    result =
        result ? result
               : cuDeviceGetDevResource(session->device, &device_resource, CU_DEV_RESOURCE_TYPE_SM);
    if (!result && requested_count >= device_resource.sm.smCount) {
        if (requested_count > device_resource.sm.smCount)
            session_report_failure(session, "cannot confine the program to %u SMs: the card has %u",
                                   requested_count, device_resource.sm.smCount);
        session->requested_sm_count = 0;
        return;
    }
    result = result ? result : split_sms(&device_resource, requested_count, &partition);
    result = result ? result : cuDevResourceGenerateDesc(&description, &partition, 1);
    result = result ? result
                    : cuGreenCtxCreate(&green, description, session->device,
                                       CU_GREEN_CTX_DEFAULT_STREAM);
    result = result ? result : cuCtxFromGreenCtx(&session->green_context, green);
    session->granted_sm_count = (int)partition.sm.smCount;
    if (result) {
        const char *reason = "unknown error";

        cuGetErrorString(result, &reason);
        session_report_failure(session,
                               "cannot confine the program to %u SMs with a green context: %s",
                               requested_count, reason);
        session->requested_sm_count = 0;
    }
}
#else
static void create_green_context(struct injection_session *session)
{
    session_report_failure(session, "confining a program needs a build with CUDA 12.4 or later");
    session->requested_sm_count = 0;
}
#endif

CUresult session_enter_context(struct injection_session *session)
{
    CUcontext context = nullptr;

    if (session->requested_sm_count && !session->green_context)
        create_green_context(session);
    if (session->green_context)
        return cuCtxSetCurrent(session->green_context);
    if (cuCtxGetCurrent(&context) == CUDA_SUCCESS && context && cuCtxSynchronize() == CUDA_SUCCESS)
        return CUDA_SUCCESS;

    const CUresult result = cuDevicePrimaryCtxRetain(&context, session->device);
    return result ? result : cuCtxSetCurrent(context);
}

/* Work on other devices is not confined. A thread with no context is on device 0. */
static bool is_on_confined_device(const struct injection_session *session)
{
    CUdevice device;

    return (cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : 0) == session->device;
}

static thread_local int runtime_depth; /* NOLINT: the callbacks have no per-thread context */

bool session_is_in_runtime_call(void)
{
    return runtime_depth > 0;
}

static bool is_runtime_call(const char *function_name)
{
    return text_starts_with(function_name + strspn(function_name, "_"), "cuda");
}

/* A program that uses only the driver is confined once it makes a context current. */
static bool selects_context(const char *function_name)
{
    return text_starts_with(function_name, "cuCtxSetCurrent") ||
           text_starts_with(function_name, "cuCtxCreate") ||
           text_starts_with(function_name, "cuCtxPushCurrent");
}

static bool retains_primary_context(const char *function_name)
{
    return text_starts_with(function_name, "cuDevicePrimaryCtxRetain");
}

bool session_needs_call(const char *function_name)
{
    if (!is_runtime_call(function_name))
        return selects_context(function_name) || retains_primary_context(function_name);
    return !text_starts_with(function_name, "cudaGetDevice_") &&
           !text_starts_with(function_name, "cudaGetLastError") &&
           !text_starts_with(function_name, "cudaPeekAtLastError");
}

/* A program may require the current context to be the primary context, as Numba does, so the green
 * context is returned as the primary context. This is safe because cuDevicePrimaryCtxRelease()
 * takes a device, not a handle. */
static void substitute_primary_context(struct injection_session *session, const void *parameters)
{
    const struct {
        CUcontext *context;
        CUdevice device;
    } *call = parameters;

    if (call->device != session->device || !call->context)
        return;
    if (!session->green_context)
        create_green_context(session);
    if (session->green_context)
        *call->context = session->green_context;
}

bool session_confine_call(struct injection_session *session, const char *function_name,
                          const void *parameters, bool is_entering)
{
    static thread_local bool is_reentrant;
    const bool is_runtime = is_runtime_call(function_name);

    if (is_reentrant)
        return false;
    runtime_depth += is_runtime ? (is_entering ? 1 : -(runtime_depth > 0)) : 0;

    /* cudaSetDevice() makes the primary context current, and a driver call may come next. */
    const bool needs_confinement =
        is_runtime ? is_entering || text_starts_with(function_name, "cudaSetDevice")
                   : !is_entering && runtime_depth == 0 && session_needs_call(function_name);
    if (!session->requested_sm_count || !needs_confinement)
        return true;

    is_reentrant = true;
    pthread_mutex_lock(&session->confinement_lock);
    if (text_starts_with(function_name, "cudaDeviceReset") ||
        text_starts_with(function_name, "cudaThreadExit")) {
        cuCtxSynchronize();
        cuCtxSetCurrent(nullptr);
        session->green_context = nullptr;
    } else if (retains_primary_context(function_name)) {
        substitute_primary_context(session, parameters);
    } else if (is_on_confined_device(session)) {
        session_enter_context(session);
    }
    pthread_mutex_unlock(&session->confinement_lock);
    is_reentrant = false;
    return true;
}
