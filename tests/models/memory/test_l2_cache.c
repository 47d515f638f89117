#include "base/arithmetic.h"
#include "models/memory/l2_cache.h"
#include "tests/fixtures/random.h"
#include "tests/fixtures/tag_array.h"
#include "tests/support.h"

/* The memory profiles of every launch, and the two instructions of the kernel. */
enum { READ, WRITE, PROFILE_COUNT };

/* Launches in which each block accesses one line, and a cache of TAG_COUNT lines. */
struct l2_fixture {
    struct arena *arena;
    struct card card;
    struct instruction code[PROFILE_COUNT];
    struct memory_profile profiles[PROFILE_COUNT];
    struct kernel kernel;
    struct launch launches[4];
    struct trace trace;
    struct l2_cache *l2;
};

static struct l2_fixture *l2_fixture_new(void **state)
{
    struct l2_fixture *fixture = ARENA_NEW(*state, struct l2_fixture, 1);

    *fixture = (struct l2_fixture){
        .arena = *state,
        .card = { .l2 = { .bytes = (int64_t)TAG_COUNT * LINE_BYTES,
                          .keeps_all_share = 1,
                          .keeps_none_share = 1 },
                  .dram.access_bytes = SECTOR_BYTES,
                  .model.dram.open_row_progress = 1.0 / 16 },
        .code = { { .op = OP_LOAD }, { .op = OP_STORE } },
        .profiles = { { .instruction_index = READ }, { .instruction_index = WRITE } },
        .kernel = { .code = fixture->code, .instruction_count = PROFILE_COUNT },
        .trace = { .kernels = &fixture->kernel, .kernel_count = 1, .launches = fixture->launches },
    };
    return fixture;
}

/* Adds a launch that accesses `count` whole lines in order. Returns its accesses. */
static struct line_access *add_launch(struct l2_fixture *fixture, uint32_t profile_index,
                                      uint32_t first, uint32_t count)
{
    struct line_access *accesses = ARENA_NEW(fixture->arena, struct line_access, count);

    for (uint32_t i = 0; i < count; i++)
        accesses[i] = (struct line_access){ .line = first + i,
                                            .block_index = i,
                                            .profile_index = profile_index,
                                            .sector_mask = 0xf,
                                            .is_write = profile_index == WRITE };
    fixture->launches[fixture->trace.launch_count++] =
        (struct launch){ .grid = { count, 1, 1 },
                         .memory_profiles = fixture->profiles,
                         .memory_profile_count = PROFILE_COUNT,
                         .line_accesses = accesses,
                         .line_access_count = count };
    return accesses;
}

static void reset_cache(struct l2_fixture *fixture, double grid_scale)
{
    fixture->l2 = l2_new(fixture->arena, &fixture->card,
                         l2_index_lines(fixture->arena, &fixture->trace), grid_scale);
}

static struct launch_misses simulate_with_resident_blocks(struct l2_fixture *fixture,
                                                          uint32_t launch_index, double block_count)
{
    struct launch_misses misses = { .reads = ARENA_NEW(fixture->arena, struct dram_traffic,
                                                       PROFILE_COUNT) };

    l2_simulate_launch(fixture->l2, launch_index, block_count, &misses);
    return misses;
}

static struct launch_misses simulate_launch(struct l2_fixture *fixture, uint32_t launch_index)
{
    return simulate_with_resident_blocks(fixture, launch_index, 1);
}

static double count_missed_lines(struct l2_fixture *fixture, uint32_t launch_index)
{
    return simulate_launch(fixture, launch_index).reads[READ].line_count;
}

static void lines_persist_across_launches_until_evicted(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    add_launch(fixture, READ, 0, TAG_COUNT);
    add_launch(fixture, READ, 10000, TAG_COUNT);
    reset_cache(fixture, 1);
    assert_near(count_missed_lines(fixture, 0), TAG_COUNT, 0);
    assert_near(count_missed_lines(fixture, 0), 0, 0);
    assert_near(count_missed_lines(fixture, 1), TAG_COUNT, 0);
    assert_near(count_missed_lines(fixture, 0), TAG_COUNT, 0);
}

static void a_write_reaches_dram_only_on_eviction(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    add_launch(fixture, WRITE, 0, 128);
    add_launch(fixture, READ, 0, 128);
    add_launch(fixture, READ, 10000, TAG_COUNT);
    reset_cache(fixture, 1);

    const struct launch_misses writing = simulate_launch(fixture, 0);
    assert_near(writing.reads[WRITE].bytes + writing.writebacks.bytes, 0, 0);
    assert_near(count_missed_lines(fixture, 1), 0, 0);
    assert_near(simulate_launch(fixture, 2).writebacks.bytes, 128 * LINE_BYTES, 0);
    /* The lines that evicted them are clean. */
    assert_near(simulate_launch(fixture, 1).writebacks.bytes, 0, 0);
}

static void only_the_first_hit_on_a_line_can_be_far(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    add_launch(fixture, READ, 0, 100);
    reset_cache(fixture, 1);
    assert_near(simulate_launch(fixture, 0).reads[READ].first_hit_count, 0, 0);
    assert_near(simulate_launch(fixture, 0).reads[READ].first_hit_count, 100, 0);
    assert_near(simulate_launch(fixture, 0).reads[READ].first_hit_count, 0, 0);
}

static void a_miss_fetches_the_minimum_dram_access_size(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    for (int sector = 0; sector < 3; sector++)
        add_launch(fixture, READ, 0, 1)->sector_mask = 1 << sector;
    fixture->card.dram.access_bytes = 64;
    reset_cache(fixture, 1);

    const struct dram_traffic first = simulate_launch(fixture, 0).reads[READ];
    assert_near(first.used_bytes, 32, 0);
    assert_near(first.bytes, 64, 0);
    assert_near(simulate_launch(fixture, 1).reads[READ].bytes, 0, 0);
    assert_near(simulate_launch(fixture, 2).reads[READ].bytes, 64, 0);
}

/* Returns the miss fraction of a second launch over `line_count` lines. */
static double compute_miss_fraction(struct l2_fixture *fixture, uint32_t line_count,
                                    double grid_scale)
{
    fixture->trace.launch_count = 0;
    add_launch(fixture, READ, 0, line_count);
    reset_cache(fixture, grid_scale);

    const double cold = count_missed_lines(fixture, 0);
    assert_near(cold, line_count * grid_scale * (1 << fixture->trace.sample_shift), 0);
    return count_missed_lines(fixture, 0) / cold;
}

static void miss_rate_is_linear_between_the_two_capacity_fractions(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    fixture->card.l2.keeps_all_share = 0.5;
    assert_near(compute_miss_fraction(fixture, TAG_COUNT * 4 / 8, 1), 0, 0);
    assert_near(compute_miss_fraction(fixture, TAG_COUNT * 5 / 8, 1), 0.25, 0);
    assert_near(compute_miss_fraction(fixture, TAG_COUNT * 6 / 8, 1), 0.5, 0);
    assert_near(compute_miss_fraction(fixture, TAG_COUNT * 8 / 8, 1), 1, 0);
}

static void a_sampled_line_occupies_the_capacity_that_it_represents(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    fixture->trace.sample_shift = 2;
    assert_near(compute_miss_fraction(fixture, TAG_COUNT / 4, 1), 0, 0);
    assert_near(compute_miss_fraction(fixture, TAG_COUNT / 2, 1), 1, 0);
}

static void a_larger_grid_has_more_data(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    assert_near(compute_miss_fraction(fixture, TAG_COUNT / 2, 2), 0, 0);
    assert_near(compute_miss_fraction(fixture, TAG_COUNT / 2, 3), 1, 0);
}

static void blocks_hit_on_shared_lines_only_if_concurrent(void **state)
{
    enum { LINE_COUNT = 2 * TAG_COUNT };
    struct l2_fixture *fixture = l2_fixture_new(state);
    struct line_access *accesses = add_launch(fixture, READ, 0, 2 * LINE_COUNT);

    /* Two blocks, each of which accesses the same lines. */
    fixture->launches[0].grid[0] = 2;
    for (int i = 0; i < 2 * LINE_COUNT; i++) {
        accesses[i].line = i % LINE_COUNT;
        accesses[i].block_index = i / LINE_COUNT;
        accesses[i].progress = i % LINE_COUNT * (65536 / LINE_COUNT);
    }
    reset_cache(fixture, 1);
    assert_near(simulate_with_resident_blocks(fixture, 0, 2).reads[READ].line_count, LINE_COUNT, 0);
    reset_cache(fixture, 1);
    assert_near(simulate_with_resident_blocks(fixture, 0, 1).reads[READ].line_count, 2 * LINE_COUNT,
                0);
}

/* Returns the lines that DRAM opens when the halves of a line are read separately, by `block_count`
 * blocks and `progress` / 65,536 of a block's duration apart. */
static double count_opened_lines(void **state, uint32_t block_count, uint16_t progress)
{
    struct l2_fixture *fixture = l2_fixture_new(state);
    struct line_access *accesses = add_launch(fixture, READ, 0, 2);

    fixture->launches[0].grid[0] = block_count;
    accesses[0].sector_mask = 0x3;
    accesses[1] = (struct line_access){ .block_index = block_count - 1,
                                        .progress = progress,
                                        .sector_mask = 0xc };
    reset_cache(fixture, 1);

    const struct dram_traffic reads = simulate_launch(fixture, 0).reads[READ];
    assert_near(reads.bytes, LINE_BYTES, 0);
    return reads.line_count;
}

static void a_line_is_opened_once_for_consecutive_accesses_of_one_block(void **state)
{
    /* The row stays open for a sixteenth of the block's duration. */
    assert_near(count_opened_lines(state, 1, 4095), 1, 0);
    assert_near(count_opened_lines(state, 1, 4096), 2, 0);
    assert_near(count_opened_lines(state, 2, 0), 2, 0);
}

static void simulate_transfer(struct l2_fixture *fixture, enum node_kind kind, int64_t line_count)
{
    l2_simulate_transfer(fixture->l2, &(struct trace_node){ .kind = kind,
                                                            .bytes = line_count * LINE_BYTES,
                                                            .source_line = NO_LINE });
}

static void copies_and_memsets_stay_in_an_empty_cache(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    add_launch(fixture, READ, 0, 100);
    reset_cache(fixture, 1);
    simulate_transfer(fixture, NODE_COPY_TO_DEVICE, 40);
    assert_near(count_missed_lines(fixture, 0), 60, 0);

    reset_cache(fixture, 1);
    simulate_transfer(fixture, NODE_MEMSET, 70);
    assert_near(count_missed_lines(fixture, 0), 30, 0);
}

static void only_a_small_copy_stays_in_a_full_cache(void **state)
{
    struct l2_fixture *fixture = l2_fixture_new(state);

    add_launch(fixture, READ, 0, 100);
    add_launch(fixture, READ, 1000, 4 * TAG_COUNT);
    fixture->card.l2.copy_bytes = 40L * LINE_BYTES;
    for (int line_count = 40; line_count <= 41; line_count++) {
        reset_cache(fixture, 1);
        count_missed_lines(fixture, 1);
        simulate_transfer(fixture, NODE_COPY_TO_DEVICE, line_count);
        assert_near(count_missed_lines(fixture, 0), line_count == 40 ? 60 : 100, 0);
    }
}

static void random_lines_miss_as_in_a_tag_array(void **state)
{
    enum { ACCESS_COUNT = 10000 };

    for (int line_count = TAG_COUNT / 2; line_count <= TAG_COUNT * 8; line_count *= 2) {
        struct l2_fixture *fixture = l2_fixture_new(state);
        struct line_access *accesses = add_launch(fixture, READ, 0, ACCESS_COUNT);
        struct tag_array tags = {};
        uint64_t prng_state = 0;
        double misses = 0;

        for (int i = 0; i < ACCESS_COUNT; i++) {
            /* Low addresses are more frequent, so that the replacement order matters. */
            accesses[i].line = sample_random_int(&prng_state, 0,
                                                 sample_random_int(&prng_state, 0, line_count - 1));
            misses += tag_array_access_line(&tags, (int)accesses[i].line);
        }
        reset_cache(fixture, 1);
        assert_near(count_missed_lines(fixture, 0), misses, 0.01 * ACCESS_COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(lines_persist_across_launches_until_evicted),
        ARENA_TEST(a_write_reaches_dram_only_on_eviction),
        ARENA_TEST(only_the_first_hit_on_a_line_can_be_far),
        ARENA_TEST(a_miss_fetches_the_minimum_dram_access_size),
        ARENA_TEST(miss_rate_is_linear_between_the_two_capacity_fractions),
        ARENA_TEST(a_sampled_line_occupies_the_capacity_that_it_represents),
        ARENA_TEST(a_larger_grid_has_more_data),
        ARENA_TEST(blocks_hit_on_shared_lines_only_if_concurrent),
        ARENA_TEST(a_line_is_opened_once_for_consecutive_accesses_of_one_block),
        ARENA_TEST(copies_and_memsets_stay_in_an_empty_cache),
        ARENA_TEST(only_a_small_copy_stays_in_a_full_cache),
        ARENA_TEST(random_lines_miss_as_in_a_tag_array),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
