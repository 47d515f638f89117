/* Reconstructs a kernel's code from the instructions that its warps execute. */
#ifndef TRACES_ACCEL_SIM_CODE_BUILDER_H
#define TRACES_ACCEL_SIM_CODE_BUILDER_H

#include "base/error.h"
#include "traces/path_table.h"

enum opcode_handling {
    HANDLING_NORMAL,
    HANDLING_EXIT,
    HANDLING_TWO_LINES,       /* two lines in a raw file; the second has the global addresses */
    HANDLING_OPAQUE_OPERANDS, /* the text after its registers has a special layout and is ignored */
    HANDLING_MARKER,          /* a marker from the tracer, not an instruction */
};

/* The slot in the path of a warp that executed no instruction. */
enum { IDLE_SLOT = INT32_MAX };

struct imported_instruction {
    uint64_t pc;
    const char *text; /* from the count of destinations to the width */
    uint32_t text_length;
    uint32_t id;             /* in order of first occurrence */
    uint32_t slot_index;     /* consecutive instructions have consecutive slots */
    enum memory_space space; /* SPACE_NONE if the address determines the space */
    enum opcode_handling handling;
    bool has_addresses, accesses_memory;
    /* One of its lines, from the PC on; NULL if that line was long or had addresses. */
    const char *cached_line;
    uint32_t cached_line_length, cached_lane_mask; /* of cached_line */
    struct imported_instruction *successor;        /* the instruction that last followed this one */
    struct imported_instruction *next_at_same_pc;  /* in another function */
};

/* Set the first two fields and zero the rest. */
struct code_builder {
    struct arena *arena;
    uint64_t architecture;
    VEC(struct imported_instruction *) decoded_instructions; /* by id */
    VEC(struct instruction) instructions;                    /* by id */
    struct hash_map id_by_slot;                              /* values are id + 1 */
    struct path_table path_table;                            /* steps refer to slots */
};

/* Returns the instruction whose text is at `cursor`, and advances `cursor` past it. Each text is
 * decoded only once. `previous` is the instruction of the previous line, or NULL. */
struct imported_instruction *code_builder_find_instruction(struct code_builder *code,
                                                           struct imported_instruction *previous,
                                                           uint64_t pc, const char **cursor,
                                                           struct error *err);

/* Sets the kernel's code, paths and barrier_count, in `arena`. Returns the code index of each
 * id. */
const uint32_t *code_builder_finish(const struct code_builder *code, struct arena *arena,
                                    struct kernel *kernel);

#endif
