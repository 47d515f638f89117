#include "cli/command.h"

#include <string.h>

const struct command *const commands[] = {
    &capture_command,  &import_command,    &run_command,      &sweep_command,
    &explain_command,  &fit_command,       &amdahl_command,   &report_command,
    &timeline_command, &occupancy_command, &measure_command,  &calibrate_command,
    &validate_command, &cards_command,     &examples_command, &help_command,
    nullptr,
};

const struct command *command_find(struct cli *cli, const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    cli_fail_usage(cli, "there is no command '%s'", name);
    return nullptr;
}

bool command_run(struct cli *cli, const struct command *command, int argc, char **argv)
{
    const char *error_message =
        options_parse(cli->arena, &command->syntax, argc, argv, &cli->options);
    const size_t operand_count = cli->options.operands.count;

    if (error_message)
        return cli_fail_usage(cli, "%s", error_message);
    if (cli->options.prints_help) {
        help_print_command(cli->arena, command);
        return true;
    }
    if (operand_count < command->min_operand_count)
        return cli_fail_usage(cli, "expected %s %s", command->name, command->usage);
    if (operand_count > command->max_operand_count)
        return cli_fail_usage(cli, "'%s' is one argument too many; expected %s %s",
                              cli->options.operands.items[command->max_operand_count],
                              command->name, command->usage);
    return command->run(cli);
}
