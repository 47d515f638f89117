/* Occupancy against NVIDIA's own calculator, where a CUDA toolkit is installed. */
#include <cuda_occupancy.h>

#include "models/sm/occupancy.h"
#include "sim/config/catalogue.h"
#include "tests/support.h"

static cudaOccError compute_cuda_occupancy(const struct card *card,
                                           struct block_resources resources, cudaOccResult *result)
{
    const cudaOccDeviceProp device = {
        .computeMajor = (int)card->chip.architecture / 10,
        .computeMinor = (int)card->chip.architecture % 10,
        .maxThreadsPerBlock = (int)card->limits.threads_per_block,
        .maxThreadsPerMultiprocessor = (int)card->limits.warps * 32,
        .regsPerBlock = (int)card->limits.registers_per_block,
        .regsPerMultiprocessor = (int)card->limits.registers,
        .warpSize = 32,
        .sharedMemPerBlock = 48 << 10,
        .sharedMemPerMultiprocessor = card->limits.shared_bytes,
        .numSms = (int)card->chip.sms,
        .sharedMemPerBlockOptin = card->limits.shared_bytes_per_block,
        .reservedSharedMemPerBlock = card->limits.reserved_shared_bytes,
    };
    const cudaOccFuncAttributes kernel = { .maxThreadsPerBlock = INT_MAX,
                                           .numRegs = (int)resources.registers_per_thread,
                                           .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                           .maxDynamicSharedSizeBytes = resources.shared_bytes,
                                           .numBlockBarriers = (int)resources.barrier_count };
    const cudaOccDeviceState no_preference = { .carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT };

    return cudaOccMaxActiveBlocksPerMultiprocessor(result, &device, &kernel, &no_preference,
                                                   (int)resources.thread_count,
                                                   resources.shared_bytes);
}

static unsigned get_limiter_bit(const char *limiter)
{
    static const struct {
        const char *name;
        unsigned bit;
    } limiters[] = { { "warps", OCC_LIMIT_WARPS },
                     { "registers", OCC_LIMIT_REGISTERS },
                     { "shared", OCC_LIMIT_SHARED_MEMORY },
                     { "blocks", OCC_LIMIT_BLOCKS } };

    for (size_t i = 0; i < sizeof limiters / sizeof *limiters; i++)
        if (strcmp(limiter, limiters[i].name) == 0)
            return limiters[i].bit;
    return OCC_LIMIT_BARRIERS;
}

static void compare_occupancy(const struct card *card, int thread_count, int register_count,
                              int shared_bytes, int barrier_count)
{
    const struct block_resources resources = { thread_count, register_count, shared_bytes,
                                               barrier_count };
    struct occupancy actual = {};
    cudaOccResult expected = {};
    struct error err;
    const bool fits = occupancy_compute(card, resources, &actual, &err);

    /* The calculator has no register limit per thread, since a compiler never exceeds it. */
    if (register_count > card->limits.registers_per_thread)
        return;
    assert_int_equal(compute_cuda_occupancy(card, resources, &expected), CUDA_OCC_SUCCESS);
    if (actual.blocks_per_sm != expected.activeBlocksPerMultiprocessor)
        fail_msg("%s, %d threads, %d registers, %d bytes, %d barriers: %d blocks, not %d",
                 card->name, thread_count, register_count, shared_bytes, barrier_count,
                 actual.blocks_per_sm, expected.activeBlocksPerMultiprocessor);
    if (fits) {
        assert_true(expected.limitingFactors & get_limiter_bit(actual.limiter));
        assert_int_equal(actual.shared_bytes,
                         actual.blocks_per_sm * expected.allocatedSharedMemPerBlock);
    }
}

/* Registers stop at 255. The calculator takes 256, which no kernel can have. */
static void compare_parameter_grid(const struct card *card)
{
    for (int thread_count = 1; thread_count <= 1056;
         thread_count += thread_count % 32 ? 31 : 1) /* 1, 32, 33, 64... */
        for (int register_count = 0; register_count <= 255; register_count++)
            compare_occupancy(card, thread_count, register_count, 0, 1);

    /* Each side of every allocation unit, up to and past the maximum that a block can opt in to. */
    for (int shared_bytes = 0; shared_bytes <= 232 << 10; shared_bytes += 128) {
        compare_occupancy(card, 32, 16, shared_bytes, 1);
        compare_occupancy(card, 32, 16, shared_bytes + 1, 1);
    }

    /* All the limits against one another. */
    for (int thread_count = 32; thread_count <= 1024; thread_count += 32)
        for (int register_count = 8; register_count <= 255; register_count += 19)
            for (int shared_bytes = 0; shared_bytes <= 232 << 10;
                 shared_bytes += 900 + shared_bytes / 2)
                for (int barrier_count = 0; barrier_count <= 16; barrier_count++)
                    compare_occupancy(card, thread_count, register_count, shared_bytes,
                                      barrier_count);
}

static void every_architecture_agrees_with_the_calculator(void **state)
{
    name_list names = {};
    struct error err;
    int compared_count = 0;

    assert_true(catalogue_list_architectures(*state, &names, &err));
    VEC_FOR_EACH (name, &names) {
        struct card *card = card_open(*name, &err);
        cudaOccResult result;

        /* A toolkit knows neither capability 1.x nor cards newer than itself. */
        if (compute_cuda_occupancy(card, (struct block_resources){ .thread_count = 32 }, &result) !=
            CUDA_OCC_ERROR_UNKNOWN_DEVICE) {
            compare_parameter_grid(card);
            compared_count++;
        } else {
            print_message("this toolkit does not know %s\n", *name);
        }
        card_free(card);
    }
    assert_true(compared_count >= 6); /* sm_70 to sm_90 */
}

int main(void)
{
    const struct CMUnitTest tests[] = { ARENA_TEST(every_architecture_agrees_with_the_calculator) };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
