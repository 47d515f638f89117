/* The SM ids that a green context of each size gets. */
#include "microbenchmark.cuh"

int main()
{
    puts("requested_sms,granted_sms,split,sm_ids");
    for (int sm_count = 2; sm_count <= get_sm_count(); sm_count += 2) {
        const GreenContext context(sm_count);
        const SmIds sm_ids = remove_duplicates(sample_block_sms(0, context.streams[0]));

        printf("%d,%d,%s,%s\n", sm_count, context.sm_count,
               context.is_default_split ? "default" : "ignore_coscheduling",
               format_sm_ids(sm_ids).c_str());
    }
}
