/* STREAM bandwidth against resident threads per SM. The published programs limited the blocks per
 * SM with unused shared memory; the simulation sets limits.blocks. The published arrays were 8 to
 * 32 times as long as the captured ones, so the time of an empty kernel is subtracted. */
#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "sim/config/catalogue.h"
#include "validate/public/study.h"

enum { KERNEL_COUNT = 6, TRIAD_COLUMN = 3, FIRST_YEAR_OF_FOUR_ARRAYS = 2025 };

struct stream_kernel {
    const char *name, *trace_name;
    double bytes_per_thread; /* as the published bandwidth counts them */
};

/* One entry per bandwidth column, then the older triad with three arrays. */
static const struct stream_kernel stream_kernels[KERNEL_COUNT + 1] = {
    { "stream_init", "block-sizes-simple", 8 },
    { "stream_read", "block-sizes-simple", 8 },
    { "stream_scale", "block-sizes-simple", 16 },
    { "stream_triad4", "block-sizes-triads", 32 },
    { "stream_stencil3", "block-sizes-stencils", 16 },
    { "stream_stencil5", "block-sizes-stencils", 16 },
    { "stream_triad3", "block-sizes-triads", 24 },
};

struct stream_row {
    const char *card, *blocks_per_sm; /* blocks_per_sm may be empty */
    int64_t variant, threads_per_sm;
    double gbytes_per_s[KERNEL_COUNT];
};

static bool add_stream_point(struct public_study *study, const struct stream_row *row,
                             const struct card *card, int column, struct error *err)
{
    const struct stream_kernel *stream =
        &stream_kernels[column == TRIAD_COLUMN && row->variant < FIRST_YEAR_OF_FOUR_ARRAYS
                            ? KERNEL_COUNT
                            : column];
    const struct trace_cache_entry *trace_entry = study_get_trace(study, stream->trace_name, err);
    const struct simulation_request request = { .card = card, .kernel_pattern = stream->name };
    const struct simulation_result *result =
        trace_entry ? study_simulate_trace(study, trace_entry, request, err) : nullptr;

    if (!result)
        return false;
    VEC_FOR_EACH (launch_result, &result->launches) {
        const int64_t thread_count = launch_get_threads_per_block(
            &trace_entry->trace->launches[launch_result->launch_index]);

        if (thread_count * card->limits.blocks != row->threads_per_sm)
            continue;
        VEC_PUSH(
            study->arena, &study->points,
            (struct published_point){
                .group_name = "occupancy",
                .card_name = row->card,
                .kernel_name = stream->name,
                .size = arena_printf(study->arena, "%" PRId64 " of %" PRId64, card->limits.blocks,
                                     thread_count),
                .unit = "GB/s",
                .measured_value = row->gbytes_per_s[column],
                .simulated_value = stream->bytes_per_thread *
                                   (double)(launch_result->block_count * thread_count) /
                                   (launch_result->duration_ns - card->dispatch.empty_kernel_ns) });
        return true;
    }
    return error_set(err, "%s has no %s of which %" PRId64 " blocks make %" PRId64 " threads",
                     trace_entry->name, stream->name, card->limits.blocks, row->threads_per_sm);
}

static bool add_stream_points(struct public_study *study, void *context, struct error *err)
{
    /* If a row has no blocks_per_sm, assume the value that most other rows have. */
    enum { MIN_THREADS_FOR_TWO_BLOCKS = 128 };
    const struct stream_row *row = context;
    const char *assumed = row->threads_per_sm < MIN_THREADS_FOR_TWO_BLOCKS ? "1" : "2";
    const char *blocks_per_sm = *row->blocks_per_sm ? row->blocks_per_sm : assumed;
    const struct card *base_card = study_get_card(study, row->card, err);

    if (!base_card)
        return false;

    struct card *card = card_copy(base_card);
    bool ok = card_set(card, "limits.blocks", blocks_per_sm, err);
    card->title = arena_printf(study->arena, "%s with %s blocks", row->card, blocks_per_sm);
    for (int column = 0; ok && column < KERNEL_COUNT; column++)
        ok = add_stream_point(study, row, card, column, err);
    card_free(card);
    return ok;
}

#define BANDWIDTH(name, column)                                                                    \
    PARAM_KEYED(name, struct stream_row, gbytes_per_s[column], 1e-3, 1e6, nullptr)

bool study_add_occupancy(struct public_study *study, struct error *err)
{
    static const struct param columns[] = {
        PARAM(struct stream_row, card, 1, 100, nullptr),
        PARAM(struct stream_row, variant, 2000, 3000, nullptr),
        PARAM(struct stream_row, blocks_per_sm, 0, 100, nullptr),
        PARAM(struct stream_row, threads_per_sm, 1, 4096, nullptr),
        BANDWIDTH("init_gbs", 0),
        BANDWIDTH("read_gbs", 1),
        BANDWIDTH("scale_gbs", 2),
        BANDWIDTH("triad_gbs", TRIAD_COLUMN),
        BANDWIDTH("stencil3_gbs", 4),
        BANDWIDTH("stencil5_gbs", 5),
        {},
    };

    return study_read_rows(study, "stream_vs_occupancy.csv", columns, &(struct stream_row){},
                           add_stream_points, err);
}
