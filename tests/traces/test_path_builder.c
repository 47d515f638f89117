#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "tests/support.h"
#include "traces/path_builder.h"

#define RUN(first, count) ((struct path_step){ STEP_RUN, first, count, 0 })
#define REPEAT(steps, times) ((struct path_step){ STEP_REPEAT, steps, times, 0 })

#define assert_steps(builder, ...)                                                                 \
    do {                                                                                           \
        const struct path_step expected[] = { __VA_ARGS__ };                                       \
        const struct warp_path path = path_builder_finish(builder);                                \
        assert_int_equal(path.step_count, COUNT_OF(expected));                                     \
        assert_memory_equal(path.steps, expected, sizeof expected);                                \
    } while (0)

static void add_iterations(struct path_builder *builder, uint32_t head, uint32_t length,
                           int iteration_count)
{
    while (iteration_count-- > 0) {
        path_builder_add_step(builder, STEP_RUN, head, length);
        path_builder_end_iteration(builder, head);
    }
}

static void identical_iterations_compress_to_one_repeat(void **state)
{
    struct path_builder builder = { .arena = *state };

    path_builder_add_step(&builder, STEP_RUN, 0, 3);
    add_iterations(&builder, 3, 5, 1000);
    path_builder_add_step(&builder, STEP_RUN, 8, 2);
    assert_steps(&builder, RUN(0, 3), RUN(3, 5), REPEAT(1, 1000), RUN(8, 2));
}

static void nested_loops_compress_to_nested_repeats(void **state)
{
    struct path_builder builder = { .arena = *state };

    for (int iteration = 0; iteration < 7; iteration++) {
        path_builder_add_step(&builder, STEP_RUN, 0, 2);
        add_iterations(&builder, 2, 3, 10);
        path_builder_add_step(&builder, STEP_RUN, 5, 1);
        path_builder_end_iteration(&builder, 0);
    }
    assert_steps(&builder, RUN(0, 2), RUN(2, 3), REPEAT(1, 10), RUN(5, 1), REPEAT(4, 7));
}

static void alternating_iterations_compress_in_pairs(void **state)
{
    struct path_builder builder = { .arena = *state };

    for (int iteration = 0; iteration < 100; iteration++)
        add_iterations(&builder, 0, 4 + iteration % 2, 1);
    assert_steps(&builder, RUN(0, 4), RUN(0, 5), REPEAT(2, 50));
}

static void only_contiguous_runs_of_one_kind_merge(void **state)
{
    struct path_builder builder = { .arena = *state };

    path_builder_add_step(&builder, STEP_RUN, 0, 2);
    path_builder_add_step(&builder, STEP_RUN, 2, 0);
    path_builder_add_step(&builder, STEP_RUN, 2, 3);
    path_builder_add_step(&builder, STEP_MASKED, 5, 1);
    path_builder_add_step(&builder, STEP_RUN, 6, 1);
    path_builder_add_step(&builder, STEP_RUN, 9, 1);
    assert_steps(&builder, RUN(0, 5), { STEP_MASKED, 5, 1, 0 }, RUN(6, 1), RUN(9, 1));
}

static void a_run_with_no_requests_takes_the_next_lane_bucket(void **state)
{
    static const uint32_t lane_buckets[] = { 2, LANE_BUCKET_NONE, 4 };
    struct path_builder builder = { .arena = *state };

    for (uint32_t i = 0; i < COUNT_OF(lane_buckets); i++) {
        builder.lane_bucket = lane_buckets[i];
        path_builder_add_step(&builder, STEP_RUN, i, 1);
    }
    assert_steps(&builder, { STEP_RUN, 0, 1, 2 }, { STEP_RUN, 1, 2, 4 });
}

static void a_whole_path_can_be_repeated_and_the_builder_reused(void **state)
{
    struct path_builder builder = { .arena = *state };

    add_iterations(&builder, 0, 4, 3);
    path_builder_repeat_all(&builder, 5);
    assert_steps(&builder, RUN(0, 4), REPEAT(1, 3), REPEAT(2, 5));
    assert_int_equal(path_builder_finish(&builder).step_count, 0);
    add_iterations(&builder, 7, 1, 1);
    path_builder_repeat_all(&builder, 1);
    assert_steps(&builder, RUN(7, 1));
}

/* A hash and count of instructions in issue order. */
struct instruction_sequence {
    uint64_t hash, count;
};

static void append_instructions(struct instruction_sequence *sequence, uint32_t kind,
                                uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++, sequence->count++)
        sequence->hash = hash_add(sequence->hash, 2ULL * (first + i) + kind);
}

/* Appends the expanded `steps` to `sequence`, and returns the nesting depth of their repeats. */
static int expand_steps(struct instruction_sequence *sequence, const struct path_step *steps,
                        size_t count)
{
    int max_depth = 0;

    for (size_t i = 0; i < count; i++) {
        assert_int_not_equal(steps[i].count, 0);
        if (steps[i].kind != STEP_REPEAT) {
            append_instructions(sequence, steps[i].kind, steps[i].first, steps[i].count);
            continue;
        }
        assert_in_range(steps[i].first, 1, i);
        for (uint32_t iteration = 1; iteration < steps[i].count; iteration++) {
            const int depth =
                1 + expand_steps(sequence, steps + i - steps[i].first, steps[i].first);

            max_depth = MAX(max_depth, depth);
        }
    }
    return max_depth;
}

struct random_program {
    struct path_builder builder;
    struct instruction_sequence issued_sequence;
    uint64_t seed, added_step_count;
    uint32_t irregular_iterations_per_16; /* irregular iterations per 16 */
};

static uint32_t generate_random_below(struct random_program *program, uint32_t limit)
{
    program->seed = hash_add(program->seed, 1);
    return (uint32_t)(program->seed >> 32) % limit;
}

static void issue_run(struct random_program *program, enum step_kind kind, uint32_t first,
                      uint32_t count)
{
    path_builder_add_step(&program->builder, kind, first, count);
    append_instructions(&program->issued_sequence, kind, first, count);
    program->added_step_count++;
}

/* Issues a loop at `head` with `inner_loop_count` loops nested in it. */
static void run_loop(struct random_program *program, uint32_t head, uint32_t inner_loop_count,
                     uint32_t iteration_count)
{
    for (uint32_t iteration = 0; iteration < iteration_count; iteration++) {
        const uint32_t anomaly =
            generate_random_below(program, 16) < program->irregular_iterations_per_16
                ? 1 + generate_random_below(program, 5)
                : 0;

        program->builder.lane_bucket =
            anomaly == 1 ? generate_random_below(program, LANE_BUCKET_NONE + 1) : 0;
        issue_run(program, anomaly == 2 ? STEP_MASKED : STEP_RUN, head, 2);
        if (inner_loop_count)
            run_loop(program, head + 2, inner_loop_count - 1,
                     anomaly == 3 ? generate_random_below(program, 5) : iteration_count);
        if (anomaly != 4)
            issue_run(program, STEP_RUN, head + 2 + 3 * inner_loop_count, 1);
        /* The end of an iteration is only a hint, so a wrong loop head must not change the
         * sequence. */
        path_builder_end_iteration(&program->builder,
                                   anomaly == 5 ? generate_random_below(program, 12) : head);
    }
}

static int assert_sequence_preserved(struct random_program *program, uint64_t *steps)
{
    const struct warp_path path = path_builder_finish(&program->builder);
    struct instruction_sequence expanded = {};
    const int depth = expand_steps(&expanded, path.steps, path.step_count);

    assert_int_equal(expanded.count, program->issued_sequence.count);
    assert_int_equal(expanded.hash, program->issued_sequence.hash);
    assert_in_range(depth, 0, MAX_LOOP_DEPTH - 1);
    assert_near(path_count_instructions(&path, 0, nullptr), (double)expanded.count, 0);
    *steps += path.step_count;
    return depth;
}

static void compression_preserves_the_instruction_sequence(void **state)
{
    uint64_t added_step_count = 0;
    uint64_t kept_step_count = 0;

    for (uint64_t seed = 1; seed <= 2000; seed++) {
        struct random_program program = { .builder.arena = *state,
                                          .seed = seed,
                                          .irregular_iterations_per_16 = seed % 9 };
        const uint32_t inner_loop_count = generate_random_below(&program, 4);

        run_loop(&program, 0, inner_loop_count,
                 2 + generate_random_below(&program, inner_loop_count ? 5 : 60));
        assert_sequence_preserved(&program, &kept_step_count);
        added_step_count += program.added_step_count;
    }
    assert_true(kept_step_count < added_step_count / 2);
}

static void loops_beyond_the_maximum_depth_stay_unrolled(void **state)
{
    struct random_program program = { .builder.arena = *state };
    uint64_t kept_step_count = 0;

    run_loop(&program, 0, MAX_LOOP_DEPTH, 2);
    assert_int_equal(assert_sequence_preserved(&program, &kept_step_count), MAX_LOOP_DEPTH - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(identical_iterations_compress_to_one_repeat),
        ARENA_TEST(nested_loops_compress_to_nested_repeats),
        ARENA_TEST(alternating_iterations_compress_in_pairs),
        ARENA_TEST(only_contiguous_runs_of_one_kind_merge),
        ARENA_TEST(a_run_with_no_requests_takes_the_next_lane_bucket),
        ARENA_TEST(a_whole_path_can_be_repeated_and_the_builder_reused),
        ARENA_TEST(compression_preserves_the_instruction_sequence),
        ARENA_TEST(loops_beyond_the_maximum_depth_stay_unrolled),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
