/* The time of whole commands with their default options, on two threads. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "benchmark/markdown_table.h"
#include "benchmark/resource_usage.h"
#include "benchmark/sections.h"

enum { SMALL_KERNEL_COUNT = 100, QUICK_STRIDE = 8 };

#define LONG_TRACE_PATH WARPSTEP_SOURCE_DIRECTORY "/validate/traces-frameworks/train-resnet.wst"

/* `option` may be NULL. */
static struct resource_usage measure_command(const struct benchmark_options *options,
                                             const char *command,
                                             const struct benchmark_input *input,
                                             const char *option)
{
    struct arena *arena = options->arena;
    VEC(const char *) arguments = {};

    VEC_PUSH(arena, &arguments, WARPSTEP_PROGRAM);
    VEC_PUSH(arena, &arguments, command);
    VEC_PUSH(arena, &arguments, input->path);
    if (strcmp(command, "run") != 0)
        VEC_PUSH(arena, &arguments, "--jobs=2");
    if (strcmp(command, "report") == 0) {
        VEC_PUSH(arena, &arguments, "-o");
        VEC_PUSH(arena, &arguments, arena_printf(arena, "%s/report.html", options->temp_directory));
    }
    if (input->card_name)
        VEC_PUSH(arena, &arguments, arena_printf(arena, "--card=%s", input->card_name));
    VEC_PUSH(arena, &arguments, option);
    VEC_PUSH(arena, &arguments, nullptr);
    return measure_subprocess(arguments.items, nullptr);
}

static size_t count_slower_reports(const struct resource_usage *reports, size_t report_count,
                                   size_t index)
{
    size_t slower_count = 0;

    for (size_t i = 0; i < report_count; i++)
        slower_count += reports[i].cpu_s > reports[index].cpu_s;
    return slower_count;
}

/* A report includes the default sweep and fit, so its time bounds theirs for an omitted input. */
void measure_default_commands(const struct benchmark_options *options,
                              const struct input_group *group)
{
    struct markdown_table table = create_group_table(
        options, group, "Default commands on two threads",
        STRINGS("Input", "`sweep`, wall s", "`fit`, wall s", "`report`, wall s", "`report`, CPU s"),
        SUMMARY_MEDIAN | SUMMARY_MAX);
    const struct benchmark_input *inputs = group->inputs.items;
    const size_t input_count = group->inputs.count;
    struct resource_usage *reports = ARENA_NEW(options->arena, struct resource_usage, input_count);

    for (size_t i = 0; i < input_count; i++)
        reports[i] = measure_command(options, "report", &inputs[i], nullptr);
    for (size_t i = 0; i < input_count; i++) {
        const bool is_omitted =
            options->is_quick && count_slower_reports(reports, input_count, i) % QUICK_STRIDE != 0;
        const double sweep_s =
            is_omitted ? NAN : measure_command(options, "sweep", &inputs[i], nullptr).wall_s;
        const double fit_s =
            is_omitted ? NAN : measure_command(options, "fit", &inputs[i], nullptr).wall_s;

        markdown_table_add_row(&table, inputs[i].name,
                               ROW(sweep_s, fit_s, reports[i].wall_s, reports[i].cpu_s));
    }
    markdown_table_print_summaries(&table);
    if (options->is_quick && input_count > 1)
        printf("\n`sweep` and `fit` cover every %dth input by the CPU time of `report`, from the "
               "slowest.\n",
               QUICK_STRIDE);
}

/* Writes distinct kernels of 8 to 404 blocks that each take a few microseconds. */
static const char *write_small_kernels(const struct benchmark_options *options)
{
    const char *path = arena_printf(options->arena, "%s/small.yaml", options->temp_directory);
    const char *text = "";
    ws_error err;

    for (int i = 0; i < SMALL_KERNEL_COUNT; i++)
        text = arena_printf(options->arena,
                            "%s---\n{kernel: k%d, blocks: %d, threads: 128, "
                            "body: [{load: 4}, {fp32: %d}, {store: 4}]}\n",
                            text, i, 8 + 4 * i, 8 + i);
    if (!ws_file_replace(path, text, strlen(text), &err))
        exit_with_error("%s", err.message);
    return path;
}

void measure_many_launches(const struct benchmark_options *options)
{
    const struct {
        const char *name, *command, *input_path, *option;
    } cases[] = {
        { "`sweep wavefront`", "sweep", "wavefront", nullptr },
        { "`report` of 100 small kernels", "report", write_small_kernels(options), nullptr },
        { "`run --kernel softmax` of `train-resnet`", "run", LONG_TRACE_PATH, "--kernel=softmax" },
    };
    struct markdown_table table = { options->arena, "Programs with many distinct launches",
                                    .headings = STRINGS("Command", "Wall s", "CPU s") };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct resource_usage usage = measure_command(
            options, cases[i].command, &(struct benchmark_input){ .path = cases[i].input_path },
            cases[i].option);

        markdown_table_add_row(&table, cases[i].name, ROW(usage.wall_s, usage.cpu_s));
    }
}
