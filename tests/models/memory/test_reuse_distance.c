#include <math.h>

#include "base/arithmetic.h"
#include "models/memory/reuse_distance.h"
#include "tests/fixtures/random.h"
#include "tests/fixtures/tag_array.h"
#include "tests/support.h"

enum { ITERATION_COUNT = 1 << 14 };

static const float no_sharing[SHARING_BUCKET_COUNT];

static const struct line_usage whole_lines = { .part_count = 1 };

static struct cache_clients make_clients(double resident_block_count, double total_block_count,
                                         double lines_per_block)
{
    return (struct cache_clients){ resident_block_count, total_block_count, lines_per_block,
                                   TRACED_DISTANCE_RANGE };
}

static double predict_miss_fraction(const struct reuse_histogram *reuse, const float *sharing,
                                    struct cache_clients clients)
{
    const struct miss_fractions misses = reuse_compute_misses(
        reuse, sharing, clients, reuse_compute_lifetime(reuse, sharing, clients, TAG_COUNT),
        whole_lines);

    return misses.compulsory_fraction + misses.capacity_fraction;
}

static void stream_lifetime_equals_the_capacity_per_block(void **)
{
    const struct reuse_histogram stream = { .cold_fraction = 1 };

    assert_near(reuse_compute_lifetime(&stream, no_sharing, make_clients(8, 80, 1000), 800), 100,
                1e-9);
    /* One wave of 8 x 50 lines never fills the cache. */
    assert_true(isinf(reuse_compute_lifetime(&stream, no_sharing, make_clients(8, 8, 50), 800)));
}

static void reuse_beyond_the_lifetime_misses(void **)
{
    /* Half of the accesses have a reuse distance of 16 to 31 lines, and a quarter 256 to 511. */
    const struct reuse_histogram reuse = { .cold_fraction = 0.25F,
                                           .distance_fractions = { [4] = 0.5F, [8] = 0.25F } };
    const struct cache_clients single_block = make_clients(1, 1, 10000);

    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 10, whole_lines).capacity_fraction,
        0.75, 1e-6);
    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 100, whole_lines).capacity_fraction,
        0.25, 1e-6);
    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 384, whole_lines).capacity_fraction,
        0.125, 1e-6);
    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 512, whole_lines).capacity_fraction,
        0, 0);
    assert_near(reuse_compute_misses(&reuse, no_sharing, single_block, 512, whole_lines)
                    .compulsory_fraction,
                0.25, 0);
}

static void a_wider_distance_range_smooths_the_miss_rate(void **)
{
    /* From 128 to 640 lines. */
    const struct reuse_histogram reuse = { .distance_fractions[8] = 1 };
    const struct cache_clients single_block = { 1, 1, 10000, { 0.5, 2.5 } };

    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 256, whole_lines).capacity_fraction,
        0.75, 1e-6);
    assert_near(
        reuse_compute_misses(&reuse, no_sharing, single_block, 512, whole_lines).capacity_fraction,
        0.25, 1e-6);
}

static void a_line_with_a_pending_load_is_not_evicted(void **)
{
    const struct reuse_histogram reuse = { .cold_fraction = 0.25F,
                                           .distance_fractions = { [4] = 0.5F, [8] = 0.25F } };
    const struct line_usage usage = { .part_count = 1, .pinned_distance = 32 };

    assert_near(reuse_compute_misses(&reuse, no_sharing, make_clients(1, 1, 10000), 10, usage)
                    .capacity_fraction,
                0.25, 1e-6);
}

static void accesses_to_other_sectors_keep_a_line_resident(void **)
{
    /* In a lifetime the other blocks access a sector ln(2) / 4 times, so half of the lines are
     * resident. Each was accessed twice on average since its fill, so a given sector is valid with
     * probability 1/8 + 3/8 x 1/8 + ... */
    const float sharing[SHARING_BUCKET_COUNT] = { [2] = 1 };
    const struct miss_fractions misses = reuse_compute_misses(
        &(struct reuse_histogram){ .cold_fraction = 1 }, sharing, make_clients(1, 1e6, 1000),
        1000 * log(2), (struct line_usage){ .part_count = 4 });

    assert_near(misses.compulsory_fraction, 1 - 1.0 / 5, 1e-6);
}

static void blocks_whose_lines_fit_have_no_capacity_misses(void **)
{
    /* Each block has 300 lines, although distances of 256 to 511 suggest more than its capacity of
     * 320. */
    const struct reuse_histogram reuse = { .cold_fraction = 0.125F,
                                           .distance_fractions[8] = 0.875F };

    assert_true(
        isinf(reuse_compute_lifetime(&reuse, no_sharing, make_clients(4, 4, 2400), 4 * 320)));
}

static void a_line_shared_by_all_blocks_misses_once(void **)
{
    const float common[SHARING_BUCKET_COUNT] = { 1 };

    assert_near(predict_miss_fraction(&(struct reuse_histogram){ .cold_fraction = 1 }, common,
                                      make_clients(4, 20, 64)),
                1.0 / 20, 1e-6);
}

enum test_access_pattern { RING, RANDOM, TABLE_AND_STREAM };

/* Returns the line that a block accesses in `iteration`. A stream's lines are above
 * `line_count`. */
static int generate_line(enum test_access_pattern pattern, uint64_t *prng_state, int iteration,
                         int line_count)
{
    if (pattern == RING)
        return iteration % line_count;
    if (pattern == TABLE_AND_STREAM && iteration % 4 == 0)
        return line_count + iteration;
    return sample_random_int(prng_state, 0, line_count - 1);
}

/* Interleaves the blocks' accesses in a tag array. The model gets only one block's reuse
 * histogram. */
static void compare_with_tag_array(struct arena *arena, enum test_access_pattern pattern,
                                   int line_count, int block_count, bool shared, double tolerance)
{
    const float sharing[SHARING_BUCKET_COUNT] = { shared };
    int *last_iterations = ARENA_NEW(arena, int, line_count + ITERATION_COUNT);
    struct tag_array tags = {};
    struct reuse_histogram reuse = {};
    uint64_t prng_state = 0;
    double misses = 0;

    for (int iteration = 1; iteration <= ITERATION_COUNT; iteration++) {
        int line = 0;

        for (int block = 0; block < block_count; block++) {
            line = generate_line(pattern, &prng_state, iteration - 1, line_count);
            misses += tag_array_access_line(&tags, shared ? line : line * block_count + block);
        }
        *(last_iterations[line]
              ? &reuse.distance_fractions[floor_log2(iteration - last_iterations[line])]
              : &reuse.cold_fraction) += 1.0F / ITERATION_COUNT;
        last_iterations[line] = iteration;
    }
    assert_near(predict_miss_fraction(&reuse, sharing,
                                      make_clients(block_count, block_count, ITERATION_COUNT)),
                misses / ITERATION_COUNT / block_count, tolerance);
}

static void a_ring_hits_or_thrashes_as_in_a_tag_array(void **state)
{
    compare_with_tag_array(*state, RING, TAG_COUNT / 2, 1, false, 0.001);
    compare_with_tag_array(*state, RING, TAG_COUNT * 2, 1, false, 0.001);
    /* Each of these would fit by itself. */
    compare_with_tag_array(*state, RING, TAG_COUNT / 2, 4, false, 0.001);
}

/* A footprint that just fills the cache is not compared: the model overstates its misses. */
static const int footprints[] = { TAG_COUNT / 4, TAG_COUNT / 2, TAG_COUNT * 2, TAG_COUNT * 4,
                                  TAG_COUNT * 16 };

static void random_lines_miss_as_in_a_tag_array(void **state)
{
    for (size_t i = 0; i < COUNT_OF(footprints); i++) {
        compare_with_tag_array(*state, RANDOM, footprints[i], 1, false, 0.03);
        compare_with_tag_array(*state, RANDOM, footprints[i] / 4, 4, false, 0.03);
    }
}

static void a_stream_evicts_a_table_as_in_a_tag_array(void **state)
{
    for (int line_count = TAG_COUNT / 8; line_count <= TAG_COUNT * 2; line_count *= 2)
        compare_with_tag_array(*state, TABLE_AND_STREAM, line_count, 2, false, 0.03);
}

static void blocks_that_share_a_table_miss_as_in_a_tag_array(void **state)
{
    for (size_t i = 0; i < COUNT_OF(footprints); i++)
        compare_with_tag_array(*state, RANDOM, footprints[i], 8, true, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stream_lifetime_equals_the_capacity_per_block),
        cmocka_unit_test(reuse_beyond_the_lifetime_misses),
        cmocka_unit_test(a_wider_distance_range_smooths_the_miss_rate),
        cmocka_unit_test(a_line_with_a_pending_load_is_not_evicted),
        cmocka_unit_test(accesses_to_other_sectors_keep_a_line_resident),
        cmocka_unit_test(blocks_whose_lines_fit_have_no_capacity_misses),
        cmocka_unit_test(a_line_shared_by_all_blocks_misses_once),
        ARENA_TEST(a_ring_hits_or_thrashes_as_in_a_tag_array),
        ARENA_TEST(random_lines_miss_as_in_a_tag_array),
        ARENA_TEST(a_stream_evicts_a_table_as_in_a_tag_array),
        ARENA_TEST(blocks_that_share_a_table_miss_as_in_a_tag_array),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
