#include "traces/path_builder.h"

#include <string.h>

#include "base/arithmetic.h"

enum {
    MAX_PERIOD_ITERATIONS = 8, /* the longest period of differing iterations that is compressed */
    MAX_RING_PERIOD_ITERATIONS = 64,
    MAX_SEARCHED_STEPS = 4096,
};

void path_builder_add_step(struct path_builder *builder, enum step_kind kind, uint32_t first,
                           uint32_t count)
{
    if (count)
        VEC_PUSH(builder->arena, &builder->steps,
                 (struct path_step){ kind, first, count, builder->lane_bucket });
}

static int compute_loop_depth(const struct path_step *steps, size_t count)
{
    int max_depth = 0;

    while (count > 0) {
        const struct path_step *step = &steps[--count];

        if (step->kind == STEP_REPEAT) {
            const int inner_depth = compute_loop_depth(step - step->first, step->first);

            max_depth = MAX(max_depth, inner_depth + 1);
            count -= step->first;
        }
    }
    return max_depth;
}

/* Merges the last `length` steps into a repeat if they equal the preceding steps or repeat body. */
static bool compress_repetition(struct path_builder *builder, size_t length)
{
    const size_t start = builder->steps.count - length;
    struct path_step *body = builder->steps.items + start;
    const size_t bytes = length * sizeof *body;

    if (start > length && body[-1].kind == STEP_REPEAT && body[-1].first == length &&
        body[-1].count < UINT32_MAX && memcmp(body - 1 - length, body, bytes) == 0) {
        body[-1].count++;
        builder->steps.count = start;
        return true;
    }
    /* One nesting level is reserved for path_builder_repeat_all(). */
    if (start < length || memcmp(body - length, body, bytes) != 0 ||
        compute_loop_depth(body, length) + 2 > MAX_LOOP_DEPTH)
        return false;
    *body = (struct path_step){ STEP_REPEAT, (uint32_t)length, 2, 0 };
    builder->steps.count = start + 1;
    return true;
}

void path_builder_end_iteration(struct path_builder *builder, uint32_t loop_head)
{
    const struct path_step *steps = builder->steps.items;
    const size_t count = builder->steps.count;
    int remaining_attempts =
        builder->has_mbarrier_rings ? MAX_RING_PERIOD_ITERATIONS : MAX_PERIOD_ITERATIONS;

    for (size_t index = count; index > 0 && count - index < MAX_SEARCHED_STEPS;) {
        index--;
        if (steps[index].kind == STEP_REPEAT)
            index -= steps[index].first;
        if (steps[index].first == loop_head &&
            (compress_repetition(builder, count - index) || --remaining_attempts == 0))
            return;
    }
}

void path_builder_repeat_all(struct path_builder *builder, uint32_t repeat_count)
{
    const uint32_t count = (uint32_t)builder->steps.count;

    if (repeat_count > 1 && count > 0)
        VEC_PUSH(builder->arena, &builder->steps,
                 (struct path_step){ STEP_REPEAT, count, repeat_count, 0 });
}

/* Merges runs that are contiguous in the code and at the same loop level. Writes the result
 * backwards from `out`, which never precedes the step being read, and returns its first step. */
static struct path_step *merge_runs(const struct path_step *steps, size_t count,
                                    struct path_step *out)
{
    bool can_merge = false;

    while (count > 0) {
        const struct path_step step = steps[--count];

        if (step.kind == STEP_REPEAT) {
            struct path_step *repeat = --out;

            count -= step.first;
            out = merge_runs(steps + count, step.first, out);
            *repeat = (struct path_step){ STEP_REPEAT, (uint32_t)(repeat - out), step.count, 0 };
        } else if (can_merge && out->kind == step.kind && out->first == step.first + step.count &&
                   can_merge_lane_buckets(out->lane_bucket, step.lane_bucket)) {
            *out = (struct path_step){ step.kind, step.first, step.count + out->count,
                                       MIN(out->lane_bucket, step.lane_bucket) };
        } else {
            *--out = step;
        }
        can_merge = step.kind < STEP_REPEAT;
    }
    return out;
}

struct warp_path path_builder_finish(struct path_builder *builder)
{
    struct path_step *steps = builder->steps.items;
    const size_t count = builder->steps.count;

    if (count == 0)
        return (struct warp_path){};

    struct path_step *first = merge_runs(steps, count, steps + count);
    for (struct path_step *step = first; step < steps + count; step++)
        step->lane_bucket %= LANE_BUCKET_NONE;
    builder->steps.count = 0;
    return (struct warp_path){ first, (uint32_t)(steps + count - first) };
}
