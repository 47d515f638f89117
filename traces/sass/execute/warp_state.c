#include "traces/sass/execute/warp_state.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "traces/sass/decode/register_lists.h"

void warp_state_reset(struct warp_state *state, uint32_t block, uint32_t warp)
{
    const uint32_t *grid = state->inputs->grid;

    state->block_index[0] = block % grid[0];
    state->block_index[1] = block / grid[0] % grid[1];
    state->block_index[2] = block / grid[0] / grid[1];
    state->first_thread_index = warp * WARP_LANES;
    memset(state->known_lane_masks, 0, sizeof state->known_lane_masks);
    /* General registers start as known, with arbitrary values, because the compiler packs flags
     * into registers that it has not initialized. */
    for (int reg = REG_GENERAL; reg <= REG_ZERO; reg++)
        state->known_lane_masks[reg] = ALL_LANES;
    state->known_lane_masks[REG_UNIFORM_ZERO] = ALL_LANES;
    state->known_lane_masks[REG_TRUE] = state->known_lane_masks[REG_UNIFORM_TRUE] = ALL_LANES;
    state->registers[REG_TRUE].lane_values[0] = state->registers[REG_UNIFORM_TRUE].lane_values[0] =
        ALL_LANES;
}

struct predicate_value warp_state_read_predicate(const struct warp_state *state,
                                                 const struct sass_operand *operand)
{
    const uint32_t known_lanes =
        operand->kind == OPERAND_PREDICATE ? state->known_lane_masks[operand->reg] : 0;
    const uint32_t lanes = state->registers[operand->reg].lane_values[0];

    return (struct predicate_value){ (operand->is_inverted ? ~lanes : lanes) & known_lanes,
                                     known_lanes };
}

/* A word that starts inside the bank may end past it, as a one-byte parameter does. */
static bool read_bank_word(const struct constant_bank *bank, uint64_t offset, uint32_t *word)
{
    *word = 0;
    if (offset >= bank->byte_count)
        return false;
    memcpy(word, bank->bytes + offset,
           bank->byte_count - offset < 4 ? bank->byte_count - offset : 4);
    return true;
}

/* Byte offsets in constant bank 0, as ptxas 13.0 reads them. NO_OFFSET is past any bank. */
enum { NO_OFFSET = 1 << 30 };

struct constant_bank_layout {
    int32_t first_architecture;
    uint32_t block_size_offset, grid_size_offset, parameters_offset;
    uint32_t bank_pointer_offset, parameters_pointer_offset;
    /* For clusters. The size, reciprocal and count each have one word per axis. */
    uint32_t cluster_flag_offset, cluster_size_offset, cluster_reciprocal_offset,
        cluster_count_offset, cluster_block_count_offset;
};

static const struct constant_bank_layout *get_bank_layout(int32_t architecture)
{
    static const struct constant_bank_layout layouts[] = {
        { 100, 0x360, 0x370, 0x380, NO_OFFSET, 0x348, 0x36c, 0x2a0, 0x2b0, 0x2c0, 0x2cc },
        { 90, 0, 0xc, 0x210, 0xc0, 0x198, 0x140, 0x144, 0x150, 0x15c, 0x188 },
        { INT32_MIN, 0, 0xc, 0x160, NO_OFFSET, NO_OFFSET, NO_OFFSET, NO_OFFSET, NO_OFFSET,
          NO_OFFSET, NO_OFFSET },
    };
    const struct constant_bank_layout *layout = layouts;

    while (architecture < layout->first_architecture)
        layout++;
    return layout;
}

/* Whether `offset` is in the `word_count` words at `start`. If so, sets `index` to its word. */
static bool find_word(uint64_t offset, uint32_t start, uint32_t word_count, uint32_t *index)
{
    *index = (uint32_t)((offset - start) / 4);
    return offset - start < 4ULL * word_count;
}

/* Reads the cluster dimensions and parameter pointers that bank 0 has from compute capability
 * 9.0. */
static bool read_cluster_word(const struct launch_inputs *inputs,
                              const struct constant_bank_layout *layout, uint64_t offset,
                              uint32_t *word)
{
    const uint32_t *cluster = inputs->cluster;
    const uint32_t block_count = cluster[0] * cluster[1] * cluster[2];
    uint32_t index;

    if (find_word(offset, layout->bank_pointer_offset, 2, &index))
        *word = (uint32_t)((PARAMETERS_ADDRESS - layout->parameters_offset) >> 32 * index);
    else if (find_word(offset, layout->parameters_pointer_offset, 2, &index))
        *word = (uint32_t)(PARAMETERS_ADDRESS >> 32 * index);
    else if (offset == layout->cluster_flag_offset)
        *word = block_count > 1;
    else if (offset == layout->cluster_block_count_offset)
        *word = block_count;
    else if (find_word(offset, layout->cluster_size_offset, 3, &index))
        *word = cluster[index];
    else if (find_word(offset, layout->cluster_count_offset, 3, &index))
        *word = inputs->grid[index] / cluster[index];
    else if (find_word(offset, layout->cluster_reciprocal_offset, 3, &index))
        /* Rounded up, since the product with a block's index is truncated. */
        memcpy(word, &(float){ nextafterf(1.0F / (float)cluster[index], 2) }, sizeof *word);
    else
        return false;
    return true;
}

/* Bank 0 holds the block size, the grid size and the kernel parameters. */
static bool read_constant_word(const struct warp_state *state, uint32_t bank, uint64_t offset,
                               uint32_t *word)
{
    const struct launch_inputs *inputs = state->inputs;
    const struct constant_bank_layout *layout = get_bank_layout(state->architecture);
    uint32_t axis;

    if (bank != 0)
        return bank < CONSTANT_BANK_COUNT && read_bank_word(&inputs->banks[bank], offset, word);
    if (offset >= layout->parameters_offset)
        return read_bank_word(&inputs->parameters, offset - layout->parameters_offset, word);
    if (find_word(offset, layout->block_size_offset, 3, &axis))
        *word = inputs->block[axis];
    else if (find_word(offset, layout->grid_size_offset, 3, &axis))
        *word = inputs->grid[axis];
    else
        return inputs->cluster[0] && read_cluster_word(inputs, layout, offset, word);
    return true;
}

static uint32_t get_cluster_rank(const struct warp_state *state)
{
    const uint32_t *cluster = state->inputs->cluster;
    uint32_t rank = 0;

    for (int axis = 2; axis >= 0 && cluster[axis]; axis--)
        rank = rank * cluster[axis] + state->block_index[axis] % cluster[axis];
    return rank;
}

static uint32_t read_special_register(const struct warp_state *state, enum special_register special,
                                      uint32_t lane)
{
    const uint32_t *size = state->inputs->block;
    const uint32_t thread = state->first_thread_index + lane;
    const uint32_t bit = 1U << lane;

    switch (special) {
    case SPECIAL_THREAD_X:
        return thread % size[0];
    case SPECIAL_THREAD_Y:
        return thread / size[0] % size[1];
    case SPECIAL_THREAD_Z:
        return thread / size[0] / size[1];
    case SPECIAL_LANE:
        return lane;
    case SPECIAL_LANE_MASK_EQ:
        return bit;
    case SPECIAL_LANE_MASK_LT:
        return bit - 1;
    case SPECIAL_LANE_MASK_LE:
        return 2 * bit - 1;
    case SPECIAL_LANE_MASK_GT:
        return -(2 * bit);
    case SPECIAL_LANE_MASK_GE:
        return -bit;
    case SPECIAL_ZERO:
    case SPECIAL_SHARED_WINDOW:
    case SPECIAL_CLUSTER_TABLE: /* the launch's own sizes are given as table 0 */
        return 0;
    case SPECIAL_CLUSTER_RANK:
        return get_cluster_rank(state);
    default:
        assert(special >= SPECIAL_BLOCK_X && special <= SPECIAL_BLOCK_Z);
        return state->block_index[special - SPECIAL_BLOCK_X];
    }
}

/* Returns the register that holds word `word` of `operand`. Every word of a zero register is that
 * register. */
static uint32_t get_register_index(const struct sass_operand *operand, uint32_t word)
{
    const uint32_t zero = operand->reg <= REG_ZERO ? REG_ZERO : REG_UNIFORM_ZERO;

    return operand->reg + word < zero ? operand->reg + word : zero;
}

static void read_indexed_constants(const struct warp_state *state,
                                   const struct sass_operand *operand, uint32_t word,
                                   struct lane_words *values, uint32_t *known_lanes)
{
    const struct lane_words *indices = &state->registers[operand->reg];
    const uint64_t offset = (uint64_t)operand->value + 4ULL * word;
    bool found = false;
    uint32_t value = 0;

    *known_lanes &= state->known_lane_masks[operand->reg];
    FOR_LANES (lane) {
        if (lane == 0 || indices->lane_values[lane] != indices->lane_values[lane - 1])
            found = read_constant_word(state, operand->constant_bank,
                                       (uint32_t)(offset + indices->lane_values[lane]), &value);
        values->lane_values[lane] = value;
        *known_lanes &= ~((uint32_t)!found << lane);
    }
}

const struct lane_words *warp_state_read_word(const struct warp_state *state,
                                              const struct sass_operand *operand, uint32_t word,
                                              struct lane_words *scratch, uint32_t *known_lanes)
{
    uint32_t value = 0;

    switch (operand->kind) {
    case OPERAND_REGISTER:
        *known_lanes &= state->known_lane_masks[get_register_index(operand, word)];
        return &state->registers[get_register_index(operand, word)];
    case OPERAND_SPECIAL:
        if (operand->value >= SPECIAL_CLUSTER_RANK && !state->inputs->cluster[0])
            *known_lanes = 0;
        FOR_LANES (lane)
            scratch->lane_values[lane] =
                read_special_register(state, (enum special_register)operand->value, lane);
        return scratch;
    case OPERAND_CONSTANT:
        if (operand->reg != REG_ZERO) {
            read_indexed_constants(state, operand, word, scratch, known_lanes);
            return scratch;
        }
        if (!read_constant_word(state, operand->constant_bank,
                                (uint64_t)operand->value + 4ULL * word, &value))
            *known_lanes = 0;
        break;
    case OPERAND_INTEGER:
        value = (uint32_t)((uint64_t)operand->value >> (word ? 32 : 0));
        break;
    case OPERAND_FLOAT:
        memcpy(&value, &(float){ (float)operand->float_value }, sizeof value);
        break;
    default:
        *known_lanes = 0;
    }
    FOR_LANES (lane)
        scratch->lane_values[lane] = value;
    return scratch;
}

struct lane_double_words warp_state_read_wide(const struct warp_state *state,
                                              const struct sass_operand *operand,
                                              uint32_t *known_lanes)
{
    struct lane_words scratch[2];
    const struct lane_words *low =
        warp_state_read_word(state, operand, 0, &scratch[0], known_lanes);
    const struct lane_words *high =
        operand->word_count > 1 ? warp_state_read_word(state, operand, 1, &scratch[1], known_lanes)
                                : &state->registers[REG_ZERO];
    struct lane_double_words wide;

    FOR_LANES (lane)
        wide.lane_values[lane] = (uint64_t)high->lane_values[lane] << 32 | low->lane_values[lane];
    return wide;
}

void warp_state_write_word(struct warp_state *state, const struct sass_operand *operand,
                           uint32_t word, const struct lane_words *values, uint32_t lanes,
                           uint32_t known_lanes)
{
    const uint32_t reg = get_register_index(operand, word);
    struct lane_words *target = &state->registers[reg];

    if (operand->kind != OPERAND_REGISTER || reg == REG_ZERO || reg == REG_UNIFORM_ZERO || !lanes)
        return;
    if (reg >= REG_UNIFORM) {
        const uint32_t value = values->lane_values[__builtin_ctz(lanes)];

        state->known_lane_masks[reg] = known_lanes & lanes & -lanes ? ALL_LANES : 0;
        FOR_LANES (lane)
            target->lane_values[lane] = value;
        return;
    }
    state->known_lane_masks[reg] = (state->known_lane_masks[reg] & ~lanes) | (known_lanes & lanes);
    if (lanes == ALL_LANES) {
        *target = *values;
        return;
    }
    FOR_EACH_LANE (lane, lanes)
        target->lane_values[lane] = values->lane_values[lane];
}

void warp_state_write_wide(struct warp_state *state, const struct sass_operand *operand,
                           const struct lane_double_words *values, uint32_t lanes,
                           uint32_t known_lanes)
{
    for (uint32_t word = 0; word < operand->word_count && word < 2; word++) {
        struct lane_words part;

        FOR_LANES (lane)
            part.lane_values[lane] = (uint32_t)(values->lane_values[lane] >> 32 * word);
        warp_state_write_word(state, operand, word, &part, lanes, known_lanes);
    }
}

void warp_state_write_predicate(struct warp_state *state, const struct sass_operand *operand,
                                struct predicate_value value, uint32_t lanes)
{
    const uint32_t reg = operand->reg;

    if (operand->kind != OPERAND_PREDICATE || reg == REG_TRUE || reg == REG_UNIFORM_TRUE || !lanes)
        return;
    if (reg >= REG_UNIFORM_PREDICATE) {
        const uint32_t first = lanes & -lanes;

        value = (struct predicate_value){ value.true_lane_mask & first ? ALL_LANES : 0,
                                          value.known_lane_mask & first ? ALL_LANES : 0 };
        lanes = ALL_LANES;
    }
    state->registers[reg].lane_values[0] =
        (state->registers[reg].lane_values[0] & ~lanes) | (value.true_lane_mask & lanes);
    state->known_lane_masks[reg] =
        (state->known_lane_masks[reg] & ~lanes) | (value.known_lane_mask & lanes);
}

void warp_state_invalidate_results(struct warp_state *state,
                                   const struct sass_instruction *instruction, uint32_t lanes)
{
    const struct register_list writes = sass_get_written_registers(instruction);

    for (int i = 0; lanes && i < writes.count; i++)
        state->known_lane_masks[writes.items[i]] &= writes.items[i] >= REG_UNIFORM ? 0 : ~lanes;
}
