/* A resident warp: its position in its path, its scoreboards and its asynchronous operations. A
 * field that ends in _stamp holds a stall stamp (sim/core/stall_stamp.h). */
#ifndef SIM_CORE_WARP_H
#define SIM_CORE_WARP_H

#include "base/arithmetic.h"
#include "models/sm/decoded_kernel.h"
#include "sim/core/stall_stamp.h"

/* Size of the ring buffers of committed cp.async and wgmma groups. A wait that allows more groups
 * than this to stay pending does not stall. */
enum { MAX_ASYNC_GROUPS = 8 };

struct resident_block;
struct warp_scheduler;

struct loop_frame {
    const struct path_step *repeat_step;
    uint32_t remaining_iteration_count;
};

struct resident_warp {
    const struct decoded_op *op, *run_end; /* the next instruction, and the end of its run */
    int64_t *scoreboard_stamps;
    int64_t ready_stamp;
    const struct path_step *next_step, *steps_end;
    struct resident_block *block;
    struct warp_scheduler *scheduler;
    int position; /* its bit in the scheduler's masks */
    int loop_depth;
    int64_t last_request_cycle; /* when L1 accepted its last request; it cannot exit earlier */
    int64_t last_store_cycle, stores_done_stamp;
    int64_t age_origin_cycle; /* its start, or the end of its last look-back */
    int64_t lock_acquired_cycle;
    int look_back_count;
    int64_t open_copy_group_stamp, copy_group_stamps[MAX_ASYNC_GROUPS];
    uint32_t copy_group_count;
    struct loop_frame loop_stack[MAX_LOOP_DEPTH + 1];
    int64_t mma_group_stamps[MAX_ASYNC_GROUPS];
    uint32_t mma_group_count;
    int64_t *awaited_signal_counts;    /* cumulative, for each mbarrier */
    const struct path_step *wait_step; /* its latest STEP_WAIT */
};

/* Advances the warp to the next run of its path. Returns false at the end of the path. */
static inline bool enter_next_run(const struct decoded_kernel *decoded, struct resident_warp *warp)
{
    const struct path_step *step = warp->next_step;

    while (step != warp->steps_end && step->kind == STEP_REPEAT) {
        if (warp->loop_stack[warp->loop_depth].repeat_step != step) {
            warp->loop_depth++;
            warp->loop_stack[warp->loop_depth].repeat_step = step;
            warp->loop_stack[warp->loop_depth].remaining_iteration_count = step->count;
        }
        if (--warp->loop_stack[warp->loop_depth].remaining_iteration_count > 0) {
            step -= step->first;
        } else {
            warp->loop_depth--;
            step++;
        }
    }
    if (step == warp->steps_end)
        return false;
    if (step->kind < STEP_REPEAT) {
        warp->op =
            (step->kind == STEP_RUN ? decoded->ops[step->lane_bucket] : decoded->masked_ops) +
            step->first;
        warp->run_end = warp->op + step->count;
    } else {
        warp->op = &decoded->step_ops[step->kind];
        warp->run_end = warp->op + 1;
    }
    warp->next_step = step + 1;
    return true;
}

static inline void set_scoreboard(struct resident_warp *warp, uint32_t scoreboard,
                                  int64_t ready_stamp)
{
    warp->scoreboard_stamps[scoreboard] = MAX(warp->scoreboard_stamps[scoreboard], ready_stamp);
}

/* Records that `op` reads its operands from `operands_cycle` and has its results at `ready_stamp`.
 */
static inline void set_result_scoreboards(const struct card *card,
                                          const struct decoded_kernel *decoded,
                                          struct resident_warp *warp, const struct decoded_op *op,
                                          int64_t operands_cycle, int64_t ready_stamp)
{
    set_scoreboard(warp, op->write_slot, ready_stamp);
    for (uint32_t i = 0; i < op->extra_write_count; i++)
        set_scoreboard(warp, decoded->slot_lists[op->slot_list_offset + op->extra_wait_count + i],
                       ready_stamp);
    set_scoreboard(warp, op->operands_slot,
                   make_stall_stamp(operands_cycle + card->sm.operand_cycles, STALL_SHARED));
}

/* The maximum of `ready_stamp` and the scoreboards that the warp's next instruction waits for. */
static inline int64_t get_scoreboard_ready_stamp(const struct decoded_kernel *decoded,
                                                 const struct resident_warp *warp,
                                                 int64_t ready_stamp)
{
    const struct decoded_op *op = warp->op;

    ready_stamp = MAX(ready_stamp, warp->scoreboard_stamps[op->wait_slot]);
    for (uint32_t i = 0; i < op->extra_wait_count; i++)
        ready_stamp = MAX(ready_stamp,
                          warp->scoreboard_stamps[decoded->slot_lists[op->slot_list_offset + i]]);
    return ready_stamp;
}

#endif
