#include <math.h>
#include <warpstep/scaling.h>

#include "tests/support.h"

static void a_serial_fraction_of_one_tenth_limits_speedup_to_10(void **)
{
    assert_near(ws_law_of(0.1, 7).ceiling, 10, 1e-12);
    assert_near(ws_law_of(0.1, INFINITY).amdahl, 10, 1e-12);
}

static void one_second_serial_and_ten_sped_up_tenfold_give_5_5(void **)
{
    /* 11 s become 1 + 1 s. In the same 11 s, the faster machine could do 1 + 100 s of work. */
    assert_near(ws_law_of(1 / 11.0, 10).amdahl, 11 / 2.0, 1e-12);
    assert_near(ws_law_of(1 / 11.0, 10).gustafson, 101 / 11.0, 1e-12);
}

static void boundary_serial_fractions_have_defined_results(void **)
{
    assert_near(ws_law_of(0, 8).amdahl, 8, 0);
    assert_true(isinf(ws_law_of(0, INFINITY).amdahl));
    assert_near(ws_law_of(1, INFINITY).amdahl, 1, 0);
    assert_near(ws_law_of(1, INFINITY).gustafson, 1, 0);
}

static void an_allowed_speedup_implies_the_parallel_speedup(void **)
{
    /* 100 s become 20, so the other 90 s became 10. */
    const ws_law_check check = ws_law_check_of(0.1, INFINITY, 5);

    assert_true(check.allowed);
    assert_near(check.needed_speedup, 9, 1e-12);
}

static void the_maximum_speedup_is_allowed(void **)
{
    assert_true(ws_law_check_of(0.1, INFINITY, 10).allowed);
    assert_true(isinf(ws_law_check_of(0.1, INFINITY, 10).needed_speedup));
    assert_false(ws_law_check_of(0.1, INFINITY, 10.001).allowed);
}

static void an_impossible_speedup_gives_the_consistent_serial_fractions(void **)
{
    /* 200 s became 1 s, so at most 1 s was serial. If 0.1 s was, 199.9 s became 0.9 s. */
    const ws_law_check check = ws_law_check_of(0.1, INFINITY, 200);

    assert_false(check.allowed);
    assert_true(isnan(check.needed_speedup));
    assert_near(check.largest_serial, 1 / 200.0, 1e-15);
    assert_near(check.original_serial, 0.1 / 200, 1e-15);
    assert_near(check.original_speedup, 199.9 / 0.9, 1e-9);
}

static void a_finite_speedup_lowers_the_max_serial_fraction(void **)
{
    /* 72 s become 9 with the rest tenfold if 2 s are serial: 2 + 70 / 10. */
    assert_near(ws_law_check_of(0.1, 10, 8).largest_serial, 2 / 72.0, 1e-15);
    assert_true(isnan(ws_law_check_of(0.1, 10, 11).largest_serial));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_fraction_of_one_tenth_limits_speedup_to_10),
        cmocka_unit_test(one_second_serial_and_ten_sped_up_tenfold_give_5_5),
        cmocka_unit_test(boundary_serial_fractions_have_defined_results),
        cmocka_unit_test(an_allowed_speedup_implies_the_parallel_speedup),
        cmocka_unit_test(the_maximum_speedup_is_allowed),
        cmocka_unit_test(an_impossible_speedup_gives_the_consistent_serial_fractions),
        cmocka_unit_test(a_finite_speedup_lowers_the_max_serial_fraction),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
