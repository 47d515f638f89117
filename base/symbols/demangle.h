/* Demangling of Itanium C++ ABI symbols. */
#ifndef BASE_SYMBOLS_DEMANGLE_H
#define BASE_SYMBOLS_DEMANGLE_H

struct arena;

bool is_mangled(const char *name);

/* Returns the demangled `symbol`, or a copy if it cannot be demangled. */
const char *demangle_symbol(struct arena *arena, const char *symbol);

#endif
