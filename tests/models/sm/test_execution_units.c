/* Pipe timing of captured code on a card whose compiler would have generated other instructions. */
#include "models/sm/execution_units.h"
#include "models/sm/occupancy.h"
#include "sim/config/catalogue.h"
#include "tests/support.h"

static struct pipe_timing get_timing(const char *name, struct instruction instruction)
{
    struct error err;
    struct card *card = card_open(name, &err);

    assert_non_null(card);

    const struct pipe_timing timing = pipe_get_timing(card, card, &instruction);
    card_free(card);
    return timing;
}

static void assert_timing(const char *name, struct instruction instruction,
                          enum execution_pipe pipe, double interval_cycles)
{
    const struct pipe_timing timing = get_timing(name, instruction);

    assert_null(timing.missing_unit_name);
    assert_int_equal(timing.pipe, pipe);
    assert_near(timing.interval_cycles, interval_cycles, 0);
}

static void a_warp_takes_32_over_the_lanes_cycles(void **)
{
    assert_timing("gtx280", (struct instruction){ .op = OP_FP32 }, PIPE_FP32, 32 / 8.0);
    assert_timing("gtx280", (struct instruction){ .op = OP_SFU }, PIPE_SFU, 32 / 2.0);
    assert_timing("gtx280", (struct instruction){ .op = OP_FP64 }, PIPE_FP64, 32);
    /* FFMA2 is two operations a lane, and each of four schedulers has 32 lanes. */
    assert_timing("b200", (struct instruction){ .op = OP_FP32, .amount = 2 }, PIPE_FP32, 2);
    /* Each of four schedulers has one of the four units. */
    assert_timing("k620", (struct instruction){ .op = OP_FP64 }, PIPE_FP64, 32);
}

static void a_parameter_needs_no_load_where_it_is_an_operand(void **)
{
    const struct instruction fixed = { .op = OP_CONSTANT, .write_count = 1 };
    const struct instruction indexed = { .op = OP_CONSTANT, .write_count = 1, .read_count = 1 };

    assert_int_equal(get_timing("h100", fixed).pipe, PIPE_CONSTANT);
    assert_timing("gtx280", fixed, PIPE_NONE, 0);
    assert_int_equal(get_timing("gtx280", fixed).latency_cycles, 1);
    assert_timing("gtx280", indexed, PIPE_CONSTANT, 4);
}

static void uniform_instructions_use_integer_lanes_without_a_uniform_datapath(void **)
{
    const struct instruction add = { .op = OP_UNIFORM, .write_count = 1, .read_count = 2 };
    const struct instruction load = { .op = OP_UNIFORM, .write_count = 2 };

    assert_timing("t4", add, PIPE_NONE, 0);
    assert_timing("v100", add, PIPE_INTEGER, 2);
    assert_timing("8600gt", add, PIPE_FP32, 4);
    assert_timing("8600gt", load, PIPE_NONE, 0);
}

static void an_address_is_a_shift_and_an_add_where_multiplies_are_slow(void **)
{
    const struct instruction address = {
        .op = OP_INT_MUL, .amount = 2, .write_count = 2, .read_count = 3
    };
    const struct instruction wide_multiply = {
        .op = OP_INT_MUL, .amount = 2, .write_count = 2, .read_count = 2
    };
    const struct instruction narrow = {
        .op = OP_INT_MUL, .amount = 1, .write_count = 1, .read_count = 3
    };

    assert_timing("gtx280", address, PIPE_FP32, 2 * 4);
    assert_timing("gtx280", narrow, PIPE_FP32, 4 * 4);            /* four 16-bit multiplies */
    assert_timing("gtx280", wide_multiply, PIPE_FP32, 2 * 4 * 4); /* for each half */
    assert_timing("v100", address, PIPE_FP32, 2 * 2);
}

static void a_move_avoids_a_slow_multiplier_pipe(void **)
{
    const struct instruction move = { .op = OP_INT_ON_MUL };

    assert_timing("v100", move, PIPE_FP32, 2);
    assert_timing("sm_35", move, PIPE_INTEGER, 4 * 32 / 160.0);
}

static void a_missing_unit_is_named(void **)
{
    assert_string_equal(
        get_timing("8600gt", (struct instruction){ .op = OP_FP64 }).missing_unit_name, "FP64");
    assert_string_equal(
        get_timing("p100", (struct instruction){ .op = OP_TENSOR }).missing_unit_name, "tensor");
    assert_string_equal(
        get_timing("8800gtx", (struct instruction){ .op = OP_REDUCE }).missing_unit_name, "atomic");
    assert_null(get_timing("8600gt", (struct instruction){ .op = OP_REDUCE }).missing_unit_name);
}

static void register_count_is_scaled_only_for_later_architectures(void **)
{
    const struct launch launch = { .block = { 16, 16, 1 } };
    const struct kernel captured = { .architecture = 90, .registers_per_thread = 31 };
    const struct kernel sketched = { .registers_per_thread = 31 };
    struct error err;
    struct card *card = card_open("gtx280", &err);

    assert_int_equal(occupancy_get_block_resources(card, &captured, &launch).registers_per_thread,
                     16);
    assert_int_equal(occupancy_get_block_resources(card, &sketched, &launch).registers_per_thread,
                     31);
    card_free(card);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warp_takes_32_over_the_lanes_cycles),
        cmocka_unit_test(a_parameter_needs_no_load_where_it_is_an_operand),
        cmocka_unit_test(uniform_instructions_use_integer_lanes_without_a_uniform_datapath),
        cmocka_unit_test(an_address_is_a_shift_and_an_add_where_multiplies_are_slow),
        cmocka_unit_test(a_move_avoids_a_slow_multiplier_pipe),
        cmocka_unit_test(a_missing_unit_is_named),
        cmocka_unit_test(register_count_is_scaled_only_for_later_architectures),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
