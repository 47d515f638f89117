#include "tests/support.h"
#include "warpstep/warpstep.h"

static void assert_occupancy(const char *name, int thread_count, int register_count,
                             int shared_bytes, int expected_block_count, const char *limiter)
{
    ws_error err;
    ws_card *card = ws_card_open(name, &err);
    ws_occupancy occupancy;

    assert_non_null(card);
    assert_true(
        ws_occupancy_of(card, thread_count, register_count, shared_bytes, &occupancy, &err));
    assert_int_equal(occupancy.blocks_per_sm, expected_block_count);
    assert_int_equal(occupancy.warps_per_sm, expected_block_count * ((thread_count + 31) / 32));
    assert_string_equal(occupancy.limiter, limiter);
    ws_card_free(card);
}

static void assert_rejected(const char *name, int64_t thread_count, int64_t register_count,
                            int64_t shared_bytes, const char *message)
{
    ws_error err;
    ws_card *card = ws_card_open(name, &err);
    ws_occupancy occupancy;

    assert_false(
        ws_occupancy_of(card, thread_count, register_count, shared_bytes, &occupancy, &err));
    assert_contains(err.message, message);
    ws_card_free(card);
}

static void a_warp_is_allocated_in_one_register_file_partition(void **)
{
    /* 92 x 32 = 2,944 rounds to 3,072. A quarter of 65,536 holds 5 such warps, so the SM holds 20:
     * two blocks of 7. Dividing the whole file would give 21 warps and three blocks. */
    assert_occupancy("h100", 224, 92, 0, 2, "registers");
}

static void capability_1_allocates_registers_per_block(void **)
{
    /* 256 x 10 = 2,560, and 8,192 holds three, as do 24 warps. 256 x 11 = 2,816 fits twice. */
    assert_occupancy("8800gtx", 256, 10, 0, 3, "warps");
    assert_occupancy("8800gtx", 256, 11, 0, 2, "registers");
    /* Three warps count as four: 128 x 20 = 2,560, and 16,384 holds six. */
    assert_occupancy("gtx280", 96, 20, 0, 6, "registers");
    /* 128 x 17 = 2,176 rounds to 2,560 too; unrounded, seven would fit. */
    assert_occupancy("gtx280", 128, 17, 0, 6, "registers");
}

static void shared_memory_is_rounded_after_the_reserve(void **)
{
    /* 8,000 + 16 rounds to 8,192, half of 16,384. 8,192 + 16 rounds to 8,704. */
    assert_occupancy("8800gtx", 32, 10, 8000, 2, "shared");
    assert_occupancy("8800gtx", 32, 10, 8192, 1, "shared");
    /* 233,472 / 4 = 58,368 = 57,344 + 1,024. */
    assert_occupancy("h100", 32, 16, 57344, 4, "shared");
    assert_occupancy("h100", 32, 16, 57345, 3, "shared");
}

static void small_blocks_are_limited_by_block_slots(void **)
{
    assert_occupancy("h100", 1, 0, 0, 32, "blocks");
    assert_occupancy("h100", 65, 16, 0, 21, "warps"); /* 64 / 3 */
}

static void a_block_that_cannot_fit_names_the_limit(void **)
{
    assert_rejected("8800gtx", 1024, 10, 0, "1024 threads; 8800gtx allows 1 to 512");
    assert_rejected("h100", 0, 10, 0, "0 threads");
    assert_rejected("h100", 32, 300, 0, "300 registers per thread; h100 allows 0 to 255");
    assert_rejected("h100", 32, 10, -1, "-1 bytes of shared memory");
    assert_rejected("h100", 32, 10, INT64_MAX, "bytes of shared memory; h100 allows 0 to 232448");
    /* 65 x 32 = 2,080 rounds to 2,304, times 32 warps. */
    assert_rejected("h100", 1024, 65, 0, "takes 73728 registers; h100 allows 65536");
    /* 16,384 + 16 rounds to 16,896. */
    assert_rejected("8800gtx", 32, 10, 16384, "takes 16896 bytes of shared memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warp_is_allocated_in_one_register_file_partition),
        cmocka_unit_test(capability_1_allocates_registers_per_block),
        cmocka_unit_test(shared_memory_is_rounded_after_the_reserve),
        cmocka_unit_test(small_blocks_are_limited_by_block_slots),
        cmocka_unit_test(a_block_that_cannot_fit_names_the_limit),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
