#include "analysis/error_bands.h"

#include <math.h>
#include <string.h>

#include "analysis/config_scaling.h"
#include "base/csv/csv_records.h"
#include "base/os/data_directory.h"
#include "sim/config/catalogue.h"

static const char *const family_names[] = { "cuda", "frameworks", nullptr };
static const char *const request_kind_names[] = { "fewer-sms", "more-sms",    "other-card", "blind",
                                                  "split",     "split-blind", nullptr };

const struct param error_band_columns[] = {
    PARAM_KEYED_ONE_OF("programs", struct error_band, workload_family, family_names,
                       "the check set that the points are from"),
    PARAM_KEYED_ONE_OF("question", struct error_band, request_kind, request_kind_names,
                       "how the points differ from the capture"),
    PARAM(struct error_band, captured_device, 1, 256,
          "the device that the traces were captured on"),
    PARAM_KEYED("min_captured_sms", struct error_band, min_captured_sm_count, 1, CARD_MAX_SMS,
                "the smallest SM count of a capture"),
    PARAM_KEYED("card", struct error_band, card_name, 1, 256,
                "the card that the predictions were for"),
    PARAM_KEYED("min_sms", struct error_band, min_sm_count, 1, CARD_MAX_SMS,
                "the smallest SM count that is covered"),
    PARAM_KEYED("max_sms", struct error_band, max_sm_count, 1, CARD_MAX_SMS,
                "the largest SM count that is covered"),
    PARAM(struct error_band, error_pct, 0, 1e9, "the 95th percentile of the absolute error"),
    PARAM_KEYED("anchor_sms", struct error_band, anchor_sm_count, 0, CARD_MAX_SMS,
                "the SM count of the extra anchor, if any"),
    {},
};

struct band_reader {
    struct arena *arena;
    struct error_band_table bands;
};

static bool read_band_row(void *context, const char *const *fields, struct error *err)
{
    struct band_reader *reader = context;
    struct error_band band = {};

    if (!csv_records_parse(error_band_columns, fields, &band, err))
        return false;
    VEC_PUSH(reader->arena, &reader->bands.rows, band);
    return true;
}

struct error_band_table error_bands_read(struct arena *arena, const char *path)
{
    struct band_reader reader = { .arena = arena };
    struct error ignored;

    return csv_records_read_optional(arena, path, error_band_columns, ERROR_BAND_REQUIRED_COLUMNS,
                                     read_band_row, &reader, &ignored)
               ? reader.bands
               : (struct error_band_table){};
}

struct error_band_table error_bands_read_bundled(struct arena *arena)
{
    struct error ignored;
    const char *path = data_get_path(arena, "validate/bands.csv", &ignored);

    return path ? error_bands_read(arena, path) : (struct error_band_table){};
}

static bool is_unchanged_entry(const struct card *card, const char *entry_name)
{
    const struct card *entry = card_get_catalogue_entry(card);

    if (!entry || strcmp(entry->name, entry_name) != 0)
        return false;
    for (const struct param *param = card_params; param->key; param++)
        if (card_param_differs(card, entry, param))
            return false;
    return true;
}

static bool uses_wgmma(const struct trace *trace)
{
    for (uint32_t k = 0; k < trace->kernel_count; k++)
        for (uint32_t i = 0; i < trace->kernels[k].instruction_count; i++)
            if (instruction_is_warpgroup_mma(&trace->kernels[k].code[i]))
                return true;
    return false;
}

/* A capture's notes list work that was omitted or estimated. */
static bool is_complete_capture(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->launch_count; i++)
        if (trace->launches[i].is_timing_only)
            return false;
    return trace->device && trace->note_count == 0;
}

/* Whether the band's points cover the trace, card and options of `request`, ignoring the SM
 * count. */
static bool is_request_covered(const struct error_band *band,
                               const struct simulation_request *request)
{
    const struct trace *trace = request->trace;

    return !request->scales_memory && !request->block_count && !request->kernel_pattern &&
           !request->range_pattern && !request->is_exact && is_complete_capture(trace) &&
           strcmp(trace->device->name, band->captured_device) == 0 &&
           trace->device->granted_sm_count >= band->min_captured_sm_count &&
           is_unchanged_entry(request->card, band->card_name);
}

static bool has_anchor_of_band(const struct error_band *band,
                               const struct simulation_result *result)
{
    for (uint32_t i = 0; i < result->extra_anchors.count; i++)
        if (result->extra_anchors.values[i] == band->anchor_sm_count)
            return true;
    return band->anchor_sm_count == 0;
}

static bool is_result_covered(const struct error_band *band,
                              const struct simulation_request *request,
                              const struct simulation_result *result)
{
    return !result->error_message && !result->has_unknown_instructions &&
           result->sm_count >= band->min_sm_count && result->sm_count <= band->max_sm_count &&
           !(request->refits_grid && result->refit_launch_count) &&
           has_anchor_of_band(band, result) && is_request_covered(band, request);
}

/* request->trace must be a capture. The captured SM count matches both fewer and more SMs. */
static bool matches_request_kind(const struct error_band *band,
                                 const struct simulation_request *request,
                                 const struct simulation_result *result)
{
    const int64_t captured_sm_count = request->trace->device->granted_sm_count;

    switch ((enum band_request_kind)band->request_kind) {
    case BAND_FEWER_SMS:
    case BAND_OTHER_CARD:
        return result->is_anchored && result->sm_count <= captured_sm_count;
    case BAND_MORE_SMS:
        return result->is_anchored && result->sm_count >= captured_sm_count;
    case BAND_BLIND:
        return !result->is_anchored;
    default:
        return false;
    }
}

double error_bands_find_pct(const struct error_band_table *bands,
                            const struct simulation_request *request,
                            const struct simulation_result *result)
{
    double error_pct = NAN;

    VEC_FOR_EACH (band, &bands->rows)
        if ((isnan(error_pct) || band->anchor_sm_count) &&
            is_result_covered(band, request, result) &&
            matches_request_kind(band, request, result) &&
            (band->workload_family == BAND_FAMILY_FRAMEWORKS) == uses_wgmma(request->trace))
            error_pct = band->error_pct;
    return error_pct;
}

double error_bands_find_split_pct(const struct error_band_table *bands,
                                  const struct simulation_request *request,
                                  const struct simulation_request *corunner_request,
                                  const struct simulation_result *result)
{
    VEC_FOR_EACH (band, &bands->rows)
        if (band->request_kind == (result->is_anchored ? BAND_SPLIT : BAND_SPLIT_BLIND) &&
            is_result_covered(band, request, result) && is_request_covered(band, corunner_request))
            return band->error_pct;
    return NAN;
}
