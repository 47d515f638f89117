#include "traces/sass/decode/source_files.h"

#include <string.h>

uint32_t source_files_intern(struct arena *arena, struct source_file_table *files, const char *name)
{
    for (size_t i = 0; i < files->names.count; i++)
        if (strcmp(files->names.items[i], name) == 0)
            return (uint32_t)i + 1;
    VEC_PUSH(arena, &files->names, arena_strdup(arena, name));
    return (uint32_t)files->names.count;
}

struct instruction *source_files_copy_code(struct trace *trace, const struct sass_function *sass)
{
    struct source_file_table files = { { trace->source_files, trace->source_file_count,
                                         trace->source_file_count } };
    struct instruction *code =
        arena_copy(trace->arena, sass->trace_code, sass->instruction_count, sizeof *code);
    uint32_t *trace_file = ARENA_NEW(trace->arena, uint32_t, sass->source_file_count + 1);

    for (uint32_t i = 0; i < sass->source_file_count; i++)
        trace_file[i + 1] = source_files_intern(trace->arena, &files, sass->source_files[i]);
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        code[i].source.file_index = trace_file[code[i].source.file_index];
    trace->source_files = files.names.items;
    trace->source_file_count = (uint32_t)files.names.count;
    return code;
}
