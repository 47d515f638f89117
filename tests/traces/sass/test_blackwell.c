/* Instruction forms that ptxas 13.0 generates for sm_100 and sm_120, and related sm_90 forms. */
#include "base/arithmetic.h"
#include "tests/fixtures/import.h"
#include "tests/fixtures/requests.h"
#include "tests/fixtures/sass.h"
#include "traces/sass/execute/execute.h"

static void opcodes_have_a_class_and_an_access_size(void **state)
{
    static const struct {
        const char *text;
        int op, bytes, amount, write_count;
    } cases[] = {
        { "IMNMX.S64 PT, PT, R4, R14, R12, PT, !PT", OP_INT, 0, 0, 2 },
        { "LDG.E.ENL2.256 R12, R8, desc[UR4][R2.64]", OP_LOAD, 32, 0, MAX_WRITES },
        { "LDG.E.ENL2.256 R7, R3, desc[UR4][R2.64], 0x21", OP_LOAD, 32, 0, 2 },
        { "STG.E.ENL2.256 desc[UR4][R2.64], R4, R8", OP_STORE, 32, 0, 0 },
        { "REDG.E.ADD.F32x4.FTZ.RN.STRONG.GPU desc[UR8][R2.64], R12", OP_REDUCE, 16, ATOMIC_FLOAT,
          0 },
        { "REDG.E.ADD.BF16x8.RN.STRONG.GPU desc[UR8][R2.64], R4", OP_REDUCE, 16, ATOMIC_FLOAT, 0 },
        { "REDG.E.MAX.F16x4.RN.STRONG.GPU desc[UR8][R2.64], R4", OP_REDUCE, 8, ATOMIC_FLOAT, 0 },
        { "ATOMG.E.ADD.F32x2.FTZ.RN.STRONG.GPU PT, R8, desc[UR8][R2.64], R4", OP_ATOMIC, 8,
          ATOMIC_FLOAT, 2 },
        { "ATOM.E.ADD.BF16x2.RN.STRONG.GPU P0, RZ, desc[UR8][R2.64], R5", OP_ATOMIC, 4,
          ATOMIC_FLOAT, 1 },
        { "ATOMG.E.CAS.128.STRONG.GPU PT, R8, [R18], R8, R12", OP_ATOMIC, 16, ATOMIC_INTEGER, 4 },
        { "LDGMC.E.ADD.F32x4.RN.STRONG.SYS R12, [R2.64+URZ]", OP_LOAD, 16, 0, 4 },
        { "LDGMC.E.F32ADD.BF16x4.RN.STRONG.SYS R8, [R2.64+URZ]", OP_LOAD, 8, 0, 2 },
        { "LDSM.8.MT1616.2 R12, [R8]", OP_LOAD, 16, 0, 4 },
        { "LDSM.8.MT1616 R12, [R8]", OP_LOAD, 8, 0, 2 },
        { "LDSM.U4x16P64TO8.M816.4 R4, [R8]", OP_LOAD, 16, 0, 4 },
        { "STSM.8.MT168.4 [R8], R4", OP_STORE, 16, 0, 0 },
        { "FFMA2 R6, R6.F32x2.HI_LO, R16.F32x2.HI_LO, R18.F32x2.HI_LO", OP_FP32, 0, 2, 2 },
        { "FADD2 R20, R20.F32x2.HI_LO, UR6.F32x2.HI_LO", OP_FP32, 0, 2, 2 },
        { "FMUL2 R8, R22.F32x2.HI_LO, R25.F32", OP_FP32, 0, 2, 2 },
        { "FHFMA.BF16 R5, R6, R6, R5", OP_FP32, 0, 0, 1 },
        { "VHMNMX.BF16_V2 R10, R10, R13, R12, PT", OP_FP16, 0, 0, 1 },
        { "CREDUX.MAXABS.F32 UR4, R5", OP_SHUFFLE, 0, 0, 1 },
        { "UFFMA UR4, UR5, UR6, UR7", OP_UNIFORM, 0, 0, 1 },
        { "UMEMSETS.64 [UR5], URZ, UR4", OP_UNIFORM, 0, 0, 0 },
        { "UREDGR.E.ADD.NA.STRONG.GPU [UR4], UR6", OP_REDUCE, 4, ATOMIC_INTEGER, 0 },
        /* Distributed shared memory, and programmatic dependent launch. */
        { "LD.E R10, [R10]", OP_LOAD, 4, 0, 1 },
        { "STAS.128 [R4.64], R8", OP_MBARRIER, 0, 0, 0 },
        { "REDAS.ADD [R4.64], R10", OP_MBARRIER, 0, 0, 0 },
        { "ACQBULK", OP_NOP, 0, 0, 0 },
        { "PREEXIT", OP_NOP, 0, 0, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct instruction *actual = assemble_sass(*state, 120, cases[i].text)->trace_code;

        if (actual->op != cases[i].op || actual->bytes_per_lane != cases[i].bytes ||
            actual->amount != cases[i].amount || actual->write_count != cases[i].write_count)
            fail_msg("%s: op %d, %d bytes, amount %d, %d registers written", cases[i].text,
                     actual->op, actual->bytes_per_lane, actual->amount, actual->write_count);
    }
}

static const uint32_t parameters[] = { 11, 22, 33, 44 };
static const struct launch_inputs inputs = {
    .grid = { 8, 3, 1 },
    .block = { 32, 2, 1 },
    .parameters = { (const uint8_t *)parameters, sizeof parameters },
    .cluster = { 4, 1, 1 },
};

/* Starts with R4:R5 = 2^32 + 1, R6:R7 = 2^32 - 1 and R8:R9 = -2. */
static const struct warp_state *run_code(struct arena *arena, const char *code)
{
    const struct sass_function *sass =
        assemble_sass(arena, 120,
                      arena_printf(arena,
                                   "MOV.64 R4, 0x100000001; MOV.64 R6, 0xffffffff;"
                                   "MOV.64 R8, 0xfffffffffffffffe; %s",
                                   code));
    struct warp_state *warp = ARENA_NEW(arena, struct warp_state, 1);

    warp->inputs = &inputs;
    warp->architecture = 120;
    warp_state_reset(warp, 0, 0);
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        execute_instruction(warp, &sass->code[i], ALL_LANES);
    return warp;
}

static void instructions_compute_the_expected_values(void **state)
{
    static const struct {
        const char *code;
        uint64_t expected_value; /* in R0:R1, which start as 0 */
    } cases[] = {
        { "IMNMX.S64 PT, PT, R0, R4, R6, PT, !PT", 0xffffffff },
        { "IMNMX.S64 PT, PT, R0, R4, R8, !PT, !PT", 0x100000001 },
        { "IMNMX.U64 PT, PT, R0, R4, R8, !PT, !PT", -2ULL },
        { "UMOV.64 UR4, 0x200000000; UIMNMX.S64 UPT, UPT, UR6, UR4, -0x9, UPT, !UPT;"
          "MOV.64 R0, UR6",
          -9ULL },
        { "IADD.64 R0, R4, R6", 0x200000000 },
        { "IADD.64 R0, R6, -R4", -2ULL },
        { "UMOV.64 UR4, 0x100000000; UIADD3.64 UR4, UPT, UPT, UR4, -0x1, URZ; MOV.64 R0, UR4",
          0xffffffff },
        /* A carry out of bit 31 does not set P0, a carry out of bit 63 does, and x - 0 does not
         * borrow. */
        { "IADD.64 RZ, P0, R4, R6; IADD.64.X R0, RZ, RZ, P0", 0 },
        { "IADD.64 RZ, P0, R4, R8; IADD.64.X R0, RZ, RZ, P0", 1 },
        { "MOV.64 R2, RZ; IADD.64 RZ, P0, R4, -R2; IADD.64.X R0, R6, ~R2, P0", 0xffffffff },
        { "ISETP.GT.S64.AND P0, PT, R4, R6, PT; SEL.64 R0, R4, -0x3, P0", 0x100000001 },
        { "ISETP.GE.U64.AND P0, PT, R4, R8, PT; SEL.64 R0, R4, -0x3, P0", -3ULL },
        { "MOV.64 R2, RZ; IMAD.WIDE RZ, P0, R4, 0x3, -R2; IADD.64.X R0, RZ, RZ, P0", 1 },
        /* Packed elements: (-1, -1) + (0, 1); (0, 1) - (2, 3); and maxima with (0, 1). */
        { "VIADD.16x2 R0, R6, R4", 0xffff0000 },
        { "MOV R2, 0x20003; VIADD.16x2 R0, R4, -R2", 0xfffefffe },
        { "VIMNMX.S16x2 R0, R4, 0x7fff8000, !PT", 0x7fff0001 },
        { "VIMNMX.U16x2 R0, R4, 0x7fff8000, !PT", 0x7fff8000 },
        { "VIMNMX3 R0, R4, 0x5, R8, PT", 0xfffffffe },
        { "VIMNMX3 R0, R4, R8, 0x5, !PT", 5 },
        { "VIMNMX R0, PT, PT, R4, R8, !PT", 1 },
        { "MOV R2, 1.5; MOV R3, -4; FMNMX3 R0, R2, RZ, |R3|, !PT; F2I.TRUNC R0, R0", 4 },
        { "FMNMX.NAN R2, RZ, R6, !PT; FSETP.NAN.AND P0, PT, R2, R2, PT; SEL R0, R4, RZ, P0", 1 },
        { "S2R R2, SR_LANEID; CREDUX.MAX.S32 UR4, R2; MOV R0, UR4", 31 },
        { "PLOP3.LUT P0, PT, R8.SIGN, R4.SIGN, R6.SIGN, 0x20, 0x0; SEL R0, R4, RZ, P0", 1 },
        { "BMSK.W R0, 0x24, 0x22", 0x30 }, /* 34 % 32 bits from bit 36 % 32 */
        { "RPCMOV.32 Rpc.LO, R4; MOV R4, RZ; RPCMOV.32 R0, Rpc.LO", 1 },
        /* Parameters, and 11 x 2.5 in the uniform datapath. */
        { "LDCU.128 UR8, c[0x0][0x380]; MOV R0, UR8; MOV R1, UR11", 44ULL << 32 | 11 },
        { "LDCU UR4, c[0x0][0x380]; UI2FP.F32.S32 UR4, UR4; UFMUL UR4, UR4, 2.5;"
          "UF2I.U32.TRUNC.NTZ UR4, UR4; MOV R0, UR4",
          27 },
        /* blockDim.y and gridDim.y; blocks per cluster along x, and clusters along x. */
        { "LDC R0, c[0x0][0x364]; LDC R1, c[0x0][0x374]", 3ULL << 32 | 2 },
        { "CS2R.32 R2, SR_CgaSize; IMAD R2, R2, -0xa0, RZ; LDC R0, c[0x0][R2+0x2a0];"
          "LDC R1, c[0x0][R2+0x2c0]",
          2ULL << 32 | 4 },
        { "LDC.64 R0, c[0x0][0x348]", PARAMETERS_ADDRESS },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct warp_state *warp = run_code(*state, cases[i].code);
        const uint64_t actual =
            (uint64_t)warp->registers[1].lane_values[0] << 32 | warp->registers[0].lane_values[0];

        if ((warp->known_lane_masks[0] & warp->known_lane_masks[1]) != ALL_LANES ||
            actual != cases[i].expected_value)
            fail_msg("%s gives %#llx, known in lanes %#x", cases[i].code,
                     (unsigned long long)actual,
                     warp->known_lane_masks[0] & warp->known_lane_masks[1]);
    }
}

static void a_variant_that_is_not_evaluated_gives_an_unknown_value(void **state)
{
    static const char *const cases[] = {

        "VIADD.S32.ISAT R0, R4, R6",     "PRMT.F4E R0, R4, R5, R6",
        "FMNMX.XORSIGN R0, R4, R5, !PT", "CREDUX.MAX.F32 UR4, R4; MOV R0, UR4",
        "VIMNMX R0, P0, P1, R4, R6, PT",
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (run_code(*state, cases[i])->known_lane_masks[0])
            fail_msg("%s gives a known value", cases[i]);
}

/* Mask 0x12 writes word 1 to R3 and word 4 to R7. The log has words 0 to 3. */
static void a_256_bit_load_determines_a_trip_count(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 120,
                      "LDG.E.ENL2.256 R7, R3, desc[UR4][R2.64], 0x12; loop:; IADD R3, R3, -0x1;"
                      "ISETP.GT.AND P0, PT, R3, RZ, PT; @P0 BRA `(loop); EXIT");
    struct warp_log log = {};
    uint32_t *event = append_event(*state, &log, 0, ALL_LANES);
    static const uint32_t address_and_words[] = { 4096, 0, 32, 0, 3, 5, 7, 9 };

    event[EVENT_DESCRIPTOR] |= SPACE_GLOBAL << EVENT_SPACE_SHIFT | 4 << EVENT_VALUE_WORDS_SHIFT |
                               0xfU << EVENT_UNIFORM_SHIFT;
    memcpy(event + EVENT_HEADER_WORDS, address_and_words, sizeof address_and_words);

    const struct reconstructed_warp result =
        reconstruct_test_warp(*state, sass, &inputs, 0, 0, &log);
    assert_near(result.issue_counts[1], 5, 0);
    assert_near(result.totals.global_bytes, 32 * 32, 0);
}

/* 32 lanes x 32 bytes are 8 lines, and 8 wavefronts of 128 bytes. */
static void an_imported_32_byte_access_moves_a_sector_for_each_lane(void **state)
{
    struct trace *trace = open_trace(write_temp_file(
        *state, "kernel-1.traceg",
        ONE_WARP(1, "0000 ffffffff 1 R12 LDG.E.ENL2.256 2 R8 R2 32 1 0x7f0010000000 32 0\n")));
    const struct launch *launch = trace->launches;
    const struct card card = { .shared.banks = 32,
                               .l1 = { .coalescing = COALESCE_SECTORS, .cycles_per_line = 1 } };
    const struct instruction *load =
        &trace->kernels[0].code[launch->memory_profiles[0].instruction_index];
    const struct request_cost cost =
        coalescer_compute_mean_cost(&card, load, launch->memory_profiles, ANY_LANE_BUCKET);
    const struct warp_request every_fourth_sector = make_strided_request(0, 128);

    assert_int_equal(load->bytes_per_lane, 32);
    assert_near(cost.used_bytes, 1024, 0);
    assert_near(cost.bytes, 1024, 0);
    assert_near(cost.line_count, 8, 0);
    assert_near(cost.wavefront_count, 8, 0);
    assert_int_equal(launch->line_access_count, 8);
    for (uint32_t i = 0; i < launch->line_access_count; i++)
        assert_int_equal(launch->line_accesses[i].sector_mask, 0xf);
    /* Every lane is in banks 0 to 7. */
    assert_near(
        coalescer_compute_cost(&card, load, SPACE_SHARED, &every_fourth_sector).wavefront_count, 32,
        0);
    trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(opcodes_have_a_class_and_an_access_size),
        ARENA_TEST(instructions_compute_the_expected_values),
        ARENA_TEST(a_variant_that_is_not_evaluated_gives_an_unknown_value),
        ARENA_TEST(a_256_bit_load_determines_a_trip_count),
        ARENA_TEST(an_imported_32_byte_access_moves_a_sector_for_each_lane),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
