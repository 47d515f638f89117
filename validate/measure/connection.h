/* An SQLite connection that excludes other writers, also on a file system without POSIX locks. On
 * such a file system the directory PATH.lock is the lock, held from open to close, so keep a
 * connection open for only one transaction. */
#ifndef VALIDATE_MEASURE_CONNECTION_H
#define VALIDATE_MEASURE_CONNECTION_H

#include <sqlite3.h>

#include "base/arena.h"

struct database_connection {
    sqlite3 *db;
    const char *lock_path; /* NULL unless a lock directory is held */
};

/* If `writable`, creates a missing file. Call connection_close() even after a failure. */
bool connection_open(struct database_connection *connection, struct arena *arena, const char *path,
                     bool writable, struct error *err);
void connection_close(struct database_connection *connection);

#endif
