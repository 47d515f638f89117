#include "cli/command.h"
#include "cli/inputs.h"

/* NULL if one of them cannot be opened. */
static const ws_card **open_cards(struct cli *cli, const char *const *names, size_t count)
{
    const ws_card **cards = ARENA_NEW(cli->arena, const ws_card *, count);

    for (size_t i = 0; i < count; i++) {
        cards[i] = cli_open_card(cli, names[i], nullptr);
        if (!cards[i])
            return nullptr;
    }
    return cards;
}

static bool list_catalogue(struct cli *cli)
{
    ws_strings *names = ws_card_names(&cli->error);
    const ws_card **cards = names ? open_cards(cli, names->items, names->count) : nullptr;

    if (cards)
        ws_document_add_catalogue(cli_create_document(cli), cards, names->count);
    ws_strings_free(names);
    return cards && cli_write_document(cli, true);
}

static bool run_cards(struct cli *cli)
{
    const size_t count = cli->options.operands.count;

    if (cli->options.lists_parameters && count != 1)
        return cli_fail_usage(cli, "--parameters needs one card's NAME");
    if (cli->options.plot_path && (count == 0 || count > WS_MAX_PLOTTED_CARDS))
        return cli_fail_usage(cli, "--plot needs the NAME of 1 to %d cards", WS_MAX_PLOTTED_CARDS);
    if (!cli_check_output_extension(cli, cli->options.plot_path, ".svg"))
        return false;
    if (count == 0)
        return list_catalogue(cli);

    const ws_card **opened = open_cards(cli, cli->options.operands.items, count);
    if (!opened)
        return false;
    if (count == 1)
        ws_document_add_card(cli_create_document(cli), opened[0], cli->options.lists_parameters);
    else
        ws_document_add_cards(cli_create_document(cli), opened, count);
    return cli_write_document(cli, true);
}

const struct command cards_command = {
    .name = "cards",
    .usage = "[NAME|FILE]... [OPTION]...",
    .summary = "Cards' peaks, balance and GFLOPS per watt, or one card's parameters",
    .details = "Given one card, it also prints every parameter with its value, description and "
               "source. These are the keys that --set and --vary take. Names ignore case, spaces "
               "and hyphens.",
    .examples = {
        { "", "The whole catalogue" },
        { "gtx280", "Where one card's peaks come from, and its parameters" },
        { "8600gt gtx280 --plot peaks.svg", "Compare two cards" },
        { "my-gpu.yaml --parameters --format csv", "Check a card of your own" },
    },
    .syntax = { TAKES(SET) | TAKES(FORMAT) | TAKES(PARAMETERS) | TAKES(PLOT) },
    .max_operand_count = SIZE_MAX,
    .run = run_cards,
};
