/* Computes the error bands of analysis/error_bands.h from a validation, and writes them as CSV. */
#ifndef VALIDATE_COMPARE_ERROR_BAND_WRITER_H
#define VALIDATE_COMPARE_ERROR_BAND_WRITER_H

#include "validate/compare/comparison.h"

/* Fails unless `comparison` includes the check set. */
bool error_bands_write(const struct comparison *comparison, const char *path, struct error *err);

#endif
