/* Six textbook kernels on seven GeForce cards. The compared time is the period of back-to-back
 * launches:
 *
 *     period = max(kernel time + launch gap, host launch period)
 *
 * Each machine's host launch period is taken from its row for adding 2 x 2 matrices, and that row
 * is not compared. */
#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"
#include "validate/public/study.h"

/* As in validate/workloads/classroom/textbook.cu. */
enum { MIN_MATRIX_SIZE = 2, MAX_SMALL_MATRIX_SIZE = 1024, ELEMENT_BYTES = 4 };

struct geforce_row {
    const char *card_name, *kernel_name, *block_shape;
    int64_t problem_size;
    double batch_us;
};

/* Returns the case's last launch, which is the warm one if there are two. A case clears its output
 * and then flushes L2; only the cleared size distinguishes cases with one block. */
static const struct launch_result *find_case(const struct trace *trace,
                                             const struct simulation_result *result,
                                             const char *kernel, int64_t thread_count,
                                             int64_t output_count)
{
    const struct launch_result *found = nullptr;
    size_t launch_index = 0;
    int64_t cleared_bytes = 0;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (trace->nodes[i].kind != NODE_LAUNCH) {
            cleared_bytes = i > 0 ? trace->nodes[i - 1].bytes : 0;
            continue;
        }

        const struct launch *launch = &trace->launches[trace->nodes[i].launch_index];
        if (strstr(trace->kernels[launch->kernel_index].name, kernel) &&
            launch_get_threads_per_block(launch) == thread_count &&
            cleared_bytes == output_count * ELEMENT_BYTES)
            found = &result->launches.items[launch_index];
        launch_index++;
    }
    return found;
}

static const struct launch_result *simulate_case(struct public_study *study,
                                                 const struct geforce_row *row,
                                                 const struct card *card, struct error *err)
{
    struct arena *arena = study->arena;
    const char *family =
        arena_printf(arena, "%.*s", (int)strcspn(row->kernel_name, "_"), row->kernel_name);
    const bool is_square = strchr(row->block_shape, 'x') != nullptr;
    const bool is_gemm = strcmp(family, "matmul") == 0;
    struct simulation_request request = { .card = card };
    double width;

    if (!text_parse_number(
            arena_printf(arena, "%.*s", (int)strcspn(row->block_shape, "x"), row->block_shape),
            &width) ||
        width < 1 || width > 1024) {
        error_set(err, "block is '%s'; expected a shape such as 512 or 16x16", row->block_shape);
        return nullptr;
    }

    const int64_t side = (int64_t)width;
    /* Large GEMMs were captured with only a few rows of blocks, so resize to the full grid. */
    if (is_gemm) {
        request.kernel_pattern = arena_printf(arena, "%s<%" PRId64 ", %" PRId64 ">",
                                              row->kernel_name, row->problem_size, side);
        request.block_count =
            divide_round_up(row->problem_size, side) * divide_round_up(row->problem_size, side);
    }

    const struct trace_cache_entry *trace_entry =
        study_get_trace(study,
                        arena_printf(arena, "textbook-%s",
                                     row->problem_size <= MAX_SMALL_MATRIX_SIZE ? "small" : family),
                        err);
    const struct simulation_result *result =
        trace_entry ? study_simulate_trace(study, trace_entry, request, err) : nullptr;
    if (!result)
        return nullptr;
    if (is_gemm)
        return &result->launches.items[result->launches.count - 1];

    const struct launch_result *found =
        find_case(trace_entry->trace, result, row->kernel_name, is_square ? side * side : side,
                  is_square ? row->problem_size * row->problem_size : row->problem_size);
    if (!found)
        error_set(err, "%s has no %s on %" PRId64 " rows in blocks of %s", trace_entry->name,
                  row->kernel_name, row->problem_size, row->block_shape);
    return found;
}

static bool is_period_row(const struct public_study *study, const struct geforce_row *row)
{
    return !study->uses_catalogue_values && row->problem_size == MIN_MATRIX_SIZE &&
           strcmp(row->kernel_name, "add2d_coalesced") == 0;
}

static bool add_period(struct public_study *study, void *context,
                       [[maybe_unused]] struct error *err)
{
    const struct geforce_row *row = context;

    if (is_period_row(study, row))
        VEC_PUSH(study->arena, &study->launch_periods,
                 (struct launch_period){ row->card_name, 1000 * row->batch_us });
    return true;
}

static double get_host_period_ns(const struct public_study *study, const char *published_name,
                                 const struct card *card)
{
    VEC_FOR_EACH (period, &study->launch_periods)
        if (strcmp(period->card_name, published_name) == 0)
            return period->period_ns;
    return card->host.launch_call_ns;
}

static bool add_timing(struct public_study *study, void *context, struct error *err)
{
    const struct geforce_row *row = context;

    if (is_period_row(study, row))
        return true;

    const struct card *card = study_get_card(study, row->card_name, err);
    const struct launch_result *launch_result =
        card ? simulate_case(study, row, card, err) : nullptr;

    if (!launch_result)
        return false;

    const double period_ns = MAX(launch_result->duration_ns + card->dispatch.gap_ns,
                                 get_host_period_ns(study, row->card_name, card));
    VEC_PUSH(study->arena, &study->points,
             (struct published_point){ .group_name = "geforce",
                                       .card_name = row->card_name,
                                       .kernel_name = row->kernel_name,
                                       .size = arena_printf(study->arena, "%" PRId64 " by %s",
                                                            row->problem_size, row->block_shape),
                                       .unit = "us",
                                       .measured_value = row->batch_us,
                                       .simulated_value = period_ns / 1000 });
    return true;
}

bool study_add_geforce(struct public_study *study, struct error *err)
{
    static const struct param columns[] = {
        PARAM_KEYED("card", struct geforce_row, card_name, 1, 100, nullptr),
        PARAM_KEYED("kernel", struct geforce_row, kernel_name, 1, 100, nullptr),
        PARAM_KEYED("block", struct geforce_row, block_shape, 1, 100, nullptr),
        PARAM_KEYED("n", struct geforce_row, problem_size, 1, 32768, nullptr),
        PARAM(struct geforce_row, batch_us, 1e-3, 1e12, nullptr),
        {},
    };

    static const char file[] = "same_kernel_seven_geforce.csv";
    struct geforce_row row = {};

    return study_read_rows(study, file, columns, &row, add_period, err) &&
           study_read_rows(study, file, columns, &row, add_timing, err);
}
