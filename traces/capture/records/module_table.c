#include "traces/capture/records/module_table.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/os/parallel.h"
#include "base/os/process.h"
#include "base/text.h"

static constexpr size_t MAX_MODULE_BYTES = (size_t)2 << 30;

struct saved_module {
    uint64_t hash;
    const char *path, *listing_path;
    struct cubin cubin;
    VEC(size_t) launched_symbol_indices; /* symbol indices */
    const char *symbol_index_list;       /* launched_symbol_indices, separated by commas */
    bool has_disassembly_failed;
    struct error err;
};

struct saved_module_set {
    VEC(struct saved_module *) modules;
    const char *nvdisasm_path;
};

static int is_cubin(const struct dirent *entry)
{
    return text_ends_with(entry->d_name, ".cubin");
}

static bool add_module(struct arena *arena, const char *directory, const char *file_name,
                       const struct hash_map *launched_names, struct saved_module_set *module_set,
                       struct error *err)
{
    struct saved_module *module = ARENA_NEW(arena, struct saved_module, 1);
    struct byte_span image;

    module->hash = strtoull(file_name, nullptr, 16);
    module->path = arena_printf(arena, "%s/%s", directory, file_name);
    module->listing_path =
        arena_printf(arena, "%s/%s.sass", directory, file_get_stem(arena, file_name));
    image.data = file_read(arena, module->path, MAX_MODULE_BYTES, &image.size, err);
    if (!image.data)
        return false;
    module->cubin = cubin_parse(arena, image);
    for (size_t i = 0; i < module->cubin.symbols.count; i++) {
        const struct cubin_symbol *symbol = &module->cubin.symbols.items[i];

        if (!symbol->is_function ||
            !hash_map_get(launched_names, compute_kernel_id(0, symbol->name)))
            continue;
        module->symbol_index_list =
            module->symbol_index_list ? arena_printf(arena, "%s,%zu", module->symbol_index_list, i)
                                      : arena_printf(arena, "%zu", i);
        VEC_PUSH(arena, &module->launched_symbol_indices, i);
    }
    if (module->launched_symbol_indices.count)
        VEC_PUSH(arena, &module_set->modules, module);
    else if (module_set->nvdisasm_path)
        unlink(module->path);
    return true;
}

/* nvdisasm prints many harmless warnings, so its stderr is reported only on failure. */
static void append_disassembler_errors(struct arena *arena, const char *path, struct error *err)
{
    enum { MAX_READ_BYTES = 1 << 20, MAX_MESSAGE_BYTES = 400 };
    const char *text = file_read_tail(arena, path, MAX_READ_BYTES, MAX_MESSAGE_BYTES);

    if (*text)
        error_set(err, "%s: %s", arena_strdup(arena, err->message), text);
}

static void disassemble_module(void *context, size_t index, [[maybe_unused]] int worker)
{
    const struct saved_module_set *module_set = context;
    struct saved_module *module = module_set->modules.items[index];
    const char *const command[] = { module_set->nvdisasm_path, "-c",         "-hex", "-g", "-fun",
                                    module->symbol_index_list, module->path, nullptr };

    struct arena *arena = arena_new();
    const struct process_options process = { .command = command,
                                             .stdout_path = module->listing_path,
                                             .stderr_path = arena_printf(arena, "%s.errors",
                                                                         module->listing_path) };

    module->has_disassembly_failed = !process_run(&process, &module->err);
    if (module->has_disassembly_failed)
        append_disassembler_errors(arena, process.stderr_path, &module->err);
    unlink(process.stderr_path);
    arena_free(arena);
}

/* A kept listing may have been truncated since the capture. */
static bool check_listing_complete(struct arena *arena, const struct saved_module *module,
                                   const struct device_function *function, struct error *err)
{
    const size_t instruction_count =
        cubin_get_code(arena, &module->cubin, function->name).size / SASS_INSTRUCTION_BYTES;

    return function->sass->instruction_count >= instruction_count ||
           error_set(err, "%s is incomplete: it has %u of the %zu instructions of %s",
                     module->listing_path, function->sass->instruction_count, instruction_count,
                     function->name);
}

static bool decode_module(struct arena *arena, const struct saved_module *module,
                          bool is_new_listing, struct module_table *table, struct error *err)
{
    struct arena *scratch = arena_new();
    size_t bytes;
    const char *listing = file_read(scratch, module->listing_path, MAX_MODULE_BYTES, &bytes, err);
    bool ok = listing != nullptr;

    for (size_t i = 0; ok && i < module->launched_symbol_indices.count; i++) {
        const size_t symbol = module->launched_symbol_indices.items[i];
        const char *name = module->cubin.symbols.items[symbol].name;
        uint64_t *name_list_head =
            hash_map_get_or_insert(arena, &table->indices_by_name, compute_kernel_id(0, name));
        const struct device_function function = {
            .id = compute_kernel_id(module->hash, name),
            .cubin_hash = module->hash,
            .name = name,
            .cubin = &module->cubin,
            .sass = sass_decode(arena, listing, name, module->listing_path, err),
            .register_count = cubin_get_register_count(&module->cubin, symbol),
            .uses_device_launch = cubin_function_uses_device_launch(&module->cubin, symbol),
            .next_same_name_number = *name_list_head,
        };

        ok = function.sass &&
             (is_new_listing || check_listing_complete(scratch, module, &function, err));
        VEC_PUSH(arena, &table->functions, function);
        *hash_map_get_or_insert(arena, &table->indices_by_id, function.id) = table->functions.count;
        *name_list_head = table->functions.count;
    }
    arena_free(scratch);
    return ok;
}

bool module_table_load(struct arena *arena, const char *directory, const struct timed_run *run,
                       const char *nvdisasm, struct module_table *table, struct error *err)
{
    struct saved_module_set module_set = { .nvdisasm_path = nvdisasm };
    struct hash_map launched_names = {};
    struct dirent **entries;
    const int entry_count = scandir(directory, &entries, is_cubin, alphasort);
    bool ok = true;

    if (entry_count < 0)
        return error_set(err, "%s: %s", directory, strerror(errno));
    VEC_FOR_EACH (group, &run->groups)
        *hash_map_get_or_insert(arena, &launched_names,
                                compute_kernel_id(0, group->first_launch->name)) = 1;
    for (int i = 0; i < entry_count; i++) {
        ok = ok &&
             add_module(arena, directory, entries[i]->d_name, &launched_names, &module_set, err);
        free(entries[i]);
    }
    free(entries);
    if (ok && nvdisasm)
        parallel_for(module_set.modules.count, parallel_count_workers(0, module_set.modules.count),
                     disassemble_module, &module_set);

    *table = (struct module_table){};
    for (size_t i = 0; ok && i < module_set.modules.count; i++) {
        const struct saved_module *module = module_set.modules.items[i];

        ok = module->has_disassembly_failed
                 ? error_set(
                       err, "cannot disassemble %s: %s",
                       module->cubin.symbols.items[module->launched_symbol_indices.items[0]].name,
                       module->err.message)
                 : decode_module(arena, module, nvdisasm != nullptr, table, err);
    }
    return ok;
}

const struct device_function *module_table_find_function(const struct module_table *table,
                                                         uint64_t cubin_hash, const char *name)
{
    const uint64_t index_plus_one =
        hash_map_get(&table->indices_by_id, compute_kernel_id(cubin_hash, name));

    return index_plus_one ? &table->functions.items[index_plus_one - 1] : nullptr;
}

/* The driver raises a launch's register count to a minimum, which is higher for code that makes
 * system calls. The candidates are therefore the functions with the highest register count that
 * does not exceed the launch's. */
bool module_table_is_candidate(const struct module_table *table,
                               const struct device_function *function,
                               const struct timed_work *work)
{
    const uint32_t launch_register_count = work->record.register_count;

    for (size_t index_plus_one =
             hash_map_get(&table->indices_by_name, compute_kernel_id(0, work->name));
         index_plus_one;
         index_plus_one = table->functions.items[index_plus_one - 1].next_same_name_number) {
        const uint32_t register_count = table->functions.items[index_plus_one - 1].register_count;

        if (register_count <= launch_register_count &&
            (register_count > function->register_count ||
             function->register_count > launch_register_count))
            return false;
    }
    return true;
}

static const struct device_function *find_candidate_in_list(const struct module_table *table,
                                                            size_t index_plus_one,
                                                            const struct timed_work *work)
{
    while (index_plus_one &&
           !module_table_is_candidate(table, &table->functions.items[index_plus_one - 1], work))
        index_plus_one = table->functions.items[index_plus_one - 1].next_same_name_number;
    return index_plus_one ? &table->functions.items[index_plus_one - 1] : nullptr;
}

const struct device_function *module_table_find_candidate(const struct module_table *table,
                                                          const struct timed_work *work)
{
    return find_candidate_in_list(
        table, hash_map_get(&table->indices_by_name, compute_kernel_id(0, work->name)), work);
}

const struct device_function *
module_table_find_next_candidate(const struct module_table *table,
                                 const struct device_function *function,
                                 const struct timed_work *work)
{
    return find_candidate_in_list(table, function->next_same_name_number, work);
}
