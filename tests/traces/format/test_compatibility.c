/* Files of warpstep 0.1.0 still open with the same contents. That version wrote the traces, the
 * database, its export and calibrated.yaml; the times and card values in the last three are test
 * values. */
#include <string.h>

#include "base/os/file.h"
#include "sim/config/catalogue.h"
#include "tests/fixtures/import.h"
#include "validate/measure/database.h"
#include "validate/measure/measurements.h"

#define FIXTURE(name) "tests/version_0_1_0/" name

static void assert_timings(struct arena *arena, const char *path)
{
    struct timing_set timings = { .arena = arena };
    struct error err;

    assert_true(timings_read(&timings, path, &err));
    assert_int_equal(timings.rows.count, 3);

    const struct timing_record *imported = &timings.rows.items[0];
    assert_true(timing_is_imported(imported));
    assert_string_equal(imported->card_name, "t4");
    assert_int_equal(imported->block_count, 16);
    assert_string_equal(imported->kernel_ns, "10000 12000");

    const struct timing_record *measured = &timings.rows.items[2];
    assert_string_equal(measured->workload_name, "measured");
    assert_int_equal(measured->observed_sm_count, 8);
    assert_int_equal(measured->clock_khz, 1250000);
    assert_int_equal(measured->shape_hash_sum, hash_launch_shape(128, 256));
    assert_int_equal(measured->name_hash_sum, hash_kernel_name("scale(float*)"));
    assert_string_equal(measured->kernel_ns, "1000 2000");
    assert_string_equal(measured->total_ns, "1500 2500");
}

static void a_database_opens_and_accepts_new_runs(void **state)
{
    const char *path = get_temp_path(*state, "times.db");
    const struct measurement run = { "imported",
                                     "t4",
                                     .size = 16,
                                     .repeat_number = 1,
                                     .command = IMPORTED_MARKER,
                                     .timer = IMPORTED_MARKER,
                                     .kernel_ns = 1 };
    struct error err;
    size_t byte_count;
    size_t replaced_count;
    const char *bytes = file_read(*state, FIXTURE("times.db"), 1 << 20, &byte_count, &err);

    assert_true(file_replace(path, bytes, byte_count, &err));
    assert_timings(*state, path);
    assert_timings(*state, FIXTURE("times.csv"));

    struct measurement_database *store = database_open(path, &err);
    assert_true(database_replace_runs(store, &run, 1, true, &replaced_count, &err));
    assert_int_equal(replaced_count, 2);
    database_close(store);
}

static struct card *open_card(const char *path)
{
    struct error err;
    struct card *card = card_open(path, &err);

    if (!card)
        fail_msg("%s", err.message);
    return card;
}

static void card_files_open(void **)
{
    struct card *card = open_card(FIXTURE("calibrated.yaml"));

    assert_true(card_matches_device(
        card, &(struct device_properties){ .name = "Test GPU", .sm_count = 100 }));
    assert_near(card->sm.clock_mhz, 1250, 0);
    assert_near(card->dram.latency_ns, 312.125, 0);
    assert_int_equal(card->l2.bytes, 40 << 20);
    card_free(card);

    card = open_card(FIXTURE("card.yaml"));
    assert_int_equal(card->chip.sms, 54);
    assert_near(card->tensor.lanes, 512, 0);
    assert_near(card->dram.gbytes_per_s, 777.5, 0);
    card_free(card);
}

static void a_sketch_opens(void **)
{
    struct trace *trace = open_trace(FIXTURE("sketch.yaml"));

    assert_int_equal(trace->node_count, 4);
    assert_int_equal(trace->nodes[0].bytes, 1024 + 128);
    assert_int_equal(trace->nodes[3].host_ns, 1250000);
    assert_int_equal(trace->launches[0].shared_bytes, 1500);
    /* 2 launches x 8 blocks x 2 warps x (1 + 1,000 x 2 + 1) */
    assert_int_equal(count_warp_instructions(trace), 64064);
    trace_free(trace);
}

/* The file's tables end before the columns that version 1 gained later, and it has no ranges
 * table. */
static void a_trace_with_short_rows_is_migrated(void **)
{
    struct trace *trace = open_trace(FIXTURE("two-streams.wst"));
    uint32_t streams[3];
    size_t launch_count = 0;

    assert_int_equal(trace->device->sm_count, 132);
    assert_false(trace->device->is_warmed_up);
    assert_true(!trace->range_count && !trace->stream_count && !trace->peak_allocated_bytes);
    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        assert_true(!node->range_number && !node->priority && !node->host_thread_index &&
                    !node->is_programmatic);
        if (node->kind != NODE_LAUNCH)
            continue;

        const struct launch *launch = &trace->launches[node->launch_index];
        assert_int_equal(launch_get_block_count(launch), 24576 / 256);
        assert_true(!launch->blocks_per_cluster && !launch->persistent_loop.sm_count &&
                    !launch->is_timing_only);
        streams[launch_count++ % 3] = node->stream_index;
    }
    assert_true(launch_count == 3 && streams[0] != streams[1] && streams[0] == streams[2]);
    trace_free(trace);
}

/* Asserts that only tensor instructions have an MMA, each with `row_count` rows and
 * `multiply_add_count` multiply-adds. */
static void assert_mma_size(const char *path, int row_count, int multiply_add_count)
{
    struct trace *trace = open_trace(path);
    size_t mma_count = 0;

    for (uint32_t i = 0; i < trace->kernels[0].instruction_count; i++) {
        const struct instruction *instruction = &trace->kernels[0].code[i];
        const struct mma_descriptor mma = instruction->mma;
        const bool is_tensor =
            instruction->op == OP_TENSOR || instruction_is_warpgroup_mma(instruction);

        assert_int_equal(mma.m, is_tensor ? row_count : 0);
        assert_int_equal(mma.m * mma.n * mma.k, is_tensor ? multiply_add_count : 0);
        assert_int_equal(mma.operand_type, MMA_TYPE_UNKNOWN);
        assert_false(mma.is_sparse);
        mma_count += is_tensor;
    }
    assert_true(mma_count > 0);
    trace_free(trace);
}

static void tensor_instructions_are_migrated(void **)
{
    /* HMMA.16816, and the m64n128k16 wgmma that covers a 256 x 128 tile. */
    assert_mma_size(FIXTURE("matmul-wmma.wst"), 16, 16 * 8 * 16);
    assert_mma_size(FIXTURE("square-bf16.wst"), 64, 64 * 128 * 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_database_opens_and_accepts_new_runs),
        ARENA_TEST(card_files_open),
        ARENA_TEST(a_sketch_opens),
        ARENA_TEST(a_trace_with_short_rows_is_migrated),
        ARENA_TEST(tensor_instructions_are_migrated),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
