/* Violates each invariant of a trace once. */
#include "tests/support.h"

#include <math.h>
#include <string.h>

#include "traces/sketch/sketch.h"
#include "traces/trace.h"
#include "traces/verifier.h"

/* Instructions: load, fp32, barrier, store. Steps: run, run, repeat, run. Nodes: two launches. */
static const char sketch[] = "{ blocks: 4, threads: 64, launches: 2, body: [load: 4,"
                             "  { repeat: 3, body: [fp32: 1] }, barrier, store: 4] }";

static struct trace *create_valid_trace(void)
{
    struct error err;

    return sketch_parse("t.yaml", sketch, strlen(sketch), &err);
}

static void assert_verification_fails(struct trace *trace, const char *expected_message)
{
    struct error err;

    assert_false(trace_verify(trace, &err));
    assert_contains(err.message, expected_message);
    trace_free(trace);
}

#define ASSERT_REJECTED(change, complaint)                                                         \
    do {                                                                                           \
        struct trace *trace = create_valid_trace();                                                \
        trace->change;                                                                             \
        assert_verification_fails(trace, complaint);                                               \
    } while (0)

static void invalid_instructions_are_rejected(void **)
{
    ASSERT_REJECTED(kernels->name = "", "kernel 0: name is missing");
    ASSERT_REJECTED(kernels->registers_per_thread = 256, "registers is 256");
    ASSERT_REJECTED(kernels->code[1].op = OP_COUNT, "instruction 1: op is");
    ASSERT_REJECTED(kernels->paths->steps[0] =
                        ((struct path_step){ STEP_WAIT, MAX_MBARRIERS, 1, 0 }),
                    "the mbarrier is 256");
    ASSERT_REJECTED(kernels->paths->steps[0].kind = STEP_BULK_COPY,
                    "the instruction is not a bulk copy");
    ASSERT_REJECTED(launches->blocks_per_cluster = 17, "cluster_blocks is 17");
    ASSERT_REJECTED(launches->persistent_loop.sm_count = 4, "loop_trips is 0");
    ASSERT_REJECTED(launches->persistent_loop = ((struct persistent_loop){ 4, 1, 8, 9, 0, 0 }),
                    "drawn_trips is 9");
    ASSERT_REJECTED(kernels->code[0].bytes_per_lane = 12, "bytes per lane is 12");
    ASSERT_REJECTED(kernels->code[0].bytes_per_lane = 64, "bytes per lane is 64");
    ASSERT_REJECTED(kernels->code[0].bytes_per_lane = 0, "bytes per lane is 0");
    ASSERT_REJECTED(kernels->code[1].read_registers[1] = REG_COUNT, "a register is");
    ASSERT_REJECTED(kernels->code[1].write_count = MAX_WRITES + 1, "the number of operands");
    ASSERT_REJECTED(kernels->code[2].amount = 16, "the barrier is 16");
    ASSERT_REJECTED(kernels->code[0].control.write_scoreboard = 6, "a scoreboard is 6");
    ASSERT_REJECTED(kernels->code[0].control.wait_mask = 64, "wait_mask is 64");
}

/* Each of timing_count timings is valid, on 1, 2, ... SMs. */
static struct trace *create_anchored_trace(uint32_t timing_count)
{
    static struct device_properties device = { "A card", 90, 132, 30, .clock_khz = 1 };
    struct trace *trace = create_valid_trace();

    trace->device = &device;
    trace->launches->timings = ARENA_NEW(trace->arena, struct launch_timing, timing_count);
    trace->launches->timing_count = timing_count;
    for (uint32_t i = 0; i < timing_count; i++)
        trace->launches->timings[i] = (struct launch_timing){ i + 1, 4, .measured_ns = 100 };
    return trace;
}

static void invalid_timings_are_rejected(void **)
{
    static const struct {
        struct launch_timing second_timing;
        const char *expected_message;
    } cases[] = {
        { { 1, 4, .measured_ns = 100 }, "timing 1: sm_count is 1; expected 2 to 132" },
        { { 133, 4, .measured_ns = 100 }, "sm_count is 133" },
        { { 30, 4, .measured_ns = 100 }, "equals the device's granted_sms" },
        { { 2, 4, 100, .concurrent_ns = 101 }, "concurrent_ns is 101" },
    };
    struct trace *trace = create_anchored_trace(1);

    trace->device = nullptr;
    assert_verification_fails(trace, "a timing requires a device");
    assert_verification_fails(create_anchored_trace(17), "more than 16 SM counts");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        trace = create_anchored_trace(2);
        trace->launches->timings[1] = cases[i].second_timing;
        assert_verification_fails(trace, cases[i].expected_message);
    }
}

static void invalid_paths_are_rejected(void **)
{
    ASSERT_REJECTED(kernels->paths->step_count = 0, "path 0: step_count is 0");
    ASSERT_REJECTED(kernels->paths->steps[0].kind = STEP_KIND_COUNT, "step 0: kind is");
    ASSERT_REJECTED(kernels->paths->steps[2].count = 0, "step 2: count is 0");
    ASSERT_REJECTED(kernels->paths->steps[3].count = 3,
                    "the last instruction is 4; expected 0 to 3");
    ASSERT_REJECTED(kernels->paths->steps[3].first = UINT32_MAX,
                    "the last instruction is 4294967296");
    ASSERT_REJECTED(kernels->paths->steps[2].first = 3, "repeated steps is 3; expected 1 to 2");
    /* Step 3 would repeat step 2 without the step that step 2 repeats. */
    ASSERT_REJECTED(kernels->paths->steps[3] = ((struct path_step){ STEP_REPEAT, 1, 2, 0 }),
                    "step 2: the length");
}

static struct trace *create_nested_loop_trace(uint32_t depth, uint32_t iteration_count)
{
    struct trace *trace = create_valid_trace();
    struct path_step *steps = ARENA_NEW(trace->arena, struct path_step, depth + 1);

    steps[0] = (struct path_step){ STEP_RUN, 0, 1, 0 };
    for (uint32_t i = 1; i <= depth; i++)
        steps[i] = (struct path_step){ STEP_REPEAT, i, iteration_count, 0 };
    *trace->kernels->paths = (struct warp_path){ steps, depth + 1 };
    return trace;
}

static void loop_depth_and_instruction_count_are_bounded(void **)
{
    /* 2 launches x 4 blocks x 2 warps = 2^4 warps. With 8^16 = 2^48 instructions each, that fits.
     */
    struct trace *deepest = create_nested_loop_trace(MAX_LOOP_DEPTH, 8);
    struct error err;

    assert_true(trace_verify(deepest, &err));
    trace_free(deepest);
    assert_verification_fails(create_nested_loop_trace(MAX_LOOP_DEPTH + 1, 1),
                              "the depth of repeats is 17");
    /* 2^4 x (2^29)^2 = 2^62. */
    assert_verification_fails(create_nested_loop_trace(2, 1U << 29), "4.61e+18 warp instructions");
}

static void invalid_launches_are_rejected(void **)
{
    ASSERT_REJECTED(launches->kernel_index = 1, "launch 0: kernel is 1");
    ASSERT_REJECTED(launches->grid[1] = 65536, "grid.y is 65536");
    ASSERT_REJECTED(launches->block[1] = 17, "threads per block is 1088"); /* 64 x 17 */
    ASSERT_REJECTED(launches->class_path_indices[1] = 1, "a warp's path is 1");
    ASSERT_REJECTED(launches->block_class_map[0] = 1, "a block's class is 1");
    ASSERT_REJECTED(launches->block_class_map_length = 5,
                    "the length of block_classes is 5; expected 1 to 4");
    ASSERT_REJECTED(launches->line_reuse.cold_fraction = 0.5F, "line_reuse sums to 0.5");
}

static void invalid_memory_profiles_and_line_accesses_are_rejected(void **)
{
    ASSERT_REJECTED(launches->memory_profiles[1].instruction_index = 0,
                    "memory profile 1: instruction is 0; expected 1 to 3");
    ASSERT_REJECTED(launches->memory_profiles[0].instruction_index = 1, "does not access memory");
    ASSERT_REJECTED(launches->memory_profiles[0].space = SPACE_NONE, "space is 0");
    ASSERT_REJECTED(launches->memory_profiles[0].request_count = 0, "request_count is 0");
    ASSERT_REJECTED(launches->memory_profiles[0].requests->lane_mask = 0, "request 0 has no lanes");
    ASSERT_REJECTED(launches->memory_profiles[0].sector_reuse.distance_fractions[3] = NAN,
                    "sector_reuse holds nan");
    ASSERT_REJECTED(launches->memory_profiles[0].sharing_fractions[0] = 1.5F, "sharing holds 1.5");
    ASSERT_REJECTED(launches->memory_profiles[0].hottest_unit_fraction = -1,
                    "hottest_unit holds -1");
    ASSERT_REJECTED(launches->memory_profiles[0].space = SPACE_SHARED,
                    "line access 0: its memory profile is not global");
    ASSERT_REJECTED(launches->line_accesses[0].block_index = 4, "line access 0: block is 4");
    ASSERT_REJECTED(launches->line_accesses[0].block_index = 3, "line access 1: not sorted");
    ASSERT_REJECTED(launches->line_accesses[0].profile_index = 2,
                    "line access 0: the memory profile is 2");
    ASSERT_REJECTED(launches->line_accesses[0].sector_mask = 0, "the sector mask is 0");
    ASSERT_REJECTED(launches->line_accesses[0].omitted_weight = INFINITY, "left_out");
}

static void invalid_nodes_are_rejected(void **)
{
    uint32_t own_index = 1;
    struct trace *cycle = create_valid_trace();
    struct device_properties device = {
        .name = "card", .architecture = 90, .sm_count = 8, .granted_sm_count = 9
    };

    cycle->nodes[1].dependencies = &own_index;
    cycle->nodes[1].dependency_count = 1;
    assert_verification_fails(cycle, "node 1: a dependency is 1");
    ASSERT_REJECTED(nodes[1].host_wait_node_index = 1, "host_waits_for is 1; expected -1 to 0");
    ASSERT_REJECTED(nodes[1].launch_index = 1, "node 1: launch is 1");
    ASSERT_REJECTED(nodes[1].stream_index = 2, "order of first use");
    ASSERT_REJECTED(nodes[1].host_thread_index = 2, "threads are not in order of first use");
    ASSERT_REJECTED(nodes[1].range_number = 1, "node 1: range is 1; expected 0 to 0");
    ASSERT_REJECTED(nodes[1].host_ns = -1, "host_ns is -1");
    ASSERT_REJECTED(nodes[1].bytes = INT64_MAX, "bytes is");
    ASSERT_REJECTED(node_count = 0, "the trace launches no kernel");
    ASSERT_REJECTED(sample_shift = 64, "sample_shift is 64");
    ASSERT_REJECTED(device = &device, "device: granted_sms is 9; expected 1 to 8");
}

/* Each range is nested in the previous one. */
static struct trace *create_nested_range_trace(uint32_t count)
{
    struct trace *trace = create_valid_trace();

    trace->ranges = ARENA_NEW(trace->arena, struct nvtx_range, count);
    for (uint32_t i = 0; i < count; i++)
        trace->ranges[trace->range_count++] = (struct nvtx_range){ "r", i };
    return trace;
}

static void invalid_ranges_are_rejected(void **)
{
    struct trace *own_parent = create_nested_range_trace(2);

    own_parent->ranges[1].parent_number = 2;
    assert_verification_fails(own_parent, "range 1: parent is 2; expected 0 to 1");
    assert_verification_fails(create_nested_range_trace(65), "range 64: the depth of ranges is 65");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invalid_instructions_are_rejected),
        cmocka_unit_test(invalid_timings_are_rejected),
        cmocka_unit_test(invalid_paths_are_rejected),
        cmocka_unit_test(loop_depth_and_instruction_count_are_bounded),
        cmocka_unit_test(invalid_launches_are_rejected),
        cmocka_unit_test(invalid_memory_profiles_and_line_accesses_are_rejected),
        cmocka_unit_test(invalid_nodes_are_rejected),
        cmocka_unit_test(invalid_ranges_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
