#include "sim/sampling/loop_sampling.h"

#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"

/* A loop body is reduced only if it is this many times as long as its target length. */
enum { MIN_BODY_REDUCTION = 2 };

struct loop_reducer {
    const struct model_constants *model;
    const struct kernel *kernel;
    struct path_reduction reduction;
    bool collapses_nests;
};

static struct warp_path get_loop_body(const struct path_step *loop)
{
    return (struct warp_path){ (struct path_step *)loop - loop->first, loop->first };
}

static bool has_long_latency(enum op_class op)
{
    return op == OP_LOAD || op == OP_STORE || op == OP_ATOMIC || op == OP_REDUCE ||
           op == OP_TEXTURE || op == OP_ASYNC_COPY || op == OP_BARRIER || op == OP_FENCE ||
           op == OP_SLEEP;
}

/* An upper estimate of the time of a step other than a repeat, in instructions. */
static double estimate_step_cost(const struct loop_reducer *reducer, const struct path_step *step)
{
    const double long_cost = reducer->model->loop_sampling.long_latency_instructions;
    double cost = 0;

    if (step->kind != STEP_RUN)
        return step->kind == STEP_MASKED ? step->count : long_cost;
    for (uint32_t i = 0; i < step->count; i++)
        cost += has_long_latency(reducer->kernel->code[step->first + i].op) ? long_cost : 1;
    return cost;
}

/* Returns the cost of the steps of `body` that no reduced loop contains, once the loops around them
 * are collapsed. `body` executes `execution_count` times. */
static double estimate_outer_cost(const struct loop_reducer *reducer, struct warp_path body,
                                  double execution_count)
{
    double cost = 0;

    for (uint32_t index = body.step_count; index-- > 0;) {
        const struct path_step *step = &body.steps[index];

        if (step->kind != STEP_REPEAT) {
            cost += execution_count * estimate_step_cost(reducer, step);
            continue;
        }
        if (execution_count * step->count < reducer->reduction.ratio)
            cost +=
                estimate_outer_cost(reducer, get_loop_body(step), execution_count * step->count);
        index -= step->first;
    }
    return cost;
}

/* Whether `loop`, which is too short to reduce, is the outermost loop of a nest to collapse. */
static bool is_collapsible_nest(const struct loop_reducer *reducer, const struct path_step *loop)
{
    const struct warp_path body = get_loop_body(loop);
    bool has_inner_loop = false;

    for (uint32_t i = 0; i < body.step_count; i++) {
        if (body.steps[i].kind == STEP_REPEAT && body.steps[i].count >= reducer->reduction.ratio)
            return false;
        has_inner_loop |= body.steps[i].kind == STEP_REPEAT;
    }
    return has_inner_loop && estimate_outer_cost(reducer, body, loop->count) <=
                                 reducer->model->loop_sampling.max_outer_cost_fraction *
                                     loop->count * path_count_instructions(&body, 0, nullptr);
}

/* Iterates backwards, so that each loop is visited before the loops nested in it.
 * `outer_trip_count` is the product of the trip counts of the collapsed loops around `path`. */
static void reduce_trip_counts(const struct loop_reducer *reducer, struct warp_path path,
                               double outer_trip_count)
{
    const struct model_constants *model = reducer->model;
    const struct path_reduction reduction = reducer->reduction;

    for (uint32_t count = path.step_count; count > 0;) {
        struct path_step *loop = &path.steps[--count];

        if (loop->kind != STEP_REPEAT)
            continue;

        const struct warp_path body = get_loop_body(loop);
        const double trip_count = outer_trip_count * loop->count;
        if (trip_count < reduction.ratio) {
            if (outer_trip_count > 1 ||
                (reducer->collapses_nests && is_collapsible_nest(reducer, loop))) {
                loop->count = 1;
                reduce_trip_counts(reducer, body, trip_count);
                count -= body.step_count;
            }
            continue;
        }

        const double body_instructions = path_count_instructions(&body, 0, nullptr);
        const double short_trip_count =
            MAX(round(trip_count / reduction.ratio), model->loop_sampling.min_trip_count);
        const double extra_trip_count = (double)(model->loop_sampling.long_run_trip_ratio - 1) *
                                        (trip_count - short_trip_count) / (reduction.ratio - 1);
        /* A warp schedule can have a period of two iterations, so the long run omits an even number
         * of them. */
        const double long_trip_count =
            trip_count - 2 * MIN(round((trip_count - short_trip_count - extra_trip_count) / 2),
                                 floor((trip_count - short_trip_count - 1) / 2));

        loop->count =
            (uint32_t)MIN(reduction.kind == REDUCE_LONG_RUN ? long_trip_count : short_trip_count,
                          MIN(trip_count, (double)UINT32_MAX));
        /* The inner loops of a long body are reduced equally in both runs. */
        if (body_instructions > MIN_BODY_REDUCTION * model->loop_sampling.long_body_instructions)
            reduce_trip_counts(
                &(struct loop_reducer){
                    model,
                    reducer->kernel,
                    { REDUCE_SHORT_RUN,
                      body_instructions / model->loop_sampling.long_body_instructions },
                    .collapses_nests = false },
                body, 1);
        count -= body.step_count;
    }
}

struct path_thinner {
    struct path_step *first_kept_step; /* the output array fills from its end */
    bool keeps_runs; /* only iterations are dropped, because a run may hold a barrier */
    double run_instructions;
};

static double downsample_steps(struct path_thinner *thinner, struct warp_path path, double ratio);

/* Keeps about `target_instructions` of `loop`, and returns the number kept. */
static double thin_loop(struct path_thinner *thinner, const struct path_step *loop,
                        double target_instructions, double ratio)
{
    const struct warp_path body = get_loop_body(loop);
    const double length = path_count_instructions(&body, 0, nullptr);
    const bool thins_body =
        thinner->keeps_runs || length > MIN_BODY_REDUCTION * thinner->run_instructions;
    const double trip_count = thins_body
                                  ? MAX(round(loop->count / ratio), 1.0)
                                  : MIN(round(target_instructions / length), (double)loop->count);

    if (trip_count < 1)
        return 0;

    struct path_step *repeat = --thinner->first_kept_step;
    const double kept_instructions =
        downsample_steps(thinner, body, thins_body ? ratio * trip_count / loop->count : 1);
    *repeat = (struct path_step){ STEP_REPEAT, (uint32_t)(repeat - thinner->first_kept_step),
                                  (uint32_t)trip_count, 0 };
    thinner->first_kept_step += repeat->first == 0;
    return trip_count * kept_instructions;
}

/* Iterates backwards, and returns the number of instructions kept. Hysteresis of half a run on
 * either side of the target makes the kept instructions contiguous. */
static double downsample_steps(struct path_thinner *thinner, struct warp_path path, double ratio)
{
    double target_instructions = 0;
    double kept_instructions = 0;
    bool is_keeping = false;

    for (uint32_t index = path.step_count; index-- > 0;) {
        const struct path_step *step = &path.steps[index];
        const uint32_t body_step_count = step->kind == STEP_REPEAT ? step->first : 0;
        const struct warp_path item = { path.steps + index - body_step_count, body_step_count + 1 };
        const double length = path_count_instructions(&item, 0, nullptr);

        index -= body_step_count;
        target_instructions += length / MAX(ratio, 1.0);
        is_keeping = target_instructions - kept_instructions - length / 2 >
                     (is_keeping ? -0.5 : 0.5) * thinner->run_instructions;
        if (body_step_count && ratio > 1) {
            kept_instructions +=
                thin_loop(thinner, step, target_instructions - kept_instructions, ratio);
        } else if (ratio <= 1 || is_keeping || thinner->keeps_runs) {
            thinner->first_kept_step -= item.step_count;
            memcpy(thinner->first_kept_step, item.steps, item.step_count * sizeof *item.steps);
            kept_instructions += length;
        }
    }
    return kept_instructions;
}

const struct warp_path *reduce_path(struct arena *arena, const struct model_constants *model,
                                    const struct kernel *kernel, const struct warp_path *path,
                                    struct path_reduction reduction)
{
    if (reduction.ratio <= 1 || path->step_count == 0)
        return path;

    struct warp_path *copy = ARENA_NEW(arena, struct warp_path, 1);
    struct path_step *steps = arena_copy(arena, path->steps, path->step_count, sizeof *path->steps);
    struct path_thinner thinner = { steps, kernel->barrier_count > 0,
                                    model->thinning.run_instructions };

    if (reduction.kind == REDUCE_BY_THINNING) {
        thinner.first_kept_step += path->step_count;
        downsample_steps(&thinner, *path, reduction.ratio);
    } else {
        reduce_trip_counts(
            &(struct loop_reducer){ model, kernel, reduction, .collapses_nests = true },
            (struct warp_path){ steps, path->step_count }, 1);
    }
    *copy = (struct warp_path){ thinner.first_kept_step,
                                (uint32_t)(steps + path->step_count - thinner.first_kept_step) };
    return copy;
}

double path_count_barriers(const struct kernel *kernel, const struct warp_path *path)
{
    struct path_iterator iterator = path_iterator_begin(path);
    double barrier_count = 0;
    double trip_count;

    for (const struct path_step *step; (step = path_iterator_next(&iterator, &trip_count));)
        for (uint32_t i = 0; step->kind == STEP_RUN && i < step->count; i++)
            if (kernel->code[step->first + i].op == OP_BARRIER ||
                kernel->code[step->first + i].op == OP_BARRIER_ARRIVE)
                barrier_count += trip_count;
    return barrier_count;
}
