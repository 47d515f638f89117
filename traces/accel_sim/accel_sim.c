#include "traces/accel_sim/accel_sim.h"

#include <inttypes.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/os/file_system.h"
#include "base/text.h"
#include "traces/accel_sim/application.h"
#include "traces/accel_sim/line_reader.h"
#include "traces/accel_sim/scanner.h"
#include "traces/trace.h"
#include "traces/verifier.h"

#define LIST_NAME "kernelslist"

enum { MAX_LIST_LINES = 1 << 22, DETECTION_PREFIX_BYTES = 31 };
enum accel_sim_input_kind { KIND_OTHER, KIND_DIRECTORY, KIND_LIST, KIND_KERNEL };

static bool has_kernel_suffix(const char *name)
{
    static const char *const suffixes[] = { ".trace", ".traceg", ".trace.xz", ".traceg.xz",
                                            ".tracez" };

    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_ends_with(name, suffixes[i]))
            return true;
    return false;
}

static bool is_list_name(const char *name)
{
    return strcmp(name, LIST_NAME ".g") == 0 || strcmp(name, LIST_NAME) == 0 ||
           text_starts_with(name, LIST_NAME "_ctx_");
}

/* Sets `path` to a kernel list in `directory` and returns the number of equally suitable lists. The
 * grouped list takes precedence, since raw files are often deleted after grouping. */
static int find_kernel_list(struct arena *arena, const char *directory, const char **path)
{
    struct error ignored;
    name_list names = {};
    const char *best_name = nullptr;
    bool has_grouped_list = false;
    int list_count = 0;

    if (!directory_list_entries(arena, directory, &names, &ignored))
        return 0;
    VEC_FOR_EACH (name, &names) {
        if (!is_list_name(*name))
            continue;
        list_count++;
        if (!has_grouped_list || (text_ends_with(*name, ".g") && strcmp(*name, best_name) < 0))
            best_name = *name;
        has_grouped_list |= text_ends_with(*name, ".g");
    }
    if (best_name)
        *path = arena_printf(arena, "%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/",
                             best_name);
    return has_grouped_list ? 1 : list_count;
}

/* `prefix` holds the first `count` bytes of the input, or all of them. */
static enum accel_sim_input_kind detect_kind(const char *name, const char *prefix, size_t count)
{
    char text[DETECTION_PREFIX_BYTES + 1] = "";
    const char *cursor = text;

    if (has_kernel_suffix(name))
        return KIND_KERNEL;
    if (text_starts_with(basename(name), LIST_NAME) && !text_ends_with(name, ".wst"))
        return KIND_LIST;
    memcpy(text, prefix, MIN(count, (size_t)DETECTION_PREFIX_BYTES));
    if (scan_literal(&cursor, "-kernel name"))
        return KIND_KERNEL;
    return scan_literal(&cursor, "MemcpyHtoD,") || scan_literal(&cursor, "kernel-") ? KIND_LIST
                                                                                    : KIND_OTHER;
}

static enum accel_sim_input_kind detect_path_kind(const char *path)
{
    const enum file_type type = file_get_type(path);
    char prefix[DETECTION_PREFIX_BYTES];
    size_t count = sizeof prefix;
    struct byte_source source;
    struct error ignored;

    if (type != FILE_TYPE_REGULAR)
        return type == FILE_TYPE_DIRECTORY ? KIND_DIRECTORY : KIND_OTHER;

    const bool is_read = byte_source_open_file(&source, path, &ignored) &&
                         byte_source_read(&source, 0, prefix, &count, &ignored);
    byte_source_close(&source);
    return detect_kind(path, prefix, is_read ? count : 0);
}

bool accel_sim_is_trace_content(const char *name, const char *bytes, size_t count)
{
    return detect_kind(name, bytes, count) != KIND_OTHER;
}

bool accel_sim_is_trace(const char *path)
{
    struct arena *arena = arena_new();
    const enum accel_sim_input_kind kind = detect_path_kind(path);
    const bool is_trace =
        kind == KIND_DIRECTORY ? find_kernel_list(arena, path, &path) > 0 : kind != KIND_OTHER;

    arena_free(arena);
    return is_trace;
}

static bool read_copy(struct accel_sim_application *application, const char *line,
                      struct error *err)
{
    const char *cursor = line + strlen("MemcpyHtoD");
    uint64_t address, bytes;

    if (!scan_literal(&cursor, ",") || !scan_hex_digits(&cursor, &address) ||
        !scan_literal(&cursor, ",") || !scan_digits(&cursor, &bytes) || *cursor ||
        bytes > TRACE_MAX_TOTAL_BYTES)
        return report_unexpected_text(line, "MemcpyHtoD,0xADDRESS,BYTES with up to 2^50 bytes",
                                      err);
    application_add_copy(application, address, (int64_t)bytes);
    return true;
}

static bool read_kernel_file(struct accel_sim_application *application, const char *path,
                             struct error *err)
{
    struct byte_source source;
    const bool ok = byte_source_open_file(&source, path, err) &&
                    application_add_kernel(application, &source, err);

    byte_source_close(&source);
    return ok;
}

static bool read_commands(struct arena *arena, struct accel_sim_application *application,
                          struct line_reader *reader, const char *directory, struct error *err)
{
    int skipped_count = 0;

    for (int count = 0; count <= MAX_LIST_LINES; count++) {
        const char *line;
        bool ok = line_reader_next(reader, &line, err);

        if (ok && !line) {
            if (skipped_count)
                application_add_note(
                    application, arena_printf(arena,
                                              "Commands in the list other than launches and copies "
                                              "to the device were left out: %d.",
                                              skipped_count));
            return true;
        }
        if (!ok)
            return false;
        if (text_starts_with(line, "MemcpyHtoD"))
            ok = read_copy(application, line, err);
        else if (text_starts_with(line, "kernel") || has_kernel_suffix(line))
            ok = read_kernel_file(
                application, arena_printf(arena, "%s%s", *line == '/' ? "" : directory, line), err);
        else if (strchr(line, ','))
            skipped_count++;
        else
            ok = report_unexpected_text(line, "a kernel file's name, or MemcpyHtoD", err);
        if (!ok)
            return false;
    }
    return error_set(err, "the list has over %d lines", MAX_LIST_LINES);
}

static bool read_kernel_list(struct arena *arena, struct accel_sim_application *application,
                             const char *path, struct error *err)
{
    struct byte_source source;
    struct line_reader *reader =
        byte_source_open_file(&source, path, err) ? line_reader_open(arena, &source, err) : nullptr;
    const bool ok = reader && (read_commands(arena, application, reader,
                                             file_get_directory(arena, path), err) ||
                               line_reader_prefix_location(reader, err));

    if (reader)
        line_reader_close(reader);
    byte_source_close(&source);
    return ok;
}

/* All kernel lists have the same file name, so the trace takes the name of the list's directory, or
 * of its parent if the directory has the tracer's default name, "traces". */
static const char *get_trace_name(struct arena *arena, const char *list_path)
{
    char *path =
        file_resolve_path(arena, arena_printf(arena, "%s.", file_get_directory(arena, list_path)));

    if (path && text_ends_with(path, "/traces"))
        *strrchr(path, '/') = '\0';
    return path && *basename(path) ? basename(path) : LIST_NAME;
}

/* Returns the verified trace, or NULL. Errors name `path`. */
static struct trace *finish_trace(struct accel_sim_application *application, const char *trace_name,
                                  const char *path, struct error *err)
{
    struct trace *trace = application_finish(application);

    trace->name = arena_strdup(trace->arena, trace_name);
    if (trace_verify(trace, err))
        return trace;
    error_prefix(err, "%s", path);
    trace_free(trace);
    return nullptr;
}

struct trace *accel_sim_read(const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    struct accel_sim_application *application = application_new();
    const enum accel_sim_input_kind kind = detect_path_kind(path);
    const char *list_path = path;
    struct trace *trace = nullptr;

    if (kind == KIND_KERNEL) {
        if (read_kernel_file(application, path, err))
            trace = finish_trace(application, file_get_stem(arena, path), path, err);
    } else if (kind == KIND_DIRECTORY && find_kernel_list(arena, path, &list_path) != 1) {
        error_set(err, "%s: the directory has several " LIST_NAME " files; name the one to read",
                  path);
    } else if (read_kernel_list(arena, application, list_path, err)) {
        trace = finish_trace(application, get_trace_name(arena, list_path), list_path, err);
    }
    application_free(application);
    arena_free(arena);
    return trace;
}

struct trace *accel_sim_parse(const char *name, const char *bytes, size_t count, struct error *err)
{
    if (detect_kind(name, bytes, count) == KIND_LIST) {
        error_set(err,
                  "%s: an Accel-Sim kernel list refers to other files, so it cannot be read from "
                  "memory; open it by path, or pass one kernel file",
                  name);
        return nullptr;
    }

    struct arena *arena = arena_new();
    struct accel_sim_application *application = application_new();
    const struct byte_source source = byte_source_wrap_memory(name, bytes, count);
    struct trace *trace = application_add_kernel(application, &source, err)
                              ? finish_trace(application, file_get_stem(arena, name), name, err)
                              : nullptr;

    application_free(application);
    arena_free(arena);
    return trace;
}
