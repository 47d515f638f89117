/* The instructions are those that ptxas 12.9 and 13.0 generate for each PTX form. */
#include "base/arithmetic.h"
#include "tests/fixtures/import.h"
#include "tests/fixtures/sass.h"

#define MMA(operand, accumulator, sparse, m, n, k)                                                 \
    { MMA_TYPE_##operand, MMA_TYPE_##accumulator, sparse, m, n, k }

static const struct {
    const char *mnemonic;
    struct mma_descriptor expected_descriptor;
    int result_register_count; /* min(m, 16) x n x bytes per element / (32 lanes x 4 bytes) */
} cases[] = {
    /* mma.m8n8k4 on Volta is 4 x 8 x 8 x 4 = 1,024 multiply-adds, in four steps or in two. */
    { "HMMA.884.F32.F32.STEP3", MMA(FP16, FP32, false, 8, 8, 4), 2 },
    { "HMMA.884.F16.F16.STEP1", MMA(FP16, FP16, false, 16, 8, 4), 2 },
    { "HMMA.1688.F16", MMA(FP16, FP16, false, 16, 8, 8), 2 },
    { "HMMA.16816.F32", MMA(FP16, FP32, false, 16, 8, 16), 4 },
    { "HMMA.1688.F32.BF16", MMA(BF16, FP32, false, 16, 8, 8), 4 },
    { "HMMA.1684.F32.TF32", MMA(TF32, FP32, false, 16, 8, 4), 4 },
    { "HMMA.SP.16832.F16", MMA(FP16, FP16, true, 16, 8, 32), 2 },
    { "HMMA.SP.16816.F32.TF32", MMA(TF32, FP32, true, 16, 8, 16), 4 },
    { "DMMA.884", MMA(FP64, FP64, false, 8, 8, 4), 4 },
    { "DMMA.8x8x4", MMA(FP64, FP64, false, 8, 8, 4), 4 },
    { "DMMA.16x8x16", MMA(FP64, FP64, false, 16, 8, 16), 8 },
    { "IMMA.8816.S8.S8", MMA(INT8, INT32, false, 8, 8, 16), 2 },
    { "IMMA.16832.U8.S8.SAT", MMA(INT8, INT32, false, 16, 8, 32), 4 },
    { "IMMA.16864.U4.U4", MMA(INT4, INT32, false, 16, 8, 64), 4 },
    { "IMMA.SP.168128.S4.S4", MMA(INT4, INT32, true, 16, 8, 128), 4 },
    { "BMMA.88128.XOR.POPC", MMA(BINARY, INT32, false, 8, 8, 128), 2 },
    { "BMMA.168256.AND.POPC", MMA(BINARY, INT32, false, 16, 8, 256), 4 },
    { "QMMA.16816.F16.E5M2.E5M2", MMA(FP8, FP16, false, 16, 8, 16), 2 },
    { "QMMA.SP.16864.F32.E4M3.E4M3", MMA(FP8, FP32, true, 16, 8, 64), 4 },
    { "QMMA.16832.F16.E3M2.E2M3", MMA(FP6, FP16, false, 16, 8, 32), 2 },
    /* FP4 in 8-bit containers has k = 32, as FP6 has; packed FP4 has k = 64. */
    { "QMMA.16832.F32.E2M1.E2M1", MMA(FP6, FP32, false, 16, 8, 32), 4 },
    { "QMMA.SF.16832.F32.E4M3.E5M2.E8", MMA(FP8, FP32, false, 16, 8, 32), 4 },
    { "OMMA.SF.16864.F32.E2M1.E2M1.UE4M3.4X", MMA(FP4, FP32, false, 16, 8, 64), 4 },
    { "OMMA.SF.SP.168128.F32.E2M1.E2M1.E8", MMA(FP4, FP32, true, 16, 8, 128), 4 },
    { "HGMMA.64x16x16.F16", MMA(FP16, FP16, false, 64, 16, 16), 4 },
    { "HGMMA.64x256x8.F32.TF32", MMA(TF32, FP32, false, 64, 256, 8), 128 },
    { "HGMMA.SP.64x16x32.F32.BF16", MMA(BF16, FP32, true, 64, 16, 32), 8 },
    { "QGMMA.64x16x32.F16.E4M3.E4M3", MMA(FP8, FP16, false, 64, 16, 32), 4 },
    { "IGMMA.SP.64x16x64.S8.S8", MMA(INT8, INT32, true, 64, 16, 64), 8 },
    { "BGMMA.64x16x256.AND.POPC", MMA(BINARY, INT32, false, 64, 16, 256), 8 },
};

static void assert_mma(size_t case_index, const struct instruction *instruction)
{
    const struct mma_descriptor *expected = &cases[case_index].expected_descriptor;
    const struct mma_descriptor *actual = &instruction->mma;

    if (actual->operand_type != expected->operand_type ||
        actual->accumulator_type != expected->accumulator_type ||
        actual->is_sparse != expected->is_sparse || actual->m != expected->m ||
        actual->n != expected->n || actual->k != expected->k)
        fail_msg("%s: operand type %d, accumulator type %d, sparse %d, shape %dx%dx%d",
                 cases[case_index].mnemonic, actual->operand_type, actual->accumulator_type,
                 actual->is_sparse, actual->m, actual->n, actual->k);
    assert_true(expected->m == 64 ? instruction_is_warpgroup_mma(instruction)
                                  : instruction->op == OP_TENSOR);
}

static void the_mnemonic_gives_types_shape_and_sparsity(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct sass_function *sass = assemble_sass(
            *state, 90, arena_printf(*state, "%s R24, R4, R8, R24", cases[i].mnemonic));

        assert_mma(i, sass->trace_code);
        assert_int_equal(sass->code->operands[0].word_count, cases[i].result_register_count);
        assert_false(sass->has_untimed_mma);
    }
}

static void warpgroup_mmas_are_decoded_with_shape_and_operands(void **state)
{
    const struct instruction *code =
        assemble_sass(
            *state, 90,
            "HGMMA.64x128x16.F32.BF16 R24, gdesc[UR16].tnspA, R24, !UP1;"
            "HGMMA.64x256x8.F32.TF32 R24, R164, gdesc[UR28], R24, gsb0;"
            "QGMMA.64x8x32.F32.E4M3.E4M3 R24, gdesc[UR4], R24; WARPGROUP.DEPBAR.LE gsb0, 0x2")
            ->trace_code;

    assert_int_equal(code[0].mma.n, 128);
    assert_int_equal(code[1].mma.n, 256);
    assert_int_equal(code[2].mma.n, 8);
    assert_int_equal(code[0].op, OP_WARPGROUP_MMA);
    assert_int_equal(code[1].op, OP_WARPGROUP_MMA_COMMIT);
    /* A warp's 16 rows of 32 bytes over 32 lanes, unless A is in registers. */
    assert_int_equal(code[0].bytes_per_lane, 16);
    assert_int_equal(code[1].bytes_per_lane, 0);
    assert_int_equal(code[3].op, OP_WARPGROUP_WAIT);
    assert_int_equal(code[3].amount, 2);
}

static const char *write_one_instruction_trace(struct arena *arena, const char *mnemonic)
{
    return write_temp_file(
        arena, "kernel-1.traceg",
        arena_printf(arena, ONE_WARP(1, "0000 ffffffff 1 R24 %s 3 R4 R8 R24 0 0\n"), mnemonic));
}

static void an_imported_mma_is_decoded_the_same(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace *trace = open_trace(write_one_instruction_trace(*state, cases[i].mnemonic));

        assert_mma(i, &trace->kernels[0].code[1]);
        trace_free(trace);
    }
}

static void an_mma_with_a_run_time_descriptor_is_not_timed(void **state)
{
    const struct sass_function *sass = assemble_sass(
        *state, 100,
        "NOP; UTCHMMA.2CTA gdesc[UR8], gdesc[UR10], tmem[UR6], tmem[UR4], idesc[UR5], UPT; EXIT");

    assert_true(sass->has_untimed_mma);
    assert_int_equal(sass->trace_code[1].op, OP_UNKNOWN);
    assert_open_fails(write_one_instruction_trace(*state, "UTCQMMA"), "UTCQMMA cannot be timed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_mnemonic_gives_types_shape_and_sparsity),
        ARENA_TEST(warpgroup_mmas_are_decoded_with_shape_and_operands),
        ARENA_TEST(an_imported_mma_is_decoded_the_same),
        ARENA_TEST(an_mma_with_a_run_time_descriptor_is_not_timed),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
