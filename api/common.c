
#include "api/strings.h"
#include "base/arena.h"
#include "warpstep/warpstep.h"

struct owned_strings {
    ws_strings strings; /* first, since the caller holds its address */
    struct arena *arena;
};

ws_strings *strings_copy(const char *const *items, size_t count)
{
    struct arena *arena = arena_new();
    struct owned_strings *owned = ARENA_NEW(arena, struct owned_strings, 1);
    const char **copies = ARENA_NEW(arena, const char *, count);

    for (size_t i = 0; i < count; i++)
        copies[i] = arena_strdup(arena, items[i]);
    *owned = (struct owned_strings){ { count, copies }, arena };
    return &owned->strings;
}

void ws_strings_free(ws_strings *strings)
{
    if (strings)
        arena_free(((struct owned_strings *)strings)->arena);
}

const char *ws_version(void)
{
    return WARPSTEP_VERSION;
}
