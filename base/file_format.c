#include "base/file_format.h"

#include <regex.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/yaml.h"

enum { MAX_PATTERN_INPUT_BYTES = 64 << 10 };

#define CAPTURE_COMMAND "`warpstep capture -o app.wst -- PROGRAM`"
#define CODE_ADVICE                                                                                \
    "code has no launches or data, so record a program that runs it with " CAPTURE_COMMAND         \
    ", or write a YAML sketch"
#define PROFILE_ADVICE                                                                             \
    "a profile has times but no instructions, so record the program with " CAPTURE_COMMAND
#define IMPORT_ADVICE "`warpstep import TABLE.csv --db FILE --name NAME` loads a table of timings"
#define VALIDATE_ADVICE "give it to `warpstep validate INPUT --db FILE`"

struct byte_string {
    const char *bytes;
    size_t byte_count;
};

// clang-format off
#define BYTES(literal) { literal, sizeof(literal) - 1 }
// clang-format on
#define SQLITE_MAGIC BYTES("SQLite format 3\0")
#define ELF_MAGIC BYTES("\177ELF")
#define GZIP_MAGIC BYTES("\x1f\x8b")

enum { SQLITE_APPLICATION_ID_OFFSET = 68, ELF_MACHINE_OFFSET = 18 };

/* The file starts with `magic` and has `marker` at `marker_offset`, or anywhere if that is 0. The
 * first match wins. */
static const struct binary_signature {
    struct file_format format;
    struct byte_string magic, marker;
    size_t marker_offset;
} binary_signatures[] = {
    { { FILE_KIND_TRACE, "a .wst trace", "give it as a command's INPUT" },
      SQLITE_MAGIC,
      BYTES("WSTP"),
      SQLITE_APPLICATION_ID_OFFSET },
    { { FILE_KIND_DATABASE, "a database of measurements", VALIDATE_ADVICE },
      SQLITE_MAGIC,
      BYTES("WSTM"),
      SQLITE_APPLICATION_ID_OFFSET },
    { { FILE_KIND_SQLITE, "an Nsight Systems database", PROFILE_ADVICE },
      SQLITE_MAGIC,
      .marker = BYTES("StringIds") },
    { { FILE_KIND_SQLITE, "an Nsight Systems or nvprof database", PROFILE_ADVICE },
      SQLITE_MAGIC,
      .marker = BYTES("CUPTI_ACTIVITY_KIND_") },
    { { FILE_KIND_SQLITE, "another program's SQLite database", nullptr }, .magic = SQLITE_MAGIC },
    { { FILE_KIND_FOREIGN, "an Nsight Systems report", PROFILE_ADVICE },
      .magic = BYTES("NVIDIA Tegra Profiler Report") },
    { { FILE_KIND_FOREIGN, "an Nsight Compute report", PROFILE_ADVICE }, .magic = BYTES("NVR\0") },
    { { FILE_KIND_FOREIGN, "a cubin", CODE_ADVICE },
      ELF_MAGIC,
      BYTES("\xbe\0") /* EM_CUDA */,
      ELF_MACHINE_OFFSET },
    { { FILE_KIND_FOREIGN, "an executable, library or object file",
        "a program must be captured first, with " CAPTURE_COMMAND },
      .magic = ELF_MAGIC },
    { { FILE_KIND_FOREIGN, "a CUDA fatbin", CODE_ADVICE }, .magic = BYTES("\x50\xed\x55\xba") },
    { { FILE_KIND_FOREIGN, "a static library", CODE_ADVICE }, .magic = BYTES("!<arch>\n") },
    /* A gzip header usually holds the original file name. */
    { { FILE_KIND_FOREIGN, "gzip-compressed JSON, such as a PyTorch profile", PROFILE_ADVICE },
      GZIP_MAGIC,
      .marker = BYTES(".json\0") },
    { { FILE_KIND_FOREIGN, "a gzip file",
        "decompress it first; if it is a PyTorch profile, record "
        "the program with " CAPTURE_COMMAND " instead" },
      .magic = GZIP_MAGIC },
    { { FILE_KIND_FOREIGN, "an xz file", "decompress it first" },
      .magic = BYTES("\xfd"
                     "7zXZ\0") },
    { { FILE_KIND_FOREIGN, "a Zstandard file", "decompress it first" },
      .magic = BYTES("\x28\xb5\x2f\xfd") },
    { { FILE_KIND_FOREIGN, "a ZIP archive or a spreadsheet",
        "extract it, or save the sheet as 'CSV UTF-8'" },
      .magic = BYTES("PK\3\4") },
    { { FILE_KIND_FOREIGN, "a PNG image", nullptr }, .magic = BYTES("\x89PNG") },
    { { FILE_KIND_FOREIGN, "a PDF document", nullptr }, .magic = BYTES("%PDF-") },
};

#define LINE_START "(^|\n)[ \t]*"
#define FIRST_LINE "^[^\n]*"
#define CSV_LINE "(,|[^:{#[:space:]][^\n:{#]*[,;\t])[^\n]*"

/* POSIX extended regular expressions that ignore case. The first match wins. */
static const struct text_signature {
    struct file_format format;
    const char *pattern;
} text_signatures[] = {
    { { FILE_KIND_PLOT, "an SVG image", nullptr }, "^([[:space:]]|<[?!][^>]*>)*<svg" },
    { { FILE_KIND_REPORT, "an HTML page", nullptr }, "^[[:space:]]*<(!doctype )?html" },
    { { FILE_KIND_TIMELINE, "a warpstep timeline", "open it in Perfetto (ui.perfetto.dev)" },
      "^[{]\"traceEvents\":[[]\n[{]\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1," },
    { { FILE_KIND_FOREIGN, "a PyTorch profile or other Chrome trace JSON", PROFILE_ADVICE },
      "^[[:space:]]*[[{].*\"(traceEvents|deviceProperties|ph)\" *:" },
    { { FILE_KIND_EXPORT, "an export of measurements", VALIDATE_ADVICE },
      FIRST_LINE "requested_sms[^\n]*kernel_ns" },
    { { FILE_KIND_BANDS, "a table of error bands", nullptr },
      FIRST_LINE "(architecture|programs),[^\n]*_pct" },
    { { FILE_KIND_CSV, "Nsight Compute CSV or log output", PROFILE_ADVICE "; " IMPORT_ADVICE },
      LINE_START "(==PROF==|\"?ID\"?[,;]\"?Process ID|[^\n]*Metric Name\"?[,;])" },
    { { FILE_KIND_CSV, "nvprof output", PROFILE_ADVICE "; " IMPORT_ADVICE },
      LINE_START "==[0-9]+== (NVPROF|Profiling)" },
    { { FILE_KIND_FOREIGN, "an Accel-Sim trace", "give its path as a command's INPUT" },
      "^(-kernel name|MemcpyHtoD,)" },
    { { FILE_KIND_FOREIGN, "PTX code", CODE_ADVICE }, LINE_START "[.](version [0-9]|target sm_)" },
    { { FILE_KIND_FOREIGN, "a SASS listing", CODE_ADVICE },
      LINE_START "(code for sm_|[.]headerflags)" },
    { { FILE_KIND_FOREIGN, "CUDA or C++ source code", CODE_ADVICE },
      LINE_START "(#include *[<\"]|[^\n#]*__(global|device)__)" },
    { { FILE_KIND_FOREIGN, "a script", "a program must be captured first, with " CAPTURE_COMMAND },
      "^#!/|(^|\n)(from [[:alnum:]_.]+ )?import [[:alpha:]]" },
    { { FILE_KIND_CSV, "a CSV table", IMPORT_ADVICE }, "^" CSV_LINE "\n" CSV_LINE },
};

/* A top-level key of the first document. */
static const struct yaml_signature {
    struct file_format format;
    const char *keys[6];
} yaml_signatures[] = {
    { { FILE_KIND_SKETCH, "a YAML sketch", "give it as a command's INPUT" },
      { "body", "blocks", "threads", "copy_to_device", "copy_to_host" } },
    { { FILE_KIND_CARD, "a card file", "give it to --card" }, { "extends", "chip", "chip.sms" } },
};

static const struct file_format empty_format = { FILE_KIND_EMPTY, "an empty file", nullptr };
static const struct file_format text_format = { FILE_KIND_UNKNOWN_TEXT, "a text file", nullptr };
static const struct file_format binary_format = { FILE_KIND_UNKNOWN_BINARY, "a binary file",
                                                  nullptr };

static bool has_bytes_at(struct byte_string file, size_t offset, struct byte_string expected)
{
    return file.byte_count >= offset + expected.byte_count &&
           memcmp(file.bytes + offset, expected.bytes, expected.byte_count) == 0;
}

static const struct file_format *match_binary_signature(struct byte_string file)
{
    for (size_t i = 0; i < COUNT_OF(binary_signatures); i++) {
        const struct binary_signature *signature = &binary_signatures[i];
        const struct byte_string marker = signature->marker;

        if (!has_bytes_at(file, 0, signature->magic))
            continue;
        if (!marker.byte_count ||
            (signature->marker_offset
                 ? has_bytes_at(file, signature->marker_offset, marker)
                 : !!memmem(file.bytes, file.byte_count, marker.bytes, marker.byte_count)))
            return &signature->format;
    }
    return nullptr;
}

static const struct file_format *match_yaml_signature(struct arena *arena, struct byte_string file)
{
    struct error ignored;
    const struct yaml_node *documents =
        yaml_parse(arena, "", file.bytes, file.byte_count, &ignored);

    for (size_t i = 0; documents && documents->item_count && i < COUNT_OF(yaml_signatures); i++)
        for (const char *const *key = yaml_signatures[i].keys; *key; key++)
            if (yaml_get(documents->items, *key))
                return &yaml_signatures[i].format;
    return nullptr;
}

static const struct file_format *match_text_signature(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(text_signatures); i++) {
        regex_t regex;

        /* regcomp() fails only for lack of memory. */
        if (regcomp(&regex, text_signatures[i].pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
            continue;

        const bool matches = regexec(&regex, text, 0, nullptr, 0) == 0;
        regfree(&regex);
        if (matches)
            return &text_signatures[i].format;
    }
    return &text_format;
}

static const struct file_format *detect_without_magic(struct arena *arena, struct byte_string file)
{
    const struct byte_string utf8_bom = BYTES("\xef\xbb\xbf");
    const size_t start = has_bytes_at(file, 0, utf8_bom) ? utf8_bom.byte_count : 0;
    const struct file_format *yaml_format = match_yaml_signature(arena, file);

    if (yaml_format)
        return yaml_format;
    if (has_bytes_at(file, 0, (struct byte_string)BYTES("\xff\xfe")) ||
        has_bytes_at(file, 0, (struct byte_string)BYTES("\xfe\xff")))
        return &text_format; /* UTF-16 */
    for (size_t i = 0; i < file.byte_count; i++)
        if ((unsigned char)file.bytes[i] < '\t')
            return &binary_format;

    const char *text =
        arena_printf(arena, "%.*s", (int)MIN(file.byte_count - start, MAX_PATTERN_INPUT_BYTES),
                     file.bytes + start);
    return start + strspn(text, " \t\r\n") == file.byte_count ? &empty_format
                                                              : match_text_signature(text);
}

const struct file_format *file_format_detect(const char *bytes, size_t count)
{
    const struct file_format *format = match_binary_signature((struct byte_string){ bytes, count });

    if (format || count == 0)
        return format ? format : &empty_format;

    struct arena *arena = arena_new();
    format = detect_without_magic(
        arena, (struct byte_string){ bytes, MIN(count, FILE_FORMAT_PREFIX_BYTES) });
    arena_free(arena);
    return format;
}

bool file_format_reject(const struct file_format *format, const char *path, const char *expected,
                        struct error *err)
{
    error_set(err, "%s, not %s%s%s", format->description, expected, format->advice ? "; " : "",
              format->advice ? format->advice : "");
    return error_prefix(err, "%s", path);
}

bool file_format_explain_mismatch(const struct file_format *format, const char *path,
                                  enum file_kind expected_kind, const char *expected,
                                  struct error *err)
{
    if (format->kind > FILE_KIND_UNKNOWN_BINARY && format->kind != expected_kind)
        file_format_reject(format, path, expected, err);
    return false;
}
