#include <string.h>

#include "api/handles.h"
#include "api/strings.h"
#include "models/sm/occupancy.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"

static_assert((int)WS_MAX_SMS == (int)CARD_MAX_SMS, "the API and the cards must agree");

static ws_card *export_card(struct card *card, const struct error *cause, ws_error *err)
{
    if (!card)
        export_error(err, cause);
    return (ws_card *)card;
}

ws_card *ws_card_open(const char *name_or_file, ws_error *err)
{
    struct error cause;

    return export_card(card_open(name_or_file, &cause), &cause, err);
}

ws_card *ws_card_open_memory(const char *name, const void *bytes, size_t count, ws_error *err)
{
    struct error cause;

    return export_card(card_open_memory(name, bytes, count, &cause), &cause, err);
}

ws_card *ws_card_of_trace(const ws_trace *trace, ws_error *err)
{
    const struct device_properties *device = trace ? import_trace_handle(trace)->device : nullptr;
    struct error cause;

    return export_card(device ? card_open_for_device(device, &cause) : card_open_default(&cause),
                       &cause, err);
}

ws_card *ws_card_copy(const ws_card *card)
{
    return (ws_card *)card_copy(import_card_handle(card));
}

void ws_card_free(ws_card *card)
{
    card_free((struct card *)card);
}

ws_strings *ws_card_names(ws_error *err)
{
    struct arena *arena = arena_new();
    name_list names = {};
    ws_strings *strings = nullptr;
    struct error cause;

    if (catalogue_list_cards(arena, &names, &cause))
        strings = strings_copy(names.items, names.count);
    else
        export_error(err, &cause);
    arena_free(arena);
    return strings;
}

bool ws_card_architecture_known(const ws_card *card)
{
    struct arena *arena = arena_new();
    const char *architecture_name =
        arena_printf(arena, "sm_%d", (int)import_card_handle(card)->chip.architecture);
    name_list names = {};
    struct error cause;
    bool known = false;

    if (catalogue_list_architectures(arena, &names, &cause))
        VEC_FOR_EACH (name, &names)
            known |= strcmp(*name, architecture_name) == 0;
    arena_free(arena);
    return known;
}

bool ws_card_set(ws_card *card, const char *key, const char *value, ws_error *err)
{
    struct error cause;

    return card_set((struct card *)card, key, value, &cause) || export_error(err, &cause);
}

ws_card_info ws_card_describe(const ws_card *card)
{
    const struct card *inner = import_card_handle(card);
    const double sm_gcycles_per_s = inner->chip.sms * inner->sm.clock_mhz / 1e3;
    const struct card_provenance basis = card_get_provenance(inner);
    const char *uncalibrated = basis.validation_source ? "checked" : "data sheet";

    return (ws_card_info){
        .name = inner->name,
        .title = inner->title,
        .architecture = (int)inner->chip.architecture,
        .sms = (int)inner->chip.sms,
        .cores = (int)(inner->chip.sms * inner->fp32.lanes),
        .clock_mhz = inner->sm.clock_mhz,
        /* A multiply-add is two operations. */
        .fp32_gflops = 2 * inner->fp32.lanes * sm_gcycles_per_s,
        .fp64_gflops = 2 * inner->fp64.lanes * sm_gcycles_per_s,
        .advertised_gflops =
            inner->chip.advertised_flops_per_lane * inner->fp32.lanes * sm_gcycles_per_s,
        .dram_gbytes_per_s = inner->dram.gbytes_per_s,
        .watts = inner->chip.watts,
        .basis = basis.is_calibrated ? "calibrated" : uncalibrated,
        .checked_against = basis.validation_source,
    };
}

bool ws_card_parameter(const ws_card *card, size_t index, ws_parameter *parameter)
{
    if (index >= card_param_count)
        return false;

    const struct param *param = &card_params[index];
    *parameter = (ws_parameter){ .key = param->key,
                                 .help = param->help,
                                 .source = card_get_source(import_card_handle(card), index) };
    param_format(param, import_card_handle(card), parameter->value, sizeof parameter->value);
    return true;
}

bool ws_occupancy_of(const ws_card *card, int64_t threads, int64_t registers, int64_t shared_bytes,
                     ws_occupancy *occupancy, ws_error *err)
{
    const struct block_resources needs = { .thread_count = threads,
                                           .registers_per_thread = registers,
                                           .shared_bytes = shared_bytes,
                                           .barrier_count = 1 };
    struct occupancy found;
    struct error cause;

    if (!occupancy_compute(import_card_handle(card), needs, &found, &cause))
        return export_error(err, &cause);
    *occupancy = (ws_occupancy){ .blocks_per_sm = found.blocks_per_sm,
                                 .warps_per_sm = found.warps_per_sm,
                                 .max_warps_per_sm = (int)import_card_handle(card)->limits.warps,
                                 .limiter = found.limiter };
    return true;
}
