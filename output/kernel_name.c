#include "output/kernel_name.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"
#include "output/text.h"

/* In columns, including the ellipsis. A shorter fragment does not identify a name. */
enum { MIN_TRUNCATED_WIDTH = 12 };

struct kernel_name_parts kernel_name_parse(struct arena *arena, const char *name)
{
    return cpp_name_split(arena, text_make_printable(arena, name));
}

const char *kernel_name_shorten(struct arena *arena, const struct kernel_name_parts *name,
                                bool is_base_name_shared, size_t width)
{
    if (text_measure_width(name->qualified_name) <= width)
        return name->qualified_name;
    if (text_measure_width(name->unqualified_name) <= width || !*name->base_name)
        return text_truncate(arena, name->unqualified_name, width);

    const size_t available_width = width - MIN(width, strlen("<>"));
    const size_t operation_width = text_measure_width(name->operation_name);
    const size_t max_base_width =
        MAX(available_width - MIN(available_width, operation_width), (size_t)MIN_TRUNCATED_WIDTH);
    const char *base_name = name->base_name;

    if (text_measure_width(base_name) + operation_width > available_width &&
        text_ends_with(base_name, "_kernel"))
        base_name =
            arena_printf(arena, "%.*s", (int)(strlen(base_name) - strlen("_kernel")), base_name);

    const char *short_base_name =
        is_base_name_shared ? text_truncate(arena, base_name, max_base_width) : base_name;
    if (operation_width == 0 ||
        text_measure_width(short_base_name) + MIN(operation_width, (size_t)MIN_TRUNCATED_WIDTH) >
            available_width)
        return text_truncate(arena, name->base_name, width);
    return arena_printf(arena, "%s<%s>", short_base_name,
                        text_truncate(arena, name->operation_name,
                                      available_width - text_measure_width(short_base_name)));
}
