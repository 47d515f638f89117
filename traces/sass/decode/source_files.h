/* Interned source file names. A SASS function and a trace each have their own table. */
#ifndef TRACES_SASS_DECODE_SOURCE_FILES_H
#define TRACES_SASS_DECODE_SOURCE_FILES_H

#include "base/arena.h"
#include "traces/sass/sass.h"

struct source_file_table {
    VEC(const char *) names;
};

/* Returns the index + 1 of `name`. A new name is copied into `arena` and appended. */
uint32_t source_files_intern(struct arena *arena, struct source_file_table *files,
                             const char *name);

/* Returns a copy of sass->trace_code in the trace's arena, whose source locations refer to
 * trace->source_files. Adds the files that the trace lacks. */
struct instruction *source_files_copy_code(struct trace *trace, const struct sass_function *sass);

#endif
