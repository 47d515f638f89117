#include "traces/capture/postprocess/placeholder.h"

#include "base/symbols/demangle.h"

struct kernel placeholder_create_kernel(struct arena *arena, const struct timed_work *work,
                                        struct path_table *table)
{
    static const struct instruction exit_instruction = {
        .op = OP_BRANCH,
        .control = { .write_scoreboard = NO_SCOREBOARD, .read_scoreboard = NO_SCOREBOARD }
    };

    path_table_add(arena, table,
                   (struct warp_path){ &(struct path_step){ STEP_RUN, .count = 1 }, 1 });
    return (struct kernel){
        .name = demangle_symbol(arena, work->name),
        .registers_per_thread = (int32_t)work->record.register_count,
        .code = arena_copy(arena, &exit_instruction, 1, sizeof exit_instruction),
        .instruction_count = 1,
    };
}

struct launch placeholder_create_launch(struct arena *arena, const struct timed_work *work,
                                        uint32_t kernel_index)
{
    struct launch launch = work_create_launch(work);

    launch.kernel_index = kernel_index;
    launch.is_timing_only = true;
    launch.class_count = launch.block_class_map_length = 1;
    launch.class_path_indices = ARENA_NEW(arena, uint32_t, launch_get_warps_per_block(&launch));
    launch.block_class_map = ARENA_NEW(arena, uint32_t, 1);
    return launch;
}

enum capture_warning_kind placeholder_find_warning_kind(const struct capture_records *records,
                                                        const struct timed_work *work)
{
    const struct device_function *function =
        module_table_find_candidate(&records->module_table, work);
    const struct path_run_launch *launch = coverage_find_launch(records, work);

    if (function && device_function_is_opaque(function))
        return function->uses_device_launch ? WARNING_DEVICE_LAUNCH : WARNING_UNTIMED_MMA;
    if (launch && launch->log && launch_log_is_mostly_external(launch->log))
        return WARNING_MOSTLY_EXTERNAL;
    return launch ? WARNING_NOT_PATCHED : WARNING_NO_PATHS;
}
