#include "base/symbols/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* From the C++ ABI, which has no C header. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status); /* NOLINT */

/* Without the prefix test, a kernel named f would be demangled as the type float. */
bool is_mangled(const char *name)
{
    return strncmp(name, "_Z", 2) == 0;
}

const char *demangle_symbol(struct arena *arena, const char *symbol)
{
    int status;
    char *name = is_mangled(symbol) ? __cxa_demangle(symbol, nullptr, nullptr, &status) : nullptr;
    const char *copy = arena_strdup(arena, name ? name : symbol);

    free(name);
    return copy;
}
