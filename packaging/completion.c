/* Generates the bash completion script: copies completion.bash from standard input, then appends a
 * function that holds the command and option tables of `warpstep help`. */
#include "cli/command.h"

static void print_options(const struct command *command)
{
    printf("    %s)\n        usage='%s'\n        options=(", command->name, command->usage);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_row *row = &option_table[id];
        const char *value = row->value_name ? row->value_name : "";

        if (!syntax_has_option(&command->syntax, id))
            continue;
        printf(" [--%s]='%s'", row->name, value);
        if (row->short_name)
            printf(" [-%c]='%s'", row->short_name, value);
    }
    puts(" )\n        ;;");
}

int main(void)
{
    for (int byte; (byte = getchar()) != EOF;)
        putchar(byte);

    printf("\n_warpstep_load_syntax() {\n    commands='");
    for (const struct command *const *command = commands; *command; command++)
        printf("%s%s", (*command)->name, command[1] ? " " : "'\n    case $1 in\n");
    for (const struct command *const *command = commands; *command; command++)
        print_options(*command);
    puts("    esac\n}");
    return fflush(stdout) != 0 || ferror(stdout) || ferror(stdin);
}
