/* Assembles the kernel files and copies of an Accel-Sim application into a trace. */
#ifndef TRACES_ACCEL_SIM_APPLICATION_H
#define TRACES_ACCEL_SIM_APPLICATION_H

#include <stdint.h>

#include "base/os/byte_source.h"

struct accel_sim_application;

struct accel_sim_application *application_new(void);
void application_free(struct accel_sim_application *application);

/* Call these two in host submission order. */
bool application_add_kernel(struct accel_sim_application *application,
                            const struct byte_source *source, struct error *err);
void application_add_copy(struct accel_sim_application *application, uint64_t address,
                          int64_t bytes);

/* Adds a caveat to trace.notes. */
void application_add_note(struct accel_sim_application *application, const char *note);

/* Transfers the trace to the caller, without a name and not yet verified. */
struct trace *application_finish(struct accel_sim_application *application);

#endif
