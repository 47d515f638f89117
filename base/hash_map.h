/* Hash functions, and an arena-allocated hash map from 64-bit keys to 64-bit values, with open
 * addressing and linear probing. */
#ifndef BASE_HASH_MAP_H
#define BASE_HASH_MAP_H

#include <stddef.h>
#include <stdint.h>

struct arena;

struct hash_map_entry {
    uint64_t key;
    uint64_t value; /* 0 marks a free entry, so a stored value is never 0 */
};

/* All zeroes is an empty map. */
struct hash_map {
    struct hash_map_entry *entries;
    size_t count, capacity;
};

/* Returns the value of `key`, or 0 if it is absent. */
uint64_t hash_map_get(const struct hash_map *map, uint64_t key);

/* Returns a pointer to the value of `key`, valid until the next insertion. If the value is 0, the
 * key is new and the caller must store a nonzero value. */
uint64_t *hash_map_get_or_insert(struct arena *arena, struct hash_map *map, uint64_t key);

/* Makes room for `count` keys in all, so that inserting them rehashes nothing. */
void hash_map_reserve(struct arena *arena, struct hash_map *map, size_t count);

/* Mixes `word` into `hash`. */
static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    /* `hash` is multiplied first, so that two small numbers do not cancel. */
    hash = (hash * 0xff51afd7ed558ccdU + word) * 0x9e3779b97f4a7c15U + 1;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U + 1;
    return hash_add(hash, count);
}

#endif
