#include "base/os/data_directory.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/text.h"
#include "warpstep_layout.h"

/* configs/ alone is no marker: many projects have one, and the program may be copied into them. */
#define MARKER_PATH "configs/architectures"

static bool is_data_directory(struct arena *arena, const char *directory)
{
    return file_exists(arena_printf(arena, "%s/" MARKER_PATH, directory));
}

/* The binary that contains this code: a program, or libwarpstep loaded by another program. */
struct binary_location {
    const char *directory; /* ends in a slash */
    const char *relative_data_path, *relative_component_path;
};

static struct binary_location find_binary_location(struct arena *arena)
{
    static const char local_symbol = 0;
    struct binary_location location = { "/", WARPSTEP_PROGRAM_TO_DATA, WARPSTEP_PROGRAM_TO_PARTS };
    struct link_map *object = nullptr;
    char path[PATH_MAX] = "";
    Dl_info symbol;

    /* l_name is empty for the main program. A library's l_name may be relative to a working
     * directory that has since changed, whereas RTLD_DI_ORIGIN is absolute. */
    if (dladdr1(&local_symbol, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name &&
        dlinfo(object, RTLD_DI_ORIGIN, path) == 0) {
        const char *file = arena_printf(arena, "%s/%s", path, basename(object->l_name));

        location =
            (struct binary_location){ "/", WARPSTEP_LIBRARY_TO_DATA, WARPSTEP_LIBRARY_TO_PARTS };
        if (realpath(file, path))
            location.directory = file_get_directory(arena, path);
    } else if (readlink("/proc/self/exe", path, sizeof path - 1) > 0) {
        location.directory = file_get_directory(arena, path);
    }
    return location;
}

static const char *find_installed_directory(struct arena *arena, struct error *err)
{
    const struct binary_location location = find_binary_location(arena);
    const char *const candidates[] = {
        arena_printf(arena, "%s%s", location.directory, location.relative_data_path),
        arena_printf(arena, "%s..", location.directory), WARPSTEP_SOURCE_DIRECTORY
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (*candidates[i] && is_data_directory(arena, candidates[i]))
            return candidates[i];
    error_set(err,
              "cannot find warpstep's cards and examples in %s; set WARPSTEP_HOME to the directory "
              "that holds " MARKER_PATH,
              candidates[0]);
    return nullptr;
}

const char *data_find_component(struct arena *arena, const char *name, struct error *err)
{
    const struct binary_location location = find_binary_location(arena);
    const char *const candidates[] = { location.directory,
                                       arena_printf(arena, "%s%s/", location.directory,
                                                    location.relative_component_path) };
    char path[PATH_MAX];

    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (realpath(arena_printf(arena, "%s%s", candidates[i], name), path))
            return arena_strdup(arena, path);
    error_set(err, "%s is not in %s or %s", name, candidates[0], candidates[1]);
    return nullptr;
}

const char *data_get_installed_path(struct arena *arena, const char *relative_path,
                                    struct error *err)
{
    const char *data_directory = find_installed_directory(arena, err);

    return data_directory ? arena_printf(arena, "%s/%s", data_directory, relative_path) : nullptr;
}

const char *data_get_path(struct arena *arena, const char *relative_path, struct error *err)
{
    const char *override = getenv("WARPSTEP_HOME");

    if (!override || !*override)
        return data_get_installed_path(arena, relative_path, err);
    if (is_data_directory(arena, override))
        return arena_printf(arena, "%s/%s", override, relative_path);
    error_set(err, "WARPSTEP_HOME is %s, which holds no " MARKER_PATH, override);
    return nullptr;
}

static int compare_by_version_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool data_list_files(struct arena *arena, const char *relative_path, const char *suffix,
                     name_list *names, struct error *err)
{
    const char *path = data_get_path(arena, relative_path, err);
    name_list entries = {};

    if (!path || !directory_list_entries(arena, path, &entries, err))
        return false;
    VEC_FOR_EACH (name, &entries)
        if (text_ends_with(*name, suffix))
            VEC_PUSH(arena, names,
                     arena_printf(arena, "%.*s", (int)(strlen(*name) - strlen(suffix)), *name));
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_by_version_order);
    return true;
}
