/* The library injected in path runs. It patches a module while the plan requires logs of the
 * module's launches, and records every launch and copy for matching with the timing run. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "traces/capture/inject/module_origin.h"
#include "traces/capture/inject/parameters.h"
#include "traces/capture/inject/run_plan.h"
#include "traces/trace.h"

enum {
    /* A patched kernel is up to hundreds of times slower, and patching takes milliseconds. A module
     * is unpatched after its kernels have run for this long with no launch to log. */
    IDLE_PATCH_NS = 100000,
};

extern const char device_image[];

struct loaded_module {
    CUcontext context;
    CUmodule handle; /* NULL once the module is unloaded */
    uint64_t cubin_hash;
    bool is_patched;
    uint64_t idle_ns;
};

struct path_tracer {
    struct injection_session session;
    pthread_mutex_t lock; /* held from a logged launch's start until its log is read */
    struct arena *arena;
    struct run_plan plan;
    size_t next_launch_index;
    bool uses_graphs; /* graph launches are fixed at instantiation, so modules stay patched */
    struct graph_parameters graph_parameters;
    VEC(struct loaded_module) modules;
    struct hash_map module_indices; /* CUmodule -> index + 1 */
    struct hash_map launch_counts, patched_contexts;
    uint64_t low_pool_start, low_pool_end; /* bounds of the allocations below MIN_HIGH_ADDRESS */
    VEC(struct launch_recorder *) active_recorders;
    VEC(CUmodule) modules_to_unpatch;
    Sanitizer_StreamHandle stream; /* of the launches in active_recorders and modules_to_unpatch */
};

static struct path_tracer tracer; /* NOLINT: atexit() takes no context */

/* Device addresses lie between these limits, and few other parameter values do. Addresses in memory
 * pools, as from cudaMallocAsync(), are the exception. */
static constexpr uint64_t MIN_HIGH_ADDRESS = UINT64_C(1) << 40;
static constexpr uint64_t ADDRESS_LIMIT = UINT64_C(1) << 48;

static void record_allocation(const Sanitizer_ResourceMemoryData *memory)
{
    if (memory->address >= MIN_HIGH_ADDRESS || memory->address <= UINT32_MAX)
        return;
    tracer.low_pool_start =
        tracer.low_pool_end ? MIN(tracer.low_pool_start, memory->address) : memory->address;
    tracer.low_pool_end = MAX(tracer.low_pool_end, memory->address + memory->size);
}

static bool is_device_pointer(uint64_t word)
{
    return (word >= MIN_HIGH_ADDRESS && word < ADDRESS_LIMIT) ||
           (word >= tracer.low_pool_start && word < tracer.low_pool_end);
}

/* Distinguishes launches on different buffers, which leave different lines in L2. */
static uint64_t hash_pointer_parameters(struct byte_span parameters)
{
    uint64_t hash = 0;

    for (size_t offset = 0; offset + sizeof(uint64_t) <= parameters.size;
         offset += sizeof(uint64_t)) {
        uint64_t word;

        memcpy(&word, (const char *)parameters.data + offset, sizeof word);
        hash = is_device_pointer(word) ? hash_add(hash, word) : hash;
    }
    return hash;
}

/* Synchronizes with the device, so calling it from inside a launch would deadlock. */
static void patch_module(struct loaded_module *module)
{
    static const struct {
        Sanitizer_InstructionId instruction_kind;
        const char *callback_name;
    } patches[] = {
        { SANITIZER_INSTRUCTION_BLOCK_ENTER, "observe_block_entry" },
        { SANITIZER_INSTRUCTION_BLOCK_EXIT, "observe_block_exit" },
        { SANITIZER_INSTRUCTION_BARRIER, "observe_barrier" },
        { SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "observe_global_access" },
        { SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "observe_shared_access" },
        { SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "observe_remote_shared_access" },
        { SANITIZER_INSTRUCTION_LOCAL_MEMORY_ACCESS, "observe_local_access" },
        { SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "observe_async_copy" },
        { SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "observe_matrix_access" },
    };
    uint64_t *patch_status =
        hash_map_get_or_insert(tracer.arena, &tracer.patched_contexts, (uintptr_t)module->context);
    SanitizerResult result =
        *patch_status == 1 ? SANITIZER_SUCCESS : sanitizerAddPatches(device_image, module->context);

    *patch_status = 1;
    for (size_t i = 0; i < COUNT_OF(patches); i++)
        result = result ? result
                        : sanitizerPatchInstructions(patches[i].instruction_kind, module->handle,
                                                     patches[i].callback_name);
    module->is_patched = check_sanitizer_result(
        &tracer.session, result ? result : sanitizerPatchModule(module->handle), "patch a module");
    module->idle_ns = 0;
}

/* Patches again the modules that hold kernel_name, or all modules if kernel_name is NULL. */
static void repatch_modules(const char *kernel_name)
{
    VEC_FOR_EACH (module, &tracer.modules)
        if (module->handle && !module->is_patched &&
            (!kernel_name || run_plan_find_kernel(&tracer.plan, module->cubin_hash, kernel_name)))
            patch_module(module);
}

/* The API callback does not identify the launch yet, so assume the timing run's next launch. */
static void patch_for_next_launch(void)
{
    const struct run_plan *plan = &tracer.plan;

    if (tracer.next_launch_index == plan->launches.count)
        return;

    const struct planned_launch *next = &plan->launches.items[tracer.next_launch_index];
    if (next->plan.group_index < plan->groups.count &&
        plan->groups.items[next->plan.group_index].variant_count == 0)
        repatch_modules(next->name);
}

static void write_launch(struct launch_record record, const char *name,
                         struct launch_parameters parameters)
{
    WRITE_RECORD(tracer.session.file, RECORD_LAUNCH, OBJECT_SPAN(record), span_from_string(name));
    if (parameters.is_known)
        WRITE_RECORD(tracer.session.file, RECORD_LAUNCH_DETAIL,
                     OBJECT_SPAN(parameters.dynamic_shared_bytes));
}

static void skip_launch(const Sanitizer_LaunchData *launch, struct loaded_module *module,
                        struct graph_membership graph, uint64_t duration_ns)
{
    module->idle_ns += duration_ns;
    if (!module->is_patched)
        return;
    recorder_skip_launch(launch, graph);
    /* A substitute launch may occur at any time, so the module stays patched while one is
     * pending. */
    if (module->idle_ns >= IDLE_PATCH_NS && !tracer.uses_graphs &&
        !tracer.plan.pending_substitute_count)
        VEC_PUSH(tracer.arena, &tracer.modules_to_unpatch, launch->module);
}

static void begin_launch(const Sanitizer_LaunchData *launch, struct launch_parameters parameters,
                         bool in_graph)
{
    struct launch_record record = { compute_sanitizer_launch_id(tracer.arena, &tracer.launch_counts,
                                                                launch),
                                    hash_pointer_parameters(parameters.packed_bytes) };
    const struct planned_launch *planned = run_plan_find_launch(&tracer.plan, record.id);
    const uint64_t index_plus_one = hash_map_get(&tracer.module_indices, (uintptr_t)launch->module);
    const bool is_recovery = tracer.plan.substitutes.count > 0;

    tracer.stream = launch->hStream;
    if (planned)
        tracer.next_launch_index = (size_t)(planned - tracer.plan.launches.items) + 1;
    if (!is_recovery)
        write_launch(record, launch->functionName, parameters);
    if (!index_plus_one)
        return;

    struct loaded_module *module = &tracer.modules.items[index_plus_one - 1];
    const struct planned_kernel *kernel =
        run_plan_find_kernel(&tracer.plan, module->cubin_hash, launch->functionName);
    const struct graph_membership graph = {
        in_graph, in_graph && tracer.active_recorders.count
                      ? tracer.active_recorders.items[tracer.active_recorders.count - 1]
                      : nullptr
    };
    struct planned_group group;
    if (!module->is_patched ||
        !(is_recovery ? run_plan_claim_substitute(&tracer.plan, launch, parameters, &kernel,
                                                  &record.id, &group)
                      : run_plan_claim_launch(&tracer.plan, planned, kernel, record.pointer_hash,
                                              parameters.packed_bytes, &group))) {
        skip_launch(launch, module, graph, planned ? planned->plan.duration_ns : IDLE_PATCH_NS);
        return;
    }

    module->idle_ns = 0;
    if (is_recovery)
        write_launch(record, launch->functionName, parameters);

    struct launch_recorder *recorder = recorder_start(
        &tracer.session, launch,
        (struct log_record){ .id = record.id, .cubin_hash = kernel->plan.cubin_hash },
        parameters.packed_bytes, kernel, &group, graph);
    if (recorder)
        VEC_PUSH(tracer.arena, &tracer.active_recorders, recorder);
}

static void begin_plain_launch(const Sanitizer_LaunchData *launch,
                               struct launch_arguments arguments)
{
    char buffer[MAX_PARAMETER_BYTES];

    begin_launch(launch, parameters_read(launch->function, arguments, buffer), false);
}

/* Synchronizing a stream inside a launch can deadlock, so this runs when the launch call
 * returns. */
static void end_launches(void)
{
    VEC_FOR_EACH (recorder, &tracer.active_recorders)
        recorder_finish(&tracer.session, *recorder, tracer.stream);
    VEC_FOR_EACH (handle, &tracer.modules_to_unpatch)
        if (cuCtxSynchronize() == CUDA_SUCCESS &&
            sanitizerUnpatchModule(*handle) == SANITIZER_SUCCESS)
            tracer.modules.items[hash_map_get(&tracer.module_indices, (uintptr_t)*handle) - 1]
                .is_patched = false;
    tracer.active_recorders.count = tracer.modules_to_unpatch.count = 0;
}

static void record_copy(const Sanitizer_MemcpyData *copy)
{
    const struct transfer_record record = {
        copy->direction == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE   ? NODE_COPY_TO_DEVICE
        : copy->direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST ? NODE_COPY_TO_HOST
                                                                       : NODE_COPY_ON_DEVICE,
        copy->size, copy->srcAddress, copy->dstAddress
    };

    WRITE_RECORD(tracer.session.file, RECORD_TRANSFER, OBJECT_SPAN(record));
}

static void record_memset(const Sanitizer_MemsetData *fill)
{
    const struct transfer_record record = { NODE_MEMSET, fill->width * MAX(fill->height, 1U), 0,
                                            fill->address };

    WRITE_RECORD(tracer.session.file, RECORD_TRANSFER, OBJECT_SPAN(record));
}

static void handle_resource_callback(Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_ResourceModuleData *module = data;
    const Sanitizer_ResourceContextData *context = data;

    if (id == SANITIZER_CBID_RESOURCE_MODULE_LOADED && module->pCubin) {
        struct loaded_module new_module = { module->context, module->module,
                                            hash_bytes(0, module->pCubin, module->cubinSize), false,
                                            0 };

        WRITE_RECORD(
            tracer.session.file, RECORD_MODULE,
            OBJECT_SPAN(((struct module_record){ new_module.cubin_hash, module_origin_detect() })));
        if (!run_plan_add_module(&tracer.plan, new_module.cubin_hash,
                                 (struct byte_span){ module->pCubin, module->cubinSize }))
            return;
        patch_module(&new_module);
        VEC_PUSH(tracer.arena, &tracer.modules, new_module);
        *hash_map_get_or_insert(tracer.arena, &tracer.module_indices, (uintptr_t)module->module) =
            tracer.modules.count;
    } else if (id == SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        const uint64_t index_plus_one =
            hash_map_get(&tracer.module_indices, (uintptr_t)module->module);

        if (index_plus_one)
            tracer.modules.items[index_plus_one - 1] = (struct loaded_module){};
    } else if (id == SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC ||
               id == SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC) {
        record_allocation(data);
    } else if (id == SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_FINISHED) {
        /* A later context may get the same handle. */
        *hash_map_get_or_insert(tracer.arena, &tracer.patched_contexts,
                                (uintptr_t)context->context) = 2;
    }
}

static void handle_graph_callback(Sanitizer_CallbackId id, const void *data)
{
    const Sanitizer_GraphNodeLaunchData *node = data;
    char buffer[MAX_PARAMETER_BYTES];

    if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN)
        parameters_begin_graph(&tracer.graph_parameters);
    if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END)
        tracer.stream = ((const Sanitizer_GraphLaunchData *)data)->hStream;
    if (id != SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN || node->isGraphUpload)
        return;
    if (node->nodeType == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        record_allocation(&node->memAllocData);
    if (node->nodeType == CU_GRAPH_NODE_TYPE_MEMCPY)
        record_copy(&node->memcpyData);
    if (node->nodeType == CU_GRAPH_NODE_TYPE_MEMSET)
        record_memset(&node->memsetData);
    if (node->nodeType == CU_GRAPH_NODE_TYPE_KERNEL)
        begin_launch(&node->launchData,
                     parameters_read_graph_node(&tracer.graph_parameters, node, buffer), true);
}

struct callback_thread_state {
    struct launch_arguments arguments;
    bool is_in_callback; /* suppresses callbacks for this library's own CUDA calls */
    bool holds_lock;     /* until end_launches() has processed this thread's launches */
};

static void enter_callback(struct callback_thread_state *thread)
{
    if (!thread->holds_lock)
        pthread_mutex_lock(&tracer.lock);
    thread->is_in_callback = true;
}

static void leave_callback(struct callback_thread_state *thread)
{
    thread->is_in_callback = false;
    thread->holds_lock = tracer.active_recorders.count || tracer.modules_to_unpatch.count;
    if (!thread->holds_lock)
        pthread_mutex_unlock(&tracer.lock);
}

static void handle_api_callback(struct callback_thread_state *thread,
                                Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                                const Sanitizer_CallbackData *call)
{
    const bool is_entering = call->callbackSite == SANITIZER_API_ENTER;
    const bool is_launch = strstr(call->functionName, "Launch");
    const bool creates_graph = strstr(call->functionName, "GraphInstantiate") ||
                               strstr(call->functionName, "BeginCapture");

    if (!session_confine_call(&tracer.session, call->functionName, call->functionParams,
                              is_entering) ||
        domain != SANITIZER_CB_DOMAIN_DRIVER_API || !(is_launch || creates_graph))
        return;
    thread->arguments = is_entering ? parameters_get_arguments(id, call->functionParams)
                                    : (struct launch_arguments){};
    enter_callback(thread);
    tracer.uses_graphs |= creates_graph;
    if (!is_entering)
        end_launches();
    else if (creates_graph)
        repatch_modules(nullptr);
    else
        patch_for_next_launch();
    if (!is_entering && strstr(call->functionName, "GraphInstantiate") &&
        *(const CUresult *)call->functionReturnValue == CUDA_SUCCESS) {
        /* The parameters of every cuGraphInstantiate variant start with these two. */
        const struct {
            CUgraphExec *executable_graph;
            CUgraph graph;
        } *instantiation = call->functionParams;

        parameters_begin_graph(&tracer.graph_parameters);
        parameters_save_graph(&tracer.graph_parameters, *instantiation->executable_graph,
                              instantiation->graph);
    }
    leave_callback(thread);
}

static void SANITIZERAPI dispatch_callback([[maybe_unused]] void *userdata,
                                           Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                                           const void *data)
{
    static thread_local struct callback_thread_state thread;

    if (thread.is_in_callback)
        return;
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API || domain == SANITIZER_CB_DOMAIN_RUNTIME_API) {
        handle_api_callback(&thread, domain, id, data);
        return;
    }

    enter_callback(&thread);
    if (domain == SANITIZER_CB_DOMAIN_RESOURCE)
        handle_resource_callback(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_GRAPHS)
        handle_graph_callback(id, data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMCPY)
        record_copy(data);
    else if (domain == SANITIZER_CB_DOMAIN_MEMSET)
        record_memset(data);
    else if (domain == SANITIZER_CB_DOMAIN_LAUNCH && id == SANITIZER_CBID_LAUNCH_BEGIN)
        begin_plain_launch(data, thread.arguments);
    leave_callback(&thread);
}

static void exit_child(int status, [[maybe_unused]] void *unused)
{
    (void)fflush(nullptr);
    _exit(status);
}

/* The Sanitizer's exit handlers would destroy device state that a forked child shares with its
 * parent, so the child calls _exit() before the inherited handlers run. */
static void register_child_exit(void)
{
    on_exit(exit_child, nullptr);
}

static void finish_path_run(void)
{
    session_close(&tracer.session);
}

int InitializeInjection(void)
{
    static const Sanitizer_CallbackDomain domains[] = {
        SANITIZER_CB_DOMAIN_DRIVER_API, SANITIZER_CB_DOMAIN_RUNTIME_API,
        SANITIZER_CB_DOMAIN_RESOURCE,   SANITIZER_CB_DOMAIN_LAUNCH,
        SANITIZER_CB_DOMAIN_GRAPHS,     SANITIZER_CB_DOMAIN_MEMCPY,
        SANITIZER_CB_DOMAIN_MEMSET,
    };
    const char *run = getenv(ENV_RUN);
    Sanitizer_SubscriberHandle subscriber;

    if (tracer.arena || !run)
        return 1;
    tracer.arena = tracer.graph_parameters.arena = arena_new();
    tracer.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!session_open(&tracer.session, arena_printf(tracer.arena, "paths-%s", run)))
        return 1;
    run_plan_read(tracer.arena,
                  arena_printf(tracer.arena, "%s/plan-%s-%d.rec", tracer.session.records_directory,
                               run, tracer.session.process_index),
                  &tracer.plan);

    SanitizerResult result = sanitizerSubscribe(&subscriber, dispatch_callback, nullptr);
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        result = result ? result : sanitizerEnableDomain(1, subscriber, domains[i]);
    if (check_sanitizer_result(&tracer.session, result, "attach to the program") &&
        (atexit(finish_path_run) != 0 ||
         pthread_atfork(nullptr, nullptr, register_child_exit) != 0))
        session_report_failure(&tracer.session, "out of memory");
    return 1;
}
