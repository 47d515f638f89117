/* The instruction sequence of one warp, compressed into runs of consecutive instructions and nested
 * repeats, with the synchronization events between them.
 *
 * .wst files store the values of the enumerations in this header, so append new values only. */
#ifndef TRACES_WARP_PATH_H
#define TRACES_WARP_PATH_H

#include <stdint.h>

enum step_kind {
    STEP_RUN,    /* issue instructions first .. first + count - 1 */
    STEP_MASKED, /* as STEP_RUN with no active lane: uses only issue slots */
    STEP_REPEAT, /* the preceding `first` steps execute `count` times in total */

    /* The remaining kinds issue no instruction. Each mbarrier of a block counts the signals
     * received, and each warp counts the signals that it has waited for. A phase is the number of
     * signals that the block's own arrivals and copies produce in it. */
    STEP_WAIT,                /* waits for `count` more signals at mbarrier `first` */
    STEP_SIGNAL,              /* sends `count` signals to mbarrier `first` */
    STEP_SIGNAL_AFTER_COPIES, /* as STEP_SIGNAL, after the warp's pending asynchronous copies */
    STEP_BULK_COPY,         /* copies `count` bytes, by the memory profile of instruction `first` */
    STEP_MULTICAST_RECEIVE, /* `count` bytes that another block of the cluster multicasts */

    /* Inter-block synchronization. The path contains one iteration of each polling loop. */
    /* Decoupled look-back over `count` predecessor blocks at a time, after the block has published
     * its result with its last store. */
    STEP_LOOK_BACK,
    STEP_ACQUIRE_LOCK, /* polls a lock or a semaphore */
    STEP_RELEASE_LOCK, /* writes the lock or semaphore */
    STEP_KIND_COUNT
};

enum { MAX_LOOP_DEPTH = 16, MAX_MBARRIERS = 256, MAX_COPY_BYTES = 1 << 20 };

/* The active-lane bucket of a memory request: 0 for 16 or more lanes, 1 for 8 to 15, 2 for 4 to 7,
 * 3 for 2 or 3, and 4 for one lane. */
enum { LANE_BUCKET_COUNT = 5 };

static inline uint32_t get_lane_bucket(uint32_t lane_mask)
{
    const int lane_count = __builtin_popcount(lane_mask);

    return (lane_count < 16) + (lane_count < 8) + (lane_count < 4) + (lane_count < 2);
}

struct path_step {
    uint32_t kind, first, count;
    /* The bucket of the run's memory requests, so that a loop with one active lane has the cost of
     * one lane. If all runs of an instruction have 0, they represent requests of any lane count. */
    uint32_t lane_bucket;
};

/* Everything that one warp issues, in order; the sides of a divergent branch are consecutive. No
 * step's count is 0, and repeats nest properly, at most MAX_LOOP_DEPTH deep. The warp exits at the
 * end of its path. */
struct warp_path {
    struct path_step *steps;
    uint32_t step_count;
};

/* Iterates over a path's steps other than repeats, in reverse. Start from path_iterator_begin(). */
struct path_iterator {
    const struct warp_path *path;
    uint32_t step_index;
    int depth;
    struct {
        uint32_t start_index;
        double execution_count;
    } open_loops[MAX_LOOP_DEPTH + 1];
};

static inline struct path_iterator path_iterator_begin(const struct warp_path *path)
{
    return (struct path_iterator){ .path = path,
                                   .step_index = path->step_count,
                                   .open_loops = { { .execution_count = 1 } } };
}

/* Returns NULL at the end. Sets `execution_count` to the number of times that the step executes. */
const struct path_step *path_iterator_next(struct path_iterator *iterator, double *execution_count);

/* Returns the number of instructions that a warp issues along `path`. Unless `issue_counts` is
 * NULL, also adds `weight` for each unmasked issue to its entry instruction_index x
 * LANE_BUCKET_COUNT + lane_bucket. */
double path_count_instructions(const struct warp_path *path, double weight, double *issue_counts);

#endif
