/* Converts CUPTI activity records to the record format of records.h. */
#ifndef TRACES_CAPTURE_INJECT_ACTIVITIES_H
#define TRACES_CAPTURE_INJECT_ACTIVITIES_H

#include <cupti.h>

#include "traces/capture/inject/session.h"
#include "traces/capture/records/call_kind.h"

/* Writes the records of one activity buffer to `file`, and reports a failed launch to `session`. */
void activities_write_buffer(struct injection_session *session, FILE *file, uint8_t *buffer,
                             size_t bytes);

/* The calling thread's ID, as CUPTI assigns it. */
static inline uint32_t activities_get_thread_id(void)
{
    return (uint32_t)pthread_self();
}

/* Writes a call or an overhead interval that has no correlation ID. */
void activities_write_interval(FILE *file, enum call_kind kind, uint32_t thread_id,
                               uint64_t start_ns, uint64_t end_ns);

/* Returns "" for a call of a driver that is newer than this CUPTI. */
const char *activities_get_call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id);

#endif
