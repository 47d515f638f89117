/* Binary search for a lower or an upper bound, which bsearch() cannot find. */
#ifndef BASE_BINARY_SEARCH_H
#define BASE_BINARY_SEARCH_H

#include <stddef.h>

/* Returns the index of the first item for which is_before(item, key) is false, or item_count if
 * there is none. All items for which it is true must precede the others. */
static inline size_t find_partition_point(const void *items, size_t item_count, size_t item_bytes,
                                          bool (*is_before)(const void *item, const void *key),
                                          const void *key)
{
    size_t low = 0;

    for (size_t high = item_count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (is_before((const char *)items + middle * item_bytes, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
