/* How SMs that stream reads and SMs that stream writes divide DRAM's bandwidth. */
#include "traffic.cuh"

int main()
{
    TrafficGenerator generator;
    const SmIds sms = list_all_sms();

    puts("writing_sms,reading_sms,read_bytes_in_flight,repeat,write_gbytes_per_s,read_gbytes_per_s,"
         "read_latency_cycles");
    for (int writer_count : { 8, 16, 32, 64, 100 })
        for (int depth : { 1, 2, 4, 8 }) {
            const SmIds writers(sms.begin(), sms.begin() + writer_count);
            const SmIds readers(sms.begin() + writer_count, sms.end());

            generator.assign_private_traffic(writers, DRAM, { WRITE });
            generator.assign_private_traffic(readers, DRAM, { READ, 32, depth });
            for (int repeat = 1; repeat <= REPEAT_COUNT; repeat++) {
                generator.run_traffic(DRAM, WRITE);
                printf("%d,%zu,%d,%d,%.0f,%.0f,%.0f\n", writer_count, readers.size(),
                       32 * depth * WARP_SIZE * 16, repeat,
                       generator.get_rates(writers).gbytes_per_s,
                       generator.get_rates(readers).gbytes_per_s,
                       generator.get_rates(readers).iteration_cycles);
            }
        }
}
