/* Renders the occupancy of one block configuration, as a sentence or a row. */
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/result_format.h"
#include "output/text.h"

static const char *format_limiter(const char *limiter)
{
    static const struct {
        const char *limiter, *description;
    } phrases[] = {
        { "blocks", "the maximum block count of an SM" },
        { "warps", "the maximum warp count of an SM" },
        { "shared", "shared memory" },
    };

    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcmp(phrases[i].limiter, limiter) == 0)
            return phrases[i].description;
    return limiter;
}

static void add_summary(ws_document *document, const ws_card *card, int64_t thread_count,
                        const ws_occupancy *occupancy)
{
    struct arena *arena = document->arena;
    const int64_t wave_block_count = (int64_t)occupancy->blocks_per_sm * ws_card_describe(card).sms;

    document_add_sentences(
        document,
        arena_printf(arena,
                     "An SM of %s holds %s of %s: %d of its %d warps, an occupancy of "
                     "%.0f%%, limited by %s. One wave over the whole card is %s.",
                     result_format_card(document, &(ws_question){ .card = card }),
                     text_format_quantity(arena, occupancy->blocks_per_sm, "block", "blocks"),
                     text_format_quantity(arena, thread_count, "thread", "threads"),
                     occupancy->warps_per_sm, occupancy->max_warps_per_sm,
                     result_compute_occupancy_pct(occupancy), format_limiter(occupancy->limiter),
                     text_format_quantity(arena, wave_block_count, "block", "blocks")));
}

static void add_result_row(ws_document *document, const ws_card *card,
                           const ws_occupancy *occupancy)
{
    struct table *table = table_new(document->arena);

    table_add_row(table);
    table_add_integer(table, "blocks_per_sm", occupancy->blocks_per_sm);
    table_add_integer(table, "warps_per_sm", occupancy->warps_per_sm);
    table_add_text(table, "limiter", occupancy->limiter);
    table_add_integer(table, "max_warps_per_sm", occupancy->max_warps_per_sm);
    table_add_float(table, "occupancy_pct", result_compute_occupancy_pct(occupancy), 2);
    table_add_text(table, "card", ws_card_describe(card).name);
    document_add_rows(document, table);
}

void ws_document_add_occupancy(ws_document *document, const ws_card *card, int64_t threads,
                               const ws_occupancy *occupancy)
{
    if (document->options.format == WS_FORMAT_TABLE)
        add_summary(document, card, threads, occupancy);
    else
        add_result_row(document, card, occupancy);
}
