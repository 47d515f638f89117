#include "models/memory/miss_rates.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "models/memory/reuse_distance.h"
#include "models/system/topology.h"

/* Iteration limit of the fixed-point search in compute_rebalance_factor(). */
enum { REBALANCE_ITERATIONS = 4 };

struct cache_model {
    struct cache_clients clients;
    double lifetime;
    double sectors_per_line; /* mean that a block accesses */
};

double compute_l1_bytes(const struct card *card, const struct decoded_kernel *decoded)
{
    /* The driver reserves shared memory for every block slot, used or not. */
    const int64_t shared_bytes = MAX(decoded->occupancy.shared_bytes,
                                     card->limits.blocks * card->limits.reserved_shared_bytes);

    return (double)(card->l1.bytes - card->l1.holds_shared * shared_bytes);
}

/* An SM's warps progress unevenly, which widens each reuse-distance bucket, so the L1 hit rate
 * falls gradually as their footprint exceeds L1. */
static struct reuse_distance_range compute_l1_distance_range(const struct card *card,
                                                             double warp_count)
{
    const double other_warp_fraction = 1 - 1 / warp_count;

    return (struct reuse_distance_range){
        TRACED_DISTANCE_RANGE.min - card->model.l1.reuse_range_below * other_warp_fraction,
        TRACED_DISTANCE_RANGE.max + card->model.l1.reuse_range_above * other_warp_fraction
    };
}

static double count_line_parts(const struct cache_model *cache, const struct memory_op *op)
{
    const double sectors =
        MAX(cache->sectors_per_line, op->cost.bytes / SECTOR_BYTES / op->cost.line_count);

    return MAX((double)LINE_BYTES / SECTOR_BYTES / sectors, 1.0);
}

/* Blocks share more lines than sectors if each block accesses only part of a line. */
static void add_line_sharing(const struct cache_model *cache, const struct memory_op *op,
                             float *sharing)
{
    const double weight =
        op->execution_count * op->cost.line_count / cache->clients.lines_per_block;
    const double shift = log2(count_line_parts(cache, op));

    for (int k = 0; k < SHARING_BUCKET_COUNT; k++) {
        const double bucket = MAX(k - shift, 0.0);
        const double upper_weight = bucket - floor(bucket);

        sharing[(int)floor(bucket)] +=
            (float)(weight * op->profile->sharing_fractions[k] * (1 - upper_weight));
        sharing[(int)ceil(bucket)] +=
            (float)(weight * op->profile->sharing_fractions[k] * upper_weight);
    }
}

static struct cache_model build_cache_model(const struct decoded_kernel *decoded,
                                            double resident_block_count, double total_block_count,
                                            double bytes,
                                            struct reuse_distance_range distance_range)
{
    const struct reuse_histogram *line_reuse = &decoded->launch_profile->launch->line_reuse;
    const struct memory_op *end = decoded->memory_ops + decoded->memory_op_count;
    struct cache_model cache = { .clients = { MIN(resident_block_count, total_block_count),
                                              total_block_count, 0, distance_range } };
    float sharing[SHARING_BUCKET_COUNT] = {};
    double new_bytes = 0;

    for (const struct memory_op *op = decoded->memory_ops; op < end; op++)
        if (op->profile && op->is_global) {
            cache.clients.lines_per_block += op->execution_count * op->cost.line_count;
            new_bytes +=
                op->execution_count * op->cost.bytes * op->profile->sector_reuse.cold_fraction;
        }
    cache.clients.lines_per_block = MAX(cache.clients.lines_per_block, 1.0);
    cache.sectors_per_line = new_bytes / SECTOR_BYTES /
                             MAX(cache.clients.lines_per_block * line_reuse->cold_fraction, 1.0);
    for (const struct memory_op *op = decoded->memory_ops; op < end; op++)
        if (op->profile && op->is_global)
            add_line_sharing(&cache, op, sharing);
    if (bytes > 0)
        cache.lifetime =
            reuse_compute_lifetime(line_reuse, sharing, cache.clients, bytes / LINE_BYTES);
    return cache;
}

static struct miss_fractions compute_misses(const struct cache_model *cache,
                                            const struct decoded_kernel *decoded,
                                            const struct memory_op *op)
{
    /* Multiply by 2 to get the upper bound of the power-of-two reuse-distance bucket. */
    const struct line_usage usage = {
        count_line_parts(cache, op),
        2 * op->pinned_line_count * launch_get_warps_per_block(decoded->launch_profile->launch)
    };

    return reuse_compute_misses(&op->profile->sector_reuse, op->profile->sharing_fractions,
                                cache->clients, cache->lifetime, usage);
}

static struct miss_rates compute_op_miss_rates(const struct card *card,
                                               const struct decoded_kernel *decoded,
                                               const struct memory_op *op,
                                               const struct cache_model *l1,
                                               const struct cache_model *l2)
{
    const struct instruction *instruction =
        &decoded->launch_profile->kernel->code[op->instruction_index];
    const bool is_load = instruction->op == OP_LOAD || instruction->op == OP_ASYNC_COPY ||
                         instruction->op == OP_TEXTURE;
    struct miss_rates rates = { .is_write = !is_load, .l1_miss_fraction = 1 };

    if (is_load && l1->lifetime > 0 && !instruction->bypasses_l1) {
        const struct miss_fractions misses =
            op->profile ? compute_misses(l1, decoded, op) : (struct miss_fractions){};

        rates.l1_miss_fraction = MIN(misses.compulsory_fraction + misses.capacity_fraction, 1.0);
        /* A hit-on-miss occurs only if the first request for the sector missed in L1. */
        if (op->profile && op->profile->sector_reuse.hit_on_miss_fraction < 1)
            rates.hit_on_miss_fraction =
                MIN(rates.l1_miss_fraction / (1 - op->profile->sector_reuse.hit_on_miss_fraction),
                    1.0) -
                rates.l1_miss_fraction;
    }
    rates.l2_bytes = rates.l1_miss_fraction * op->cost.bytes;
    rates.l2_line_count = rates.l1_miss_fraction * op->cost.line_count;

    /* The sampled lines do not show a block's capacity misses on its own data in L2. */
    double l2_miss_fraction = card->l2.bytes ? 0 : rates.l1_miss_fraction;
    if (card->l2.bytes && op->profile)
        l2_miss_fraction =
            MIN(compute_misses(l2, decoded, op).capacity_fraction, rates.l1_miss_fraction);
    *(instruction->op == OP_STORE ? &rates.writebacks : &rates.reads) =
        (struct dram_traffic){ .line_count = l2_miss_fraction * op->cost.line_count,
                               .bytes = l2_miss_fraction * op->cost.bytes,
                               .used_bytes = l2_miss_fraction * op->cost.bytes };
    return rates;
}

/* A store to the same sectors as the previous store, such as to the next field of a structure,
 * merges with that store while it waits for L2. The probability is min((l1.merge_lines / lines per
 * request)^l1.store_merge_exponent, 1). */
static double compute_merged_store_fraction(const struct card *card,
                                            const struct decoded_kernel *decoded,
                                            const struct memory_op *op)
{
    const struct instruction *code = decoded->launch_profile->kernel->code;
    const struct memory_op *previous = op;

    while (previous > decoded->memory_ops && previous->instruction_index == op->instruction_index)
        previous--;
    if (previous->instruction_index == op->instruction_index || !op->profile ||
        !previous->is_global || op->cost.partial_line_count == 0 ||
        code[op->instruction_index].op != OP_STORE ||
        code[previous->instruction_index].op != OP_STORE)
        return 0;
    return MAX(1 - op->profile->sector_reuse.cold_fraction -
                   op->profile->sector_reuse.hit_on_miss_fraction,
               0.0F) *
           MIN(pow(card->l1.merge_lines / op->cost.line_count, card->model.l1.store_merge_exponent),
               1.0);
}

/* Concurrent reads of one line by neighbouring SMs are served once. Blocks that read the same data
 * in the same order converge, because followers hit where the leader misses; skewed reads stay
 * apart. Returns the fraction of reads that merge with an earlier read. */
static double compute_merged_load_fraction(const struct card *card,
                                           const struct decoded_kernel *decoded,
                                           const struct memory_profile *profile,
                                           int64_t block_count, double sms_per_gpc)
{
    const double neighbour_count =
        MIN((double)card->l2.merging_sms, sms_per_gpc) *
        MIN((double)block_count / (double)card->chip.sms, (double)decoded->occupancy.blocks_per_sm);
    double sharing_probability = 0;

    /* Use the mean, because the few blocks that were compared give a bimodal histogram. */
    for (int k = 0; profile && k < SHARING_BUCKET_COUNT; k++)
        sharing_probability +=
            ldexp(profile->sharing_fractions[k], -k) * (1 - profile->skewed_sharing_fraction);
    return 1 - 1 / (1 + sharing_probability * neighbour_count);
}

/* Sampling can attribute more misses to an instruction than it has requests, and too few to others.
 * Returns the factor on every instruction's misses that preserves the total when each is capped at
 * its requested bytes. */
static double compute_rebalance_factor(const struct card *card, const struct miss_rates *op_rates,
                                       const double *sampled_bytes, uint32_t count)
{
    double factor = 1;

    for (int iteration = 0; iteration < REBALANCE_ITERATIONS; iteration++) {
        double total = 0;
        double capped = 0;
        double uncapped = 0;

        for (uint32_t i = 0; i < count; i++) {
            const double max_bytes = op_rates[i].request_count * op_rates[i].l2_bytes;

            total += sampled_bytes[i];
            *(factor * sampled_bytes[i] >= max_bytes ? &capped : &uncapped) +=
                factor * sampled_bytes[i] >= max_bytes ? max_bytes : sampled_bytes[i];
        }
        if (uncapped > 0)
            factor = MIN((total - capped) / uncapped, card->model.l2.max_rebalance_factor);
    }
    return factor;
}

/* Loads and stores copy a line to their SM's partition, so with `uses_one_partition` only lines
 * from the host can be in the far one. */
static void add_sampled_misses(struct arena *arena, const struct card *card,
                               const struct decoded_kernel *decoded,
                               const struct launch_misses *misses, bool uses_one_partition,
                               struct miss_rates *op_rates)
{
    const struct memory_profile *profiles = decoded->launch_profile->launch->memory_profiles;
    double *sampled_bytes = ARENA_NEW(arena, double, decoded->memory_op_count);
    double *profile_bytes =
        ARENA_NEW(arena, double, decoded->launch_profile->launch->memory_profile_count);
    double inserted_lines = 0;

    /* Divide the misses of each memory profile among its lane buckets. */
    for (uint32_t i = 0; i < decoded->memory_op_count; i++)
        if (decoded->memory_ops[i].profile)
            profile_bytes[decoded->memory_ops[i].profile - profiles] +=
                op_rates[i].request_count * op_rates[i].l2_bytes;
    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        if (!decoded->memory_ops[i].profile ||
            op_rates[i].request_count * op_rates[i].l2_bytes <= 0)
            continue;

        const size_t profile_index = (size_t)(decoded->memory_ops[i].profile - profiles);
        const double fraction =
            op_rates[i].l2_bytes / profile_bytes[profile_index]; /* per request */
        sampled_bytes[i] =
            misses->reads[profile_index].used_bytes * fraction * op_rates[i].request_count;
        op_rates[i].far_line_count =
            fraction * (uses_one_partition ? misses->reads[profile_index].host_copy_hit_count
                                           : misses->reads[profile_index].first_hit_count);
    }

    const double factor =
        compute_rebalance_factor(card, op_rates, sampled_bytes, decoded->memory_op_count);
    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        struct miss_rates *rates = &op_rates[i];

        if (decoded->memory_ops[i].profile && sampled_bytes[i] > 0) {
            const struct dram_traffic *reads =
                &misses->reads[decoded->memory_ops[i].profile - profiles];
            const double used_bytes =
                MIN(factor * sampled_bytes[i] / rates->request_count, rates->l2_bytes);

            rates->reads.line_count += used_bytes * reads->line_count / reads->used_bytes;
            rates->reads.bytes += used_bytes * reads->bytes / reads->used_bytes;
            rates->reads.used_bytes += used_bytes;
        }
        inserted_lines += rates->request_count *
                          (rates->is_write ? rates->l2_line_count : rates->reads.line_count);
    }
    /* Each inserted line evicts a dirty line, so write-backs are proportional to insertions. */
    for (uint32_t i = 0; inserted_lines > 0 && i < decoded->memory_op_count; i++) {
        const double fraction =
            (op_rates[i].is_write ? op_rates[i].l2_line_count : op_rates[i].reads.line_count) /
            inserted_lines;

        op_rates[i].writebacks.line_count += fraction * misses->writebacks.line_count;
        op_rates[i].writebacks.bytes += fraction * misses->writebacks.bytes;
    }
}

/* Blocks that share data which mostly comes from DRAM are neighbours, as in a stencil. They start
 * together, so one block hits on another's pending misses. The line sample omits these hits,
 * because it counts neighbouring blocks as one. */
static void add_pending_lines(const struct card *card, const struct decoded_kernel *decoded,
                              double cold_fraction, struct miss_rates *op_rates)
{
    double new_bytes = 0;
    double dram_bytes = 0;

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];

        if (op->profile && !op_rates[i].is_write) {
            new_bytes += op_rates[i].request_count * op->cost.bytes *
                         op->profile->sector_reuse.cold_fraction;
            dram_bytes += op_rates[i].request_count * op_rates[i].reads.used_bytes;
        }
    }

    /* If more than l2.pending_sharer_count blocks read a line, most read it long after the fill. */
    const double pending_fraction =
        cold_fraction *
        pow(MIN(card->model.l2.pending_sharer_count * dram_bytes / MAX(new_bytes, 1.0), 1.0),
            card->model.l2.pending_exponent);
    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_profile *profile = decoded->memory_ops[i].profile;
        struct miss_rates *rates = &op_rates[i];

        if (!profile || rates->is_write || rates->l1_miss_fraction <= 0 ||
            decoded->launch_profile->kernel->code[profile->instruction_index].bypasses_l1)
            continue;

        const double new_lines =
            rates->l2_line_count *
            MIN(profile->sector_reuse.cold_fraction / rates->l1_miss_fraction, 1.0);
        rates->pending_line_count =
            pending_fraction *
            MAX(new_lines - rates->reads.line_count - rates->far_line_count, 0.0);
    }
}

static bool is_global_store(const struct decoded_kernel *decoded, const struct memory_op *op)
{
    return op->is_global &&
           decoded->launch_profile->kernel->code[op->instruction_index].op == OP_STORE;
}

/* Excludes atomics, which read their sectors anyway and complete no sector for a store. */
static struct request_cost sum_store_costs(const struct decoded_kernel *decoded,
                                           int64_t block_count)
{
    struct request_cost sum = {};

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];

        if (is_global_store(decoded, op)) {
            sum.used_bytes += (double)block_count * op->execution_count * op->cost.used_bytes;
            sum.partial_line_count +=
                (double)block_count * op->execution_count * op->cost.partial_line_count;
        }
    }
    return sum;
}

/* Coverage is the stored bytes per byte of absent sectors. The fraction of partially written
 * sectors falls linearly from 1 at l2.partial_coverage_fraction to 0 at l2.full_coverage_fraction,
 * which is below 1 because the absent sectors are a sample. */
struct dram_traffic compute_fill_traffic(const struct card *card,
                                         const struct decoded_kernel *decoded, int64_t block_count,
                                         const struct launch_misses *misses)
{
    const struct request_cost stores = sum_store_costs(decoded, block_count);
    const struct dram_traffic absent = misses->store_misses;
    const double coverage = stores.used_bytes / MAX(absent.used_bytes, 1.0);
    const double full_coverage = card->model.l2.full_coverage_fraction;
    const double partial_fraction =
        MIN((full_coverage - coverage) / (full_coverage - card->model.l2.partial_coverage_fraction),
            1.0);

    if (partial_fraction <= 0 || stores.partial_line_count <= 0)
        return (struct dram_traffic){};
    return (struct dram_traffic){ .line_count = partial_fraction * absent.line_count,
                                  .bytes = partial_fraction * absent.bytes };
}

static void add_fill_traffic(const struct card *card, const struct decoded_kernel *decoded,
                             int64_t block_count, const struct launch_misses *misses,
                             struct miss_rates *op_rates)
{
    const struct dram_traffic fills = compute_fill_traffic(card, decoded, block_count, misses);
    const double partial_line_count = sum_store_costs(decoded, block_count).partial_line_count;

    for (uint32_t i = 0; fills.bytes > 0 && i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];
        const double fraction =
            is_global_store(decoded, op) ? op->cost.partial_line_count / partial_line_count : 0;

        op_rates[i].reads.line_count += fraction * fills.line_count;
        op_rates[i].reads.bytes += fraction * fills.bytes;
    }
}

/* Blocks that start together and read the same data in order catch up with the leading block, and
 * then have its latency: that of L2, the far L2 partition or DRAM. */
static void add_shared_hit_on_miss(const struct card *card, const struct decoded_kernel *decoded,
                                   int64_t block_count, struct miss_rates *op_rates)
{
    const double sm_count = (double)MIN(card->chip.sms, block_count);
    const double first_wave_fraction =
        MIN(sm_count * decoded->occupancy.blocks_per_sm / (double)block_count, 1.0);

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_profile *profile = decoded->memory_ops[i].profile;
        struct miss_rates *rates = &op_rates[i];

        if (!profile || profile->sharing_fractions[0] == 0 || rates->is_write ||
            rates->l2_line_count <= 0 ||
            decoded->memory_ops[i].cost.line_count > (double)card->model.l2.max_lockstep_lines)
            continue;

        const struct reuse_histogram *reuse = &profile->sector_reuse;
        const double aligned_fraction =
            profile->sharing_fractions[0] * (1.0 - profile->skewed_sharing_fraction);
        const double follower_count = aligned_fraction * (sm_count - 1);
        const double fetch_fraction = MIN(
            reuse->cold_fraction / MAX(1.0 - reuse->hit_on_miss_fraction, DIVISION_EPSILON), 1.0);

        rates->pending_line_count =
            MAX(rates->pending_line_count, MIN(rates->reads.line_count * follower_count,
                                               rates->l2_line_count - rates->reads.line_count));
        rates->far_line_count *= 1 + follower_count;
        rates->hit_on_miss_fraction =
            MAX(rates->hit_on_miss_fraction,
                aligned_fraction * first_wave_fraction * fetch_fraction - rates->l1_miss_fraction);
    }
}

const struct miss_rates *miss_rates_new(struct arena *arena, const struct card *card,
                                        const struct decoded_kernel *decoded, int64_t block_count,
                                        const struct launch_misses *misses)
{
    const double sm_count = (double)card->chip.sms;
    const int resident_block_count = decoded->occupancy.blocks_per_sm;
    const double blocks_per_sm = ceil((double)block_count / sm_count);
    const double warps_per_sm = MIN(blocks_per_sm, (double)resident_block_count) *
                                launch_get_warps_per_block(decoded->launch_profile->launch);
    const struct cache_model l1 = build_cache_model(decoded, resident_block_count, blocks_per_sm,
                                                    compute_l1_bytes(card, decoded),
                                                    compute_l1_distance_range(card, warps_per_sm));
    const struct cache_model l2 =
        build_cache_model(decoded, resident_block_count * (double)l2_count_client_sms(card),
                          (double)block_count, l2_get_effective_bytes(card), TRACED_DISTANCE_RANGE);
    const double sms_per_gpc = select_gpcs(card).sms_per_gpc;
    struct miss_rates *op_rates = ARENA_NEW(arena, struct miss_rates, decoded->memory_op_count);

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct memory_op *op = &decoded->memory_ops[i];

        if (!op->is_global)
            continue;
        op_rates[i] = compute_op_miss_rates(card, decoded, op, &l1, &l2);
        op_rates[i].merged_fraction = op_rates[i].is_write
                                          ? compute_merged_store_fraction(card, decoded, op)
                                          : compute_merged_load_fraction(card, decoded, op->profile,
                                                                         block_count, sms_per_gpc);
        op_rates[i].request_count = (double)block_count * op->execution_count;
    }
    if (card->l2.bytes) {
        add_sampled_misses(arena, card, decoded, misses,
                           card->topology.gpcs && sms_per_gpc >= sm_count, op_rates);
        add_fill_traffic(card, decoded, block_count, misses, op_rates);
        add_pending_lines(card, decoded, misses->cold_fraction, op_rates);
        add_shared_hit_on_miss(card, decoded, block_count, op_rates);
    }
    return op_rates;
}
