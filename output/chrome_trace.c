#include "output/chrome_trace.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "base/os/c_locale.h"
#include "output/short_names.h"
#include "output/text.h"

enum { KERNEL_NAME_WIDTH = 60, RANGE_NAME_WIDTH = 200, FIRST_TID = 1 };

struct chrome_trace_writer {
    struct arena *arena;
    FILE *output_file;
    struct short_names *short_names;
    struct hash_map name_indices; /* name address -> 1 + index in quoted_names */
    VEC(const char *) quoted_names;
    uint64_t *stream_tids, *sm_first_tids; /* thread id of each stream, and of each SM's slot 0 */
};

static const char *quote_json(struct arena *arena, const char *text)
{
    json_t *string = json_string(text_escape_invalid(arena, text));
    char *dumped = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    const char *quoted = arena_strdup(arena, dumped);

    free(dumped);
    json_decref(string);
    return quoted;
}

/* Caches the JSON string, because a long C++ name can repeat on every block. */
static const char *get_quoted_name(struct chrome_trace_writer *writer, const ws_slice *slice)
{
    struct arena *arena = writer->arena;
    uint64_t *name_index =
        hash_map_get_or_insert(arena, &writer->name_indices, (uintptr_t)slice->name);

    if (!*name_index) {
        VEC_PUSH(
            arena, &writer->quoted_names,
            quote_json(arena, slice->kind == WS_SLICE_RANGE
                                  ? text_truncate(arena, text_make_printable(arena, slice->name),
                                                  RANGE_NAME_WIDTH)
                                  : short_names_get(writer->short_names, slice->name)));
        *name_index = writer->quoted_names.count;
    }
    return writer->quoted_names.items[*name_index - 1];
}

static bool is_in_stream(const ws_slice *slice)
{
    return slice->kind == WS_SLICE_LAUNCH || slice->kind == WS_SLICE_COPY;
}

static bool is_on_sm(const ws_slice *slice)
{
    return slice->kind == WS_SLICE_BLOCK || slice->kind == WS_SLICE_LATER_BLOCKS;
}

static uint64_t get_thread_id(const struct chrome_trace_writer *writer, const ws_slice *slice)
{
    if (is_on_sm(slice))
        return writer->sm_first_tids[slice->track] + slice->row;
    if (slice->kind == WS_SLICE_RANGE)
        return writer->stream_tids[slice->track] + 1 + slice->row;
    return is_in_stream(slice) ? writer->stream_tids[slice->track]
                               : FIRST_TID + (uint64_t)slice->track;
}

/* `scope` is "process" or "thread". */
static void write_name_event(const struct chrome_trace_writer *writer, const char *scope,
                             uint64_t tid, const char *name)
{
    (void)fprintf(writer->output_file,
                  "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":1,\"tid\":%" PRIu64
                  ",\"args\":{\"name\":%s}},\n",
                  scope, tid, quote_json(writer->arena, name));
}

static int count_index_digits(uint32_t count)
{
    return snprintf(nullptr, 0, "%u", MAX(count, 1) - 1);
}

/* The number of host threads, of range nesting levels per stream, and of block slots per SM. */
struct track_counts {
    uint32_t host_thread_count;
    VEC(uint32_t) range_depth_counts;
    uint32_t *slot_counts;
};

static struct track_counts count_tracks(struct arena *arena, const ws_timeline *timeline)
{
    struct track_counts counts = { .slot_counts =
                                       ARENA_NEW(arena, uint32_t, timeline->result->sms) };

    for (const ws_slice *slice = timeline->slices; slice < timeline->slices + timeline->count;
         slice++) {
        if (is_on_sm(slice)) {
            counts.slot_counts[slice->track] =
                MAX(counts.slot_counts[slice->track], slice->row + 1);
        } else if (is_in_stream(slice) || slice->kind == WS_SLICE_RANGE) {
            while (counts.range_depth_counts.count <= slice->track)
                VEC_PUSH(arena, &counts.range_depth_counts, 0);

            uint32_t *depth_count = &counts.range_depth_counts.items[slice->track];
            *depth_count = MAX(*depth_count, is_in_stream(slice) ? 0 : slice->row + 1);
        } else {
            counts.host_thread_count = MAX(counts.host_thread_count, slice->track + 1);
        }
    }
    return counts;
}

/* Perfetto appends the thread id to a track name, so no name ends in a digit. */
static void write_track_names(struct chrome_trace_writer *writer, const ws_timeline *timeline)
{
    struct arena *arena = writer->arena;
    const struct track_counts counts = count_tracks(arena, timeline);
    const uint32_t sm_count = (uint32_t)timeline->result->sms;
    const uint32_t stream_count = (uint32_t)counts.range_depth_counts.count;
    const uint32_t *slot_counts = counts.slot_counts;
    uint64_t tid = FIRST_TID;

    for (uint32_t thread = 0; thread < counts.host_thread_count; thread++)
        write_name_event(writer, "thread", tid++,
                         counts.host_thread_count == 1
                             ? "CPU (host)"
                             : arena_printf(arena, "CPU (thread %0*u)",
                                            count_index_digits(counts.host_thread_count), thread));
    writer->stream_tids = ARENA_NEW(arena, uint64_t, stream_count);
    for (uint32_t stream = 0; stream < stream_count; stream++) {
        const char *prefix =
            arena_printf(arena, "GPU (stream %0*u", count_index_digits(stream_count), stream);
        const uint32_t depth_count = counts.range_depth_counts.items[stream];

        writer->stream_tids[stream] = tid;
        write_name_event(writer, "thread", tid++, arena_printf(arena, "%s)", prefix));
        for (uint32_t depth = 0; depth < depth_count; depth++)
            write_name_event(writer, "thread", tid++,
                             arena_printf(arena, "%s, ranges %0*u deep)", prefix,
                                          count_index_digits(depth_count), depth));
    }
    writer->sm_first_tids = ARENA_NEW(arena, uint64_t, sm_count);
    for (uint32_t sm = 0; sm < sm_count; sm++) {
        writer->sm_first_tids[sm] = tid;
        for (uint32_t slot = 0; slot < slot_counts[sm]; slot++)
            write_name_event(writer, "thread", tid++,
                             arena_printf(arena, "SM %0*u (slot %0*u)",
                                          count_index_digits(sm_count), sm,
                                          count_index_digits(slot_counts[sm]), slot));
    }
}

static void write_slice_fields(struct chrome_trace_writer *writer, const ws_slice *slice)
{
    FILE *out = writer->output_file;
    const char *name = slice->name ? get_quoted_name(writer, slice) : "";

    switch (slice->kind) {
    case WS_SLICE_HOST_CODE:
        (void)fputs("\"cat\":\"host\",\"name\":\"host code\"", out);
        break;
    case WS_SLICE_CALL:
        (void)fprintf(out, "\"cat\":\"call\",\"name\":\"CUDA call\",\"args\":{\"for\":%s}", name);
        break;
    case WS_SLICE_LAUNCH:
        (void)fprintf(out,
                      "\"cat\":\"launch\",\"name\":%s,\"args\":{\"blocks\":%" PRId64
                      ",\"limiter\":\"%s\"}",
                      name, slice->number, slice->limiter);
        break;
    case WS_SLICE_COPY:
        (void)fprintf(out, "\"cat\":\"copy\",\"name\":%s,\"args\":{\"bytes\":%" PRId64 "}", name,
                      slice->number);
        break;
    case WS_SLICE_RANGE:
        (void)fprintf(out, "\"cat\":\"range\",\"name\":%s", name);
        break;
    case WS_SLICE_BLOCK:
        (void)fprintf(out, "\"cat\":\"block\",\"name\":%s,\"args\":{\"block\":%" PRId64 "}", name,
                      slice->number);
        break;
    case WS_SLICE_LATER_BLOCKS:
        (void)fprintf(out,
                      "\"cat\":\"later\",\"name\":\"later blocks, not shown\",\"args\":{\"of\":%s}",
                      name);
        break;
    }
}

void chrome_trace_write(struct arena *arena, const ws_trace *trace, const ws_timeline *timeline,
                        const char *title, FILE *out)
{
    struct chrome_trace_writer writer = { .arena = arena,
                                          .output_file = out,
                                          .short_names = short_names_from_trace(
                                              arena, trace, KERNEL_NAME_WIDTH) };

    (void)fputs("{\"traceEvents\":[\n", out);
    write_name_event(&writer, "process", FIRST_TID, title);
    write_track_names(&writer, timeline);

    locale_t previous_locale = enter_c_locale();
    for (size_t i = 0; i < timeline->count; i++) {
        const ws_slice *slice = &timeline->slices[i];
        /* Round both endpoints to integer ns, so that adjacent slices never overlap. */
        const double start_ns = round(slice->start_ns);

        (void)fprintf(out, "{\"ph\":\"X\",\"pid\":1,\"tid\":%" PRIu64 ",\"ts\":%.3f,\"dur\":%.3f,",
                      get_thread_id(&writer, slice), start_ns / 1000,
                      fmax(round(slice->end_ns) - start_ns, 0) / 1000);
        write_slice_fields(&writer, slice);
        (void)fputs(i + 1 < timeline->count ? "},\n" : "}\n", out);
    }
    (void)fputs("],\"displayTimeUnit\":\"ns\"}\n", out);
    leave_c_locale(previous_locale);
}
