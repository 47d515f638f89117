#include "validate/measure/connection.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_TIMEOUT_S = 60, LOCK_RETRY_MS = 10, MS_PER_S = 1000 };

static bool open_database(struct database_connection *connection, struct arena *arena,
                          const char *path, int flags, const char *vfs, struct error *err)
{
    /* The "./" prefix stops SQLite from interpreting names such as ":memory:" and "file:x". */
    const char *plain_path = arena_printf(arena, "%s%s", path[0] == '/' ? "" : "./", path);

    return (sqlite3_open_v2(plain_path, &connection->db, flags, vfs) == SQLITE_OK &&
            sqlite3_busy_timeout(connection->db, LOCK_TIMEOUT_S * MS_PER_S) == SQLITE_OK &&
            /* A view or trigger in an untrusted file might not terminate. */
            sqlite3_db_config(connection->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr) ==
                SQLITE_OK &&
            sqlite3_db_config(connection->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr) ==
                SQLITE_OK) ||
           error_set(err, "%s: %s", path, sqlite3_errmsg(connection->db));
}

/* NFS without a lock daemon fails with ENOLCK, and Lustre without `flock` with ENOSYS. SQLite
 * reports ENOLCK as SQLITE_BUSY, so only errno distinguishes it from contention. */
static bool supports_posix_locks(sqlite3 *db)
{
    sqlite3_file *file = nullptr;

    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    errno = 0;
    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) != SQLITE_OK)
        return errno != ENOLCK && errno != ENOSYS && errno != EOPNOTSUPP && errno != EINVAL;
    file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return true;
}

static bool is_older_than_timeout(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && time(nullptr) - status.st_mtime > LOCK_TIMEOUT_S;
}

/* mkdir() is atomic on network file systems too. A stale lock is never removed here, since its
 * owner may be alive on another host. Returns 0 or an errno value. */
static int acquire_lock_directory(const char *lock_path)
{
    for (int waited_ms = 0; mkdir(lock_path, 0777) != 0; waited_ms += LOCK_RETRY_MS) {
        if (errno != EEXIST)
            return errno;
        if (waited_ms >= LOCK_TIMEOUT_S * MS_PER_S || is_older_than_timeout(lock_path))
            return EEXIST;
        sqlite3_sleep(LOCK_RETRY_MS);
    }
    return 0;
}

bool connection_open(struct database_connection *connection, struct arena *arena, const char *path,
                     bool writable, struct error *err)
{
    /* A reader also requests write access, which SQLite needs to roll back the transaction of a
     * killed writer. SQLite falls back to read-only access. */
    int flags = SQLITE_OPEN_READWRITE | (writable ? SQLITE_OPEN_CREATE : 0);

    if (!open_database(connection, arena, path, flags, nullptr, err))
        return false;
    if (supports_posix_locks(connection->db))
        return true;

    /* SQLite has resolved symbolic links in this name. */
    const char *lock_path =
        arena_printf(arena, "%s.lock", sqlite3_db_filename(connection->db, "main"));
    /* Reopening the file under the lock makes an NFS client revalidate its cache. */
    connection_close(connection);

    const int lock_errno = acquire_lock_directory(lock_path);
    if (lock_errno == 0)
        connection->lock_path = lock_path;
    else if (lock_errno == EEXIST)
        return error_set(err,
                         "%s: database is locked; if no other warpstep is using it, remove the "
                         "directory %s",
                         path, lock_path);
    else if (!writable && (lock_errno == EROFS || lock_errno == EACCES))
        flags = SQLITE_OPEN_READONLY;
    else
        return error_set(err, "%s: cannot create the lock directory %s: %s", path, lock_path,
                         strerror(lock_errno));
    /* The "unix-dotfile" VFS of SQLite 3.40 mistakes its own lock for a live writer's, and so never
     * rolls back the journal of a killed writer. */
    return open_database(connection, arena, path, flags, "unix-none", err);
}

void connection_close(struct database_connection *connection)
{
    sqlite3_close(connection->db);
    if (connection->lock_path)
        (void)rmdir(connection->lock_path);
    *connection = (struct database_connection){};
}
