/* Read and write bandwidth of subsets of the SMs, from L2 and from DRAM. The subsets separate the
 * limits of an SM, a TPC, a CPC (a group of TPCs within a GPC), a GPC and the chip. */
#include "traffic.cuh"

static void measure_subset(TrafficGenerator &generator, const char *name, const SmIds &sms,
                           std::initializer_list<Level> levels = { L2, DRAM })
{
    for (Level level : levels)
        for (Operation operation : { READ, WRITE }) {
            generator.clear_traffic();
            generator.assign_private_traffic(sms, level, { operation });
            printf("%s,%zu,%s,%s,%s", name, sms.size(), format_sm_ids(sms).c_str(),
                   LEVEL_NAMES[level], OPERATION_NAMES[operation]);
            generator.print_rates(sms, level, operation);
        }
}

/* Measures the subset after each addition. */
static void measure_growing_subset(TrafficGenerator &generator, const char *name,
                                   const std::vector<SmIds> &additions)
{
    SmIds sms;

    for (const SmIds &addition : additions) {
        sms.insert(sms.end(), addition.begin(), addition.end());
        measure_subset(generator, name, sms);
    }
}

int main()
{
    TrafficGenerator generator;
    const std::vector<SmIds> gpcs = find_gpcs();
    const SmIds &largest = *std::ranges::max_element(gpcs, {}, &SmIds::size);
    std::vector<SmIds> gpc_sms, tpc_first_sms, gpc_first_sms;

    for (int sm : largest) {
        gpc_sms.push_back({ sm });
        if (sm % 2 == 0)
            tpc_first_sms.push_back({ sm });
    }
    for (const SmIds &gpc : gpcs)
        gpc_first_sms.push_back({ gpc[0] });

    printf("subset,sm_count,sm_ids,level,operation,%s\n", TrafficGenerator::RATE_COLUMNS);
    measure_growing_subset(generator, "sms_of_one_gpc", gpc_sms);
    measure_growing_subset(generator, "one_sm_per_tpc", tpc_first_sms);
    measure_growing_subset(generator, "one_sm_per_gpc", gpc_first_sms);
    measure_growing_subset(generator, "whole_gpcs", gpcs);
    for (const SmIds &gpc : gpcs)
        measure_subset(generator, "one_gpc", gpc, { L2 });
    for (size_t i = 2; i < largest.size(); i += 2)
        for (size_t j = i + 2; j < largest.size(); j += 2)
            measure_subset(
                generator, "three_tpcs",
                { largest[0], largest[1], largest[i], largest[i + 1], largest[j], largest[j + 1] },
                { L2 });
}
