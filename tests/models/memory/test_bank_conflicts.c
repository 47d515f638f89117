/* Serialization of lanes in shared memory banks and in atomics. */
#include "tests/fixtures/requests.h"

static double count_wavefronts(int bank_count, struct instruction instruction,
                               struct warp_request request)
{
    return coalescer_compute_cost(&(struct card){ .shared.banks = bank_count }, &instruction,
                                  SPACE_SHARED, &request)
        .wavefront_count;
}

static struct instruction make_load(uint8_t bytes)
{
    return (struct instruction){ .op = OP_LOAD, .bytes_per_lane = bytes };
}

static struct instruction make_atomic(enum atomic_kind kind)
{
    return (struct instruction){ .op = OP_ATOMIC, .bytes_per_lane = 4, .amount = kind };
}

static void a_stride_conflicts_by_its_common_factor_with_the_banks(void **)
{
    /* With 32 banks that factor is the stride's lowest set bit, up to 32. */
    for (uint32_t stride_words = 1; stride_words < 64; stride_words++)
        assert_near(count_wavefronts(32, make_load(4), make_strided_request(0, 4 * stride_words)),
                    stride_words & -stride_words, 0);
    assert_near(count_wavefronts(32, make_load(4), make_strided_request(0, 4 * 64)), 32, 0);
    assert_near(
        count_wavefronts(32, make_load(4), apply_lane_mask(make_strided_request(0, 128), 0x7)), 3,
        0);
}

static void lanes_on_one_word_share_a_wavefront(void **)
{
    assert_near(count_wavefronts(32, make_load(4), make_strided_request(0, 0)), 1, 0);
    assert_near(count_wavefronts(32, make_load(1), make_strided_request(0, 1)), 1, 0);
}

static void sixteen_banks_serve_a_half_warp_at_a_time(void **)
{
    assert_near(count_wavefronts(16, make_load(4), make_strided_request(0, 4)), 2, 0);
    assert_near(count_wavefronts(16, make_load(4), make_strided_request(0, 64)), 2 * 16, 0);
    assert_near(
        count_wavefronts(16, make_load(4), apply_lane_mask(make_strided_request(0, 4), 0xffff)), 1,
        0);
}

static void sixteen_banks_broadcast_one_word_and_split_wide_lanes(void **)
{
    assert_near(count_wavefronts(16, make_load(4), make_strided_request(0, 0)), 2, 0);
    /* A half-warp's bytes lie in four words. Each wavefront serves one word, and one lane of each
     * other word. */
    assert_near(count_wavefronts(16, make_load(1), make_strided_request(0, 1)), 2 * 4, 0);
    /* Each word of a double is a request with a stride of two words: a two-way conflict. */
    assert_near(count_wavefronts(16, make_load(8), make_strided_request(0, 8)), 2 * 2 * 2, 0);
}

static void wide_accesses_take_one_wavefront_per_128_bytes(void **)
{
    const struct instruction store = { .op = OP_STORE, .bytes_per_lane = 16 };

    assert_near(count_wavefronts(32, make_load(8), make_strided_request(0, 8)), 2, 0);
    assert_near(count_wavefronts(32, make_load(16), make_strided_request(0, 16)), 4, 0);

    /* Loads with paired lanes serve twice as many lanes per wavefront; stores do not. */
    assert_near(count_wavefronts(32, make_load(16), make_strided_request(0, 0)), 2, 0);
    assert_near(count_wavefronts(32, store, make_strided_request(0, 0)), 4, 0);
}

static void shared_atomics_on_one_word_conflict_except_increments(void **)
{
    assert_near(count_wavefronts(32, make_atomic(ATOMIC_INTEGER), make_strided_request(0, 4)), 1,
                0);
    assert_near(count_wavefronts(32, make_atomic(ATOMIC_INTEGER), make_strided_request(0, 0)), 32,
                0);
    assert_near(count_wavefronts(32, make_atomic(ATOMIC_INCREMENT), make_strided_request(0, 0)), 1,
                0);
}

static void constant_loads_take_one_wavefront_per_address(void **)
{
    const struct card card = { .shared.banks = 32 };
    const struct instruction load = { .op = OP_CONSTANT, .bytes_per_lane = 4 };
    const struct warp_request same = make_strided_request(0, 0),
                              distinct = make_strided_request(0, 4);

    assert_near(coalescer_compute_cost(&card, &load, SPACE_CONSTANT, &same).wavefront_count, 1, 0);
    assert_near(coalescer_compute_cost(&card, &load, SPACE_CONSTANT, &distinct).wavefront_count, 32,
                0);
}

static double get_serial_ns(struct instruction instruction, struct warp_request request)
{
    const struct card card = {
        .shared.banks = 32,
        .l1.cycles_per_line = 1,
        .atomics = { .same_line_ns = 20, .same_address_ns = 3, .same_integer_ns = 1 },
    };

    return coalescer_compute_cost(&card, &instruction, SPACE_GLOBAL, &request).serial_ns;
}

static void global_atomics_serialize_by_sector_and_by_address(void **)
{
    /* A line takes 20 ns, so a full sector takes 5. A partial one takes 1, but a float 3. */
    assert_near(get_serial_ns(make_atomic(ATOMIC_FLOAT), make_strided_request(0, 4)), 20, 0);
    assert_near(get_serial_ns(make_atomic(ATOMIC_FLOAT), make_strided_request(0, 128)), 32 * 3, 0);
    /* Lanes 8 bytes apart use half of each of 8 sectors. */
    assert_near(get_serial_ns(make_atomic(ATOMIC_INTEGER), make_strided_request(0, 8)), 8 * 1, 0);
    assert_near(get_serial_ns(make_atomic(ATOMIC_FLOAT), make_strided_request(0, 0)), 32 * 3, 0);
    assert_near(get_serial_ns(make_atomic(ATOMIC_INTEGER), make_strided_request(0, 0)), 32 * 1, 0);
    assert_near(get_serial_ns(make_load(4), make_strided_request(0, 0)), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stride_conflicts_by_its_common_factor_with_the_banks),
        cmocka_unit_test(lanes_on_one_word_share_a_wavefront),
        cmocka_unit_test(sixteen_banks_serve_a_half_warp_at_a_time),
        cmocka_unit_test(sixteen_banks_broadcast_one_word_and_split_wide_lanes),
        cmocka_unit_test(wide_accesses_take_one_wavefront_per_128_bytes),
        cmocka_unit_test(shared_atomics_on_one_word_conflict_except_increments),
        cmocka_unit_test(constant_loads_take_one_wavefront_per_address),
        cmocka_unit_test(global_atomics_serialize_by_sector_and_by_address),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
