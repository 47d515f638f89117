/* Locates warpstep's data files, relative to the program or library that contains this code.
 *
 * The data directory holds configs/ and traces/examples/. It is $WARPSTEP_HOME if that is set.
 * Otherwise it is the first of these that contains configs/architectures: the installed directory
 * (../share/warpstep by default), .., and the source directory unless the build is redistributable.
 */
#ifndef BASE_OS_DATA_DIRECTORY_H
#define BASE_OS_DATA_DIRECTORY_H

#include "base/os/file_system.h"

/* Resolves `relative_path`, such as "configs", in the data directory. The result need not exist. */
const char *data_get_path(struct arena *arena, const char *relative_path, struct error *err);

/* As data_get_path(), ignoring $WARPSTEP_HOME. */
const char *data_get_installed_path(struct arena *arena, const char *relative_path,
                                    struct error *err);

/* Returns the real path of the capture library or helper program `name`: next to this code, as in a
 * build directory, or installed in lib/warpstep. NULL if it is in neither. */
const char *data_find_component(struct arena *arena, const char *name, struct error *err);

/* Appends to `names` the files in `relative_path` that end in `suffix`, without the suffix, and
 * sorts `names` with embedded numbers in numeric order. A missing directory has no files. */
bool data_list_files(struct arena *arena, const char *relative_path, const char *suffix,
                     name_list *names, struct error *err);

#endif
