#include "base/yaml.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "base/os/file.h"

enum { TEXT_BYTES_PER_NODE = 16 };

/* A node and its size with all aliases expanded. */
struct yaml_subtree {
    struct yaml_node node;
    size_t node_count;
    int level_count;
};

struct yaml_reader {
    struct arena *arena;
    struct error *err;
    const char *file;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t node_count;
    VEC(struct yaml_subtree) anchored_subtrees;
    struct hash_map index_by_anchor; /* values are index + 1 into anchored_subtrees */
};

static struct text_location get_location(const struct yaml_reader *reader, yaml_mark_t mark)
{
    return (struct text_location){ reader->file, (int)mark.line + 1, (int)mark.column + 1 };
}

static bool read_next_event(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (parser->error == YAML_READER_ERROR)
        return error_set(reader->err, "%s: not UTF-8 or UTF-16 text: %s at byte %zu", reader->file,
                         parser->problem, parser->problem_offset);

    const struct text_location location = get_location(reader, parser->problem_mark);
    /* libyaml reports the violated grammar rule, not the typo that violated it. */
    const char *hint = parser->error == YAML_SCANNER_ERROR
                           ? "; check quotes and indentation, and for tabs or no-break spaces"
                           : "";
    if (parser->context)
        return error_at(reader->err, location, "bad YAML: %s (%s on line %zu)%s", parser->problem,
                        parser->context, parser->context_mark.line + 1, hint);
    return error_at(reader->err, location, "bad YAML: %s%s",
                    parser->problem ? parser->problem : "out of memory", hint);
}

/* Returns 0 if and only if `name` is NULL. */
static uint64_t hash_anchor(const yaml_char_t *name)
{
    return name ? hash_bytes(0, name, strlen((const char *)name)) | 1 : 0;
}

static uint64_t hash_key(const char *key)
{
    uint64_t hash = 0;

    for (; *key; key++)
        hash = hash_add(hash, (uint64_t)tolower((unsigned char)*key));
    return hash;
}

static bool read_subtree(struct yaml_reader *reader, int depth, struct yaml_subtree *tree);

static bool read_key(struct yaml_reader *reader, int depth, struct hash_map *key_lines,
                     struct yaml_subtree *key)
{
    if (!read_subtree(reader, depth, key) ||
        !yaml_expect(&key->node, YAML_SCALAR, "a key", reader->err))
        return false;

    uint64_t *line = hash_map_get_or_insert(reader->arena, key_lines, hash_key(key->node.text));
    if (*line)
        return error_at(reader->err, key->node.location,
                        "%.80s is repeated; it was given on line %d", key->node.text, (int)*line);
    *line = (uint64_t)key->node.location.line_number;
    return read_next_event(reader);
}

static bool read_items(struct yaml_reader *reader, int depth, struct yaml_subtree *tree)
{
    VEC(struct yaml_node) items = {};
    struct hash_map key_lines = {};

    while (read_next_event(reader)) {
        struct yaml_subtree key = {};
        struct yaml_subtree item;

        if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            reader->event.type == YAML_MAPPING_END_EVENT) {
            tree->node.items = items.items;
            tree->node.item_count = items.count;
            return true;
        }
        if (tree->node.kind == YAML_MAPPING && !read_key(reader, depth + 1, &key_lines, &key))
            return false;
        if (!read_subtree(reader, depth + 1, &item))
            return false;
        item.node.key = key.node.text;
        item.node.key_location = key.node.location;
        VEC_PUSH(reader->arena, &items, item.node);
        tree->node_count += key.node_count + item.node_count;
        tree->level_count = MAX(tree->level_count, item.level_count + 1);
    }
    return false;
}

static bool read_scalar(struct yaml_reader *reader, struct yaml_subtree *tree)
{
    const char *text = (const char *)reader->event.data.scalar.value;

    if (strlen(text) != reader->event.data.scalar.length)
        return error_at(reader->err, tree->node.location, "text must not hold a NUL character");
    tree->node.text = arena_strdup(reader->arena, text);
    /* Each alias of a long scalar is read again in full, so its length counts towards the node
     * limit. */
    tree->node_count += reader->event.data.scalar.length / TEXT_BYTES_PER_NODE;
    return true;
}

static bool read_alias(struct yaml_reader *reader, struct yaml_subtree *tree)
{
    const yaml_char_t *name = reader->event.data.alias.anchor;
    const uint64_t anchor_number = hash_map_get(&reader->index_by_anchor, hash_anchor(name));
    const struct text_location location = tree->node.location;

    if (!anchor_number)
        return error_at(reader->err, location, "*%.80s names no anchor that ends before it", name);
    *tree = reader->anchored_subtrees.items[anchor_number - 1];
    tree->node.location = location;
    return true;
}

static bool check_size_limits(struct yaml_reader *reader, int depth,
                              const struct yaml_subtree *tree)
{
    reader->node_count += tree->node_count;
    if (depth + tree->level_count > YAML_MAX_DEPTH)
        return error_at(reader->err, tree->node.location, "nested more than %d levels deep",
                        YAML_MAX_DEPTH);
    if (reader->node_count > YAML_MAX_NODES)
        return error_at(reader->err, tree->node.location,
                        "more than %d keys and values, counting each alias as a copy",
                        YAML_MAX_NODES);
    return true;
}

/* Starts on the node's first event and stops on its last. */
static bool read_subtree(struct yaml_reader *reader, int depth, struct yaml_subtree *tree)
{
    const yaml_event_t *event = &reader->event;
    uint64_t anchor;

    *tree = (struct yaml_subtree){ .node.location = get_location(reader, event->start_mark),
                                   .node_count = 1,
                                   .level_count = 1 };
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return read_alias(reader, tree) && check_size_limits(reader, depth, tree);
    case YAML_SEQUENCE_START_EVENT:
        tree->node.kind = YAML_SEQUENCE;
        anchor = hash_anchor(event->data.sequence_start.anchor);
        break;
    case YAML_MAPPING_START_EVENT:
        tree->node.kind = YAML_MAPPING;
        anchor = hash_anchor(event->data.mapping_start.anchor);
        break;
    default:
        anchor = hash_anchor(event->data.scalar.anchor);
    }
    if (!check_size_limits(reader, depth, tree))
        return false;
    if (!(tree->node.kind == YAML_SCALAR ? read_scalar(reader, tree)
                                         : read_items(reader, depth, tree)))
        return false;
    if (anchor) {
        VEC_PUSH(reader->arena, &reader->anchored_subtrees, *tree);
        *hash_map_get_or_insert(reader->arena, &reader->index_by_anchor, anchor) =
            reader->anchored_subtrees.count;
    }
    return true;
}

static bool is_empty(const struct yaml_node *node)
{
    return node->text && !*node->text;
}

static const struct yaml_node *read_documents(struct yaml_reader *reader)
{
    VEC(struct yaml_node) documents = {};

    while (read_next_event(reader)) {
        struct yaml_subtree document;

        if (reader->event.type == YAML_STREAM_END_EVENT) {
            const struct yaml_node sequence = { .kind = YAML_SEQUENCE,
                                                .location.file = reader->file,
                                                .items = documents.items,
                                                .item_count = documents.count };

            return arena_copy(reader->arena, &sequence, 1, sizeof sequence);
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (!read_next_event(reader) || !read_subtree(reader, 0, &document))
            return nullptr;
        if (!is_empty(&document.node))
            VEC_PUSH(reader->arena, &documents, document.node);
    }
    return nullptr;
}

const struct yaml_node *yaml_parse(struct arena *arena, const char *name, const char *bytes,
                                   size_t count, struct error *err)
{
    struct yaml_reader reader = { .arena = arena, .err = err, .file = arena_strdup(arena, name) };
    if (!yaml_parser_initialize(&reader.parser)) {
        error_set(err, "%s: out of memory", name);
        return nullptr;
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, count);

    const struct yaml_node *documents = read_documents(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return documents;
}

const struct yaml_node *yaml_load(struct arena *arena, const char *path, struct error *err)
{
    size_t count;
    const char *bytes = file_read(arena, path, YAML_MAX_BYTES, &count, err);

    return bytes ? yaml_parse(arena, path, bytes, count, err) : nullptr;
}

const struct yaml_node *yaml_get(const struct yaml_node *node, const char *key)
{
    for (size_t i = 0; node->kind == YAML_MAPPING && i < node->item_count; i++)
        if (strcasecmp(node->items[i].key, key) == 0)
            return &node->items[i];
    return nullptr;
}

bool yaml_expect(const struct yaml_node *node, enum yaml_kind kind, const char *node_name,
                 struct error *err)
{
    static const char *const names[] = { [YAML_SCALAR] = "a single value",
                                         [YAML_SEQUENCE] = "a list",
                                         [YAML_MAPPING] = "a set of `key: value` pairs" };

    if (node->kind == kind)
        return true;
    if (is_empty(node))
        return error_at(err, node->location, "%s is empty; expected %s", node_name, names[kind]);
    return error_at(err, node->location, "%s is %s; expected %s", node_name, names[node->kind],
                    names[kind]);
}
