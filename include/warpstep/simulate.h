/* Simulating a trace on a card, once or for many questions. The rules of warpstep.h apply. */
#ifndef WARPSTEP_SIMULATE_H
#define WARPSTEP_SIMULATE_H

#include "warpstep/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Stops the calls that were given it in a ws_question or a ws_sweep_options. Each fails promptly
 * with the message "cancelled"; in a sweep, that is the `failure` of every unfinished point. A
 * token may serve any number of calls and must outlive them. Once set, it stays set. */
typedef struct ws_cancel_token ws_cancel_token;

ws_cancel_token *ws_cancel_token_new(void);
void ws_cancel_token_free(ws_cancel_token *token);

/* Sets the token. Safe in a signal handler, in a callback and from any thread. Accepts NULL. */
void ws_cancel_token_set(ws_cancel_token *token);

/* False for NULL. */
bool ws_cancel_token_is_set(const ws_cancel_token *token);

/* Lets calls reuse each other's simulations of a launch, as a fit after a sweep can. It changes no
 * result, holds about 32 MiB at most, and may serve several threads at once. Once a trace that it
 * was used with is freed, the cache may only be freed. */
typedef struct ws_cache ws_cache;

ws_cache *ws_cache_new(void);
void ws_cache_free(ws_cache *cache);

enum { WS_MAX_SMS = 4096 };

typedef enum ws_group_key { WS_BY_NOTHING, WS_BY_KERNEL, WS_BY_RANGE } ws_group_key;

/* One simulation request. A field that is zero keeps the value of the card or the trace. */
typedef struct ws_question {
    const ws_trace *trace; /* these two are required */
    const ws_card *card;
    int64_t blocks;     /* resize the grid, keeping the work per block */
    const char *kernel; /* only launches whose name holds this text; * and ? are wildcards */
    int sms;            /* 0: as captured if the card is the capture device, else the whole card */
    bool scale_memory;  /* L2, bandwidths and chip-wide rates follow the SM count */
    bool blind;         /* use no measured time */
    bool exact;         /* simulate every warp, with no sampling */
    ws_group_key group_by; /* the key of the result's groups */
    bool refit_grid;       /* give persistent launches the grids that suit the SM count */
    bool compare_refit;    /* keep the grids, but also set the result's `refitted` */
    const char *range; /* only launches and copies whose path of ranges holds this; as `kernel` */
    const ws_cancel_token *cancel_token; /* or NULL */
    ws_cache *cache;                     /* or NULL */
} ws_question;

/* The limiter of a launch that capture timed but could not record. */
#define WS_NOT_SIMULATED "not-simulated"

typedef struct ws_launch_result {
    const char *kernel; /* lives as long as the trace */
    size_t group;       /* equal for equivalent launches */
    int64_t blocks;
    int threads, blocks_per_sm;
    double waves;                      /* blocks / (SMs x blocks_per_sm) */
    int64_t warp_instructions, cycles; /* the first is 0 if the limiter is WS_NOT_SIMULATED */
    double kernel_us;
    const char *limiter; /* a constant; see ws_limiter_meaning() */
    bool inferred;       /* its trip counts were estimated at capture */
    bool persistent;   /* its grid was sized to the card, and its blocks divide a loop among them */
    const char *range; /* its path of NVTX ranges, such as "step/attention"; "" for none */
    /* A bit for each approximation that changed its time; see ws_approximation_get_name(). */
    uint32_t approximation_mask;
} ws_launch_result;

/* The launches of one kernel, or of one range and the ranges in it. */
typedef struct ws_group_result {
    const char *name; /* a kernel's, which lives as long as the trace; a path; "" for no range */
    int64_t launches;
    double kernel_us;                     /* the sum over its launches */
    const char *limiter;                  /* of the largest part of that time */
    const char *own_name;                 /* a range's name, without its parents' */
    const struct ws_group_result *parent; /* the enclosing range, which comes earlier; or NULL */
    int depth;     /* the number of enclosing ranges. Groups of depth 0 sum to the total */
    double own_us; /* kernel_us less that of nested ranges */
} ws_group_result;

typedef struct ws_result {
    const char *failure; /* in a sweep, why this point has no result; else NULL */
    int sms, cores;
    double clock_mhz;
    bool anchored;
    int64_t blocks, warp_instructions; /* of the longest launch; of all launches */
    int threads, blocks_per_sm;        /* of the longest launch */
    double kernel_us;                  /* the sum over launches */
    double critical_kernel_us;         /* the time during which any kernel runs */
    double total_us;                   /* from the first copy or launch to the end of the last */
    double error_pct;    /* of kernel_us: the 95th percentile in validation; NAN if not covered */
    const char *limiter; /* of the largest part of the kernel time */
    size_t launch_count;
    const ws_launch_result *launches; /* in launch order; NULL in a sweep */
    ws_strings notes;                 /* caveats of this result */
    size_t group_count;
    const ws_group_result *groups; /* by first launch, so the same at every SM count */
    int64_t refit_launches;        /* launches whose grid refit_grid changes or would change */
    /* With compare_refit, if there are any; else NULL. A point with a `failure` may have one. */
    const struct ws_result *refitted;
    bool unlaunchable; /* the failure is that the card refuses a launch; sms and cores are given */
    /* Of the kernel time measured at capture, 0 to 1. The other launches have no recorded paths:
     * they keep their measured time, scaled by their waves. 1 where nothing was measured. */
    double simulated_fraction;
    double captured_kernel_us;   /* that measured time; 0 for a sketch or an import */
    uint32_t approximation_mask; /* the union over its launches */
    /* The SM counts of the extra anchors that were used, ascending. */
    const int *anchor_sms;
    size_t anchor_count;
} ws_result;

/* Whether the question keeps persistent grids that refit_grid could resize. */
bool ws_question_can_refit(const ws_question *question);

/* total_us or critical_kernel_us; NAN if the result is a failure. */
double ws_result_get_time_us(const ws_result *result, bool total_time);

/* Simulates once, and lists the launches. The trace must outlive the result. */
ws_result *ws_run(const ws_question *question, ws_error *err);
void ws_result_free(ws_result *result);

/* A readable description of a limiter, such as "DRAM bandwidth". */
const char *ws_limiter_meaning(const char *limiter);

/* Approximations adjust a launch's simulated cycle count, in the order of their bits. For a bit
 * number these return a stable name, such as "loop-extrapolation", and a one-line description.
 * Both return NULL for a number past the last. */
const char *ws_approximation_get_name(int bit);
const char *ws_approximation_describe(int bit);

typedef struct ws_sweep_options {
    int jobs; /* 0: every core. Results do not depend on it */
    void (*progress)(void *context, size_t done, size_t total); /* one call at a time; or NULL */
    void *context;
    const ws_cancel_token *cancel_token; /* for every question, besides its own; or NULL */
} ws_sweep_options;

typedef struct ws_sweep {
    size_t count;
    const ws_result *results; /* one per question, in order */
} ws_sweep;

/* Simulates many questions in parallel, sharing common work. Never NULL: a question that cannot be
 * simulated gets a `failure`. `options` may be NULL. */
ws_sweep *ws_sweep_run(const ws_question *questions, size_t count, const ws_sweep_options *options);
void ws_sweep_free(ws_sweep *sweep);

#ifdef __cplusplus
}
#endif

#endif
