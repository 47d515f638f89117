/* A launch's demand on the resources that two programs share.
 *
 * A trace records each tensor of the bulk copies only once, as if L2 kept it, which may be false
 * under contention. The n concurrent blocks are assumed to work on a square patch of tiles:
 *
 *     unique bytes = copied bytes / sqrt(n)
 *     re-read bytes = (unique bytes - traced misses) x (1 - L2 bytes / unique bytes per wave)
 *
 * An SM's limit on bytes in flight applies to loads and to stores separately, so a launch that does
 * both has more work outstanding in DRAM than one that only reads. */
#ifndef ANALYSIS_CORUN_MEMORY_DEMAND_H
#define ANALYSIS_CORUN_MEMORY_DEMAND_H

#include "analysis/corun/contention.h"
#include "sim/runtime/launch_sequence.h"

/* The bulk copies of a launch to shared memory. */
struct bulk_loads {
    double bytes;        /* written to shared memory */
    double missed_bytes; /* read from DRAM according to the trace */
    double concurrent_block_count;
    double wave_count; /* tiles / concurrent_block_count */
};

/* Returns the additional DRAM reads if L2 retains only `l2_bytes`. */
double compute_bulk_reread_bytes(struct bulk_loads loads, double l2_bytes);

/* Returns the maximum byte count that an SM has outstanding in DRAM, given its limits for loads and
 * stores. */
double compute_mixed_in_flight_bytes(double load_bytes, double store_bytes, double write_fraction);

/* Returns an observer that stores each launch's demand in `arena`, for the functions below. */
struct simulation_observer memory_demand_get_observer(struct arena *arena);

/* Returns the bytes that a launch inserts or refreshes in L2. */
double memory_demand_get_l2_bytes(const struct launch_time *time);

/* Returns a phase without durations or probe_times. `overlap` such launches run concurrently. */
struct corun_phase memory_demand_build_phase(const struct card *card,
                                             const struct launch_time *time, double overlap);

#endif
