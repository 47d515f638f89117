/* Tensor-core rates by data type, against the peaks on NVIDIA's data sheets. */
#include <math.h>

#include "base/arithmetic.h"
#include "sim/config/catalogue.h"
#include "tests/fixtures/mma.h"
#include "warpstep/explain.h"

static const struct instruction dfma = { .op = OP_FP64 };
static const struct instruction fp64 = WARP_MMA(FP64, FP64, 16, 8);
static const struct instruction tf32 = WARP_MMA(TF32, FP32, 16, 8);
static const struct instruction fp16 = WARP_MMA(FP16, FP32, 16, 16);
static const struct instruction fp16_accumulator = WARP_MMA(FP16, FP16, 16, 16);
static const struct instruction bf16 = WARP_MMA(BF16, FP32, 16, 16);
static const struct instruction fp8 = WARP_MMA(FP8, FP32, 16, 32);
static const struct instruction fp8_fp16_accumulator = WARP_MMA(FP8, FP16, 16, 32);
static const struct instruction fp6 = WARP_MMA(FP6, FP32, 16, 32);
static const struct instruction fp4 = WARP_MMA(FP4, FP32, 16, 64);
static const struct instruction int8 = WARP_MMA(INT8, INT32, 16, 32);
static const struct instruction int4 = WARP_MMA(INT4, INT32, 16, 64);
static const struct instruction binary = WARP_MMA(BINARY, INT32, 16, 256);
static const struct instruction sparse_fp16 = SPARSE_MMA(FP16, FP32, 32);
static const struct instruction sparse_int8 = SPARSE_MMA(INT8, INT32, 64);
static const struct instruction group_fp16 = GROUP_MMA(FP16, FP32, 16);
static const struct instruction group_tf32 = GROUP_MMA(TF32, FP32, 8);
static const struct instruction group_fp8 = GROUP_MMA(FP8, FP32, 32);
static const struct instruction group_int8 = GROUP_MMA(INT8, INT32, 32);
/* The migrated form of HMMA.16816 from a version 1 trace. */
static const struct instruction untyped = MMA(OP_TENSOR, UNKNOWN, UNKNOWN, 16, 1, 128, false);

struct loop_throughput {
    double teraops_per_s; /* 0 if the card rejects the instruction */
    ws_error error;
};

static struct loop_throughput replay_loop(void **state, const ws_card *card,
                                          const struct instruction *instruction)
{
    const ws_card_info info = ws_card_describe(card);
    const int block_count = 16 * info.sms;
    const double multiply_add_count = instruction_is_mma(instruction)
                                          ? (double)instruction->mma.m * instruction->mma.n *
                                                instruction->mma.k /
                                                (instruction->op == OP_TENSOR ? 1 : 4)
                                          : WARP_LANES;
    ws_trace *trace = create_loop_trace(state, block_count, *instruction);
    struct loop_throughput throughput = {};
    ws_result *result = ws_run(&(ws_question){ trace, .card = card }, &throughput.error);

    if (result)
        throughput.teraops_per_s = 2 * multiply_add_count * LOOP_INSTRUCTION_COUNT * block_count *
                                   LOOP_BLOCK_THREAD_COUNT / WARP_LANES / result->kernel_us / 1e6;
    ws_result_free(result);
    ws_trace_free(trace);
    return throughput;
}

static struct loop_throughput replay_loop_with_options(void **state, struct replay_options options,
                                                       const struct instruction *instruction)
{
    ws_card *card = open_card(*state, options);
    const struct loop_throughput throughput = replay_loop(state, card, instruction);

    ws_card_free(card);
    return throughput;
}

/* The launch's fixed cost takes up to 3% off, and a data sheet rounds by up to 3%. */
static void check_peak(void **state, const ws_card *card, const struct instruction *instruction,
                       double expected_teraops_per_s)
{
    const struct loop_throughput actual = replay_loop(state, card, instruction);

    if (fabs(actual.teraops_per_s / expected_teraops_per_s - 1) > 0.03)
        fail_msg("%s, operand type %d: %g T/s, expected %g. %s", ws_card_describe(card).name,
                 instruction->mma.operand_type, actual.teraops_per_s, expected_teraops_per_s,
                 actual.error.message);
}

static void each_type_reaches_its_data_sheet_peak(void **state)
{
    static const struct {
        const char *card_name;
        const struct instruction *instruction;
        double teraops_per_s;
    } peaks[] = {
        { "v100", &fp16, 125 },
        { "t4", &fp16, 65 },
        { "t4", &int8, 130 },
        { "t4", &int4, 260 },
        { "rtx2080ti", &fp16, 53.8 },
        { "rtx2080ti", &fp16_accumulator, 107.6 },
        { "a100", &fp64, 19.5 },
        { "a100", &tf32, 156 },
        { "a100", &bf16, 312 },
        { "a100", &sparse_fp16, 624 },
        { "a100", &int8, 624 },
        { "a100", &sparse_int8, 1248 },
        { "a100", &int4, 1248 },
        { "a100", &binary, 4992 },
        { "a100", &group_fp16, 312 },
        { "a40", &fp16, 149.7 },
        { "rtx3090", &fp16, 71 },
        { "rtx3090", &int8, 284 },
        { "l40", &int8, 362 },
        { "l40s", &fp64, 1.43 },
        { "l40s", &fp8, 733 },
        { "rtx4090", &fp64, 1.29 },
        { "rtx4090", &tf32, 82.6 },
        { "rtx4090", &bf16, 165.2 },
        { "rtx4090", &fp16_accumulator, 330.3 },
        { "rtx4090", &fp8, 330.3 },
        { "rtx4090", &fp8_fp16_accumulator, 660.6 },
        { "rtx4090", &int8, 660.6 },
        { "rtx4090", &int4, 1321.2 },
        { "rtx4090", &group_int8, 660.6 },
        { "rtx5090", &fp8, 419 },
        { "rtx5090", &int8, 838 },
        { "rtx5090", &fp4, 1676 },
        { "h100", &fp64, 67 },
        { "b200", &fp64, 37 },
    };

    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        ws_card *card = open_card(*state, (struct replay_options){ .card = peaks[i].card_name });

        check_peak(state, card, peaks[i].instruction, peaks[i].teraops_per_s);
        ws_card_free(card);
    }
}

/* The H100's data sheet gives these at 1830 MHz. */
static void warpgroups_reach_the_hopper_peaks_at_the_data_sheet_clock(void **state)
{
    ws_card *card = open_card(
        *state,
        (struct replay_options){
            "h100",
            .overrides = "sm.clock_mhz=1830 sm.warpgroup_clock_share=1 sm.warpgroup_droop=0" });

    check_peak(state, card, &group_tf32, 494.7);
    check_peak(state, card, &group_fp16, 989.4);
    check_peak(state, card, &group_fp8, 1978.9);
    check_peak(state, card, &group_int8, 1978.9);
    ws_card_free(card);
}

static void a_card_without_the_unit_names_the_type(void **state)
{
    static const struct {
        struct replay_options options;
        const struct instruction *instruction;
        const char *expected_message;
    } cases[] = {
        { { .card = "a100" }, &fp8, "needs FP8 tensor units" },
        { { .card = "a100" }, &group_fp8, "needs FP8 tensor units" },
        { { .card = "t4" }, &fp8, "needs FP8 tensor units" },
        { { .card = "t4" }, &tf32, "needs TF32 tensor units" },
        { { .card = "t4" }, &bf16, "needs BF16 tensor units" },
        { { .card = "t4" }, &sparse_fp16, "needs sparse tensor units" },
        { { .card = "v100" }, &tf32, "needs TF32 tensor units" },
        { { .card = "v100" }, &int8, "needs INT8 tensor units" },
        { { .card = "v100" }, &fp64, "needs FP64 tensor units" },
        { { .card = "h100" }, &int4, "needs INT4 tensor units" },
        { { .card = "h100" }, &fp4, "needs FP4 tensor units" },
        { { .card = "rtx4090" }, &fp6, "needs FP6" },
        { { .card = "gtx1650" }, &fp16, "needs FP16 tensor units" },
        { { .card = "p100" }, &fp64, "needs FP64 tensor units" },
        { { "a100", .overrides = "tensor.fp16_accumulator_ratio=0" },
          &fp16_accumulator,
          "FP16-accumulating" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            replay_loop_with_options(state, cases[i].options, cases[i].instruction).error.message,
            cases[i].expected_message);
}

static void tensor_lanes_scales_every_type_but_fp64(void **state)
{
    ws_card *card =
        open_card(*state, (struct replay_options){ "a100", .overrides = "tensor.lanes=512" });

    check_peak(state, card, &fp16, 312 / 2.0);
    check_peak(state, card, &int8, 624 / 2.0);
    check_peak(state, card, &fp64, 19.5);
    ws_card_free(card);

    /* 20 SMs x 512 lanes x 2 x 1733 MHz is 35.5 TFLOPS. */
    card = open_card(*state, (struct replay_options){ "gtx1080", .overrides = "tensor.lanes=512" });
    check_peak(state, card, &bf16, 35.5);
    ws_card_free(card);
}

static void an_fp64_mma_with_too_few_rows_is_padded(void **state)
{
    const struct instruction eight_rows = WARP_MMA(FP64, FP64, 8, 4);
    ws_card *card = open_card(*state, (struct replay_options){ .card = "h100" });

    check_peak(state, card, &eight_rows, 67 / 2.0);
    ws_card_free(card);

    card = open_card(*state, (struct replay_options){ .card = "a100" });
    check_peak(state, card, &eight_rows, 19.5);
    ws_card_free(card);
}

static void an_untyped_mma_runs_only_on_its_own_architecture(void **state)
{
    static const struct {
        struct replay_options options;
        bool is_supported;
    } cases[] = {
        { { .card = "a100" }, true },
        { { "a100-40gb", .overrides = "tensor.lanes=512" }, true },
        { { "a100", .overrides = "tensor.int8_ratio=4" }, false },
        { { .card = "a40" }, false },
        { { .card = "h100" }, false },
    };
    ws_trace *trace = create_loop_trace(state, 108, untyped);

    ((struct trace *)trace)->kernels->architecture = 80;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ws_card *card = open_card(*state, cases[i].options);
        ws_error err = {};
        ws_result *result = ws_run(&(ws_question){ trace, .card = card }, &err);

        assert_int_equal(result != nullptr, cases[i].is_supported);
        if (!result)
            assert_contains(err.message, "capture or import the program again");
        ws_result_free(result);
        ws_card_free(card);
    }
    /* 8 warps x 400 x 2048 multiply-adds take 6400 cycles on 1024 lanes: 4.54 us, plus 0.9. */
    assert_near(replay_trace(*state, trace, (struct replay_options){ .card = "a100" }).kernel_us,
                5.44, 0.1);
    ws_trace_free(trace);
}

static void explain_counts_every_operation_against_the_peak_of_its_type(void **state)
{
    ws_trace *trace = create_loop_trace(state, 132, group_fp8);
    ws_card *card = open_card(*state, (struct replay_options){ .card = "h100" });
    ws_error err;
    ws_explanation *explanation =
        require_non_null(ws_explain(&(ws_question){ trace, .card = card }, nullptr, &err), &err);

    /* Blocks x warpgroups x instructions x 2 m n k. */
    assert_near(explanation->whole.operations, 132.0 * 2 * 400 * 2 * 64 * 256 * 32, 1);
    /* SMs x 4096 lanes x 2 x 1.98 GHz x sm.warpgroup_clock_share. */
    assert_near(explanation->peak_goperations_per_s, 132 * 4096 * 2 * 1.98 * 0.904, 1);
    ws_explanation_free(explanation);
    ws_card_free(card);
    ws_trace_free(trace);
}

/* Multiply-adds per SM per cycle, from the card's parameters and not through the model. For an MMA
 * it is the faster of the card's two tensor units. */
static double get_peak_lanes(const struct card *card, const struct instruction *instruction)
{
    const struct mma_descriptor *mma = &instruction->mma;
    double peak_lanes = 0;

    switch (instruction->op) {
    case OP_FP32:
        return card->fp32.lanes;
    case OP_FP64:
        return card->fp64.lanes;
    case OP_FP16:
        return card->fp16.lanes > 0 ? card->fp16.lanes : card->fp32.lanes / 2;
    case OP_INT:
        return card->integer.lanes;
    case OP_INT_MUL:
        return card->int_mul.lanes;
    default:
        break;
    }
    if (mma->operand_type == MMA_TYPE_FP64)
        return card->fp64.lanes * card->fp64_mma.ratio;
    for (int i = 0; i < 2; i++) {
        const struct tensor_config *unit = i ? &card->warpgroup : &card->tensor;
        const double ratios[MMA_TYPE_COUNT] = {
            [MMA_TYPE_FP16] = 1,
            [MMA_TYPE_BF16] = unit->bf16_ratio,
            [MMA_TYPE_TF32] = unit->tf32_ratio,
            [MMA_TYPE_FP8] = unit->fp8_ratio,
            [MMA_TYPE_FP6] = unit->fp6_ratio,
            [MMA_TYPE_FP4] = unit->fp4_ratio,
            [MMA_TYPE_INT8] = unit->int8_ratio,
            [MMA_TYPE_INT4] = unit->int4_ratio,
            [MMA_TYPE_BINARY] = unit->binary_ratio,
        };

        peak_lanes = fmax(
            peak_lanes,
            unit->lanes * ratios[mma->operand_type] * (mma->is_sparse ? unit->sparse_ratio : 1) *
                (mma->accumulator_type == MMA_TYPE_FP16 ? unit->fp16_accumulator_ratio : 1));
    }
    return peak_lanes;
}

static void no_card_exceeds_its_peak_for_any_type(void **state)
{
    const struct instruction instructions[] = {
        { .op = OP_FP32 },
        { .op = OP_FP64 },
        { .op = OP_FP16 },
        { .op = OP_INT },
        { .op = OP_INT_MUL, .amount = 1 },
        WARP_MMA(FP64, FP64, 8, 4),
        fp64,
        tf32,
        fp16,
        fp16_accumulator,
        bf16,
        fp8,
        fp8_fp16_accumulator,
        fp6,
        fp4,
        int8,
        int4,
        binary,
        sparse_fp16,
        sparse_int8,
        group_fp16,
        group_tf32,
        group_fp8,
        group_int8,
    };
    name_list names = {};
    struct error err;

    assert_true(catalogue_list_cards(*state, &names, &err));
    assert_true(catalogue_list_architectures(*state, &names, &err));
    VEC_FOR_EACH (name, &names) {
        ws_card *handle = open_card(*state, (struct replay_options){ .card = *name });
        const struct card *card = (const struct card *)handle;

        for (size_t i = 0; i < COUNT_OF(instructions); i++) {
            const double peak_teraops_per_s = 2 * get_peak_lanes(card, &instructions[i]) *
                                              (double)card->chip.sms * card->sm.clock_mhz / 1e6;
            const struct loop_throughput actual = replay_loop(state, handle, &instructions[i]);

            if (actual.teraops_per_s > peak_teraops_per_s)
                fail_msg("%s, instruction %zu: %g T/s is above the peak of %g", *name, i,
                         actual.teraops_per_s, peak_teraops_per_s);
            if (actual.teraops_per_s == 0)
                assert_contains(actual.error.message, "units, and the card has none");
        }
        ws_card_free(handle);
    }
}

static void a_device_outside_the_catalogue_has_its_product_lines_rates(void **state)
{
    /* Every device has 50 SMs at 1000 MHz, so 10 lanes give 1 T/s. 0 is a refusal. */
    static const struct {
        const char *name;
        int32_t architecture;
        const struct instruction *instruction;
        double lane_count;
    } cases[] = {
        { "NVIDIA GeForce RTX 2070 SUPER", 75, &fp16, 256 },
        { "NVIDIA TITAN RTX", 75, &fp16, 512 },
        { "NVIDIA GeForce GTX 1660 Ti", 75, &fp16, 0 },
        { "NVIDIA T1000 8GB", 75, &fp16, 0 },
        { "Quadro T2000", 75, &fp16, 0 },
        { "NVIDIA GeForce RTX 3050 Laptop GPU", 86, &tf32, 128 },
        { "NVIDIA RTX A4000", 86, &tf32, 256 },
        { "NVIDIA A10G", 86, &int8, 512 },
        { "Orin", 87, &int8, 2048 },
        { "NVIDIA GeForce RTX 4070", 89, &bf16, 256 },
        { "NVIDIA GeForce RTX 4070", 89, &int8, 1024 },
        { "NVIDIA GeForce RTX 4070", 89, &fp64, 2 },
        { "NVIDIA RTX 6000 Ada Generation", 89, &bf16, 512 },
        { "NVIDIA L20", 89, &fp8, 512 },
        { "NVIDIA H100 NVL", 90, &fp64, 128 },
        { "NVIDIA H200 NVL", 90, &fp64, 128 },
        { "NVIDIA H800", 90, &fp64, 2 },
        { "NVIDIA H20", 90, &fp64, 2 },
        { "NVIDIA GB200", 100, &fp64, 64 },
        { "NVIDIA B300 SXM6 AC", 103, &fp64, 2 },
        { "NVIDIA B300 SXM6 AC", 103, &dfma, 2 },
        { "NVIDIA Thor", 110, &fp64, 2 },
        { "NVIDIA GeForce RTX 5070", 120, &fp16, 256 },
        { "NVIDIA GeForce RTX 5070", 120, &fp4, 2048 },
        { "NVIDIA RTX PRO 6000 Blackwell Workstation Edition", 120, &fp16, 512 },
        { "NVIDIA GB10", 121, &fp4, 2048 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct device_properties device = { cases[i].name, cases[i].architecture, 50, 50,
                                                  .clock_khz = 1000000 };
        struct error err;
        struct card *card = card_open_for_device(&device, &err);

        assert_non_null(card);
        if (cases[i].lane_count > 0)
            check_peak(state, (ws_card *)card, cases[i].instruction, cases[i].lane_count / 10);
        else
            assert_true(card->tensor.lanes == 0);
        card_free(card);
    }
}

/* As `calibrate` of version 0.1.0 wrote it, with tensor.lanes and no ratios. */
static void a_card_file_without_ratios_gets_those_of_its_device(void **state)
{
    const char *path =
        write_temp_file(*state, "card.yaml",
                        "extends: sm_89\ndevices: [NVIDIA GeForce RTX 4070]\nchip.sms: 50\n"
                        "sm.clock_mhz: 1000\ntensor.lanes: [250, \"measured: HMMA\"]\n");
    ws_card *card = open_card(*state, (struct replay_options){ .card = path });

    check_peak(state, card, &fp16, 25);
    check_peak(state, card, &int8, 100);
    ws_card_free(card);
}

static void a_card_file_that_extends_none_gets_its_architectures_ratios(void **state)
{
    ws_card *original = open_card(*state, (struct replay_options){ .card = "a100" });
    const char *text = "";
    ws_parameter parameter;

    for (size_t i = 0; ws_card_parameter(original, i, &parameter); i++)
        if (!strstr(parameter.key, "_ratio") && !strstr(parameter.key, "_rows"))
            text = arena_printf(*state, "%s%s: %s\n", text, parameter.key, parameter.value);

    ws_card *card = open_card(
        *state, (struct replay_options){ .card = write_temp_file(*state, "a.yaml", text) });
    check_peak(state, card, &tf32, 156);
    check_peak(state, card, &fp64, 19.5);
    ws_card_free(card);
    ws_card_free(original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_type_reaches_its_data_sheet_peak),
        ARENA_TEST(warpgroups_reach_the_hopper_peaks_at_the_data_sheet_clock),
        ARENA_TEST(a_card_without_the_unit_names_the_type),
        ARENA_TEST(tensor_lanes_scales_every_type_but_fp64),
        ARENA_TEST(an_fp64_mma_with_too_few_rows_is_padded),
        ARENA_TEST(an_untyped_mma_runs_only_on_its_own_architecture),
        ARENA_TEST(explain_counts_every_operation_against_the_peak_of_its_type),
        ARENA_TEST(no_card_exceeds_its_peak_for_any_type),
        ARENA_TEST(a_device_outside_the_catalogue_has_its_product_lines_rates),
        ARENA_TEST(a_card_file_without_ratios_gets_those_of_its_device),
        ARENA_TEST(a_card_file_that_extends_none_gets_its_architectures_ratios),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
