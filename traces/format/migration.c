#include "traces/format/migration.h"

#include <string.h>

#include "base/arithmetic.h"
#include "traces/trace.h"

/* A table of version 1 may end at last_required_column or at any later column. */
static const struct {
    const char *table, *last_required_column;
} version_1_tables[] = {
    { "trace", "note_count" },
    { "device", "driver_version" },
    { "launches", "touches" },
    { "nodes", "measured_ns" },
};

size_t wst_get_min_column_count(const struct wst_table *table, uint32_t version)
{
    const size_t column_count = table_count_columns(table, version);

    for (size_t i = 0; version == 1 && i < COUNT_OF(version_1_tables); i++)
        for (size_t column = 0; column < column_count; column++)
            if (strcmp(table->name, version_1_tables[i].table) == 0 &&
                strcmp(table->columns[column].name, version_1_tables[i].last_required_column) == 0)
                return column + 1;
    return column_count;
}

bool wst_has_table(const struct wst_table *table, uint32_t version, const struct trace *trace)
{
    if (version == 1 && strcmp(table->name, "ranges") == 0)
        return trace->range_count > 0;
    return table->first_version <= version;
}

/* Version 1 has no MMA type or shape. Its `amount` is 1/16 of the number of FP16 multiply-adds that
 * take one warp the same time. */
static void migrate_mma(struct instruction *instruction)
{
    enum { WARP_ROW_COUNT = 16, WARPGROUP_ROW_COUNT = 64 };

    if (instruction->op != OP_TENSOR && !instruction_is_warpgroup_mma(instruction))
        return;
    instruction->mma = (struct mma_descriptor){
        .m = instruction->op == OP_TENSOR ? WARP_ROW_COUNT : WARPGROUP_ROW_COUNT,
        .n = 1,
        .k = instruction->amount,
    };
    instruction->amount = 0;
}

/* Version 1 has this note for every program with bulk copies. The note reports no omission and
 * requires no action. */
static void remove_bulk_copy_note(struct trace *trace)
{
    uint32_t kept_count = 0;

    for (uint32_t i = 0; i < trace->note_count; i++)
        if (!trace->notes[i] ||
            !strstr(trace->notes[i], "in bulk copies, whose DRAM traffic is estimated"))
            trace->notes[kept_count++] = trace->notes[i];
    trace->note_count = kept_count;
}

void wst_migrate_trace(struct trace *trace, uint32_t version)
{
    if (version > 1)
        return;
    remove_bulk_copy_note(trace);
    for (uint32_t i = 0; i < trace->node_count; i++)
        trace->nodes[i].concurrent_ns = NOT_RECORDED;
    for (uint32_t kernel = 0; kernel < trace->kernel_count; kernel++)
        for (uint32_t i = 0; i < trace->kernels[kernel].instruction_count; i++)
            migrate_mma(&trace->kernels[kernel].code[i]);
}
