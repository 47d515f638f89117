/* The L2 slice that holds the launch's most written ATOMIC_UNIT_BYTES, and serves its requests one
 * at a time.
 *
 * An atomic occupies it for its lanes' serialized time. A store occupies it for
 * atomics.same_line_ns per line, but stores merge while they queue in an SM, unless other requests
 * are between them. If k of the warps that an SM can hold store there, and those stores are a
 * fraction f of the lines sent to L2,
 *
 *     stores per merged group = max(atomics.store_merge_scale x sqrt(k sqrt(f)), 1)
 *
 * The slice also serves its part of the launch's loads, for which every slice is busy as long as L2
 * is. See contended-stores.cu and atomic-beside-loads.cu in validate/microbenchmarks. */
#ifndef MODELS_MEMORY_HOT_SLICE_H
#define MODELS_MEMORY_HOT_SLICE_H

#include "models/memory/access_costs.h"
#include "models/memory/miss_rates.h"

/* Sets each access's CHIP_QUEUE_HOT_LINE cycles. Its CHIP_QUEUE_L2 cycles must be set. */
void set_hot_slice_costs(const struct card *card, const struct decoded_kernel *decoded,
                         const struct miss_rates *op_rates, struct access_cost *accesses);

#endif
