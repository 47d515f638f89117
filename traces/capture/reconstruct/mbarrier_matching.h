/* Matches each mbarrier wait of a block with the phase that it waits for. The path run does not log
 * mbarrier accesses, so a block is reconstructed twice. The prepass lists each warp's sync ops,
 * sync_ops_resolve() interleaves the lists to find each wait's phase, and the second pass adds the
 * resolved steps to the paths.
 *
 * The blocks of a cluster are assumed to be equivalent and in lockstep, so a block receives what it
 * sends to the others. A wait for a phase that only another block signals does not block.
 */
#ifndef TRACES_CAPTURE_RECONSTRUCT_MBARRIER_MATCHING_H
#define TRACES_CAPTURE_RECONSTRUCT_MBARRIER_MATCHING_H

#include "base/arena.h"
#include "traces/sass/decode/tensor_map.h"

enum sync_op_kind {
    SYNC_OP_INIT,    /* count_or_phase: the initial phase parity */
    SYNC_OP_ARRIVE,  /* count_or_phase: the arrivals; they add `bytes` to the expected bytes */
    SYNC_OP_WAIT,    /* count_or_phase: the parity of the phase, or LAST_ARRIVAL_PHASE */
    SYNC_OP_COPY,    /* count_or_phase: the blocks that receive `bytes` */
    SYNC_OP_BARRIER, /* a named barrier; count_or_phase: its warps, or 0 for all */
};

enum {
    LAST_ARRIVAL_PHASE = 2, /* the phase in which the warp last arrived */
    MAX_BLOCK_WARPS = 32,
    NAMED_BARRIER_COUNT = 16,
    /* In a cluster's shared memory address, the block's rank is above these bits. */
    SHARED_ADDRESS_BITS = 24,
    /* Values of barrier_key for barriers that have no address. */
    BARRIER_KEY_CLUSTER = 1 << SHARED_ADDRESS_BITS,
    BARRIER_KEY_FIRST_NAMED, /* for named barriers whose index or size is in a register */
    BARRIER_KEY_FIRST_WARPGROUP = BARRIER_KEY_FIRST_NAMED + NAMED_BARRIER_COUNT,
    NO_MBARRIER = 0x7fffffff,
};

struct sync_op {
    uint8_t kind;
    bool is_blocking;      /* for a named barrier: the warp waits as well as arrives */
    bool waits_for_copies; /* the signal is deferred until the warp's copies complete */
    uint32_t barrier_key;  /* the mbarrier's address in the block, or the named barrier's index */
    uint32_t count_or_phase;
    /* Per phase. Set by an init, or by an arrival at a barrier that has no address. */
    uint32_t expected_arrival_count;
    int32_t bytes; /* 0 for a copy of unknown size */

    /* For a copy to or from global memory. The caller may change instruction_index to another bulk
     * copy, whose memory profile then describes this copy. */
    bool is_global, uses_tensor_map, has_address;
    uint32_t instruction_index, moved_bytes;
    uint64_t address; /* of the data, or the tensor map's offset among the parameters */

    /* Set by sync_ops_resolve(). */
    uint32_t mbarrier_index; /* the index in the trace, or NO_MBARRIER */
    uint32_t signal_count;   /* for a wait: since the warp's last wait at this mbarrier */
};

struct block_sync_ops {
    struct arena *arena;
    VEC(struct sync_op) ops_by_warp[MAX_BLOCK_WARPS];
    uint32_t warp_count;
    bool is_resolved;
    /* Sync ops that were omitted, because an address or guard is unknown or nothing completes the
     * phase. */
    uint32_t unknown_op_count;
};

/* Sets mbarrier_index and signal_count, and divides each phase's unaccounted expected bytes among
 * its copies of unknown size. */
void sync_ops_resolve(struct block_sync_ops *block);

#endif
