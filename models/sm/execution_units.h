/* The execution units of a sub-core: an instruction's pipe, initiation interval and latency.
 *
 *     interval = 32 lanes x schedulers / the unit's lanes per SM
 *
 * An instruction that a card lacks is replaced as its compiler would: FP16 becomes two FP32
 * instructions, a shuffle goes through shared memory, and a 32-bit multiply may take several. The
 * card's `code` section gives the replacements for uniform instructions, parameters and addresses.
 *
 * Not modelled: dual issue. The upper half of a 64-bit add remains on a card with 32-bit addresses,
 * because a trace does not distinguish it from other integer instructions. */
#ifndef MODELS_SM_EXECUTION_UNITS_H
#define MODELS_SM_EXECUTION_UNITS_H

#include "models/card.h"
#include "traces/trace.h"

enum execution_pipe {
    PIPE_NONE,
    PIPE_FP32,
    PIPE_FP64,
    PIPE_FP16,
    PIPE_INTEGER,
    PIPE_INT_MUL,
    PIPE_SFU,
    PIPE_TENSOR,
    PIPE_SPECIAL,
    PIPE_CONSTANT,
    PIPE_MEMORY,
    PIPE_COUNT
};

struct pipe_timing {
    enum execution_pipe pipe;
    double interval_cycles;
    int64_t latency_cycles;        /* 0 for PIPE_MEMORY, where the memory model sets the latency */
    int64_t issue_cycles;          /* cycles for which the scheduler is occupied */
    const char *missing_unit_name; /* not NULL if the card cannot execute the instruction */
};

/* `base` is `card` without the user's overrides, and decides which pipe executes a move. */
struct pipe_timing pipe_get_timing(const struct card *card, const struct card *base,
                                   const struct instruction *instruction);

#endif
