/* The interfaces between the stages that compile a sketch:
 *
 *     YAML -> items (body_parser.c) -> code, paths and access patterns (code_generator.c)
 *          -> memory profiles (memory_profiles.c) -> line accesses (line_accesses.c)
 */
#ifndef TRACES_SKETCH_STAGES_H
#define TRACES_SKETCH_STAGES_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "base/yaml.h"
#include "traces/trace.h"

enum { SKETCH_MAX_CHAINS = 64, SKETCH_MAX_NAME_BYTES = 1000, SKETCH_MAX_STRIDE_BYTES = 16 << 20 };
#define SKETCH_MAX_BYTES 0x1p40 /* of a footprint or a copy */

struct sketch_reader {
    struct arena *scratch; /* for data that the trace does not keep */
    struct error *err;
    struct hash_map array_number_by_name; /* keyed by the hash of the name */
    VEC(const char *)
    single_use_names; /* by array number - 1; NULL unless the name occurs once */
    uint32_t item_count;
};

enum sketch_item_kind { ITEM_GROUP, ITEM_ARITHMETIC, ITEM_MEMORY, ITEM_BARRIER };

/* One entry of a body. A group is a body, a repeat, a branch or one side of a branch. */
struct sketch_item {
    enum sketch_item_kind kind;
    enum op_class op;
    int64_t count; /* iterations of a group; else instructions */
    int first_lane, lane_count;
    struct sketch_item *items; /* of a group; at least one */
    size_t item_count;
    int64_t chain_count;

    enum memory_space space;
    int64_t bytes_per_lane, stride_bytes;
    int64_t footprint_bytes; /* 0 if no address is accessed twice */
    uint32_t array_number;
    bool is_dependent;

    uint32_t first_instruction; /* set by code generation */
};

/* How the grid traverses an array at one memory item. Each request accesses the next span_bytes, in
 * order of warp, then iteration, then block. Byte counts exclude the lines that a large stride
 * skips. */
struct access_pattern {
    const struct sketch_item *item;
    double iteration_count;
    struct {
        int warp_count, lane_count;
        double span_bytes;
    } warp_shapes[2];       /* the full warps, and a partial last warp; either count may be 0 */
    double wrap_bytes;      /* the period of the addresses; INFINITY if they never repeat */
    double iteration_bytes; /* the sum of span_bytes over a block's warps */

    /* Per block, for ordering this pattern relative to the others. */
    double preceding_line_count;         /* lines requested before the first iteration */
    double loop_line_count;              /* lines requested by the enclosing top-level item */
    double start_fraction, end_fraction; /* of that item, within the block's execution */
};

/* Pattern i corresponds to the launch's memory profile i. */
typedef VEC(struct access_pattern) access_pattern_list;

/* Parse numbers with units. Errors give the node's key and location. */
bool sketch_read_bytes(const struct yaml_node *node, double min, double max, int64_t *bytes,
                       struct error *err);
bool sketch_read_time(const struct yaml_node *node, int64_t *ns, struct error *err);

/* Returns the number of the array `name`, from 1. A NULL `name` creates a new array. */
uint32_t sketch_get_array_number(struct sketch_reader *reader, const char *name);

/* Reads a kernel's body as a group. */
bool sketch_read_body(struct sketch_reader *reader, const struct yaml_node *list,
                      struct sketch_item *body);

/* Sets the kernel's code and paths and the launch's block classes. The launch's dimensions must be
 * set. */
access_pattern_list sketch_compile(struct arena *arena, struct arena *scratch,
                                   struct sketch_item *body, struct kernel *kernel,
                                   struct launch *launch);

/* The blocks of a persistent launch divide the iterations of the body's largest top-level repeat.
 * Without a repeat, the whole body is one iteration. */
struct persistent_loop sketch_build_persistent_loop(struct arena *scratch,
                                                    const struct sketch_item *body,
                                                    const struct launch *launch);

/* Returns the item's pattern without its ordering fields. iteration_bytes is 0 if no thread
 * executes the item. */
struct access_pattern access_pattern_create(const struct sketch_item *item, double iteration_count,
                                            uint32_t thread_count);

/* Returns the number of global-memory lines that a block requests in one iteration. */
double access_pattern_count_lines(const struct access_pattern *pattern);

void sketch_add_memory_profiles(struct arena *arena, access_pattern_list patterns,
                                struct launch *launch);

/* Return the smallest sample shift that keeps a launch's line accesses, or a copy's lines, to a few
 * thousand. */
uint32_t sketch_compute_launch_shift(access_pattern_list patterns, const struct launch *launch);
uint32_t sketch_compute_copy_shift(int64_t bytes);

void sketch_add_line_accesses(struct arena *arena, access_pattern_list patterns,
                              uint32_t sample_shift, struct launch *launch);

/* Returns an array's first sampled line. Arrays are spaced so that no pattern reaches the next
 * one. */
static inline uint64_t sketch_get_array_base_line(uint32_t array)
{
    return (uint64_t)array << 40;
}

#endif
