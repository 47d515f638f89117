#include <errno.h>
#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/text.h"
#include "benchmark/resource_usage.h"
#include "benchmark/sections.h"
#include "validate/measure/reference_workloads.h"

static const char usage[] =
    "Usage: warpstep-benchmark [OPTION]... [INPUT]...\n"
    "Times warpstep and prints Markdown tables. With no INPUT and no --traces, it takes the\n"
    "bundled inputs, the framework traces and some large sketches.\n\n"
    "  --section NAME   run, exact, commands, frameworks, launches, sweep, threads, sampling,\n"
    "                   scaling, import or accel-sim; may be repeated (default: all)\n"
    "  --exact-limit N  Skip exact runs of over N warp instructions (default: 1e9)\n"
    "  --budget N       Warp instructions for each input's exact points in sweep and sampling\n"
    "                   (default: 5e8)\n"
    "  --api-only       Skip the CLI measurements, which halves the run time\n"
    "  --quick          In commands and frameworks, time sweep and fit on every 8th input only\n"
    "  --brief          Print only the summary rows\n"
    "  --card NAME      The card for the following inputs\n"
    "  --traces DIR     Use the Accel-Sim trace in each subdirectory of DIR\n"
    "  --accel-sim PATH Time this accel-sim.out on the same Accel-Sim traces and SM counts\n"
    "  --config FILE    An Accel-Sim configuration for the following inputs; may be repeated\n";

static constexpr double DEFAULT_EXACT_LIMIT = 1e9;
static constexpr double DEFAULT_BUDGET = 5e8;

enum {
    GROUP_REFERENCE,
    GROUP_SKETCHES,
    GROUP_BUNDLED,
    GROUP_FRAMEWORKS,
    GROUP_COMMAND_LINE,
    GROUP_COUNT
};

/* Every section that takes inputs also covers GROUP_COMMAND_LINE. */
enum { USUAL_GROUP_MASK = 1 << GROUP_REFERENCE | 1 << GROUP_SKETCHES };

static const struct benchmark_section {
    const char *name;
    void (*run_on_group)(const struct benchmark_options *options, const struct input_group *group);
    void (*run_standalone)(const struct benchmark_options *options);
    unsigned group_mask;
} sections[] = {
    { "run", .run_on_group = measure_default_runs,
      .group_mask = USUAL_GROUP_MASK | 1 << GROUP_FRAMEWORKS },
    { "exact", .run_on_group = measure_exact_runs, .group_mask = USUAL_GROUP_MASK },
    { "commands", .run_on_group = measure_default_commands, .group_mask = 1 << GROUP_BUNDLED },
    { "frameworks", .run_on_group = measure_default_commands, .group_mask = 1 << GROUP_FRAMEWORKS },
    { "launches", .run_standalone = measure_many_launches },
    { "sweep", .run_on_group = measure_sweeps, .group_mask = USUAL_GROUP_MASK },
    { "threads", .run_on_group = measure_thread_speedup, .group_mask = USUAL_GROUP_MASK },
    { "sampling", .run_on_group = measure_sampling_error, .group_mask = USUAL_GROUP_MASK },
    { "scaling", .run_standalone = measure_scaling },
    { "import", .run_standalone = measure_import },
    { "accel-sim", .run_on_group = compare_with_accel_sim },
};

struct benchmark_plan {
    struct benchmark_options options;
    struct input_group groups[GROUP_COUNT];
    const char *card_name;
    path_list accel_sim_configs;
    bool are_configs_used; /* by an input, so the next --config starts a new list */
    unsigned section_mask; /* bit i selects sections[i] */
};

/* Paths must be absolute: Accel-Sim writes to its working directory, so it runs in a temporary
 * one. */
static const char *get_absolute_path(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, nullptr);

    if (!resolved)
        exit_with_error("%s: %s", path, strerror(errno));
    path = arena_strdup(arena, resolved);
    free(resolved);
    return path;
}

static void add_input(struct benchmark_plan *plan, int group, const char *path)
{
    struct arena *arena = plan->options.arena;
    const char *list = text_ends_with(path, "kernelslist.g")
                           ? path
                           : arena_printf(arena, "%s/kernelslist.g", path);
    struct benchmark_input input = { arena_strdup(arena, path), file_get_stem(arena, path),
                                     .card_name = plan->card_name,
                                     .accel_sim_configs = plan->accel_sim_configs };

    plan->are_configs_used = true;
    if (access(list, R_OK) == 0) {
        input.kernel_list_path = get_absolute_path(arena, list);
        input.name =
            basename(get_absolute_path(arena, file_get_directory(arena, input.kernel_list_path)));
    }
    VEC_PUSH(arena, &plan->groups[group].inputs, input);
}

static void add_matching_inputs(struct benchmark_plan *plan, int group, const char *directory,
                                const char *pattern)
{
    glob_t matches;

    if (glob(arena_printf(plan->options.arena, "%s/%s", directory, pattern), 0, nullptr,
             &matches) != 0)
        exit_with_error("%s has no %s", directory, pattern);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        add_input(plan, group, matches.gl_pathv[i]);
    globfree(&matches);
}

static void add_reference_workloads(struct benchmark_plan *plan)
{
    struct reference_workload_list list = { .arena = plan->options.arena };
    struct error err;

    if (!reference_select_workloads(&list, nullptr, nullptr, &err))
        exit_with_error("%s", err.message);
    VEC_FOR_EACH (workload, &list.workloads)
        add_input(plan, GROUP_REFERENCE,
                  arena_printf(list.arena, "%s/traces/examples/%s.wst", WARPSTEP_SOURCE_DIRECTORY,
                               workload->name));
}

static unsigned get_section_bit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcmp(sections[i].name, name) == 0)
            return 1U << i;
    exit_with_error("there is no section '%s'; see --help", name);
}

static double parse_instruction_count(const char *option, const char *text)
{
    double value;

    if (!text_parse_number(text, &value) || value < 0)
        exit_with_error("%s is '%s'; expected a number of warp instructions, such as 1e9", option,
                        text);
    return value;
}

static void parse_arguments(struct benchmark_plan *plan, int argc, char **argv)
{
    static const struct option long_options[] = {
        { "section", required_argument, nullptr, 's' },
        { "exact-limit", required_argument, nullptr, 'e' },
        { "budget", required_argument, nullptr, 'u' },
        { "api-only", no_argument, nullptr, 'o' },
        { "quick", no_argument, nullptr, 'q' },
        { "brief", no_argument, nullptr, 'b' },
        { "card", required_argument, nullptr, 'c' },
        { "traces", required_argument, nullptr, 't' },
        { "accel-sim", required_argument, nullptr, 'a' },
        { "config", required_argument, nullptr, 'f' },
        { "help", no_argument, nullptr, 'h' },
        {},
    };
    struct benchmark_options *options = &plan->options;

    /* The leading "-" makes getopt return operands in order, as option 1, so that --card applies
     * only to later inputs. */
    for (int option; (option = getopt_long(argc, argv, "-", long_options, nullptr)) != -1;) {
        switch (option) {
        case 1:
            add_input(plan, GROUP_COMMAND_LINE, optarg);
            break;
        case 't':
            add_matching_inputs(plan, GROUP_COMMAND_LINE, optarg, "*/kernelslist.g");
            break;
        case 's':
            plan->section_mask |= get_section_bit(optarg);
            break;
        case 'e':
            options->max_exact_instructions = parse_instruction_count("--exact-limit", optarg);
            break;
        case 'u':
            options->instruction_budget = parse_instruction_count("--budget", optarg);
            break;
        case 'o':
            options->is_api_only = true;
            break;
        case 'q':
            options->is_quick = true;
            break;
        case 'b':
            options->is_brief = true;
            break;
        case 'c':
            plan->card_name = optarg;
            break;
        case 'a':
            options->accel_sim_path = get_absolute_path(options->arena, optarg);
            break;
        case 'f':
            if (plan->are_configs_used)
                plan->accel_sim_configs = (path_list){};
            plan->are_configs_used = false;
            VEC_PUSH(options->arena, &plan->accel_sim_configs,
                     get_absolute_path(options->arena, optarg));
            break;
        default:
            (void)fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

/* benchmark/update.sh locates the section in docs/speed.md by these markers. */
static void print_section(const struct benchmark_plan *plan,
                          const struct benchmark_section *section)
{
    printf("<!-- %s: begin -->\n", section->name);
    if (section->run_standalone)
        section->run_standalone(&plan->options);
    for (int group = 0; group < GROUP_COUNT && section->run_on_group; group++)
        if (group == GROUP_COMMAND_LINE || section->group_mask >> group & 1)
            section->run_on_group(&plan->options, &plan->groups[group]);
    printf("\n<!-- %s: end -->\n", section->name);
}

int main(int argc, char **argv)
{
    char directory[] = P_tmpdir "/warpstep-benchmark-XXXXXX";
    struct benchmark_plan plan = {
        .options = { arena_new(), directory, .max_exact_instructions = DEFAULT_EXACT_LIMIT,
                     .instruction_budget = DEFAULT_BUDGET },
        .groups = { { .title = "reference workloads" },
                    { .title = "large sketches" },
                    { .title = "bundled inputs" },
                    { .title = "framework traces" },
                    { .title = "given inputs" } },
    };

    parse_arguments(&plan, argc, argv);
    if (plan.section_mask & get_section_bit("accel-sim") && !plan.options.accel_sim_path)
        exit_with_error("the section accel-sim needs --accel-sim PATH");
    if (!plan.section_mask) {
        plan.section_mask = plan.options.accel_sim_path ? ~0U : ~get_section_bit("accel-sim");
        if (plan.groups[GROUP_COMMAND_LINE].inputs.count) /* `commands` covers them */
            plan.section_mask &= ~get_section_bit("frameworks");
    }
    if (!plan.groups[GROUP_COMMAND_LINE].inputs.count) {
        add_reference_workloads(&plan);
        add_matching_inputs(&plan, GROUP_SKETCHES, WARPSTEP_SOURCE_DIRECTORY,
                            "benchmark/sketches/*.yaml");
        add_matching_inputs(&plan, GROUP_BUNDLED, WARPSTEP_SOURCE_DIRECTORY,
                            "traces/examples/*.wst");
        add_matching_inputs(&plan, GROUP_BUNDLED, WARPSTEP_SOURCE_DIRECTORY,
                            "traces/examples/*.yaml");
        add_matching_inputs(&plan, GROUP_FRAMEWORKS, WARPSTEP_SOURCE_DIRECTORY,
                            "validate/traces-frameworks/*.wst");
    }
    if (!mkdtemp(directory))
        exit_with_error("%s: %s", directory, strerror(errno));
    printf("warpstep %s on %ld cores\n", ws_version(), sysconf(_SC_NPROCESSORS_ONLN));
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (plan.section_mask >> i & 1)
            print_section(&plan, &sections[i]);
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(plan.options.arena);
    return 0;
}
