/* Stores and atomics of a whole grid to one address. */
#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"

static void stores_to_one_word_take_an_h100s_time(void **state)
{
    const char *sketch =
        format_kernel_sketch(state, 131072, 512, "load: 4, {store: 4, footprint: 4}");
    const ws_result result = REPLAY(state, sketch, .card = "h100");

    assert_near(result.kernel_us, 979, 0.1 * 979);
    assert_string_equal(result.limiter, "atomics");
}

static void an_sms_stores_to_one_word_merge(void **state)
{
    const char *overrides = "atomics.same_line_ns=1000 limits.blocks=1";
    const char *one_warp = format_kernel_sketch(state, 100, 32, "{store: 4, footprint: 4}");
    const char *sixteen_warps = format_kernel_sketch(state, 100, 512, "{store: 4, footprint: 4}");

    /* An SM holds one block. 100 stores of 1 us; then 1,600 in groups of 0.77 x sqrt(16). */
    assert_near(REPLAY(state, one_warp, .card = "h100", .overrides = overrides).kernel_us, 100, 2);
    assert_near(REPLAY(state, sixteen_warps, .card = "h100", .overrides = overrides).kernel_us,
                1600 / 3.08, 3);
}

static void loads_delay_atomics_in_the_hot_slice(void **state)
{
    const char *sketch =
        format_kernel_sketch(state, 65536, 32,
                             "{repeat: 8, body: [load: 16]}, fp32: 1,"
                             "branch: [{lanes: 1, body: [{atomic: 4, addresses: 1}]}]");

    /* An H100 takes 137 us, where the additions alone take 65,536 x 1.76 ns = 115 us. */
    assert_near(REPLAY(state, sketch, .card = "h100").kernel_us, 137, 0.1 * 137);
}

static void integer_atomics_on_one_word_take_a_geforce_cards_time(void **state)
{
    /* Published NVBench times, in ms. */
    static const struct {
        const char *card;
        double ms;
    } cases[] = { { "rtx3080", 36 }, { "gtx1650", 36 }, { "rtx3060-laptop", 41 } };
    const char *sketch =
        format_kernel_sketch(state, 131072, 512, "load: 4, {atomic: 4, addresses: 1}");

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(REPLAY(state, sketch, .card = cases[i].card).kernel_us / 1000, cases[i].ms,
                    0.1 * cases[i].ms);
}

static void an_atomic_has_the_type_of_the_preceding_arithmetic(void **state)
{
    const char *body = "%s: 1, branch: [{lanes: 1, body: [{atomic: 4, addresses: 1}]}]";
    const char *overrides = "atomics.same_address_ns=100 atomics.same_integer_ns=50";
    const char *float_sum =
        format_kernel_sketch(state, 10000, 32, arena_printf(*state, body, "fp32"));
    const char *integer_sum =
        format_kernel_sketch(state, 10000, 32, arena_printf(*state, body, "int"));

    /* 10,000 additions of 100 ns, and of 50 ns. */
    assert_near(REPLAY(state, float_sum, .card = "h100", .overrides = overrides).kernel_us, 1000,
                10);
    assert_near(REPLAY(state, integer_sum, .card = "h100", .overrides = overrides).kernel_us, 500,
                10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(stores_to_one_word_take_an_h100s_time),
        ARENA_TEST(an_sms_stores_to_one_word_merge),
        ARENA_TEST(loads_delay_atomics_in_the_hot_slice),
        ARENA_TEST(integer_atomics_on_one_word_take_a_geforce_cards_time),
        ARENA_TEST(an_atomic_has_the_type_of_the_preceding_arithmetic),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
