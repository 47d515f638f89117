#include "cli/command.h"

static bool write_validation(struct cli *cli, const ws_validation *validation)
{
    const struct command_options *options = &cli->options;
    const ws_verdict verdict =
        ws_validation_compute_verdict(validation, options->workload_set, options->tolerance_pct);
    const bool passes =
        ws_document_add_validation(cli_create_document(cli), validation, &verdict, &cli->error);

    return verdict.check_count > 0 &&
           (!options->bands_path ||
            ws_validation_save_bands(validation, options->bands_path, &cli->error)) &&
           cli_write_document(cli, passes);
}

static bool run_validate(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    const char *input = options->operands.count ? options->operands.items[0] : nullptr;
    ws_validate_options validate_options = {
        .measurements = options->database_path,
        .name = options->workload_name,
        .set = options->workload_set,
        .settings = options->card_overrides.items,
        .setting_count = options->card_overrides.count,
        .blind = options->is_blind,
        .exact = options->is_exact,
        .sweep = cli_get_sweep_options(cli),
    };

    if (input && options->workload_set)
        return cli_fail_usage(cli,
                              "--only chooses among the reference workloads, so give no INPUT");
    if (!cli_check_output_extension(cli, options->plot_path, ".svg") ||
        (options->bands_path && !cli_check_output(cli, options->bands_path, WS_FILE_BANDS)))
        return false;
    validate_options.trace =
        input ? cli_adopt_trace(cli, ws_trace_open(input, &cli->error)) : nullptr;
    if (input && !validate_options.trace)
        return false;
    validate_options.card = options->card_name
                                ? cli_adopt_card(cli, ws_card_open(options->card_name, &cli->error))
                                : nullptr;
    if (options->card_name && !validate_options.card)
        return false;
    if (input)
        cli_add_notes(cli, nullptr, ws_trace_describe(validate_options.trace).notes);

    ws_validation *validation = ws_validate(&validate_options, &cli->error);
    const bool ok = validation && write_validation(cli, validation);
    ws_validation_free(validation);
    return ok;
}

const struct command validate_command = {
    .name = "validate",
    .usage = "[INPUT] [OPTION]...",
    .summary = "Simulated against measured times; needs no GPU",
    .details = "With no INPUT it takes the reference workloads, and with no --db the bundled "
               "measurements. Each run is predicted on the card and at the clock that it was "
               "measured with. The tolerance is for the mean anchored error, or the blind one "
               "where nothing is anchored; CUDA programs, frameworks and splits are each held to it.",
    .examples = {
        { "--plot accuracy.svg", "Every bundled workload, with a correlation plot" },
        { "--name steps-pipe --plot stairs.svg", "One of them, with measured and simulated curves" },
        { "app.wst --db times.db --card card.yaml --tolerance 5%", "Your program on your card" },
    },
    .syntax = { TAKES(DATABASE) | TAKES(NAME) | TAKES(ONLY) | TAKES(TOLERANCE) | TAKES(BANDS) |
                TAKES(CARD) | TAKES(SET) | TAKES(BLIND) | TAKES(EXACT) | TAKES(PAGE_FORMAT) |
                TAKES(PLOT) | TAKES(JOBS) },
    .max_operand_count = 1,
    .run = run_validate,
};
