/* Unique abbreviations of a program's kernel names. Colliding abbreviations get a distinguishing
 * word from the full name, as in "reduce [double]", or else a sequence number. */
#ifndef OUTPUT_SHORT_NAMES_H
#define OUTPUT_SHORT_NAMES_H

#include <warpstep/warpstep.h>

#include "output/table/table.h"

/* In columns: the width used in CSV and JSON, and the lower bound on any `width`. */
enum { SHORT_NAME_WIDTH = 60, MIN_SHORT_NAME_WIDTH = 16 };

struct short_names;

struct short_names *short_names_new(struct arena *arena, const char *const *names,
                                    size_t name_count, size_t width);
struct short_names *short_names_from_trace(struct arena *arena, const ws_trace *trace,
                                           size_t width);

/* Returns printable text. A `name` that is not in the set is only truncated to the width. */
const char *short_names_get(struct short_names *names, const char *name);

/* Abbreviates the kernel names in column 0 to the width that the other columns leave. */
void short_names_apply_to_table(struct table *table, const ws_trace *trace);

#endif
