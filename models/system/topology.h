/* The GPCs of a chip, which limit thread block clusters: a cluster of more than one TPC's blocks
 * runs within a GPC, so clusters of c blocks can use
 *
 *     sum over GPCs of floor(selected SMs of the GPC / c) x c
 *
 * SMs. GPC 0 has topology.smallest_gpc_sms SMs, and the others divide the rest of topology.gpc_sms
 * evenly in whole TPCs. topology.ungrouped_sms further SMs run no such cluster.
 *
 * Fewer SMs than the chip's are selected as a green context selects them (validate/microbenchmarks/
 * green-contexts.cu): a multiple of chip.sm_step takes that many from each GPC in turn, and any
 * other count one TPC from each. They are assumed to hold as many clusters as possible. More SMs
 * repeat the chip.
 *
 * Not modelled: the ports of TPCs and the write ports of GPCs, which on an H100 never limit such a
 * selection (port-bandwidth.cu). */
#ifndef MODELS_SYSTEM_TOPOLOGY_H
#define MODELS_SYSTEM_TOPOLOGY_H

#include "models/card.h"

/* The rates are INFINITY where the GPCs' ports are no limit, or are part of l2.gbytes_per_s because
 * the whole chip is selected. */
struct gpc_selection {
    double sms_per_gpc; /* the mean over the GPCs that have a selected SM */
    double total_gbytes_per_s;
    double
        last_wave_gbytes_per_s; /* of equal reads on all SMs, so that the fullest GPC ends last */
};

/* Of card->chip.sms SMs. */
struct gpc_selection select_gpcs(const struct card *card);

/* The mean rate at which a launch can read from L2. The SMs of emptier GPCs run more blocks, except
 * in the last wave. */
double compute_l2_read_gbytes_per_s(const struct card *card, double wave_count);

/* How many of card->chip.sms SMs can run clusters of `cluster_size` blocks. A card with no topology
 * counts as one GPC. If no cluster fits, the blocks run independently on all SMs, so that a sweep
 * can start at 1. */
int64_t count_cluster_sms(const struct card *card, int64_t cluster_size);

#endif
