/* Splits a demangled C++ kernel name into the parts that output displays. */
#ifndef BASE_SYMBOLS_CPP_NAME_H
#define BASE_SYMBOLS_CPP_NAME_H

#include "base/arena.h"

/* Any part may be empty. */
struct kernel_name_parts {
    const char *qualified_name;   /* without return type or parameters */
    const char *unqualified_name; /* also without namespaces */
    const char *base_name;        /* also without template arguments */
    /* The operation that a generic kernel was instantiated for: the innermost template or function
     * among its template arguments, or else the first class. */
    const char *operation_name;
};

struct kernel_name_parts cpp_name_split(struct arena *arena, const char *name);

#endif
