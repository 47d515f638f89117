#include <string.h>

#include "cli/command.h"
#include "output/text.h"

enum { FORM_COLUMNS = 25 };

const char input_help[] = "INPUT is a .wst trace, a YAML sketch, an Accel-Sim trace, or a "
                          "name from `warpstep examples`. A LIST is 30, "
                          "8,16,30, 1..264, 8..128:8, or several of those joined by commas.";

void help_print_overview(struct arena *arena, FILE *out)
{
    (void)fputs("warpstep replays a CUDA program on a card that you do not have.\n\n"
                "Usage: warpstep COMMAND [OPTION]...\n"
                "       warpstep --version\n\n"
                "Commands:\n",
                out);
    for (const struct command *const *command = commands; *command; command++)
        text_print_wrapped(out, arena_printf(arena, "  %-12s", (*command)->name),
                           (*command)->summary);
    (void)fputs("\nWith no GPU, start from a bundled example:\n"
                "  warpstep sweep matmul --sms 1..264 --plot scaling.svg\n\n"
                "With a GPU, record your own program:\n"
                "  warpstep capture -o app.wst -- ./app\n"
                "  warpstep sweep app.wst --plot scaling.svg\n\n",
                out);
    text_print_wrapped(out, "", input_help);
    (void)fputs("\n`warpstep help COMMAND` gives a command's options and examples.\n", out);
}

const char *help_format_option(struct arena *arena, const struct option_row *row)
{
    const char *letter = row->short_name ? arena_printf(arena, "-%c, ", row->short_name) : "";

    return arena_printf(arena, "%s--%s%s%s", letter, row->name, row->value_name ? " " : "",
                        row->value_name ? row->value_name : "");
}

const char *help_format_example(struct arena *arena, const struct command *command, size_t index)
{
    const char *arguments = command->examples[index].arguments;

    return arena_printf(arena, "warpstep %s%s%s", command->name, *arguments ? " " : "", arguments);
}

static void print_option(struct arena *arena, const struct option_row *row)
{
    const char *form = help_format_option(arena, row);
    const bool needs_own_line = strlen(form) + 2 > FORM_COLUMNS;

    if (needs_own_line)
        printf("  %s\n", form);
    text_print_wrapped(stdout,
                       arena_printf(arena, "  %-*s", FORM_COLUMNS, needs_own_line ? "" : form),
                       row->help_text);
}

void help_print_command(struct arena *arena, const struct command *command)
{
    printf("Usage: warpstep %s %s\n\n%s.\n\n", command->name, command->usage, command->summary);
    text_print_wrapped(stdout, "", command->details);
    if (syntax_has_option(&command->syntax, OPTION_BLIND)) { /* it replays an INPUT */
        putchar('\n');
        text_print_wrapped(stdout, "", input_help);
    }

    puts("\nOptions:");
    for (int id = 0; id < OPTION_COUNT; id++)
        if (syntax_has_option(&command->syntax, id))
            print_option(arena, &option_table[id]);

    puts("\nExamples:");
    for (size_t i = 0; i < COMMAND_MAX_EXAMPLES && command->examples[i].arguments; i++) {
        printf("  %s\n", help_format_example(arena, command, i));
        text_print_wrapped(stdout, "      ", command->examples[i].description);
    }
}

static bool run_help(struct cli *cli)
{
    if (cli->options.operands.count == 0) {
        help_print_overview(cli->arena, stdout);
        return true;
    }

    const struct command *command = command_find(cli, cli->options.operands.items[0]);
    if (command)
        help_print_command(cli->arena, command);
    return command != nullptr;
}

const struct command help_command = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "List the commands, or explain one",
    .details = "Every command exits with 0 on success, 1 on bad input, an impossible launch or a "
               "failed write, and 2 on wrong usage.",
    .examples = { { "sweep", "The options of sweep, with examples" } },
    .max_operand_count = 1,
    .run = run_help,
};
