#include "tests/cli_support.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warpstep/warpstep.h>

const char *read_file_text(struct arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    VEC(char) text = {};

    assert_non_null(file);
    for (int c; file && (c = fgetc(file)) != EOF;)
        VEC_PUSH(arena, &text, (char)c);
    VEC_PUSH(arena, &text, '\0');
    assert_true(file && fclose(file) == 0);
    return text.items;
}

static pid_t start_process(struct arena *arena, const char *const *wrapper, const char *program,
                           int out, const char *const *arguments)
{
    const char *err = write_temp_file(arena, "stderr", "");
    VEC(char *) argv = {};
    posix_spawn_file_actions_t actions;
    pid_t child;

    for (; wrapper && *wrapper; wrapper++)
        VEC_PUSH(arena, &argv, arena_strdup(arena, *wrapper));
    VEC_PUSH(arena, &argv, arena_strdup(arena, program));
    for (; *arguments; arguments++)
        VEC_PUSH(arena, &argv, arena_strdup(arena, *arguments));
    VEC_PUSH(arena, &argv, nullptr);

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY, 0);
    assert_int_equal(posix_spawnp(&child, argv.items[0], &actions, nullptr, argv.items, environ),
                     0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

pid_t start_warpstep(struct arena *arena, const char *const *wrapper, int out,
                     const char *const *arguments)
{
    const char *program = getenv("WARPSTEP_PROGRAM");

    return start_process(arena, wrapper, program ? program : "build/warpstep", out, arguments);
}

struct process_result wait_for_process(struct arena *arena, pid_t child)
{
    int status;

    assert_int_equal(waitpid(child, &status, 0), child);
    return (struct process_result){ WIFEXITED(status) ? WEXITSTATUS(status) : -1, "",
                                    read_file_text(arena, get_temp_path(arena, "stderr")) };
}

struct process_result run_warpstep_redirected(struct arena *arena, int out,
                                              const char *const *arguments)
{
    return wait_for_process(arena, start_warpstep(arena, nullptr, out, arguments));
}

struct process_result run_warpstep_wrapped(struct arena *arena, const char *const *wrapper,
                                           const char *const *arguments)
{
    const char *path = write_temp_file(arena, "stdout", "");
    const int out = open(path, O_WRONLY | O_CLOEXEC);
    struct process_result result =
        wait_for_process(arena, start_warpstep(arena, wrapper, out, arguments));

    close(out);
    result.stdout_text = read_file_text(arena, path);
    return result;
}

struct process_result run_warpstep(struct arena *arena, const char *const *arguments)
{
    return run_warpstep_wrapped(arena, nullptr, arguments);
}

const char *get_output(struct process_result result)
{
    if (result.exit_status != 0)
        fail_msg("exit status %d: %s", result.exit_status, result.stderr_text);
    return result.stdout_text;
}

void assert_refused(struct process_result result, int status, const char *substring)
{
    assert_contains(result.stderr_text, substring);
    assert_int_equal(count_occurrences(result.stderr_text, "warpstep: "), 1);
    assert_int_equal(result.exit_status, status);
    assert_string_equal(result.stdout_text, "");
}

const char *read_well_formed_svg(struct arena *arena, const char *path)
{
    get_output(wait_for_process(arena, start_process(arena, nullptr, "xmllint", STDOUT_FILENO,
                                                     ARGUMENTS("--noout", "--nonet", path))));
    return read_file_text(arena, path);
}

size_t count_occurrences(const char *text, const char *substring)
{
    size_t count = 0;

    for (text = strstr(text, substring); text; text = strstr(text + 1, substring))
        count++;
    return count;
}

void assert_fits_100_columns(const char *text)
{
    for (const char *end = strchr(text, '\n'); end; text = end + 1, end = strchr(text, '\n'))
        assert_in_range(end - text, 0, 100);
}

static const char *read_field(struct arena *arena, const char **cursor)
{
    const char *position = *cursor;
    const bool quoted = *position == '"';
    VEC(char) field = {};

    for (position += quoted; quoted ? *position : !strchr(",\"\r\n", *position); position++) {
        if (*position == '"' && *++position != '"')
            break;
        VEC_PUSH(arena, &field, *position);
    }
    VEC_PUSH(arena, &field, '\0');
    *cursor = position;
    return field.items;
}

struct csv_table csv_read(struct arena *arena, const char *text)
{
    struct csv_table csv = {};

    for (size_t line = 0; *text;) {
        VEC_PUSH(arena, &csv.fields, read_field(arena, &text));
        if (*text == ',') {
            text++;
            continue;
        }
        assert_int_equal(strncmp(text, "\r\n", 2), 0);
        text += 2;
        if (line == 0)
            csv.column_count = csv.fields.count;
        csv.row_count = line++;
        assert_int_equal(csv.fields.count, line * csv.column_count);
    }
    return csv;
}

const char *csv_get_text(const struct csv_table *csv, size_t row, const char *column)
{
    for (size_t i = 0; i < csv->column_count && row < csv->row_count; i++)
        if (strcmp(csv->fields.items[i], column) == 0)
            return csv->fields.items[(row + 1) * csv->column_count + i];
    fail_msg("no %s in row %zu", column, row);
    return "";
}

double csv_get_number(const struct csv_table *csv, size_t row, const char *column)
{
    const char *text = csv_get_text(csv, row, column);
    char *end;
    const double number = strtod(text, &end);

    assert_true(end != text && *end == '\0');
    return number;
}

const char *write_chain_sketch(struct arena *arena, const char *file, const char *quoted_kernel)
{
    return write_temp_file(arena, file,
                           arena_printf(arena,
                                        "kernel: %s\nblocks: 64\nthreads: 32\nshared_bytes: 8000\n"
                                        "body:\n  - repeat: 1000\n    body:\n      - fp32: 4\n",
                                        quoted_kernel));
}

const char *create_stairs_trace(struct arena *arena, const char *name)
{
    const char *path = get_temp_path(arena, name);

    get_output(run_warpstep(arena, ARGUMENTS("import", "stairs", "-o", path)));
    return path;
}

void assert_is_stairs_trace(const char *path)
{
    ws_error err;
    ws_trace *trace = ws_trace_open(path, &err);

    assert_non_null(trace);
    assert_string_equal(ws_trace_kernel(trace, 0), "stairs");
    ws_trace_free(trace);
}
