/* A region allocator: memory with one owner and one lifetime. Allocation returns zeroed memory or
 * aborts, so bound any size that was read from a file first. An arena is not thread-safe. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

#include "base/error.h"

struct arena;

/* Called before aborting for lack of memory. A weak no-op that a program may override. */
void arena_report_exhaustion(void);

struct arena *arena_new(void);
void arena_free(struct arena *arena); /* accepts NULL */

[[gnu::returns_nonnull]]
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* As arena_alloc(), but returns NULL if the system is out of memory: for large, validated sizes. */
void *arena_try_alloc(struct arena *arena, size_t count, size_t size);

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_strdup(struct arena *arena, const char *text);
[[gnu::format(printf, 2, 3)]]
char *arena_printf(struct arena *arena, const char *format, ...);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

/* A growable array in an arena; all zeroes is empty. Growing moves the items, and the arena keeps
 * the old copies, whose total size is less than the final capacity. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, which must not refer to the vector's own count. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    ((vec)->items =                                                                                \
         arena_reserve(arena, (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items), \
     (vec)->items[(vec)->count++] = (__VA_ARGS__))

#define VEC_FOR_EACH(item, vec)                                                                    \
    for (typeof(*(vec)->items) *item = (vec)->items;                                               \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* Returns a copy of `items` with twice the capacity. */
[[gnu::returns_nonnull]]
void *arena_grow(struct arena *arena, const void *items, size_t count, size_t *capacity,
                 size_t size);

/* Returns `items`, or a larger copy, with capacity for one more. */
static inline void *arena_reserve(struct arena *arena, void *items, size_t count, size_t *capacity,
                                  size_t size)
{
    return items && count < *capacity ? items : arena_grow(arena, items, count, capacity, size);
}

#endif
