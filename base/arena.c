#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/os/c_locale.h"

/* Under AddressSanitizer each allocation is a separate chunk, so that overruns are detected. */
#ifdef __SANITIZE_ADDRESS__
enum { FIRST_CHUNK_BYTES = 0 };
#else
enum { FIRST_CHUNK_BYTES = 32 << 10 };
#endif

/* glibc returns free memory to the system once it exceeds twice the largest block freed so far.
 * With many chunks of equal size, each simulation of a sweep would therefore fault its pages in
 * again. */
enum { CHUNK_GROWTH_FACTOR = 4, MAX_CHUNK_BYTES = 8 << 20 };

enum { FORMAT_BUFFER_BYTES = 512 }; /* arena_printf() formats a longer text twice */

struct arena_chunk {
    struct arena_chunk *next;
    alignas(max_align_t) char bytes[];
};

struct arena {
    struct arena_chunk *chunks;
    char *free_space;
    size_t free_bytes, next_chunk_bytes;
};

[[gnu::weak]] void arena_report_exhaustion(void)
{
}

[[noreturn]] static void abort_out_of_memory(void)
{
    arena_report_exhaustion();
    abort();
}

struct arena *arena_new(void)
{
    struct arena *arena = calloc(1, sizeof *arena);

    if (!arena)
        abort_out_of_memory();
    arena->next_chunk_bytes = FIRST_CHUNK_BYTES;
    return arena;
}

void arena_free(struct arena *arena)
{
    while (arena && arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;

        arena->chunks = chunk->next;
        free(chunk);
    }
    free(arena);
}

static char *add_chunk(struct arena *arena, struct arena_chunk *chunk)
{
    if (!chunk)
        return nullptr;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_try_alloc(struct arena *arena, size_t count, size_t size)
{
    const size_t alignment = alignof(max_align_t);
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)-1 / 8)
        return nullptr;
    if (4 * (bytes + 1) > arena->next_chunk_bytes)
        return add_chunk(arena, calloc(1, sizeof(struct arena_chunk) + bytes));

    bytes = (bytes + alignment) / alignment * alignment;
    if (bytes > arena->free_bytes) {
        char *free_space =
            add_chunk(arena, malloc(sizeof(struct arena_chunk) + arena->next_chunk_bytes));

        if (!free_space)
            return nullptr;
        arena->free_space = free_space;
        arena->free_bytes = arena->next_chunk_bytes;
        arena->next_chunk_bytes =
            MIN(CHUNK_GROWTH_FACTOR * arena->free_bytes, (size_t)MAX_CHUNK_BYTES);
    }
    arena->free_space += bytes;
    arena->free_bytes -= bytes;
    return memset(arena->free_space - bytes, 0, bytes);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_try_alloc(arena, count, size);

    if (!memory)
        abort_out_of_memory();
    return memory;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);

    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_copy(arena, text, strlen(text) + 1, 1);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    char buffer[FORMAT_BUFFER_BYTES];
    locale_t previous = enter_c_locale();

    va_start(args, format);
    const int length = vsnprintf(buffer, sizeof buffer, format, args);
    va_end(args);
    if (length < 0)
        abort_out_of_memory();

    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    if ((size_t)length < sizeof buffer) {
        memcpy(text, buffer, (size_t)length + 1);
    } else {
        va_start(args, format);
        (void)vsnprintf(text, (size_t)length + 1, format, args);
        va_end(args);
    }
    leave_c_locale(previous);
    return text;
}

void *arena_grow(struct arena *arena, const void *items, size_t count, size_t *capacity,
                 size_t size)
{
    *capacity = count ? 2 * count : 8;

    void *new_items = arena_alloc(arena, *capacity, size);
    return count ? memcpy(new_items, items, count * size) : new_items;
}
