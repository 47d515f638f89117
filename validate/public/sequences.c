/* Scans, compaction and reductions. The published timers ran from the first launch to the end of
 * the last, so they include gaps and copies between launches, but not the upload or download. */
#include <inttypes.h>

#include "base/arithmetic.h"
#include "validate/public/study.h"

enum { MIN_LARGE_LOG2 = 21, MAX_LOG2 = 25 };

static constexpr double MIN_TIME_MS = 1e-9;
static constexpr double MAX_TIME_MS = 1e9;

/* Returns the launches after the upload of `element_count` integers, with the copies between them,
 * as a trace that borrows all other data from `full`; or NULL. The programs use one stream. */
static struct trace *extract_sequence(struct arena *arena, const struct trace *full,
                                      int64_t element_count)
{
    struct trace *sequence = arena_copy(arena, full, 1, sizeof *full);
    int64_t uploaded_bytes = 0;
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;

    for (uint32_t i = 0; i < full->node_count; i++) {
        if (full->nodes[i].kind == NODE_COPY_TO_DEVICE)
            uploaded_bytes = full->nodes[i].bytes;
        if (full->nodes[i].kind == NODE_LAUNCH &&
            uploaded_bytes == element_count * (int64_t)sizeof(int32_t)) {
            first = MIN(first, i);
            end = i + 1;
        }
    }
    if (end == 0)
        return nullptr;
    sequence->node_count = end - first;
    sequence->nodes =
        arena_copy(arena, full->nodes + first, sequence->node_count, sizeof *sequence->nodes);
    for (struct trace_node *node = sequence->nodes; node < sequence->nodes + sequence->node_count;
         node++) {
        node->host_wait_node_index = MAX(node->host_wait_node_index - (int32_t)first, NO_NODE);
        node->dependency_count = 0;
    }
    return sequence;
}

/* Sets the size, unit and simulated time of `point`, and adds it to `study`. */
static bool add_sequence(struct public_study *study, struct published_point point,
                         const char *trace, int64_t element_count, struct error *err)
{
    const struct card *card = study_get_card(study, point.card_name, err);
    const struct trace_cache_entry *full = card ? study_get_trace(study, trace, err) : nullptr;

    if (!full)
        return false;
    point.size = arena_printf(study->arena, "%" PRId64, element_count);
    point.unit = "ms";

    struct trace_cache_entry sequence = {
        .name = arena_printf(study->arena, "%s\n%s", trace, point.size),
        .trace = extract_sequence(study->arena, full->trace, element_count)
    };
    if (!sequence.trace)
        return error_set(err, "%s has no launches on %s integers", trace, point.size);
    sequence.profile = trace_profile_new(study->arena, sequence.trace);

    const struct simulation_result *result =
        study_simulate_trace(study, &sequence, (struct simulation_request){ .card = card }, err);
    if (!result)
        return false;
    point.simulated_value = result->timeline.total_ns / 1e6;
    VEC_PUSH(study->arena, &study->points, point);
    return true;
}

struct scan_row {
    int64_t log2_n;
    double times_ms[3];
};

/* The scan and compaction files have no card column. */
static const char SCAN_CARD[] = "Quadro K620";

static bool add_scans(struct public_study *study, void *context, struct error *err)
{
    /* The published Thrust times are of an older algorithm than the captured one, so they form a
     * separate group. */
    static const struct {
        const char *name, *group_name;
    } methods[] = { { "naive", "scans" }, { "efficient", "scans" }, { "thrust", "thrust scans" } };
    const struct scan_row *row = context;
    const bool is_large = row->log2_n >= MIN_LARGE_LOG2;
    const char *size = is_large ? arena_printf(study->arena, "%" PRId64, row->log2_n) : "small";

    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const struct published_point point = { .group_name =
                                                   is_large ? methods[i].group_name : "small scans",
                                               .card_name = SCAN_CARD,
                                               .kernel_name = methods[i].name,
                                               .measured_value = row->times_ms[i] };

        if (!add_sequence(study, point,
                          arena_printf(study->arena, "scan-%s-%s", methods[i].name, size),
                          INT64_C(1) << row->log2_n, err))
            return false;
    }
    return true;
}

bool study_add_scans(struct public_study *study, struct error *err)
{
    const struct param columns[] = {
        PARAM(struct scan_row, log2_n, 1, MAX_LOG2, nullptr),
        PARAM_KEYED("naive_ms", struct scan_row, times_ms[0], MIN_TIME_MS, MAX_TIME_MS, nullptr),
        PARAM_KEYED("efficient_ms", struct scan_row, times_ms[1], MIN_TIME_MS, MAX_TIME_MS,
                    nullptr),
        PARAM_KEYED("thrust_ms", struct scan_row, times_ms[2], MIN_TIME_MS, MAX_TIME_MS, nullptr),
        {},
    };

    return study_read_rows(study, "k620_scan.csv", columns, &(struct scan_row){}, add_scans, err);
}

static bool add_compaction(struct public_study *study, void *context, struct error *err)
{
    const struct scan_row *row = context;
    const struct published_point point = { .group_name = "compaction",
                                           .card_name = SCAN_CARD,
                                           .kernel_name = "efficient",
                                           .measured_value = row->times_ms[0] };

    return add_sequence(study, point,
                        arena_printf(study->arena, "compaction-%" PRId64, row->log2_n),
                        INT64_C(1) << row->log2_n, err);
}

bool study_add_compaction(struct public_study *study, struct error *err)
{
    const struct param columns[] = {
        PARAM(struct scan_row, log2_n, 1, MAX_LOG2, nullptr),
        PARAM_KEYED("efficient_ms_approx", struct scan_row, times_ms[0], MIN_TIME_MS, MAX_TIME_MS,
                    nullptr),
        {},
    };

    return study_read_rows(study, "k620_compaction_from_plot.csv", columns, &(struct scan_row){},
                           add_compaction, err);
}

struct reduction_row {
    const char *card_name;
    int64_t kernel_number, element_count;
    double time_ms;
};

static bool add_reduction(struct public_study *study, void *context, struct error *err)
{
    const struct reduction_row *row = context;
    const char *trace = arena_printf(study->arena, "reduce-%" PRId64, row->kernel_number);
    const struct published_point point = { .group_name = "reductions",
                                           .card_name = row->card_name,
                                           .kernel_name = trace,
                                           .measured_value = row->time_ms };

    return add_sequence(study, point, trace, row->element_count, err);
}

bool study_add_reductions(struct public_study *study, struct error *err)
{
    const struct param columns[] = {
        PARAM_KEYED("card", struct reduction_row, card_name, 1, 100, nullptr),
        PARAM_KEYED("kernel", struct reduction_row, kernel_number, 1, 7, nullptr),
        PARAM_KEYED("elements", struct reduction_row, element_count, 1, INT32_MAX, nullptr),
        PARAM(struct reduction_row, time_ms, MIN_TIME_MS, MAX_TIME_MS, nullptr),
        {},
    };

    return study_read_rows(study, "g80_reduction.csv", columns, &(struct reduction_row){},
                           add_reduction, err);
}
