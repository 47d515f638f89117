#include "tests/support.h"
#include "traces/locality/request_clustering.h"

static constexpr uint64_t BASE_ADDRESS = UINT64_C(0x7f0000000000);

static void add_strided_request(void **state, struct request_clustering *clustering,
                                uint32_t lane_mask, uint64_t start, int64_t stride, double weight)
{
    uint64_t addresses[WARP_LANES];

    for (int lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = BASE_ADDRESS + start + (uint64_t)(lane * stride);
    request_clustering_add(*state, clustering, lane_mask, addresses, weight);
}

static struct memory_profile finish_clustering(void **state, struct request_clustering *clustering,
                                               uint32_t max_request_count)
{
    struct memory_profile profile = {};

    request_clustering_finish(*state, clustering, max_request_count, &profile);
    return profile;
}

static struct warp_request cluster_single_request(void **state, uint64_t start, int64_t stride)
{
    struct request_clustering clustering = {};

    add_strided_request(state, &clustering, UINT32_MAX, start, stride, 1);
    return finish_clustering(state, &clustering, 4).requests[0];
}

static void requests_that_differ_only_in_base_address_form_one_cluster(void **state)
{
    struct request_clustering clustering = {};

    for (uint64_t row = 0; row < 1000; row++)
        add_strided_request(state, &clustering, UINT32_MAX, 128 * row, 4, 1);

    const struct memory_profile profile = finish_clustering(state, &clustering, 4);
    assert_int_equal(profile.request_count, 1);
    assert_int_equal(profile.requests->lane_mask, UINT32_MAX);
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        assert_int_equal(profile.requests->offsets[lane], 4 * lane);
}

static void offsets_preserve_alignment_and_adjacency_and_shrink_larger_gaps(void **state)
{
    /* The request starts at offset 250 and crosses a 256-byte boundary. */
    assert_int_equal(cluster_single_request(state, 4096 + 250, 4).offsets[0], 250);
    assert_int_equal(cluster_single_request(state, 4096 + 250, 4).offsets[31], 250 + 124);
    assert_int_equal(cluster_single_request(state, 0, 256).offsets[31], 31 * 256);
    /* A stride of 2^20 + 4 bytes is shortened to two 256-byte blocks + 4 bytes. */
    assert_int_equal(cluster_single_request(state, 0, (1 << 20) + 4).offsets[31], 31 * (512 + 4));
    assert_int_equal(cluster_single_request(state, 124, -4).offsets[0], 124);
    assert_int_equal(cluster_single_request(state, 8, 0).offsets[31], 8);
}

static void weights_are_normalized_to_4096(void **state)
{
    struct request_clustering clustering = {};

    add_strided_request(state, &clustering, UINT32_MAX, 0, 128, 10);
    add_strided_request(state, &clustering, UINT32_MAX, 0, 4, 12);
    add_strided_request(state, &clustering, UINT32_MAX, 512, 4, 18);

    const struct memory_profile profile = finish_clustering(state, &clustering, 4);
    assert_int_equal(profile.request_count, 2);
    assert_int_equal(profile.requests[0].offsets[1], 4);
    assert_int_equal(profile.requests[0].weight, 4096 * 30 / 40);
    assert_int_equal(profile.requests[1].offsets[1], 128);
    assert_int_equal(profile.requests[1].weight, 4096 * 10 / 40);
}

/* Strides of 1, 3, 5 and 7 words have no bank conflicts, and request 4, 12, 20 and 28 sectors. Each
 * half of the weight is represented by the cluster nearest its mean: 6 and 26 sectors. */
static void clusters_merge_into_partitions_of_equal_weight(void **state)
{
    struct request_clustering clustering = {};

    for (int64_t stride = 4; stride <= 28; stride += 8)
        add_strided_request(state, &clustering, UINT32_MAX, 0, stride,
                            stride == 4 || stride == 28 ? 3 : 1);

    const struct memory_profile profile = finish_clustering(state, &clustering, 2);
    assert_int_equal(profile.request_count, 2);
    assert_int_equal(profile.requests[0].offsets[1], 4);
    assert_int_equal(profile.requests[1].offsets[1], 28);
    assert_int_equal(profile.requests[0].weight, 2048);
    assert_int_equal(profile.requests[1].weight, 2048);
}

/* Strides of 1, 2, 4 and 8 words have that conflict degree, and 4 times as many sectors. The two
 * partitions have means of 1.4 and 5.8. The nearest strides are 1 and 4, but the first partition's
 * error of 0.4 carries over, and 6.2 is nearer 8. */
static void the_error_of_one_partition_diffuses_to_the_next(void **state)
{
    struct request_clustering clustering = {};

    add_strided_request(state, &clustering, UINT32_MAX, 0, 4, 60);
    add_strided_request(state, &clustering, UINT32_MAX, 0, 8, 40);
    add_strided_request(state, &clustering, UINT32_MAX, 0, 16, 55);
    add_strided_request(state, &clustering, UINT32_MAX, 0, 32, 45);

    const struct memory_profile profile = finish_clustering(state, &clustering, 2);
    assert_int_equal(profile.requests[0].offsets[1], 4);
    assert_int_equal(profile.requests[1].offsets[1], 32);
}

static void each_lane_bucket_keeps_a_request_at_any_weight(void **state)
{
    static const uint32_t lane_masks[LANE_BUCKET_COUNT] = { UINT32_MAX, 0xff, 0xf, 0x3, 0x1 };
    struct request_clustering clustering = {};

    for (int i = LANE_BUCKET_COUNT; i-- > 0;)
        add_strided_request(state, &clustering, lane_masks[i], 0, 4, i ? 1 : 1e9);

    const struct memory_profile profile = finish_clustering(state, &clustering, 1);
    assert_int_equal(profile.request_count, LANE_BUCKET_COUNT);
    for (int i = 0; i < LANE_BUCKET_COUNT; i++) {
        assert_int_equal(profile.requests[i].lane_mask, lane_masks[i]);
        assert_int_equal(profile.requests[i].weight, i ? 1 : 4096);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(requests_that_differ_only_in_base_address_form_one_cluster),
        ARENA_TEST(offsets_preserve_alignment_and_adjacency_and_shrink_larger_gaps),
        ARENA_TEST(weights_are_normalized_to_4096),
        ARENA_TEST(clusters_merge_into_partitions_of_equal_weight),
        ARENA_TEST(the_error_of_one_partition_diffuses_to_the_next),
        ARENA_TEST(each_lane_bucket_keeps_a_request_at_any_weight),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
