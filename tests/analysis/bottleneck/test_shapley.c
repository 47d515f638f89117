#include <math.h>

#include "analysis/bottleneck/shapley.h"
#include "tests/support.h"

static void changes_that_do_not_interact_keep_their_own_gains(void **)
{
    /* The changes add 1, 2 and 4 to a base of 10, so values[set] = 10 + set. */
    const double values[] = { 10, 11, 12, 13, 14, 15, 16, 17 };
    double shapley_values[3];

    assert_true(shapley_compute_values(values, 3, shapley_values));
    assert_near(shapley_values[0], 1, 1e-12);
    assert_near(shapley_values[1], 2, 1e-12);
    assert_near(shapley_values[2], 4, 1e-12);
}

static void a_gain_is_attributed_to_the_change_that_completes_it(void **)
{
    /* A gain of 6 needs A, and B or C. A completes it in the 4 orders where it is not first, B in
     * ABC and C in ACB. */
    const double values[] = { 0, 0, 0, 6, 0, 6, 0, 6 };
    double shapley_values[3];

    assert_true(shapley_compute_values(values, 3, shapley_values));
    assert_near(shapley_values[0], 4, 1e-12);
    assert_near(shapley_values[1], 1, 1e-12);
    assert_near(shapley_values[2], 1, 1e-12);
}

static void permutations_through_an_undefined_set_are_excluded(void **)
{
    /* As above, but B cannot come before A. That leaves ABC, ACB and CAB, in which B, C and A
     * complete the gain. */
    const double values[] = { 0, 0, NAN, 6, 0, 6, NAN, 6 };
    double shapley_values[3];

    assert_true(shapley_compute_values(values, 3, shapley_values));
    for (int i = 0; i < 3; i++)
        assert_near(shapley_values[i], 2, 1e-12);
}

static void computation_fails_without_a_valid_permutation(void **)
{
    const double values[] = { 0, NAN, NAN, 1 };
    double shapley_values[2];

    assert_false(shapley_compute_values(values, 2, shapley_values));
    assert_true(shapley_compute_values(values, 0, shapley_values));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_that_do_not_interact_keep_their_own_gains),
        cmocka_unit_test(a_gain_is_attributed_to_the_change_that_completes_it),
        cmocka_unit_test(permutations_through_an_undefined_set_are_excluded),
        cmocka_unit_test(computation_fails_without_a_valid_permutation),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
