#include "traces/capture/inject/host_run.h"

#include <time.h>

#include "traces/capture/inject/activities.h"

struct host_run_call {
    struct call_record record;
    uint32_t thread_id;
};

static struct {
    pthread_mutex_t lock;
    struct arena *arena;
    VEC(struct host_run_call) calls;
    uint8_t runtime_kinds[CUPTI_RUNTIME_TRACE_CBID_SIZE],
        driver_kinds[CUPTI_DRIVER_TRACE_CBID_SIZE];
} host_run = { .lock = PTHREAD_MUTEX_INITIALIZER }; /* NOLINT: atexit() takes no context */

void host_run_initialize(void)
{
    host_run.arena = arena_new();
    for (CUpti_CallbackId id = 0; id < CUPTI_RUNTIME_TRACE_CBID_SIZE; id++)
        host_run.runtime_kinds[id] =
            call_classify_name(activities_get_call_name(CUPTI_CB_DOMAIN_RUNTIME_API, id));
    for (CUpti_CallbackId id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        host_run.driver_kinds[id] =
            call_classify_name(activities_get_call_name(CUPTI_CB_DOMAIN_DRIVER_API, id));
}

static enum call_kind get_call_kind(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        return id < CUPTI_RUNTIME_TRACE_CBID_SIZE ? host_run.runtime_kinds[id] : CALL_UNTRACED;
    return id < CUPTI_DRIVER_TRACE_CBID_SIZE ? host_run.driver_kinds[id] : CALL_UNTRACED;
}

static uint64_t read_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* As in CUPTI's activity records, a driver call nested in a runtime call is not recorded
 * separately. */
void host_run_record_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const CUpti_CallbackData *call)
{
    static thread_local int depth;
    static thread_local uint64_t start_ns;
    enum call_kind kind = get_call_kind(domain, id);

    if (kind == CALL_UNTRACED)
        return;
    if (call->callbackSite == CUPTI_API_ENTER) {
        start_ns = depth++ ? start_ns : read_clock_ns();
        return;
    }
    if (depth == 0 || --depth > 0)
        return;
    if (kind == CALL_QUERY && *(const CUresult *)call->functionReturnValue == CUDA_ERROR_NOT_READY)
        kind = CALL_PENDING_QUERY;
    pthread_mutex_lock(&host_run.lock);
    VEC_PUSH(host_run.arena, &host_run.calls,
             (struct host_run_call){ { start_ns, read_clock_ns(), 0, kind },
                                     activities_get_thread_id() });
    pthread_mutex_unlock(&host_run.lock);
}

void host_run_write_calls(FILE *file)
{
    pthread_mutex_lock(&host_run.lock);
    VEC_FOR_EACH (call, &host_run.calls)
        activities_write_interval(file, call->record.kind, call->thread_id, call->record.start_ns,
                                  call->record.end_ns);
    pthread_mutex_unlock(&host_run.lock);
}
