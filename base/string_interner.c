#include "base/string_interner.h"

#include <string.h>

size_t string_intern(struct arena *arena, struct string_interner *interner, const char *text)
{
    for (uint64_t key = hash_bytes(0, text, strlen(text));; key++) {
        uint64_t *slot = hash_map_get_or_insert(arena, &interner->index_by_hash, key);

        if (!*slot) {
            VEC_PUSH(arena, &interner->strings, text);
            *slot = interner->strings.count;
        }
        if (strcmp(interner->strings.items[*slot - 1], text) == 0)
            return *slot - 1;
    }
}
