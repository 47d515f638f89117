#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "tests/fixtures/sass.h"
#include "traces/sass/execute/execute.h"

static const uint32_t parameters[] = { 11, 22 };
static const struct launch_inputs inputs = {
    .grid = { 5, 3, 1 },
    .block = { 8, 6, 2 },
    .parameters = { (const uint8_t *)parameters, sizeof parameters },
};

/* Warp 1 of block 13. */
static struct warp_state *create_warp_state(void **state, int architecture)
{
    struct warp_state *warp = ARENA_NEW(*state, struct warp_state, 1);

    warp->inputs = &inputs;
    warp->architecture = architecture;
    warp_state_reset(warp, 13, 1);
    return warp;
}

static struct warp_state *execute_function(struct warp_state *warp,
                                           const struct sass_function *sass)
{
    for (const struct sass_instruction *instruction = sass->code;
         instruction < sass->code + sass->instruction_count; instruction++)
        execute_instruction(warp, instruction,
                            warp_state_read_predicate(warp, &instruction->guard).true_lane_mask);
    return warp;
}

static struct warp_state *run_code(void **state, const char *code)
{
    return execute_function(create_warp_state(state, 90), assemble_sass(*state, 90, code));
}

static uint32_t get_known_value(const struct warp_state *warp, int reg, int lane)
{
    assert_true(warp->known_lane_masks[reg] >> lane & 1);
    return warp->registers[reg].lane_values[lane];
}

struct execution_case {
    const char *code;
    uint32_t expected_r0;
};

/* Each case starts with R1 = 0x12345678, R2 = -5 and R3 = 7. */
static void assert_execution_results(void **state, const struct execution_case *cases, size_t count)
{
    for (const struct execution_case *test_case = cases; test_case < cases + count; test_case++) {
        const struct warp_state *warp = run_code(
            state, arena_printf(*state, "MOV R1, 0x12345678; MOV R2, -0x5; MOV R3, 0x7; %s",
                                test_case->code));

        if (warp->known_lane_masks[0] != ALL_LANES ||
            warp->registers[0].lane_values[0] != test_case->expected_r0)
            fail_msg("%s gives %#x, known in %#x", test_case->code,
                     warp->registers[0].lane_values[0], warp->known_lane_masks[0]);
    }
}

static void integer_instructions_compute_the_expected_values(void **state)
{
    static const struct execution_case cases[] = {
        { "IADD3 R0, R3, -R2, 0x10", 7 + 5 + 16 },
        { "IMAD R0, R2, R3, 0x64", 100 - 35 },
        { "IMAD.HI.U32 R0, R2, R3, RZ", 6 }, /* 7 x 2^32 - 35 */
        { "IMAD.HI R0, R2, R3, RZ", UINT32_MAX },
        { "IMAD.WIDE R4, R1, 0x100, RZ; MOV R0, R5", 0x12 },
        { "LEA R0, R3, R2, 0x4", 7 * 16 - 5 },
        { "LEA.HI R0, R1, R3, RZ, 0x8", 0x12 + 7 },
        { "SHF.L.U32 R0, R1, 0x4, RZ", 0x23456780 },
        { "SHF.R.U32.HI R0, RZ, 0x1c, R2", 0xf },
        { "SHF.R.S32.HI R0, RZ, 0x1, R2", (uint32_t)-3 },
        { "SHF.R.W.U32 R0, R1, 0x8, R1", 0x78123456 },
        { "LOP3.LUT R0, R1, 0xff, RZ, 0xc0, !PT", 0x78 },       /* a & b */
        { "LOP3.LUT R0, R1, R3, 0x10, 0x96, !PT", 0x1234566f }, /* a ^ b ^ c */
        { "PRMT R0, R1, 0x4012, R3", 0x07785634 },
        { "IMNMX R0, R2, R3, PT", (uint32_t)-5 },
        { "IMNMX.U32 R0, R2, R3, PT", 7 },
        { "VIADDMNMX R0, R2, R3, 0x3, !PT", 3 }, /* max(2, 3) */
        { "IABS R0, R2", 5 },
        { "POPC R0, R1", 1 + 1 + 2 + 1 + 2 + 2 + 3 + 1 },
        { "FLO.U32 R0, R1", 28 },
        { "BREV R0, R3", 0xe0000000 },
        { "SGXT R0, R3, 0x3", UINT32_MAX },
        { "ISETP.LT.AND P0, PT, R2, R3, PT; SEL R0, R3, RZ, P0", 7 },
        { "ISETP.LT.U32.AND P0, PT, R2, R3, PT; SEL R0, R3, RZ, P0", 0 },
        { "UMOV UR4, 0x3; UIADD3 UR4, UR4, 0x2, URZ; IADD3 R0, R3, UR4, RZ", 12 },
    };

    assert_execution_results(state, cases, COUNT_OF(cases));
}

static void carries_propagate_between_32_bit_words(void **state)
{
    static const struct execution_case cases[] = {
        /* (7 : 2^32 - 5) + (0 : 7) = (8 : 2) */
        { "IADD3 R4, P0, R2, R3, RZ; IADD3.X R0, R3, RZ, RZ, P0, !PT", 8 },
        /* (7 : 0) - (0 : 7) borrows, and (7 : 7) - (0 : 0) does not. */
        { "IADD3 R4, P0, RZ, -R3, RZ; IADD3.X R0, R3, ~RZ, RZ, P0, !PT", 6 },
        { "IADD3 R4, P0, R3, -RZ, RZ; IADD3.X R0, R3, ~RZ, RZ, P0, !PT", 7 },
        /* (7 : 2^32 - 5) > (7 : 7), by the low words. */
        { "ISETP.GT.U32.AND P0, PT, R2, R3, PT; ISETP.GT.AND.EX P0, PT, R3, R3, PT, P0;"
          "SEL R0, R3, RZ, P0",
          7 },
    };

    assert_execution_results(state, cases, COUNT_OF(cases));
}

static void floating_point_instructions_compute_the_expected_values(void **state)
{
    static const struct execution_case cases[] = {
        { "I2F R4, R3; FFMA R4, R4, 0.5, -R4; F2I.TRUNC.NTZ R0, R4", (uint32_t)-3 }, /* -3.5 */
        { "I2F R4, R3; FMUL R4, R4, -0.5; F2I.FLOOR.NTZ R0, R4", (uint32_t)-4 },
        { "I2F R4, R2; F2I.U32.TRUNC.NTZ R0, R4", 0 },
        { "I2F R4, R2; FADD R0, |R4|, -4", 0x3f800000 }, /* 1.0 */
        /* 2^24 + 1 lies between two floats. */
        { "MOV R4, 0x1000001; I2F R0, R4", 0x4b800000 },
        { "MOV R4, 0x1000001; I2F.RP R0, R4", 0x4b800001 },
        { "MUFU.RSQ R0, 0.25", 0x40000000 }, /* 2.0 */
        { "I2F.F64 R4, R3; DMUL R4, R4, R4; F2I.F64.TRUNC R0, R4", 49 },
        { "HFMA2.MMA R0, -RZ, RZ, 1, -2", 0x3c00c000 },
        { "FSETP.GT.AND P0, PT, RZ, +QNAN, PT; SEL R0, R3, RZ, P0", 0 },
        { "FSETP.GTU.AND P0, PT, RZ, +QNAN, PT; SEL R0, R3, RZ, P0", 7 },
    };

    assert_execution_results(state, cases, COUNT_OF(cases));
}

/* R5 = R2 / R3 and R2 = R2 % R3, as nvcc generates it: a reciprocal, one Newton step and two
 * corrections. */
static void the_division_sequence_computes_quotient_and_remainder(void **state)
{
    const struct sass_function *sass = assemble_sass(
        *state, 90,
        "I2F.U32.RP R4, R3; MUFU.RCP R4, R4; IADD3 R5, R4, 0xffffffe, RZ;"
        "F2I.FTZ.U32.TRUNC.NTZ R5, R5; IMAD.MOV R7, RZ, RZ, -R5; IMAD R7, R7, R3, RZ; MOV R4, RZ;"
        "IMAD.HI.U32 R5, R5, R7, R4; IMAD.HI.U32 R5, R5, R2, RZ; IMAD.MOV R7, RZ, RZ, -R5;"
        "IMAD R2, R3, R7, R2; ISETP.GE.U32.AND P0, PT, R2, R3, PT;"
        "@P0 IMAD.IADD R2, R2, 0x1, -R3; @P0 IADD3 R5, R5, 0x1, RZ;"
        "ISETP.GE.U32.AND P1, PT, R2, R3, PT;"
        "@P1 IMAD.IADD R2, R2, 0x1, -R3; @P1 IADD3 R5, R5, 0x1, RZ");
    struct warp_state *warp = create_warp_state(state, 90);
    uint64_t seed = 1;

    for (int round = 0; round < 200; round++) {
        struct lane_words dividends;

        /* Lane n has a divisor of 32 - n bits. */
        FOR_LANES (lane) {
            seed = hash_add(seed, 1);
            dividends.lane_values[lane] = round ? (uint32_t)seed : UINT32_MAX;
            warp->registers[3].lane_values[lane] = ((uint32_t)(seed >> 32) | 1U << 31) >> lane;
        }
        warp->registers[2] = dividends;
        warp->known_lane_masks[2] = warp->known_lane_masks[3] = ALL_LANES;
        execute_function(warp, sass);
        FOR_LANES (lane) {
            const uint32_t divisor = warp->registers[3].lane_values[lane];

            assert_int_equal(get_known_value(warp, 5, lane), dividends.lane_values[lane] / divisor);
            assert_int_equal(get_known_value(warp, 2, lane), dividends.lane_values[lane] % divisor);
        }
    }
}

/* Lane 27 is thread 59 = 3 + 8 x (1 + 6 x 1), and block 13 = 3 + 5 x 2. */
static void indices_follow_the_launch_shape(void **state)
{
    const struct warp_state *warp =
        run_code(state, "S2R R0, SR_TID.X; S2R R1, SR_TID.Y; S2R R2, SR_TID.Z;"
                        "S2R R3, SR_CTAID.X; S2R R4, SR_CTAID.Y;"
                        "MOV R5, c[0x0][0x4]; MOV R6, c[0x0][0xc]");
    const uint32_t expected[] = { 3, 1, 1, 3, 2, 6, 5 };

    for (int reg = 0; reg < 7; reg++)
        assert_int_equal(get_known_value(warp, reg, 27), expected[reg]);
}

static void the_parameter_offset_depends_on_the_architecture(void **state)
{
    const struct sass_function *sass = assemble_sass(
        *state, 90, "MOV R0, c[0x0][0x164]; MOV R1, c[0x0][0x214]; MOV R2, c[0x0][0x218]");
    const struct warp_state *turing = execute_function(create_warp_state(state, 75), sass);
    const struct warp_state *hopper = execute_function(create_warp_state(state, 90), sass);

    assert_int_equal(get_known_value(turing, 0, 0), 22);
    assert_int_equal(get_known_value(hopper, 1, 0), 22);
    assert_int_equal(
        turing->known_lane_masks[1] | hopper->known_lane_masks[0] | hopper->known_lane_masks[2], 0);
}

static void warp_collectives_exchange_values_between_lanes(void **state)
{
    const struct warp_state *warp =
        run_code(state, "S2R R0, SR_LANEID; ISETP.LT.AND P0, PT, R0, 0x5, PT; VOTE.ANY R1, PT, P0;"
                        "SHFL.DOWN PT, R2, R0, 0x4, 0x1f; SHFL.BFLY PT, R3, R0, 0x1, 0x1f;"
                        "SHFL.IDX PT, R4, R0, 0x2, 0x181f; REDUX.SUM UR4, R0; MOV R5, UR4;"
                        "SHF.R.U32.HI R6, RZ, 0x2, R0; MATCH.ANY R6, R6");

    assert_int_equal(get_known_value(warp, 1, 9), 0x1f);
    assert_int_equal(get_known_value(warp, 2, 9), 13);
    assert_int_equal(get_known_value(warp, 2, 30), 30); /* there is no lane 34 */
    assert_int_equal(get_known_value(warp, 3, 9), 8);
    assert_int_equal(get_known_value(warp, 4, 9), 10); /* lane 2 of the second 8-lane segment */
    assert_int_equal(get_known_value(warp, 5, 9), 31 * 32 / 2);
    assert_int_equal(get_known_value(warp, 6, 9), 0xf00);
}

static void unknown_values_propagate_only_to_dependent_lanes(void **state)
{
    const struct warp_state *warp =
        run_code(state, "S2R R0, SR_LANEID; S2R R1, SR_CLOCKLO; IADD3 R2, R0, R1, RZ;"
                        "ISETP.LT.AND P0, PT, R0, 0x8, PT; SEL R3, R0, R1, P0;"
                        "ISETP.EQ.AND P1, PT, R1, RZ, P0; ISETP.EQ.OR P2, PT, R1, RZ, P0");

    assert_int_equal(warp->known_lane_masks[2], 0);
    assert_int_equal(warp->known_lane_masks[3], 0xff);
    assert_int_equal(warp->known_lane_masks[REG_PREDICATE + 1], 0xffffff00); /* unknown and false */
    assert_int_equal(warp->known_lane_masks[REG_PREDICATE + 2], 0xff);       /* unknown or true */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(integer_instructions_compute_the_expected_values),
        ARENA_TEST(carries_propagate_between_32_bit_words),
        ARENA_TEST(floating_point_instructions_compute_the_expected_values),
        ARENA_TEST(the_division_sequence_computes_quotient_and_remainder),
        ARENA_TEST(indices_follow_the_launch_shape),
        ARENA_TEST(the_parameter_offset_depends_on_the_architecture),
        ARENA_TEST(warp_collectives_exchange_values_between_lanes),
        ARENA_TEST(unknown_values_propagate_only_to_dependent_lanes),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
