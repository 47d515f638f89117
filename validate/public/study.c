#include "validate/public/study.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/config/catalogue.h"
#include "traces/input.h"

void study_free(struct public_study *study)
{
    VEC_FOR_EACH (trace_entry, &study->trace_cache)
        trace_free(trace_entry->trace);
    VEC_FOR_EACH (card, &study->card_cache)
        card_free(*card);
}

struct study_row_context {
    struct public_study *study;
    const struct param *columns;
    void *row;
    study_row_callback *add_points;
};

static bool add_row(void *context, const char *const *fields, struct error *err)
{
    const struct study_row_context *row_context = context;

    return csv_records_parse(row_context->columns, fields, row_context->row, err) &&
           row_context->add_points(row_context->study, row_context->row, err);
}

bool study_read_rows(struct public_study *study, const char *file, const struct param *columns,
                     void *row, study_row_callback *add_points, struct error *err)
{
    const char *path = arena_printf(study->arena, "%s/%s", study->timings_directory, file);

    return csv_records_read(study->arena, path, columns, add_row,
                            &(struct study_row_context){ study, columns, row, add_points }, err);
}

struct card_alias {
    const char *published_name, *catalogue_name, *clock_mhz;
};

static bool match_alias(void *context, const char *const *fields,
                        [[maybe_unused]] struct error *err)
{
    struct card_alias *alias = context;

    if (strcmp(fields[0], alias->published_name) == 0)
        *alias = (struct card_alias){ fields[0], fields[1], fields[2] };
    return true;
}

const struct card *study_get_card(struct public_study *study, const char *published_name,
                                  struct error *err)
{
    static const struct param columns[] = {
        { .key = "published" }, { .key = "card" }, { .key = "clock_mhz" }, {}
    };
    const char *path = data_get_path(study->arena, "validate/public/cards.csv", err);
    struct card_alias alias = { .published_name = published_name };

    if (!path || !csv_records_read(study->arena, path, columns, match_alias, &alias, err))
        return nullptr;
    if (!alias.catalogue_name) {
        error_set(err, "%s names no card for '%s'", path, published_name);
        return nullptr;
    }
    VEC_FOR_EACH (card, &study->card_cache)
        if (strcmp((*card)->name, alias.catalogue_name) == 0)
            return *card;

    struct card *card = card_open(alias.catalogue_name, err);
    if (!card)
        return nullptr;
    VEC_PUSH(study->arena, &study->card_cache, card);
    /* No published timing was taken under CUPTI, so none includes its cost for each block. */
    card->dispatch.tracing_cycles = card->dispatch.tracing_cycles_per_warp = 0;
    if (*alias.clock_mhz && !study->uses_catalogue_values &&
        !card_set(card, "sm.clock_mhz", alias.clock_mhz, err))
        return nullptr;
    return card;
}

const struct trace_cache_entry *study_get_trace(struct public_study *study, const char *name,
                                                struct error *err)
{
    struct arena *arena = study->arena;

    VEC_FOR_EACH (trace_entry, &study->trace_cache)
        if (strcmp(trace_entry->name, name) == 0)
            return trace_entry;

    const char *path = study->traces_directory
                           ? arena_printf(arena, "%s/%s.wst", study->traces_directory, name)
                           : nullptr;
    struct trace *trace = input_open(path && access(path, F_OK) == 0 ? path : name, err);
    if (!trace)
        return nullptr;
    VEC_PUSH(arena, &study->trace_cache,
             (struct trace_cache_entry){ name, trace, trace_profile_new(arena, trace) });
    return &study->trace_cache.items[study->trace_cache.count - 1];
}

const struct simulation_result *study_simulate_trace(struct public_study *study,
                                                     const struct trace_cache_entry *trace_entry,
                                                     struct simulation_request request,
                                                     struct error *err)
{
    const char *key =
        arena_printf(study->arena, "%s\n%s\n%s\n%" PRId64, trace_entry->name, request.card->title,
                     request.kernel_pattern ? request.kernel_pattern : "", request.block_count);

    VEC_FOR_EACH (entry, &study->result_cache)
        if (strcmp(entry->key, key) == 0)
            return entry->result;

    struct arena *scratch = arena_new();
    struct simulation_result *result = ARENA_NEW(study->arena, struct simulation_result, 1);
    /* Published times used the card's own host, not the capture's. */
    struct card *card = arena_copy(scratch, request.card, 1, sizeof *card);
    card_keep_host(card);
    request.card = card;
    request.trace = trace_entry->trace;
    simulate_trace(study->arena, &request,
                   decoded_kernel_cache_new(scratch, trace_entry->profile, request.card), nullptr,
                   true, result);
    arena_free(scratch);
    if (result->error_message) {
        error_set(err, "%s", result->error_message);
        return nullptr;
    }
    VEC_PUSH(study->arena, &study->result_cache, (struct result_cache_entry){ key, result });
    return result;
}
