/* Whether the logged blocks of a grid represent the others. */
#include "tests/support.h"
#include "traces/capture/reconstruct/block_similarity.h"

enum { BLOCK_COUNT = 132, HEAVY_EVENT_COUNT = 400, LIGHT_EVENT_COUNT = 300 };

/* The last `light_count` blocks are light. The first block is logged, and the last on request. */
static bool is_representative(struct arena *arena, uint32_t light_count, bool logs_last)
{
    struct sorted_log log = { ARENA_NEW(arena, struct block_features, BLOCK_COUNT), BLOCK_COUNT,
                             .grid_dimensions = { BLOCK_COUNT, 1, 1 } };

    for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
        const uint32_t event_count =
            i + light_count < BLOCK_COUNT ? HEAVY_EVENT_COUNT : LIGHT_EVENT_COUNT;

        log.features[i] = (struct block_features){ i, event_count, event_count, event_count };
        if (i == 0 || (logs_last && i + 1 == BLOCK_COUNT))
            VEC_PUSH(arena, &log.blocks,
                     (struct logged_block){ log.features[i], event_count, nullptr });
    }
    return similarity_is_sample_representative(arena, &log);
}

static void a_sample_that_misses_the_light_blocks_is_biased(void **state)
{
    /* 512 tiles on 132 blocks: 16 blocks have 3 tiles, not 4. Matching them with a heavy block adds
     * 16 / 512 = 3.1% to the work, where 2 such blocks add 2 / 526 = 0.4%. */
    assert_false(is_representative(*state, 16, false));
    assert_true(is_representative(*state, 16, true));
    assert_true(is_representative(*state, 2, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sample_that_misses_the_light_blocks_is_biased),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
