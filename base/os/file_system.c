#include "base/os/file_system.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum file_type file_get_type(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return errno == ENOENT ? FILE_TYPE_MISSING : FILE_TYPE_INACCESSIBLE;
    if (S_ISREG(status.st_mode))
        return FILE_TYPE_REGULAR;
    return S_ISDIR(status.st_mode) ? FILE_TYPE_DIRECTORY : FILE_TYPE_SPECIAL;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_check_readable(const char *path, struct error *err)
{
    return access(path, R_OK) == 0 || error_set(err, "cannot read %s: %s", path, strerror(errno));
}

char *file_resolve_path(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];

    return realpath(path, resolved) ? arena_strdup(arena, resolved) : nullptr;
}

bool directory_list_entries(struct arena *arena, const char *path, name_list *names,
                            struct error *err)
{
    DIR *directory = opendir(path);

    if (!directory)
        return errno == ENOENT || error_set(err, "%s: cannot read: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (*entry->d_name != '.')
            VEC_PUSH(arena, names, arena_strdup(arena, entry->d_name));
    (void)closedir(directory);
    return true;
}
