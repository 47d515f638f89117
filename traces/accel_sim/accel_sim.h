/* Importer for the output of Accel-Sim's tracer: a kernel list with the copies and launches in host
 * order, and one kernel file per launch with one text line per warp instruction. */
#ifndef TRACES_ACCEL_SIM_ACCEL_SIM_H
#define TRACES_ACCEL_SIM_ACCEL_SIM_H

#include <stddef.h>

#include "base/error.h"

/* Whether `path` is a directory that holds a kernel list, or a file whose name or first bytes are
 * those of a kernel list or kernel file. */
bool accel_sim_is_trace(const char *path);

/* The file test of accel_sim_is_trace(), for bytes in memory. `name` represents the path. */
bool accel_sim_is_trace_content(const char *name, const char *bytes, size_t count);

/* Both return a verified trace, which the caller releases with trace_free(), or NULL. A single
 * kernel file is one launch. accel_sim_parse() rejects a kernel list. */
struct trace *accel_sim_read(const char *path, struct error *err);
struct trace *accel_sim_parse(const char *name, const char *bytes, size_t count, struct error *err);

#endif
