/* A minimal ELF reader for cubins: symbols, code sections, constant banks and register counts. */
#ifndef TRACES_CAPTURE_RECORDS_CUBIN_H
#define TRACES_CAPTURE_RECORDS_CUBIN_H

#include "traces/capture/records/record_file.h"

struct cubin_symbol {
    const char *name;
    const char *section_name;
    bool is_function;
    uint32_t offset, bytes; /* of a variable */
};

struct cubin_section {
    const char *name;
    struct byte_span contents;
};

struct cubin {
    VEC(struct cubin_symbol) symbols; /* by their index in the file */
    VEC(struct cubin_section) sections;
};

/* A file that is not ELF, or a corrupt part of one, yields no symbols and no sections. */
struct cubin cubin_parse(struct arena *arena, struct byte_span file);

/* Returns an empty span if there is no such section. */
struct byte_span cubin_find_section(const struct cubin *cubin, const char *name);

/* The name of the function whose code `section` holds, or NULL. */
const char *cubin_get_function_name(const struct cubin_section *section);

struct byte_span cubin_get_code(struct arena *arena, const struct cubin *cubin,
                                const char *function);

/* Registers per thread of the function at symbol_index; 0 if the module does not specify them. */
uint32_t cubin_get_register_count(const struct cubin *cubin, size_t symbol_index);

/* Whether the module refers to a function that launches work from the device. */
bool cubin_uses_device_launch(const struct cubin *cubin);

/* Whether the function or one of its callees launches a kernel or a graph from the device. */
bool cubin_function_uses_device_launch(const struct cubin *cubin, size_t symbol_index);

#endif
