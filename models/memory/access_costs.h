/* The cycles for which each memory instruction occupies L1, the SM's port, L2 and DRAM at one SM
 * count, given its miss rates:
 *
 *     cycles at a resource = bytes that reach the resource / its bandwidth
 *     requests that reach a level = 1 - (1 - miss fraction per sector)^(lines per request) */
#ifndef MODELS_MEMORY_ACCESS_COSTS_H
#define MODELS_MEMORY_ACCESS_COSTS_H

#include "models/memory/l2_cache.h"
#include "models/sm/decoded_kernel.h"

enum chip_queue {
    CHIP_QUEUE_L2,
    CHIP_QUEUE_DRAM,
    CHIP_QUEUE_ATOMICS,
    CHIP_QUEUE_HOT_LINE,
    CHIP_QUEUE_COUNT
};

/* A request completes in the SM, in L2 or in DRAM. Each cost is per request that reaches the
 * resource. */
struct access_cost {
    double l1_cycles;               /* in L1 and shared memory */
    double l1_extra_latency_cycles; /* beyond one wavefront */
    /* Fractions of all requests, each including the next. `far_fraction` counts requests that wait
     * for the far L2 partition, and `pending_fraction` for another block's earlier DRAM read. */
    double l1_miss_fraction, far_fraction, pending_fraction, dram_fraction;
    double request_port_cycles, response_port_cycles; /* SM to L2, and L2 to SM */
    double dram_line_count;
    double l2_log_line_count, dram_log_line_count; /* ln(lines awaited from each level) */
    double queue_cycles[CHIP_QUEUE_COUNT];
    double in_flight_fraction; /* of the SM's limit on outstanding misses */
    double register_fraction;  /* of the registers that one warp could have */
};

struct access_cost_table {
    const struct access_cost *accesses; /* one for each of decoded_kernel.memory_ops */
    double dram_write_fraction;
};

/* The card's memory latencies when idle. */
struct memory_latencies {
    double l1_cycles, l2_cycles, dram_cycles;
    double l2_spread_cycles, dram_spread_cycles, l2_far_cycles, write_burst_cycles;
};

struct memory_latencies compute_memory_latencies(const struct card *card);

/* Of one SM, with the default of this optional parameter applied. */
double get_store_bytes_in_flight(const struct card *card);

struct access_cost_table access_cost_table_new(struct arena *arena, const struct card *card,
                                               const struct decoded_kernel *decoded,
                                               int64_t block_count,
                                               const struct launch_misses *misses);

#endif
