/* A binary min-heap of (time, id) pairs. The lower id wins a tie, so the order is deterministic. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdint.h>

#include "base/arena.h"

struct heap_entry {
    double time;
    uint32_t id;
};

/* All zeroes is empty; items[0] is the earliest. */
struct heap {
    struct heap_entry *items;
    size_t count, capacity;
};

void heap_push(struct arena *arena, struct heap *heap, double time, uint32_t id);
struct heap_entry heap_pop(struct heap *heap);

#endif
