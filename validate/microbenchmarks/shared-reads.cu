/* When reads of one line by several SMs merge, and how much reread data L2 holds. The SMs read one
 * region cyclically; each starts skew_bytes after the one before, so with skew 0 they ask for a
 * line at about the same time. Nothing keeps them in step afterwards. In the `private` rows, each
 * SM has a disjoint part of the footprint. */
#include "traffic.cuh"

constexpr int DEPTH = 4; /* 32 warps * 4 * 512 bytes = 64 KiB in flight per SM */
constexpr unsigned WARP_STEP_BYTES = DEPTH * WARP_SIZE * 16;
constexpr unsigned MIB = 1 << 20;

enum Sharing { SHARED, PRIVATE };

static void measure_reads(TrafficGenerator &generator, const char *subset, const SmIds &sms,
                          Sharing sharing, unsigned footprint_bytes, unsigned skew_bytes)
{
    const Level level = footprint_bytes > 128 * MIB ? DRAM : L2;

    for (Operation operation : { READ, PLAIN_READ }) {
        TrafficConfig traffic = { .operation = operation,
                                  .depth = DEPTH,
                                  .region_bytes =
                                      sharing == PRIVATE ? skew_bytes : footprint_bytes };

        if (operation == PLAIN_READ && traffic.region_bytes < MIB / 2) /* it would hit in L1 */
            continue;
        generator.clear_traffic();
        for (size_t i = 0; i < sms.size(); i++) {
            if (sharing == PRIVATE)
                traffic.region_offset_bytes = i * skew_bytes;
            else
                traffic.start_offset_bytes = i * skew_bytes;
            generator.assign_traffic(sms[i], traffic);
        }
        printf("%s,%zu,%s,%s,%u,%u", subset, sms.size(), OPERATION_NAMES[operation],
               sharing == PRIVATE ? "private" : "shared", footprint_bytes / MIB, skew_bytes);
        generator.print_rates(sms, level, operation);
    }
}

/* The skew that spreads the SMs evenly over the footprint. */
static unsigned get_max_skew_bytes(const SmIds &sms, unsigned footprint_bytes)
{
    return footprint_bytes / sms.size() / WARP_STEP_BYTES * WARP_STEP_BYTES;
}

int main()
{
    TrafficGenerator generator;
    const std::vector<SmIds> gpcs = find_gpcs();
    const SmIds &gpc = *std::ranges::max_element(gpcs, {}, &SmIds::size);
    const SmIds all_sms = list_all_sms();
    SmIds gpc_first_sms;

    for (const SmIds &each : gpcs)
        gpc_first_sms.push_back(each[0]);
    const std::pair<const char *, SmIds> subsets[] = { { "one_tpc", { gpc[0], gpc[1] } },
                                                       { "one_gpc", gpc },
                                                       { "one_sm_per_gpc", gpc_first_sms },
                                                       { "all", all_sms } };

    printf("subset,sm_count,operation,sharing,footprint_mib,skew_bytes,%s\n",
           TrafficGenerator::RATE_COLUMNS);
    for (const auto &[name, sms] : subsets)
        for (unsigned footprint_bytes : { 16 * MIB, 2048 * MIB }) {
            const unsigned max_skew_bytes = get_max_skew_bytes(sms, footprint_bytes);

            for (unsigned skew_bytes = 0; skew_bytes < max_skew_bytes;
                 skew_bytes = std::max(2 * skew_bytes, WARP_STEP_BYTES))
                measure_reads(generator, name, sms, SHARED, footprint_bytes, skew_bytes);
            measure_reads(generator, name, sms, PRIVATE, footprint_bytes, max_skew_bytes);
        }
    for (unsigned mib : { 1, 2, 4, 8, 13, 20, 24, 28, 32, 36, 40, 44, 48, 56, 64, 96, 128 }) {
        const unsigned max_skew_bytes = get_max_skew_bytes(all_sms, mib * MIB);

        measure_reads(generator, "all", all_sms, SHARED, mib * MIB, 0);
        measure_reads(generator, "all", all_sms, SHARED, mib * MIB, max_skew_bytes);
        if (max_skew_bytes >= 32 * WARP_STEP_BYTES) /* or warps of an SM would share lines */
            measure_reads(generator, "all", all_sms, PRIVATE, mib * MIB, max_skew_bytes);
    }
}
