/* A sketch's sizes and times, with their ranges. */
#include <math.h>

#include "base/text.h"
#include "base/units.h"
#include "traces/sketch/stages.h"

#define MAX_TIME_NS 1e14

enum { BYTES_PER_KB = 1000 };

static const char *get_display_text(const struct yaml_node *node)
{
    return *node->text ? node->text : "empty";
}

bool sketch_read_bytes(const struct yaml_node *node, double min, double max, int64_t *bytes,
                       struct error *err)
{
    double value;

    if (!yaml_expect(node, YAML_SCALAR, node->key, err))
        return false;
    if (!units_parse_bytes(node->text, &value))
        return error_at(err, node->location,
                        "%s is %.80s; expected bytes, such as 4, 48 KiB or 1.5 GB", node->key,
                        get_display_text(node));
    /* With a larger unit, as in 1.125 KiB, a fraction is meaningful. */
    if (value < BYTES_PER_KB && !text_check_count_unambiguous(node->key, node->text, err))
        return error_prefix_location(err, node->location);
    if (value < min || value > max || value != floor(value))
        return error_at(err, node->location, "%s is %.80s; expected %.0f to %.0f whole bytes",
                        node->key, node->text, min, max);
    *bytes = (int64_t)value;
    return true;
}

bool sketch_read_time(const struct yaml_node *node, int64_t *ns, struct error *err)
{
    double value;

    if (!yaml_expect(node, YAML_SCALAR, node->key, err))
        return false;
    if (!units_parse_ns(node->text, &value) || value < 0 || value > MAX_TIME_NS)
        return error_at(err, node->location,
                        "%s is %.80s; expected a time from 0 to %.0f s with its unit (ns, us, ms "
                        "or s), such as 2 ms",
                        node->key, get_display_text(node), MAX_TIME_NS / 1e9);
    *ns = llround(value);
    return true;
}
