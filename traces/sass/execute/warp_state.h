/* A warp's architectural state: its register files, special registers and constant banks. Each
 * register has a mask of the lanes whose value is known. */
#ifndef TRACES_SASS_EXECUTE_WARP_STATE_H
#define TRACES_SASS_EXECUTE_WARP_STATE_H

#include "traces/sass/sass.h"

#define ALL_LANES UINT32_MAX
#define FOR_LANES(lane) for (uint32_t lane = 0; (lane) < WARP_LANES; (lane)++)

enum { CONSTANT_BANK_COUNT = 8 };

/* Bytes past byte_count are unknown. */
struct constant_bank {
    const uint8_t *bytes;
    size_t byte_count;
};

/* The values that a launch makes available to its threads. */
struct launch_inputs {
    uint32_t grid[3], block[3];
    struct constant_bank parameters; /* offset 0 is the first parameter */
    /* bank 0 is synthesized from the other fields */
    struct constant_bank banks[CONSTANT_BANK_COUNT];
    uint32_t cluster[3]; /* in blocks; all 0 if unknown */
};

/* The synthetic address of the parameters, for code that takes a pointer to them. */
#define PARAMETERS_ADDRESS UINT64_C(0xfff000001000)

struct lane_words {
    uint32_t lane_values[WARP_LANES];
};

struct lane_double_words {
    uint64_t lane_values[WARP_LANES];
};

/* A predicate's value in each lane. true_lanes is 0 in unknown lanes. */
struct predicate_value {
    uint32_t true_lane_mask, known_lane_mask;
};

struct warp_state {
    const struct launch_inputs *inputs;
    int32_t architecture;
    uint32_t block_index[3], first_thread_index;
    uint32_t known_lane_masks[REG_COUNT];
    struct lane_words registers[REG_COUNT]; /* a predicate is a lane mask in lane_values[0] */
};

void warp_state_reset(struct warp_state *state, uint32_t block, uint32_t warp);

struct predicate_value warp_state_read_predicate(const struct warp_state *state,
                                                 const struct sass_operand *operand);

/* Reads word `word` of `operand`, without applying negation or other operand modifiers, and clears
 * the unknown lanes from `known_lanes`. Returns a register of `state`, or `scratch`. */
const struct lane_words *warp_state_read_word(const struct warp_state *state,
                                              const struct sass_operand *operand, uint32_t word,
                                              struct lane_words *scratch, uint32_t *known_lanes);

/* Reads an operand of one or two words, zero-extended to 64 bits. */
struct lane_double_words warp_state_read_wide(const struct warp_state *state,
                                              const struct sass_operand *operand,
                                              uint32_t *known_lanes);

/* Each write changes only `lanes`, except that a uniform register changes in every lane. */
void warp_state_write_word(struct warp_state *state, const struct sass_operand *operand,
                           uint32_t word, const struct lane_words *values, uint32_t lanes,
                           uint32_t known_lanes);
void warp_state_write_wide(struct warp_state *state, const struct sass_operand *operand,
                           const struct lane_double_words *values, uint32_t lanes,
                           uint32_t known_lanes);
void warp_state_write_predicate(struct warp_state *state, const struct sass_operand *operand,
                                struct predicate_value value, uint32_t lanes);

/* Marks all results of `instruction` as unknown in `lanes`. */
void warp_state_invalidate_results(struct warp_state *state,
                                   const struct sass_instruction *instruction, uint32_t lanes);

#endif
