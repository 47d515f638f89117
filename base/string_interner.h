/* Assigns each distinct string an index from 0, in order of first occurrence. */
#ifndef BASE_STRING_INTERNER_H
#define BASE_STRING_INTERNER_H

#include "base/arena.h"
#include "base/hash_map.h"

/* All zeroes is empty. The strings are borrowed. */
struct string_interner {
    struct hash_map index_by_hash;
    VEC(const char *) strings;
};

/* Returns the index of `text`. A new string's index is strings.count before the call. */
size_t string_intern(struct arena *arena, struct string_interner *interner, const char *text);

#endif
