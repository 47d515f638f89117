/* Abbreviates one C++ kernel name to a given display width. */
#ifndef OUTPUT_KERNEL_NAME_H
#define OUTPUT_KERNEL_NAME_H

#include "base/symbols/cpp_name.h"

/* Splits a C++ kernel name into parts, each escaped by text_make_printable(). */
struct kernel_name_parts kernel_name_parse(struct arena *arena, const char *name);

/* Returns the first of qualified_name, unqualified_name and base_name<operation_name> that fits in
 * `width` columns. If none fits, truncates operation_name, or base_name first if
 * `is_base_name_shared` (another kernel has the same base_name). */
const char *kernel_name_shorten(struct arena *arena, const struct kernel_name_parts *name,
                                bool is_base_name_shared, size_t width);

#endif
