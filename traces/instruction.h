/* A warp instruction, reduced to what its timing depends on: the operation class, the registers and
 * the compiler's control bits.
 *
 * .wst files store the values of the enumerations in this header, so append new values only. */
#ifndef TRACES_INSTRUCTION_H
#define TRACES_INSTRUCTION_H

#include <stdint.h>

enum { WARP_LANES = 32 };

/* Iterates `lane` over the set bits of `mask`. In the body, `lanes_left` holds that lane and the
 * higher ones. */
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t lanes_left = (mask), lane;                                                       \
         lanes_left && ((lane) = (uint32_t)__builtin_ctz(lanes_left), true);                       \
         lanes_left &= lanes_left - 1)

enum op_class {
    OP_UNKNOWN, /* not recognized; timed as OP_INT and reported */
    OP_NOP,     /* takes an issue slot and no pipe */
    OP_FP32,    /* add, multiply, multiply-add; amount 2 for a pair (FFMA2), else 0 */
    OP_FP64,
    OP_FP16,             /* a packed pair */
    OP_INT,              /* add, logic, shift, select, move, and integer or FP32 compare */
    OP_INT_MUL,          /* a 32-bit multiply; amount 2 for a 64-bit result, else 1 */
    OP_INT_ON_MUL,       /* a move, add or shift compiled to the multiplier */
    OP_SFU,              /* reciprocal, root, logarithm, sine; bit counts */
    OP_CONVERT,          /* amount 2 where a 64-bit type is involved, else 1 */
    OP_UNIFORM,          /* once per warp, on the scalar path */
    OP_TENSOR,           /* a warp's matrix multiply-accumulate; see `mma` */
    OP_SPECIAL_REGISTER, /* reads a special register, such as the thread index */
    OP_SHUFFLE,          /* moves values between lanes */
    OP_CONSTANT,         /* loads from a constant bank */
    /* Jump, call, return, exit or reconvergence. Taken if the path's next instruction is not the
     * following one. */
    OP_BRANCH,
    OP_BARRIER,        /* amount: the barrier index, 0 to 15 */
    OP_BARRIER_ARRIVE, /* as OP_BARRIER, without waiting */
    OP_FENCE,          /* waits until the warp's stores are visible */
    OP_LOAD,
    OP_STORE,
    OP_ATOMIC,       /* returns the old value; amount: enum atomic_kind */
    OP_REDUCE,       /* an atomic that returns nothing */
    OP_TEXTURE,      /* a load whose addresses are not known */
    OP_ASYNC_COPY,   /* from global to shared memory, bypassing registers */
    OP_ASYNC_COMMIT, /* commits a group of asynchronous copies */
    OP_ASYNC_WAIT,   /* waits until at most `amount` groups are outstanding */
    OP_SLEEP,        /* amount: nanoseconds, or 0 if not a constant */
    OP_MBARRIER,     /* any mbarrier operation; path steps give the synchronization */
    /* One warp's quarter of an asynchronous warpgroup MMA; see `mma`. bytes_per_lane is that of
     * operand A if it is in shared memory. */
    OP_WARPGROUP_MMA,
    OP_WARPGROUP_MMA_COMMIT, /* an OP_WARPGROUP_MMA that also commits its group */
    OP_WARPGROUP_WAIT,       /* waits until at most `amount` MMA groups are outstanding */
    OP_COUNT
};

/* AMOUNT_BULK as the `amount` of an OP_ASYNC_COPY or OP_STORE: the TMA copies a tile between global
 * and shared memory. The instruction only starts the copy; a STEP_BULK_COPY gives its size. Its
 * memory profile has requests of BULK_REQUEST_BYTES. */
enum { AMOUNT_BULK = 1, BULK_LANE_BYTES = 16, BULK_REQUEST_BYTES = BULK_LANE_BYTES * WARP_LANES };

enum atomic_kind {
    ATOMIC_INTEGER,
    ATOMIC_FLOAT,
    ATOMIC_INCREMENT, /* adds 1 per lane, so lanes on one address combine */
};

enum memory_space {
    SPACE_NONE,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONSTANT,
    SPACE_COUNT
};

/* The first index of each register file in one index space, for dependency tracking. */
enum {
    REG_GENERAL = 0,
    REG_PREDICATE = 256,
    REG_UNIFORM = 264,
    REG_UNIFORM_PREDICATE = 520,
    REG_COUNT = 528
};

enum { MAX_WRITES = 6, MAX_READS = 10, SCOREBOARD_COUNT = 6, NO_SCOREBOARD = 7 };

/* The compiler's scheduling information, valid only on the architecture that it was compiled
 * for. */
struct control_bits {
    uint8_t stall_cycles;     /* before this warp may issue again */
    uint8_t yields;           /* 1: prefer another warp next */
    uint8_t write_scoreboard; /* held until the result is written, or NO_SCOREBOARD */
    uint8_t read_scoreboard;  /* held until the operands are read, or NO_SCOREBOARD */
    uint8_t wait_mask;        /* the scoreboards that must be clear before issue */
    uint8_t even_bank_read_count,
        /* Operand reads from each register bank, excluding hits in the reuse cache. */
        odd_bank_read_count;
};

enum mma_type {
    MMA_TYPE_UNKNOWN,
    MMA_TYPE_FP64,
    MMA_TYPE_FP32,
    MMA_TYPE_TF32,
    MMA_TYPE_FP16,
    MMA_TYPE_BF16,
    MMA_TYPE_FP8,
    MMA_TYPE_FP6,
    MMA_TYPE_FP4,
    MMA_TYPE_INT32,
    MMA_TYPE_INT8,
    MMA_TYPE_INT4,
    MMA_TYPE_BINARY,
    MMA_TYPE_COUNT
};

/* A matrix multiply-accumulate, D[m x n] += A[m x k] B[k x n], with its PTX shape: a warpgroup
 * MMA's shape covers all four warps, and a sparse MMA's k includes the zeroes of A. If operand_type
 * is MMA_TYPE_UNKNOWN, m x n x k is the number of dense FP16 multiply-adds that take the same time
 * on the kernel's architecture. All 0 for other instructions. */
struct mma_descriptor {
    uint8_t operand_type, accumulator_type; /* enum mma_type */
    bool is_sparse;                         /* 2:4 structured sparsity in A */
    uint16_t m, n, k;
};

struct source_location {
    uint32_t file_index;  /* index + 1 into trace.source_files; 0 if unknown */
    uint32_t line_number; /* from 1 */
};

struct instruction {
    uint8_t op;                 /* enum op_class */
    uint8_t bytes_per_lane;     /* for memory operations */
    uint8_t bypasses_l1;        /* 1: a volatile or cache-global load */
    uint8_t barrier_warp_count; /* warps that a barrier waits for; 0 for the whole block */
    uint16_t amount;            /* see enum op_class */
    uint8_t write_count, read_count;
    uint16_t written_registers[MAX_WRITES], read_registers[MAX_READS];
    struct control_bits control;
    struct mma_descriptor mma;
    struct source_location source;
};

static inline bool instruction_is_bulk(const struct instruction *instruction)
{
    return (instruction->op == OP_ASYNC_COPY || instruction->op == OP_STORE) &&
           instruction->amount == AMOUNT_BULK;
}

static inline bool instruction_is_warpgroup_mma(const struct instruction *instruction)
{
    return instruction->op == OP_WARPGROUP_MMA || instruction->op == OP_WARPGROUP_MMA_COMMIT;
}

#endif
