/* Each test gives one warp's expected issue count for each instruction of a short listing. */
#include "base/arithmetic.h"
#include "tests/fixtures/sass.h"

static struct reconstructed_warp reconstruct_code(void **state, uint32_t thread_count,
                                                  const char *code, const struct warp_log *log)
{
    const struct launch_inputs inputs = { .grid = { 1, 1, 1 }, .block = { thread_count, 1, 1 } };

    return reconstruct_test_warp(*state, assemble_sass(*state, 90, code), &inputs, 0, 0, log);
}

#define assert_issue_counts(walked, ...)                                                           \
    do {                                                                                           \
        const double expected[] = { __VA_ARGS__ };                                                 \
        for (size_t i = 0; i < COUNT_OF(expected); i++)                                            \
            assert_near((walked).issue_counts[i], expected[i], 0);                                 \
        assert_int_equal((walked).totals.resync_count, 0);                                         \
    } while (0)

#define LANES_BELOW_8 "S2R R0, SR_TID.X; ISETP.LT.AND P0, PT, R0, 0x8, PT;"
#define IF_ELSE                                                                                    \
    LANES_BELOW_8 "BSSY B0, `(.L_x_2); @P0 BRA `(.L_x_0); FADD R1, R1, R1; BRA `(.L_x_1);"         \
                  ".L_x_0:; FMUL R1, R1, R1; .L_x_1:; BSYNC B0; .L_x_2:; EXIT"

static void both_sides_of_a_divergent_branch_execute_and_reconverge(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(state, 32, IF_ELSE, nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 1, 1, 2, 1);
    assert_false(result.totals.is_inferred);
}

static void inactive_lanes_of_a_partial_warp_cause_no_divergence(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(state, 8, IF_ELSE, nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 0, 0, 1, 1, 1);
}

static void lanes_stay_diverged_without_a_convergence_barrier(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(
        state, 32, LANES_BELOW_8 "@P0 BRA `(.L_x_0); NOP; .L_x_0:; FADD R1, R1, R1; EXIT", nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 2, 2);
}

static void warpsync_reconverges_lanes(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(
        state, 32, LANES_BELOW_8 "@P0 BRA `(.L_x_0); NOP; .L_x_0:; WARPSYNC 0xffffffff; EXIT",
        nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 1);
}

static void a_barrier_ignores_exited_lanes(void **state)
{
    const struct reconstructed_warp result =
        reconstruct_code(state, 32, LANES_BELOW_8 "@P0 EXIT; BAR.SYNC 0x0; NOP; EXIT", nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 1);
}

/* The trip count is max(R0, 1). */
#define COUNT_DOWN                                                                                 \
    ".L_x_0:; IADD3 R0, R0, -0x1, RZ; ISETP.GT.AND P0, PT, R0, RZ, PT; @P0 BRA `(.L_x_0);"

/* The lanes' trip counts are 100, 200, 300 and 400, and each of the four groups issues its own
 * BSYNC. */
static void a_loop_has_the_max_trip_count_of_its_lanes(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        "S2R R0, SR_TID.X; LOP3.LUT R0, R0, 0x3, RZ, 0xc0, !PT; MOV R1, 0x64; IMAD R0, R0, R1, R1;"
        "BSSY B0, `(.L_x_1);" COUNT_DOWN "BSYNC B0; .L_x_1:; EXIT",
        nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 400, 400, 400, 4, 1);
    assert_in_range(result.path.step_count, 1, 12);
}

/* Lanes 0 to 7 break out of the inner barrier, and reconverge with the others at the outer
 * barrier. */
static void a_break_removes_lanes_from_the_inner_convergence_barrier(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        LANES_BELOW_8 "BSSY B0, `(.L_x_2); BSSY B1, `(.L_x_0); @P0 BREAK B1; @P0 BRA `(.L_x_1);"
                      "BSYNC B1; .L_x_0:; NOP; .L_x_1:; BSYNC B0; .L_x_2:; EXIT",
        nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 1, 1, 1, 2, 1);
}

static void a_function_returns_to_each_of_its_callers(void **state)
{
    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        "MOV R20, 0x20; CALL.REL.NOINC `($g); MOV R20, 0x40; CALL.REL.NOINC `($g); EXIT;"
        "$g:; NOP; RET.REL.NODEC R20 `(f)",
        nullptr);

    assert_issue_counts(result, 1, 1, 1, 1, 1, 2, 2);
}

/* No lane recurses, but the log shows the halves of the warp entering the function apart and
 * leaving it together. */
static void a_recursive_function_has_the_lane_groups_of_the_log(void **state)
{
    struct warp_log log = {};

    append_event(*state, &log, 3, 0xffff);
    append_event(*state, &log, 3, 0xffff0000);
    append_event(*state, &log, 7, ALL_LANES);
    append_event(*state, &log, 2, ALL_LANES);

    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        "MOV R20, 0x20; CALL.REL.NOINC `($g); EXIT;"
        "$g:; STL [R1], R2; ISETP.NE.AND P0, PT, RZ, RZ, PT; @P0 CALL.REL.NOINC `($g); NOP;"
        "LDL R2, [R1]; RET.REL.NODEC R20 `(f)",
        &log);
    assert_issue_counts(result, 1, 1, 1, 2, 2, 2, 2, 1, 1);
}

static void loops_and_recursion_are_detected(void **state)
{
#define LOOP(body) ".L_x_0:;" body "; @P0 BRA `(.L_x_0); EXIT"
    assert_false(assemble_sass(*state, 90, "NOP; EXIT; .L_x_0:; BRA `(.L_x_0)")->has_loops);
    assert_true(assemble_sass(*state, 90, LOOP("STG.E [R2.64], R0"))->has_loops);
    assert_false(assemble_sass(*state, 90, LOOP("STG.E [R2.64], R0"))->has_unlogged_loops);
    assert_false(assemble_sass(*state, 90, LOOP("@P1 LDG.E R0, [R2.64]"))->has_unlogged_loops);
    assert_true(assemble_sass(*state, 90, LOOP("@P1 STG.E [R2.64], R0"))->has_unlogged_loops);
    assert_true(assemble_sass(*state, 90, LOOP("FADD R1, R1, R1"))->has_unlogged_loops);
    /* $h calls a function that precedes it. */
    assert_false(assemble_sass(*state, 90,
                               "CALL.REL.NOINC `($h); EXIT; $g:; RET.REL.NODEC R20 `(f);"
                               "$h:; CALL.REL.NOINC `($g); RET.REL.NODEC R20 `(f)")
                     ->has_recursion);
}

/* Three lanes jump 0, 16 and 32 bytes past the next instruction. */
static void a_computed_jump_is_issued_for_each_target(void **state)
{
    const struct reconstructed_warp result =
        reconstruct_code(state, 3,
                         "S2R R0, SR_TID.X; SHF.L.U32 R0, R0, 0x4, RZ;"
                         "BRX R0 0x0 (*\"BRANCH_TARGETS .L_x_0,.L_x_1,.L_x_2\"*);"
                         ".L_x_0:; EXIT; .L_x_1:; EXIT; .L_x_2:; EXIT",
                         nullptr);

    assert_issue_counts(result, 1, 1, 3, 1, 1, 1);
}

static void a_fully_predicated_off_access_uses_an_issue_slot(void **state)
{
    const struct reconstructed_warp result =
        reconstruct_code(state, 8, LANES_BELOW_8 "@!P0 STS [R0], R0; EXIT", nullptr);

    assert_issue_counts(result, 1, 1, 0, 1);
    assert_near(result.instruction_count, 4, 0);
}

static void a_logged_value_determines_the_trip_count(void **state)
{
    struct warp_log log = {};

    append_load_event(*state, &log, 0, &(struct lane_words){ .lane_values[9] = 25 });

    const struct reconstructed_warp result = reconstruct_code(
        state, 32, "LDG.E R0, [R2.64]; BSSY B0, `(.L_x_1);" COUNT_DOWN "BSYNC B0; .L_x_1:; EXIT",
        &log);
    assert_issue_counts(result, 1, 1, 25, 25, 25, 2, 1);
    assert_false(result.totals.is_inferred);
    assert_int_equal(result.request_count, 1);
    assert_int_equal(result.last_address, 4096 + 31 * 4);
}

/* R0 is never known. */
static void the_log_resolves_a_branch_with_an_unknown_condition(void **state)
{
    struct warp_log log = {};

    for (int iteration = 0; iteration < 7; iteration++)
        append_event(*state, &log, 0, ALL_LANES);
    append_event(*state, &log, 3, ALL_LANES);

    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        ".L_x_0:; STS [R2], R2; ISETP.GT.AND P0, PT, R0, RZ, PT; @P0 BRA `(.L_x_0); EXIT", &log);
    assert_issue_counts(result, 7, 7, 7, 1);
    assert_false(result.totals.is_inferred);
}

static void polls_of_one_address_count_once(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90,
                      ".L_x_0:; LDG.E.STRONG.GPU R0, [R2.64]; ISETP.EQ.AND P0, PT, R0, RZ, PT;"
                      "@P0 BRA `(.L_x_0); EXIT");
    const struct launch_inputs inputs = { .grid = { 1, 1, 1 }, .block = { 32, 1, 1 } };
    struct warp_log log = {};
    struct lane_words ones;

    FOR_LANES (lane)
        ones.lane_values[lane] = 1;
    for (int poll = 0; poll < 50; poll++)
        append_load_event(*state, &log, 0, &(struct lane_words){});
    append_load_event(*state, &log, 0, &ones);
    append_event(*state, &log, 3, ALL_LANES);

    const struct reconstructed_warp result =
        reconstruct_test_warp(*state, sass, &inputs, 0, 0, &log);
    assert_issue_counts(result, 1, 1, 1, 1);
}

/* After 2,000 cycles of instrumentation, 12,000 are left: 1,000 iterations of 3 instructions at 4
 * cycles. The 5 instructions before the loop take 20 cycles, or 1.7 iterations. */
static void the_clock_infers_the_trip_count_of_the_main_loop_only(void **state)
{
    struct warp_log log = { .start_clock = 500 };
    uint32_t *exit = append_event(*state, &log, 8, ALL_LANES);

    exit[EVENT_DESCRIPTOR] |= EVENT_HAS_CLOCKS;
    exit[EVENT_START_CLOCK] = 500 + 2000 + 12000;

    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        "TLD.LZ RZ, R0, R2, UR4, 0x0, 1D, 0x1; LOP3.LUT R1, R0, 0x3, RZ, 0xc0, !PT; .L_x_1:;"
        "IADD3 R1, R1, -0x1, RZ; ISETP.NE.AND P0, PT, R1, RZ, PT; @P0 BRA `(.L_x_1);" COUNT_DOWN
        "EXIT",
        &log);
    assert_issue_counts(result, 1, 1, 1, 1, 1, 999, 999, 999, 1);
    assert_true(result.totals.is_inferred);
}

static void a_loop_exits_at_the_instruction_limit(void **state)
{
    const struct reconstructed_warp result =
        reconstruct_code(state, 32, "MOV R0, 0x7fffffff;" COUNT_DOWN "EXIT", nullptr);

    assert_near(result.instruction_count, MAX_RECONSTRUCTED_INSTRUCTIONS, 5);
    assert_near(result.issue_counts[4], 1, 0);
    assert_true(result.totals.is_inferred);
}

/* The guard evaluates to false in every iteration, but the log has the store. */
static void a_loop_that_never_reaches_its_event_terminates(void **state)
{
    struct warp_log log = {};

    append_event(*state, &log, 1, ALL_LANES);
    append_event(*state, &log, 3, ALL_LANES);

    const struct reconstructed_warp result = reconstruct_code(
        state, 32,
        ".L_x_0:; ISETP.NE.AND P0, PT, RZ, RZ, PT; @P0 STS [R0], R0; @!P0 BRA `(.L_x_0); EXIT",
        &log);
    assert_near(result.issue_counts[1], 1, 0);
    assert_true(result.totals.is_inferred);
}

/* The code executes the stores in the order 0, 1, but the log has them in the order 1, 0. */
static void a_log_that_contradicts_the_code_is_counted_as_a_resync(void **state)
{
    struct warp_log log = {};

    append_event(*state, &log, 1, ALL_LANES);
    append_event(*state, &log, 0, ALL_LANES);
    append_event(*state, &log, 2, ALL_LANES);
    assert_true(
        reconstruct_code(state, 32, "STS [R0], R0; STS [R1], R0; EXIT", &log).totals.resync_count >
        0);
}

static void repeated_lock_attempts_count_once(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90,
                      "again:; ATOMG.E.CAS.STRONG.GPU PT, R0, [R2], R4, R5;"
                      "ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 BRA `(again); STG.E [R2], R0; EXIT");
    const struct launch_inputs inputs = { .grid = { 1, 1, 1 }, .block = { 32, 1, 1 } };
    struct warp_log log = {};

    for (int i = 0; i < 50; i++)
        append_load_event(*state, &log, 0, &(struct lane_words){});
    append_load_event(*state, &log, 3, &(struct lane_words){});
    append_event(*state, &log, 4, ALL_LANES);
    assert_near(reconstruct_test_warp(*state, sass, &inputs, 0, 0, &log).instruction_count, 5, 0);
}

static void an_unknown_opcode_may_be_in_the_log(void **state)
{
    struct warp_log log = {};

    append_event(*state, &log, 0, ALL_LANES);
    append_event(*state, &log, 2, ALL_LANES);

    const struct reconstructed_warp result =
        reconstruct_code(state, 32, "FROBNICATE [R0]; NOP; EXIT", &log);
    assert_issue_counts(result, 1, 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(both_sides_of_a_divergent_branch_execute_and_reconverge),
        ARENA_TEST(inactive_lanes_of_a_partial_warp_cause_no_divergence),
        ARENA_TEST(lanes_stay_diverged_without_a_convergence_barrier),
        ARENA_TEST(warpsync_reconverges_lanes),
        ARENA_TEST(a_barrier_ignores_exited_lanes),
        ARENA_TEST(a_loop_has_the_max_trip_count_of_its_lanes),
        ARENA_TEST(a_break_removes_lanes_from_the_inner_convergence_barrier),
        ARENA_TEST(a_function_returns_to_each_of_its_callers),
        ARENA_TEST(a_recursive_function_has_the_lane_groups_of_the_log),
        ARENA_TEST(loops_and_recursion_are_detected),
        ARENA_TEST(a_computed_jump_is_issued_for_each_target),
        ARENA_TEST(a_fully_predicated_off_access_uses_an_issue_slot),
        ARENA_TEST(a_logged_value_determines_the_trip_count),
        ARENA_TEST(the_log_resolves_a_branch_with_an_unknown_condition),
        ARENA_TEST(polls_of_one_address_count_once),
        ARENA_TEST(the_clock_infers_the_trip_count_of_the_main_loop_only),
        ARENA_TEST(a_loop_exits_at_the_instruction_limit),
        ARENA_TEST(a_loop_that_never_reaches_its_event_terminates),
        ARENA_TEST(a_log_that_contradicts_the_code_is_counted_as_a_resync),
        ARENA_TEST(repeated_lock_attempts_count_once),
        ARENA_TEST(an_unknown_opcode_may_be_in_the_log),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
