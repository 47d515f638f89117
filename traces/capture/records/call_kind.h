/* Classifies CUDA runtime and driver calls by their effect on the host's timeline, following "API
 * synchronization behavior" in the CUDA runtime reference. */
#ifndef TRACES_CAPTURE_RECORDS_CALL_KIND_H
#define TRACES_CAPTURE_RECORDS_CALL_KIND_H

enum call_kind {
    CALL_SUBMISSION,      /* a launch, a memset or an asynchronous copy */
    CALL_SYNCHRONIZATION, /* of an event, a stream or a context */
    CALL_BLOCKING_COPY,   /* waits unless both sides are on a device */
    CALL_RELEASE,         /* frees memory or a context, after an implicit synchronization */
    CALL_QUERY,           /* of an event or a stream, whose work was complete */
    CALL_PENDING_QUERY,   /* a query that returned "not ready" */
    CALL_MEMORY_QUERY,    /* of the free device memory */
    CALL_PROFILER_START,
    CALL_PROFILER_STOP,
    CALL_HOST_WORK, /* traced for its correlation ID; its duration is host time */
    CALL_UNTRACED,  /* also host time; tracing would only add overhead */

    /* Overhead intervals that CUPTI reports, which are not calls. */
    CALL_PROFILING_OVERHEAD,
    CALL_MODULE_LOAD,

    CALL_POLLING_LOOP, /* pending queries and the final query, merged in post-processing */
};

/* `name` is a CUPTI callback name, such as "cudaMemcpyAsync_v3020" or "cuStreamQuery_ptsz". A query
 * is CALL_QUERY regardless of its return value. */
enum call_kind call_classify_name(const char *name);

/* Whether the call launches a kernel or a graph. */
bool call_is_launch(const char *name);

#endif
