/* The raw records of a capture, with its cubins. */
#include <string.h>

#include "base/arithmetic.h"
#include "tests/fuzz/support.h"
#include "traces/capture/records/records.h"

enum { RAW_MUTATION_PERIOD = 4, RECORD_PREFIX_BYTES = 128 };

/* A change of length corrupts every later record, and most bytes are logged addresses. So most
 * mutations stay within one record, and half of those within its prefix, which holds the counts. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t max_count, unsigned seed)
{
    const uint8_t *name_end = memchr(bytes, '\n', count);
    size_t offset = name_end ? (size_t)(name_end - bytes) + 1 : count;
    size_t start = 0, length = 0;
    struct record_header header;

    for (uint64_t record_count = 1; count - offset >= sizeof header;
         offset += header.payload_bytes, record_count++) {
        memcpy(&header, bytes + offset, sizeof header);
        offset += sizeof header;
        if (header.payload_bytes > count - offset)
            break;
        if (hash_add(seed, record_count) % record_count == 0) {
            start = offset;
            length = header.payload_bytes;
        }
    }
    if (length == 0 || seed % RAW_MUTATION_PERIOD == 0)
        return LLVMFuzzerMutate(bytes, count, max_count);
    length = seed / RAW_MUTATION_PERIOD % 2 ? MIN(length, RECORD_PREFIX_BYTES) : length;
    LLVMFuzzerMutate(bytes + start, length, length);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_read_directory(bytes, count, fuzz_build_capture_trace);
    return 0;
}
