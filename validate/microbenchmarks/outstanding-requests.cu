/* The throughput of one SM against its warp count and the independent requests per warp, for
 * coalesced and scattered loads and stores. */
#include "traffic.cuh"

constexpr unsigned L2_FOOTPRINT_BYTES = 8 << 20;

int main()
{
    const std::pair<int, int> patterns[] = { { 4, 4 }, { 16, 16 }, { 4, 32 }, { 4, 128 } };
    TrafficGenerator generator;

    printf("level,operation,lane_bytes,lane_stride_bytes,warp_count,depth,%s\n",
           TrafficGenerator::RATE_COLUMNS);
    for (Level level : { L2, DRAM })
        for (Operation operation : { READ, PLAIN_READ, WRITE })
            for (auto [lane_bytes, lane_stride_bytes] : patterns)
                for (int warp_count = 1; warp_count <= 32; warp_count *= 2)
                    /* Nothing waits for a store, so depth changes only the loop's overhead. */
                    for (int depth = operation == WRITE ? 8 : 1;
                         depth <= (operation == WRITE ? 8 : 128 / lane_bytes); depth *= 2) {
                        generator.assign_traffic(
                            0, { operation, warp_count, depth, lane_bytes, lane_stride_bytes, 0,
                                 level == L2 ? L2_FOOTPRINT_BYTES : DRAM_REGION_BYTES });
                        printf("%s,%s,%d,%d,%d,%d", LEVEL_NAMES[level], OPERATION_NAMES[operation],
                               lane_bytes, lane_stride_bytes, warp_count, depth);
                        generator.print_rates({ 0 }, level, operation);
                    }
}
