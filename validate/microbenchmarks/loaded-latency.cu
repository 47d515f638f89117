/* Latency against offered load, and fairness under saturation. One probe SM reads while background
 * SMs read or write. With one request in flight the probe gives the loaded latency; with more, the
 * bandwidth that a light SM gets beside heavy ones. The idle SMs decide which queues they share. */
#include "traffic.cuh"

struct LoadLevel {
    int warp_count, outstanding_request_count;
};

static void measure_placement(TrafficGenerator &generator, const char *name, int probe_sm,
                              const SmIds &idle_sms)
{
    const LoadLevel background_loads[] = { { 1, 1 },  { 2, 1 },  { 4, 1 },  { 8, 1 },
                                           { 12, 1 }, { 16, 1 }, { 24, 1 }, { 32, 1 },
                                           { 24, 2 }, { 32, 2 }, { 32, 4 }, { 32, 8 } };
    const LoadLevel probe_loads[] = { { 1, 1 }, { 8, 1 }, { 32, 1 }, { 32, 8 } };
    SmIds background_sms = list_all_sms();

    for (int sm : idle_sms)
        std::erase(background_sms, sm);
    for (Level level : { L2, DRAM })
        for (Operation operation : { READ, WRITE })
            for (LoadLevel background : background_loads)
                for (LoadLevel probe : probe_loads) {
                    /* Stores do not wait, so a few warps already saturate. */
                    if (operation == WRITE && background.warp_count != 1 &&
                        background.outstanding_request_count != 8)
                        continue;
                    generator.clear_traffic();
                    generator.assign_private_traffic(
                        background_sms, level,
                        { operation, background.warp_count, background.outstanding_request_count });
                    generator.assign_private_traffic(
                        { probe_sm }, level,
                        { READ, probe.warp_count, probe.outstanding_request_count });
                    generator.run_traffic(level, operation);

                    const TrafficRates rates = generator.get_rates(background_sms);
                    printf("%s,%s,%s,%zu,%d,%d,%.0f,%.0f,%d,%d", name, LEVEL_NAMES[level],
                           OPERATION_NAMES[operation], background_sms.size(), background.warp_count,
                           background.outstanding_request_count, rates.gbytes_per_s,
                           rates.iteration_cycles, probe.warp_count,
                           probe.outstanding_request_count);
                    generator.print_rates({ probe_sm }, level, operation);
                }
}

int main()
{
    TrafficGenerator generator;
    const std::vector<SmIds> gpcs = find_gpcs();
    const SmIds &gpc = *std::ranges::max_element(gpcs, {}, &SmIds::size);

    printf("probe_placement,level,background_operation,background_sms,background_warps,"
           "background_depth,background_gbytes_per_s,background_iteration_cycles,probe_warps,"
           "probe_depth,%s\n",
           TrafficGenerator::RATE_COLUMNS);
    measure_placement(generator, "shared_tpc", gpc[0], { gpc[0] });
    measure_placement(generator, "own_tpc", gpc[0], { gpc[0], gpc[1] });
    measure_placement(generator, "own_gpc", gpc[0], gpc);
}
