#include "base/arithmetic.h"
#include "tests/fixtures/sass.h"

static const struct instruction *assemble_trace_code(void **state, int architecture,
                                                     const char *text)
{
    return assemble_sass(*state, architecture, text)->trace_code;
}

#define assert_registers(list, count, ...)                                                         \
    do {                                                                                           \
        const uint16_t expected[] = { __VA_ARGS__ };                                               \
        assert_int_equal(count, COUNT_OF(expected));                                               \
        assert_memory_equal(list, expected, sizeof expected);                                      \
    } while (0)

/* From bit 41 of the high word up: 4 bits of stall cycles, 1 bit that is 0 to yield, 3 of write
 * scoreboard, 3 of read scoreboard and 6 of wait mask. */
static void control_bits_come_from_the_high_word(void **state)
{
    const struct sass_function *sass = decode_listing(*state,
                                                      "\t.target\tsm_86\nf:\n.text.f:\n"
                                                      " /*0000*/ NOP ; /* 0xffffffffffffffff */\n"
                                                      " /* 0x000e620000002600 */\n"
                                                      " /*0010*/ NOP ; /* 0x0000000000000000 */\n"
                                                      " /* 0x0215da0000000000 */\n",
                                                      "f");
    const struct control_bits first = sass->trace_code[0].control;
    const struct control_bits second = sass->trace_code[1].control;

    assert_int_equal(sass->architecture, 86);
    assert_int_equal(sass->instruction_count, 2);
    /* 0x000e62 >> 1 = 000000 111 001 1 0001 */
    assert_int_equal(first.stall_cycles, 1);
    assert_false(first.yields);
    assert_int_equal(first.write_scoreboard, 1);
    assert_int_equal(first.read_scoreboard, NO_SCOREBOARD);
    assert_int_equal(first.wait_mask, 0);
    /* 0x0215da >> 1 = 100001 010 111 0 1101 */
    assert_int_equal(second.stall_cycles, 13);
    assert_true(second.yields);
    assert_int_equal(second.write_scoreboard, NO_SCOREBOARD);
    assert_int_equal(second.read_scoreboard, 2);
    assert_int_equal(second.wait_mask, 0x21);
}

static void opcodes_and_modifiers_determine_the_timing_class(void **state)
{
    static const struct {
        const char *text;
        int op, bytes, amount;
    } cases[] = {
        { "FFMA R0, R1, R2, R3", OP_FP32, 0, 0 },
        { "DFMA R0, R2, R4, R6", OP_FP64, 0, 0 },
        { "FSETP.GT.AND P0, PT, R1, 4, PT", OP_INT, 0, 0 },
        { "IMAD R0, R1, R2, R3", OP_INT_MUL, 0, 1 },
        { "IMAD.WIDE R2, R1, 0x4, R4", OP_INT_MUL, 0, 2 },
        { "IMAD.MOV.U32 R0, RZ, RZ, R3", OP_INT_ON_MUL, 0, 1 },
        { "MUFU.RSQ R0, R1", OP_SFU, 0, 0 },
        { "F2F.F64.F32 R2, R1", OP_CONVERT, 0, 2 },
        { "UIADD3 UR4, UR4, 0x1, URZ", OP_UNIFORM, 0, 0 },
        { "LDG.E.U8 R0, desc[UR4][R2.64]", OP_LOAD, 1, 0 },
        { "LDS.U.128 R4, [R0.X16+0x10]", OP_LOAD, 16, 0 },
        { "LDSM.16.M88.2 R4, [R0]", OP_LOAD, 8, 0 },
        { "STG.E.64 desc[UR4][R2.64], R4", OP_STORE, 8, 0 },
        { "REDG.E.ADD.F32.FTZ.RN.STRONG.GPU desc[UR4][R2.64], R4", OP_REDUCE, 4, ATOMIC_FLOAT },
        { "BAR.ARV 0x3, 0x40", OP_BARRIER_ARRIVE, 0, 3 },
        { "HMMA.16816.F32 R4, R8, R12, R4", OP_TENSOR, 0, 0 },
        { "MEMBAR.SC.GPU", OP_FENCE, 0, 0 },
        { "MEMBAR.SC.CTA", OP_NOP, 0, 0 },
        { "FROBNICATE R0, R1", OP_UNKNOWN, 0, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct instruction *actual = assemble_trace_code(state, 90, cases[i].text);

        if (actual->op != cases[i].op || actual->bytes_per_lane != cases[i].bytes ||
            actual->amount != cases[i].amount)
            fail_msg("%s: op %d, %d bytes, amount %d", cases[i].text, actual->op,
                     actual->bytes_per_lane, actual->amount);
    }
}

static void only_volatile_loads_skip_l1(void **state)
{
    assert_true(assemble_trace_code(state, 75, "LDG.E.STRONG.SYS R0, [R2]")->bypasses_l1);
    assert_false(assemble_trace_code(state, 75, "LDG.E.SYS R0, [R2]")->bypasses_l1);
    assert_false(assemble_trace_code(state, 86, "LDG.E.STRONG.SM R0, [R2.64]")->bypasses_l1);
}

static void wide_operands_span_registers_and_zero_registers_are_omitted(void **state)
{
    const struct instruction *wide =
        assemble_trace_code(state, 90, "@!P1 IMAD.WIDE R2, R7, UR4, R4");
    const struct instruction *carry = assemble_trace_code(state, 90, "IADD3 R2, P0, R3, 0x1, RZ");

    assert_registers(wide->written_registers, wide->write_count, 2, 3);
    assert_registers(wide->read_registers, wide->read_count, REG_PREDICATE + 1, 7, REG_UNIFORM + 4,
                     4, 5);
    assert_registers(carry->written_registers, carry->write_count, 2, REG_PREDICATE);
    assert_registers(carry->read_registers, carry->read_count, 3);
}

static void a_global_address_spans_two_registers_in_every_syntax(void **state)
{
    const struct instruction *turing = assemble_trace_code(state, 75, "LDG.E.SYS R0, [R2+-0x4]");
    const struct instruction *ampere = assemble_trace_code(state, 86, "LDG.E R0, [R2.64+-0x4]");
    const struct instruction *shared = assemble_trace_code(state, 75, "LDS.U R0, [R2.X4]");

    assert_registers(turing->read_registers, turing->read_count, 2, 3);
    assert_registers(ampere->read_registers, ampere->read_count, 2, 3);
    assert_registers(shared->read_registers, shared->read_count, 2);
}

static void a_reused_operand_is_not_read_from_its_bank(void **state)
{
    const struct instruction *code =
        assemble_trace_code(state, 90, "FFMA R1, R2.reuse, R4, R5; FFMA R3, R2, R6, R7");

    assert_int_equal(code[0].control.even_bank_read_count, 2);
    assert_int_equal(code[0].control.odd_bank_read_count, 1);
    assert_int_equal(code[1].control.even_bank_read_count, 1);
    assert_int_equal(code[1].control.odd_bank_read_count, 1);
}

static void the_barrier_count_is_the_highest_index_plus_one(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90, "BAR.SYNC 0x0; BAR.SYNC 0x2, 0x60; EXIT");

    assert_int_equal(sass->barrier_count, 3);
    assert_int_equal(sass->trace_code[0].barrier_warp_count, 0);
    assert_int_equal(sass->trace_code[1].barrier_warp_count, 96 / 32);
}

static void the_path_slice_holds_branch_dependences_and_ends_at_loads(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90,
                      "MOV R2, 0x0; LDS R0, [R2]; .L_x_0:; FFMA R5, R5, R5, R5;"
                      "IADD3 R0, R0, -0x1, RZ; ISETP.NE.AND P0, PT, R0, RZ, PT;"
                      "@P0 BRA `(.L_x_0); EXIT");
    const bool expected_in_slice[] = { false, true, false, true, true };

    for (size_t i = 0; i < COUNT_OF(expected_in_slice); i++)
        assert_int_equal(sass->code[i].is_in_path_slice, expected_in_slice[i]);
    assert_int_equal(sass->code[5].target_indices[0], 2);
    assert_false(sass->needs_clocks);
    assert_true(
        assemble_sass(*state, 90,
                      "TLD.LZ RZ, R0, R2, UR4, 0x0, 1D, 0x1; ISETP.NE.AND P0, PT, R0, RZ, PT;"
                      "@P0 EXIT; EXIT")
            ->needs_clocks);
}

static bool is_remainder_loop(void **state, const char *preheader)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90,
                      arena_printf(*state,
                                   "%s; .L_x_0:; IADD3 R1, R1, -0x1, RZ;"
                                   "ISETP.NE.AND P0, PT, R1, RZ, PT; @P0 BRA `(.L_x_0); EXIT",
                                   preheader));

    return sass->code[sass->instruction_count - 2].ends_remainder_loop;
}

static void a_remainder_loop_counts_down_from_masked_low_bits(void **state)
{
    assert_true(is_remainder_loop(state, "LOP3.LUT R1, R0, 0x3, RZ, 0xc0, !PT"));
    assert_false(is_remainder_loop(state, "LOP3.LUT R1, R0, 0xffff, RZ, 0xc0, !PT"));
    assert_false(is_remainder_loop(state, "LOP3.LUT R1, R0, 0x3, RZ, 0xfc, !PT")); /* OR */
    assert_false(
        is_remainder_loop(state, "LOP3.LUT R1, R0, 0x3, RZ, 0xc0, !PT; IADD3 R1, R0, -R1, RZ"));
    assert_false(is_remainder_loop(state, "MOV R1, 0x1"));
}

static void assert_undecodable(void **state, const char *listing, const char *message)
{
    struct error err;

    assert_null(sass_decode(*state, listing, "f", "app.sass", &err));
    assert_contains(err.message, message);
}

static void an_invalid_listing_is_rejected_with_its_location(void **state)
{
    assert_undecodable(state, "Dear reader", "app.sass: not a disassembly of f");
    assert_undecodable(state, ".target sm_90\ng:\n /*0000*/ NOP;", "not a disassembly of f");
    assert_undecodable(state, ".target sm_90\nf:\n", "f has no instructions");
    assert_undecodable(state, ".target sm_61\nf:\n /*0008*/ NOP;",
                       "app.sass:3: expected the instruction at offset 0x0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(control_bits_come_from_the_high_word),
        ARENA_TEST(opcodes_and_modifiers_determine_the_timing_class),
        ARENA_TEST(only_volatile_loads_skip_l1),
        ARENA_TEST(wide_operands_span_registers_and_zero_registers_are_omitted),
        ARENA_TEST(a_global_address_spans_two_registers_in_every_syntax),
        ARENA_TEST(a_reused_operand_is_not_read_from_its_bank),
        ARENA_TEST(the_barrier_count_is_the_highest_index_plus_one),
        ARENA_TEST(the_path_slice_holds_branch_dependences_and_ends_at_loads),
        ARENA_TEST(a_remainder_loop_counts_down_from_masked_low_bits),
        ARENA_TEST(an_invalid_listing_is_rejected_with_its_location),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
