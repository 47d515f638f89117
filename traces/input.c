#include "traces/input.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "traces/accel_sim/accel_sim.h"
#include "traces/format/wst.h"
#include "traces/sketch/sketch.h"

#define EXAMPLE_DIRECTORY "traces/examples"
#define EXPECTED_INPUT "a .wst trace or a YAML sketch"

static const struct {
    const char *suffix;
    struct trace *(*read)(const char *path, struct error *err);
} example_formats[] = { { ".wst", wst_read }, { ".yaml", sketch_read } };

bool input_list_examples(struct arena *arena, name_list *names, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(example_formats); i++)
        if (!data_list_files(arena, EXAMPLE_DIRECTORY, example_formats[i].suffix, names, err))
            return false;
    return true;
}

static struct trace *parse_by_signature(const char *path, const char *bytes, size_t count,
                                        struct error *err)
{
    if (wst_has_signature(bytes, count))
        return wst_parse(path, bytes, count, err);
    if (!count)
        error_set(err, "%s: the file is empty; expected " EXPECTED_INPUT, path);
    else if (count > YAML_MAX_BYTES)
        error_set(err, "%s: not a .wst trace, and larger than a sketch's limit of %d MiB", path,
                  YAML_MAX_BYTES >> 20);
    else
        return sketch_parse(path, bytes, count, err);
    return nullptr;
}

/* The format is detected only after a failure, so that a false detection never rejects valid input.
 */
static struct trace *parse_contents(const char *path, const char *bytes, size_t count,
                                    struct error *err)
{
    struct trace *trace = parse_by_signature(path, bytes, count, err);

    if (trace)
        return trace;

    const struct file_format *format = file_format_detect(bytes, count);
    if (format->kind > FILE_KIND_UNKNOWN_TEXT && format->kind != FILE_KIND_TRACE &&
        format->kind != FILE_KIND_SKETCH)
        file_format_reject(format, path, EXPECTED_INPUT, err);
    return nullptr;
}

/* Reads the file only once, so that `path` may be a pipe. */
static struct trace *open_file(struct arena *arena, const char *path, struct error *err)
{
    size_t count;
    const char *bytes = file_read(arena, path, WST_MAX_FILE_BYTES, &count, err);

    if (bytes)
        return parse_contents(path, bytes, count, err);
    file_explain_wrong_kind(path, FILE_KIND_TRACE, EXPECTED_INPUT, err);
    return nullptr;
}

static void report_missing_input(struct arena *arena, const char *input, struct error *err)
{
    char similar_names[ERROR_MESSAGE_BYTES / 4] = "";
    name_list names = {};

    if (!input_list_examples(arena, &names, err)) {
        error_prefix(err, "%s: no such file, and the examples cannot be listed", input);
        return;
    }
    VEC_FOR_EACH (name, &names)
        if (text_is_similar(input, *name))
            text_append_word(similar_names, sizeof similar_names, *name);
    error_set(err, "no such file or bundled example%s%s%s; `warpstep examples` lists them",
              *similar_names ? " (near: " : "", similar_names, *similar_names ? ")" : "");
    error_prefix(err, "%s", *input ? input : "''");
}

static struct trace *open_input(struct arena *arena, const char *input, struct error *err)
{
    const enum file_type type = file_get_type(input);

    if (accel_sim_is_trace(input))
        return accel_sim_read(input, err);
    if (type != FILE_TYPE_MISSING && type != FILE_TYPE_DIRECTORY)
        return open_file(arena, input, err);

    const char *directory =
        strchr(input, '/') ? nullptr : data_get_path(arena, EXAMPLE_DIRECTORY, err);
    for (size_t i = 0; directory && i < COUNT_OF(example_formats); i++) {
        const char *path =
            arena_printf(arena, "%s/%s%s", directory, input, example_formats[i].suffix);

        if (file_exists(path))
            return example_formats[i].read(path, err);
    }
    if (type == FILE_TYPE_DIRECTORY)
        error_set(
            err,
            "%s: a directory with no kernelslist file; expected a .wst trace, a YAML sketch or "
            "an Accel-Sim trace",
            input);
    else
        report_missing_input(arena, input, err);
    return nullptr;
}

struct trace *input_open(const char *input, struct error *err)
{
    struct arena *arena = arena_new();
    struct trace *trace = open_input(arena, input, err);

    arena_free(arena);
    return trace;
}

struct trace *input_open_memory(const char *name, const void *bytes, size_t count,
                                struct error *err)
{
    const char *contents = count ? bytes : "";

    if (accel_sim_is_trace_content(name, contents, count))
        return accel_sim_parse(name, contents, count, err);
    if (file_check_size(name, count, WST_MAX_FILE_BYTES, err))
        return parse_contents(name, contents, count, err);
    file_format_explain_mismatch(file_format_detect(contents, FILE_FORMAT_PREFIX_BYTES), name,
                                 FILE_KIND_TRACE, EXPECTED_INPUT, err);
    return nullptr;
}
