#include "traces/capture/records/record_file.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file.h"

enum { ALIGNMENT = 8 };

static constexpr size_t MAX_FILE_BYTES = (size_t)16 << 30;

static size_t compute_padded_size(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

void record_file_write(FILE *file, enum record_kind kind, const struct byte_span *parts,
                       size_t part_count)
{
    static const char padding[ALIGNMENT];
    struct record_header header = { .kind = kind };

    for (size_t i = 0; i < part_count; i++)
        header.payload_bytes += compute_padded_size(parts[i].size);
    flockfile(file);
    (void)fwrite(&header, sizeof header, 1, file);
    for (size_t i = 0; i < part_count; i++) {
        if (parts[i].size)
            (void)fwrite(parts[i].data, parts[i].size, 1, file);
        (void)fwrite(padding, 1, compute_padded_size(parts[i].size) - parts[i].size, file);
    }
    funlockfile(file);
}

bool record_file_finish(FILE *file)
{
    record_file_write(file, RECORD_FINISHED, nullptr, 0);

    const bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

struct byte_span record_read_span(struct raw_record *record, size_t bytes)
{
    const struct byte_span part = { record->unread_payload.data,
                                    MIN(bytes, record->unread_payload.size) };
    const size_t consumed_bytes = MIN(compute_padded_size(part.size), record->unread_payload.size);

    record->unread_payload =
        (struct byte_span){ (const char *)record->unread_payload.data + consumed_bytes,
                            record->unread_payload.size - consumed_bytes };
    return part;
}

void record_read_part(struct raw_record *record, void *object, size_t bytes)
{
    const struct byte_span part = record_read_span(record, bytes);

    memset(object, 0, bytes);
    memcpy(object, part.data, part.size);
}

const char *record_get_text(const struct raw_record *record)
{
    return memchr(record->unread_payload.data, '\0', record->unread_payload.size)
               ? record->unread_payload.data
               : "";
}

/* Whether the record has a known kind and at least that kind's minimum size. */
static bool is_valid_header(const struct record_header *header)
{
    static const size_t min_bytes[RECORD_KIND_COUNT] = {
        [RECORD_FAILURE] = 1,
        [RECORD_DEVICE] = sizeof(struct device_record),
        [RECORD_GRANTED_SMS] = sizeof(int32_t),
        [RECORD_CALL] = sizeof(struct call_record),
        [RECORD_WORK] = sizeof(struct work_record),
        [RECORD_EVENT_RECORDED] = sizeof(struct event_record),
        [RECORD_EVENT_AWAITED] = sizeof(struct event_record),
        [RECORD_DEFAULT_STREAM] = sizeof(uint32_t),
        [RECORD_LAUNCH] = sizeof(struct launch_record),
        [RECORD_LOG] = sizeof(struct log_record),
        [RECORD_TRANSFER] = sizeof(struct transfer_record),
        [RECORD_PROBE] = sizeof(struct probe_record),
        [RECORD_WORK_DETAIL] = offsetof(struct work_detail, dynamic_shared_bytes),
        [RECORD_THREAD] = sizeof(uint32_t),
        [RECORD_MARK] = sizeof(struct mark_record),
        [RECORD_STREAM] = sizeof(struct stream_record),
        [RECORD_GREEN_CONTEXT] = sizeof(struct green_context_record),
        [RECORD_GRAPH_EDGE] = sizeof(struct graph_node_pair),
        [RECORD_GRAPH_CLONE] = sizeof(struct graph_node_pair),
        [RECORD_LAUNCH_FILTER] = sizeof(struct launch_filter_record),
        [RECORD_PROCESS] = sizeof(struct process_record),
        [RECORD_SYNCHRONIZATION] = sizeof(struct synchronization_record),
        [RECORD_STREAM_KIND] = sizeof(struct stream_kind_record),
        [RECORD_ALLOCATION] = sizeof(struct allocation_record),
        [RECORD_DEVICE_MEMORY] = sizeof(struct device_memory_record),
        [RECORD_LAUNCH_DETAIL] = sizeof(uint32_t),
        [RECORD_GRAPH_LAUNCH] = sizeof(struct graph_launch_record),
        [RECORD_MODULE] = sizeof(struct module_record),
    };

    return header->kind < RECORD_KIND_COUNT && header->reserved == 0 &&
           header->payload_bytes % ALIGNMENT == 0 &&
           header->payload_bytes >= min_bytes[header->kind];
}

/* Formats the name of the process that wrote `records`, and sets process_index. Returns NULL if
 * there is no RECORD_PROCESS. */
static const char *describe_writer(struct arena *arena, const record_list *records,
                                   int32_t *process_index)
{
    struct process_record process;

    if (!records->count || records->items[0].kind != RECORD_PROCESS)
        return nullptr;

    struct raw_record first = records->items[0];
    record_read_part(&first, &process, sizeof process);
    *process_index = process.index;
    return arena_printf(arena, "process %d (%.40s, pid %d)", process.index, record_get_text(&first),
                        process.pid);
}

static bool report_failure(struct arena *arena, const record_list *records, const char *text,
                           struct error *err)
{
    int32_t process_index;
    const char *writer = describe_writer(arena, records, &process_index);

    return writer && process_index > 0 ? error_set(err, "%s: %s", writer, text)
                                       : error_set(err, "%s", text);
}

/* CUPTI buffers records until the exit handlers run. But a timing run's contexts, and a path run's
 * launches and copies, are written immediately, so a process without any has lost no work. */
static bool has_used_device(const record_list *records)
{
    VEC_FOR_EACH (record, records)
        if (record->kind == RECORD_DEVICE || record->kind == RECORD_WORK ||
            record->kind == RECORD_LAUNCH || record->kind == RECORD_TRANSFER)
            return true;
    return false;
}

/* Checks a file without RECORD_FINISHED. is_truncated means that the file ends inside a record. */
static bool check_unfinished_file(struct arena *arena, const char *path, const record_list *records,
                                  bool is_truncated, struct error *err)
{
    int32_t process_index;
    const char *writer = describe_writer(arena, records, &process_index);

    if (!writer || is_truncated)
        return error_set(err, "%s is incomplete: the disk may be full, or its process was killed",
                         path);
    return !has_used_device(records) ||
           error_set(err,
                     "the record of %s is incomplete: it used the card, and then ended with "
                     "_exit(), was killed or outlived the program, unless the disk is full. It "
                     "must return from main() or call exit(); in Python, avoid os._exit(), start "
                     "workers with 'spawn' and join them",
                     writer);
}

bool record_file_read(struct arena *arena, const char *path, record_list *records,
                      struct error *err)
{
    struct raw_record file = {};
    bool finished = false;
    bool is_truncated = false;

    file.unread_payload.data =
        file_read(arena, path, MAX_FILE_BYTES, &file.unread_payload.size, err);
    if (!file.unread_payload.data)
        return false;

    const size_t file_bytes = file.unread_payload.size;
    while (file.unread_payload.size >= sizeof(struct record_header)) {
        const size_t offset = file_bytes - file.unread_payload.size;
        struct record_header header;

        record_read_part(&file, &header, sizeof header);
        if (!is_valid_header(&header))
            return error_set(
                err,
                "%s is damaged, or from another version of warpstep: no record starts at byte %zu",
                path, offset);

        const struct raw_record record = { header.kind,
                                           record_read_span(&file, header.payload_bytes) };
        VEC_PUSH(arena, records, record);
        if (record.kind == RECORD_FAILURE)
            return *record_get_text(&record)
                       ? report_failure(arena, records, record_get_text(&record), err)
                       : error_set(err, "%s is damaged: a failure at byte %zu has no text", path,
                                   offset);
        finished |= record.kind == RECORD_FINISHED;
        is_truncated = record.unread_payload.size < header.payload_bytes;
    }
    return finished || check_unfinished_file(arena, path, records,
                                             is_truncated || file.unread_payload.size, err);
}

bool record_file_find_failure(struct arena *arena, const char *path, struct error *failure)
{
    record_list records = {};

    return !record_file_read(arena, path, &records, failure) && records.count &&
           records.items[records.count - 1].kind == RECORD_FAILURE;
}
