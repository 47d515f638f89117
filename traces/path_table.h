/* Deduplicates warp paths and block classes by hash. */
#ifndef TRACES_PATH_TABLE_H
#define TRACES_PATH_TABLE_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "traces/trace.h"

/* All zeroes is empty. */
struct path_table {
    VEC(struct warp_path) paths;
    struct hash_map index_by_hash;
};

/* Returns the index of `path`. The steps of a new path are copied into `arena`. */
uint32_t path_table_add(struct arena *arena, struct path_table *table, struct warp_path path);

/* All zeroes is empty. */
struct block_class_table {
    VEC(uint32_t) path_indices;    /* the layout of launch.class_paths */
    struct hash_map index_by_hash; /* its `count` is the number of classes */
};

/* Returns the class of a block whose warps take the paths `path_indices`. */
uint32_t block_class_table_add(struct arena *arena, struct block_class_table *table,
                               const uint32_t *path_indices, uint32_t warp_count);

#endif
