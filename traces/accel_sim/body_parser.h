/* Parses the body of a kernel file, after its header. A raw file has instruction lines in execution
 * order. A grouped file has, for each block:
 *
 *     #BEGIN_TB
 *     thread block = x,y,z
 *     warp = 0
 *     insts = N, then N instruction lines; likewise for each further warp
 *     #END_TB
 */
#ifndef TRACES_ACCEL_SIM_BODY_PARSER_H
#define TRACES_ACCEL_SIM_BODY_PARSER_H

#include "traces/accel_sim/launch_builder.h"

struct body_parser {
    struct line_reader *line_reader;
    const char *line; /* the next line to parse; NULL at the end of the file */
    struct instruction_parser instruction_parser;
    struct launch_builder *launch_builder;
    uint32_t warp_count;        /* per block */
    uint32_t saved_class_index; /* of the block whose text is the line reader's saved passage */
};

bool body_parser_read(struct body_parser *parser, struct error *err);

#endif
