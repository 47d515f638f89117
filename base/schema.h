/* Parameter descriptors. A table of them, terminated by {}, drives parsing, range checks, overrides
 * and listings for one struct. Keys and choices are case-insensitive. */
#ifndef BASE_SCHEMA_H
#define BASE_SCHEMA_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/yaml.h"

enum param_type {
    PARAM_INT,    /* int64_t; the range must lie within 2^53 */
    PARAM_DOUBLE, /* double */
    PARAM_BOOL,   /* bool */
    PARAM_TEXT,   /* const char *, borrowed from the input; the range is its length in bytes */
    PARAM_NODE,   /* const struct yaml_node *, for the caller to read */
    PARAM_CHOICE, /* int64_t: an index into `choices` */
};

struct param {
    const char *key, *help;
    size_t offset;
    double min, max;
    const char *const *choices; /* NULL-terminated */
    enum param_type type;
    bool is_optional; /* 0 if a file omits it */
};

// clang-format off
#define PARAM_TYPE_OF(value)                                                                       \
    _Generic(value, int64_t: PARAM_INT, double: PARAM_DOUBLE, bool: PARAM_BOOL,                      \
             const char *: PARAM_TEXT, const struct yaml_node *: PARAM_NODE)

/* The field's C type determines the parameter type. Booleans and nodes ignore the range. */
#define PARAM_KEYED(name, T, field, lo, hi, text)                                                  \
    { .key = (name), .help = (text), .type = PARAM_TYPE_OF(((T *)0)->field),                       \
      .offset = offsetof(T, field), .min = (lo), .max = (hi) }

#define PARAM(T, field, lo, hi, text) PARAM_KEYED(#field, T, field, lo, hi, text)

#define PARAM_KEYED_ONE_OF(name, T, field, names, text)                                            \
    { .key = (name), .help = (text), .type = _Generic(((T *)0)->field, int64_t: PARAM_CHOICE),     \
      .offset = offsetof(T, field), .choices = (names) }

#define PARAM_ONE_OF(T, field, names, text) PARAM_KEYED_ONE_OF(#field, T, field, names, text)
// clang-format on

/* Stores every value of `mapping` in `object`. Fields that `mapping` omits are unchanged. */
bool schema_read(const struct param *params, const struct yaml_node *mapping, void *object,
                 struct error *err);

/* Fails if `mapping` lacks `key`. */
bool schema_require(const struct yaml_node *mapping, const char *key, struct error *err);

/* Stores the value of `node` in `object`. Errors give the node's location. */
bool param_read(const struct param *param, const struct yaml_node *node, void *object,
                struct error *err);

/* Errors of the next three functions have no location: add one with error_prefix_location(). */

/* For an unknown `key`, the error suggests the most similar keys. */
const struct param *param_find(const struct param *params, const char *key, struct error *err);

/* As param_find(), but searches from row `start_index` first: faster for keys in the table's order.
 */
const struct param *param_find_from(const struct param *params, size_t start_index, const char *key,
                                    struct error *err);

/* Both leave `object` unchanged on failure. param_store() is for PARAM_INT and PARAM_DOUBLE
 * only. */
bool param_parse(const struct param *param, const char *text, void *object, struct error *err);
bool param_store(const struct param *param, double number, void *object, struct error *err);

/* Formats the value so that param_parse() accepts it. */
void param_format(const struct param *param, const void *object, char *text, size_t size);

#endif
