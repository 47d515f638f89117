#include "benchmark/sections.h"

#include <math.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "benchmark/markdown_table.h"
#include "benchmark/resource_usage.h"
#include "benchmark/steps.h"

/* The ratios to Accel-Sim divide by a few milliseconds, which vary between single runs. */
static constexpr double RATIO_MIN_CPU_S = 0.3;

static const struct resource_usage NOT_MEASURED = { NAN, NAN, NAN, NAN, NAN };

struct markdown_table create_group_table(const struct benchmark_options *options,
                                         const struct input_group *group, const char *title,
                                         const char *const *headings, int summary_mask)
{
    return (struct markdown_table){ options->arena,
                                    arena_printf(options->arena, "%s: %s", title, group->title),
                                    headings,
                                    .summary_mask = group->inputs.count > 1 ? summary_mask : 0,
                                    .is_brief = options->is_brief && group->inputs.count > 1 };
}

static struct benchmark_job bind_job_to_input(const struct benchmark_input *input,
                                              struct benchmark_job job)
{
    job.input_path = input->path;
    job.card_name = input->card_name;
    return job;
}

static struct resource_usage measure_input(const struct benchmark_input *input,
                                           struct benchmark_job job)
{
    return measure_job(bind_job_to_input(input, job));
}

static struct resource_usage measure_input_with_cli(const struct benchmark_options *options,
                                                    const struct benchmark_input *input,
                                                    struct benchmark_job job)
{
    job.uses_cli = true;
    return options->is_api_only ? NOT_MEASURED : measure_input(input, job);
}

static double count_warp_instructions(const struct benchmark_input *input)
{
    return measure_input(input, (struct benchmark_job){ .operation = OPERATION_RUN })
        .warp_instruction_count;
}

static void finish_exact_table(struct markdown_table *table, const struct input_group *group,
                               size_t exact_count, const char *option)
{
    markdown_table_print_summaries(table);
    if (exact_count < group->inputs.count)
        printf("\nExact figures cover %zu of the %zu %s; the others are past `%s`.\n", exact_count,
               group->inputs.count, group->title, option);
}

void measure_default_runs(const struct benchmark_options *options, const struct input_group *group)
{
    struct markdown_table table =
        create_group_table(options, group, "One default run",
                           STRINGS("Input", "M warp instructions", "Load, CPU ms", "API, CPU ms",
                                   "API, M instructions/s", "CLI, CPU ms", "CLI, MB"),
                           SUMMARY_GEOMETRIC_MEAN | SUMMARY_MIN | SUMMARY_MAX);

    VEC_FOR_EACH (input, &group->inputs) {
        const struct benchmark_job job = { .operation = OPERATION_RUN };
        const struct resource_usage load =
            measure_input(input, (struct benchmark_job){ .operation = OPERATION_LOAD });
        const struct resource_usage api = measure_input(input, job);
        const struct resource_usage cli = measure_input_with_cli(options, input, job);
        const double instruction_millions = api.warp_instruction_count / 1e6;

        markdown_table_add_row(&table, input->name,
                               ROW(instruction_millions, load.cpu_s * 1e3, api.cpu_s * 1e3,
                                   instruction_millions / api.cpu_s, cli.cpu_s * 1e3, cli.peak_mb));
    }
    markdown_table_print_summaries(&table);
}

void measure_exact_runs(const struct benchmark_options *options, const struct input_group *group)
{
    struct markdown_table table =
        create_group_table(options, group, "One exact run",
                           STRINGS("Input", "API, CPU s", "API, M instructions/s", "API, MB",
                                   "CLI, M instructions/s", "CLI, MB"),
                           SUMMARY_GEOMETRIC_MEAN | SUMMARY_MEDIAN | SUMMARY_MIN | SUMMARY_MAX);
    size_t exact_count = 0;

    VEC_FOR_EACH (input, &group->inputs) {
        if (count_warp_instructions(input) > options->max_exact_instructions)
            continue;

        const struct benchmark_job job = { OPERATION_RUN, .is_exact = true };
        const struct resource_usage api = measure_input(input, job);
        const struct resource_usage cli = measure_input_with_cli(options, input, job);
        const double instruction_millions = api.warp_instruction_count / 1e6;

        exact_count++;
        markdown_table_add_row(&table, input->name,
                               ROW(api.cpu_s, instruction_millions / api.cpu_s, api.peak_mb,
                                   instruction_millions / cli.cpu_s, cli.peak_mb));
    }
    finish_exact_table(&table, group, exact_count, "--exact-limit");
}

void measure_sweeps(const struct benchmark_options *options, const struct input_group *group)
{
    struct markdown_table table = create_group_table(
        options, group,
        arena_printf(options->arena, "A sweep of %d points on two threads", SWEEP_POINT_COUNT),
        STRINGS("Input", "API, wall s", "API, CPU s", "API, MB", "CLI, wall s", "CLI, MB",
                "Exact, wall s", "Exact, MB"),
        SUMMARY_MEDIAN | SUMMARY_MAX);
    size_t exact_count = 0;

    VEC_FOR_EACH (input, &group->inputs) {
        const struct benchmark_job job = { OPERATION_SWEEP, .thread_count = 2 };
        const struct resource_usage api = measure_input(input, job);
        const struct resource_usage cli = measure_input_with_cli(options, input, job);
        const bool is_within_budget =
            count_warp_instructions(input) * SWEEP_POINT_COUNT <= options->instruction_budget;
        const struct resource_usage exact =
            is_within_budget
                ? measure_input(input, (struct benchmark_job){ OPERATION_SWEEP, .thread_count = 2,
                                                               .is_exact = true })
                : NOT_MEASURED;

        exact_count += is_within_budget;
        markdown_table_add_row(&table, input->name,
                               ROW(api.wall_s, api.cpu_s, api.peak_mb, cli.wall_s, cli.peak_mb,
                                   exact.wall_s, exact.peak_mb));
    }
    finish_exact_table(&table, group, exact_count, "--budget");
}

void measure_thread_speedup(const struct benchmark_options *options,
                            const struct input_group *group)
{
    struct markdown_table table = create_group_table(
        options, group, "Speed of that sweep on two threads over one",
        STRINGS("Input", "API", "CLI"), SUMMARY_GEOMETRIC_MEAN | SUMMARY_MEDIAN | SUMMARY_MIN);

    VEC_FOR_EACH (input, &group->inputs) {
        const struct benchmark_job one_thread = { OPERATION_SWEEP, .thread_count = 1 };
        const struct benchmark_job two_threads = { OPERATION_SWEEP, .thread_count = 2 };

        markdown_table_add_row(
            &table, input->name,
            ROW(measure_input(input, one_thread).wall_s / measure_input(input, two_threads).wall_s,
                measure_input_with_cli(options, input, one_thread).wall_s /
                    measure_input_with_cli(options, input, two_threads).wall_s));
    }
    markdown_table_print_summaries(&table);
}

static void simulate_curve(struct benchmark_job job, const int *sm_counts, size_t count,
                           struct scaling_curve *curve)
{
    double kernel_us[CURVE_MAX_SM_COUNT];

    predict_kernel_times(job, sm_counts, count, kernel_us);
    for (size_t i = 0; i < count; i++)
        curve->kernel_us[sm_counts[i]] = kernel_us[i];
}

void measure_sampling_error(const struct benchmark_options *options,
                            const struct input_group *group)
{
    struct markdown_table table =
        create_group_table(options, group, "The default beside exact",
                           STRINGS("Input", "SM counts", "Mean difference, %",
                                   "Worst difference, %", "Steps", "Steps in only one"),
                           SUMMARY_MEAN | SUMMARY_MIN | SUMMARY_MAX);
    size_t exact_count = 0;

    VEC_FOR_EACH (input, &group->inputs) {
        const double instruction_count = count_warp_instructions(input);
        struct scaling_curve sampled = {}, exact = {};
        int sm_counts[CURVE_MAX_SM_COUNT];

        if (instruction_count > options->max_exact_instructions)
            continue;
        for (int i = 0; i < CURVE_MAX_SM_COUNT; i++)
            sm_counts[i] = i + 1;
        simulate_curve(
            bind_job_to_input(input, (struct benchmark_job){ .operation = OPERATION_SWEEP }),
            sm_counts, CURVE_MAX_SM_COUNT, &sampled);
        steps_order_sm_counts(&sampled, sm_counts);

        const size_t count = (size_t)MIN(MAX(options->instruction_budget / instruction_count, 1.0),
                                         (double)CURVE_MAX_SM_COUNT);
        simulate_curve(
            bind_job_to_input(input, (struct benchmark_job){ OPERATION_SWEEP, .is_exact = true }),
            sm_counts, count, &exact);

        const struct curve_agreement agreement = steps_compare_curves(&sampled, &exact);
        exact_count++;
        markdown_table_add_row(&table, input->name,
                               ROW((double)count, agreement.mean_error_pct, agreement.max_error_pct,
                                   agreement.step_count, agreement.unmatched_step_count));
    }
    finish_exact_table(&table, group, exact_count, "--exact-limit");
}

/* If an option is repeated, Accel-Sim uses the last value, so the SM count overrides the
 * configuration files. */
static struct resource_usage measure_accel_sim(const struct benchmark_options *options,
                                               const struct benchmark_input *input, int sm_count)
{
    const char **command =
        ARENA_NEW(options->arena, const char *, 2 * input->accel_sim_configs.count + 8);
    const char **end = command;

    *end++ = options->accel_sim_path;
    *end++ = "-trace";
    *end++ = input->kernel_list_path;
    VEC_FOR_EACH (config, &input->accel_sim_configs) {
        *end++ = "-config";
        *end++ = *config;
    }
    *end++ = "-gpgpu_n_cores_per_cluster";
    *end++ = "1";
    *end++ = "-gpgpu_n_clusters";
    *end = arena_printf(options->arena, "%d", sm_count);
    return measure_subprocess(command, options->temp_directory);
}

void compare_with_accel_sim(const struct benchmark_options *options,
                            const struct input_group *group)
{
    const char *converted_path =
        arena_printf(options->arena, "%s/imported.wst", options->temp_directory);
    struct markdown_table table = create_group_table(
        options, group, "CPU time beside Accel-Sim's",
        STRINGS("Input", "SMs", "Warp instructions", "Accel-Sim, s", "Accel-Sim, MB", "Parsing, ms",
                "Exact, ms", "Ratio", "Ratio with parsing", "CLI on .wst, ratio",
                "CLI on text, ratio"),
        SUMMARY_GEOMETRIC_MEAN);

    VEC_FOR_EACH (input, &group->inputs) {
        if (!input->kernel_list_path || !options->accel_sim_path)
            continue;
        measure_subprocess(STRINGS(WARPSTEP_PROGRAM, "import", input->path, "-o", converted_path),
                           nullptr);

        const struct benchmark_job job = { OPERATION_RUN, .min_cpu_s = RATIO_MIN_CPU_S,
                                           .is_exact = true };
        const struct resource_usage load =
            measure_input(input, (struct benchmark_job){ .operation = OPERATION_LOAD });
        const struct resource_usage run = measure_input(input, job);
        const struct resource_usage on_text = measure_input_with_cli(options, input, job);
        const struct resource_usage on_wst = measure_input_with_cli(
            options, &(struct benchmark_input){ converted_path, .card_name = input->card_name },
            job);
        const struct resource_usage accel_sim =
            measure_accel_sim(options, input, (int)run.sm_count);

        markdown_table_add_row(
            &table, input->name,
            ROW(run.sm_count, run.warp_instruction_count, accel_sim.cpu_s, accel_sim.peak_mb,
                load.cpu_s * 1e3, run.cpu_s * 1e3, accel_sim.cpu_s / run.cpu_s,
                accel_sim.cpu_s / (load.cpu_s + run.cpu_s), accel_sim.cpu_s / on_wst.cpu_s,
                accel_sim.cpu_s / on_text.cpu_s));
    }
    markdown_table_print_summaries(&table);
}
