/* The copy engine: the duration of a copy or memset.
 *
 *     over the host link:  latency + bytes / the link's rate, pinned or pageable
 *     on the device:       an empty kernel + bytes read and written / the achieved DRAM rate
 *
 * Not modelled: small device copies that stay in L2, whose time is overestimated. */
#ifndef MODELS_SYSTEM_COPY_ENGINE_H
#define MODELS_SYSTEM_COPY_ENGINE_H

#include "models/card.h"
#include "traces/trace.h"

bool transfer_uses_host_link(const struct trace_node *node);

/* `byte_scale` multiplies node->bytes. */
double transfer_compute_ns(const struct card *card, const struct trace_node *node,
                           double byte_scale);

#endif
