#include "traces/capture/inject/run_plan.h"

#include <string.h>

#include "traces/capture/records/cubin.h"

static void add_record(struct run_plan *plan, struct raw_record record)
{
    struct planned_kernel *last_kernel =
        plan->kernels.count ? &plan->kernels.items[plan->kernels.count - 1] : nullptr;

    if (record.kind == RECORD_PLAN_KERNEL) {
        struct planned_kernel kernel = {};

        record_read_part(&record, &kernel.plan, sizeof kernel.plan);
        kernel.value_logging_flags = record.unread_payload;
        VEC_PUSH(plan->arena, &plan->kernels, kernel);
        *hash_map_get_or_insert(plan->arena, &plan->kernel_indices, kernel.plan.id) =
            plan->kernels.count;
        *hash_map_get_or_insert(plan->arena, &plan->planned_cubins, kernel.plan.cubin_hash) = 1;
    } else if (record.kind == RECORD_PLAN_CONSTANT && last_kernel) {
        struct planned_constant constant;

        record_read_part(&record, &constant.plan, sizeof constant.plan);
        constant.name = record_get_text(&record);
        VEC_PUSH(plan->arena, &last_kernel->constants, constant);
    } else if (record.kind == RECORD_PLAN_CODE && last_kernel) {
        record_read_part(&record, &last_kernel->code_plan, sizeof last_kernel->code_plan);
    } else if (record.kind == RECORD_PLAN_GROUP) {
        struct planned_group group = {};

        record_read_part(&record, &group.plan, sizeof group.plan);
        group.block_indices = record.unread_payload;
        VEC_PUSH(plan->arena, &plan->groups, group);
    } else if (record.kind == RECORD_PLAN_LAUNCH) {
        struct planned_launch launch;

        record_read_part(&record, &launch.plan, sizeof launch.plan);
        launch.name = record_get_text(&record);
        VEC_PUSH(plan->arena, &plan->launches, launch);
        *hash_map_get_or_insert(plan->arena, &plan->launch_indices, launch.plan.id) =
            plan->launches.count;
    } else if (record.kind == RECORD_PLAN_SUBSTITUTE) {
        struct substitute_plan substitute;

        record_read_part(&record, &substitute, sizeof substitute);
        VEC_PUSH(plan->arena, &plan->substitutes, substitute);
    }
}

void run_plan_read(struct arena *arena, const char *path, struct run_plan *plan)
{
    record_list records = {};
    struct error ignored;

    *plan = (struct run_plan){ .arena = arena };
    record_file_read(arena, path, &records, &ignored);
    VEC_FOR_EACH (record, &records)
        add_record(plan, *record);
    plan->pending_substitute_count = plan->substitutes.count ? plan->groups.count : 0;
}

/* A run-time compiler may emit the same code under another name or in another module. */
static void add_aliases(struct run_plan *plan, uint64_t cubin_hash, struct byte_span image)
{
    struct arena *scratch = arena_new();
    const struct cubin cubin = cubin_parse(scratch, image);

    VEC_FOR_EACH (section, &cubin.sections) {
        const char *name = cubin_get_function_name(section);

        for (size_t i = 0; name && i < plan->kernels.count; i++) {
            const struct code_plan code = plan->kernels.items[i].code_plan;

            if (code.bytes != section->contents.size ||
                run_plan_find_kernel(plan, cubin_hash, name) ||
                code.hash != hash_bytes(0, section->contents.data, section->contents.size))
                continue;
            *hash_map_get_or_insert(plan->arena, &plan->kernel_indices,
                                    compute_kernel_id(cubin_hash, name)) = i + 1;
            *hash_map_get_or_insert(plan->arena, &plan->planned_cubins, cubin_hash) = 1;
        }
    }
    arena_free(scratch);
}

bool run_plan_add_module(struct run_plan *plan, uint64_t cubin_hash, struct byte_span cubin)
{
    if (plan->substitutes.count)
        add_aliases(plan, cubin_hash, cubin);
    return hash_map_get(&plan->planned_cubins, cubin_hash);
}

const struct planned_kernel *run_plan_find_kernel(const struct run_plan *plan, uint64_t cubin_hash,
                                                  const char *name)
{
    const uint64_t index_plus_one =
        hash_map_get(&plan->kernel_indices, compute_kernel_id(cubin_hash, name));

    return index_plus_one ? &plan->kernels.items[index_plus_one - 1] : nullptr;
}

const struct planned_launch *run_plan_find_launch(const struct run_plan *plan, uint64_t id)
{
    const uint64_t index_plus_one = hash_map_get(&plan->launch_indices, id);

    return index_plus_one ? &plan->launches.items[index_plus_one - 1] : nullptr;
}

static bool insert_key(struct run_plan *plan, uint64_t key)
{
    return ++*hash_map_get_or_insert(plan->arena, &plan->claimed_keys, key) == 1;
}

bool run_plan_claim_launch(struct run_plan *plan, const struct planned_launch *launch,
                           const struct planned_kernel *kernel, uint64_t pointer_hash,
                           struct byte_span parameters, struct planned_group *group)
{
    if (!launch || !kernel || launch->plan.group_index >= plan->groups.count)
        return false;

    const uint64_t index = launch->plan.group_index;
    struct planned_group *state = &plan->groups.items[index];
    const bool has_new_parameters =
        insert_key(plan, hash_bytes(index, parameters.data, parameters.size));
    *group = *state;
    if (state->variant_count < state->plan.max_variant_count &&
        insert_key(plan, hash_add(~pointer_hash, index))) {
        state->variant_count++;
        return true;
    }
    if (state->summary_only_count == state->plan.max_summary_only_count ||
        !(has_new_parameters || kernel->plan.is_data_dependent))
        return false;
    state->summary_only_count++;
    group->plan.full_block_count = group->plan.prefix_block_count = 0;
    group->plan.log_capacity_words = 0;
    return true;
}

static bool has_signature(const struct substitute_plan *substitute,
                          const Sanitizer_LaunchData *launch, struct launch_parameters parameters)
{
    const uint32_t grid[3] = { launch->gridDim_x, launch->gridDim_y, launch->gridDim_z };
    const uint32_t block[3] = { launch->blockDim_x, launch->blockDim_y, launch->blockDim_z };

    return memcmp(substitute->grid, grid, sizeof grid) == 0 &&
           memcmp(substitute->block, block, sizeof block) == 0 &&
           (!parameters.is_known ||
            parameters.dynamic_shared_bytes == substitute->dynamic_shared_bytes);
}

bool run_plan_claim_substitute(struct run_plan *plan, const Sanitizer_LaunchData *launch,
                               struct launch_parameters parameters,
                               const struct planned_kernel **kernel, uint64_t *id,
                               struct planned_group *group)
{
    for (size_t i = 0; *kernel && i < plan->substitutes.count; i++) {
        const struct substitute_plan *substitute = &plan->substitutes.items[i];
        const uint64_t index_plus_one = hash_map_get(&plan->kernel_indices, substitute->kernel_id);

        if (!index_plus_one ||
            plan->kernels.items[index_plus_one - 1].code_plan.hash != (*kernel)->code_plan.hash ||
            substitute->group_index >= plan->groups.count ||
            plan->groups.items[substitute->group_index].variant_count ||
            !has_signature(substitute, launch, parameters))
            continue;
        *kernel = &plan->kernels.items[index_plus_one - 1];
        *id = substitute->id;
        *group = plan->groups.items[substitute->group_index];
        plan->groups.items[substitute->group_index].variant_count = 1;
        plan->pending_substitute_count--;
        return true;
    }
    return false;
}
