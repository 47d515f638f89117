/* Instructions that move values between lanes, or between predicates and registers. */
#include "traces/sass/execute/execute.h"

enum { PREDICATE_COUNT = REG_TRUE - REG_PREDICATE };

static struct lane_words read_word(const struct warp_state *state,
                                   const struct sass_instruction *instruction, int index,
                                   uint32_t *known_lanes)
{
    struct lane_words scratch;

    return *warp_state_read_word(state, sass_get_source(instruction, index), 0, &scratch,
                                 known_lanes);
}

/* Writes `value` to each result register and `is_true` to each result predicate, in all `lanes`. */
static void broadcast_result(struct warp_state *state, const struct sass_instruction *instruction,
                             uint32_t value, bool is_true, uint32_t lanes, uint32_t known_lanes)
{
    const uint32_t result_known_lanes = lanes & ~known_lanes ? 0 : ALL_LANES;
    struct lane_words values;

    FOR_LANES (lane)
        values.lane_values[lane] = value;
    for (int i = 0; i < instruction->result_count; i++) {
        warp_state_write_word(state, &instruction->operands[i], 0, &values, lanes,
                              result_known_lanes);
        warp_state_write_predicate(
            state, &instruction->operands[i],
            (struct predicate_value){ is_true ? result_known_lanes : 0, result_known_lanes },
            lanes);
    }
}

/* A register among PLOP3's sources, written R0.SIGN, gives its sign bit. */
static struct predicate_value read_predicate_or_sign(const struct warp_state *state,
                                                     const struct sass_instruction *instruction,
                                                     int index)
{
    const struct sass_operand *source = sass_get_source(instruction, index);

    if (source->kind != OPERAND_REGISTER)
        return warp_state_read_predicate(state, source);

    struct predicate_value sign = { 0, ALL_LANES };
    const struct lane_words values = read_word(state, instruction, index, &sign.known_lane_mask);
    FOR_LANES (lane)
        sign.true_lane_mask |= values.lane_values[lane] >> 31 << lane;
    sign.true_lane_mask &= sign.known_lane_mask;
    return sign;
}

/* A result is known if it is the same for every assignment of the unknown sources. */
static void execute_predicate_logic(struct warp_state *state,
                                    const struct sass_instruction *instruction, uint32_t lanes)
{
    struct predicate_value in[3];

    for (int i = 0; i < 3; i++)
        in[i] = read_predicate_or_sign(state, instruction, i);
    for (int result = 0; result < 2; result++) {
        const uint32_t table = (uint32_t)sass_get_source(instruction, 3 + result)->value;
        uint32_t always_true = ALL_LANES;
        uint32_t sometimes_true = 0;

        for (int assignment = 0; assignment < 8; assignment++) {
            const uint32_t value = apply_lookup_table(
                table, in[0].true_lane_mask | (assignment & 1 ? ~in[0].known_lane_mask : 0),
                in[1].true_lane_mask | (assignment & 2 ? ~in[1].known_lane_mask : 0),
                in[2].true_lane_mask | (assignment & 4 ? ~in[2].known_lane_mask : 0));
            always_true &= value;
            sometimes_true |= value;
        }
        warp_state_write_predicate(
            state, &instruction->operands[result],
            (struct predicate_value){ always_true, always_true | ~sometimes_true }, lanes);
    }
}

static struct sass_operand get_predicate_operand(const struct sass_operand *all, uint32_t index)
{
    return (struct sass_operand){
        .kind = all->kind == OPERAND_ALL_PREDICATES ? OPERAND_PREDICATE : OPERAND_OTHER,
        .reg = (uint16_t)(all->kind == OPERAND_ALL_PREDICATES ? all->reg + index : 0)
    };
}

/* P2R d, PR, a, mask: the predicates in the mask replace those bits of a. */
static void pack_predicates(struct warp_state *state, const struct sass_instruction *instruction,
                            uint32_t lanes)
{
    uint32_t known_lanes = ALL_LANES;
    struct lane_words values = read_word(state, instruction, 1, &known_lanes);

    FOR_EACH_LANE (index, (uint32_t)sass_get_source(instruction, 2)->value &
                              ((1U << PREDICATE_COUNT) - 1)) {
        const struct sass_operand predicate =
            get_predicate_operand(sass_get_source(instruction, 0), index);
        const struct predicate_value predicate_value = warp_state_read_predicate(state, &predicate);

        known_lanes &= predicate_value.known_lane_mask;
        FOR_LANES (lane)
            values.lane_values[lane] = (values.lane_values[lane] & ~(1U << index)) |
                                       (predicate_value.true_lane_mask >> lane & 1) << index;
    }
    warp_state_write_word(state, &instruction->operands[0], 0, &values, lanes, known_lanes);
}

/* R2P PR, a, mask */
static void unpack_predicates(struct warp_state *state, const struct sass_instruction *instruction,
                              uint32_t lanes)
{
    uint32_t known_lanes = ALL_LANES;
    const struct lane_words values = read_word(state, instruction, 0, &known_lanes);
    const uint32_t shift = 8U * sass_get_source(instruction, 0)->selected_byte;

    FOR_EACH_LANE (index, (uint32_t)sass_get_source(instruction, 1)->value &
                              ((1U << PREDICATE_COUNT) - 1)) {
        const struct sass_operand predicate =
            get_predicate_operand(&instruction->operands[0], index);
        struct predicate_value predicate_value = { 0, known_lanes };

        FOR_LANES (lane)
            predicate_value.true_lane_mask |= (values.lane_values[lane] >> (shift + index) & 1)
                                              << lane;
        warp_state_write_predicate(state, &predicate, predicate_value, lanes);
    }
}

static void execute_vote(struct warp_state *state, const struct sass_instruction *instruction,
                         uint32_t lanes)
{
    const struct predicate_value votes =
        warp_state_read_predicate(state, sass_get_source(instruction, 0));
    const uint32_t ballot = votes.true_lane_mask & lanes;
    const bool result =
        sass_has_modifier(instruction, MOD_ANY)
            ? ballot != 0
            : ballot == lanes || (ballot == 0 && !sass_has_modifier(instruction, MOD_ALL));

    broadcast_result(state, instruction, ballot, result, lanes, votes.known_lane_mask);
}

/* SHFL p, d, value, lane or distance, (segment mask << 8 | clamp), as in PTX's shfl.sync. */
static void execute_shuffle(struct warp_state *state, const struct sass_instruction *instruction,
                            uint32_t lanes)
{
    uint32_t value_known = ALL_LANES;
    struct predicate_value in_range = { 0, ALL_LANES };
    const struct lane_words values = read_word(state, instruction, 0, &value_known);
    const struct lane_words offsets = read_word(state, instruction, 1, &in_range.known_lane_mask);
    const struct lane_words limits = read_word(state, instruction, 2, &in_range.known_lane_mask);
    struct lane_words results;
    uint32_t known_lanes = 0;

    FOR_LANES (lane) {
        const int offset = (int)(offsets.lane_values[lane] & 31);
        const int segment = (int)(limits.lane_values[lane] >> 8 & 31);
        const int first = (int)lane & segment;
        const int bound = first | ((int)(limits.lane_values[lane] & 31) & ~segment);
        const bool is_up = sass_has_modifier(instruction, MOD_UP);
        int source_lane = first | (offset & ~segment);

        if (!sass_has_modifier(instruction, MOD_IDX))
            source_lane = sass_has_modifier(instruction, MOD_BFLY)
                              ? (int)lane ^ offset
                              : (int)lane + (is_up ? -offset : offset);

        const bool is_in_range = is_up ? source_lane >= bound : source_lane <= bound;
        source_lane = is_in_range ? source_lane : (int)lane;
        in_range.true_lane_mask |= (uint32_t)is_in_range << lane;
        results.lane_values[lane] = values.lane_values[source_lane];
        known_lanes |= (value_known >> source_lane & 1) << lane;
    }
    warp_state_write_predicate(state, &instruction->operands[0], in_range, lanes);
    warp_state_write_word(state, &instruction->operands[1], 0, &results, lanes,
                          known_lanes & in_range.known_lane_mask);
}

static void execute_match(struct warp_state *state, const struct sass_instruction *instruction,
                          uint32_t lanes)
{
    uint32_t known_lanes = instruction->types[0].bit_count == 64 ? 0 : ALL_LANES;
    const struct lane_words values = read_word(state, instruction, 0, &known_lanes);
    struct lane_words peers = {};

    FOR_EACH_LANE (lane, lanes)
        FOR_LANES (other)
            peers.lane_values[lane] |=
                lanes & (uint32_t)(values.lane_values[other] == values.lane_values[lane]) << other;

    const bool all_same = peers.lane_values[__builtin_ctz(lanes)] == lanes;
    if (sass_has_modifier(instruction, MOD_ALL))
        broadcast_result(state, instruction, all_same ? lanes : 0, all_same, lanes, known_lanes);
    else
        warp_state_write_word(state, &instruction->operands[0], 0, &peers, lanes,
                              lanes & ~known_lanes ? 0 : ALL_LANES);
}

static uint32_t combine_reduction_values(const struct sass_instruction *instruction, uint32_t a,
                                         uint32_t b)
{
    const uint32_t sign = instruction->types[0].kind == 'S' ? 1U << 31 : 0;

    if (sass_has_modifier(instruction, MOD_MIN) || sass_has_modifier(instruction, MOD_MAX))
        return ((a ^ sign) < (b ^ sign)) == sass_has_modifier(instruction, MOD_MIN) ? a : b;
    if (sass_has_modifier(instruction, MOD_SUM))
        return a + b;
    if (sass_has_modifier(instruction, MOD_XOR))
        return a ^ b;
    return sass_has_modifier(instruction, MOD_OR) ? a | b : a & b;
}

static void execute_reduction(struct warp_state *state, const struct sass_instruction *instruction,
                              uint32_t lanes)
{
    uint32_t known_lanes = ALL_LANES;
    const struct lane_words values = read_word(state, instruction, 0, &known_lanes);
    uint32_t total = values.lane_values[__builtin_ctz(lanes)];

    FOR_EACH_LANE (lane, lanes & (lanes - 1))
        total = combine_reduction_values(instruction, total, values.lane_values[lane]);
    broadcast_result(state, instruction, total, false, lanes, known_lanes);
}

static void execute_elect(struct warp_state *state, const struct sass_instruction *instruction,
                          uint32_t lanes)
{
    warp_state_invalidate_results(state, instruction, lanes);
    warp_state_write_predicate(state, &instruction->operands[0],
                               (struct predicate_value){ lanes & -lanes, ALL_LANES }, lanes);
}

/* Unknown values are assumed to be equal in all lanes, as they are wherever the result is an
 * operand of a bulk copy. */
static void read_first_lane(struct warp_state *state, const struct sass_instruction *instruction,
                            uint32_t lanes)
{
    uint32_t known_lanes = ALL_LANES;
    const struct lane_words values = read_word(state, instruction, 0, &known_lanes);
    uint32_t differing_lanes =
        sass_has_modifier(instruction, MOD_OR)
            ? warp_state_read_predicate(state, &instruction->operands[0]).true_lane_mask
            : 0;

    FOR_EACH_LANE (lane, known_lanes & lanes & -lanes ? lanes & known_lanes : 0)
        differing_lanes |=
            (uint32_t)(values.lane_values[lane] != values.lane_values[__builtin_ctz(lanes)])
            << lane;
    warp_state_write_word(state, &instruction->operands[1], 0, &values, lanes, known_lanes);
    warp_state_write_predicate(state, &instruction->operands[0],
                               (struct predicate_value){ differing_lanes, ALL_LANES }, lanes);
}

static void allocate_registers(struct warp_state *state, const struct sass_instruction *instruction,
                               uint32_t lanes)
{
    warp_state_write_predicate(state, &instruction->operands[0],
                               (struct predicate_value){ ALL_LANES, ALL_LANES }, lanes);
}

void execute_cross_lane(struct warp_state *state, const struct sass_instruction *instruction,
                        uint32_t lanes)
{
    static void (*const handlers[FIRST_FLOAT_OPERATION])(
        struct warp_state *, const struct sass_instruction *, uint32_t) = {
        [SASS_PREDICATE_LOGIC] = execute_predicate_logic,
        [SASS_PACK_PREDICATES] = pack_predicates,
        [SASS_UNPACK_PREDICATES] = unpack_predicates,
        [SASS_VOTE] = execute_vote,
        [SASS_SHUFFLE] = execute_shuffle,
        [SASS_MATCH] = execute_match,
        [SASS_REDUCE_LANES] = execute_reduction,
        [SASS_ELECT] = execute_elect,
        [SASS_READ_FIRST_LANE] = read_first_lane,
        [SASS_ALLOCATE_REGISTERS] = allocate_registers,
    };

    if (lanes)
        handlers[instruction->operation](state, instruction, lanes);
}
