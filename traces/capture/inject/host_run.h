/* The host run: the timing library times the program's CUDA calls through callbacks alone. With no
 * activity tracing, the host code between the calls runs as fast as without a profiler. */
#ifndef TRACES_CAPTURE_INJECT_HOST_RUN_H
#define TRACES_CAPTURE_INJECT_HOST_RUN_H

#include <cupti.h>
#include <stdio.h>

/* Must be called on entry to and exit from each CUDA call. */
void host_run_record_call(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const CUpti_CallbackData *call);

/* Must be called first. Classifies all calls in advance, to keep the overhead of recording low. */
void host_run_initialize(void);

void host_run_write_calls(FILE *file);

#endif
