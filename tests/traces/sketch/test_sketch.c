/* The instructions, dependencies and timeline that a sketch compiles to, and its error messages. */
#include "tests/fixtures/sketch.h"

#include "base/arithmetic.h"

#define WARP(body) "{ blocks: 1, threads: 32, body: [" body "] }"

static double count_warp_instructions(const struct trace *trace, int warp)
{
    const uint32_t path = trace->launches->class_path_indices[warp];

    return path_count_instructions(&trace->kernels->paths[path], 0, nullptr);
}

/* An in-order core with zero issue time. Loads have a latency of 100 cycles, all else of 1. */
struct in_order_core {
    int cycle, end_cycle, register_ready_cycles[REG_COUNT];
};

static void issue_instruction(struct in_order_core *core, const struct instruction *instruction)
{
    for (int i = 0; i < instruction->read_count; i++)
        core->cycle = MAX(core->cycle, core->register_ready_cycles[instruction->read_registers[i]]);

    const int completion_cycle =
        core->cycle + (instruction->op == OP_LOAD || instruction->op == OP_ATOMIC ? 100 : 1);
    for (int i = 0; i < instruction->write_count; i++)
        core->register_ready_cycles[instruction->written_registers[i]] =
            MAX(core->register_ready_cycles[instruction->written_registers[i]], completion_cycle);
    core->end_cycle = MAX(core->end_cycle, completion_cycle);
}

static void simulate_steps(struct in_order_core *core, const struct kernel *kernel,
                           uint32_t first_step, uint32_t end_step)
{
    for (uint32_t index = first_step; index < end_step; index++) {
        const struct path_step *step = &kernel->paths->steps[index];

        for (uint32_t i = 0; step->kind == STEP_RUN && i < step->count; i++)
            issue_instruction(core, &kernel->code[step->first + i]);
        for (uint32_t iteration = 1; step->kind == STEP_REPEAT && iteration < step->count;
             iteration++)
            simulate_steps(core, kernel, index - step->first, index);
    }
}

static int simulate_sketch_cycles(void **state, const char *text)
{
    const struct kernel *kernel = parse_sketch(state, text)->kernels;
    struct in_order_core core = {};

    simulate_steps(&core, kernel, 0, kernel->paths->step_count);
    return core.end_cycle;
}

static void the_stairs_example_has_8003_instructions(void **state)
{
    struct error err;
    struct trace *trace = *state = sketch_read("traces/examples/stairs.yaml", &err);

    assert_true(count_warp_instructions(trace, 0) == 1 + 1000 * 8 + 1 + 1);
    assert_string_equal(trace->kernels->name, "stairs");
    assert_int_equal(trace->kernels->registers_per_thread, 10);
    assert_int_equal(trace->kernels->barrier_count, 1);
    assert_int_equal(trace->launches->shared_bytes, 8000);
    assert_int_equal(launch_get_block_count(trace->launches), 64);
}

static void dependency_chains_overlap_and_continue_across_items(void **state)
{
    assert_int_equal(simulate_sketch_cycles(state, WARP("fp32: 8")), 8);
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ fp32: 8, chains: 2 }")), 4);
    /* The first chain has 3 of the 8. */
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ fp32: 8, chains: 3 }")), 3);
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ fp32: 2, chains: 8 }")), 1);
    assert_int_equal(simulate_sketch_cycles(state, WARP("fp32: 3, int: 4, sfu: 5, fp64: 6")),
                     3 + 4 + 5 + 6);
    assert_int_equal(
        simulate_sketch_cycles(state, WARP("{ repeat: 10, body: [{ fp32: 8, chains: 2 }] }")), 40);
}

static void long_runs_become_repeats(void **state)
{
    /* 1,000,000 = 7 x 142,857 + 1. */
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ fp32: 1e6, chains: 7 }")), 142858);
    assert_true(count_warp_instructions(*state, 0) == 1e6);
    assert_true(((struct trace *)*state)->kernels->instruction_count < 100);
}

static void loads_overlap_and_consumers_wait(void **state)
{
    assert_int_equal(simulate_sketch_cycles(state, WARP("load: 4, load: 4, fp32: 1")), 100 + 1);
    assert_int_equal(simulate_sketch_cycles(state, WARP("load: 4, store: 4")), 100 + 1);
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ repeat: 5, body: [load: 4] }, int: 1")),
                     100 + 1);
    /* Each load issues with the arithmetic before it. */
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ repeat: 5, body: [load: 4, int: 1] }")),
                     500 + 1);
    assert_int_equal(
        simulate_sketch_cycles(state, WARP("{ repeat: 5, body: [{ load: 4, dependent: yes }] }")),
        500);
    /* More chains than an instruction has operands. */
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ fp32: 41, chains: 20 }, store: 4")),
                     3 + 1);
    assert_int_equal(simulate_sketch_cycles(state, WARP("atomic: 4, int: 1")), 1);
    assert_int_equal(simulate_sketch_cycles(state, WARP("{ atomic: 4, returns: true }, int: 1")),
                     100 + 1);
}

static void nested_repeats_add_no_loop_overhead(void **state)
{
    parse_sketch(state,
                 WARP("int: 1, { repeat: 3, body: [{ repeat: 5, body: [int: 130] }, int: 2] },"
                      "{ repeat: 1, body: [int: 4] }"));
    assert_true(count_warp_instructions(*state, 0) == 1 + 3 * (5 * 130 + 2) + 4);
}

static void a_partial_warp_skips_branch_sides_with_no_active_lanes(void **state)
{
    const struct trace *trace = parse_sketch(state, "{ blocks: 1, threads: 44, body: [branch: ["
                                                    "{ lanes: 8, body: [int: 1] }, body: [load: 4],"
                                                    "body: [int: 100]] ] }");
    const struct memory_profile *profile = trace->launches->memory_profiles;

    /* The sides have lanes 0-7, 8-19 and 20-31; the second warp has lanes 0-11. */
    assert_true(count_warp_instructions(trace, 0) == 1 + 1 + 100);
    assert_true(count_warp_instructions(trace, 1) == 1 + 1);
    assert_int_equal(profile->request_count, 2);
    assert_int_equal(profile->requests[0].lane_mask, 0xfff00);
    assert_int_equal(profile->requests[1].lane_mask, 0x00f00);
}

static void documents_become_timeline_nodes(void **state)
{
    const struct trace *trace = parse_sketch(
        state, "copy_to_device: 1.5\u00a0MiB\n---\n"
               "{ blocks: [64, 2e1], threads: [8, 4, 2], launches: 2, body: [int: 1] }\n---\n"
               "host: 2 ms\n---\nhost: 5\u00b5s\n---\n{ copy_to_host: 3kB, pinned: true }");
    const struct trace_node *nodes = trace->nodes;

    assert_int_equal(trace->node_count, 4);
    assert_int_equal(launch_get_block_count(trace->launches), 1280);
    assert_int_equal(launch_get_threads_per_block(trace->launches), 64);
    assert_int_equal(nodes[0].bytes, 1572864); /* 1.5 x 2^20 */
    assert_true(nodes[0].kind == NODE_COPY_TO_DEVICE && nodes[0].is_pageable);
    assert_int_equal(nodes[1].host_wait_node_index, 0);
    assert_int_equal(nodes[2].host_wait_node_index, NO_NODE);
    assert_int_equal(nodes[3].host_wait_node_index, 2);
    assert_int_equal(nodes[3].host_ns, 2005000);
    assert_int_equal(nodes[3].bytes, 3000);
    assert_true(nodes[3].kind == NODE_COPY_TO_HOST && !nodes[3].is_pageable);
    assert_int_equal(trace->note_count, 0);

    assert_contains(parse_sketch(state, WARP("int: 1") "\n---\nhost: 1 s")->notes[0],
                    "not counted");
}

static void assert_parse_error(const char *text, const char *message)
{
    struct error err;

    assert_null(sketch_parse("s.yaml", text, strlen(text), &err));
    assert_contains(err.message, message);
}

#define BODY(items) "blocks: 1\nthreads: 32\nbody:\n" items

static void errors_report_location_and_expected_value(void **)
{
    static const char *const cases[][2] = {
        { "# nothing", "s.yaml: the trace launches no kernel" },
        { "a,b\n1,2", "s.yaml:1:1: not a trace or a sketch" },
        { "blocks: 1\nbody: [int: 1]", "s.yaml:1:1: threads is missing" },
        { "blocks: 1\nthraeds: 1", "s.yaml:2:1: unknown key 'thraeds'; did you mean threads?" },
        { "blocks: 13x2\nthreads: 1\nbody: []", "s.yaml:1:9: blocks is 13x2; expected a whole" },
        { "blocks: [1, 70000]\nthreads: 1\nbody: []", "1:13: blocks is 70000; expected" },
        { "blocks: 1\nthreads: [64, 64]\nbody: []",
          "2:10: the product of threads is 4096; expected at most" },
        { "repeat: 2\n" BODY("- int: 1"), "1:1: repeat is an item of a body" },
        { "kernel: k\nhost: 1 s", "2:1: kernel and host are two documents" },
        { "host: 2", "1:7: host is 2; expected a time" },
        { "copy_to_host: 4 Mbit", "1:15: copy_to_host is 4 Mbit; expected bytes" },
        { BODY(""), "body is empty" },
        { BODY("- fp23: 1"), "4:3: 'fp23' is not an item; expected one of fp32," },
        { BODY("- fp32:8"), "4:3: 'fp32:8' is not an item" },
        { BODY("- fp32"), "4:3: fp32 is empty" },
        { BODY("- fp32: 2.5"), "4:9: fp32 is 2.5; expected a whole number" },
        { BODY("- load: 4\n  fp32: 1"), "5:3: load and fp32 are two items" },
        { BODY("- load: 12"), "4:9: load is 12; expected 1, 2, 4, 8, 16 or 32" },
        { BODY("- load: 4\n  chains: 2"), "5:3: unknown key 'chains'" },
        { BODY("- load: 4\n  stride: 2"), "5:11: stride is 2 bytes; expected a multiple of the 4" },
        { BODY("- load: 4\n  footprint: 2"), "5:14: footprint is 2; expected 4 to" },
        { BODY("- barrier: 3"), "4:12: barrier takes no value" },
        { BODY("- repeat: 3"), "4:3: repeat has no body" },
        { BODY("- branch: [body: [barrier], body: [int: 1]]"), "only some lanes would reach" },
        { BODY("- branch: [{ lanes: 32, body: [int: 1] }, body: [int: 1]]"), "need 33 lanes" },
        { BODY("- { repeat: 4e9, body: [int: 4e9] }"),
          "s.yaml: the trace executes 1.6e+19 warp instructions" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_parse_error(cases[i][0], cases[i][1]);
}

static void repeats_nest_15_deep(void **state)
{
    struct arena *arena = arena_new();
    const char *item = "int: 1000";

    for (int depth = 0; depth < 15; depth++)
        item = arena_printf(arena, "{ repeat: 2, body: [%s] }", item);
    assert_true(count_warp_instructions(parse_sketch(state, arena_printf(arena, WARP("%s"), item)),
                                        0) == 32768e3);
    assert_parse_error(arena_printf(arena, WARP("{ repeat: 2, body: [%s] }"), item),
                       "more than 15 deep");
    arena_free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(the_stairs_example_has_8003_instructions),
        SKETCH_TEST(dependency_chains_overlap_and_continue_across_items),
        SKETCH_TEST(long_runs_become_repeats),
        SKETCH_TEST(loads_overlap_and_consumers_wait),
        SKETCH_TEST(nested_repeats_add_no_loop_overhead),
        SKETCH_TEST(a_partial_warp_skips_branch_sides_with_no_active_lanes),
        SKETCH_TEST(documents_become_timeline_nodes),
        SKETCH_TEST(errors_report_location_and_expected_value),
        SKETCH_TEST(repeats_nest_15_deep),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
