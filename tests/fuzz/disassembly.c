/* nvdisasm output: either a single function f, or part of a capture whose paths are then
 * reconstructed. */
#include <assert.h>

#include "base/arena.h"
#include "tests/fuzz/support.h"
#include "traces/sass/sass.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct arena *arena = arena_new();
    struct error err = { "" };
    const char *listing = arena_printf(arena, "%.*s", (int)count, (const char *)bytes);
    const struct sass_function *sass = sass_decode(arena, listing, "f", "fuzz.sass", &err);

    assert(sass ? sass->instruction_count > 0 : *err.message);
    arena_free(arena);
    if (!sass)
        fuzz_read_directory(bytes, count, fuzz_build_capture_trace);
    return 0;
}
