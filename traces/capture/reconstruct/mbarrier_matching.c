/* A phase completes only when all warps are blocked. Arrival counts therefore only select which
 * phase completes first, and the arrivals of other blocks need not be known. */
#include "traces/capture/reconstruct/mbarrier_matching.h"

#include "base/arithmetic.h"
#include "base/hash_map.h"

struct matched_mbarrier {
    bool has_signals; /* this block arrives or copies at some time */
    uint32_t expected_arrival_count, arrival_count, phase;
    uint64_t signal_count, completed_signal_count; /* in total, and at the last phase completion */
    int64_t expected_bytes, copied_bytes;
    VEC(struct sync_op *) unsized_copies; /* this phase's copies of unknown size */
    struct {
        uint64_t awaited_signal_count;
        uint32_t last_arrival_phase;
    } warps[MAX_BLOCK_WARPS];
};

struct matched_barrier {
    uint32_t arrival_count, expected_arrival_count, waiting_warp_mask;
};

struct mbarrier_matcher {
    struct arena *arena;
    struct block_sync_ops *sync_ops;
    struct matched_mbarrier *mbarriers;
    uint32_t mbarrier_count;
    struct matched_barrier barriers[NAMED_BARRIER_COUNT];
    size_t next_op_indices[MAX_BLOCK_WARPS];
    uint32_t running_warp_mask,
        blocked_warp_mask; /* masks: not exited, and waiting at a named barrier */
};

static void assign_mbarrier_indices(struct mbarrier_matcher *matcher)
{
    struct hash_map indices = {};

    for (uint32_t warp = 0; warp < matcher->sync_ops->warp_count; warp++)
        VEC_FOR_EACH (sync_op, &matcher->sync_ops->ops_by_warp[warp]) {
            sync_op->mbarrier_index = NO_MBARRIER;
            if (sync_op->kind == SYNC_OP_BARRIER || sync_op->barrier_key == NO_MBARRIER)
                continue;

            uint64_t *index_plus_one =
                hash_map_get_or_insert(matcher->arena, &indices, sync_op->barrier_key);
            if (!*index_plus_one && matcher->mbarrier_count == MAX_MBARRIERS) {
                matcher->sync_ops->unknown_op_count++;
                continue;
            }
            if (!*index_plus_one) {
                matcher->mbarriers[matcher->mbarrier_count].expected_arrival_count = 1;
                *index_plus_one = ++matcher->mbarrier_count;
            }
            sync_op->mbarrier_index = (uint32_t)*index_plus_one - 1;
            matcher->mbarriers[sync_op->mbarrier_index].has_signals |=
                sync_op->kind == SYNC_OP_ARRIVE || sync_op->kind == SYNC_OP_COPY;
        }
}

/* Returns false if `sync_op` is a wait that blocks the warp. */
static bool apply_sync_op(struct mbarrier_matcher *matcher, uint32_t warp, struct sync_op *sync_op)
{
    struct matched_mbarrier *mbarrier = &matcher->mbarriers[sync_op->mbarrier_index];

    switch (sync_op->kind) {
    case SYNC_OP_INIT:
        mbarrier->expected_arrival_count = MAX(sync_op->expected_arrival_count, 1U);
        mbarrier->arrival_count = 0;
        mbarrier->phase += (mbarrier->phase + sync_op->count_or_phase) % 2;
        return true;
    case SYNC_OP_ARRIVE:
        mbarrier->expected_arrival_count = sync_op->expected_arrival_count
                                               ? sync_op->expected_arrival_count
                                               : mbarrier->expected_arrival_count;
        mbarrier->arrival_count += sync_op->count_or_phase;
        mbarrier->expected_bytes += sync_op->bytes;
        mbarrier->warps[warp].last_arrival_phase = mbarrier->phase;
        mbarrier->signal_count++;
        return true;
    case SYNC_OP_COPY:
        mbarrier->copied_bytes += (int64_t)sync_op->bytes * sync_op->count_or_phase;
        if (sync_op->bytes == 0)
            VEC_PUSH(matcher->arena, &mbarrier->unsized_copies, sync_op);
        mbarrier->signal_count++;
        return true;
    default:
        if (sync_op->count_or_phase == LAST_ARRIVAL_PHASE
                ? mbarrier->phase <= mbarrier->warps[warp].last_arrival_phase
                : mbarrier->phase % 2 == sync_op->count_or_phase)
            return false;
        sync_op->signal_count = (uint32_t)(mbarrier->completed_signal_count -
                                           mbarrier->warps[warp].awaited_signal_count);
        mbarrier->warps[warp].awaited_signal_count = mbarrier->completed_signal_count;
        if (sync_op->count_or_phase == LAST_ARRIVAL_PHASE)
            mbarrier->warps[warp].last_arrival_phase = mbarrier->phase;
        return true;
    }
}

static void release_barriers(struct mbarrier_matcher *matcher)
{
    for (struct matched_barrier *barrier = matcher->barriers;
         barrier < matcher->barriers + NAMED_BARRIER_COUNT; barrier++)
        if (barrier->arrival_count >=
            (barrier->expected_arrival_count
                 ? barrier->expected_arrival_count
                 : (uint32_t)__builtin_popcount(matcher->running_warp_mask))) {
            matcher->blocked_warp_mask &= ~barrier->waiting_warp_mask;
            *barrier = (struct matched_barrier){};
        }
}

/* Executes the warp's sync ops until one blocks. Returns whether the warp made progress. */
static bool advance_warp(struct mbarrier_matcher *matcher, uint32_t warp)
{
    const size_t first = matcher->next_op_indices[warp];
    const uint32_t bit = 1U << warp;

    while (!(matcher->blocked_warp_mask & bit)) {
        if (matcher->next_op_indices[warp] == matcher->sync_ops->ops_by_warp[warp].count) {
            matcher->running_warp_mask &= ~bit;
            release_barriers(matcher);
            return true;
        }

        struct sync_op *sync_op =
            &matcher->sync_ops->ops_by_warp[warp].items[matcher->next_op_indices[warp]];
        if (sync_op->kind == SYNC_OP_BARRIER) {
            struct matched_barrier *barrier =
                &matcher->barriers[sync_op->barrier_key % NAMED_BARRIER_COUNT];

            barrier->arrival_count++;
            barrier->expected_arrival_count = sync_op->count_or_phase;
            barrier->waiting_warp_mask |= sync_op->is_blocking ? bit : 0;
            matcher->blocked_warp_mask |= sync_op->is_blocking ? bit : 0;
            release_barriers(matcher);
        } else if (sync_op->mbarrier_index != NO_MBARRIER &&
                   !apply_sync_op(matcher, warp, sync_op)) {
            break;
        }
        matcher->next_op_indices[warp]++;
    }
    return matcher->next_op_indices[warp] > first;
}

static void complete_phase(struct matched_mbarrier *mbarrier)
{
    const int64_t missing_bytes = mbarrier->expected_bytes - mbarrier->copied_bytes;
    int64_t receiver_count = 0;

    VEC_FOR_EACH (copy, &mbarrier->unsized_copies)
        receiver_count += (*copy)->count_or_phase;
    VEC_FOR_EACH (copy, &mbarrier->unsized_copies) {
        (*copy)->bytes =
            (int32_t)MIN(MAX(missing_bytes / MAX(receiver_count, 1), 0), (int64_t)MAX_COPY_BYTES);
        (*copy)->moved_bytes = (uint32_t)(*copy)->bytes;
    }
    mbarrier->unsized_copies.count = 0;
    mbarrier->expected_bytes = mbarrier->copied_bytes = 0;
    mbarrier->arrival_count = 0;
    mbarrier->completed_signal_count = mbarrier->signal_count;
    mbarrier->phase++;
}

/* A phase with all its arrivals has the highest priority, then a phase that only other blocks
 * signal, then the others by their fraction of arrivals. */
static double get_completion_priority(const struct matched_mbarrier *mbarrier)
{
    if (mbarrier->arrival_count >= mbarrier->expected_arrival_count)
        return 2;
    return mbarrier->has_signals
               ? (double)mbarrier->arrival_count / mbarrier->expected_arrival_count
               : 1;
}

/* Returns the awaited mbarrier with the highest priority, or NULL if no warp waits for one. */
static struct matched_mbarrier *select_mbarrier_to_complete(const struct mbarrier_matcher *matcher)
{
    struct matched_mbarrier *best = nullptr;

    FOR_EACH_LANE (warp, matcher->running_warp_mask & ~matcher->blocked_warp_mask) {
        const struct sync_op *wait =
            &matcher->sync_ops->ops_by_warp[warp].items[matcher->next_op_indices[warp]];
        struct matched_mbarrier *mbarrier = &matcher->mbarriers[wait->mbarrier_index];

        if (!best || get_completion_priority(mbarrier) > get_completion_priority(best))
            best = mbarrier;
    }
    return best;
}

void sync_ops_resolve(struct block_sync_ops *block)
{
    struct mbarrier_matcher matcher = { .arena = arena_new(),
                                        .sync_ops = block,
                                        .running_warp_mask =
                                            ALL_LANES >> (MAX_BLOCK_WARPS - block->warp_count) };

    matcher.mbarriers = ARENA_NEW(matcher.arena, struct matched_mbarrier, MAX_MBARRIERS);
    assign_mbarrier_indices(&matcher);
    while (matcher.running_warp_mask) {
        bool has_advanced = false;

        FOR_EACH_LANE (warp, matcher.running_warp_mask)
            has_advanced |= advance_warp(&matcher, warp);
        if (has_advanced)
            continue;

        /* The simulator reports a deadlock at named barriers. */
        struct matched_mbarrier *mbarrier = select_mbarrier_to_complete(&matcher);
        if (!mbarrier)
            break;
        block->unknown_op_count += get_completion_priority(mbarrier) == 0;
        complete_phase(mbarrier);
    }
    block->is_resolved = true;
    arena_free(matcher.arena);
}
