/* The compiler's stall counts, adjusted for a card whose arithmetic units differ from those that
 * the code was scheduled for. The code is scheduled in program order on both cards. With w the
 * cycles that the next instruction must wait for its operands and its pipe:
 *
 *     stall count = w(card) + slack x s,    slack = compiler's stall count - w(base)
 *
 * Slack is padding for a unit that is still busy, so s is the smallest ratio of new to old interval
 * or latency among such units, and at most 1. Rounding errors carry to the next instruction. The
 * counts therefore equal the compiler's on `base`, and vary gradually with each unit's parameters.
 *
 * A branch waits for all results, because its target is not known. A longer interval adds no stall,
 * because the simulated pipe enforces it. Not modelled: reordering instructions for the new card.
 */
#ifndef MODELS_SM_STALL_COUNTS_H
#define MODELS_SM_STALL_COUNTS_H

#include "models/card.h"
#include "traces/trace.h"

struct arena;

/* Whether `card` executes the kernel's machine code, with its control bits. */
bool stall_counts_are_valid(const struct card *card, const struct kernel *kernel);

/* Returns a stall count for each instruction. `base` is `card` without the user's overrides. */
const uint32_t *stall_counts_compute(struct arena *arena, const struct card *card,
                                     const struct card *base, const struct kernel *kernel);

#endif
