/* Collects a launch's accesses to sampled lines, merging those of adjacent blocks. */
#ifndef TRACES_LOCALITY_LINE_ACCESS_SET_H
#define TRACES_LOCALITY_LINE_ACCESS_SET_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "traces/locality/line_sample.h"
#include "traces/trace.h"

/* MAX_SAMPLED_SECTORS is the budget for a whole trace. */
enum { MAX_SAMPLED_SECTORS = 192 << 10, SECTORS_PER_LINE = LINE_BYTES / SECTOR_BYTES };

/* Lines are numbered from the lowest line that the program used, so that a trace holds no
 * address. */
struct line_sample {
    uint32_t sample_shift;
    uint64_t origin; /* in groups of 2^shift lines */
};

/* Returns the index of the sampled line in the group that contains `address`. */
uint64_t line_sample_get_index(struct line_sample sample, uint64_t address);

uint16_t compute_block_progress(uint64_t issued_count, uint64_t total_count);

/* Set `scratch` and `launch`, whose grid must be known, and zero the rest. */
struct line_access_set {
    struct arena *scratch;
    struct launch *launch;
    VEC(struct line_access) accesses;
    struct hash_map index_by_hash;
};

/* Sizes an empty set for `count` accesses. Optional; it saves time and memory. */
void line_access_set_reserve(struct line_access_set *set, size_t count);

/* Accesses with the same line, memory profile and grid slice merge their sector masks. */
void line_access_set_add(struct line_access_set *set, struct line_access access);

/* Sets the launch's line_accesses, sorted and allocated in `arena`. */
void line_access_set_finish(struct line_access_set *set, struct arena *arena);

#endif
