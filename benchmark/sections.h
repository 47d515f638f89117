/* The benchmark's sections. Each function prints one Markdown table. */
#ifndef BENCHMARK_SECTIONS_H
#define BENCHMARK_SECTIONS_H

#include "benchmark/markdown_table.h"

typedef VEC(const char *) path_list;

struct benchmark_input {
    const char *path, *name;
    const char *card_name;        /* NULL for the input's default card */
    const char *kernel_list_path; /* NULL unless the input is an Accel-Sim trace */
    path_list accel_sim_configs;
};

/* Inputs that share a table and its summary rows. */
struct input_group {
    const char *title;
    VEC(struct benchmark_input) inputs;
};

struct benchmark_options {
    struct arena *arena;
    const char *temp_directory;
    bool is_brief, is_api_only, is_quick;
    /* Limits in warp instructions: for one exact run, and for the sum of an input's exact
     * points. */
    double max_exact_instructions, instruction_budget;
    const char *accel_sim_path;
};

struct markdown_table create_group_table(const struct benchmark_options *options,
                                         const struct input_group *group, const char *title,
                                         const char *const *headings, int summary_mask);

void measure_default_commands(const struct benchmark_options *options,
                              const struct input_group *group);
void measure_many_launches(const struct benchmark_options *options);
void measure_default_runs(const struct benchmark_options *options, const struct input_group *group);
void measure_exact_runs(const struct benchmark_options *options, const struct input_group *group);
void measure_thread_speedup(const struct benchmark_options *options,
                            const struct input_group *group);
void measure_sweeps(const struct benchmark_options *options, const struct input_group *group);
void measure_sampling_error(const struct benchmark_options *options,
                            const struct input_group *group);
void compare_with_accel_sim(const struct benchmark_options *options,
                            const struct input_group *group);
void measure_scaling(const struct benchmark_options *options);
void measure_import(const struct benchmark_options *options);

#endif
