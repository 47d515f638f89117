/* Queries about paths and directories. All of them follow symbolic links. */
#ifndef BASE_OS_FILE_SYSTEM_H
#define BASE_OS_FILE_SYSTEM_H

#include "base/arena.h"

enum file_type {
    FILE_TYPE_MISSING,
    FILE_TYPE_INACCESSIBLE, /* the query failed for another reason, such as permissions */
    FILE_TYPE_REGULAR,
    FILE_TYPE_DIRECTORY,
    FILE_TYPE_SPECIAL, /* a pipe, a socket or a device */
};

enum file_type file_get_type(const char *path);

/* True for a directory too. */
bool file_exists(const char *path);

/* Fails with "cannot read PATH: REASON" if this process may not read `path`. */
bool file_check_readable(const char *path, struct error *err);

/* Returns the absolute path without links, "." or "..", or NULL if `path` cannot be resolved. */
char *file_resolve_path(struct arena *arena, const char *path);

typedef VEC(const char *) name_list;

/* Appends the entries of the directory `path` to `names` in no particular order, omitting names
 * that start with a dot. A missing directory has no entries. */
bool directory_list_entries(struct arena *arena, const char *path, name_list *names,
                            struct error *err);

#endif
