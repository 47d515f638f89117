#include "traces/path_table.h"

uint32_t path_table_add(struct arena *arena, struct path_table *table, struct warp_path path)
{
    uint64_t hash = path.step_count;

    for (const struct path_step *step = path.steps; step < path.steps + path.step_count; step++)
        hash = hash_add(hash + step->kind, (uint64_t)step->first << 32 | step->count);

    uint64_t *slot = hash_map_get_or_insert(arena, &table->index_by_hash, hash);
    if (!*slot) {
        path.steps = arena_copy(arena, path.steps, path.step_count, sizeof *path.steps);
        VEC_PUSH(arena, &table->paths, path);
        *slot = table->paths.count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t block_class_table_add(struct arena *arena, struct block_class_table *table,
                               const uint32_t *path_indices, uint32_t warp_count)
{
    uint64_t *slot =
        hash_map_get_or_insert(arena, &table->index_by_hash,
                               hash_bytes(0, path_indices, warp_count * sizeof *path_indices));

    if (!*slot) {
        for (uint32_t warp = 0; warp < warp_count; warp++)
            VEC_PUSH(arena, &table->path_indices, path_indices[warp]);
        *slot = table->index_by_hash.count;
    }
    return (uint32_t)*slot - 1;
}
