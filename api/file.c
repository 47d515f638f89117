#include "base/os/file.h"
#include "api/handles.h"
#include "base/arithmetic.h"

bool ws_file_replace(const char *path, const void *bytes, size_t count, ws_error *err)
{
    struct error cause;

    return file_replace(path, bytes, count, &cause) || export_error(err, &cause);
}

bool ws_file_check_output(const char *path, ws_file_kind kind, ws_error *err)
{
    static const enum file_kind kinds[] = {
        [WS_FILE_TRACE] = FILE_KIND_TRACE,       [WS_FILE_CARD] = FILE_KIND_CARD,
        [WS_FILE_EXPORT] = FILE_KIND_EXPORT,     [WS_FILE_BANDS] = FILE_KIND_BANDS,
        [WS_FILE_PLOT] = FILE_KIND_PLOT,         [WS_FILE_REPORT] = FILE_KIND_REPORT,
        [WS_FILE_TIMELINE] = FILE_KIND_TIMELINE,
    };
    struct error cause;
    const bool ok = (size_t)kind < COUNT_OF(kinds)
                        ? file_check_output(path, kinds[kind], &cause)
                        : error_set(&cause, "kind is %d; expected a ws_file_kind", (int)kind);

    return ok || export_error(err, &cause);
}

bool ws_file_check_writable(const char *path, ws_error *err)
{
    struct error cause;

    return file_check_writable(path, &cause) || export_error(err, &cause);
}
