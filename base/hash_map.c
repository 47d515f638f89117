#include "base/hash_map.h"

#include "base/arena.h"

enum { MIN_CAPACITY = 16 };

static struct hash_map_entry *find_entry(const struct hash_map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t index = hash_add(0, key) & mask;

    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & mask;
    return &map->entries[index];
}

uint64_t hash_map_get(const struct hash_map *map, uint64_t key)
{
    return map->capacity ? find_entry(map, key)->value : 0;
}

static void resize_table(struct arena *arena, struct hash_map *map, size_t capacity)
{
    const struct hash_map old = *map;

    map->capacity = capacity;
    map->entries = ARENA_NEW(arena, struct hash_map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find_entry(map, old.entries[i].key) = old.entries[i];
}

void hash_map_reserve(struct arena *arena, struct hash_map *map, size_t count)
{
    size_t capacity = MIN_CAPACITY;

    while (capacity < 2 * count)
        capacity *= 2;
    if (capacity > map->capacity)
        resize_table(arena, map, capacity);
}

uint64_t *hash_map_get_or_insert(struct arena *arena, struct hash_map *map, uint64_t key)
{
    if (2 * map->count >= map->capacity)
        resize_table(arena, map, map->capacity ? 2 * map->capacity : MIN_CAPACITY);

    struct hash_map_entry *entry = find_entry(map, key);
    map->count += !entry->value;
    entry->key = key;
    return &entry->value;
}
