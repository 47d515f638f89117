/* Integer instructions, whose lanes are independent. */
#include "base/arithmetic.h"
#include "traces/sass/execute/execute.h"

struct integer_sources {
    struct lane_double_words a, b, c;
    uint32_t known_lane_mask;
};

struct integer_results {
    struct lane_double_words value;
    uint32_t predicate_masks[2]; /* carries, or the nonzero lanes */
};

/* A negation is an inversion plus one, left unwrapped so that it can carry. */
static struct lane_double_words read_source(const struct warp_state *state,
                                            const struct sass_instruction *instruction, int index,
                                            uint32_t *known_lanes)
{
    const struct sass_operand *operand = sass_get_source(instruction, index);
    const uint64_t width_mask = operand->word_count > 1 ? UINT64_MAX : UINT32_MAX;

    if (operand->kind == OPERAND_PREDICATE)
        return (struct lane_double_words){};

    struct lane_double_words values = warp_state_read_wide(state, operand, known_lanes);
    if (operand->is_negated || operand->is_inverted)
        FOR_LANES (lane)
            values.lane_values[lane] =
                (values.lane_values[lane] ^ width_mask) + operand->is_negated;
    return values;
}

/* Returns predicate source number `index`, or false in all lanes if there is none. */
static struct predicate_value read_source_predicate(const struct warp_state *state,
                                                    const struct sass_instruction *instruction,
                                                    int index)
{
    for (int i = instruction->result_count; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == OPERAND_PREDICATE && index-- == 0)
            return warp_state_read_predicate(state, &instruction->operands[i]);
    return (struct predicate_value){ 0, ALL_LANES };
}

/* Returns a key whose unsigned order is that of `value` in the instruction's type. */
static uint64_t make_sort_key(const struct sass_instruction *instruction, uint64_t value)
{
    const bool is_wide = instruction->types[0].bit_count == 64;

    return (is_wide ? value : value << 32) ^ (uint64_t)sass_is_signed(instruction) << 63;
}

/* With .EX the sources are high words, and where they are equal the result is that of the low
 * words' comparison. */
static void execute_integer_compare(struct warp_state *state,
                                    const struct sass_instruction *instruction,
                                    const struct integer_sources *in, uint32_t lanes)
{
    uint32_t less = 0;
    uint32_t equal = 0;

    FOR_LANES (lane) {
        less |= (uint32_t)(make_sort_key(instruction, in->a.lane_values[lane]) <
                           make_sort_key(instruction, in->b.lane_values[lane]))
                << lane;
        equal |= (uint32_t)(make_sort_key(instruction, in->a.lane_values[lane]) ==
                            make_sort_key(instruction, in->b.lane_values[lane]))
                 << lane;
    }

    struct predicate_value comparison = {
        (instruction->relation_mask & RELATION_LESS ? less : 0) |
            (instruction->relation_mask & RELATION_EQUAL ? equal : 0) |
            (instruction->relation_mask & RELATION_GREATER ? ~(less | equal) : 0),
        in->known_lane_mask
    };
    if (sass_has_modifier(instruction, MOD_EX)) {
        const struct predicate_value low = read_source_predicate(state, instruction, 1);

        comparison =
            (struct predicate_value){ (comparison.true_lane_mask & ~equal) |
                                          (low.true_lane_mask & equal),
                                      in->known_lane_mask & (low.known_lane_mask | ~equal) };
    }
    write_comparison_results(state, instruction, comparison, lanes);
}

/* Adds the carry-in predicates to out->value, and records the carries out of bit 31. */
static void add_carries(const struct warp_state *state, const struct sass_instruction *instruction,
                        struct integer_sources *in, struct integer_results *out)
{
    for (int i = 0; i < 2 && sass_has_modifier(instruction, MOD_X); i++) {
        const struct predicate_value carry = read_source_predicate(state, instruction, i);

        in->known_lane_mask &= carry.known_lane_mask;
        FOR_EACH_LANE (lane, carry.true_lane_mask)
            out->value.lane_values[lane]++;
    }
    for (uint32_t lane = 0; instruction->result_count > 1 && lane < WARP_LANES; lane++) {
        out->predicate_masks[0] |= (uint32_t)(out->value.lane_values[lane] >> 32 >= 1) << lane;
        out->predicate_masks[1] |= (uint32_t)(out->value.lane_values[lane] >> 32 >= 2) << lane;
    }
}

/* Widens `value`, which read_source() returned for 64-bit source `index`. A negated zero is
 * 2^64. */
static unsigned __int128 widen_addend(const struct sass_instruction *instruction, int index,
                                      uint64_t value)
{
    const bool has_wrapped = sass_get_source(instruction, index)->is_negated && value == 0;

    return (unsigned __int128)has_wrapped << 64 | value;
}

/* IADD.64 and UIADD3.64, which carry out of bit 63. */
static void add_64_bits(const struct warp_state *state, const struct sass_instruction *instruction,
                        struct integer_sources *in, struct integer_results *out)
{
    const struct lane_double_words *sources[] = { &in->a, &in->b, &in->c };
    unsigned __int128 sums[WARP_LANES] = {};

    for (int i = 0; i < 3; i++)
        FOR_LANES (lane)
            sums[lane] += widen_addend(instruction, i, sources[i]->lane_values[lane]);
    for (int i = 0; i < 2 && sass_has_modifier(instruction, MOD_X); i++) {
        const struct predicate_value carry = read_source_predicate(state, instruction, i);

        in->known_lane_mask &= carry.known_lane_mask;
        FOR_EACH_LANE (lane, carry.true_lane_mask)
            sums[lane]++;
    }
    FOR_LANES (lane) {
        out->value.lane_values[lane] = (uint64_t)sums[lane];
        out->predicate_masks[0] |= (uint32_t)(sums[lane] >> 64 >= 1) << lane;
        out->predicate_masks[1] |= (uint32_t)(sums[lane] >> 64 >= 2) << lane;
    }
}

static void compute_multiply_add(const struct warp_state *state,
                                 const struct sass_instruction *instruction,
                                 struct integer_sources *in, struct integer_results *out)
{
    const struct number_type type = { sass_is_signed(instruction) ? 'S' : 'U', 32 };
    const struct predicate_value carry = read_source_predicate(state, instruction, 0);

    if (!sass_has_modifier(instruction, MOD_WIDE) && !sass_has_modifier(instruction, MOD_HI)) {
        FOR_LANES (lane)
            out->value.lane_values[lane] =
                (uint32_t)(in->a.lane_values[lane] * in->b.lane_values[lane]) +
                in->c.lane_values[lane];
        add_carries(state, instruction, in, out);
        return;
    }
    in->known_lane_mask &= carry.known_lane_mask;
    FOR_LANES (lane) {
        const uint64_t product = extend_from_type(in->a.lane_values[lane], type) *
                                 extend_from_type(in->b.lane_values[lane], type);
        const unsigned __int128 sum = product +
                                      widen_addend(instruction, 2, in->c.lane_values[lane]) +
                                      (carry.true_lane_mask >> lane & 1);

        out->predicate_masks[0] |= (uint32_t)(sum >> 64 != 0) << lane;
        out->value.lane_values[lane] =
            (uint64_t)sum >> (sass_has_modifier(instruction, MOD_HI) ? 32 : 0);
    }
}

/* LEA: (a << shift) + b. With .HI, the high word of (c:a << shift) + b. */
static void compute_shift_add(const struct warp_state *state,
                              const struct sass_instruction *instruction,
                              struct integer_sources *in, struct integer_results *out)
{
    const bool is_high = sass_has_modifier(instruction, MOD_HI);
    const bool is_sign_extended = sass_has_modifier(instruction, MOD_SX32);
    const int shift =
        (int)(sass_get_source(instruction, is_high && !is_sign_extended ? 3 : 2)->value & 31);

    FOR_LANES (lane) {
        const uint32_t a = (uint32_t)in->a.lane_values[lane];
        const uint64_t concatenated =
            is_sign_extended ? (uint64_t)(int64_t)(int32_t)a : in->c.lane_values[lane] << 32 | a;
        /* A negated zero still carries. */
        const uint64_t low =
            (uint32_t)(a << shift) +
            (uint64_t)(sass_get_source(instruction, 0)->is_negated && !(a << shift)) * (1ULL << 32);

        out->value.lane_values[lane] =
            (is_high ? concatenated << shift >> 32 : low) + in->b.lane_values[lane];
    }
    add_carries(state, instruction, in, out);
}

/* A bit position or count wraps with .W, and is clamped otherwise. */
static uint64_t limit_bit_count(const struct sass_instruction *instruction, uint64_t count,
                                uint64_t width)
{
    return sass_has_modifier(instruction, MOD_W) ? count % width : MIN(count, width);
}

/* SHF: the low or high word of c:a, shifted by b. */
static uint64_t compute_funnel_shift(const struct sass_instruction *instruction, uint64_t a,
                                     uint64_t b, uint64_t c)
{
    const uint64_t width = instruction->types[0].bit_count == 64 ? 64 : 32;
    const uint64_t shift = limit_bit_count(instruction, b, width);
    const uint64_t concatenated = c << 32 | (uint32_t)a;
    const __int128 extended =
        sass_is_signed(instruction) ? (__int128)(int64_t)concatenated : (__int128)concatenated;
    const uint64_t shifted = sass_has_modifier(instruction, MOD_L)
                                 ? (uint64_t)((unsigned __int128)concatenated << shift)
                                 : (uint64_t)(extended >> shift);

    return sass_has_modifier(instruction, MOD_HI) ? shifted >> 32 : shifted;
}

/* PRMT: each nibble of `selector` selects a byte of c:a, or with its top bit set that byte's
 * sign. */
static uint64_t permute_bytes(uint64_t a, uint64_t selector, uint64_t c)
{
    const uint64_t bytes = c << 32 | (uint32_t)a;
    uint64_t result = 0;

    for (int i = 0; i < 4; i++, selector >>= 4) {
        const uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;

        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t find_leading_one(const struct sass_instruction *instruction, uint32_t value)
{
    value = sass_is_signed(instruction) && value >> 31 ? ~value : value;
    if (value == 0)
        return UINT32_MAX;
    return sass_has_modifier(instruction, MOD_SH) ? __builtin_clz(value) : floor_log2(value);
}

static uint64_t reverse_bits(uint32_t value)
{
    uint32_t reversed = 0;

    FOR_EACH_LANE (bit, value)
        reversed |= 1U << (31 - bit);
    return reversed;
}

static uint64_t select_min_max(const struct sass_instruction *instruction, uint64_t a, uint64_t b,
                               bool is_min)
{
    const uint64_t selected =
        (make_sort_key(instruction, a) < make_sort_key(instruction, b)) == is_min ? a : b;

    return sass_has_modifier(instruction, MOD_RELU) && (int32_t)selected < 0 ? 0 : selected;
}

static uint64_t extend_bits(const struct sass_instruction *instruction, uint64_t value,
                            uint64_t bit_count)
{
    const struct number_type type = { sass_is_signed(instruction) ? 'S' : 'U',
                                      (uint16_t)limit_bit_count(instruction, bit_count, 32) };

    return type.bit_count ? extend_from_type(value, type) : 0;
}

#define COMPUTE_EACH_LANE(expression)                                                              \
    FOR_LANES (lane) {                                                                             \
        const uint64_t a = in->a.lane_values[lane], b = in->b.lane_values[lane],                   \
                       c = in->c.lane_values[lane];                                                \
        const bool p = predicate.true_lane_mask >> lane & 1;                                       \
        (void)b, (void)c, (void)p;                                                                 \
        out->value.lane_values[lane] = (expression);                                               \
    }

/* Instructions whose value is one expression of a, b, c and the predicate p. */
static void compute_lane_expression(const struct sass_instruction *instruction,
                                    struct predicate_value predicate,
                                    const struct integer_sources *in, struct integer_results *out)
{
    const uint32_t table = (uint32_t)sass_get_source(instruction, 3)->value;

    switch ((enum sass_operation)instruction->operation) {
    case SASS_SHIFT:
        COMPUTE_EACH_LANE(compute_funnel_shift(instruction, a, b, c));
        break;
    case SASS_LOGIC:
        COMPUTE_EACH_LANE(apply_lookup_table(table, (uint32_t)a, (uint32_t)b, (uint32_t)c));
        break;
    case SASS_SELECT:
        COMPUTE_EACH_LANE(p ? a : b);
        break;
    case SASS_MIN_MAX:
        COMPUTE_EACH_LANE(select_min_max(instruction, a, b, p));
        break;
    case SASS_MIN_MAX_OF_THREE:
        COMPUTE_EACH_LANE(select_min_max(instruction, select_min_max(instruction, a, b, p), c, p));
        break;
    case SASS_ADD_MIN_MAX:
        COMPUTE_EACH_LANE(select_min_max(instruction, a + b, c, p));
        break;
    case SASS_ABSOLUTE:
        COMPUTE_EACH_LANE((int32_t)a < 0 ? -a : a);
        break;
    case SASS_PERMUTE:
        COMPUTE_EACH_LANE(permute_bytes(a, b, c));
        break;
    case SASS_POPULATION_COUNT:
        COMPUTE_EACH_LANE((uint64_t)__builtin_popcount((uint32_t)a));
        break;
    case SASS_LEADING_ONE:
        COMPUTE_EACH_LANE(find_leading_one(instruction, (uint32_t)a));
        break;
    case SASS_BIT_REVERSE:
        COMPUTE_EACH_LANE(reverse_bits((uint32_t)a));
        break;
    case SASS_EXTEND:
        COMPUTE_EACH_LANE(extend_bits(instruction, a, b));
        break;
    case SASS_BIT_MASK:
        COMPUTE_EACH_LANE(((1ULL << limit_bit_count(instruction, b, 32)) - 1)
                          << limit_bit_count(instruction, a, 32));
        break;
    default:
        COMPUTE_EACH_LANE(extend_from_type(a, instruction->types[0]));
    }
}

static void compute_integer_results(const struct warp_state *state,
                                    const struct sass_instruction *instruction,
                                    struct integer_sources *in, struct integer_results *out)
{
    const struct predicate_value predicate = read_source_predicate(state, instruction, 0);

    if (instruction->operation == SASS_ADD && instruction->types[0].bit_count == 64) {
        add_64_bits(state, instruction, in, out);
    } else if (instruction->operation == SASS_ADD) {
        COMPUTE_EACH_LANE(a + b + c);
        add_carries(state, instruction, in, out);
    } else if (instruction->operation == SASS_MULTIPLY_ADD) {
        compute_multiply_add(state, instruction, in, out);
    } else if (instruction->operation == SASS_SHIFT_ADD) {
        compute_shift_add(state, instruction, in, out);
    } else {
        in->known_lane_mask &= predicate.known_lane_mask;
        compute_lane_expression(instruction, predicate, in, out);
        for (uint32_t lane = 0; instruction->result_count > 1 && lane < WARP_LANES; lane++)
            out->predicate_masks[0] |= (uint32_t)((uint32_t)out->value.lane_values[lane] != 0)
                                       << lane;
        if (instruction->operation == SASS_LOGIC)
            out->predicate_masks[0] = sass_has_modifier(instruction, MOD_PAND)
                                          ? out->predicate_masks[0] & predicate.true_lane_mask
                                          : out->predicate_masks[0] | predicate.true_lane_mask;
    }
}

/* VIADD.16x2, VIMNMX.S16x2 and other packed forms, which the compiler also uses for scalar 16-bit
 * values. Each element is computed in the high bits of a word, where it wraps and compares as a
 * word does. */
static void compute_packed_results(const struct warp_state *state,
                                   const struct sass_instruction *instruction,
                                   struct integer_sources *in, struct integer_results *out)
{
    const uint32_t bits = instruction->types[0].bit_count;
    const uint32_t high_bits = UINT32_MAX << (32 - bits);
    const struct lane_double_words *sources[] = { &in->a, &in->b, &in->c };

    out->value = (struct lane_double_words){};
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        struct integer_sources element = { .known_lane_mask = in->known_lane_mask };
        struct lane_double_words *elements[] = { &element.a, &element.b, &element.c };
        struct integer_results result = {};

        for (int i = 0; i < 3; i++) {
            /* read_source() negated the whole word; each element is negated instead. */
            const uint32_t sign = sass_get_source(instruction, i)->is_negated ? UINT32_MAX : 1;

            FOR_LANES (lane)
                elements[i]->lane_values[lane] =
                    (uint32_t)(sign * (sign * sources[i]->lane_values[lane] << shift & high_bits));
        }
        compute_integer_results(state, instruction, &element, &result);
        in->known_lane_mask = element.known_lane_mask;
        FOR_LANES (lane)
            out->value.lane_values[lane] |= (result.value.lane_values[lane] & high_bits) >> shift;
    }
}

void execute_integer(struct warp_state *state, const struct sass_instruction *instruction,
                     uint32_t lanes)
{
    uint32_t known_lanes[3] = { ALL_LANES, ALL_LANES, ALL_LANES };
    struct integer_sources in;
    struct integer_results out;
    int predicate_index = 0;

    in.a = read_source(state, instruction, 0, &known_lanes[0]);
    in.b = read_source(state, instruction, 1, &known_lanes[1]);
    in.c = read_source(state, instruction, 2, &known_lanes[2]);
    in.known_lane_mask = known_lanes[0] & known_lanes[1] & known_lanes[2];
    if (instruction->operation == SASS_COMPARE) {
        execute_integer_compare(state, instruction, &in, lanes);
        return;
    }
    /* Only the selected source has to be known. */
    if (instruction->operation == SASS_SELECT) {
        const uint32_t first = read_source_predicate(state, instruction, 0).true_lane_mask;

        in.known_lane_mask = (known_lanes[0] & first) | (known_lanes[1] & ~first);
    }
    out.predicate_masks[0] = out.predicate_masks[1] = 0;
    if (instruction->vector_length > 1)
        compute_packed_results(state, instruction, &in, &out);
    else
        compute_integer_results(state, instruction, &in, &out);
    for (int i = 0; i < instruction->result_count; i++) {
        const struct sass_operand *result = &instruction->operands[i];

        if (result->kind == OPERAND_PREDICATE)
            warp_state_write_predicate(
                state, result,
                (struct predicate_value){ out.predicate_masks[predicate_index++ % 2],
                                          in.known_lane_mask },
                lanes);
        else
            warp_state_write_wide(state, result, &out.value, lanes, in.known_lane_mask);
    }
}
