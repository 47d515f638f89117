/* The load/store unit and the memory system behind it. A request passes three kinds of stage: the
 * SM's unified L1 and shared memory, the SM's port to L2, and the chip's bandwidth queues. Each
 * stage serves requests in order, so a request's completion time is known when it issues:
 *
 *     completion = issue + idle latency of the level that has the data + waits at the stages
 *
 * The level is sampled from the instruction's miss rates (models/memory/access_costs.h). */
#ifndef SIM_CORE_LOAD_STORE_UNIT_H
#define SIM_CORE_LOAD_STORE_UNIT_H

#include "base/arena.h"
#include "models/memory/access_costs.h"
#include "models/memory/bandwidth_queue.h"
#include "sim/core/miss_window.h"

/* Random variables are quantized to this many equally likely values. */
enum { QUANTILE_BITS = 4, QUANTILE_COUNT = 1 << QUANTILE_BITS };

/* The 32-bit linear congruential generator of Numerical Recipes. */
enum { LCG_MULTIPLIER = 1664525, LCG_INCREMENT = 1013904223, LCG_BITS = 32 };

/* The part of the memory system that all SMs share. */
struct chip_memory {
    const struct access_cost *access_costs;
    struct memory_latencies latencies;
    struct bandwidth_queue bandwidth_queues[CHIP_QUEUE_COUNT];
    int64_t epoch_start_cycle;
    double dram_write_fraction; /* of DRAM's busy time */
    double l1_queue_cycles;
    double store_window_cycles;  /* l1.store_bytes_in_flight, as a time on the port */
    double stores_drained_cycle; /* when the last store arrives at L2 */
};

struct load_store_unit {
    double l1_free_cycle, request_port_free_cycle, response_port_free_cycle;
    double shared_banks_free_cycle; /* maintained only in a kernel with warpgroup MMAs */
    struct miss_window miss_window, store_window;
    uint32_t prng_state;      /* seeded by the SM's id, so every run is the same */
    uint32_t *miss_sequences; /* a low-discrepancy sequence for each memory instruction */
};

struct memory_request {
    enum issue_action action;
    uint32_t access_index;
    double weight; /* the number of blocks that the issuing block represents */
    double issue_cycle;
    double earliest_cycle; /* no later request of this SM has an earlier issue_cycle */
    int live_warp_count;   /* of the SM */
};

struct memory_response {
    double l1_wait_cycles; /* until L1 accepted the request */
    double completion_cycle;
    bool missed_l1;
};

void chip_memory_init(struct chip_memory *memory, const struct card *card,
                      const struct access_cost_table *traffic);

void load_store_unit_init(struct load_store_unit *unit, struct arena *arena, uint32_t sm_id,
                          uint32_t memory_op_count);

/* A uniform sample from 0 to QUANTILE_COUNT - 1. */
static inline unsigned sample_quantile(struct load_store_unit *unit)
{
    unit->prng_state = unit->prng_state * LCG_MULTIPLIER + LCG_INCREMENT;
    return unit->prng_state >> (LCG_BITS - QUANTILE_BITS);
}

/* Occupies a stage for `busy_cycles` and returns the wait of a request that arrives at `cycle`. The
 * stage may start at `earliest_cycle`, because an SM's requests arrive slightly out of order. */
static inline double reserve_pipeline_stage(double *free_cycle, double cycle, double earliest_cycle,
                                            double busy_cycles)
{
    const double start_cycle = MAX(*free_cycle, earliest_cycle);

    *free_cycle = start_cycle + busy_cycles;
    return MAX(start_cycle - cycle, 0.0);
}

/* Occupies the shared-memory banks for `busy_cycles` from `cycle` on. Returns the completion cycle.
 */
static inline double reserve_shared_memory_banks(struct load_store_unit *unit, double cycle,
                                                 double busy_cycles)
{
    unit->shared_banks_free_cycle = MAX(unit->shared_banks_free_cycle, cycle) + busy_cycles;
    return unit->shared_banks_free_cycle;
}

struct memory_response send_memory_request(struct chip_memory *chip, struct load_store_unit *unit,
                                           const struct memory_request *request);

#endif
