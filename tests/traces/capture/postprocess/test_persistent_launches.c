/* Detection of persistent launches, and their iteration counts. */
#include "tests/fixtures/sass.h"
#include "traces/capture/postprocess/persistent_launches.h"

enum { SM_COUNT = 12 };

struct loop_kernel {
    const char *code;
    uint32_t block_count;
    uint32_t parameters[2]; /* at 0x210 and 0x214 */
    bool is_cooperative;
};

static struct launch create_launch(void **state, uint32_t block_count)
{
    struct launch launch = { .grid = { block_count, 1, 1 },
                             .block = { 32, 1, 1 },
                             .class_count = block_count,
                             .block_class_map_length = block_count };

    launch.class_path_indices = launch.block_class_map = ARENA_NEW(*state, uint32_t, block_count);
    for (uint32_t i = 0; i < block_count; i++)
        launch.block_class_map[i] = i;
    return launch;
}

/* Reconstructs every block, of one warp each, for a device of SM_COUNT SMs. */
static struct persistent_loop detect_persistence(void **state, struct loop_kernel kernel)
{
    const struct sass_function *sass = assemble_sass(*state, 90, kernel.code);
    const struct launch_inputs inputs = {
        .grid = { kernel.block_count, 1, 1 },
        .block = { 32, 1, 1 },
        .parameters = { (const uint8_t *)kernel.parameters, sizeof kernel.parameters },
    };
    struct warp_path *paths = ARENA_NEW(*state, struct warp_path, kernel.block_count);
    struct launch launch = create_launch(state, kernel.block_count);

    launch.is_cooperative = kernel.is_cooperative;
    for (uint32_t block = 0; block < kernel.block_count; block++)
        paths[block] = reconstruct_test_warp(*state, sass, &inputs, block, 0, nullptr).path;
    return persistent_launch_detect(
        &(struct persistence_inputs){ sass, &inputs, paths, SM_COUNT, SM_COUNT }, &launch);
}

/* for (i = first; i < parameter 0; i += step), with 4 instructions per iteration. */
#define LOOP(first, step)                                                                          \
    first "; .L_x_0:; FADD R2, R2, R2; IADD3 R0, R0, " step ", RZ;"                                \
          "ISETP.LT.AND P0, PT, R0, c[0x0][0x210], PT; @P0 BRA `(.L_x_0);"
#define BLOCK_INDEX "S2R R0, SR_CTAID.X"
#define GRID_STRIDE LOOP(BLOCK_INDEX, "c[0x0][0xc]")

static void a_grid_stride_loop_on_a_multiple_of_the_sms_is_persistent(void **state)
{
    const struct persistent_loop persistence = detect_persistence(
        state, (struct loop_kernel){ GRID_STRIDE "EXIT", 24, .parameters = { 100 } });

    assert_int_equal(persistence.sm_count, SM_COUNT);
    assert_int_equal(persistence.iteration_count, 100);
    assert_int_equal(persistence.entry_count, 1);
    assert_int_equal(persistence.dynamic_iteration_count, 0);
    assert_int_equal(persistence.instruction_count, 400);
}

static void the_stride_may_be_a_parameter_that_equals_the_grid_size(void **state)
{
    const char *code = LOOP(BLOCK_INDEX, "c[0x0][0x214]") "EXIT";

    assert_int_equal(
        detect_persistence(state, (struct loop_kernel){ code, 24, .parameters = { 100, 24 } })
            .iteration_count,
        100);
    assert_int_equal(
        detect_persistence(state, (struct loop_kernel){ code, 24, .parameters = { 100, 23 } })
            .sm_count,
        0);
}

static void other_grid_sizes_and_loops_are_not_persistent(void **state)
{
    const char *private_loop = LOOP("MOV R0, RZ", "0x1") "EXIT";

    assert_int_equal(detect_persistence(state, (struct loop_kernel){ GRID_STRIDE "EXIT", 25,
                                                                     .parameters = { 100 } })
                         .sm_count,
                     0);
    /* One iteration per block. */
    assert_int_equal(detect_persistence(state, (struct loop_kernel){ GRID_STRIDE "EXIT", 24,
                                                                     .parameters = { 24 } })
                         .sm_count,
                     0);
    assert_int_equal(
        detect_persistence(state, (struct loop_kernel){ private_loop, 24, .parameters = { 100 } })
            .sm_count,
        0);
    /* The loop bound equals the grid size, but every block executes all iterations. */
    assert_int_equal(
        detect_persistence(state, (struct loop_kernel){ private_loop, 24, .parameters = { 24 } })
            .sm_count,
        0);
}

static void a_final_exit_test_is_not_an_iteration(void **state)
{
    const char *code = BLOCK_INDEX "; .L_x_0:; ISETP.GE.AND P0, PT, R0, c[0x0][0x210], PT;"
                                   "@P0 EXIT; NOP; NOP; NOP; NOP; NOP; NOP;"
                                   "IADD3 R0, R0, c[0x0][0xc], RZ; BRA `(.L_x_0)";

    assert_int_equal(
        detect_persistence(state, (struct loop_kernel){ code, 24, .parameters = { 100 } })
            .iteration_count,
        100);
}

static void a_cooperative_grid_may_enter_its_grid_stride_loop_repeatedly(void **state)
{
    const char *code = "MOV R1, RZ; .L_x_1:;" GRID_STRIDE "IADD3 R1, R1, 0x1, RZ;"
                       "ISETP.LT.AND P1, PT, R1, c[0x0][0x214], PT; @P1 BRA `(.L_x_1); EXIT";
    const struct persistent_loop persistence = detect_persistence(
        state, (struct loop_kernel){ code, 10, .parameters = { 25, 7 }, .is_cooperative = true });

    assert_int_equal(persistence.sm_count, SM_COUNT);
    assert_int_equal(persistence.entry_count, 7);
    assert_int_equal(persistence.iteration_count, 7 * 25);
}

/* Five blocks execute 1 to 5 iterations of instructions 1 to 7. Instruction 2 is an atomic. */
static struct persistent_loop detect_persistence_with_atomics(void **state,
                                                              const char *first_instruction,
                                                              const char *stored_register)
{
    const struct sass_function *sass = assemble_sass(
        *state, 90,
        arena_printf(*state,
                     "%s; .L_x_0:; FADD R2, R2, R2; ATOMG.E.ADD PT, R0, [R4.64], R6; STS [RZ], %s;"
                     "LDS R1, [RZ]; ISETP.LT.AND P0, PT, R1, 0x64, PT; ISETP.LT.AND P1, PT, R0, "
                     "R3, PT; @P0 BRA `(.L_x_0); @P1 EXIT; EXIT",
                     first_instruction, stored_register));
    struct memory_profile profiles[] = { { 0, .space = SPACE_GLOBAL },
                                         { 2, .space = SPACE_GLOBAL },
                                         { 3, .space = SPACE_SHARED },
                                         { 4, .space = SPACE_SHARED } };
    struct launch launch = create_launch(state, 5);
    struct path_step steps[5][4];
    struct warp_path paths[5];

    launch.memory_profiles = profiles;
    launch.memory_profile_count = 4;
    for (uint32_t i = 0; i < 5; i++) {
        memcpy(steps[i],
               (struct path_step[]){ { STEP_RUN, 0, 1, 0 },
                                     { STEP_RUN, 1, 7, 0 },
                                     { STEP_REPEAT, 1, i + 1, 0 },
                                     { STEP_RUN, 8, 2, 0 } },
               sizeof steps[i]);
        paths[i] = (struct warp_path){ steps[i], 4 };
    }
    return persistent_launch_detect(
        &(struct persistence_inputs){ sass, &(struct launch_inputs){ .grid = { 5, 1, 1 } }, paths,
                                      SM_COUNT, SM_COUNT },
        &launch);
}

static void a_work_counter_that_ends_the_loop_makes_any_grid_persistent(void **state)
{
    const struct persistent_loop persistence = detect_persistence_with_atomics(state, "NOP", "R0");

    assert_int_equal(persistence.iteration_count, 15);
    /* Each block's first iteration is statically assigned, and its last fetch is out of range. */
    assert_int_equal(persistence.dynamic_iteration_count, 10);
    /* With a fetch before the loop, the first iteration is dynamically assigned too. */
    assert_int_equal(detect_persistence_with_atomics(state, "ATOMG.E.ADD PT, R3, [R4.64], R6", "R0")
                         .dynamic_iteration_count,
                     15);
    /* The atomic's result does not control the loop. */
    assert_int_equal(detect_persistence_with_atomics(state, "NOP", "R2").sm_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_grid_stride_loop_on_a_multiple_of_the_sms_is_persistent),
        ARENA_TEST(the_stride_may_be_a_parameter_that_equals_the_grid_size),
        ARENA_TEST(other_grid_sizes_and_loops_are_not_persistent),
        ARENA_TEST(a_final_exit_test_is_not_an_iteration),
        ARENA_TEST(a_cooperative_grid_may_enter_its_grid_stride_loop_repeatedly),
        ARENA_TEST(a_work_counter_that_ends_the_loop_makes_any_grid_persistent),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
