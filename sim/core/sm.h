/* A streaming multiprocessor: warp schedulers that issue instructions from the resident blocks, and
 * the units that they share. An instruction's completion time is known when it issues, so a warp
 * stalls until exactly the cycle in which it can continue, and idle cycles cost no simulation time.
 * The schedulers run in turn, for simulator.scheduler_quantum_cycles each. They interact only
 * through barriers and the load/store unit, whose latencies are about that long. */
#ifndef SIM_CORE_SM_H
#define SIM_CORE_SM_H

#include "base/arena.h"
#include "models/system/inter_block_sync.h"
#include "sim/core/barrier.h"
#include "sim/core/load_store_unit.h"
#include "sim/core/mbarrier.h"
#include "sim/core/warp_scheduler.h"

struct block_completion {
    uint32_t sm_id, block_slot;
    int64_t cycle;
    int live_warp_count; /* of the whole SM, when the block's last warp exited */
};

/* The state that all SMs of one simulation share. */
struct chip_state {
    struct arena *arena;
    const struct card *card;
    const struct decoded_kernel *decoded_kernel;
    struct chip_memory memory;
    struct inter_block_sync inter_block_sync;
    VEC(struct block_completion) completed_blocks; /* in the current epoch */
    int64_t instruction_count;
    int64_t
        step_work; /* the sum of step_get_cost() over the path steps that are not instructions */
    int64_t stall_cycles[STALL_REASON_COUNT];
};

struct resident_block {
    struct resident_warp *warps;
    uint32_t block_slot;
    int running_warp_count;
    uint32_t active_barrier_mask; /* the barriers that have an arrival */
    double weight;                /* the number of blocks that it represents */
    int64_t start_cycle, end_cycle;
    int max_look_back_count; /* over its warps */
    struct block_barrier barriers[BARRIERS_PER_BLOCK];
    struct mbarrier_state *mbarriers;
};

struct sm {
    struct chip_state *chip;
    uint32_t id;
    int block_slot_count, warps_per_block, scheduler_count;
    int live_warp_count, warp_slots_per_scheduler, next_scheduler_index;
    struct resident_block **blocks; /* by block slot; allocated on first use */
    struct warp_scheduler *schedulers;
    struct load_store_unit load_store_unit;
    double tma_free_cycle;
    double barrier_unit_free_cycle;
    bool uses_warpgroup_mma;
    int64_t other_schedulers_cycle; /* the earliest next_cycle of those that are not running */
};

struct sm *sm_new(struct chip_state *chip, uint32_t id, int block_slot_count);

/* Starts a block in a free `block_slot`. It loads the chip's bandwidth queues `weight` times. */
void sm_start_block(struct sm *sm, uint32_t block_slot, const struct warp_path *const *warp_paths,
                    double weight, int64_t cycle);

/* Issues every instruction that can issue before `end_cycle`. Returns the next cycle with work, or
 * CYCLE_NEVER. */
int64_t sm_run(struct sm *sm, int64_t end_cycle);

/* For an SM with unfinished blocks and no work: names a waiting warp in `err`. Returns false. */
bool sm_report_deadlock(const struct sm *sm, struct error *err);

/* A lower bound on the cycle of every later request, while the running scheduler is at `cycle`. */
static inline double sm_get_earliest_request_cycle(const struct sm *sm, int64_t cycle)
{
    return (double)MIN(cycle, sm->other_schedulers_cycle);
}

#endif
