/* A per-lane cursor into a warp's event log. Instrumented code may group lanes differently from the
 * original code, but each lane has the same events in the same order. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_LOG_CURSOR_H
#define TRACES_CAPTURE_RECONSTRUCT_LOG_CURSOR_H

#include "base/arena.h"
#include "traces/sass/execute/warp_state.h"

/* Events in the format of traces/capture/records/events.h. Each is complete, and has a valid
 * instruction index. */
struct warp_log {
    VEC(const uint32_t *) events;
    uint32_t start_clock;
};

struct log_cursor {
    const struct warp_log *log;
    size_t event_indices[WARP_LANES];
    uint32_t next_pcs[WARP_LANES]; /* the instruction of each lane's next event, or NO_EVENT */
    uint32_t clock;                /* of the last consumed event */
};

/* The addresses and loaded values of one instruction's lanes. */
struct logged_access {
    enum memory_space space;
    uint32_t value_word_count;
    uint64_t addresses[WARP_LANES];
    struct lane_words values[4];
};

void log_cursor_reset(struct log_cursor *cursor, const struct warp_log *log, uint32_t lanes);

/* Returns the subset of `lanes` whose next event is at `instruction`. */
uint32_t log_cursor_find_lanes(const struct log_cursor *cursor, uint32_t lanes,
                               uint32_t instruction);

/* Returns all lanes of the next event of `lane`, which must have one. */
uint32_t log_cursor_get_event_lanes(const struct log_cursor *cursor, uint32_t lane);

/* Returns the subset of `lanes` whose next event is that of `lane`, which must have one. */
uint32_t log_cursor_find_same_event_lanes(const struct log_cursor *cursor, uint32_t lanes,
                                          uint32_t lane);

/* Reads the next event of each of `lanes` into `access`, and advances them. Each must have an
 * event. */
void log_cursor_consume(struct log_cursor *cursor, uint32_t lanes, struct logged_access *access);

/* Returns the cycles from the last consumed event to the next event of `lane`, or 0 if clocks were
 * not logged. */
uint32_t log_cursor_get_cycles_to_next(const struct log_cursor *cursor, uint32_t lane);

#endif
