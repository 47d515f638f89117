#include <math.h>
#include <stddef.h>
#include <string.h>
#include <warpstep/warpstep.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/options.h"

enum { MAX_BLOCKS = INT32_MAX, MAX_VARIED_VALUES = 1000, MAX_JOBS = 1024, MAX_REPEATS = 1000 };
enum { MAX_SPEEDUPS = 1000, MAX_OBSERVED = 16, MAX_THREADS = 1024 };
#define MAX_SIZE 1e15
#define MAX_DEVICE 1023
#define MAX_TIME_NS 1e18
#define MAX_SPEEDUP 1e12

static const char *read_text(struct arena *arena, const struct option_row *row, const char *text,
                             void *field)
{
    *(const char **)field = text;
    return *text ? nullptr : arena_printf(arena, "expected %s", row->value_name);
}

static const char *read_list(struct arena *arena, const struct option_row *row, const char *text,
                             void *field)
{
    return list_parse(arena, text, &row->constraints, field);
}

static const char *read_count(struct arena *arena, const struct option_row *row, const char *text,
                              void *field)
{
    struct value_list list;

    if (strchr(text, ',') || strstr(text, ".."))
        return "expected one number, not a list";

    const char *error_message = read_list(arena, row, text, &list);
    if (!error_message)
        *(int64_t *)field = (int64_t)list.items[0].number;
    return error_message;
}

static const char *read_choice(struct arena *arena, const struct option_row *row, const char *text,
                               void *field)
{
    char *choices = arena_strdup(arena, row->value_name);

    for (int index = 0; choices; index++) {
        if (strcmp(strsep(&choices, "|"), text) == 0) {
            *(int *)field = index;
            return nullptr;
        }
    }
    return arena_printf(arena, "expected %s", row->value_name);
}

static const char *read_word(struct arena *arena, const struct option_row *row, const char *text,
                             void *field)
{
    int index;

    *(const char **)field = text;
    return read_choice(arena, row, text, &index);
}

static const char *read_percent(struct arena *arena, [[maybe_unused]] const struct option_row *row,
                                const char *text, void *field)
{
    const int length = (int)strlen(text) - text_ends_with(text, "%");
    double *pct = field;

    if (text_parse_number(arena_printf(arena, "%.*s", length, text), pct) && *pct > 0)
        return nullptr;
    return "expected a percentage above 0, such as 10%";
}

static const char *read_time(struct arena *arena, [[maybe_unused]] const struct option_row *row,
                             const char *text, void *field)
{
    double ns;

    if (!units_parse_ns(text, &ns) || !(ns > 0 && ns <= MAX_TIME_NS))
        return arena_printf(
            arena,
            "expected a time above 0 and up to %g s, with its unit (ns, us, ms or s), such as 2ms",
            MAX_TIME_NS / 1e9);
    *(double *)field = ns / 1000;
    return nullptr;
}

static const char *read_fraction(struct arena *arena, [[maybe_unused]] const struct option_row *row,
                                 const char *text, void *field)
{
    const bool is_percent = text_ends_with(text, "%");
    char *denominator_text = arena_printf(arena, "%.*s", (int)strlen(text) - is_percent, text);
    const char *numerator_text = is_percent ? denominator_text : strsep(&denominator_text, "/");
    double numerator;
    double denominator = is_percent ? 100 : 1;

    if (!text_parse_number(numerator_text, &numerator) ||
        (!is_percent && denominator_text && !text_parse_number(denominator_text, &denominator)) ||
        !(numerator >= 0 && numerator <= denominator && denominator > 0))
        return "expected a fraction from 0 to 1, such as 0.1, 10% or 1/11";
    *(struct optional_fraction *)field =
        (struct optional_fraction){ true, fabs(numerator) / denominator };
    return nullptr;
}

/* The row's rules.max is INFINITY if it takes "inf". */
static const char *read_speedups(struct arena *arena, const struct option_row *row,
                                 const char *text, void *field)
{
    struct value_list *list = field;
    const char *error_message = read_list(arena, row, text, list);

    for (size_t i = 0; !error_message && i < list->count; i++) {
        ws_sweep_value *value = &list->items[i];

        if (isinf(row->constraints.max) && strcasecmp(value->text, "inf") == 0)
            value->number = INFINITY;
        else if (!(value->number >= 1 / MAX_SPEEDUP && value->number <= MAX_SPEEDUP))
            error_message = arena_printf(arena, "'%.80s' is not a speed-up from %g to %g%s",
                                         value->text, 1 / MAX_SPEEDUP, MAX_SPEEDUP,
                                         isinf(row->constraints.max) ? ", or inf" : "");
    }
    return error_message;
}

static const char *split_key_value(struct arena *arena, const struct option_row *row,
                                   const char *text, ws_setting *setting)
{
    char *value = arena_strdup(arena, text);

    setting->key = strsep(&value, "=");
    setting->value = value;
    if (*setting->key && value && *value)
        return nullptr;
    return arena_printf(arena, "expected %s%s", row->value_name,
                        strstr(row->value_name, "KEY") ? "; `warpstep cards NAME` lists the keys"
                                                       : "");
}

static const char *read_key_value(struct arena *arena, const struct option_row *row,
                                  const char *text, void *field)
{
    struct key_value_list *settings = field;
    ws_setting setting;
    const char *error_message = split_key_value(arena, row, text, &setting);

    VEC_PUSH(arena, settings, setting);
    return error_message;
}

static const char *read_variation(struct arena *arena, const struct option_row *row,
                                  const char *text, void *field)
{
    struct parameter_sweep *variation = field;
    ws_setting setting;
    const char *error_message = split_key_value(arena, row, text, &setting);

    variation->key = setting.key;
    return error_message ? error_message : read_list(arena, row, setting.value, &variation->values);
}

#define FIELD(field) .offset = offsetof(struct command_options, field)
#define TEXT(field, shown) .value_name = shown, .read_value = read_text, FIELD(field)
#define CHOICE(field, shown) .value_name = shown, .read_value = read_choice, FIELD(field)
#define COUNT(field, shown, min, max)                                                              \
    .value_name = shown, .read_value = read_count, FIELD(field),                                   \
    .constraints = { true, min, max, 1 }
#define LIST(field, max)                                                                           \
    .value_name = "LIST", .read_value = read_list, FIELD(field),                                   \
    .constraints = { true, 1, max, WS_MAX_SWEEP_POINTS }

const struct option_row option_table[OPTION_COUNT] = {
    [OPTION_OUTPUT] = { "output", 'o', TEXT(output_path, "FILE"),
                        .help_text = "The file to write" },
    [OPTION_CONFINE] = { "sms", COUNT(sm_count, "N", 1, WS_MAX_SMS),
                         .help_text = "Confine the program to N SMs of the real card" },
    [OPTION_ANCHOR_SMS] = { "anchor-sms", .value_name = "LIST", .read_value = read_list,
                            FIELD(anchor_sms_list),
                            .constraints = { true, 1, WS_MAX_SMS, WS_MAX_ANCHORS },
                            .help_text = "Also time the program on these SM counts, as anchors" },
    [OPTION_KEEP_RECORDS] = { "keep-records", TEXT(records_output_directory, "DIR"),
                              .help_text = "Keep the raw records in this new directory" },
    [OPTION_FROM_RECORDS] = { "from-records", TEXT(records_input_directory, "DIR"),
                              .help_text = "Build the trace from kept records; needs no GPU" },
    [OPTION_DATABASE] = { "db", TEXT(database_path, "FILE"),
                          .help_text = "An SQLite database of measurements" },
    [OPTION_NAME] = { "name", TEXT(workload_name, "NAME"),
                      .help_text = "The program's name in the database" },
    [OPTION_TIMED_CARD] = { "card", TEXT(card_name, "NAME|FILE"),
                            .help_text = "The card that the table was timed on" },
    [OPTION_TIMED_SMS] = { "sms", COUNT(sm_count, "N", 1, WS_MAX_SMS),
                           .help_text = "The SMs that it was timed on (default: the whole card)" },
    [OPTION_COLUMN] = { "column", .value_name = "ROLE=NAME", .read_value = read_key_value,
                        FIELD(column_overrides), .is_repeatable = true,
                        .help_text =
                            "Which column, or none, holds the time, blocks, size, sms, threads, "
                            "clock_mhz, unit, card or kernel; ignore=NAME lets a column differ "
                            "between "
                            "repeats; may be repeated" },
    [OPTION_WHERE] = { "where", .value_name = "NAME=VALUE", .read_value = read_key_value,
                       FIELD(row_filters), .is_repeatable = true,
                       .help_text = "Only rows with this value in that column; may be repeated" },
    [OPTION_UNIT] = { "unit", .value_name = "ns|us|ms|s", .read_value = read_word, FIELD(time_unit),
                      .help_text = "The unit of time, if the table gives none" },
    [OPTION_DECIMAL] = { "decimal", .value_name = "point|comma", .read_value = read_word,
                         FIELD(decimal_mark),
                         .help_text = "The decimal mark, if the numbers leave it open" },
    [OPTION_PER_BLOCK] = { "per-block", COUNT(size_per_block, "N", 1, MAX_SIZE),
                           .help_text = "The part of the size that one block does" },
    [OPTION_REFERENCE] = { "reference", FIELD(measures_reference),
                           .help_text = "Time the reference workloads in place of a program" },
    [OPTION_ONLY] = { "only",
                      .value_name =
                          "tuning|check|steps|frameworks|frameworks-tuning|frameworks-check",
                      .read_value = read_word, FIELD(workload_set),
                      .help_text = "One set of the reference workloads" },
    [OPTION_EXPORT] = { "export", TEXT(export_path, "FILE.csv"),
                        .help_text = "Write the database's runs as CSV; alone, this needs no GPU" },
    [OPTION_TOLERANCE] = { "tolerance", .value_name = "PERCENT", .read_value = read_percent,
                           FIELD(tolerance_pct),
                           .help_text = "Exit with 1 if the mean error is larger (default: 10%)" },
    [OPTION_BANDS] = { "bands", TEXT(bands_path, "FILE.csv"),
                       .help_text = "Also write the check set's error bands" },
    [OPTION_CONFINE_LIST] = { "sms", LIST(sms_list, WS_MAX_SMS),
                              .help_text =
                                  "SM counts of the real card to run on (default: all of it)" },
    [OPTION_SIZES] = { "sizes", LIST(sizes_list, MAX_SIZE),
                       .help_text = "Values for {size} in the program's arguments" },
    [OPTION_REPEATS] = { "repeats", COUNT(repeat_count, "N", 1, MAX_REPEATS),
                         .help_text = "Runs of each point (default: 3)" },
    [OPTION_SMS] = { "sms", COUNT(sm_count, "N", 1, WS_MAX_SMS),
                     .help_text = "Give the card N SMs and keep its memory system" },
    [OPTION_SMS_LIST] = { "sms", LIST(sms_list, WS_MAX_SMS),
                          .help_text = "SM counts to try, with the same memory system" },
    [OPTION_BLOCKS] = { "blocks", COUNT(block_count, "N", 1, MAX_BLOCKS),
                        .help_text = "Resize the grid to N blocks, keeping the work per block" },
    [OPTION_BLOCKS_LIST] = { "blocks", LIST(blocks_list, MAX_BLOCKS),
                             .help_text = "Grid sizes to try, keeping the work per block" },
    [OPTION_THREADS_LIST] = { "threads", LIST(threads_list, MAX_THREADS),
                              .help_text =
                                  "Block sizes to try for a sketch, keeping its total of threads" },
    [OPTION_VARY] = { "vary", .value_name = "KEY=LIST", .read_value = read_variation,
                      FIELD(varied_parameter),
                      .constraints = { .max_value_count = MAX_VARIED_VALUES },
                      .help_text = "Values of a card parameter to try: numbers or words" },
    [OPTION_SPLIT] = { "split", FIELD(is_split),
                       .help_text =
                           "Run two inputs side by side: the first on those SMs, the second on "
                           "the rest of the card" },
    [OPTION_WITHIN] = { "within", .value_name = "PERCENT", .read_value = read_percent,
                        FIELD(within_pct),
                        .help_text = "How much slower than at the maximum SM count it may be "
                                     "(default: 10%)" },
    [OPTION_TARGET] = { "target", .value_name = "TIME", .read_value = read_time, FIELD(target_us),
                        .help_text = "The longest that it may take, such as 2ms" },
    [OPTION_STEP] = { "step", COUNT(sm_step, "N", 1, WS_MAX_SMS),
                      .help_text =
                          "Try multiples of N SMs (default: those that the driver grants)" },
    [OPTION_CPU_TIME] = { "cpu-time", .value_name = "TIME", .read_value = read_time, FIELD(cpu_us),
                          .help_text =
                              "What the CPU version takes for the kernels' work, such as 1.5s" },
    [OPTION_SERIAL] = { "serial", .value_name = "F", .read_value = read_fraction,
                        FIELD(serial_fraction),
                        .help_text = "The serial fraction of the original run: 0.1, 10% or 1/11" },
    [OPTION_SPEEDUP] = { "speedup", .value_name = "S", .read_value = read_speedups, FIELD(speedups),
                         .constraints = { .max = INFINITY, .max_value_count = MAX_SPEEDUPS },
                         .help_text =
                             "The speed-up of the rest, or a list of them (default: inf)" },
    [OPTION_OBSERVED] = { "observed", .value_name = "X", .read_value = read_speedups,
                          FIELD(observed_speedups),
                          .constraints = { .max_value_count = MAX_OBSERVED },
                          .help_text = "A measured overall speed-up to check, or a list of them" },
    [OPTION_THREADS] = { "threads", COUNT(thread_count, "N", 1, INT32_MAX),
                         .help_text = "Threads per block" },
    [OPTION_REGISTERS] = { "registers", COUNT(register_count, "N", 0, INT32_MAX),
                           .help_text = "Registers per thread (default: too few to matter)" },
    [OPTION_SHARED] = { "shared", COUNT(shared_bytes, "BYTES", 0, INT32_MAX),
                        .help_text = "Shared memory per block, static and dynamic (default: 0)" },
    [OPTION_SCALE_MEMORY] = { "scale-memory", FIELD(scales_memory),
                              .help_text =
                                  "Scale L2, bandwidths and chip-wide rates with the SMs" },
    [OPTION_REFIT_GRID] = { "refit-grid", FIELD(refits_grid),
                            .help_text =
                                "Size persistent grids to the SMs, with the same total work" },
    [OPTION_CARD] = { "card", TEXT(card_name, "NAME|FILE"),
                      .help_text =
                          "A card from `warpstep cards`, or a YAML file. A trace defaults to "
                          "the card that it was captured on" },
    [OPTION_FROM] = { "from", TEXT(source_card_name, "CARD"),
                      .help_text = "Split the speed-up from this card into its causes" },
    [OPTION_TO] = { "to", TEXT(target_card_name, "CARD"),
                    .help_text = "And to this one. Either defaults to the input's card" },
    [OPTION_SET] = { "set", .value_name = "KEY=VALUE", .read_value = read_key_value,
                     FIELD(card_overrides), .is_repeatable = true,
                     .help_text = "Change a card parameter; may be repeated" },
    [OPTION_KERNEL] = { "kernel", TEXT(kernel_pattern, "PATTERN"),
                        .help_text = "Only launches whose name holds this; * and ? are wildcards" },
    [OPTION_PROFILED] = { "profiled", FIELD(is_profiled_only),
                          .help_text =
                              "Only work between cudaProfilerStart() and cudaProfilerStop()" },
    [OPTION_SKIP] = { "skip", COUNT(skip_count, "N", 0, MAX_SIZE),
                      .help_text = "Skip the first N of the launches that match" },
    [OPTION_LAUNCHES] = { "launches", COUNT(launch_count, "N", 1, MAX_SIZE),
                          .help_text = "Keep at most N launches" },
    [OPTION_DEVICE] = { "device", COUNT(device_index, "N", 0, MAX_DEVICE),
                        .help_text =
                            "The card, as CUDA numbers them (default: that of the first kernel)" },
    [OPTION_RANGE] = { "range", TEXT(range_pattern, "PATTERN"),
                       .help_text = "Only launches and copies whose path of NVTX ranges, such as "
                                    "step/attention, holds this" },
    [OPTION_BY] = { "by", .value_name = "kernel|range", .read_value = read_word, FIELD(group_key),
                    .help_text = "A row for every kernel or NVTX range, over all its launches" },
    [OPTION_BLIND] = { "blind", FIELD(is_blind),
                       .help_text =
                           "Use the model alone, not anchored to the trace's measured times" },
    [OPTION_EXACT] = { "exact", FIELD(is_exact),
                       .help_text = "Simulate every warp, with no sampling" },
    [OPTION_TIME] = { "time", CHOICE(time_kind, "kernel|total"),
                      .help_text =
                          "Compare the time during which kernels run (default), or the total "
                          "with copies, launch cost and host time" },
    [OPTION_FORMAT] = { "format", CHOICE(format, "table|csv|json"),
                        .help_text = "For people (default), or every row for programs" },
    [OPTION_PAGE_FORMAT] = { "format", CHOICE(format, "table|csv|json|markdown"),
                             .help_text = "For people (default), every row for programs, or the "
                                          "tables for a page" },
    [OPTION_PARAMETERS] = { "parameters", FIELD(lists_parameters),
                            .help_text =
                                "In CSV and JSON, a row per parameter instead of one for the "
                                "card" },
    [OPTION_PLOT] = { "plot", TEXT(plot_path, "FILE.svg"), .help_text = "Also draw the result" },
    [OPTION_JOBS] = { "jobs", COUNT(job_count, "N", 1, MAX_JOBS),
                      .help_text = "Threads to use (default: every core); the output is the same" },
    [OPTION_HELP] = { "help", 'h', FIELD(prints_help), .help_text = "Show this help" },
};
