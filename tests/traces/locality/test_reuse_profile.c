/* Sharing between blocks, as the reuse profiler measures it. */
#include "tests/fixtures/replay.h"
#include "traces/locality/reuse_profile.h"

enum { LINE_COUNT = 4 };

/* Block b has one warp, which reads LINE_COUNT lines cyclically from line first_lines[b]. */
static struct memory_profile profile_cyclic_reads(struct arena *arena, const int *first_lines,
                                                  uint32_t block_count)
{
    static const struct instruction load = { .op = OP_LOAD, .bytes_per_lane = 4 };
    struct reuse_profiler *profiler = reuse_profiler_new(arena, &load, 1);
    struct launch launch = { .grid = { block_count, 1, 1 } };

    for (uint32_t block = 0; block < block_count; block++) {
        reuse_profiler_begin_block(profiler, 1);
        for (int i = 0; i < LINE_COUNT; i++) {
            uint64_t addresses[WARP_LANES];

            for (uint64_t lane = 0; lane < WARP_LANES; lane++)
                addresses[lane] =
                    (uint64_t)(first_lines[block] + i) % LINE_COUNT * LINE_BYTES + 4 * lane;
            reuse_profiler_add_request(profiler, 0, 0, SPACE_GLOBAL, UINT32_MAX, addresses);
        }
        reuse_profiler_end_block(profiler);
    }
    reuse_profiler_finish(profiler, arena, 1, &launch);
    return launch.memory_profiles[0];
}

static void blocks_that_read_in_the_same_order_are_not_skewed(void **state)
{
    const struct memory_profile profile = profile_cyclic_reads(*state, (int[]){ 1, 1, 1 }, 3);

    assert_near(profile.sharing_fractions[0], 1, 0);
    assert_near(profile.skewed_sharing_fraction, 0, 0);
}

static void skew_is_the_fraction_of_block_pairs_out_of_step(void **state)
{
    const struct memory_profile profile = profile_cyclic_reads(*state, (int[]){ 0, 0, 0, 2 }, 4);

    /* Three of the six pairs include the last block. */
    assert_near(profile.sharing_fractions[0], 1, 0);
    assert_near(profile.skewed_sharing_fraction, 0.5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(blocks_that_read_in_the_same_order_are_not_skewed),
        ARENA_TEST(skew_is_the_fraction_of_block_pairs_out_of_step),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
