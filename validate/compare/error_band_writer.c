#include "validate/compare/error_band_writer.h"

#include <math.h>
#include <string.h>

#include "analysis/error_bands.h"
#include "base/arithmetic.h"
#include "base/csv/csv_records.h"
#include "sim/config/parameter_table.h"
#include "validate/compare/error_summary.h"
#include "validate/measure/reference_workloads.h"

/* The points that define the band of each enum band_request_kind. */
static const struct {
    enum point_category category;
    enum prediction_method method;
} point_filters[] = {
    [BAND_FEWER_SMS] = { CATEGORY_FEWER_SMS, METHOD_ANCHORED },
    [BAND_MORE_SMS] = { CATEGORY_MORE_SMS, METHOD_ANCHORED },
    [BAND_OTHER_CARD] = { CATEGORY_CARD, METHOD_ANCHORED },
    [BAND_BLIND] = { CATEGORY_BLIND, METHOD_BLIND },
    [BAND_SPLIT] = { CATEGORY_SPLIT, METHOD_ANCHORED },
    [BAND_SPLIT_BLIND] = { CATEGORY_SPLIT, METHOD_BLIND },
};

/* The SM count of the point's extra anchor; 0 if `method` uses none, or the trace has several. */
static int64_t get_anchor_sm_count(const struct comparison_point *point,
                                   enum prediction_method method)
{
    const struct anchor_sm_counts anchors = trace_list_anchor_sm_counts(point->target->trace);

    return method == METHOD_EXTRA_ANCHORS && anchors.count == 1 ? anchors.values[0] : 0;
}

static bool is_same_band(const struct comparison_point *a, const struct comparison_point *b,
                         enum prediction_method method)
{
    return get_anchor_sm_count(a, method) == get_anchor_sm_count(b, method) &&
           strcmp(a->card->name, b->card->name) == 0 &&
           strcmp(a->target->trace->device->name, b->target->trace->device->name) == 0;
}

static void extend_sm_range(struct error_band *band, int64_t sm_count)
{
    band->min_sm_count = MIN(band->min_sm_count, sm_count);
    band->max_sm_count = MAX(band->max_sm_count, sm_count);
}

/* Completes `band` from the points with the same captured device, card and extra anchor as
 * points[first], and sets those entries of `points` to NULL. */
static struct error_band summarize_points(struct arena *arena, struct error_band band,
                                          enum prediction_method method,
                                          const struct comparison_point **points, size_t first,
                                          size_t point_count)
{
    const struct comparison_point *first_point = points[first];
    double_list errors = {};

    band.captured_device = first_point->target->trace->device->name;
    band.card_name = first_point->card->name;
    band.anchor_sm_count = get_anchor_sm_count(first_point, method);
    band.min_captured_sm_count = band.min_sm_count = CARD_MAX_SMS;
    for (size_t i = first; i < point_count; i++) {
        if (!points[i] || !is_same_band(points[i], first_point, method))
            continue;

        const int64_t captured_sm_count = points[i]->target->trace->device->granted_sm_count;
        VEC_PUSH(arena, &errors, fabs(comparison_point_get_error_pct(points[i], method)));
        band.min_captured_sm_count = MIN(band.min_captured_sm_count, captured_sm_count);
        extend_sm_range(&band, points[i]->timing->observed_sm_count);
        /* SM counts between the anchor and the nearest measured point are interpolations, so the
         * band covers them. */
        if (band.request_kind == BAND_FEWER_SMS || band.request_kind == BAND_MORE_SMS)
            extend_sm_range(&band, captured_sm_count);
        points[i] = nullptr;
    }
    band.error_pct = ceil(statistics_summarize(errors.items, errors.count).p95 * 10) / 10;
    return band;
}

/* Adds a copy of `band` for each pair of captured device and card. A capture does not record
 * whether a library would select other launches, so points of every launch_match count. */
static void add_band_rows(struct arena *arena, const struct comparison *comparison,
                          struct error_band band, enum prediction_method method,
                          struct error_band_table *bands)
{
    const char *set = band.workload_family == BAND_FAMILY_CUDA ? SET_CHECK : SET_FRAMEWORKS_CHECK;
    VEC(const struct comparison_point *) points = {};

    VEC_FOR_EACH (point, &comparison->points)
        if (error_summary_includes_point(point, point_filters[band.request_kind].category,
                                         method) &&
            (method != METHOD_EXTRA_ANCHORS || get_anchor_sm_count(point, method)) &&
            reference_is_in_set(point->target->set_name, set))
            VEC_PUSH(arena, &points, point);
    for (size_t i = 0; i < points.count; i++) {
        if (!points.items[i])
            continue;

        const struct error_band row =
            summarize_points(arena, band, method, points.items, i, points.count);
        VEC_PUSH(arena, &bands->rows, row);
    }
}

bool error_bands_write(const struct comparison *comparison, const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    struct error_band_table bands = {};

    for (int64_t family = 0; family < BAND_FAMILY_COUNT; family++)
        for (int64_t request_kind = 0; request_kind < BAND_REQUEST_KIND_COUNT; request_kind++) {
            const struct error_band band = { .workload_family = family,
                                             .request_kind = request_kind };
            const enum prediction_method method = point_filters[request_kind].method;

            add_band_rows(arena, comparison, band, method, &bands);
            if (method == METHOD_ANCHORED)
                add_band_rows(arena, comparison, band, METHOD_EXTRA_ANCHORS, &bands);
        }

    const bool ok =
        bands.rows.count > 0 && bands.rows.items[0].workload_family == BAND_FAMILY_CUDA
            ? csv_records_write(path, error_band_columns, ERROR_BAND_REQUIRED_COLUMNS,
                                bands.rows.items, bands.rows.count, sizeof(struct error_band), err)
            : error_set(err, "error bands come from the check set, which was not validated");
    arena_free(arena);
    return ok;
}
