#include "cli/options.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long() returns, besides letters. */
enum { GETOPT_OPERAND = 1, GETOPT_FIRST_OPTION = 256 };

struct getopt_tables {
    char short_options[2 * OPTION_COUNT + 3];
    struct option long_options[OPTION_COUNT + 1];
};

bool syntax_has_option(const struct command_syntax *syntax, enum option_id id)
{
    return (syntax->option_mask | TAKES(HELP)) >> id & 1;
}

static void fill_getopt_tables(const struct command_syntax *syntax, struct getopt_tables *tables)
{
    /* '+' stops at the first operand, '-' reports each in place, ':' reports missing values. */
    char *letters = stpcpy(tables->short_options, syntax->runs_program ? "+:" : "-:");
    struct option *name = tables->long_options;

    for (int id = 0; id < OPTION_COUNT; id++) {
        const struct option_row *row = &option_table[id];

        if (!syntax_has_option(syntax, id))
            continue;
        *name++ = (struct option){ row->name, row->value_name ? required_argument : no_argument,
                                   nullptr, GETOPT_FIRST_OPTION + id };
        if (row->short_name)
            *letters++ = row->short_name;
        if (row->short_name && row->value_name)
            *letters++ = ':';
    }
}

static int find_option_id(int code)
{
    for (int id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].short_name == code)
            return id;
    return code - GETOPT_FIRST_OPTION;
}

static const char *describe_unknown_option(struct arena *arena, char **argv)
{
    if (optopt >= GETOPT_FIRST_OPTION)
        return arena_printf(arena, "--%s takes no value",
                            option_table[find_option_id(optopt)].name);
    if (optopt)
        return arena_printf(arena, "%s has no option -%c", argv[0], optopt);
    return arena_printf(arena, "%s has no option %s", argv[0], argv[optind - 1]);
}

static const char *store_option(struct arena *arena, const struct option_row *row, const char *text,
                                struct command_options *options)
{
    void *field = (char *)options + row->offset;

    if (!row->value_name) {
        *(bool *)field = true;
        return nullptr;
    }

    const char *error_message = row->read_value(arena, row, text, field);
    return error_message ? arena_printf(arena, "--%s %.80s: %s", row->name, text, error_message)
                         : nullptr;
}

const char *options_parse(struct arena *arena, const struct command_syntax *syntax, int argc,
                          char **argv, struct command_options *options)
{
    struct getopt_tables tables = {};
    bool seen[OPTION_COUNT] = {};
    int code;

    fill_getopt_tables(syntax, &tables);

    while ((code = getopt_long(argc, argv, tables.short_options, tables.long_options, nullptr)) !=
           -1) {
        if (code == GETOPT_OPERAND) {
            VEC_PUSH(arena, &options->operands, optarg);
            continue;
        }
        if (code == '?')
            return describe_unknown_option(arena, argv);

        const int id = find_option_id(code == ':' ? optopt : code);
        const struct option_row *row = &option_table[id];
        if (code == ':')
            return arena_printf(arena, "--%s needs a value: %s", row->name, row->value_name);
        if (seen[id] && row->value_name && !row->is_repeatable)
            return arena_printf(arena, "--%s is given twice", row->name);
        seen[id] = true;
        VEC_PUSH(arena, &options->parsed_options, (struct parsed_option){ id, optarg });

        const char *error_message = store_option(arena, row, optarg, options);
        if (error_message)
            return error_message;
    }
    for (int i = optind; i < argc; i++)
        VEC_PUSH(arena, &options->operands, argv[i]);
    return nullptr;
}

bool options_has_any(const struct command_options *options, uint64_t option_mask)
{
    VEC_FOR_EACH (given, &options->parsed_options)
        if (option_mask >> given->id & 1)
            return true;
    return false;
}

ws_choice options_get_launch_filter(const struct command_options *options)
{
    return (ws_choice){ options->range_pattern, options->kernel_pattern, options->is_profiled_only,
                        options->skip_count, options->launch_count };
}

const char *const *options_get_program(struct arena *arena, const struct command_options *options)
{
    const char **arguments = ARENA_NEW(arena, const char *, options->operands.count + 1);

    for (size_t i = 0; i < options->operands.count; i++)
        arguments[i] = options->operands.items[i];
    return arguments;
}
