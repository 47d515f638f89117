/* Every card parameter has an effect: changing it alone changes some result. */
#include <math.h>

#include "base/arithmetic.h"
#include "sim/config/parameter_table.h"
#include "tests/fixtures/mma.h"
#include "tests/fixtures/pipeline.h"
#include "tests/fixtures/records.h"
#include "tests/fixtures/replay.h"
#include "warpstep/scaling.h"

/* A trace on a card, and a hash of its result. */
struct parameter_probe {
    ws_trace *trace;
    ws_card *card;
    uint64_t result_hash;
};

typedef VEC(struct parameter_probe) probe_list;

/* Returns 0 if the card rejects the trace. */
static uint64_t hash_result(const ws_trace *trace, const ws_card *card)
{
    const ws_card_info info = ws_card_describe(card);
    ws_result *result = ws_run(&(ws_question){ trace, card, .blind = true }, nullptr);
    uint64_t hash = 0;
    uint8_t bytes[5 * sizeof(double)];

    for (size_t i = 0; result && i < result->launch_count; i++) {
        const double values[] = { result->launches[i].kernel_us, result->launches[i].blocks_per_sm,
                                  result->total_us, info.watts,
                                  info.advertised_gflops / info.fp32_gflops };

        memcpy(bytes, values, sizeof bytes);
        hash = hash_bytes(hash, bytes, sizeof bytes);
    }
    ws_result_free(result);
    return hash;
}

static void add_probe(void **state, probe_list *probes, ws_trace *trace, const char *card,
                      const char *overrides)
{
    struct parameter_probe probe = {
        trace, open_card(*state, (struct replay_options){ card, .overrides = overrides }), 0
    };

    probe.result_hash = hash_result(trace, probe.card);
    if (!probe.result_hash)
        fail_msg("probe %zu does not run on the %s", probes->count, card);
    VEC_PUSH(*state, probes, probe);
}

static ws_trace *build_matmul_trace(void **state)
{
    ws_error err;

    return require_non_null(ws_capture_fold(unpack_records(*state, "matmul"), &err), &err);
}

/* A sketch's atomics are integer atomics. */
static ws_trace *build_float_atomics_trace(void **state)
{
    ws_trace *trace =
        open_sketch(*state, format_kernel_sketch(state, 8, 256, "{atomic: 4, addresses: 1}"));

    ((struct trace *)trace)->kernels->code->amount = ATOMIC_FLOAT;
    return trace;
}

/* Each instruction is first issued in a chain, and then with no dependence. */
static ws_trace *build_all_pipes_trace(void **state)
{
    static const char *const instructions[] = {
        "HFMA2 R%d, R4, R5, R6",          "IMAD R%d, R4, R5, R6", "IMAD.WIDE R%d, R4, 0x4, R6",
        "FFMA R%d, R4, R6, R8",           "I2F R%d, R4",          "HMMA.16816.F32 R%d, R4, R8, R12",
        "SHFL.IDX PT, R%d, R4, RZ, 0x1f", "S2R R%d, SR_TID.X",    "LDC R%d, c[0x0][R4+0x210]",
        "UIADD3 UR%d, UR4, 0x1, URZ",
    };
    const char *code = "";

    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        const char *placeholder = strstr(instructions[i], "%d");

        for (int k = 0; k < 16; k++)
            code = arena_printf(*state, "%s%.*s%d%s;", code, (int)(placeholder - instructions[i]),
                                instructions[i], k < 8 ? 4 : 4 * k, placeholder + 2);
    }
    code = arena_printf(*state, "%sMEMBAR.SC.GPU; BRA `(end); NOP; end:; EXIT", code);
    return (ws_trace *)build_launch_trace(
        *state, (struct synthetic_launch){ assemble_sass(*state, 90, code), .block_count = 1,
                                           .thread_count = 256 });
}

/* A warp's and a warpgroup's MMA of each operand type, on a card with a ratio for every type. */
static void add_mma_probes(void **state, probe_list *probes)
{
    for (int type = MMA_TYPE_FP64; type < MMA_TYPE_COUNT; type++) {
        struct instruction instructions[] = { MMA(OP_TENSOR, FP16, FP16, 8, 8, 32, true),
                                              MMA(OP_WARPGROUP_MMA_COMMIT, FP16, FP16, 64, 8, 32,
                                                  true) };

        for (size_t i = 0;
             type != MMA_TYPE_FP32 && type != MMA_TYPE_INT32 && i < COUNT_OF(instructions); i++) {
            instructions[i].mma.operand_type = (uint8_t)type;
            add_probe(state, probes, create_loop_trace(state, 1, instructions[i]), "gtx280",
                      "tensor.lanes=8 warpgroup.lanes=8");
        }
    }
}

static probe_list create_probes(void **state)
{
    static const char *const sketches[] = {
        "copy_to_device: 4096\n---\nblocks: 1\nthreads: 96\nregisters: 41\nshared_bytes: 100\n"
        "body: [load: 4, fp32: 8, fp64: 8, int: 8, sfu: 8, barrier, {shared_load: 4, stride: 8},"
        " fp32: 1, {shared_atomic: 4, returns: true}, store: 4]\n---\n"
        "{copy_to_host: 4096, pinned: true}\n---\n{host: 1 us}\n---\n"
        "{blocks: 1, threads: 32, shared_bytes: 17000, launches: 2, body: [fp32: 4000]}",
        "{blocks: 20000, threads: 64, body: [int: 1]}",
        "{blocks: 1, threads: 1024, body: [{int: 64, chains: 8}]}",
        "{blocks: 2000, threads: 1024, body: [int: 1]}",
        "{blocks: 4000, threads: 256, body: [load: 16, store: 16]}",
        "{blocks: 1000, threads: 256, body: [{load: 4, stride: 128}, {store: 4, stride: 128}]}",
        "{blocks: 300, threads: 256, body: [{atomic: 4, addresses: 1}, atomic: 4, {atomic: 4, "
        "stride: 128}]}",
        "{blocks: 1, threads: 32, body: [{repeat: 100, body: [{load: 4, footprint: 1024, "
        "dependent: true}]}]}",
    };
    /* For an L2 of 1 MiB. */
    static const char *const reuse_sketches[] = {
        "{blocks: 4000, threads: 256, body: [store: 16]}",
        "{blocks: 256, threads: 256, launches: 2, body: [load: 16]}\n---\n"
        "{copy_to_device: 64 KiB, array: a}\n---\n"
        "{blocks: 1, threads: 32, body: [{repeat: 100, body: [{load: 4, array: a, dependent: "
        "true}]}]}",
        "{blocks: 1, threads: 32, shared_bytes: 200000, body: [{repeat: 2000,"
        " body: [{load: 4, footprint: 100 KiB, dependent: true}]}]}",
    };
    probe_list probes = {};

    add_probe(state, &probes, build_all_pipes_trace(state), "h100", nullptr);
    add_probe(state, &probes, build_all_pipes_trace(state), "t4", nullptr);
    add_probe(state, &probes, (ws_trace *)BUILD_PIPELINE_TRACE(state, .trip_count = 4), "h100",
              nullptr);
    for (size_t i = 0; i < COUNT_OF(sketches); i++)
        add_probe(state, &probes, open_sketch(*state, sketches[i]), "h100", nullptr);
    for (size_t i = 0; i < COUNT_OF(reuse_sketches); i++)
        add_probe(state, &probes, open_sketch(*state, reuse_sketches[i]), "h100",
                  "l2.bytes=1048576");
    add_probe(state, &probes, build_float_atomics_trace(state), "h100", nullptr);
    add_probe(state, &probes, build_float_atomics_trace(state), "h100",
              "l1.write_bytes_per_cycle=0.1");
    add_probe(state, &probes, build_matmul_trace(state), "gtx280", nullptr);
    add_probe(state, &probes, build_matmul_trace(state), "h100", "l2.gbytes_per_s=10");
    add_probe(state, &probes,
              open_sketch(*state, "{blocks: 1, threads: 96, registers: 41, body: [int: 1]}"),
              "gtx280", nullptr);
    add_probe(state, &probes,
              open_sketch(*state, format_kernel_sketch(state, 256, 1024, "load: 16")), "h100",
              "chip.sms=8 topology.gpc_read_fraction=0.01");
    add_probe(state, &probes, open_input("reduce-3"), "h100", nullptr);
    add_probe(state, &probes, open_input("particles"), "h100", nullptr);
    add_probe(state, &probes, open_sketch(*state, format_kernel_sketch(state, 1, 32, "load: 4")),
              "h100", "dram.bytes=128");
    add_mma_probes(state, &probes);

    ws_trace *clusters = open_sketch(*state, format_kernel_sketch(state, 4096, 1024, "int: 64"));
    ((struct trace *)clusters)->launches->blocks_per_cluster = 8;
    add_probe(state, &probes, clusters, "h100", "chip.sms=200");
    return probes;
}

static bool value_changes_result(const struct parameter_probe *probe, size_t index,
                                 const char *value)
{
    ws_card *card = ws_card_copy(probe->card);
    const bool changes = ws_card_set(card, card_params[index].key, value, nullptr) &&
                         hash_result(probe->trace, card) != probe->result_hash;

    ws_card_free(card);
    return changes;
}

/* Tries each choice, or a few multiples of the value, or of 1 if that is 0. */
static bool parameter_changes_result(struct arena *arena, const struct parameter_probe *probe,
                                     size_t index)
{
    static const double factors[] = { 0.5, 4, 1.0 / 64, 64 };
    const struct param *param = &card_params[index];
    ws_parameter current;

    for (const char *const *choice = param->choices; choice && *choice; choice++)
        if (value_changes_result(probe, index, *choice))
            return true;
    assert_true(ws_card_parameter(probe->card, index, &current));
    for (size_t i = 0; i < COUNT_OF(factors) && !param->choices; i++) {
        const double old_value = strtod(current.value, nullptr);
        const double value =
            MIN(MAX((old_value ? old_value : 1) * factors[i], param->min), param->max);

        if (value_changes_result(
                probe, index,
                arena_printf(arena, "%.17g", param->type == PARAM_INT ? floor(value) : value)))
            return true;
    }
    return false;
}

static void every_parameter_except_those_of_partitions_changes_a_result(void **state)
{
    const probe_list probes = create_probes(state);
    const char *unused_keys = "";

    for (size_t index = 0; index < card_param_count; index++) {
        bool has_effect = false;

        VEC_FOR_EACH (probe, &probes)
            has_effect = has_effect || parameter_changes_result(*state, probe, index);
        if (!has_effect)
            unused_keys = arena_printf(*state, "%s %s", unused_keys, card_params[index].key);
    }
    VEC_FOR_EACH (probe, &probes) {
        ws_trace_free(probe->trace);
        ws_card_free(probe->card);
    }
    assert_string_equal(unused_keys, " chip.min_sms l1.streaming_bytes_in_flight");
}

static void sm_step_sets_the_sm_counts_that_fit_simulates(void **state)
{
    ws_trace *trace = open_sketch(*state, format_kernel_sketch(state, 4, 32, "fp32: 1"));

    /* The card has 4 SMs. */
    for (size_t step = 1; step <= 2; step++) {
        const char *overrides = arena_printf(*state, "chip.sm_step=%zu", step);
        ws_card *card = open_card(*state, (struct replay_options){ .overrides = overrides });
        ws_error err;
        ws_fit *fit =
            require_non_null(ws_fit_run(&(ws_question){ trace, .card = card },
                                        &(ws_fit_goal){ .within_pct = 10 }, nullptr, &err),
                             &err);

        assert_int_equal(fit->count, 4 / step);
        ws_fit_free(fit);
        ws_card_free(card);
    }
    ws_trace_free(trace);
}

/* Returns the kernel time of a streaming read on 32 SMs, beside a streaming write on the others. */
static double compute_split_kernel_us(void **state, const char *overrides)
{
    ws_trace *reader =
        open_sketch(*state, format_kernel_sketch(state, 65536, 256, "load: 16, load: 16"));
    ws_trace *writer = open_sketch(*state, format_kernel_sketch(state, 65536, 256, "store: 16"));
    ws_card *card = open_card(*state, (struct replay_options){ "h100", .overrides = overrides });
    ws_error err;
    ws_split *split = require_non_null(ws_split_run(&(ws_question){ reader, .card = card },
                                                    &(ws_question){ writer, .card = card },
                                                    (int64_t[]){ 32 }, 1, nullptr, &err),
                                       &err);
    const double kernel_us = split->points[0].sides[0].shared.kernel_us;

    ws_split_free(split);
    ws_card_free(card);
    ws_trace_free(writer);
    ws_trace_free(reader);
    return kernel_us;
}

static void bytes_in_flight_divide_dram_in_a_split(void **state)
{
    const double reader_us = compute_split_kernel_us(state, nullptr);

    assert_true(compute_split_kernel_us(state, "l1.streaming_bytes_in_flight=8192") >
                1.01 * reader_us);
    assert_true(compute_split_kernel_us(state, "l1.store_bytes_in_flight=8192") < 0.99 * reader_us);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_parameter_except_those_of_partitions_changes_a_result),
        ARENA_TEST(bytes_in_flight_divide_dram_in_a_split),
        ARENA_TEST(sm_step_sets_the_sm_counts_that_fit_simulates),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
