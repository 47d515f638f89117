#include "traces/capture/reconstruct/path_scaling.h"

#include <math.h>

#include "base/arithmetic.h"

enum {
    EDGE_SEGMENT_COUNT = 6, /* kept before and after the excerpts, as prologue and epilogue */
    EXCERPT_COUNT = 4,
    EXCERPT_STEP_COUNT = 24,
};

/* One step outside any loop, or an outermost loop, which ends with its STEP_REPEAT. */
struct path_segment {
    struct warp_path path;
    double instruction_count;
    bool has_synchronization;
};

typedef VEC(struct path_segment) segment_list;
typedef VEC(struct path_step) step_list;

bool path_has_synchronization(const struct instruction *code, struct warp_path path)
{
    for (const struct path_step *step = path.steps; step < path.steps + path.step_count; step++) {
        if (step->kind > STEP_REPEAT)
            return true;
        for (uint32_t i = 0; step->kind == STEP_RUN && i < step->count; i++)
            if (code[step->first + i].op == OP_BARRIER ||
                code[step->first + i].op == OP_BARRIER_ARRIVE)
                return true;
    }
    return false;
}

static segment_list split_path(struct arena *arena, const struct instruction *code,
                               struct warp_path path)
{
    segment_list segments = {};

    for (uint32_t end = path.step_count; end > 0;) {
        const struct path_step *last = &path.steps[end - 1];
        const uint32_t step_count = last->kind == STEP_REPEAT ? last->first + 1 : 1;
        const struct warp_path part = { path.steps + end - step_count, step_count };

        VEC_PUSH(arena, &segments,
                 (struct path_segment){ part, path_count_instructions(&part, 0, nullptr),
                                        path_has_synchronization(code, part) });
        end -= step_count;
    }
    for (size_t i = 0; i < segments.count / 2; i++) {
        const struct path_segment segment = segments.items[i];

        segments.items[i] = segments.items[segments.count - 1 - i];
        segments.items[segments.count - 1 - i] = segment;
    }
    return segments;
}

static void append_segment(struct arena *arena, step_list *steps,
                           const struct path_segment *segment)
{
    for (uint32_t i = 0; i < segment->path.step_count; i++)
        VEC_PUSH(arena, steps, segment->path.steps[i]);
}

/* Appends the first of `segments`, repeated to about the instruction count of all. */
static void append_excerpt(struct arena *arena, step_list *steps,
                           const struct path_segment *segments, size_t segment_count)
{
    const size_t start_index = steps->count;
    double excerpt_instruction_count = 0;
    double instruction_count = 0;

    for (size_t i = 0; i < segment_count; i++) {
        instruction_count += segments[i].instruction_count;
        if (steps->count - start_index < EXCERPT_STEP_COUNT) {
            append_segment(arena, steps, &segments[i]);
            excerpt_instruction_count = instruction_count;
        }
    }

    const struct path_step repeat = {
        STEP_REPEAT, (uint32_t)(steps->count - start_index),
        (uint32_t)MIN(round(instruction_count / excerpt_instruction_count), (double)UINT32_MAX), 0
    };
    if (excerpt_instruction_count < instruction_count)
        VEC_PUSH(arena, steps, repeat);
}

/* Appends `segments`, which have no synchronization. If they are many, divides them into phases of
 * equal instruction count, since lanes finish over time, and appends an excerpt of each. */
static void append_condensed(struct arena *arena, step_list *steps,
                             const struct path_segment *segments, size_t segment_count)
{
    const bool is_long =
        segment_count > 2 * EDGE_SEGMENT_COUNT + EXCERPT_COUNT * EXCERPT_STEP_COUNT / 2;
    const size_t start_index = is_long ? EDGE_SEGMENT_COUNT : segment_count;
    const size_t end_index = is_long ? segment_count - EDGE_SEGMENT_COUNT : segment_count;
    double phase_length = 0;
    double position = 0;

    for (size_t i = 0; i < start_index; i++)
        append_segment(arena, steps, &segments[i]);
    for (size_t i = start_index; i < end_index; i++)
        phase_length += segments[i].instruction_count / EXCERPT_COUNT;
    for (size_t i = start_index, phase_index = start_index; i < end_index; i++) {
        position += segments[i].instruction_count;
        if (position < phase_length && i + 1 < end_index)
            continue;
        append_excerpt(arena, steps, &segments[phase_index], i + 1 - phase_index);
        position = fmod(position, phase_length);
        phase_index = i + 1;
    }
    for (size_t i = end_index; i < segment_count; i++)
        append_segment(arena, steps, &segments[i]);
}

static struct warp_path condense_path(struct arena *arena, const struct instruction *code,
                                      struct warp_path path)
{
    const segment_list segments = split_path(arena, code, path);
    step_list steps = {};
    size_t start_index = 0;

    for (size_t i = 0; i <= segments.count; i++) {
        if (i < segments.count && !segments.items[i].has_synchronization)
            continue;
        append_condensed(arena, &steps, &segments.items[start_index], i - start_index);
        if (i < segments.count)
            append_segment(arena, &steps, &segments.items[i]);
        start_index = i + 1;
    }
    return (struct warp_path){ steps.items, (uint32_t)steps.count };
}

/* Returns the STEP_REPEAT of `segment`, or NULL if it has none whose count may change. */
static struct path_step *find_scalable_repeat(const struct path_segment *segment)
{
    struct path_step *last = &segment->path.steps[segment->path.step_count - 1];

    return last->kind == STEP_REPEAT && !segment->has_synchronization ? last : nullptr;
}

/* Adds about `instruction_count`, which may be negative, to a loop. Returns the count added. */
static double extend_loop(struct path_segment *loop, double instruction_count)
{
    struct path_step *repeat = find_scalable_repeat(loop);

    if (!repeat)
        return 0;

    const double body_length = loop->instruction_count / repeat->count;
    const double trip_count =
        MIN(MAX(repeat->count + round(instruction_count / body_length), 1.0), (double)UINT32_MAX);
    const double added_count = (trip_count - repeat->count) * body_length;

    repeat->count = (uint32_t)trip_count;
    loop->instruction_count += added_count;
    return added_count;
}

struct warp_path path_scale(struct arena *arena, const struct instruction *code,
                            struct warp_path path, double target_instruction_count)
{
    const struct warp_path condensed = condense_path(arena, code, path);
    const segment_list segments = split_path(arena, code, condensed);
    double missing_count = target_instruction_count;
    double scalable_count = 0;
    step_list steps = {};

    VEC_FOR_EACH (segment, &segments) {
        missing_count -= segment->instruction_count;
        scalable_count += find_scalable_repeat(segment) ? segment->instruction_count : 0;
    }

    /* Each loop takes its proportional share, and then whatever rounding has left. */
    const double growth = missing_count / MAX(scalable_count, 1.0);
    VEC_FOR_EACH (segment, &segments)
        missing_count -= extend_loop(segment, growth * segment->instruction_count);
    VEC_FOR_EACH (segment, &segments) {
        missing_count -= extend_loop(segment, missing_count);
        append_segment(arena, &steps, segment);
        if (find_scalable_repeat(segment) && find_scalable_repeat(segment)->count == 1)
            steps.count--;
    }
    return (struct warp_path){ steps.items, (uint32_t)steps.count };
}
