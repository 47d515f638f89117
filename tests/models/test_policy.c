#include "models/policy.h"
#include "tests/support.h"

/* Warps 1, 3 and 6. */
enum { READY = 0x4a };

static void a_greedy_policy_stays_with_its_warp_until_it_stalls_or_yields(void **)
{
    assert_int_equal(policy_select_warp(POLICY_GREEDY_OLDEST, READY, 1 << 3, 1 << 3), 3);
    assert_int_equal(policy_select_warp(POLICY_GREEDY_YOUNGEST, READY, 1 << 3, 1 << 3), 3);

    /* Warp 2 is not ready. */
    assert_int_equal(policy_select_warp(POLICY_GREEDY_OLDEST, READY, 1 << 2, 1 << 2), 1);
    assert_int_equal(policy_select_warp(POLICY_GREEDY_YOUNGEST, READY, 1 << 2, 1 << 2), 6);

    /* Warp 3 yielded. */
    assert_int_equal(policy_select_warp(POLICY_GREEDY_OLDEST, READY, 1 << 3, 0), 1);
    assert_int_equal(policy_select_warp(POLICY_GREEDY_YOUNGEST, READY, 1 << 3, 0), 6);
}

static void round_robin_takes_the_next_ready_warp_and_wraps(void **)
{
    assert_int_equal(policy_select_warp(POLICY_ROUND_ROBIN, READY, 0, 0), 1);
    assert_int_equal(policy_select_warp(POLICY_ROUND_ROBIN, READY, 1 << 3, 1 << 3), 6);
    assert_int_equal(policy_select_warp(POLICY_ROUND_ROBIN, READY, 1 << 6, 1 << 6), 1);
    assert_int_equal(policy_select_warp(POLICY_ROUND_ROBIN, READY, 1ULL << 63, 0), 1);
}

static void check_selected_warp(enum scheduler_policy policy, uint64_t ready, uint64_t last,
                                uint64_t greedy)
{
    static const char *const names[] = { POLICIES(POLICY_NAME) };
    const int position = policy_select_warp(policy, ready, last, greedy);

    if (position < 0 || position > 63 || !(ready >> position & 1))
        fail_msg("%s picks warp %d of ready %#llx, last %#llx, greedy %#llx", names[policy],
                 position, (unsigned long long)ready, (unsigned long long)last,
                 (unsigned long long)greedy);
}

/* This covers a policy as soon as it has a row: every set within every 8 adjacent positions. */
static void every_policy_selects_a_ready_warp(void **)
{
    for (int policy = 0; policy < POLICY_COUNT; policy++)
        for (int shift = 0; shift <= 56; shift++)
            for (uint64_t ready = 1; ready < 256; ready++)
                for (int issued = 0; issued <= 64; issued++) {
                    const uint64_t last = issued < 64 ? 1ULL << issued : 0;

                    check_selected_warp(policy, ready << shift, last, last);
                    check_selected_warp(policy, ready << shift, last, 0);
                }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_greedy_policy_stays_with_its_warp_until_it_stalls_or_yields),
        cmocka_unit_test(round_robin_takes_the_next_ready_warp_and_wraps),
        cmocka_unit_test(every_policy_selects_a_ready_warp),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
