/* Parses the `-key = value` lines at the top of a kernel file. */
#ifndef TRACES_ACCEL_SIM_HEADER_PARSER_H
#define TRACES_ACCEL_SIM_HEADER_PARSER_H

#include <stdint.h>

#include "traces/accel_sim/line_reader.h"

struct kernel_header {
    const char *name; /* mangled */
    uint64_t grid[3], block[3];
    uint64_t shared_bytes, registers_per_thread, architecture, stream_id;
    uint64_t shared_base_address,
        local_base_address; /* of the generic address windows; 0 if not given */
    uint64_t tracer_version, has_line_numbers;
};

/* Sets `line` to the first line of the body, or NULL. */
bool kernel_header_read(struct arena *arena, struct line_reader *reader,
                        struct kernel_header *header, const char **line, struct error *err);

#endif
