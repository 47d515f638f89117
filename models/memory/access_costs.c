#include "models/memory/access_costs.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "models/memory/hot_slice.h"
#include "models/memory/miss_rates.h"
#include "models/system/topology.h"

struct memory_latencies compute_memory_latencies(const struct card *card)
{
    const double dram_cycles = card->dram.latency_ns * card->sm.clock_mhz / 1000;

    return (struct memory_latencies){
        .l1_cycles = (double)card->l1.latency_cycles,
        .l2_cycles = card->l2.bytes ? (double)card->l2.latency_cycles : dram_cycles,
        .dram_cycles = dram_cycles,
        .l2_spread_cycles = card->l2.spread_cycles,
        .l2_far_cycles = card->l2.far_cycles,
        .write_burst_cycles = card->dram.write_burst_ns * card->sm.clock_mhz / 1000,
        .dram_spread_cycles = card->dram.spread_ns * card->sm.clock_mhz / 1000
    };
}

double get_store_bytes_in_flight(const struct card *card)
{
    return card->l1.store_bytes_in_flight > 0
               ? card->l1.store_bytes_in_flight
               : 2 * card->l1.write_bytes_per_cycle * compute_memory_latencies(card).l2_cycles;
}

static double compute_write_fraction(const struct miss_rates *op_rates, uint32_t count)
{
    double written_bytes = 0;
    double total_bytes = 0;

    for (uint32_t i = 0; i < count; i++) {
        written_bytes += op_rates[i].request_count * op_rates[i].writebacks.bytes;
        total_bytes +=
            op_rates[i].request_count * (op_rates[i].reads.bytes + op_rates[i].writebacks.bytes);
    }

    return total_bytes > 0 ? written_bytes / total_bytes : 0;
}

/* Read/write bus turnaround costs most when `write_fraction` is 0.5. */
static double compute_stream_efficiency(const struct card *card, double write_fraction)
{
    const double pure_efficiency =
        write_fraction < 0.5 ? card->dram.read_efficiency : card->dram.write_efficiency;
    return pure_efficiency + (card->dram.mixed_efficiency - pure_efficiency) * 2 *
                                 MIN(write_fraction, 1 - write_fraction);
}

static double compute_dram_ns(const struct card *card, struct dram_traffic traffic,
                              double efficiency)
{
    const double scattered =
        traffic.line_count * (double)card->dram.access_bytes / card->dram.scattered_efficiency;

    return MAX(traffic.bytes / efficiency, scattered) / card->dram.gbytes_per_s;
}

/* Returns the fraction of requests that have at least one line among `sector_fraction` of all
 * sectors. */
static double compute_any_line_fraction(double sector_fraction, double line_count)
{
    return sector_fraction >= 1 ? 1 : 1 - pow(1 - sector_fraction, MAX(line_count, 1.0));
}

static void set_load_costs(const struct card *card, double l2_gbytes_per_s, double l1_bytes,
                           const struct miss_rates *rates, struct access_cost *access)
{

    const double bytes = rates->l2_bytes / access->l1_miss_fraction;
    const double line_count = rates->l2_line_count / access->l1_miss_fraction;

    access->response_port_cycles = bytes / card->l1.read_bytes_per_cycle;
    /* Each pending miss reserves a line of L1. */
    access->in_flight_fraction = MAX(bytes / (double)card->l1.bytes_in_flight,
                                     l1_bytes > 0 ? line_count * LINE_BYTES / l1_bytes : 0);
    access->dram_line_count = MAX((rates->reads.line_count + rates->pending_line_count) /
                                      MAX(access->pending_fraction, DIVISION_EPSILON),
                                  1.0);
    access->l2_log_line_count = log(MAX(line_count, 1.0));
    access->dram_log_line_count = log(access->dram_line_count);
    if (card->l2.bytes)
        access->queue_cycles[CHIP_QUEUE_L2] =
            card->sm.clock_mhz / 1000 *
            MAX(bytes * (1 - rates->merged_fraction) / l2_gbytes_per_s,
                line_count * (double)card->l2.least_bytes / card->l2.gbytes_per_s);
}

static void set_write_costs(const struct card *card, const struct memory_op *op, bool is_atomic,
                            struct access_cost *access)
{
    const double cycles_per_ns = card->sm.clock_mhz / 1000;
    /* A store that covers only part of a sector also sends a mask of its bytes. */
    const double bytes =
        op->cost.bytes + (is_atomic ? 0 : op->cost.partial_line_count * SECTOR_BYTES);

    access->request_port_cycles =
        MAX(access->request_port_cycles, bytes / card->l1.write_bytes_per_cycle);
    if (card->l2.bytes)
        access->queue_cycles[CHIP_QUEUE_L2] =
            cycles_per_ns * MAX(bytes, op->cost.line_count * (double)card->l2.least_bytes) /
            (is_atomic ? card->l2.gbytes_per_s : card->l2.write_gbytes_per_s);
    if (is_atomic)
        access->queue_cycles[CHIP_QUEUE_ATOMICS] =
            cycles_per_ns * MAX(bytes / SECTOR_BYTES / card->atomics.sectors_per_ns,
                                op->cost.line_count / card->atomics.lines_per_ns);
    /* Above atomics.max_hot_fraction, CHIP_QUEUE_HOT_LINE limits the rate instead. */
    if (is_atomic && op->profile)
        access->request_port_cycles *=
            1 + card->atomics.uneven_slowdown *
                    sqrt((double)MIN(op->profile->hottest_unit_fraction,
                                     (float)card->model.atomics.max_hot_fraction));
}

/* Missed lines return one at a time, so each takes one wavefront. If nearly every lane has its own
 * line, every request has misses, and its hits overlap their refills. */
static double compute_refill_cycles(const struct card *card, const struct memory_op *op,
                                    const struct miss_rates *rates)
{
    const bool is_scattered =
        op->profile &&
        op->cost.line_count > card->model.l1.scattered_line_fraction * op->cost.lane_count;

    return rates->l2_line_count * LINE_BYTES / card->l1.bytes_per_cycle +
           (is_scattered ? 0 : op->l1_cycles * (1 - rates->l1_miss_fraction));
}

/* A load holds its destination registers until it returns. A sketch does not allocate registers, so
 * this is the most that a compiler could give a warp without lowering the occupancy. */
static double compute_warp_register_bytes(const struct card *card,
                                          const struct decoded_kernel *decoded)
{
    return 4.0 * (double)card->limits.registers / decoded->occupancy.warps_per_sm;
}

static struct access_cost compute_access_cost(const struct card *card,
                                              const struct decoded_kernel *decoded,
                                              const struct memory_op *op,
                                              const struct miss_rates *rates, double efficiency,
                                              double l2_read_gbytes_per_s)
{
    const struct instruction *instruction =
        &decoded->launch_profile->kernel->code[op->instruction_index];
    const double waiting_fraction = rates->l1_miss_fraction + rates->hit_on_miss_fraction;
    struct access_cost access = {
        .l1_cycles = op->l1_cycles,
        .l1_extra_latency_cycles =
            MAX(op->l1_cycles - card->l1.cycles_per_request, 0.0) * card->l1.scheduler_slowdown,
    };

    if (rates->l2_bytes <= 0)
        return access;
    access.l1_miss_fraction = compute_any_line_fraction(waiting_fraction, op->cost.line_count);
    if (access.l1_miss_fraction <= 0)
        return access;

    const double dram_line_fraction = MIN(rates->reads.used_bytes / rates->l2_bytes +
                                              rates->pending_line_count / rates->l2_line_count,
                                          1.0);
    const double far_line_fraction =
        MIN(rates->far_line_count / rates->l2_line_count, 1 - dram_line_fraction) *
        card->l2.far_share;
    access.pending_fraction =
        rates->is_write
            ? 1
            : compute_any_line_fraction(waiting_fraction * dram_line_fraction, op->cost.line_count);
    access.dram_fraction =
        rates->is_write
            ? 1
            : compute_any_line_fraction(waiting_fraction *
                                            MIN(rates->reads.used_bytes / rates->l2_bytes, 1.0),
                                        op->cost.line_count);
    access.far_fraction = compute_any_line_fraction(
        waiting_fraction * (dram_line_fraction + far_line_fraction), op->cost.line_count);
    access.request_port_cycles =
        rates->l2_line_count / access.l1_miss_fraction * card->l1.port_cycles_per_line;
    if (access.dram_fraction > 0)
        access.queue_cycles[CHIP_QUEUE_DRAM] =
            card->sm.clock_mhz / 1000 / access.dram_fraction *
            (compute_dram_ns(card, rates->reads, efficiency) +
             compute_dram_ns(card, rates->writebacks, efficiency));
    if (rates->is_write) {
        set_write_costs(card, op, instruction->op != OP_STORE, &access);
        access.queue_cycles[CHIP_QUEUE_L2] *= 1 - rates->merged_fraction;
        access.request_port_cycles *= 1 - rates->merged_fraction;
        if (!instruction_is_bulk(instruction) &&
            (!op->profile || op->profile->space != SPACE_LOCAL))
            access.l1_cycles += (1 - rates->merged_fraction) * card->l1.store_cycles_per_sector *
                                op->cost.bytes / SECTOR_BYTES;
        return access;
    }
    /* A bulk copy's data goes directly to shared memory and reserves no line of L1. */
    set_load_costs(card, l2_read_gbytes_per_s,
                   instruction_is_bulk(instruction)
                       ? 0
                       : MAX(compute_l1_bytes(card, decoded), decoded->min_miss_buffer_bytes),
                   rates, &access);
    if (instruction->op != OP_ASYNC_COPY)
        access.register_fraction = op->cost.lane_count * instruction->bytes_per_lane /
                                   compute_warp_register_bytes(card, decoded);
    if (card->l1.bytes)
        access.l1_cycles = MAX(access.l1_cycles, compute_refill_cycles(card, op, rates));
    return access;
}

/* Reads and writes use separate paths to L2, so their combined time is a p-norm of the two times,
 * with p = `exponent`. */
static void overlap_reads_and_writes(double exponent, const struct miss_rates *op_rates,
                                     struct access_cost *accesses, uint32_t count)
{
    double cycles[2] = {}; /* of reads, and of writes */

    for (uint32_t i = 0; i < count; i++)
        cycles[op_rates[i].is_write] += op_rates[i].request_count * accesses[i].l1_miss_fraction *
                                        accesses[i].queue_cycles[CHIP_QUEUE_L2];
    if (cycles[0] <= 0 || cycles[1] <= 0)
        return;

    const double combined_cycles =
        pow(pow(cycles[0], exponent) + pow(cycles[1], exponent), 1 / exponent);
    for (uint32_t i = 0; i < count; i++)
        accesses[i].queue_cycles[CHIP_QUEUE_L2] *= combined_cycles / (cycles[0] + cycles[1]);
}

struct access_cost_table access_cost_table_new(struct arena *arena, const struct card *card,
                                               const struct decoded_kernel *decoded,
                                               int64_t block_count,
                                               const struct launch_misses *misses)
{
    const uint32_t count = decoded->memory_op_count;
    const struct miss_rates *op_rates = miss_rates_new(arena, card, decoded, block_count, misses);
    struct access_cost *accesses = ARENA_NEW(arena, struct access_cost, count);
    const double write_fraction = compute_write_fraction(op_rates, count);
    const double efficiency = compute_stream_efficiency(card, write_fraction);
    const double l2_read_gbytes_per_s = compute_l2_read_gbytes_per_s(
        card, (double)block_count / (double)(card->chip.sms * decoded->occupancy.blocks_per_sm));

    for (uint32_t i = 0; i < count; i++)
        accesses[i] = compute_access_cost(card, decoded, &decoded->memory_ops[i], &op_rates[i],
                                          efficiency, l2_read_gbytes_per_s);
    set_hot_slice_costs(card, decoded, op_rates, accesses);
    overlap_reads_and_writes(card->model.l2.duplex_exponent, op_rates, accesses, count);
    return (struct access_cost_table){ accesses, write_fraction };
}
