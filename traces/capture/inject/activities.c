#include "traces/capture/inject/activities.h"

#include <string.h>

#include "traces/capture/records/call_kind.h"
#include "traces/trace.h"

/* The errors with which the driver and the runtime both report a kernel that faulted. */
static bool is_fault(uint32_t result)
{
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

/* The runtime and the driver use the same codes for these errors. */
static const char *describe_launch_failure(uint32_t result)
{
    switch (result) {
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
        return "a cooperative grid must fit on the SMs all at once, and this one does not. If the "
               "program is confined with --sms, it may have sized the grid for the whole card";
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        return "its clusters do not suit the grid or the SMs. If the program is confined with "
               "--sms, try a multiple of 8";
    default:
        return "the block may be too large, or the program not built for this card";
    }
}

const char *activities_get_call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char *name = nullptr;

    return cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name ? name : "";
}

static void write_call(struct injection_session *session, FILE *file, const CUpti_ActivityAPI *api)
{
    const char *name = activities_get_call_name(api->kind == CUPTI_ACTIVITY_KIND_DRIVER
                                                    ? CUPTI_CB_DOMAIN_DRIVER_API
                                                    : CUPTI_CB_DOMAIN_RUNTIME_API,
                                                api->cbid);
    enum call_kind kind = call_classify_name(name);

    if (kind == CALL_QUERY && api->returnValue == CUDA_ERROR_NOT_READY)
        kind = CALL_PENDING_QUERY;
    WRITE_RECORD(
        file, RECORD_CALL,
        OBJECT_SPAN(((struct call_record){ api->start, api->end, api->correlationId, kind })));
    if (kind == CALL_PROFILER_START || kind == CALL_PROFILER_STOP) {
        const struct mark_record mark = { api->start, .kind = kind == CALL_PROFILER_START
                                                                  ? MARK_PROFILER_START
                                                                  : MARK_PROFILER_STOP };

        WRITE_RECORD(file, RECORD_MARK, OBJECT_SPAN(mark));
    }
    if (is_fault(api->returnValue))
        session_report_failure(
            session,
            "a kernel faulted: %.*s returned CUDA error %u; compute-sanitizer can show where",
            (int)strcspn(name, "_"), name, api->returnValue);
    else if (api->returnValue && call_is_launch(name))
        session_report_failure(session, "a launch failed: %.*s returned CUDA error %u; %s",
                               (int)strcspn(name, "_"), name, api->returnValue,
                               describe_launch_failure(api->returnValue));
}

static void write_kernel(FILE *file, const CUpti_ActivityKernel9 *kernel)
{
    const struct work_record work = {
        .start_ns = kernel->start,
        .end_ns = kernel->end,
        .kind = NODE_LAUNCH,
        .correlation_id = kernel->correlationId,
        .stream_id = kernel->streamId,
        .device_id = kernel->deviceId,
        .is_in_graph = kernel->graphId != 0,
        .grid = { kernel->gridX, kernel->gridY, kernel->gridZ },
        .block = { kernel->blockX, kernel->blockY, kernel->blockZ },
        .register_count = kernel->registersPerThread,
        .shared_bytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory,
    };
    const struct work_detail detail = {
        .graph_node_id = kernel->graphNodeId,
        .context_id = kernel->contextId,
        .cluster = { kernel->clusterX, kernel->clusterY, kernel->clusterZ },
        .is_cooperative =
            kernel->launchType == CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_SINGLE_DEVICE ||
            kernel->launchType == CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_MULTI_DEVICE,
        .dynamic_shared_bytes = kernel->dynamicSharedMemory,
    };

    WRITE_RECORD(file, RECORD_WORK, OBJECT_SPAN(work), span_from_string(kernel->name));
    WRITE_RECORD(file, RECORD_WORK_DETAIL, OBJECT_SPAN(detail));
}

static void write_transfer(FILE *file, const struct work_record *work, uint64_t graph_node)
{
    WRITE_RECORD(file, RECORD_WORK, OBJECT_SPAN(*work));
    if (graph_node)
        WRITE_RECORD(file, RECORD_WORK_DETAIL,
                     OBJECT_SPAN((struct work_detail){ .graph_node_id = graph_node }));
}

static void write_copy(FILE *file, const CUpti_ActivityMemcpy5 *copy)
{
    const uint8_t kind = copy->copyKind;
    const bool to_device =
        kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
    const bool to_host =
        kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
    const struct work_record work = {
        .start_ns = copy->start,
        .end_ns = copy->end,
        .bytes = copy->bytes,
        .kind = to_device ? NODE_COPY_TO_DEVICE
                : to_host ? NODE_COPY_TO_HOST
                          : NODE_COPY_ON_DEVICE,
        .correlation_id = copy->correlationId,
        .stream_id = copy->streamId,
        .device_id = copy->deviceId,
        .is_pageable = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                       copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
        .is_in_graph = copy->graphId != 0,
    };

    if (kind != CUPTI_ACTIVITY_MEMCPY_KIND_HTOH)
        write_transfer(file, &work, copy->graphNodeId);
}

/* Writes one record for each of the two devices. A trace keeps the record of the captured
 * device. */
static void write_peer_copy(FILE *file, const CUpti_ActivityMemcpyPtoP4 *copy)
{
    const bool is_local = copy->srcDeviceId == copy->dstDeviceId;
    struct work_record work = {
        .start_ns = copy->start,
        .end_ns = copy->end,
        .bytes = copy->bytes,
        .kind = is_local ? NODE_COPY_ON_DEVICE : NODE_COPY_TO_PEER,
        .correlation_id = copy->correlationId,
        .stream_id = copy->streamId,
        .device_id = copy->srcDeviceId,
        .is_in_graph = copy->graphId != 0,
    };

    write_transfer(file, &work, copy->graphNodeId);
    work.kind = NODE_COPY_FROM_PEER;
    work.device_id = copy->dstDeviceId;
    if (!is_local)
        write_transfer(file, &work, copy->graphNodeId);
}

static void write_memset(FILE *file, const CUpti_ActivityMemset4 *fill)
{
    const struct work_record work = {
        .start_ns = fill->start,
        .end_ns = fill->end,
        .bytes = fill->bytes,
        .kind = NODE_MEMSET,
        .correlation_id = fill->correlationId,
        .stream_id = fill->streamId,
        .device_id = fill->deviceId,
        .is_in_graph = fill->graphId != 0,
    };

    write_transfer(file, &work, fill->graphNodeId);
}

static void write_marker(FILE *file, const CUpti_ActivityMarker2 *marker)
{
    const bool is_start = marker->flags & CUPTI_ACTIVITY_FLAG_MARKER_START;
    const struct mark_record mark = {
        marker->timestamp,
        !is_start                           ? MARK_RANGE_END
        : marker->domain && *marker->domain ? MARK_LIBRARY_RANGE
                                            : MARK_RANGE,
        marker->objectId.pt.threadId,
        marker->id,
    };

    if (is_start || marker->flags & CUPTI_ACTIVITY_FLAG_MARKER_END)
        WRITE_RECORD(file, RECORD_MARK, OBJECT_SPAN(mark),
                     span_from_string(is_start && marker->name ? marker->name : ""));
}

static void write_context(FILE *file, const CUpti_ActivityContext2 *context)
{
    WRITE_RECORD(file, RECORD_DEFAULT_STREAM, OBJECT_SPAN((uint32_t){ context->nullStreamId }));
#if CUDA_VERSION >= 12060 /* earlier CUPTI versions lack a green context's SM count */
    if (context->isGreenContext)
        WRITE_RECORD(file, RECORD_GREEN_CONTEXT,
                     OBJECT_SPAN(((struct green_context_record){ context->contextId,
                                                                 context->numMultiprocessors })));
#endif
}

static void write_stream(FILE *file, const CUpti_ActivityStream *stream)
{
    const uint32_t flag = stream->flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK;
    const struct stream_kind_record record = {
        stream->streamId, flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING
                              ? STREAM_NON_BLOCKING
                              : STREAM_BLOCKING
    };

    WRITE_RECORD(
        file, RECORD_STREAM,
        OBJECT_SPAN(((struct stream_record){ stream->streamId, (int32_t)stream->priority })));
    WRITE_RECORD(file, RECORD_STREAM_KIND, OBJECT_SPAN(record));
}

static void write_synchronization(FILE *file, const CUpti_ActivitySynchronization *wait)
{
    struct synchronization_record record = { wait->correlationId, SCOPE_CONTEXT, 0 };

    if (wait->type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT) {
        WRITE_RECORD(file, RECORD_EVENT_AWAITED,
                     OBJECT_SPAN(((struct event_record){ wait->correlationId, wait->streamId,
                                                         wait->cudaEventId })));
        return;
    }
    if (wait->type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE)
        record =
            (struct synchronization_record){ wait->correlationId, SCOPE_EVENT, wait->cudaEventId };
    if (wait->type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE)
        record =
            (struct synchronization_record){ wait->correlationId, SCOPE_STREAM, wait->streamId };
    WRITE_RECORD(file, RECORD_SYNCHRONIZATION, OBJECT_SPAN(record));
}

/* Managed memory may exceed the device's capacity, so it is not recorded. */
static void write_allocation(FILE *file, const CUpti_ActivityMemory3 *memory)
{
    const bool is_release =
        memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    const struct allocation_record record = { memory->timestamp,
                                              is_release ? -(int64_t)memory->bytes
                                                         : (int64_t)memory->bytes,
                                              memory->deviceId };

    if (memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
        memory->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY)
        WRITE_RECORD(file, RECORD_ALLOCATION, OBJECT_SPAN(record));
}

void activities_write_interval(FILE *file, enum call_kind kind, uint32_t thread_id,
                               uint64_t start_ns, uint64_t end_ns)
{
    flockfile(file);
    WRITE_RECORD(file, RECORD_THREAD, OBJECT_SPAN(thread_id));
    WRITE_RECORD(file, RECORD_CALL,
                 OBJECT_SPAN(((struct call_record){ start_ns, end_ns, 0, kind })));
    funlockfile(file);
}

/* A full command buffer only stalls a submission, whose duration is not host time anyway. */
static void write_overhead(FILE *file, const CUpti_ActivityOverhead3 *overhead)
{
    const CUpti_ActivityOverheadKind kind = overhead->overheadKind;
    const bool is_module_load = kind == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER ||
                                kind == CUPTI_ACTIVITY_OVERHEAD_RUNTIME_TRIGGERED_MODULE_LOADING ||
                                kind == CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING;

    if (overhead->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD &&
        kind != CUPTI_ACTIVITY_OVERHEAD_COMMAND_BUFFER_FULL)
        activities_write_interval(file, is_module_load ? CALL_MODULE_LOAD : CALL_PROFILING_OVERHEAD,
                                  overhead->objectId.pt.threadId, overhead->start, overhead->end);
}

/* Later versions of CUPTI's structs only append fields, so the older types read every version. */
static void write_activity(FILE *file, const CUpti_Activity *activity)
{
    const CUpti_ActivityCudaEvent *event = (const void *)activity;

    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        write_kernel(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        write_copy(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        write_memset(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT:
        WRITE_RECORD(file, RECORD_EVENT_RECORDED,
                     OBJECT_SPAN(((struct event_record){ event->correlationId, event->streamId,
                                                         event->eventId })));
        break;
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        write_synchronization(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        write_peer_copy(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        write_allocation(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        write_overhead(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_CONTEXT:
        write_context(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_STREAM:
        write_stream(file, (const void *)activity);
        break;
    case CUPTI_ACTIVITY_KIND_MARKER:
        write_marker(file, (const void *)activity);
        break;
    default:
        break;
    }
}

void activities_write_buffer(struct injection_session *session, FILE *file, uint8_t *buffer,
                             size_t bytes)
{
    const CUpti_ActivityAPI *last_call = nullptr;

    for (CUpti_Activity *activity = nullptr;
         cuptiActivityGetNextRecord(buffer, bytes, &activity) == CUPTI_SUCCESS;) {
        const CUpti_ActivityAPI *call = (const void *)activity;

        if (activity->kind != CUPTI_ACTIVITY_KIND_DRIVER &&
            activity->kind != CUPTI_ACTIVITY_KIND_RUNTIME) {
            write_activity(file, activity);
            last_call = activity->kind == CUPTI_ACTIVITY_KIND_OVERHEAD ? nullptr : last_call;
            continue;
        }
        if (!last_call || call->threadId != last_call->threadId)
            WRITE_RECORD(file, RECORD_THREAD, OBJECT_SPAN((uint32_t){ call->threadId }));
        write_call(session, file, call);
        last_call = call;
    }
}
