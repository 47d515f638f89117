#include "tests/fuzz/support.h"

#include <assert.h>
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/handles.h"
#include "base/arena.h"
#include "base/arithmetic.h"

/* Above these limits simulation is slow under the sanitizers, and the targets test the readers. */
enum { MAX_LAUNCHES = 16, MAX_BLOCKS = 1 << 16, MAX_PATH_INSTRUCTIONS = 1 << 16 };

/* The script removes $TMPDIR afterwards. */
static const char *get_temp_directory(void)
{
    static char directory[PATH_MAX / 2];

    if (!*directory) {
        (void)snprintf(directory, sizeof directory, "%s/fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
        if (!mkdtemp(directory))
            abort();
    }
    return directory;
}

const char *fuzz_write_file(const char *name, const void *bytes, size_t count)
{
    static char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s/%s", get_temp_directory(), name);
    unlink(path); /* may be a symlink to a seed */

    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        abort();
    return path;
}

void fuzz_read_directory(const uint8_t *bytes, size_t count,
                         void (*read)(const char *directory, const char *file))
{
    const char *seeds = getenv("WARPSTEP_FUZZ_DIRECTORY");
    DIR *listing = seeds ? opendir(seeds) : nullptr;
    struct arena *arena = arena_new();
    const char *replaced = nullptr;

    assert(listing && "WARPSTEP_FUZZ_DIRECTORY must be the absolute path of a directory");
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        const char *copy = arena_printf(arena, "%s/%s", get_temp_directory(), name);
        const size_t skipped = strlen(name) + 1;

        if (*name == '.')
            continue;
        unlink(copy);
        if (count >= skipped && bytes[skipped - 1] == '\n' && !memcmp(bytes, name, skipped - 1))
            replaced = fuzz_write_file(name, bytes + skipped, count - skipped);
        else if (symlink(arena_printf(arena, "%s/%s", seeds, name), copy) != 0)
            abort();
    }
    closedir(listing);
    if (replaced)
        read(get_temp_directory(), replaced);
    arena_free(arena);
}

static bool is_small_trace(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->launch_count; i++)
        if (launch_get_block_count(&trace->launches[i]) > MAX_BLOCKS)
            return false;
    for (uint32_t i = 0; i < trace->kernel_count; i++)
        for (uint32_t path = 0; path < trace->kernels[i].path_count; path++)
            if (path_count_instructions(&trace->kernels[i].paths[path], 0, nullptr) >
                MAX_PATH_INSTRUCTIONS)
                return false;
    return ws_trace_describe((const ws_trace *)trace).launches <= MAX_LAUNCHES;
}

void fuzz_simulate_trace(const ws_trace *trace, const ws_card *card)
{
    static ws_card *default_card;
    ws_error err;

    if (!default_card)
        default_card = ws_card_of_trace(nullptr, &err);
    assert(default_card);

    /* The captured card is derived from the trace's device properties, which are also fuzzed
     * input. */
    ws_card *captured_card =
        !card && import_trace_handle(trace)->device ? ws_card_of_trace(trace, &err) : nullptr;
    const ws_question requests[] = {
        { trace, card ?: captured_card ?: default_card, .sms = 2 },
        { trace, card ?: default_card, .blocks = 3, .blind = true },
    };

    for (size_t i = 0; i < COUNT_OF(requests) && is_small_trace(import_trace_handle(trace)); i++) {
        ws_result *result = ws_run(&requests[i], &err);

        assert(result ? isfinite(result->total_us) && result->kernel_us >= 0 : *err.message);
        ws_result_free(result);
    }
    ws_card_free(captured_card);
}

void fuzz_check_open_result(ws_trace *trace, const char *message)
{
    if (trace)
        fuzz_simulate_trace(trace, nullptr);
    else
        assert(*message);
    ws_trace_free(trace);
}

void fuzz_build_capture_trace(const char *directory, [[maybe_unused]] const char *file)
{
    ws_error err = { "" };

    fuzz_check_open_result(ws_capture_fold(directory, &err), err.message);
}
