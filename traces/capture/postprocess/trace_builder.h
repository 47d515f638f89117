/* Builds a trace from the records of a capture. Needs no GPU. */
#ifndef TRACES_CAPTURE_POSTPROCESS_TRACE_BUILDER_H
#define TRACES_CAPTURE_POSTPROCESS_TRACE_BUILDER_H

#include "traces/capture/path_coverage.h"

struct trace *trace_builder_build(const struct capture_records *records, struct error *err);

/* `directory` holds the records that a capture kept. */
struct trace *trace_builder_build_from_directory(const char *directory, struct error *err);

#endif
