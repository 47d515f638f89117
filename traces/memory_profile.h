/* The statistical description of a launch's memory accesses: representative warp requests, reuse
 * distances within a block, and a sample of the cache lines that the blocks access. */
#ifndef TRACES_MEMORY_PROFILE_H
#define TRACES_MEMORY_PROFILE_H

#include "traces/instruction.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, ATOMIC_UNIT_BYTES = 512 };

/* One warp's memory access. `offsets` preserves each address modulo 256, and which lanes access the
 * same or adjacent 256-byte blocks; larger gaps are shortened. Local memory is interleaved word by
 * word across the lanes, as in hardware. */
struct warp_request {
    uint32_t lane_mask; /* active lanes; never 0 */
    uint32_t weight;    /* frequency relative to the profile's other requests */
    uint32_t offsets[WARP_LANES];
};

enum { REUSE_BUCKET_COUNT = 24, SHARING_BUCKET_COUNT = 12 };

/* The distribution of reuse distances within a block, as fractions that sum to 1. The distance is
 * the number of lines that the block has requested since its previous access to the same data, with
 * its warps interleaved round-robin. */
struct reuse_histogram {
    float cold_fraction;        /* the block's first access */
    float hit_on_miss_fraction; /* another warp's request of the same round is in flight */
    /* Bucket k: distances from 2^k to 2^(k+1) - 1. The last bucket has no upper bound. */
    float distance_fractions[REUSE_BUCKET_COUNT];
};

/* The behaviour of one memory instruction in one launch. An executed memory instruction without a
 * profile counts as a fully coalesced hit. The fields after `request_count` are set only for global
 * and local memory. */
struct memory_profile {
    uint32_t instruction_index;
    uint32_t space; /* enum memory_space */
    struct warp_request *requests;
    uint32_t request_count; /* at least 1 */
    struct reuse_histogram sector_reuse;
    /* Bucket k: the fraction of this instruction's sectors that about 2^-k of the other blocks also
     * access. The remainder, up to 1, is private to one block. */
    float sharing_fractions[SHARING_BUCKET_COUNT];
    /* Of the other blocks' accesses to those sectors, the fraction that is at another position in
     * their warps' request sequences, and so at another time even if the blocks start together. */
    float skewed_sharing_fraction;
    /* For stores and atomics: the fraction of this instruction's lanes, over the whole grid, that
     * address the aligned ATOMIC_UNIT_BYTES that the launch writes most often. One L2 slice
     * serializes them. */
    float hottest_unit_fraction;
};

/* A block's first access to some sectors of a sampled line, which gives the reuse between blocks
 * and between launches. Exactly one line is sampled in each aligned group of 2^sample_shift lines,
 * and `line` is the index of its group. In large grids, adjacent blocks are merged, so line
 * accesses give the sectors that can miss in L2 but not the hit count. */
struct line_access {
    uint64_t line;
    uint32_t block_index;   /* x + grid.x * (y + grid.y * z) */
    uint32_t profile_index; /* index into launch.memory_profiles */
    uint16_t progress;      /* fraction of the block's execution completed, x 65,536 */
    uint8_t sector_mask;    /* one bit for each of the line's four sectors */
    uint8_t is_write;       /* 1 for a store or an atomic */
    /* Equivalent accesses omitted: a miss or write-back counts 1 + this many times. From -1 to 0 if
     * the access represents only part of its group of lines. */
    float omitted_weight;
};

#endif
