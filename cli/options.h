/* The command line. One row of option_table drives an option's parsing, checks and help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdint.h>
#include <warpstep/warpstep.h>

#include "cli/list.h"

/* In the order of help. Two options may share a name if no command takes both. */
enum option_id {
    OPTION_OUTPUT,
    OPTION_CONFINE,
    OPTION_ANCHOR_SMS,
    OPTION_KEEP_RECORDS,
    OPTION_FROM_RECORDS,
    OPTION_DATABASE,
    OPTION_NAME,
    OPTION_TIMED_CARD,
    OPTION_TIMED_SMS,
    OPTION_COLUMN,
    OPTION_WHERE,
    OPTION_UNIT,
    OPTION_DECIMAL,
    OPTION_PER_BLOCK,
    OPTION_REFERENCE,
    OPTION_ONLY,
    OPTION_EXPORT,
    OPTION_TOLERANCE,
    OPTION_BANDS,
    OPTION_CONFINE_LIST,
    OPTION_SIZES,
    OPTION_REPEATS,
    OPTION_SMS,
    OPTION_SMS_LIST,
    OPTION_BLOCKS,
    OPTION_BLOCKS_LIST,
    OPTION_THREADS_LIST,
    OPTION_VARY,
    OPTION_SPLIT,
    OPTION_WITHIN,
    OPTION_TARGET,
    OPTION_STEP,
    OPTION_CPU_TIME,
    OPTION_SERIAL,
    OPTION_SPEEDUP,
    OPTION_OBSERVED,
    OPTION_THREADS,
    OPTION_REGISTERS,
    OPTION_SHARED,
    OPTION_SCALE_MEMORY,
    OPTION_REFIT_GRID,
    OPTION_CARD,
    OPTION_FROM,
    OPTION_TO,
    OPTION_SET,
    OPTION_KERNEL,
    OPTION_RANGE,
    OPTION_PROFILED,
    OPTION_SKIP,
    OPTION_LAUNCHES,
    OPTION_DEVICE,
    OPTION_BY,
    OPTION_BLIND,
    OPTION_EXACT,
    OPTION_TIME,
    OPTION_FORMAT,
    OPTION_PAGE_FORMAT,
    OPTION_PARAMETERS,
    OPTION_PLOT,
    OPTION_JOBS,
    OPTION_HELP,
    OPTION_COUNT,
};

static_assert(OPTION_COUNT <= 64, "a syntax has a bit for each option");

#define TAKES(name) (UINT64_C(1) << OPTION_##name)

/* The options that filter a running program's work. */
#define LAUNCH_FILTER_OPTIONS                                                                      \
    (TAKES(KERNEL) | TAKES(RANGE) | TAKES(PROFILED) | TAKES(SKIP) | TAKES(LAUNCHES))

/* The choices of --time. */
enum time_kind { TIME_KERNEL, TIME_TOTAL };

struct key_value_list {
    ws_setting *items;
    size_t count, capacity;
};

struct parameter_sweep {
    const char *key; /* NULL if nothing varies */
    struct value_list values;
};

struct optional_fraction {
    bool is_set;
    double value;
};

struct parsed_option {
    enum option_id id;
    const char *text; /* NULL for a flag */
};

/* The field of an option that was not given is zero. */
struct command_options {
    VEC(const char *) operands;
    VEC(struct parsed_option) parsed_options; /* as typed, in order */
    const char *output_path, *records_output_directory, *records_input_directory, *card_name,
        *kernel_pattern, *plot_path, *database_path, *workload_name;
    const char *workload_set, *export_path, *bands_path, *source_card_name, *target_card_name;
    double tolerance_pct;
    int64_t sm_count, block_count, thread_count, register_count, shared_bytes, job_count,
        repeat_count;
    struct value_list sms_list, blocks_list, threads_list, sizes_list, anchor_sms_list;
    struct parameter_sweep varied_parameter;
    double within_pct, target_us, cpu_us;
    int64_t sm_step;
    struct optional_fraction serial_fraction;
    struct value_list speedups, observed_speedups;
    struct key_value_list card_overrides;
    struct key_value_list column_overrides, row_filters;
    const char *time_unit, *decimal_mark;
    int64_t size_per_block;
    bool scales_memory, refits_grid, is_split, is_blind, is_exact, lists_parameters,
        measures_reference, is_profiled_only, prints_help;
    const char *group_key, *range_pattern;
    int64_t skip_count, launch_count, device_index;
    int time_kind; /* enum time_kind */
    int format;    /* ws_format */
};

struct option_row {
    const char *name;
    char short_name; /* of the short form, or 0 */
    bool is_repeatable;
    const char *value_name; /* as help shows it; NULL for a flag. Choices are joined by '|' */
    /* Stores the value in the field. Returns NULL, or an error message. */
    const char *(*read_value)(struct arena *, const struct option_row *, const char *text,
                              void *field);
    size_t offset; /* of the field in struct options */
    struct list_constraints constraints;
    const char *help_text;
};

extern const struct option_row option_table[OPTION_COUNT];

struct command_syntax {
    uint64_t option_mask; /* TAKES(CARD) | ...; every command also takes --help */
    bool runs_program;    /* options end at the first operand, since the rest are the program's */
};

bool syntax_has_option(const struct command_syntax *syntax, enum option_id id);

bool options_has_any(const struct command_options *options, uint64_t option_mask);

ws_choice options_get_launch_filter(const struct command_options *options);

/* The operands as an argument vector that ends in NULL. */
const char *const *options_get_program(struct arena *arena, const struct command_options *options);

/* argv[0] is the command's name. Returns NULL, or a message that describes the usage error. */
const char *options_parse(struct arena *arena, const struct command_syntax *syntax, int argc,
                          char **argv, struct command_options *options);

#endif
