/* Renders Amdahl's law for a given serial fraction, without a simulation:
 *
 *     overall speed-up = 1 / (serial_fraction + (1 - serial_fraction) / speedup) */
#ifndef OUTPUT_DOCUMENTS_AMDAHL_LAW_H
#define OUTPUT_DOCUMENTS_AMDAHL_LAW_H

#include "base/arena.h"

/* States whether the `observed` overall speed-up is consistent with the law, if the parallel part
 * is `speedup` times as fast. */
const char *law_format_verdict(struct arena *arena, double serial_fraction, double speedup,
                               double observed);

#endif
