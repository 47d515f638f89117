#include "traces/capture/postprocess/capture_warnings.h"

#include <string.h>

#include "base/symbols/cpp_name.h"
#include "base/symbols/demangle.h"

enum { MAX_LISTED_KERNELS = 20, MAX_NAME_BYTES = 60 };

void capture_warnings_add(struct capture_warnings *warnings, enum capture_warning_kind kind,
                          const char *kernel_name)
{
    if (++*hash_map_get_or_insert(warnings->arena, &warnings->launch_counts,
                                  compute_kernel_id(kind, kernel_name)) == 1)
        VEC_PUSH(warnings->arena, &warnings->kernel_names[kind], kernel_name);
}

static const char *format_short_name(struct arena *arena, const char *symbol)
{
    const struct kernel_name_parts name = cpp_name_split(arena, demangle_symbol(arena, symbol));
    const char *text = strlen(name.unqualified_name) <= MAX_NAME_BYTES || !*name.operation_name
                           ? name.unqualified_name
                           : arena_printf(arena, "%s<%s>", name.base_name, name.operation_name);

    return arena_printf(arena, "%.*s%s", MAX_NAME_BYTES, text,
                        strlen(text) > MAX_NAME_BYTES ? "..." : "");
}

static const char *format_kernel_list(const struct capture_warnings *warnings,
                                      enum capture_warning_kind kind)
{
    const size_t kernel_count = warnings->kernel_names[kind].count;
    const char *list = "";

    for (size_t i = 0; i < kernel_count && i < MAX_LISTED_KERNELS; i++) {
        const char *kernel_name = warnings->kernel_names[kind].items[i];
        const size_t launch_count =
            hash_map_get(&warnings->launch_counts, compute_kernel_id(kind, kernel_name));

        list = arena_printf(warnings->arena, "%s%s%s (%zu launch%s)", list, i ? ", " : "",
                            format_short_name(warnings->arena, kernel_name), launch_count,
                            launch_count == 1 ? "" : "es");
    }
    return kernel_count > MAX_LISTED_KERNELS
               ? arena_printf(warnings->arena, "%s and %zu more kernels", list,
                              kernel_count - MAX_LISTED_KERNELS)
               : list;
}

void capture_warnings_write_notes(const struct capture_warnings *warnings,
                                  const struct timed_run *timing_run, struct trace *trace)
{
    static const char *const messages[WARNING_KIND_COUNT] = {
        [WARNING_NO_PATHS] = "timed but not simulated, since no later run of the program launched "
                             "them; fix its random seed, or cache its autotuner's results",
        [WARNING_NOT_PATCHED] =
            "timed but not simulated, since the Compute Sanitizer could not patch them",
        [WARNING_DEVICE_LAUNCH] =
            "timed with the work that they launch from the device, but not simulated",
        [WARNING_UNTIMED_MMA] = "timed but not simulated, since they use tcgen05.mma",
        [WARNING_MOSTLY_EXTERNAL] =
            "timed but not simulated, since most of their work is in separately compiled "
            "functions; build without -rdc, or with -dlto",
        [WARNING_SUBSTITUTED_PATHS] =
            "given the paths of another launch of the same shape, since the "
            "program's runs differed",
        [WARNING_LOG_MISMATCH] = "some paths are approximate, where the log did not fit the code",
        [WARNING_EXTERNAL_CALLS] =
            "the instructions of separately compiled functions that they call are left out",
        [WARNING_UNRESOLVED_MBARRIERS] =
            "some waits at mbarriers or bulk copies could not be resolved, and are omitted",
    };

    trace->notes = ARENA_NEW(trace->arena, const char *, WARNING_KIND_COUNT + 3);
    for (enum capture_warning_kind kind = 0; kind < WARNING_KIND_COUNT; kind++)
        if (warnings->kernel_names[kind].count)
            trace->notes[trace->note_count++] = arena_printf(trace->arena, "%s: %s", messages[kind],
                                                             format_kernel_list(warnings, kind));
    if (warnings->unknown_address_bytes > 0)
        trace->notes[trace->note_count++] =
            arena_printf(trace->arena,
                         "%.3g%% of the bytes to and from global memory are in bulk copies whose "
                         "tensors are not known, and are taken to hit in L2",
                         100 * warnings->unknown_address_bytes /
                             (warnings->known_address_bytes + warnings->unknown_address_bytes));
    if (timing_run->other_device_launch_count)
        trace->notes[trace->note_count++] = arena_printf(
            trace->arena,
            "left out, since they ran on another card: %zu launches; --device captures those",
            timing_run->other_device_launch_count);
    if (timing_run->other_partition_launch_count)
        trace->notes[trace->note_count++] =
            arena_printf(trace->arena,
                         "left out, since they ran on another number of SMs: %zu launches; --range "
                         "or --kernel captures those",
                         timing_run->other_partition_launch_count);
}
