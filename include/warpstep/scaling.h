/* How a program scales: the SMs that it needs, and the limit that its serial fraction sets. The
 * rules of warpstep.h apply. The trace must outlive a result. */
#ifndef WARPSTEP_SCALING_H
#define WARPSTEP_SCALING_H

#include "warpstep/warpstep.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The shape of a sweep's curve */

enum { WS_NEGLIGIBLE_PCT = 5 };

/* The trend of time against a resource. An uneven curve starts at its minimum, or rises after it.
 */
typedef enum ws_trend { WS_FLAT, WS_UNEVEN, WS_GAINING, WS_LEVELS_OFF } ws_trend;

typedef struct ws_shape {
    const double *xs, *times; /* borrowed from the caller */
    size_t count;
    ws_trend trend;
    size_t fastest, slowest;
    size_t knee; /* the first point that is negligibly slower than the fastest */
    /* The last point before any step up to which all times are within 5% of one level; or the last
     * before the first step, if the times up to there span at most 15%. */
    size_t flat_end;
} ws_shape;

/* Takes at least one point, in order of ascending x. */
ws_shape ws_shape_of(const double *xs, const double *times, size_t count);

/* Whether the time jumps just before this point, far more steeply than on either side. */
bool ws_shape_steps_at(const ws_shape *shape, size_t index);

/* Whether the gain ends before the last point. */
bool ws_shape_has_knee(const ws_shape *shape);

/* The fewest SMs that meet a goal */

typedef struct ws_fit_goal {
    double within_pct; /* above the time on the largest SM count */
    double target_us;  /* replaces within_pct if above 0 */
    int step;          /* between the counts that are tried; 0: what the card can grant */
    bool total;        /* judge total_us, and not critical_kernel_us */
    /* If 0, every SM count is tried. Otherwise the range is divided into this many equal parts, and
     * the end of each is tried, with every count from the largest down to two steps below the
     * smallest that is within 10% of the goal. */
    int parts;
} ws_fit_goal;

typedef struct ws_fit_point {
    const ws_result *result;
    int sms;
    double time_us; /* INFINITY if the result is a failure */
    bool meets;
} ws_fit_point;

typedef struct ws_fit {
    ws_fit_goal goal; /* with its step filled in */
    double goal_us;
    const ws_fit_point *points; /* the counts tried, by ascending SM count */
    size_t count;
    const ws_fit_point *fewest; /* the first that meets the goal; or NULL */
    /* With compare_refit, the same counts with refitted grids, if there are any; else NULL. */
    const struct ws_fit *refitted;
    int min_sm_count; /* the smallest candidate count */
    const ws_fit_point
        *first_stable_point; /* the first from which every point meets the goal; or NULL */
} ws_fit;

/* The goal that the `fit` command uses: a `within_pct` of 0 selects 10, and a trace of over 40
 * distinct launches is searched in 8 parts. */
ws_fit_goal ws_fit_make_goal(const ws_trace *trace, double within_pct, double target_us, int step,
                             bool total);

/* Fails if the question's groups at every SM count would be too many; see ws_groups_check_size().
 */
bool ws_fit_check_group_size(const ws_question *question, ws_error *err);

/* The largest SM count is the question's, or else the card's. Fails if the program cannot run on
 * that count. `options` may be NULL. */
ws_fit *ws_fit_run(const ws_question *question, const ws_fit_goal *goal,
                   const ws_sweep_options *options, ws_error *err);
void ws_fit_free(ws_fit *fit);

/* Two programs on disjoint SMs of one card */

typedef struct ws_split_side {
    ws_result shared;  /* while the other's kernels keep running */
    ws_result alone;   /* on the same SMs, with the rest idle */
    double dram_share; /* the fraction of DRAM time that its kernels use */
    double l2_share;   /* the fraction of L2 that its data fills */
    /* The time of `shared` over that of `alone`: critical_kernel_us, and total_us. */
    double kernel_slowdown, total_slowdown;
} ws_split_side;

typedef struct ws_split_point {
    ws_split_side sides[2];
} ws_split_point;

typedef struct ws_split {
    const ws_split_point *points; /* one for each SM count, in order */
    size_t count;
} ws_split;

/* The first program gets each count of SMs in turn, and the second the rest of the card. Both
 * questions have the same ws_card, and neither sets sms or scale_memory. Where either program
 * cannot be launched, the results of both are `unlaunchable`. Fails if that is so at every point,
 * or if one has another failure. A `count` of 0 divides the card in sixteenths. `options` may be
 * NULL. */
ws_split *ws_split_run(const ws_question *first, const ws_question *second, const int64_t *sms,
                       size_t count, const ws_sweep_options *options, ws_error *err);
void ws_split_free(ws_split *split);

/* The point at which the longer of the two times is shortest; of several, that with the fewest SMs
 * for the first program. */
const ws_split_point *ws_split_find_balanced(const ws_split *split, bool total_time);

/* Amdahl's law */

/* Overall speed-ups: of the same problem, of one that grows to take the same time, and at most. */
typedef struct ws_law {
    double amdahl, gustafson, ceiling;
} ws_law;

/* `serial` is a fraction of the original run, from 0 to 1. `speedup` is that of the parallel part:
 * above 0, and possibly INFINITY. */
ws_law ws_law_of(double serial, double speedup);

/* NAN where there is no such number. */
typedef struct ws_law_check {
    bool allowed;
    double needed_speedup; /* of the parallel part, given `serial` */
    double largest_serial; /* consistent with `observed`, given `speedup` */
    /* The serial fraction and speed-up of the original run, if `serial` was measured on the
     * accelerated one. */
    double original_serial, original_speedup;
} ws_law_check;

/* `observed` is a measured overall speed-up, above 0. */
ws_law_check ws_law_check_of(double serial, double speedup, double observed);

/* Copies include memsets. Launch cost is the calls, their latency and gaps in a stream. */
typedef enum ws_part { WS_KERNELS, WS_COPIES, WS_HOST, WS_LAUNCH_COST, WS_PARTS } ws_part;

typedef struct ws_amdahl_point {
    const ws_result *result;
    double part_us[WS_PARTS]; /* on the critical path; they add up to total_us */
    double serial;            /* the fraction of all parts but the kernels */
    double floor_us, ceiling; /* the total if kernels took no time; total_us over that */
    /* More SMs: over the first point. The laws use its serial fraction and the ratio of SMs. */
    double speedup, amdahl, gustafson;
    /* GPU against CPU; NAN with no CPU time. The law ignores copies and launch cost. */
    double kernels_over_cpu, over_cpu, amdahl_over_cpu;
} ws_amdahl_point;

typedef struct ws_amdahl_options {
    const int64_t *sms; /* to try beside the question's; with none, powers of two */
    size_t sm_count;
    double cpu_us; /* a CPU's time for the kernels' work; 0 if unknown */
    ws_sweep_options sweep;
} ws_amdahl_options;

typedef struct ws_amdahl {
    const ws_amdahl_point *points; /* by ascending SM count */
    size_t count;
    const ws_amdahl_point *asked;    /* with the question's SMs, or else the whole card */
    const char *left_out;            /* describes counts that cannot run the program; or NULL */
    double cpu_total_us, cpu_serial; /* the CPU version does the same host work; or NAN */
    ws_sweep tried;                  /* every count by ascending SM count, including omitted ones */
} ws_amdahl;

/* If the question's SMs cannot run the program, the next listed count that can is `asked`, and with
 * none it fails. `options` may be NULL. */
ws_amdahl *ws_amdahl_run(const ws_question *question, const ws_amdahl_options *options,
                         ws_error *err);
void ws_amdahl_free(ws_amdahl *amdahl);

#ifdef __cplusplus
}
#endif

#endif
