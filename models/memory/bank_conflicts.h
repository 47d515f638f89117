/* Serialization of a warp's memory request in banked structures.
 *
 * Data banks (shared memory and L1) serve a group of lanes as wide as all banks together:
 *
 *     wavefronts = sum over groups of the most distinct words requested from one bank
 *
 * L1's b tag banks each look up one line per round. A request for n lines takes
 *
 *     rounds = ceil(n / b)            for adjacent lines, or a few at a constant stride
 *     rounds = n / b + sqrt(n / b)    for others, which the hash distributes at random
 *
 * L2 serializes atomics. A sector takes one pass for each lane on its most frequent address, of
 * atomics.same_line_ns / 4 if all its words are active and otherwise of atomics.same_integer_ns
 * (validate/microbenchmarks/global-atomics.cu). A line takes
 *
 *     max(sum over its sectors' passes, most lanes on one address x time per lane)
 */
#ifndef MODELS_MEMORY_BANK_CONFLICTS_H
#define MODELS_MEMORY_BANK_CONFLICTS_H

#include "models/card.h"
#include "traces/trace.h"

/* For constant memory, each distinct address is one wavefront. */
double bank_count_wavefronts(const struct card *card, const struct instruction *instruction,
                             enum memory_space space, const struct warp_request *request);

/* Returns rounds x b: the lookups that the tag banks could do in the time that `request` takes. */
double bank_count_tag_lookups(const struct card *card, const struct warp_request *request);

/* Returns `wavefront_count`, increased if the request also has tag conflicts: many lines are looked
 * up in several rounds, and each round has its own data bank conflicts. */
double bank_combine_conflicts(const struct card *card, double wavefront_count, double line_count,
                              double tag_lookup_count);

/* Returns the sum of the L2 times of the lines of a store or an atomic. */
double bank_compute_serial_ns(const struct card *card, const struct instruction *instruction,
                              const struct warp_request *request);

#endif
