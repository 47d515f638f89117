#include "sim/stats/aggregation.h"

#include "base/string_interner.h"

struct group_accumulator {
    struct launch_group group;
    double limiter_ns[LIMITER_COUNT];
};

struct launch_aggregator {
    struct arena *scratch;
    const struct trace *trace;
    const char *const *range_paths;
    struct string_interner kernel_names;
    uint32_t *group_numbers; /* by kernel or range: accumulator index + 1 */
    VEC(struct group_accumulator) accumulators;
};

/* The next two functions return the index + 1 of the node's accumulator. */

static size_t find_or_add_kernel_group(struct launch_aggregator *aggregator,
                                       const struct trace_node *node)
{
    const uint32_t kernel = aggregator->trace->launches[node->launch_index].kernel_index;
    const char *name = aggregator->trace->kernels[kernel].name;
    uint32_t *group_number = &aggregator->group_numbers[kernel]; /* avoids hashing long names */

    if (!*group_number)
        *group_number = string_intern(aggregator->scratch, &aggregator->kernel_names, name) + 1;
    if (aggregator->accumulators.count < *group_number)
        VEC_PUSH(aggregator->scratch, &aggregator->accumulators,
                 (struct group_accumulator){ .group = { .name = name, .leaf_name = name } });
    return *group_number;
}

static size_t find_or_add_range_group(struct launch_aggregator *aggregator,
                                      const struct trace_node *node)
{
    const struct nvtx_range *ranges = aggregator->trace->ranges;
    uint32_t *group_numbers = aggregator->group_numbers;

    while (!group_numbers[node->range_number]) {
        struct launch_group group = {};
        uint32_t range = node->range_number; /* the outermost range that has no accumulator */

        while (range && ranges[range - 1].parent_number &&
               !group_numbers[ranges[range - 1].parent_number])
            range = ranges[range - 1].parent_number;
        for (uint32_t ancestor = range; ancestor && ranges[ancestor - 1].parent_number;
             ancestor = ranges[ancestor - 1].parent_number)
            group.depth++;
        group.name = aggregator->range_paths[range];
        group.leaf_name = range ? range_get_name(&ranges[range - 1]) : "";
        group.parent_number = group.depth ? group_numbers[ranges[range - 1].parent_number] : 0;
        VEC_PUSH(aggregator->scratch, &aggregator->accumulators,
                 (struct group_accumulator){ .group = group });
        group_numbers[range] = aggregator->accumulators.count;
    }
    return group_numbers[node->range_number];
}

static void add_launch(struct group_accumulator *accumulator, enum limiter limiter, double ns)
{
    accumulator->group.launch_count++;
    accumulator->group.total_ns += ns;
    accumulator->limiter_ns[limiter] += ns;
}

struct launch_group_list aggregate_launches(struct arena *arena, const struct trace *trace,
                                            enum launch_group_key key,
                                            const struct launch_time *const *times,
                                            const double *durations_ns)
{
    struct launch_aggregator aggregator = { .scratch = arena_new(), .trace = trace };

    aggregator.group_numbers = ARENA_NEW(aggregator.scratch, uint32_t,
                                         MAX(trace->kernel_count, trace->range_count) + (size_t)1);
    if (key == GROUP_BY_RANGE)
        aggregator.range_paths = trace_format_range_paths(arena, trace);
    for (uint32_t i = 0; key != GROUP_BY_NOTHING && i < trace->node_count; i++) {
        if (!times[i])
            continue;

        const size_t group_number =
            (key == GROUP_BY_RANGE ? find_or_add_range_group
                                   : find_or_add_kernel_group)(&aggregator, &trace->nodes[i]);
        struct group_accumulator *accumulators = aggregator.accumulators.items;
        for (size_t number = group_number; accumulators && number;
             number = accumulators[number - 1].group.parent_number) {
            add_launch(&accumulators[number - 1], times[i]->limiter, durations_ns[i]);
            accumulators[number - 1].group.self_ns += number == group_number ? durations_ns[i] : 0;
        }
    }

    const size_t count = aggregator.accumulators.count;
    const struct launch_group_list groups = { ARENA_NEW(arena, struct launch_group, count),
                                             count };
    for (size_t i = 0; aggregator.accumulators.items && i < count; i++) {
        groups.items[i] = aggregator.accumulators.items[i].group;
        groups.items[i].limiter =
            limiter_find_dominant(aggregator.accumulators.items[i].limiter_ns);
    }
    arena_free(aggregator.scratch);
    return groups;
}
