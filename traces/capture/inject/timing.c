/* The library injected in timing runs. It writes CUPTI's activity records and each loaded module to
 * the records directory, and does not modify the program. */
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/inject/activities.h"
#include "traces/capture/inject/host_run.h"
#include "traces/capture/records/cubin.h"

enum { BUFFER_BYTES = 1 << 20, MAX_CONTEXTS = 256 };

/* The CUPTI of CUDA 12.4 lacks these functions. */
/* NOLINTBEGIN(readability-redundant-declaration) */
[[gnu::weak]] CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t enable);
[[gnu::weak]] CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable);
/* NOLINTEND(readability-redundant-declaration) */

static const CUpti_ActivityKind activity_kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_CONTEXT,
    CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
    CUPTI_ACTIVITY_KIND_CUDA_EVENT,
    CUPTI_ACTIVITY_KIND_STREAM,
    CUPTI_ACTIVITY_KIND_MARKER,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMORY2,
    CUPTI_ACTIVITY_KIND_OVERHEAD,
};

extern const char device_image[];

static struct injection_session session;   /* NOLINT: CUPTI's buffer callbacks take no context */
static bool is_host_run;                   /* NOLINT: likewise */
static atomic_uint completed_buffer_count; /* NOLINT: likewise */
static _Atomic(CUcontext) live_contexts[MAX_CONTEXTS]; /* NOLINT: likewise */

static void CUPTIAPI allocate_activity_buffer(uint8_t **buffer, size_t *bytes,
                                              size_t *max_record_count)
{
    *buffer = malloc(BUFFER_BYTES);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_record_count = 0;
}

/* Converts the buffer's records in memory, so that they take a single write. */
static void CUPTIAPI consume_activity_buffer(CUcontext context, uint32_t stream, uint8_t *buffer,
                                             [[maybe_unused]] size_t bytes, size_t used_bytes)
{
    char *converted = nullptr;
    size_t converted_bytes = 0;
    size_t dropped_count = 0;
    FILE *memory_stream = open_memstream(&converted, &converted_bytes);

    completed_buffer_count++;
    if (memory_stream)
        activities_write_buffer(&session, memory_stream, buffer, used_bytes);
    cuptiActivityGetNumDroppedRecords(context, stream, &dropped_count);
    if (!memory_stream || fclose(memory_stream) != 0 || dropped_count)
        session_report_failure(&session, "CUPTI dropped records; the host may be short of memory");
    else if (session_is_owned_by_process(&session))
        (void)fwrite(converted, 1, converted_bytes, session.file);
    free(converted);
    free(buffer);
}

static void write_device(CUcontext context)
{
    static const struct {
        CUdevice_attribute attribute;
        size_t offset;
    } fields[] = {
#define FIELD(attribute, field)                                                                    \
    { CU_DEVICE_ATTRIBUTE_##attribute, offsetof(struct device_record, field) }
        FIELD(COMPUTE_CAPABILITY_MAJOR, major),
        FIELD(COMPUTE_CAPABILITY_MINOR, minor),
        FIELD(MULTIPROCESSOR_COUNT, sm_count),
        FIELD(CLOCK_RATE, clock_khz),
        FIELD(MEMORY_CLOCK_RATE, memory_clock_khz),
        FIELD(GLOBAL_MEMORY_BUS_WIDTH, memory_bus_bits),
        FIELD(L2_CACHE_SIZE, l2_bytes),
        FIELD(MAX_THREADS_PER_MULTIPROCESSOR, threads_per_sm),
        FIELD(MAX_BLOCKS_PER_MULTIPROCESSOR, blocks_per_sm),
        FIELD(MAX_REGISTERS_PER_MULTIPROCESSOR, registers_per_sm),
        FIELD(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, shared_bytes_per_sm),
        FIELD(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, shared_bytes_per_block),
        FIELD(RESERVED_SHARED_MEMORY_PER_BLOCK, reserved_shared_bytes),
    };
    struct device_record record = {};
    uint32_t device = 0;
    size_t memory_bytes = 0;

    cuptiGetDeviceId(context, &device);
    cuDeviceGetName(record.name, sizeof record.name - 1, (CUdevice)device);
    cuDriverGetVersion(&record.driver_version);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        cuDeviceGetAttribute((int *)((char *)&record + fields[i].offset), fields[i].attribute,
                             (CUdevice)device);
    record.ordinal = (int32_t)device;
    WRITE_RECORD(session.file, RECORD_DEVICE, OBJECT_SPAN(record));
    cuDeviceTotalMem(&memory_bytes, (CUdevice)device);
    WRITE_RECORD(session.file, RECORD_DEVICE_MEMORY,
                 OBJECT_SPAN(((struct device_memory_record){ device, memory_bytes })));
}

/* NULL marks a free slot: a NULL old_context adds, and a NULL new_context removes. */
static void replace_live_context(CUcontext old_context, CUcontext new_context)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++)
        if (atomic_compare_exchange_strong(&live_contexts[i], &(CUcontext){ old_context },
                                           new_context))
            return;
}

static void add_context(CUcontext context)
{
    write_device(context);
    replace_live_context(nullptr, context);
}

/* Waits for the kernels that the program did not synchronize with, in every context. */
static void synchronize_contexts(void)
{
    for (size_t i = 0; i < MAX_CONTEXTS; i++) {
        CUcontext context = live_contexts[i];

        if (context && cuCtxPushCurrent(context) == CUDA_SUCCESS) {
            cuCtxSynchronize();
            cuCtxPopCurrent(&context);
        }
    }
    if (session.green_context)
        cuCtxSetCurrent(session.green_context);
    cuCtxSynchronize();
}

static void save_module(struct byte_span cubin)
{
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s/%016" PRIx64 ".cubin", session.records_directory,
                   hash_bytes(0, cubin.data, cubin.size));

    /* An existing file has the same hash, and so the same contents. */
    FILE *file = fopen(path, "wxe");
    if (file && (fwrite(cubin.data, 1, cubin.size, file) != cubin.size) + (fclose(file) != 0))
        session_report_failure(&session, "cannot write %s; the disk may be full", path);
}

static void write_launching_kernels(struct byte_span image)
{
    struct arena *arena = arena_new();
    const struct cubin cubin = cubin_parse(arena, image);
    const size_t symbol_count = cubin_uses_device_launch(&cubin) ? cubin.symbols.count : 0;

    for (size_t i = 0; i < symbol_count; i++)
        if (cubin.symbols.items[i].is_function && cubin_function_uses_device_launch(&cubin, i))
            WRITE_RECORD(session.file, RECORD_LAUNCHING_KERNEL,
                         span_from_string(cubin.symbols.items[i].name));
    arena_free(arena);
}

static bool is_flag_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value == '1';
}

static void add_module(const CUpti_ModuleResourceData *module)
{
    const struct byte_span cubin = { module->pCubin, module->cubinSize };
    uint64_t start_ns = 0;
    uint64_t end_ns = 0;

    cuptiGetTimestamp(&start_ns);
    write_launching_kernels(cubin);
    if (!is_flag_set(ENV_MEASURE))
        save_module(cubin);
    cuptiGetTimestamp(&end_ns);
    activities_write_interval(session.file, CALL_PROFILING_OVERHEAD, activities_get_thread_id(),
                              start_ns, end_ns);
}

static bool is_graph_launch(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return domain == CUPTI_CB_DOMAIN_DRIVER_API &&
           (id == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch ||
            id == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz);
}

static void write_graph_launch(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuGraphLaunch_params *parameters = call->functionParams;
    struct graph_launch_record record = { .correlation_id = call->correlationId };

    cuptiGetTimestamp(&record.timestamp_ns);
    cuptiGetStreamIdEx(call->context, parameters->hStream,
                       id == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, &record.stream_id);
    WRITE_RECORD(session.file, RECORD_GRAPH_LAUNCH, OBJECT_SPAN(record));
}

static void write_node_pair(bool is_clone, const CUpti_GraphData *graph)
{
    struct graph_node_pair pair;

    if (cuptiGetGraphNodeId(is_clone ? graph->originalNode : graph->dependency, &pair.source_id) ==
            CUPTI_SUCCESS &&
        cuptiGetGraphNodeId(graph->node, &pair.target_id) == CUPTI_SUCCESS)
        WRITE_RECORD(session.file, is_clone ? RECORD_GRAPH_CLONE : RECORD_GRAPH_EDGE,
                     OBJECT_SPAN(pair));
}

static void handle_api_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const CUpti_CallbackData *call)
{
    const bool is_entering = call->callbackSite == CUPTI_API_ENTER;

    if (session.requested_sm_count &&
        !session_confine_call(&session, call->functionName, call->functionParams, is_entering))
        return;
    if (is_host_run)
        host_run_record_call(domain, id, call);
    else if (is_entering && is_graph_launch(domain, id))
        write_graph_launch(id, call);
}

static void CUPTIAPI dispatch_callback([[maybe_unused]] void *userdata, CUpti_CallbackDomain domain,
                                       CUpti_CallbackId id, const void *data)
{
    const CUpti_ResourceData *resource = data;

    if (domain != CUPTI_CB_DOMAIN_RESOURCE)
        handle_api_callback(domain, id, data);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        add_context(resource->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        replace_live_context(resource->context, nullptr);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        add_module(resource->resourceDescriptor);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED ||
             id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED)
        write_node_pair(id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, resource->resourceDescriptor);
}

static void probe_device(void)
{
    struct probe_record probe = {};
    CUdeviceptr memory;
    CUmodule module;
    CUfunction function;
    CUresult result = session_enter_context(&session);

    result = result ? result : cuModuleLoadData(&module, device_image);
    result = result ? result : cuModuleGetFunction(&function, module, "warpstep_probe");
    result = result ? result : cuMemAlloc(&memory, sizeof probe);
    result = result ? result : cuMemcpyHtoD(memory, &probe, sizeof probe);
    result = result ? result
                    : cuLaunchKernel(function, PROBE_BLOCK_COUNT, 1, 1, 1, 1, 1, 0, nullptr,
                                     (void *[]){ &memory }, nullptr);
    result = result ? result : cuMemcpyDtoH(&probe, memory, sizeof probe);
    if (result)
        session_report_failure(&session, "cannot see which SMs the program ran on: CUDA error %d",
                               result);
    WRITE_RECORD(session.file, RECORD_PROBE, OBJECT_SPAN(probe));
}

/* CUPTI supports one client, so a profiler in the program redirects or disables the records. */
static bool is_receiving_records(void)
{
    const unsigned previous_count = completed_buffer_count;
    int version;

    cuDriverGetVersion(&version);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return completed_buffer_count > previous_count;
}

static void finish_timing_run(void)
{
    if (!session_is_owned_by_process(&session))
        return;
    synchronize_contexts();
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    if (!is_receiving_records())
        session_report_failure(&session,
                               "the program's own profiler took CUPTI over, which serves only one "
                               "at a time; turn it off, and mark the part with an NVTX range");
    for (size_t i = 0; i < COUNT_OF(activity_kinds); i++)
        cuptiActivityDisable(activity_kinds[i]);
    if (is_flag_set(ENV_MEASURE))
        probe_device();
    if (session.granted_sm_count)
        WRITE_RECORD(session.file, RECORD_GRANTED_SMS, OBJECT_SPAN(session.granted_sm_count));
    session_close(&session);
}

static void finish_host_run(void)
{
    if (session_is_owned_by_process(&session))
        host_run_write_calls(session.file);
    session_close(&session);
}

struct traced_api {
    CUpti_CallbackDomain domain;
    CUpti_ActivityKind activity_kind;
    CUpti_CallbackId id_count;
    CUptiResult (*enable_activity)(CUpti_CallbackId id, uint8_t enable); /* may be NULL */
};

/* Each traced call and each callback adds overhead that would be counted as host time, and a
 * framework makes about ten irrelevant calls per launch. */
static CUptiResult trace_calls(CUpti_SubscriberHandle subscriber, struct traced_api api)
{
    CUptiResult result = cuptiEnableDomain(session.requested_sm_count > 0, subscriber, api.domain);

    if (!result && !is_host_run)
        result = cuptiActivityEnable(api.activity_kind);
    for (CUpti_CallbackId id = 1; !result && id < api.id_count; id++) {
        const char *name = activities_get_call_name(api.domain, id);
        const bool is_traced = call_classify_name(name) != CALL_UNTRACED;

        if (!*name)
            continue;
        if (!is_host_run && !is_traced && api.enable_activity)
            api.enable_activity(id, 0);
        cuptiEnableCallback((session.requested_sm_count && session_needs_call(name)) ||
                                (is_host_run ? is_traced : is_graph_launch(api.domain, id)),
                            subscriber, api.domain, id);
    }
    return result;
}

static CUptiResult trace_activities(CUpti_SubscriberHandle subscriber)
{
    CUptiResult result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE);

    result =
        result ? result
               : cuptiActivityRegisterCallbacks(allocate_activity_buffer, consume_activity_buffer);
    for (size_t i = 0; i < COUNT_OF(activity_kinds); i++)
        result = result ? result : cuptiActivityEnable(activity_kinds[i]);
    return result;
}

int InitializeInjection(void)
{
    const struct traced_api apis[] = {
        { CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_SIZE,
          cuptiActivityEnableRuntimeApi },
        { CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_SIZE,
          cuptiActivityEnableDriverApi },
    };
    CUpti_SubscriberHandle subscriber;

    is_host_run = is_flag_set(ENV_HOST_RUN);
    if (session.file || !session_open(&session, is_host_run ? "host" : "timing"))
        return 1;

    CUptiResult result = cuptiSubscribe(&subscriber, dispatch_callback, nullptr);
    if (is_host_run)
        host_run_initialize();
    else
        result = result ? result : trace_activities(subscriber);
    for (size_t i = 0; i < COUNT_OF(apis); i++)
        result = result ? result : trace_calls(subscriber, apis[i]);
    if (result || atexit(is_host_run ? finish_host_run : finish_timing_run) != 0) {
        const char *reason = "unknown error";

        cuptiGetResultString(result, &reason);
        session_report_failure(
            &session,
            "CUPTI cannot time the program: %s; another profiler may be attached, or the "
            "driver may be older than the toolkit",
            reason);
    }
    return 1;
}

/* NVTX calls this at the program's first range, which may come before CUDA starts. */
int InitializeInjectionNvtx2(void *export_table)
{
    extern CUptiResult cuptiNvtxInitialize2(void *export_table);

    return (session.file ||
            (cuptiActivityRegisterCallbacks(allocate_activity_buffer, consume_activity_buffer) ==
                 CUPTI_SUCCESS &&
             cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MARKER) == CUPTI_SUCCESS)) &&
           cuptiNvtxInitialize2(export_table) == CUPTI_SUCCESS;
}
