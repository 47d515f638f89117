/* Which SMs share a GPC. For each SM it prints its GPC, its cluster group, the largest cluster size
 * that reached it, its clock rate, and its cycle counter relative to SM 0's at one instant. */
#include "microbenchmark.cuh"

static std::vector<int> get_group_index_by_sm(const std::vector<SmIds> &groups)
{
    std::vector<int> indices(get_sm_count());

    for (size_t index = 0; index < groups.size(); index++)
        for (int sm : groups[index])
            indices[sm] = index;
    return indices;
}

int main()
{
    const std::vector<int> gpcs = get_group_index_by_sm(find_gpcs());
    const std::vector<int> cluster_groups = get_group_index_by_sm(find_cluster_groups());
    const std::vector<longlong2> cycles = sample_cycle_counters();
    std::vector<int> max_cluster_sizes(get_sm_count());

    CUDA_CHECK(
        cudaFuncSetAttribute(record_sm_ids, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    for (int cluster_size = 1; cluster_size <= 16; cluster_size++)
        for (int sm : sample_block_sms(cluster_size))
            max_cluster_sizes[sm] = cluster_size;

    puts("sm_id,gpc,cluster_group,max_cluster_size,clock_mhz,counter_offset_cycles");
    for (int sm : list_all_sms())
        printf("%d,%d,%d,%d,%.1f,%lld\n", sm, gpcs[sm], cluster_groups[sm], max_cluster_sizes[sm],
               1e3 * (cycles[sm].y - cycles[sm].x) / COUNTER_INTERVAL_NS,
               cycles[sm].x - cycles[0].x);
}
