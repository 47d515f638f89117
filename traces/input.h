/* Detects the format of an input and calls its reader. */
#ifndef TRACES_INPUT_H
#define TRACES_INPUT_H

#include "base/os/data_directory.h"

struct trace;

/* `input` is a .wst file or a sketch, distinguished by content; an Accel-Sim trace; or the name of
 * a bundled example. The caller releases the result with trace_free(). */
struct trace *input_open(const char *input, struct error *err);

/* Like input_open() on a file `name` with these contents, except that an Accel-Sim kernel list is
 * rejected. Borrows nothing. `bytes` may be NULL if `count` is 0. */
struct trace *input_open_memory(const char *name, const void *bytes, size_t count,
                                struct error *err);

/* Appends the names of the bundled examples to `names`, and sorts it. */
bool input_list_examples(struct arena *arena, name_list *names, struct error *err);

#endif
