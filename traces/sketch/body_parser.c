/* Reads the body of a sketched kernel into a tree of items. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/schema.h"
#include "base/text.h"
#include "traces/sketch/stages.h"
#include "traces/verifier.h"

/* The last nesting level is reserved for the repeat that a long run of arithmetic becomes. */
enum { MAX_REPEAT_DEPTH = MAX_LOOP_DEPTH - 1, MAX_ITEMS = 20000 };

/* The optional keys that may accompany an item's main key. */
struct item_options {
    int64_t chain_count, address_count, lane_count;
    const struct yaml_node *body, *stride, *footprint;
    const char *array_name;
    bool is_dependent, returns_value;
};

#define OPTION(key, field, lo, hi, text) PARAM_KEYED(key, struct item_options, field, lo, hi, text)
#define BODY OPTION("body", body, 0, 0, "the items inside")
#define STRIDE OPTION("stride", stride, 0, 0, "bytes between neighbouring lanes")
#define FOOTPRINT OPTION("footprint", footprint, 0, 0, "bytes that all blocks share and cycle over")
#define ARRAY OPTION("array", array_name, 1, SKETCH_MAX_NAME_BYTES, "a name for the data")
#define DEPENDENT OPTION("dependent", is_dependent, 0, 0, "the address comes from the items before")
#define ADDRESSES                                                                                  \
    OPTION("addresses", address_count, 1, 1e10, "how many addresses the threads share")
#define RETURNS OPTION("returns", returns_value, 0, 0, "the old value is used, like a load's")

static const struct param no_options[] = { {} };
static const struct param repeat_options[] = { BODY, {} };
static const struct param side_options[] = { OPTION("lanes", lane_count, 1, WARP_LANES,
                                                    "how many of each warp's lanes take this side"),
                                             BODY,
                                             {} };
static const struct param arithmetic_options[] = {
    OPTION("chains", chain_count, 1, SKETCH_MAX_CHAINS, "independent dependence chains"), {}
};
static const struct param load_options[] = { STRIDE, FOOTPRINT, ARRAY, DEPENDENT, {} };
static const struct param store_options[] = { STRIDE, FOOTPRINT, ARRAY, {} };
static const struct param atomic_options[] = { STRIDE, ADDRESSES, ARRAY, RETURNS, {} };
static const struct param shared_load_options[] = { STRIDE, DEPENDENT, {} };
static const struct param shared_store_options[] = { STRIDE, {} };
static const struct param shared_atomic_options[] = { STRIDE, ADDRESSES, RETURNS, {} };

/* An item's YAML and its nesting context. */
struct item_context {
    struct sketch_reader *reader;
    const struct yaml_node *value; /* of the main key */
    struct item_options options;
    int repeat_depth; /* number of enclosing repeats */
};

typedef bool item_reader(const struct item_context *context, struct sketch_item *item);

static item_reader read_arithmetic, read_memory, read_barrier, read_repeat, read_branch;

static const struct item_syntax {
    const char *key;
    item_reader *read;
    const struct param *options;
    enum op_class op;
    enum memory_space space;
} item_syntaxes[] = {
    { "fp32", read_arithmetic, arithmetic_options, OP_FP32, SPACE_NONE },
    { "fp64", read_arithmetic, arithmetic_options, OP_FP64, SPACE_NONE },
    { "int", read_arithmetic, arithmetic_options, OP_INT, SPACE_NONE },
    { "sfu", read_arithmetic, arithmetic_options, OP_SFU, SPACE_NONE },
    { "load", read_memory, load_options, OP_LOAD, SPACE_GLOBAL },
    { "store", read_memory, store_options, OP_STORE, SPACE_GLOBAL },
    { "atomic", read_memory, atomic_options, OP_REDUCE, SPACE_GLOBAL },
    { "shared_load", read_memory, shared_load_options, OP_LOAD, SPACE_SHARED },
    { "shared_store", read_memory, shared_store_options, OP_STORE, SPACE_SHARED },
    { "shared_atomic", read_memory, shared_atomic_options, OP_REDUCE, SPACE_SHARED },
    { "barrier", read_barrier, no_options, OP_BARRIER, SPACE_NONE },
    { "repeat", read_repeat, repeat_options, OP_NOP, SPACE_NONE },
    { "branch", read_branch, no_options, OP_NOP, SPACE_NONE },
};

uint32_t sketch_get_array_number(struct sketch_reader *reader, const char *name)
{
    uint64_t unnamed = 0;
    uint64_t *number = name ? hash_map_get_or_insert(reader->scratch, &reader->array_number_by_name,
                                                     hash_bytes(0, name, strlen(name)))
                            : &unnamed;

    if (*number) {
        reader->single_use_names.items[*number - 1] = nullptr;
    } else {
        VEC_PUSH(reader->scratch, &reader->single_use_names, name);
        *number = reader->single_use_names.count;
    }
    return (uint32_t)*number;
}

static const struct item_syntax *find_item_syntax(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(item_syntaxes); i++)
        if (strcasecmp(item_syntaxes[i].key, key) == 0)
            return &item_syntaxes[i];
    return nullptr;
}

static bool reject_item(const char *word, struct text_location location, struct error *err)
{
    char list[256] = "";

    for (size_t i = 0; i < COUNT_OF(item_syntaxes); i++)
        text_append_word(list, sizeof list, item_syntaxes[i].key);
    return error_at(err, location,
                    "'%.80s' is not an item; expected one of %s, written like `- fp32: 8`", word,
                    list);
}

/* Finds the main key, which determines the item's syntax, and reads the other keys as options. */
static const struct item_syntax *read_keys(const struct yaml_node *mapping,
                                           struct item_context *context)
{
    struct error *err = context->reader->err;
    const struct item_syntax *syntax = nullptr;
    VEC(struct yaml_node) option_nodes = {};

    for (size_t i = 0; i < mapping->item_count; i++) {
        const struct yaml_node *value = &mapping->items[i];

        if (!find_item_syntax(value->key)) {
            VEC_PUSH(context->reader->scratch, &option_nodes, *value);
        } else if (syntax) {
            error_at(err, value->key_location,
                     "%s and %s are two items; start each with its own '-'", syntax->key,
                     value->key);
            return nullptr;
        } else {
            syntax = find_item_syntax(value->key);
            context->value = value;
        }
    }
    if (!syntax) {
        reject_item(mapping->item_count ? mapping->items[0].key : "", mapping->location, err);
        return nullptr;
    }
    if (option_nodes.count && !syntax->options->key) {
        error_at(err, option_nodes.items->key_location, "%s takes no key such as '%.80s'",
                 syntax->key, option_nodes.items->key);
        return nullptr;
    }

    struct yaml_node options = *mapping;
    options.items = option_nodes.items;
    options.item_count = option_nodes.count;
    return schema_read(syntax->options, &options, &context->options, err) ? syntax : nullptr;
}

static bool read_item(struct sketch_reader *reader, const struct yaml_node *node, int repeat_depth,
                      struct sketch_item *item)
{
    struct item_context context = { .reader = reader,
                                    .options.chain_count = 1,
                                    .repeat_depth = repeat_depth };
    /* `- barrier` is short for `- barrier:`. */
    const struct yaml_node word = { .location = node->location, .text = "", .key = node->text };
    const struct yaml_node mapping = {
        .kind = YAML_MAPPING, .location = node->location, .items = &word, .item_count = 1
    };

    if (node->kind == YAML_SEQUENCE)
        return yaml_expect(node, YAML_MAPPING, "this item", reader->err);

    const struct item_syntax *syntax =
        read_keys(node->kind == YAML_SCALAR ? &mapping : node, &context);
    if (!syntax)
        return false;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): error_at() always returns false */
    item->op = syntax->op;
    item->space = syntax->space;
    return syntax->read(&context, item);
}

/* Allocates one item per element of `list`, each with the lanes of `group`. */
static bool init_group(struct sketch_reader *reader, const struct yaml_node *list,
                       struct sketch_item *group)
{
    if (!yaml_expect(list, YAML_SEQUENCE, list->key, reader->err))
        return false;
    if (!list->item_count)
        return error_at(reader->err, list->location, "%s is empty; expected at least one item",
                        list->key);
    reader->item_count += list->item_count;
    if (reader->item_count > MAX_ITEMS)
        return error_at(reader->err, list->location, "more than %d items in one sketch", MAX_ITEMS);

    group->kind = ITEM_GROUP;
    group->items = ARENA_NEW(reader->scratch, struct sketch_item, list->item_count);
    group->item_count = list->item_count;
    for (size_t i = 0; i < list->item_count; i++)
        group->items[i] = (struct sketch_item){ .count = 1,
                                                .first_lane = group->first_lane,
                                                .lane_count = group->lane_count };
    return true;
}

static bool read_group(struct sketch_reader *reader, const struct yaml_node *list, int repeat_depth,
                       struct sketch_item *group)
{
    if (!init_group(reader, list, group))
        return false;
    for (size_t i = 0; i < list->item_count; i++)
        if (!read_item(reader, &list->items[i], repeat_depth, &group->items[i]))
            return false;
    return true;
}

static bool read_count(const struct item_context *context, struct sketch_item *item)
{
    const struct param count =
        PARAM_KEYED(context->value->key, struct sketch_item, count, 1, UINT32_MAX, "how many");

    return param_read(&count, context->value, item, context->reader->err);
}

static bool read_arithmetic(const struct item_context *context, struct sketch_item *item)
{
    item->kind = ITEM_ARITHMETIC;
    item->chain_count = context->options.chain_count;
    return read_count(context, item);
}

static bool read_stride(const struct yaml_node *node, struct sketch_item *item, struct error *err)
{
    if (!sketch_read_bytes(node, 0, SKETCH_MAX_STRIDE_BYTES, &item->stride_bytes, err))
        return false;
    return item->stride_bytes % item->bytes_per_lane == 0 ||
           error_at(err, node->location,
                    "stride is %" PRId64 " bytes; expected a multiple of the %" PRId64
                    " that each lane accesses (strides count bytes, not elements)",
                    item->stride_bytes, item->bytes_per_lane);
}

static bool read_memory(const struct item_context *context, struct sketch_item *item)
{
    const struct item_options *options = &context->options;
    struct error *err = context->reader->err;

    if (!sketch_read_bytes(context->value, 0, SKETCH_MAX_BYTES, &item->bytes_per_lane, err))
        return false;
    if (__builtin_popcountll(item->bytes_per_lane) != 1 ||
        item->bytes_per_lane > TRACE_MAX_LANE_BYTES)
        return error_at(
            err, context->value->location,
            "%s is %.80s; expected 1, 2, 4, 8, 16 or 32 bytes per thread (for more, use "
            "several items or a repeat)",
            context->value->key, context->value->text);
    item->stride_bytes = item->bytes_per_lane;
    if (options->stride && !read_stride(options->stride, item, err))
        return false;

    item->kind = ITEM_MEMORY;
    item->op = options->returns_value ? OP_ATOMIC : item->op;
    item->is_dependent = options->is_dependent;
    item->array_number = sketch_get_array_number(context->reader, options->array_name);
    item->footprint_bytes = options->address_count * MAX(item->stride_bytes, item->bytes_per_lane);
    return !options->footprint || sketch_read_bytes(options->footprint, item->bytes_per_lane,
                                                    SKETCH_MAX_BYTES, &item->footprint_bytes, err);
}

static bool read_barrier(const struct item_context *context, struct sketch_item *item)
{
    const struct yaml_node *value = context->value;

    item->kind = ITEM_BARRIER;
    if (!value->text ||
        (*value->text && strcmp(value->text, "1") && strcasecmp(value->text, "true")))
        return error_at(context->reader->err, value->location,
                        "barrier takes no value; write `- barrier`");
    return item->lane_count == WARP_LANES ||
           error_at(context->reader->err, value->location,
                    "only some lanes would reach this barrier; move it out of the branch");
}

static bool read_repeat(const struct item_context *context, struct sketch_item *item)
{
    struct error *err = context->reader->err;

    if (!read_count(context, item))
        return false;
    if (!context->options.body)
        return error_at(err, context->value->key_location,
                        "repeat has no body; put `body:` on the next line, level with `repeat`");
    if (context->repeat_depth == MAX_REPEAT_DEPTH)
        return error_at(err, context->value->key_location, "repeats nest more than %d deep",
                        MAX_REPEAT_DEPTH);
    return read_group(context->reader, context->options.body, context->repeat_depth + 1, item);
}

/* Sides without a `lanes` key divide the remaining lanes; earlier sides take the remainder. */
static bool assign_lanes(const struct item_options *sides, struct sketch_item *branch,
                         struct text_location location, struct error *err)
{
    int unassigned_side_count = 0, remaining_lane_count = branch->lane_count,
        first = branch->first_lane;

    for (size_t i = 0; i < branch->item_count; i++) {
        unassigned_side_count += !sides[i].lane_count;
        remaining_lane_count -= (int)sides[i].lane_count;
    }
    if (remaining_lane_count < unassigned_side_count)
        return error_at(err, location, "the sides need %d lanes; only %d reach this branch",
                        branch->lane_count - remaining_lane_count + unassigned_side_count,
                        branch->lane_count);
    for (size_t i = 0; i < branch->item_count; i++) {
        struct sketch_item *side = &branch->items[i];

        side->first_lane = first;
        side->lane_count = (int)sides[i].lane_count;
        if (!side->lane_count && unassigned_side_count) {
            side->lane_count = (int)divide_round_up(remaining_lane_count, unassigned_side_count--);
            remaining_lane_count -= side->lane_count;
        }
        first += side->lane_count;
    }
    return true;
}

static bool read_branch(const struct item_context *context, struct sketch_item *item)
{
    struct sketch_reader *reader = context->reader;
    const struct yaml_node *list = context->value;

    if (!init_group(reader, list, item))
        return false;

    struct item_options *sides = ARENA_NEW(reader->scratch, struct item_options, list->item_count);
    for (size_t i = 0; i < list->item_count; i++)
        if (!schema_read(side_options, &list->items[i], &sides[i], reader->err) ||
            !schema_require(&list->items[i], "body", reader->err))
            return false;
    if (!assign_lanes(sides, item, list->key_location, reader->err))
        return false;
    for (size_t i = 0; i < list->item_count; i++)
        if (!read_group(reader, sides[i].body, context->repeat_depth, &item->items[i]))
            return false;
    return true;
}

bool sketch_read_body(struct sketch_reader *reader, const struct yaml_node *list,
                      struct sketch_item *body)
{
    *body = (struct sketch_item){ .count = 1, .lane_count = WARP_LANES };
    return read_group(reader, list, 0, body);
}
