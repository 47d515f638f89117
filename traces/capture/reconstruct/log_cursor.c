#include "traces/capture/reconstruct/log_cursor.h"

#include "traces/capture/records/events.h"
#include "traces/sass/analysis/reachability.h"

/* Moves each of `lanes` to its first event at or after `event_index`. */
static void seek_next_events(struct log_cursor *cursor, uint32_t lanes, size_t event_index)
{
    for (; lanes && event_index < cursor->log->events.count; event_index++) {
        const uint32_t *event = cursor->log->events.items[event_index];

        FOR_EACH_LANE (lane, lanes & event[EVENT_LANE_MASK]) {
            cursor->event_indices[lane] = event_index;
            cursor->next_pcs[lane] = event[EVENT_DESCRIPTOR] & EVENT_INSTRUCTION_MASK;
        }
        lanes &= ~event[EVENT_LANE_MASK];
    }
    FOR_EACH_LANE (lane, lanes)
        cursor->next_pcs[lane] = NO_EVENT;
}

void log_cursor_reset(struct log_cursor *cursor, const struct warp_log *log, uint32_t lanes)
{
    *cursor = (struct log_cursor){ .log = log, .clock = log->start_clock };
    seek_next_events(cursor, lanes, 0);
}

uint32_t log_cursor_find_lanes(const struct log_cursor *cursor, uint32_t lanes,
                               uint32_t instruction)
{
    uint32_t matching_lanes = 0;

    FOR_LANES (lane)
        matching_lanes |= (uint32_t)(cursor->next_pcs[lane] == instruction) << lane;
    return matching_lanes & lanes;
}

uint32_t log_cursor_get_event_lanes(const struct log_cursor *cursor, uint32_t lane)
{
    return cursor->log->events.items[cursor->event_indices[lane]][EVENT_LANE_MASK];
}

uint32_t log_cursor_find_same_event_lanes(const struct log_cursor *cursor, uint32_t lanes,
                                          uint32_t lane)
{
    uint32_t same_event_lanes = 0;

    FOR_EACH_LANE (other, lanes & log_cursor_get_event_lanes(cursor, lane))
        same_event_lanes |= (uint32_t)(cursor->event_indices[other] == cursor->event_indices[lane])
                            << other;
    return same_event_lanes;
}

static void read_event(const uint32_t *event, uint32_t lanes, struct logged_access *access)
{
    const uint32_t header = event[EVENT_DESCRIPTOR];
    const uint32_t logged_lanes = event[EVENT_LANE_MASK];
    const uint32_t *address = event + event_get_address_index(header);
    const uint32_t first_lane = (uint32_t)__builtin_ctz(logged_lanes);
    const uint32_t lane_count = (uint32_t)__builtin_popcount(logged_lanes);
    uint32_t rank = 0;

    access->space = header >> EVENT_SPACE_SHIFT & 3;
    access->value_word_count = event_count_value_words(header);
    FOR_EACH_LANE (lane, access->space == SPACE_NONE ? 0 : logged_lanes) {
        const uint32_t distance =
            header & EVENT_HAS_OFFSET_LIST
                ? address[2 + rank]
                : event_compute_lane_offset(lane, first_lane,
                                            event[EVENT_WARP_ID] >> EVENT_ROW_SHIFT & 7, address[2],
                                            address[3]);

        if (lanes >> lane & 1) {
            access->addresses[lane] =
                ((uint64_t)address[1] << 32 | address[0]) + (uint64_t)(int64_t)(int32_t)distance;
            for (uint32_t word = 0; word < access->value_word_count; word++)
                access->values[word].lane_values[lane] =
                    event[event_get_value_index(header, lane_count, word) +
                          (header >> (EVENT_UNIFORM_SHIFT + word) & 1 ? 0 : rank)];
        }
        rank++;
    }
}

void log_cursor_consume(struct log_cursor *cursor, uint32_t lanes, struct logged_access *access)
{
    while (lanes) {
        const size_t event_index = cursor->event_indices[__builtin_ctz(lanes)];
        const uint32_t *event = cursor->log->events.items[event_index];
        const uint32_t same_event_lanes =
            log_cursor_find_same_event_lanes(cursor, lanes, (uint32_t)__builtin_ctz(lanes));

        read_event(event, same_event_lanes, access);
        if (event[EVENT_DESCRIPTOR] & EVENT_HAS_CLOCKS)
            cursor->clock = event[EVENT_END_CLOCK];
        seek_next_events(cursor, same_event_lanes, event_index + 1);
        lanes &= ~same_event_lanes;
    }
}

uint32_t log_cursor_get_cycles_to_next(const struct log_cursor *cursor, uint32_t lane)
{
    if (cursor->next_pcs[lane] == NO_EVENT)
        return 0;

    const uint32_t *event = cursor->log->events.items[cursor->event_indices[lane]];
    const uint32_t cycles =
        event[EVENT_DESCRIPTOR] & EVENT_HAS_CLOCKS ? event[EVENT_START_CLOCK] - cursor->clock : 0;
    return cycles >> 31 ? 0 : cycles;
}
