#include "output/documents/cards/plot.h"

#include "base/arithmetic.h"
#include "base/number_format.h"
#include "output/plot/plot.h"

static void add_peak_bars(struct arena *arena, struct plot_panel *panel, const ws_card_info *card,
                          double divisor)
{
    const struct {
        const char *name;
        double gflops;
    } peaks[] = { { "advertised", card->advertised_gflops },
                  { "FP32", card->fp32_gflops },
                  { "FP64", card->fp64_gflops } };

    for (size_t i = card->advertised_gflops > card->fp32_gflops ? 0 : 1; i < COUNT_OF(peaks); i++) {
        const double value = peaks[i].gflops / divisor;

        VEC_PUSH(arena, &panel->bars,
                 (struct plot_bar){ .name = arena_printf(arena, "%s %s", card->name, peaks[i].name),
                                    .value = value,
                                    .value_label =
                                        value > 0 ? number_format_decimal(arena, value) : "none",
                                    .palette_index = i });
    }
}

void cards_add_plot(ws_document *document, const ws_card_info *cards, size_t card_count)
{
    struct arena *arena = document->arena;
    struct plot_panel total = { .heading = "The whole card", .x.label = "GFLOPS" };
    struct plot_panel per_watt = { .heading = "For each watt of the board, without the host",
                                   .x.label = "GFLOPS per watt" };
    struct plot plot = {
        .title = card_count == 1 ? arena_printf(arena, "Peak arithmetic of the %s", cards->title)
                                 : "Peak arithmetic",
        .subtitle = arena_printf(arena, "From lanes and listed clocks; warpstep %s", ws_version()),
    };

    for (size_t i = 0; i < card_count; i++) {
        add_peak_bars(arena, &total, &cards[i], 1);
        if (cards[i].watts > 0)
            add_peak_bars(arena, &per_watt, &cards[i], cards[i].watts);
    }
    VEC_PUSH(arena, &plot.panels, total);
    if (per_watt.bars.count)
        VEC_PUSH(arena, &plot.panels, per_watt);
    document_add_plot(document, &plot);
}
