#include "tests/support.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "warpstep/warpstep.h"

static const char *get_temp_directory(struct arena *arena)
{
    const char *parent = getenv("TMPDIR");

    return arena_printf(arena, "%s/warpstep-test-%d", parent ? parent : P_tmpdir, (int)getpid());
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int kind, [[maybe_unused]] struct FTW *position)
{
    return remove(path);
}

static void remove_temp_directory(struct arena *arena)
{
    (void)nftw(get_temp_directory(arena), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int arena_setup(void **state)
{
    *state = arena_new();
    remove_temp_directory(*state);
    return 0;
}

int arena_teardown(void **state)
{
    remove_temp_directory(*state);
    arena_free(*state);
    return 0;
}

const char *get_temp_path(struct arena *arena, const char *name)
{
    const char *directory = get_temp_directory(arena);

    assert_true(mkdir(directory, 0700) == 0 || errno == EEXIST);
    return arena_printf(arena, "%s/%s", directory, name);
}

const char *write_temp_file(struct arena *arena, const char *name, const char *text)
{
    const char *path = get_temp_path(arena, name);
    FILE *file = fopen(path, "wb");

    assert_true(file && fputs(text, file) >= 0);
    assert_true(file && fclose(file) == 0);
    return path;
}

void check_contains(const char *text, const char *substring, const char *file, int line)
{
    if (text && strstr(text, substring))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", substring);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%.10g is not within %g of %.10g\n", value, tolerance, expected);
    _fail(file, line);
}

size_t count_launches(const char *input)
{
    ws_error err;
    ws_trace *trace = ws_trace_open(input, &err);

    if (!trace)
        fail_msg("%s", err.message);

    const size_t launch_count = ws_trace_describe(trace).launches;
    ws_trace_free(trace);
    return launch_count;
}
