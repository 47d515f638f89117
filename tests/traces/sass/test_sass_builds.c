/* The example programs as nvcc builds them for each architecture among the arguments, such as
 * sm_86. The listings are in the working directory. Expected counts come from the sources in
 * validate/workloads. */
#include "base/arithmetic.h"
#include "tests/fixtures/records.h"
#include "tests/fixtures/sass.h"

static int architecture; /* global, since cmocka passes only the fixture to a group's tests */

static char *read_listing(void **state, const char *program)
{
    size_t bytes;

    return read_file_bytes(*state, arena_printf(*state, "%s-sm_%d.sass", program, architecture),
                           &bytes);
}

static const struct sass_function *decode_kernel(void **state, const char *program,
                                                 const char *name)
{
    return decode_listing(*state, read_listing(state, program), name);
}

/* The last load sets a write scoreboard, which also covers earlier loads without one, and every
 * scoreboard in a wait mask is set by some instruction. */
static void assert_valid_control_bits(const struct sass_function *sass)
{
    uint32_t set_scoreboards = 0;
    uint32_t awaited_scoreboards = 0;
    bool last_load_lacks_scoreboard = false;

    for (uint32_t i = 0; i < sass->instruction_count; i++) {
        const struct instruction *instruction = &sass->trace_code[i];
        const struct control_bits control = instruction->control;

        set_scoreboards |= 1U << control.write_scoreboard | 1U << control.read_scoreboard;
        awaited_scoreboards |= control.wait_mask;
        if (instruction->op == OP_LOAD)
            last_load_lacks_scoreboard = control.write_scoreboard == NO_SCOREBOARD;
        if (instruction->op == OP_SPECIAL_REGISTER)
            assert_in_range(control.write_scoreboard, 0, SCOREBOARD_COUNT - 1);
        if (instruction->op == OP_FP32) {
            assert_int_equal(control.write_scoreboard, NO_SCOREBOARD);
            assert_in_range(control.stall_cycles, 1, 15);
        }
    }
    assert_false(last_load_lacks_scoreboard);
    assert_true(awaited_scoreboards != 0 && (awaited_scoreboards & ~set_scoreboards) == 0);
}

static void assert_fully_decoded(const struct sass_function *sass)
{
    assert_int_equal(sass->architecture, architecture);
    assert_false(sass->needs_clocks);
    for (uint32_t i = 0; i < sass->instruction_count; i++) {
        assert_int_not_equal(sass->trace_code[i].op, OP_UNKNOWN);
        assert_int_not_equal(sass->code[i].operation,
                             SASS_CONVERGENCE_SAVE); /* no example kernel has a call */
        for (int j = 0; j < sass->code[i].operand_count; j++)
            assert_int_not_equal(sass->code[i].operands[j].kind, OPERAND_OTHER);
    }
}

static void every_kernel_is_fully_decoded(void **state)
{
    static const char *const programs[] = { "stream",    "compute", "matmul", "stencil",
                                            "reduction", "scan",    "spmv",   "mandelbrot" };
    int kernel_count = 0;

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *listing = read_listing(state, programs[i]);

        for (const char *name = listing; (name = strstr(name, "\n.text.")); kernel_count++) {
            name += strlen("\n.text.");

            const struct sass_function *sass = decode_listing(
                *state, listing, arena_printf(*state, "%.*s", (int)strcspn(name, ":"), name));
            assert_fully_decoded(sass);
            assert_valid_control_bits(sass);
        }
    }
    assert_int_equal(kernel_count, 10); /* reduction and scan have two each */
}

/* A launch of 128 x 128 blocks. No branch depends on a pointer, so the pointers are 0. */
struct test_launch_arguments {
    uint32_t block_width, block_height;
    int pointer_count;
    uint32_t scalars[3];
};

struct operation_counts {
    int multiply_add_count, loaded_word_count, stored_word_count, barrier_count, shuffle_count;
};

static struct operation_counts count_operations(void **state, const struct sass_function *sass,
                                                struct test_launch_arguments arguments,
                                                uint32_t block, uint32_t warp,
                                                const struct warp_log *log)
{
    uint8_t parameters[64] = {};
    const size_t start = sizeof(uint64_t) * (size_t)arguments.pointer_count;
    const struct launch_inputs inputs = {
        .grid = { 128, 128, 1 },
        .block = { arguments.block_width, arguments.block_height, 1 },
        .parameters = { parameters, start + sizeof arguments.scalars }
    };
    struct operation_counts counts = {};

    memcpy(parameters + start, arguments.scalars, sizeof arguments.scalars);

    const struct reconstructed_warp result =
        reconstruct_test_warp(*state, sass, &inputs, block, warp, log);
    assert_false(result.totals.is_inferred);
    assert_int_equal(result.totals.resync_count, 0);
    for (uint32_t i = 0; i < sass->instruction_count; i++) {
        const int issue_count = (int)result.issue_counts[i];
        const enum op_class op = sass->trace_code[i].op;

        counts.multiply_add_count +=
            sass->code[i].operation == SASS_FLOAT_MULTIPLY_ADD ? issue_count : 0;
        counts.loaded_word_count +=
            op == OP_LOAD ? issue_count * sass->trace_code[i].bytes_per_lane / 4 : 0;
        counts.stored_word_count +=
            op == OP_STORE ? issue_count * sass->trace_code[i].bytes_per_lane / 4 : 0;
        counts.barrier_count += op == OP_BARRIER ? issue_count : 0;
        counts.shuffle_count += op == OP_SHUFFLE ? issue_count : 0;
    }
    return counts;
}

/* Loads and stores are counted in 4-byte words, so that vectorization does not change the
 * counts. */
#define assert_operation_counts(got, ...)                                                          \
    do {                                                                                           \
        const struct operation_counts counts = (got), expected = { __VA_ARGS__ };                  \
        assert_int_equal(counts.multiply_add_count, expected.multiply_add_count);                  \
        assert_int_equal(counts.loaded_word_count, expected.loaded_word_count);                    \
        assert_int_equal(counts.stored_word_count, expected.stored_word_count);                    \
        assert_int_equal(counts.barrier_count, expected.barrier_count);                            \
        assert_int_equal(counts.shuffle_count, expected.shuffle_count);                            \
    } while (0)

/* Of 300 float4 elements, warp 1 of block 1 has the last 12, and warp 2 has none. */
static void stream_stops_at_the_end_of_its_vector(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "stream", "_Z5triadP6float4PKS_S2_fi");
    const struct test_launch_arguments arguments = { 256, 1, 3, { 0, 300 } };

    assert_operation_counts(count_operations(state, sass, arguments, 1, 1, nullptr),
                            .multiply_add_count = 4, .loaded_word_count = 8,
                            .stored_word_count = 4);
    assert_operation_counts(count_operations(state, sass, arguments, 1, 2, nullptr), 0);
}

/* Each step_count up to 40 gives a different mix of the unrolled loop and its remainder loops. */
static void compute_issues_four_multiply_adds_per_step(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "compute", "_Z9oscillatePfif");

    for (int step_count = 0; step_count <= 16384; step_count += step_count < 40 ? 1 : 16344)
        assert_operation_counts(
            count_operations(state, sass,
                             (struct test_launch_arguments){ 512, 1, 1, { step_count } }, 3, 5,
                             nullptr),
            .multiply_add_count = 4 * step_count, .loaded_word_count = 1, .stored_word_count = 1);
}

/* A tile is 2 global loads, 2 shared stores, 2 x 16 shared loads, and 2 barriers. */
static void matmul_issues_one_multiply_add_per_column(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "matmul", "_Z12matmul_tiledPfPKfS1_i");

    for (int tile_count = 1; tile_count <= 9; tile_count++)
        assert_operation_counts(
            count_operations(state, sass,
                             (struct test_launch_arguments){ 16, 16, 3, { 16 * tile_count } }, 0, 7,
                             nullptr),
            .multiply_add_count = 16 * tile_count, .loaded_word_count = 34 * tile_count,
            .stored_word_count = 2 * tile_count + 1, .barrier_count = 2 * tile_count);
}

/* A warp is a row of a block, and rows 0 and 99 are edges. */
static void stencil_reads_its_neighbours_except_at_an_edge(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "stencil", "_Z7diffusePfPKfi");
    const struct test_launch_arguments arguments = { 32, 8, 2, { 100 } };

    assert_int_equal(count_operations(state, sass, arguments, 1, 0, nullptr).loaded_word_count, 1);
    assert_int_equal(count_operations(state, sass, arguments, 1, 1, nullptr).loaded_word_count, 5);
    assert_int_equal(
        count_operations(state, sass, arguments, 12 * 128, 3, nullptr).loaded_word_count, 1);
    assert_operation_counts(count_operations(state, sass, arguments, 12 * 128, 4, nullptr), 0);
}

/* Warp 0 is active at strides 128, 64 and 32, and then sums its own lanes. Warp 3 is active only at
 * stride 128. Of 600 items, each thread of warp 0 loads 3, and each thread of warp 3 loads 2. */
static void reduction_halves_its_threads(void **state)
{
    const struct sass_function *sass =
        decode_kernel(state, "reduction", "_Z10block_sumsI5PlainEvPfPKfiT_");
    const struct test_launch_arguments arguments = { 256, 1, 2, { 600 } };

    assert_operation_counts(count_operations(state, sass, arguments, 0, 0, nullptr),
                            .loaded_word_count = 3 + 3 * 2 + 1, .stored_word_count = 1 + 3 + 1,
                            .barrier_count = 4, .shuffle_count = 5);
    assert_operation_counts(count_operations(state, sass, arguments, 0, 3, nullptr),
                            .loaded_word_count = 2 + 2, .stored_word_count = 1 + 1,
                            .barrier_count = 4);
}

/* Warp 0 reads an earlier element at the 5 of 8 offsets that are below 32. The last warp reads one
 * at all 8, and also stores the block's total. */
static void scan_doubles_its_offset(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "scan", "_Z11scan_blocksPfS_i");
    const struct test_launch_arguments arguments = { 256, 1, 2, { 512 } };

    assert_operation_counts(count_operations(state, sass, arguments, 0, 0, nullptr),
                            .loaded_word_count = 2 + 5 + 8 + 2, .stored_word_count = 1 + 8 + 2,
                            .barrier_count = 1 + 2 * 8);
    assert_operation_counts(count_operations(state, sass, arguments, 0, 7, nullptr),
                            .loaded_word_count = 2 + 8 + 8 + 2 + 1,
                            .stored_word_count = 1 + 8 + 2 + 1, .barrier_count = 1 + 2 * 8);
}

/* Lanes 0 to 6 have rows of `length` elements, and the other lanes have empty rows. */
static struct warp_log create_row_bounds_log(void **state, const struct sass_function *sass,
                                             uint32_t length)
{
    struct warp_log log = {};

    for (uint32_t i = 0; i < sass->instruction_count; i++) {
        struct lane_words starts;

        if (!sass->code[i].is_in_path_slice || sass->code[i].operation != SASS_LOAD)
            continue;
        /* The load reads starts[row] or, with an offset of 4 bytes, starts[row + 1]. */
        FOR_LANES (lane)
            starts.lane_values[lane] =
                length * MIN(lane + (uint32_t)sass->code[i].operands[1].value / 4, 7U);
        append_load_event(*state, &log, i, &starts);
    }
    assert_int_equal(log.events.count, 2);
    return log;
}

static void spmv_follows_the_loaded_row_lengths(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "spmv", "_Z8spmv_csrPfPKiS1_PKfS3_i");

    for (int length = 0; length <= 40; length++) {
        const struct warp_log log = create_row_bounds_log(state, sass, length);

        assert_operation_counts(
            count_operations(state, sass, (struct test_launch_arguments){ 128, 1, 5, { 1000 } }, 0,
                             0, &log),
            .multiply_add_count = length, .loaded_word_count = 2 + 3 * length,
            .stored_word_count = 1);
    }
}

/* The pixel's coordinates take two multiply-adds, an iteration takes four, and the exit test takes
 * one. Block (102, 64) is near the origin, inside the set. Block 0 is near -2 - 1.25i, which
 * escapes after one iteration. */
static void mandelbrot_iterates_until_its_pixels_escape(void **state)
{
    const struct sass_function *sass = decode_kernel(state, "mandelbrot", "_Z10mandelbrotPiifi");
    const float pixel = 2.5F / 2048;
    struct test_launch_arguments arguments = { 16, 16, 1, { 2048, 0, 1024 } };

    memcpy(&arguments.scalars[1], &pixel, sizeof pixel);
    assert_operation_counts(count_operations(state, sass, arguments, 64 * 128 + 102, 0, nullptr),
                            .multiply_add_count = 2 + 4 * 1024, .stored_word_count = 1);
    assert_operation_counts(count_operations(state, sass, arguments, 0, 0, nullptr),
                            .multiply_add_count = 2 + 4 + 1, .stored_word_count = 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_kernel_is_fully_decoded),
        ARENA_TEST(stream_stops_at_the_end_of_its_vector),
        ARENA_TEST(compute_issues_four_multiply_adds_per_step),
        ARENA_TEST(matmul_issues_one_multiply_add_per_column),
        ARENA_TEST(stencil_reads_its_neighbours_except_at_an_edge),
        ARENA_TEST(reduction_halves_its_threads),
        ARENA_TEST(scan_doubles_its_offset),
        ARENA_TEST(spmv_follows_the_loaded_row_lengths),
        ARENA_TEST(mandelbrot_iterates_until_its_pixels_escape),
    };

    int failure_count = 0;

    for (int i = 1; i < argc; i++) {
        architecture = (int)strtol(argv[i] + strlen("sm_"), nullptr, 10);
        failure_count += cmocka_run_group_tests_name(argv[i], tests, nullptr, nullptr);
    }
    return argc > 1 ? failure_count : EXIT_FAILURE;
}
