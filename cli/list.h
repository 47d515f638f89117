/* A LIST on the command line: `30`, `8,16,30`, `1..264`, `8..128:8`, or a comma-separated mix. */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include <warpstep/curves.h>

#include "base/arena.h"

/* In the order given. */
struct value_list {
    ws_sweep_value *items;
    size_t count, capacity;
};

struct list_constraints {
    bool requires_integers; /* only whole numbers from min to max; else any number or word */
    double min, max;        /* below 2^53, so that every whole number is exact */
    size_t max_value_count;
};

/* Returns NULL, or an error message. */
const char *list_parse(struct arena *arena, const char *text, const struct list_constraints *rules,
                       struct value_list *list);

static inline ws_value_list list_export(const struct value_list *list)
{
    return (ws_value_list){ list->items, list->count };
}

/* For a list of whole numbers. */
const int64_t *list_to_integers(struct arena *arena, const struct value_list *list);

#endif
