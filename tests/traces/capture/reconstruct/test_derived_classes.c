/* Classes for blocks whose work no sampled block has. */
#include "base/arithmetic.h"
#include "tests/support.h"
#include "traces/capture/reconstruct/derived_classes.h"

enum { BLOCK_COUNT = 5, WARP_COUNT = 2, SAMPLE_COUNT = 2, BODY_LENGTH = 10 };

/* A warp runs 10 instructions and then a loop of 10 with one event. The first two blocks are
 * sampled, and the others are matched with the first. */
static const uint32_t trip_counts[BLOCK_COUNT][WARP_COUNT] = {
    { 99, 99 }, { 199, 199 }, { 99, 99 }, { 199, 199 }, { 9999, 499 }
};

struct assignment {
    uint32_t class_indices[BLOCK_COUNT];
    double instruction_counts[BLOCK_COUNT][WARP_COUNT];
};

static struct assignment assign_classes(struct arena *arena, enum op_class first_op,
                                        double step_budget)
{
    const struct instruction code[2 * BODY_LENGTH] = { { .op = first_op } };
    const uint32_t matches[BLOCK_COUNT] = { 0, 1, 0, 0, 0 };
    struct assignment result = { .class_indices = { 0, 1, 0, 0, 0 } };
    struct block_features features[BLOCK_COUNT];
    struct warp_summary summaries[BLOCK_COUNT * WARP_COUNT];
    struct path_table paths = {};
    struct block_class_table classes = {};

    for (uint32_t i = 0; i < COUNT_OF(summaries); i++)
        summaries[i] = (struct warp_summary){ trip_counts[i / WARP_COUNT][i % WARP_COUNT], 0 };
    for (uint32_t block = 0; block < BLOCK_COUNT; block++)
        features[block] = (struct block_features){ block, .event_hash = trip_counts[block][0] };
    for (uint32_t block = 0; block < SAMPLE_COUNT; block++) {
        struct path_step steps[] = { { STEP_RUN, 0, BODY_LENGTH, 0 },
                                     { STEP_RUN, BODY_LENGTH, BODY_LENGTH, 0 },
                                     { STEP_REPEAT, 1, trip_counts[block][0], 0 } };
        const uint32_t path_index =
            path_table_add(arena, &paths, (struct warp_path){ steps, COUNT_OF(steps) });

        block_class_table_add(arena, &classes, (uint32_t[]){ path_index, path_index }, WARP_COUNT);
    }
    derived_classes_assign(
        arena,
        &(struct class_derivation){
            .code = code,
            .log = &(struct sorted_log){ features, BLOCK_COUNT, .warp_summaries = summaries },
            .block_warp_count = WARP_COUNT,
            .samples = features,
            .sample_class_indices = (uint32_t[]){ 0, 1 },
            .sample_count = SAMPLE_COUNT,
            .matched_sample_indices = matches,
            .step_budget = step_budget,
            .path_table = &paths,
            .class_table = &classes,
        },
        result.class_indices);
    for (uint32_t block = 0; block < BLOCK_COUNT; block++)
        for (uint32_t warp = 0; warp < WARP_COUNT; warp++)
            result.instruction_counts[block][warp] = path_count_instructions(
                &paths.paths.items[classes.path_indices
                                       .items[result.class_indices[block] * WARP_COUNT + warp]],
                0, nullptr);
    return result;
}

static void a_block_takes_the_sampled_class_with_its_work(void **state)
{
    const struct assignment result = assign_classes(*state, OP_INT, 1000);

    assert_memory_equal(result.class_indices, ((uint32_t[]){ 0, 1, 0, 1, 2 }),
                        sizeof result.class_indices);
}

/* Path lengths are rounded to within 1%, and the second warp absorbs the first one's error. */
static void a_block_beyond_the_sample_gets_scaled_paths(void **state)
{
    const struct assignment result = assign_classes(*state, OP_INT, 1000);

    assert_near(result.instruction_counts[4][0], 100000, 1000);
    assert_near(result.instruction_counts[4][0] + result.instruction_counts[4][1], 105000, 60);
}

static void warps_that_share_a_barrier_keep_the_proportions_of_a_sample(void **state)
{
    const struct assignment result = assign_classes(*state, OP_BARRIER, 1000);

    assert_near(result.instruction_counts[4][0], 105000 / 2.0, 525);
    assert_near(result.instruction_counts[4][0] + result.instruction_counts[4][1], 105000, 540);
}

static void the_heaviest_block_is_corrected_first(void **state)
{
    const struct assignment result = assign_classes(*state, OP_INT, 1);

    assert_memory_equal(result.class_indices, ((uint32_t[]){ 0, 1, 0, 0, 2 }),
                        sizeof result.class_indices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_block_takes_the_sampled_class_with_its_work),
        ARENA_TEST(a_block_beyond_the_sample_gets_scaled_paths),
        ARENA_TEST(warps_that_share_a_barrier_keep_the_proportions_of_a_sample),
        ARENA_TEST(the_heaviest_block_is_corrected_first),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
