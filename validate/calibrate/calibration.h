/* Calibration: generates a card file from the microbenchmarks in validate/calibrate. */
#ifndef VALIDATE_CALIBRATE_CALIBRATION_H
#define VALIDATE_CALIBRATE_CALIBRATION_H

#include "base/error.h"

struct device_properties;

/* Runs the microbenchmarks on the first GPU, and writes its card file to `path`. */
bool calibration_run(const char *path, struct error *err);

/* `output` is the microbenchmarks' output: lines of tab-separated key, value and method, and
 * comment lines that start with #. `path` is replaced only if the new card file loads. */
bool calibration_write_card(const struct device_properties *device, const char *output,
                            const char *path, struct error *err);

#endif
