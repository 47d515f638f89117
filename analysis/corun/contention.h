/* Memory contention between two programs that run continuously on disjoint SMs of one card.
 *
 * L2 and DRAM each add the delay of models/memory/bandwidth_queue.h to the requests of both:
 *
 *     delay = loaded_latency x u / (1 - u),   u = the sum of work / time(delay) over both launches
 *
 * A launch's time rises with the delay that it cannot hide. Streaming launches therefore divide a
 * saturated queue in proportion to their bytes in flight, and a pointer chase incurs the whole
 * delay. A launch overlaps each launch of the other program in proportion to that launch's
 * duration. There is no contention during the other program's gaps, starts and tails, which also
 * grow with the delay.
 *
 * `delay` is the mean over the memory channels. A bulk copy waits for its slowest line, and so does
 * an SM at its limit of bytes in flight. DRAM serves reads and writes in separate bursts: a single
 * line waits only for the more frequent direction, a fraction c of the work, and the slowest of
 * many lines waits for both:
 *
 *     maximum delay = corun.max_to_mean_delay x delay / c
 *
 * All SMs have one clock, which tensor work in either program lowers.
 *
 * Not modelled: the DRAM bandwidth lost to bus turnaround between one program's reads and the
 * other's writes, and launches that synchronize with each other. */
#ifndef ANALYSIS_CORUN_CONTENTION_H
#define ANALYSIS_CORUN_CONTENTION_H

#include "sim/stats/limiter.h"

enum { PROBE_COUNT = 4, CONTENTION_QUEUE_COUNT = 2, CORUNNER_COUNT = 2 };

static_assert((int)LIMITER_DRAM < CONTENTION_QUEUE_COUNT &&
                  (int)LIMITER_L2 < CONTENTION_QUEUE_COUNT,
              "they index the queues");

/* The ratios of loaded to idle latency at which each phase is simulated. The first is 1. */
extern const double probe_latency_ratios[PROBE_COUNT];

/* A set of equivalent launches. Times without a unit are relative to the time in isolation. */
struct corun_phase {
    double duration_ns, gaps_ns; /* total of the launches, and of the gaps between them */
    double utilisation[CHIP_RESOURCE_COUNT];
    /* The time at each of probe_latency_ratios, with no limit on bandwidth or bytes in flight;
     * non-decreasing. A delay in L2 also applies to DRAM. */
    double probe_times[CONTENTION_QUEUE_COUNT][PROBE_COUNT];
    double in_flight_bytes[CONTENTION_QUEUE_COUNT]; /* maximum per SM, reads and writes together */
    double bulk_fraction;                           /* of the bytes loaded */
    double write_fraction;                          /* of the DRAM work */
    double clock_fraction,
        clock_droop; /* the clock is clock_fraction x (1 - clock_droop) of nominal */

    double relative_speed; /* under contention: above 0 and at most 1 */
    enum limiter limiter;  /* the most contended resource; LIMITER_COUNT if negligible */
};

struct corun_program {
    int64_t sm_count;
    struct corun_phase *phases;
    size_t phase_count;
};

/* Sets relative_speed and limiter of every phase. */
void contention_solve(const struct card *card, const struct corun_program programs[CORUNNER_COUNT]);

/* An LRU cache keeps all lines for the same time. In that time a program inserts bytes_per_ns x
 * time, up to footprint_bytes. */
struct l2_demand {
    double bytes_per_ns, footprint_bytes;
};

/* The fraction of L2 that a program's data occupies, and the fraction that in isolation would give
 * its lines the same lifetime. */
struct l2_partition {
    double occupied_fraction, effective_fraction;
};

struct l2_partition contention_partition_l2(const struct card *card, struct l2_demand own,
                                            struct l2_demand other);

#endif
