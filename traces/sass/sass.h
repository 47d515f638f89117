/* A kernel's machine code (SASS), decoded from the output of `nvdisasm -hex -g`: the operands,
 * modifiers and operation of each instruction, and the results of static analysis. */
#ifndef TRACES_SASS_SASS_H
#define TRACES_SASS_SASS_H

#include <stddef.h>

#include "base/error.h"
#include "traces/trace.h"

enum { SASS_INSTRUCTION_BYTES = 16, MAX_OPERANDS = 10, MAX_RESULT_REGISTERS = 128 };

/* RZ, PT, URZ and UPT, which read as zero or true and ignore writes. */
enum {
    REG_ZERO = REG_PREDICATE - 1,
    REG_TRUE = REG_UNIFORM - 1,
    REG_UNIFORM_ZERO = REG_UNIFORM_PREDICATE - 1,
    REG_UNIFORM_TRUE = REG_COUNT - 1,
};

enum operand_kind {
    OPERAND_OTHER, /* not parsed, so the value is unknown */
    OPERAND_REGISTER,
    OPERAND_PREDICATE,
    OPERAND_INTEGER,
    OPERAND_FLOAT,
    OPERAND_CONSTANT,      /* c[constant_bank][reg + value] */
    OPERAND_ADDRESS,       /* [reg + second_reg + value] */
    OPERAND_SPECIAL,       /* value is an enum special_register */
    OPERAND_BARRIER_INDEX, /* value is the index of a convergence barrier or scoreboard */
    OPERAND_ALL_PREDICATES,
};

enum special_register {
    SPECIAL_THREAD_X,
    SPECIAL_THREAD_Y,
    SPECIAL_THREAD_Z,
    SPECIAL_BLOCK_X,
    SPECIAL_BLOCK_Y,
    SPECIAL_BLOCK_Z,
    SPECIAL_LANE,
    SPECIAL_LANE_MASK_EQ,
    SPECIAL_LANE_MASK_LT,
    SPECIAL_LANE_MASK_LE,
    SPECIAL_LANE_MASK_GT,
    SPECIAL_LANE_MASK_GE,
    SPECIAL_ZERO,
    SPECIAL_CLUSTER_RANK, /* from here on, known only in code with sync ops */
    SPECIAL_SHARED_WINDOW,
    SPECIAL_CLUSTER_TABLE, /* selects one of bank 0's tables of cluster sizes */
    SPECIAL_COUNT
};

struct sass_operand {
    uint8_t kind;
    uint8_t word_count; /* consecutive registers */
    uint8_t constant_bank;
    uint8_t selected_byte; /* the first byte of a narrow value, from .B1 or .H1 */
    bool is_negated, is_inverted, is_absolute;
    bool has_reuse_flag; /* .reuse: cached for the next instruction */
    uint16_t reg, second_reg;
    int64_t value;
    double float_value;
};

/* The semantics of an instruction. enum op is its timing class. */
enum sass_operation {
    SASS_UNKNOWN, /* the results cannot be computed */
    SASS_MOVE,
    SASS_ADD,
    SASS_MULTIPLY_ADD,
    SASS_SHIFT_ADD,
    SASS_SHIFT,
    SASS_LOGIC,
    SASS_SELECT,
    SASS_MIN_MAX,
    SASS_MIN_MAX_OF_THREE,
    SASS_ADD_MIN_MAX,
    SASS_ABSOLUTE,
    SASS_PERMUTE,
    SASS_POPULATION_COUNT,
    SASS_LEADING_ONE,
    SASS_BIT_REVERSE,
    SASS_EXTEND,
    SASS_BIT_MASK,
    SASS_COMPARE,
    SASS_PREDICATE_LOGIC,
    SASS_PACK_PREDICATES,
    SASS_UNPACK_PREDICATES,
    SASS_VOTE,
    SASS_SHUFFLE,
    SASS_MATCH,
    SASS_REDUCE_LANES,
    SASS_ELECT,
    SASS_READ_FIRST_LANE,    /* also sets a predicate in lanes whose value differs */
    SASS_ALLOCATE_REGISTERS, /* USETMAXREG.TRY_ALLOC, assumed to succeed */
    SASS_LOAD,               /* the caller supplies the loaded value */

    /* Sync ops: mbarrier accesses, cluster barriers and bulk copies. The path run does not log
     * them, so their operands must be computed. */
    FIRST_SYNC_OPERATION,
    SASS_MBARRIER_INIT = FIRST_SYNC_OPERATION,
    SASS_MBARRIER_ARRIVE,
    SASS_MBARRIER_ARRIVE_AFTER_COPIES, /* arrives when the lane's asynchronous copies complete */
    SASS_MBARRIER_TEST,
    SASS_CLUSTER_ARRIVE,
    SASS_CLUSTER_WAIT,
    SASS_TENSOR_COPY,
    SASS_LINEAR_COPY,

    FIRST_FLOAT_OPERATION,
    SASS_FLOAT_ADD = FIRST_FLOAT_OPERATION,
    SASS_FLOAT_MULTIPLY,
    SASS_FLOAT_MULTIPLY_ADD,
    SASS_FLOAT_MIN_MAX,
    SASS_FLOAT_SELECT,
    SASS_FLOAT_COMPARE,
    SASS_FLOAT_SET,
    SASS_FLOAT_SPECIAL_FUNCTION,
    SASS_FLOAT_ROUND,
    SASS_FLOAT_TO_FLOAT,
    SASS_FLOAT_TO_INTEGER,
    SASS_INTEGER_TO_FLOAT,
    SASS_DIVISION_CHECK,
    SASS_HALF_CONSTANT,

    FIRST_FLOW_OPERATION,
    SASS_JUMP = FIRST_FLOW_OPERATION,
    SASS_JUMP_INDIRECT,
    SASS_RETURN,
    SASS_EXIT,
    SASS_CONVERGENCE_SETUP, /* BSSY: records the lanes that will reconverge */
    SASS_CONVERGENCE_SYNC,  /* BSYNC: waits for the recorded lanes */
    SASS_CONVERGENCE_BREAK, /* BREAK: removes lanes from a convergence barrier */
    SASS_CONVERGENCE_SAVE,  /* BMOV: saves a convergence barrier across a call */
    SASS_WARP_SYNC,         /* WARPSYNC and BAR: wait for the warp's other lanes */
};

/* clang-format off */
#define SASS_MODIFIERS(M) \
    M(X) M(HI) M(WIDE) M(EX) M(SX32) M(L) M(W) M(SH) M(AND) M(OR) M(XOR) M(PAND) M(MIN) M(MAX) \
    M(SUM) M(ANY) M(ALL) M(IDX) M(UP) M(DOWN) M(BFLY) M(RM) M(RP) M(RZ) M(FLOOR) M(CEIL) \
    M(TRUNC) M(SAT) M(FTZ) M(RCP) M(RSQ) M(SQRT) M(EX2) M(LG2) M(SIN) M(COS) M(TANH) M(RCP64H) \
    M(RSQ64H) M(DIV) M(CONV) M(ABS) M(ARV) M(MOV) M(IADD) M(SHL) M(STRONG) M(BYPASS) M(CTA) \
    M(COLLECTIVE) M(BF) M(TF32) M(RELU) M(MULTICAST) M(A1T0) M(ART0) M(A0TR) M(A0TX) \
    M(A0T1) M(ARVCNT) M(SM)
/* clang-format on */

#define SASS_MODIFIER_BIT(name) MOD_##name,
enum sass_modifier { SASS_MODIFIERS(SASS_MODIFIER_BIT) };

/* A comparison is true if the relation of its operands is set in relation_mask. */
enum comparison_relation {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_UNORDERED = 8
};

struct number_type {
    char kind; /* 'U', 'S', 'F' or 'B'; 0 if only a width is given */
    uint16_t bit_count;
};

struct sass_instruction {
    uint8_t operation;
    uint8_t relation_mask;
    int8_t scale_log2;             /* of a multiplication's result, from .M2 or .D4 */
    uint8_t vector_length;         /* 4 for .F32x4, and 1 for a scalar */
    uint8_t skipped_word_mask;     /* the words that a 256-bit load does not write */
    bool has_unsupported_modifier; /* a modifier changes the result and is not implemented */
    bool is_uniform;
    bool is_atomic_swap;                 /* exchange or CAS, which can acquire a lock */
    bool is_spill;                       /* a load or store in the thread's stack frame */
    bool is_warpgroup_arrive;            /* WARPGROUP.ARRIVE, which synchronizes four warps */
    bool is_logged;                      /* by the path run, if any lane is active */
    bool is_untimed_mma;                 /* the MMA's types and shape are not in the code */
    uint8_t result_count, operand_count; /* results precede sources in `operands` */
    bool has_explicit_result_count;      /* set before opcode_classify() */
    uint64_t modifier_mask;
    struct number_type types[2]; /* in mnemonic order; for a conversion, result then source */
    struct sass_operand guard;
    struct sass_operand operands[MAX_OPERANDS];
    uint32_t *target_indices; /* the instruction indices of possible jump targets */
    uint32_t target_count;
    bool is_in_path_slice;    /* a branch, guard or constant address depends on the result */
    bool is_in_spin_loop;     /* in a short loop that polls memory and has no store */
    bool ends_remainder_loop; /* the back edge of an unrolled loop's remainder loop */
};

struct sass_function {
    int32_t architecture, barrier_count;
    uint32_t instruction_count;
    struct sass_instruction *code;
    struct instruction *trace_code; /* `code` in the form that a trace stores */
    /* Base names. In trace_code, source.file_index is an index + 1 into this array, and not into
     * trace.source_files. */
    const char **source_files;
    uint32_t source_file_count;
    bool needs_user_constants; /* the path slice reads __constant__ variables */
    bool needs_clocks;         /* the path slice has results that cannot be computed */
    bool has_sync_ops;         /* mbarriers, cluster barriers or bulk copies */
    bool has_loops, has_spin_loops;
    bool has_recursion;      /* a function calls itself directly */
    bool has_unlogged_loops; /* a loop has no load, and no unguarded is_logged instruction */
    /* The code has a tcgen05.mma, whose types and shape are in a run-time descriptor. That
     * instruction is an OP_UNKNOWN and cannot be timed, so launches must not be simulated. */
    bool has_untimed_mma;
};

/* Decodes section .text.`name` of `listing` and runs the analyses of control_flow.h. `origin` names
 * the listing in errors. Returns NULL and fills `err` on failure. */
struct sass_function *sass_decode(struct arena *arena, const char *listing, const char *name,
                                  const char *origin, struct error *err);

/* Returns source operand `index`, or RZ if the instruction has fewer sources. */
static inline const struct sass_operand *sass_get_source(const struct sass_instruction *instruction,
                                                         int index)
{
    static const struct sass_operand missing = { .kind = OPERAND_REGISTER,
                                                 .word_count = 1,
                                                 .reg = REG_ZERO };

    index += instruction->result_count;
    return index < instruction->operand_count ? &instruction->operands[index] : &missing;
}

static inline bool sass_has_modifier(const struct sass_instruction *instruction,
                                     enum sass_modifier modifier)
{
    return instruction->modifier_mask >> modifier & 1;
}

/* Whether the access is coherent with other blocks' accesses, as a volatile access is. */
static inline bool sass_has_device_scope(const struct sass_instruction *instruction)
{
    return sass_has_modifier(instruction, MOD_STRONG) && !sass_has_modifier(instruction, MOD_CTA) &&
           !sass_has_modifier(instruction, MOD_SM);
}

/* Whether instruction `index` is an atomic that decides a branch in a producer-consumer kernel.
 * Such an atomic assigns tiles to blocks, and executes rarely enough for the path run to log its
 * results. */
static inline bool sass_is_work_counter(const struct sass_function *sass, uint32_t index)
{
    return sass->has_sync_ops && sass->code[index].is_in_path_slice &&
           !sass->code[index].is_atomic_swap && sass->trace_code[index].op == OP_ATOMIC;
}

static inline bool sass_is_sync_op(const struct sass_instruction *instruction)
{
    return instruction->operation >= FIRST_SYNC_OPERATION &&
           instruction->operation < FIRST_FLOAT_OPERATION;
}

static inline bool sass_is_guarded(const struct sass_instruction *instruction)
{
    return instruction->guard.reg != REG_TRUE || instruction->guard.is_inverted;
}

static inline bool sass_is_signed(const struct sass_instruction *instruction)
{
    return instruction->types[0].kind != 'U';
}

#endif
