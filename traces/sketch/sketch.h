/* Sketches: workloads described by hand in YAML, as docs/sketches.md explains. */
#ifndef TRACES_SKETCH_SKETCH_H
#define TRACES_SKETCH_SKETCH_H

#include <stddef.h>

struct error;
struct trace;

/* Both return a verified trace, which the caller releases with trace_free(), or NULL. */
struct trace *sketch_read(const char *path, struct error *err);
struct trace *sketch_parse(const char *path, const char *bytes, size_t count, struct error *err);

/* Rebuilds `sketch` with `threads_per_block` in every launch, and enough blocks to keep each
 * launch's thread count. Fails for a trace that is not a sketch. */
struct trace *sketch_resize_blocks(const struct trace *sketch, int threads_per_block,
                                   struct error *err);

#endif
