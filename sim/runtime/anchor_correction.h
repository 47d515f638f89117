/* Corrects one launch's simulated time by its errors at the anchors, the configurations in which it
 * was measured. With f the measured over the simulated time at an anchor,
 *
 *     corrected = simulated x the product over the anchors of f ^ weight
 *
 * The weights follow the launch's sensitivities to the model's error sources: an error in DRAM
 * traffic implies little about a few SMs that DRAM does not limit. With one anchor, the weight is
 * the regression coefficient of one error on the other. With several, it is an inverse distance
 * weight, in which the uncorrected model acts as a further anchor at the constant distance D:
 *
 *     d^2    = |sensitivities - those at the anchor|^2 + (c x ln(SM count / that of the anchor))^2
 *     weight = d^-2 / (D^-2 + the sum over the anchors of d^-2)
 *
 * c is anchor.sm_ratio_distance and D is anchor.model_distance. All times exclude that of an empty
 * kernel, and no chip resource is taken above its peak rate. */
#ifndef SIM_RUNTIME_ANCHOR_CORRECTION_H
#define SIM_RUNTIME_ANCHOR_CORRECTION_H

#include "sim/runtime/launch_sequence.h"

/* The parts of the model that can cause an error. The first values are the chip resources. */
enum error_source {
    ERROR_SOURCE_SM = CHIP_RESOURCE_COUNT,
    ERROR_SOURCE_LONGEST_BLOCK,
    ERROR_SOURCE_LATENCY,
    ERROR_SOURCE_CONTENTION, /* SMs delay each other long before a queue saturates */
    ERROR_SOURCE_LAUNCH_OVERHEAD,
    ERROR_SOURCE_COUNT
};

struct error_sensitivities {
    double values[ERROR_SOURCE_COUNT];
};

/* A launch at one anchor. The values are means over its occurrences. */
struct anchor_reference {
    int64_t sm_count;
    double measured_ns;
    double node_count, peak_ns;
    double simulated_ns; /* with the kernels that overlap it in the simulation */
    double isolated_ns;
    double measured_overlap_fraction, simulated_overlap_fraction;
    struct error_sensitivities sensitivities;
    VEC(struct error_sensitivities) variants; /* one for each simulated state of L2 */
};

/* One occurrence of a launch in the simulation of an anchor. */
struct launch_occurrence {
    const struct launch_time *time;
    double span_ns; /* excludes the time of an empty kernel */
    double measured_overlap_fraction, simulated_overlap_fraction;
};

void anchor_reference_add(struct arena *arena, struct anchor_reference *reference,
                          const struct card *card, const struct launch_occurrence *occurrence);

/* Which kernels of different streams overlap is a race, so a time that was measured under an
 * overlap that the simulation lacks gives no correction. */
bool anchor_reference_is_comparable(const struct anchor_reference *reference,
                                    const struct card *card);

/* The corrected busy_ns of `time`, which was simulated on `card`. reference_count must not be 0. */
double compute_corrected_ns(const struct anchor_reference *references, size_t reference_count,
                            const struct card *card, const struct launch_time *time);

#endif
