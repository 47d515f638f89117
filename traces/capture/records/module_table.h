/* The decoded code of every kernel that a timing run launched, from the modules that the run
 * saved. */
#ifndef TRACES_CAPTURE_RECORDS_MODULE_TABLE_H
#define TRACES_CAPTURE_RECORDS_MODULE_TABLE_H

#include "traces/capture/records/cubin.h"
#include "traces/capture/records/timing_run.h"
#include "traces/sass/sass.h"

/* The section that holds a module's __constant__ variables. */
#define USER_CONSTANTS_SECTION ".nv.constant3"

struct device_function {
    uint64_t id, cubin_hash; /* see compute_kernel_id() */
    const char *name;
    const struct cubin *cubin;
    const struct sass_function *sass;
    uint32_t register_count;      /* 0 if the module does not specify it */
    bool uses_device_launch;      /* from the device, which path runs cannot observe */
    size_t next_same_name_number; /* index + 1, or 0 at the end of the list */
};

/* Launches of an opaque function can be timed, but not simulated. */
static inline bool device_function_is_opaque(const struct device_function *function)
{
    return function->uses_device_launch || function->sass->has_untimed_mma;
}

struct module_table {
    VEC(struct device_function) functions;
    struct hash_map indices_by_id;   /* id -> index + 1 */
    struct hash_map indices_by_name; /* name hash -> index + 1; see next_same_name_number */
};

/* If `nvdisasm` is a path, writes the listings and deletes the modules with no launched kernel. If
 * it is NULL, the listings must exist. */
bool module_table_load(struct arena *arena, const char *directory, const struct timed_run *run,
                       const char *nvdisasm, struct module_table *table, struct error *err);

/* Returns NULL if there is no such function. */
const struct device_function *module_table_find_function(const struct module_table *table,
                                                         uint64_t cubin_hash, const char *name);

/* Several modules may have a function with the launch's name, as when an autotuner compiles
 * candidates, and CUPTI does not report which one ran. The register count excludes some of them. */
bool module_table_is_candidate(const struct module_table *table,
                               const struct device_function *function,
                               const struct timed_work *work);

/* Return the first candidate for `work`, and the next candidate after `function`; or NULL. */
const struct device_function *module_table_find_candidate(const struct module_table *table,
                                                          const struct timed_work *work);
const struct device_function *
module_table_find_next_candidate(const struct module_table *table,
                                 const struct device_function *function,
                                 const struct timed_work *work);

#endif
