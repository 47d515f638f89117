/* Helpers shared by the fuzz targets; docs/contributing.md explains how to run them. */
#ifndef TESTS_FUZZ_SUPPORT_H
#define TESTS_FUZZ_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

#include "warpstep/warpstep.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t max_count, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t max_count);

/* Writes a file in this process's temporary directory. The path is valid until the next call. */
const char *fuzz_write_file(const char *name, const void *bytes, size_t count);

/* For readers of a directory. The input's first line names a file in $WARPSTEP_FUZZ_DIRECTORY, and
 * the rest of the input replaces that file in a copy of the directory. Calls `read` with the copy
 * and the file. */
void fuzz_read_directory(const uint8_t *bytes, size_t count,
                         void (*read)(const char *directory, const char *file));

/* A `read` callback for the records that a capture kept. */
void fuzz_build_capture_trace(const char *directory, const char *file);

/* Simulates a few requests and aborts if a result is not a valid time. A NULL `card` is the
 * default. */
void fuzz_simulate_trace(const ws_trace *trace, const ws_card *card);

/* Simulates and frees `trace`, or, if it is NULL, checks that `message` is not empty. */
void fuzz_check_open_result(ws_trace *trace, const char *message);

#endif
