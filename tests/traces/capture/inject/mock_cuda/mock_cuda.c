#include "tests/traces/capture/inject/mock_cuda/mock_cuda.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_BYTES = 512, MAX_CALLS = 256, DEVICE_SM_COUNT = 132, SM_GRANULARITY = 8 };

static struct {
    CUpti_CallbackFunc subscriber;
    bool enabled_domains[CUPTI_CB_DOMAIN_SIZE], enabled_kinds[CUPTI_ACTIVITY_KIND_COUNT];
    CUpti_BuffersCallbackRequestFunc request_buffer;
    CUpti_BuffersCallbackCompleteFunc complete_buffer;
    uint8_t *buffer;
    size_t buffer_bytes, used_bytes, dropped_count;
    const char *call_names[MAX_CALLS]; /* by correlation ID, which is also the callback ID */
    uint32_t call_count, range_count;
    uint64_t now_ns;
} cupti; /* NOLINT: CUPTI's calls take no context */

static void add_record(const void *record, size_t bytes)
{
    size_t max_record_count;

    if (!cupti.enabled_kinds[((const CUpti_Activity *)record)->kind] || !cupti.request_buffer)
        return;
    if (!cupti.buffer)
        cupti.request_buffer(&cupti.buffer, &cupti.buffer_bytes, &max_record_count);
    memcpy(cupti.buffer + cupti.used_bytes, record, bytes);
    cupti.used_bytes += RECORD_BYTES;
}

static void invoke_subscriber(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (cupti.enabled_domains[domain])
        cupti.subscriber(nullptr, domain, id, data);
}

void mock_cuda_load_injection(void)
{
    void *library = dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_LAZY);
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : nullptr;

    if (!initialize || !initialize())
        abort();
}

void mock_cuda_create_context(void)
{
    mock_cuda_load_injection();
    invoke_subscriber(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                      &(CUpti_ResourceData){});
}

void mock_cuda_record_call(const char *name, uint32_t result)
{
    const uint32_t id = ++cupti.call_count % MAX_CALLS;
    const CUpti_ActivityAPI call = { .kind = CUPTI_ACTIVITY_KIND_RUNTIME,
                                     .cbid = id,
                                     .start = cupti.now_ns + 1000,
                                     .end = cupti.now_ns + 2000,
                                     .correlationId = id,
                                     .returnValue = result };

    cupti.call_names[id] = name;
    cupti.now_ns += 10000;
    add_record(&call, sizeof call);
}

void mock_cuda_launch_kernel(uint32_t device)
{
    const CUpti_ActivityKernel9 kernel = { .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           .name = "_Z12matmul_tiledPfPKfS1_i",
                                           .start = cupti.now_ns + 3000,
                                           .end = cupti.now_ns + 6000,
                                           .correlationId = cupti.call_count + 1,
                                           .deviceId = device,
                                           .registersPerThread = 32,
                                           .gridX = 4,
                                           .gridY = 4,
                                           .gridZ = 1,
                                           .blockX = 16,
                                           .blockY = 16,
                                           .blockZ = 1 };

    invoke_subscriber(CUPTI_CB_DOMAIN_RUNTIME_API, 0,
                      &(CUpti_CallbackData){ CUPTI_API_ENTER, .functionName = "cudaLaunchKernel" });
    mock_cuda_record_call("cudaLaunchKernel_v7000", 0);
    add_record(&kernel, sizeof kernel);
}

void mock_cuda_copy_peer(uint32_t source_device, uint32_t target_device)
{
    const CUpti_ActivityMemcpyPtoP4 copy = { .kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                             .bytes = 4096,
                                             .start = cupti.now_ns + 3000,
                                             .end = cupti.now_ns + 5000,
                                             .correlationId = cupti.call_count + 1,
                                             .srcDeviceId = source_device,
                                             .dstDeviceId = target_device };

    mock_cuda_record_call("cudaMemcpyPeer_v4000", 0);
    add_record(&copy, sizeof copy);
}

/* Mock ranges do not nest. NVTX loads the injected library itself, even before CUDA starts. */
void mock_cuda_record_marker(CUpti_ActivityFlag flag, const char *name)
{
    void *library = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_LAZY);
    int (*initialize)(void *table) = library ? dlsym(library, "InitializeInjectionNvtx2") : nullptr;

    if (!initialize || (cupti.range_count == 0 && !initialize(nullptr)))
        abort();
    cupti.range_count += flag == CUPTI_ACTIVITY_FLAG_MARKER_START;

    const CUpti_ActivityMarker2 marker = { CUPTI_ACTIVITY_KIND_MARKER, flag, ++cupti.now_ns,
                                           cupti.range_count, .name = name };
    add_record(&marker, sizeof marker);
}

void mock_cuda_drop_record(void)
{
    cupti.dropped_count++;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter,misc-unused-parameters)
 */
#pragma GCC diagnostic ignored "-Wunused-parameter"

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    if (cupti.subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    cupti.subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain)
{
    cupti.enabled_domains[domain] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request_buffer,
                                           CUpti_BuffersCallbackCompleteFunc complete_buffer)
{
    cupti.request_buffer = request_buffer;
    cupti.complete_buffer = complete_buffer;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    cupti.enabled_kinds[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    cupti.enabled_kinds[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (cupti.buffer)
        cupti.complete_buffer(nullptr, 0, cupti.buffer, cupti.buffer_bytes, cupti.used_bytes);
    cupti.buffer = nullptr;
    cupti.used_bytes = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used_bytes, CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_BYTES : buffer;

    *record = (CUpti_Activity *)next;
    return next < buffer + used_bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream,
                                              size_t *dropped_count)
{
    *dropped_count = cupti.dropped_count;
    cupti.dropped_count = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = id < MAX_CALLS ? cupti.call_names[id] : nullptr;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

/* cuptiSubscribe() is the only mock function whose failure is reported. */
CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *device)
{
    *device = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *ns)
{
    *ns = cupti.now_ns;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiNvtxInitialize2(void *table)
{
    return CUPTI_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    mock_cuda_record_call("cuDriverGetVersion", 0);
    return CUDA_SUCCESS;
}

/* The attributes of an H100 that a simulation needs. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = DEVICE_SM_COUNT,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1980000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2619000,
    };

    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *all, CUdevResourceType type)
{
    all->sm.smCount = DEVICE_SM_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *part, unsigned *group_count,
                                     const CUdevResource *all, CUdevResource *remainder,
                                     unsigned flags, unsigned min_count)
{
    part->sm.smCount = (min_count + SM_GRANULARITY - 1) / SM_GRANULARITY * SM_GRANULARITY;
    return CUDA_SUCCESS;
}

#define DEFINE_SUCCESS_STUB(function, ...)                                                         \
    CUresult function(__VA_ARGS__)                                                                 \
    {                                                                                              \
        return CUDA_SUCCESS;                                                                       \
    }

DEFINE_SUCCESS_STUB(cuCtxSynchronize, void)
DEFINE_SUCCESS_STUB(cuDeviceTotalMem, size_t *bytes, CUdevice device)
DEFINE_SUCCESS_STUB(cuCtxSetCurrent, CUcontext context)
DEFINE_SUCCESS_STUB(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device)
DEFINE_SUCCESS_STUB(cuDevResourceGenerateDesc, CUdevResourceDesc *description, CUdevResource *parts,
                    unsigned count)
DEFINE_SUCCESS_STUB(cuGreenCtxCreate, CUgreenCtx *green, CUdevResourceDesc description,
                    CUdevice device, unsigned flags)

CUresult cuCtxFromGreenCtx(CUcontext *context, CUgreenCtx green)
{
    *context = (CUcontext)&cupti;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = nullptr;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return CUDA_ERROR_INVALID_CONTEXT;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter,misc-unused-parameters)
 */
