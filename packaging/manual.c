/* Generates the man page from the command and option tables of `warpstep help`. */
#include <string.h>

#include "cli/command.h"

/* Prints `text` as one line, escaping the characters that troff would interpret. */
static void print_line(const char *text)
{
    if (*text == '.')
        (void)fputs("\\&", stdout);
    for (; *text; text++) {
        static const char special[] = "\\-'`";
        static const char *const escapes[] = { "\\e", "\\-", "\\(aq", "\\(ga" };
        const char *found = strchr(special, *text);

        if (found)
            (void)fputs(escapes[found - special], stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_paragraph(const char *text)
{
    puts(".PP");
    print_line(text);
}

static void print_item(const char *term, const char *description)
{
    puts(".TP\n.B");
    print_line(term);
    print_line(description);
}

static void print_command(struct arena *arena, const struct command *command)
{
    puts(".SS");
    print_line(arena_printf(arena, "warpstep %s %s", command->name, command->usage));
    print_line(arena_printf(arena, "%s. %s", command->summary, command->details));
    for (int id = 0; id < OPTION_COUNT; id++)
        if (id != OPTION_HELP && syntax_has_option(&command->syntax, id))
            print_item(help_format_option(arena, &option_table[id]), option_table[id].help_text);

    print_paragraph("Examples:");
    for (size_t i = 0; i < COMMAND_MAX_EXAMPLES && command->examples[i].arguments; i++)
        print_item(help_format_example(arena, command, i), command->examples[i].description);
}

int main(void)
{
    struct arena *arena = arena_new();

    /* No date, for reproducible builds; no hyphenation, so that option names can be searched
     * for. */
    printf(".TH WARPSTEP 1 \"\" \"warpstep %s\" \"User Commands\"\n.nh\n.ad l\n", ws_version());
    puts(".SH NAME\nwarpstep \\- replay a CUDA program on a card that you do not have");
    puts(".SH SYNOPSIS\n.B warpstep\n.I COMMAND\n.RI [ OPTION ]...");
    puts(".br\n.B warpstep \\-\\-version");

    puts(".SH DESCRIPTION");
    print_line(input_help);
    print_paragraph("Every command takes -h or --help.");
    for (const struct command *const *command = commands; *command; command++)
        print_item((*command)->name, (*command)->summary);

    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(arena, *command);

    puts(".SH ENVIRONMENT");
    print_item("WARPSTEP_HOME",
               "A directory of cards and examples to use in place of share/warpstep");
    print_item("CUDA_HOME", "The first CUDA Toolkit in which to look for NVIDIA's tools");
    print_item("TMPDIR", "Where a capture keeps its raw records while it runs");
    puts(".SH SEE ALSO");
    print_line("The manual is in share/doc/warpstep, under the same prefix as the program.");
    arena_free(arena);
    return fflush(stdout) != 0 || ferror(stdout);
}
