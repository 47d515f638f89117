/* A kernel for tests/traces/capture/reconstruct/test_hopper_build.c, which reconstructs paths
 * through its SASS. It is never run. */
#include <cooperative_groups.h>
#include <stdint.h>

/* In each iteration, thread 0 fetches 4 KiB, for which all threads wait by the token of their
 * arrival. The warpgroup then issues an MMA, and thread 0 stores 1 KiB. */
extern "C" __global__ void __cluster_dims__(4, 1, 1)
    f(const char *source, char *destination, int trip_count)
{
    __shared__ alignas(128) char tile[4096];
    __shared__ uint64_t mbarrier;
    const uint32_t tile_address = __cvta_generic_to_shared(tile);
    const uint32_t mbarrier_address = __cvta_generic_to_shared(&mbarrier);
    float sums[4] = {};

    if (threadIdx.x == 0)
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 128;" ::"r"(mbarrier_address));
    cooperative_groups::this_cluster().sync();
#pragma unroll 1
    for (int iteration = 0; iteration < trip_count; iteration++) {
        const size_t tile_index = blockIdx.x * trip_count + iteration;

        if (threadIdx.x == 0)
            asm volatile("mbarrier.expect_tx.shared::cta.b64 [%2], 4096;"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                         " [%0], [%1], 4096, [%2];" ::"r"(tile_address),
                         "l"(source + 4096 * tile_index), "r"(mbarrier_address));
        __syncwarp();
        asm volatile("{ .reg .pred done; .reg .b64 token;"
                     "mbarrier.arrive.shared::cta.b64 token, [%0];"
                     "again: mbarrier.try_wait.shared::cta.b64 done, [%0], token;"
                     "@!done bra again; }" ::"r"(mbarrier_address));
        asm volatile("wgmma.fence.sync.aligned;"
                     "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
                     " { %0, %1, %2, %3 }, %4, %4, 1, 1, 1, 0, 0;"
                     "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "l"((uint64_t)tile_address >> 4));
        if (threadIdx.x == 0)
            asm volatile(
                "cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], 1024;"
                "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"r"(tile_address),
                "l"(destination + 1024 * tile_index));
        __syncthreads();
    }
    ((float *)tile)[threadIdx.x] = sums[0] + sums[1] + sums[2] + sums[3];
}
