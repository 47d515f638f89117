/* Parses YAML with libyaml into a tree whose nodes record their source locations. All scalars
 * remain text: base/schema.h converts them. */
#ifndef BASE_YAML_H
#define BASE_YAML_H

#include <stddef.h>

#include "base/error.h"

struct arena;

/* An alias counts as a copy of its anchor, so these limits bound the cost of traversing the
 * tree. */
enum { YAML_MAX_BYTES = 16 << 20, YAML_MAX_NODES = 1000000, YAML_MAX_DEPTH = 64 };

enum yaml_kind { YAML_SCALAR, YAML_SEQUENCE, YAML_MAPPING };

struct yaml_node {
    enum yaml_kind kind;
    struct text_location location;
    const char *text; /* of a scalar, "" if empty; NULL for the other kinds */

    /* The items of a sequence or the values of a mapping, in file order. */
    const struct yaml_node *items;
    size_t item_count;

    /* For a value of a mapping; else NULL. No two keys of a mapping differ only in letter case. */
    const char *key;
    struct text_location key_location;
};

/* Returns a sequence of the file's non-empty documents, which may have no items. */
const struct yaml_node *yaml_load(struct arena *arena, const char *path, struct error *err);

/* As yaml_load(), for bytes in memory. `name` is the file name in locations. */
const struct yaml_node *yaml_parse(struct arena *arena, const char *name, const char *bytes,
                                   size_t count, struct error *err);

/* Returns the value of `key`, ignoring case, or NULL if `node` is not a mapping or lacks `key`. */
const struct yaml_node *yaml_get(const struct yaml_node *node, const char *key);

/* Fails unless `node` is of `kind`. Errors use `node_name`, as in "body is empty; expected a
 * list". */
bool yaml_expect(const struct yaml_node *node, enum yaml_kind kind, const char *node_name,
                 struct error *err);

#endif
