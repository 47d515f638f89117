/* Which requests wait for a long DRAM queue. */
#include "sim/core/load_store_unit.h"
#include "tests/support.h"

enum { STORE, PENDING_LOAD, DRAM_LOAD, ACCESS_COUNT };

struct memory_fixture {
    struct chip_memory chip;
    struct load_store_unit unit;
};

/* A store takes 10 cycles of the port and 10,000 of DRAM, and 64 of them can be in flight. L2 has a
 * latency of 200 cycles, and DRAM of 500. */
static struct memory_fixture *create_fixture(struct arena *arena)
{
    static const struct card card = {
        .sm.clock_mhz = 1000,
        .l1 = { .write_bytes_per_cycle = 1, .store_bytes_in_flight = 640 },
        .l2 = { .bytes = 1, .latency_cycles = 200 },
        .dram.latency_ns = 500,
    };
    static const struct access_cost costs[ACCESS_COUNT] = {
        [STORE] = { .request_port_cycles = 10, .queue_cycles[CHIP_QUEUE_DRAM] = 10000 },
        [PENDING_LOAD] = { .l1_miss_fraction = 1, .far_fraction = 1, .pending_fraction = 1 },
        [DRAM_LOAD] = { .l1_miss_fraction = 1,
                        .far_fraction = 1,
                        .pending_fraction = 1,
                        .dram_fraction = 1,
                        .queue_cycles[CHIP_QUEUE_DRAM] = 2 },
    };
    struct memory_fixture *fixture = ARENA_NEW(arena, struct memory_fixture, 1);

    chip_memory_init(&fixture->chip, &card, &(struct access_cost_table){ costs, 0 });
    load_store_unit_init(&fixture->unit, arena, 0, ACCESS_COUNT);
    return fixture;
}

/* Returns the completion cycle of a request that issues in cycle 0. */
static double send_request(struct memory_fixture *fixture, uint32_t access_index)
{
    const struct memory_request request = { access_index == STORE ? ACTION_STORE : ACTION_LOAD,
                                            access_index, .weight = 1, .live_warp_count = 1 };

    return send_memory_request(&fixture->chip, &fixture->unit, &request).completion_cycle;
}

static void a_hit_on_a_pending_read_does_not_wait_for_the_dram_queue(void **state)
{
    struct memory_fixture *fixture = create_fixture(*state);

    send_request(fixture, STORE);
    /* Behind the store at the port. */
    assert_near(send_request(fixture, PENDING_LOAD), 10 + 500, 0);
    /* Behind the store in DRAM, to the middle of its own work, from the end of the epoch. */
    assert_near(send_request(fixture, DRAM_LOAD), 10000 + 1 - EPOCH_CYCLES + 500, 0);
}

static void stores_wait_for_dram_only_at_their_limit(void **state)
{
    struct memory_fixture *fixture = create_fixture(*state);

    for (int i = 0; i < 64; i++)
        assert_near(send_request(fixture, STORE), 10 * i + 200, 0);
    /* The 65th leaves when the first has its response: half its work in DRAM, and a round trip. */
    assert_near(send_request(fixture, STORE), 5000 - EPOCH_CYCLES + 200 + 200, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_hit_on_a_pending_read_does_not_wait_for_the_dram_queue),
        ARENA_TEST(stores_wait_for_dram_only_at_their_limit),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
