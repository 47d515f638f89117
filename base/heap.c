#include "base/heap.h"

static bool is_earlier(struct heap_entry a, struct heap_entry b)
{
    /* No short-circuit evaluation: these branches would be unpredictable. */
    return (int)(a.time < b.time) | ((int)(a.time == b.time) & (int)(a.id < b.id));
}

void heap_push(struct arena *arena, struct heap *heap, double time, uint32_t id)
{
    const struct heap_entry entry = { time, id };
    size_t index = heap->count;

    VEC_PUSH(arena, heap, entry);
    for (; index > 0 && is_earlier(entry, heap->items[(index - 1) / 2]); index = (index - 1) / 2)
        heap->items[index] = heap->items[(index - 1) / 2];
    heap->items[index] = entry;
}

struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry *items = heap->items;
    const struct heap_entry first = items[0];
    const struct heap_entry last = items[--heap->count];
    size_t index = 0;

    for (size_t child = 1; child < heap->count; index = child, child = 2 * index + 1) {
        child += child + 1 < heap->count && is_earlier(items[child + 1], items[child]);
        if (!is_earlier(items[child], last))
            break;
        items[index] = items[child];
    }
    items[index] = last;
    return first;
}
