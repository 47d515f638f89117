/* Floating-point instructions. Everything is computed in double precision and then rounded, and the
 * hardware's approximate functions are computed exactly, so a result may differ in its last bit. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/sass/execute/execute.h"

struct lane_doubles {
    double lane_values[WARP_LANES];
};

struct lane_floats {
    float lane_values[WARP_LANES];
};

static struct lane_doubles read_float_source(const struct warp_state *state,
                                             const struct sass_instruction *instruction, int index,
                                             uint32_t *known_lanes)
{
    const struct sass_operand *operand = sass_get_source(instruction, index);
    const bool is_high_word =
        sass_has_modifier(instruction, MOD_RCP64H) || sass_has_modifier(instruction, MOD_RSQ64H);
    struct lane_doubles values;

    if (operand->kind == OPERAND_FLOAT) {
        FOR_LANES (lane)
            values.lane_values[lane] =
                operand->word_count > 1 ? operand->float_value : (float)operand->float_value;
    } else if (operand->word_count > 1 || is_high_word) {
        struct lane_double_words bits = warp_state_read_wide(state, operand, known_lanes);

        FOR_LANES (lane)
            bits.lane_values[lane] <<= is_high_word ? 32 : 0;
        memcpy(&values, &bits, sizeof values);
    } else {
        struct lane_words scratch;
        struct lane_floats singles;

        memcpy(&singles, warp_state_read_word(state, operand, 0, &scratch, known_lanes),
               sizeof singles);
        FOR_LANES (lane)
            values.lane_values[lane] = singles.lane_values[lane];
    }
    if (operand->is_absolute)
        FOR_LANES (lane)
            values.lane_values[lane] = fabs(values.lane_values[lane]);
    if (operand->is_negated)
        FOR_LANES (lane)
            values.lane_values[lane] = -values.lane_values[lane];
    return values;
}

/* Returns 1 to round up, -1 to round down, and 0 to round to nearest. */
static int get_rounding_direction(const struct sass_instruction *instruction, double value)
{
    if (sass_has_modifier(instruction, MOD_RZ) || sass_has_modifier(instruction, MOD_TRUNC))
        return value < 0 ? 1 : -1;
    return (sass_has_modifier(instruction, MOD_RP) || sass_has_modifier(instruction, MOD_CEIL)) -
           (sass_has_modifier(instruction, MOD_RM) || sass_has_modifier(instruction, MOD_FLOOR));
}

static double round_to_integral(const struct sass_instruction *instruction, double value)
{
    const int direction = get_rounding_direction(instruction, value);

    return direction == 0 ? nearbyint(value) : direction > 0 ? ceil(value) : floor(value);
}

static float round_to_single(const struct sass_instruction *instruction, double value)
{
    const int direction = get_rounding_direction(instruction, value);
    float single = (float)value;

    if ((direction > 0 && single < value) || (direction < 0 && single > value))
        single = nextafterf(single, direction > 0 ? INFINITY : -INFINITY);
    if (sass_has_modifier(instruction, MOD_SAT))
        single = single > 0 ? MIN(single, 1.0F) : 0;
    return sass_has_modifier(instruction, MOD_FTZ) && fabsf(single) < FLT_MIN ? copysignf(0, single)
                                                                              : single;
}

static void write_float_result(struct warp_state *state, const struct sass_instruction *instruction,
                               const struct lane_doubles *values, uint32_t lanes,
                               uint32_t known_lanes)
{
    const bool is_high_word =
        sass_has_modifier(instruction, MOD_RCP64H) || sass_has_modifier(instruction, MOD_RSQ64H);

    if (instruction->operands[0].word_count > 1 || is_high_word) {
        struct lane_double_words bits;

        memcpy(&bits, values, sizeof bits);
        FOR_LANES (lane)
            bits.lane_values[lane] >>= is_high_word ? 32 : 0;
        warp_state_write_wide(state, &instruction->operands[0], &bits, lanes, known_lanes);
        return;
    }

    struct lane_floats singles;
    struct lane_words bits;
    FOR_LANES (lane)
        singles.lane_values[lane] = (float)values->lane_values[lane];
    if (instruction->modifier_mask)
        FOR_EACH_LANE (lane, lanes)
            singles.lane_values[lane] = round_to_single(instruction, values->lane_values[lane]);
    memcpy(&bits, &singles, sizeof bits);
    warp_state_write_word(state, &instruction->operands[0], 0, &bits, lanes, known_lanes);
}

/* MUFU. The argument of a sine or cosine is in revolutions. */
static double compute_special_function(const struct sass_instruction *instruction, double x)
{
    if (sass_has_modifier(instruction, MOD_RCP) || sass_has_modifier(instruction, MOD_RCP64H))
        return 1 / x;
    if (sass_has_modifier(instruction, MOD_RSQ) || sass_has_modifier(instruction, MOD_RSQ64H))
        return 1 / sqrt(x);
    if (sass_has_modifier(instruction, MOD_SIN) || sass_has_modifier(instruction, MOD_COS))
        return (sass_has_modifier(instruction, MOD_SIN) ? sin : cos)(2 * M_PI * x);
    if (sass_has_modifier(instruction, MOD_EX2) || sass_has_modifier(instruction, MOD_LG2))
        return (sass_has_modifier(instruction, MOD_EX2) ? exp2 : log2)(x);
    return (sass_has_modifier(instruction, MOD_TANH) ? tanh : sqrt)(x);
}

/* A NaN gives 0. */
static uint64_t saturate_to_integer(struct number_type type, double integral)
{
    const int bits = MIN(type.bit_count, 64) - (type.kind == 'S');
    const double limit = ldexp(1, bits);

    if (integral >= limit)
        return UINT64_MAX >> (64 - bits);
    if (integral < 0)
        return type.kind == 'S' ? (uint64_t)(int64_t)MAX(integral, -limit) : 0;
    return isnan(integral) ? 0 : (uint64_t)integral;
}

/* FCHK: whether either exponent, or their difference, is out of the fast path's range. */
static bool needs_slow_division(double dividend, double divisor)
{
    if (!isnormal(dividend) || !isnormal(divisor))
        return true;

    const int dividend_exponent = ilogb(dividend);
    const int divisor_exponent = ilogb(divisor);
    return dividend_exponent <= -103 || divisor_exponent <= -126 || divisor_exponent >= 125 ||
           dividend_exponent - divisor_exponent <= -125 ||
           dividend_exponent - divisor_exponent >= 127;
}

static uint32_t encode_half(double value)
{
    const uint32_t sign = signbit(value) ? 0x8000 : 0;

    if (!isfinite(value) || value == 0)
        return sign | (isnan(value) ? 0x7e00 : isinf(value) ? 0x7c00 : 0);

    const int exponent = MIN(MAX(ilogb(value), -14), 15);
    /* The leading one of a normal number adds one to the exponent field. */
    return sign | (((uint32_t)(exponent + 14) << 10) +
                   (uint32_t)MIN(round(ldexp(fabs(value), 10 - exponent)), 2048.0));
}

static uint32_t find_lanes_with_relation(uint32_t relation_mask, const struct lane_doubles *a,
                                         const struct lane_doubles *b)
{
    uint32_t lanes = 0;

    FOR_LANES (lane) {
        const double x = a->lane_values[lane];
        const double y = b->lane_values[lane];
        const uint32_t ordered = (uint32_t)((x < y) * RELATION_LESS | (x == y) * RELATION_EQUAL |
                                            (x > y) * RELATION_GREATER);

        lanes |= (uint32_t)((relation_mask & (ordered ? ordered : RELATION_UNORDERED)) != 0)
                 << lane;
    }
    return lanes;
}

static void execute_float_compare(struct warp_state *state,
                                  const struct sass_instruction *instruction, uint32_t lanes)
{
    const bool is_min_max =
        sass_has_modifier(instruction, MOD_MIN) || sass_has_modifier(instruction, MOD_MAX);
    const uint32_t relation_mask = !is_min_max ? instruction->relation_mask
                                   : sass_has_modifier(instruction, MOD_MIN) ? RELATION_LESS
                                                                             : RELATION_GREATER;
    struct predicate_value comparison = { 0, ALL_LANES };
    const struct lane_doubles a =
        read_float_source(state, instruction, 0, &comparison.known_lane_mask);
    const struct lane_doubles b =
        read_float_source(state, instruction, 1, &comparison.known_lane_mask);
    struct lane_words values;

    comparison.true_lane_mask = find_lanes_with_relation(relation_mask, &a, &b);
    if (instruction->operation == SASS_DIVISION_CHECK) {
        FOR_EACH_LANE (lane, lanes)
            comparison.true_lane_mask |=
                (uint32_t)needs_slow_division(a.lane_values[lane], b.lane_values[lane]) << lane;
        warp_state_write_predicate(state, &instruction->operands[0], comparison, lanes);
    } else if (instruction->operation == SASS_FLOAT_SET) {
        comparison = combine_comparison_result(state, instruction, comparison);
        FOR_LANES (lane)
            values.lane_values[lane] =
                (comparison.true_lane_mask >> lane & 1) *
                (sass_has_modifier(instruction, MOD_BF) ? 0x3f800000 : UINT32_MAX);
        warp_state_write_word(state, &instruction->operands[0], 0, &values, lanes,
                              comparison.known_lane_mask);
    } else {
        write_comparison_results(state, instruction, comparison, lanes);
        /* For a minimum or maximum, the second result is whether the operands are unordered. */
        if (is_min_max)
            warp_state_write_predicate(
                state, &instruction->operands[1],
                (struct predicate_value){ find_lanes_with_relation(RELATION_UNORDERED, &a, &b),
                                          comparison.known_lane_mask },
                lanes);
    }
}

/* FSEL also moves the halves of doubles, so it must preserve every bit. */
static void select_bits(struct warp_state *state, const struct sass_instruction *instruction,
                        uint32_t lanes)
{
    const struct predicate_value first =
        warp_state_read_predicate(state, sass_get_source(instruction, 2));
    struct lane_words values = {};
    uint32_t known_lanes = 0;

    for (int side = 0; side < 2; side++) {
        const struct sass_operand *source = sass_get_source(instruction, side);
        uint32_t selected_lanes =
            side == 0 ? first.true_lane_mask : first.known_lane_mask & ~first.true_lane_mask;
        struct lane_words scratch;
        const struct lane_words *bits =
            warp_state_read_word(state, source, 0, &scratch, &selected_lanes);

        known_lanes |= selected_lanes;
        FOR_EACH_LANE (lane, selected_lanes)
            values.lane_values[lane] =
                (bits->lane_values[lane] & ~((uint32_t)source->is_absolute << 31)) ^
                (uint32_t)source->is_negated << 31;
    }
    warp_state_write_word(state, &instruction->operands[0], 0, &values, lanes, known_lanes);
}

static void convert_integer(struct warp_state *state, const struct sass_instruction *instruction,
                            uint32_t lanes)
{
    const struct sass_operand *source = sass_get_source(instruction, 0);
    uint32_t known_lanes = ALL_LANES;
    struct lane_double_words integers = {};
    struct lane_doubles doubles = {};

    if (instruction->operation == SASS_FLOAT_TO_INTEGER) {
        doubles = read_float_source(state, instruction, 0, &known_lanes);
        FOR_EACH_LANE (lane, lanes)
            integers.lane_values[lane] = saturate_to_integer(
                instruction->types[0], round_to_integral(instruction, doubles.lane_values[lane]));
        warp_state_write_wide(state, &instruction->operands[0], &integers, lanes, known_lanes);
        return;
    }
    integers = warp_state_read_wide(state, source, &known_lanes);
    FOR_EACH_LANE (lane, lanes) {
        const uint64_t value = extend_from_type(
            integers.lane_values[lane] >> 8 * source->selected_byte, instruction->types[1]);

        doubles.lane_values[lane] =
            instruction->types[1].kind == 'S' ? (double)(int64_t)value : (double)value;
    }
    write_float_result(state, instruction, &doubles, lanes, known_lanes);
}

static void load_half_constant(struct warp_state *state, const struct sass_instruction *instruction,
                               uint32_t lanes)
{
    const uint32_t value = encode_half(sass_get_source(instruction, 2)->float_value) << 16 |
                           encode_half(sass_get_source(instruction, 3)->float_value);
    struct lane_words values;

    FOR_LANES (lane)
        values.lane_values[lane] = value;
    warp_state_write_word(state, &instruction->operands[0], 0, &values, lanes, ALL_LANES);
}

/* FMNMX has two sources and FMNMX3 has three. The predicate after them selects the minimum. A NaN
 * source is ignored, unless there is a .NAN modifier. The result replaces `a`. */
static void select_min_max(const struct warp_state *state,
                           const struct sass_instruction *instruction, struct lane_doubles *a,
                           const struct lane_doubles *b, uint32_t *known_lanes)
{
    const bool has_three = sass_get_source(instruction, 2)->kind != OPERAND_PREDICATE;
    const struct lane_doubles c =
        has_three ? read_float_source(state, instruction, 2, known_lanes) : *b;
    const struct predicate_value is_min =
        warp_state_read_predicate(state, sass_get_source(instruction, 2 + has_three));

    *known_lanes &= is_min.known_lane_mask;
    FOR_LANES (lane) {
        double (*const select)(double, double) = is_min.true_lane_mask >> lane & 1 ? fmin : fmax;
        const bool has_nan = isnan(a->lane_values[lane]) || isnan(b->lane_values[lane]) ||
                             isnan(c.lane_values[lane]);

        a->lane_values[lane] =
            has_nan && instruction->relation_mask == RELATION_UNORDERED
                ? NAN
                : select(select(a->lane_values[lane], b->lane_values[lane]), c.lane_values[lane]);
    }
}

static void execute_float_arithmetic(struct warp_state *state,
                                     const struct sass_instruction *instruction, uint32_t lanes)
{
    const enum sass_operation operation = instruction->operation;
    uint32_t known_lanes = ALL_LANES;
    struct lane_doubles a = read_float_source(state, instruction, 0, &known_lanes);
    const struct lane_doubles b = read_float_source(state, instruction, 1, &known_lanes);

    if (operation == SASS_FLOAT_MULTIPLY_ADD) {
        const struct lane_doubles c = read_float_source(state, instruction, 2, &known_lanes);

        /* The product of two floats is exact in a double. */
        if (instruction->operands[0].word_count > 1)
            FOR_EACH_LANE (lane, lanes)
                a.lane_values[lane] =
                    fma(a.lane_values[lane], b.lane_values[lane], c.lane_values[lane]);
        else
            FOR_LANES (lane)
                a.lane_values[lane] =
                    a.lane_values[lane] * b.lane_values[lane] + c.lane_values[lane];
    } else if (operation == SASS_FLOAT_ADD) {
        FOR_LANES (lane)
            a.lane_values[lane] += b.lane_values[lane];
    } else if (operation == SASS_FLOAT_MULTIPLY) {
        const double scale = (1 << (instruction->scale_log2 + 3)) / 8.0;

        FOR_LANES (lane)
            a.lane_values[lane] *= b.lane_values[lane] * scale;
    } else if (operation == SASS_FLOAT_MIN_MAX) {
        select_min_max(state, instruction, &a, &b, &known_lanes);
    } else if (operation != SASS_FLOAT_TO_FLOAT) {
        FOR_EACH_LANE (lane, lanes)
            a.lane_values[lane] =
                (operation == SASS_FLOAT_ROUND ? round_to_integral : compute_special_function)(
                    instruction, a.lane_values[lane]);
    }
    write_float_result(state, instruction, &a, lanes, known_lanes);
}

static bool is_16_bit_float(struct number_type type)
{
    return type.bit_count == 16 && type.kind != 'S' && type.kind != 'U';
}

void execute_float(struct warp_state *state, const struct sass_instruction *instruction,
                   uint32_t lanes)
{
    const enum sass_operation operation = instruction->operation;

    if (operation == SASS_HALF_CONSTANT)
        load_half_constant(state, instruction, lanes);
    else if (is_16_bit_float(instruction->types[0]) || is_16_bit_float(instruction->types[1]))
        warp_state_invalidate_results(state, instruction, lanes);
    else if (operation == SASS_FLOAT_SELECT)
        select_bits(state, instruction, lanes);
    else if (operation == SASS_FLOAT_COMPARE || operation == SASS_FLOAT_SET ||
             operation == SASS_DIVISION_CHECK)
        execute_float_compare(state, instruction, lanes);
    else if (operation == SASS_FLOAT_TO_INTEGER || operation == SASS_INTEGER_TO_FLOAT)
        convert_integer(state, instruction, lanes);
    else
        execute_float_arithmetic(state, instruction, lanes);
}
