#include "models/memory/hot_slice.h"

#include <math.h>

#include "base/arithmetic.h"

/* Addresses as hot as the hottest are hashed to L2 slices at random. If the mean slice gets m, the
 * fullest gets about m + sqrt(m). Returns the fullest slice's time per request. */
static double compute_max_slice_ns(const struct card *card, const struct memory_op *op)
{
    const double sector_ns = card->atomics.same_line_ns * SECTOR_BYTES / LINE_BYTES;
    const double slice_fraction = 1 / (card->atomics.sectors_per_ns * sector_ns);

    return op->cost.bytes / SECTOR_BYTES * sector_ns *
           MIN(slice_fraction + sqrt(slice_fraction * op->profile->hottest_unit_fraction), 1.0);
}

static double get_hot_fraction(const struct memory_op *op)
{
    return op->is_global && op->profile ? op->profile->hottest_unit_fraction : 0;
}

static bool is_store(const struct decoded_kernel *decoded, const struct memory_op *op)
{
    return decoded->launch_profile->kernel->code[op->instruction_index].op == OP_STORE;
}

static double count_merged_stores(const struct card *card, const struct decoded_kernel *decoded,
                                  const struct miss_rates *op_rates)
{
    double hot_store_count = 0, line_count = 0; /* per block */

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];

        line_count += op->execution_count * op_rates[i].l2_line_count;
        hot_store_count += is_store(decoded, op) ? op->execution_count * get_hot_fraction(op) : 0;
    }

    const double storing_warp_count =
        decoded->occupancy.blocks_per_sm *
        MIN(hot_store_count, (double)launch_get_warps_per_block(decoded->launch_profile->launch));
    return MAX(card->model.atomics.store_merge_scale *
                   sqrt(storing_warp_count * sqrt(hot_store_count / MAX(line_count, 1.0))),
               1.0);
}

void set_hot_slice_costs(const struct card *card, const struct decoded_kernel *decoded,
                         const struct miss_rates *op_rates, struct access_cost *accesses)
{
    const double store_ns =
        card->l2.bytes ? card->atomics.same_line_ns / count_merged_stores(card, decoded, op_rates)
                       : 0;
    bool has_hot_address = false;

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];
        const double hot_fraction = get_hot_fraction(op);

        if (hot_fraction <= 0 || accesses[i].l1_miss_fraction <= 0)
            continue;
        has_hot_address |= hot_fraction > card->model.atomics.max_hot_fraction;
        accesses[i].queue_cycles[CHIP_QUEUE_HOT_LINE] =
            card->sm.clock_mhz / 1000 *
            (is_store(decoded, op)
                 ? op->cost.line_count * store_ns * hot_fraction
                 : MAX(op->cost.serial_ns * hot_fraction, compute_max_slice_ns(card, op)));
    }
    for (uint32_t i = 0; has_hot_address && i < decoded->memory_op_count; i++)
        if (!op_rates[i].is_write)
            accesses[i].queue_cycles[CHIP_QUEUE_HOT_LINE] = accesses[i].queue_cycles[CHIP_QUEUE_L2];
}
