#include "tests/fuzz/support.h"

static void read_trace([[maybe_unused]] const char *directory, const char *file)
{
    ws_error err = { "" };

    fuzz_check_open_result(ws_trace_open(file, &err), err.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_read_directory(bytes, count, read_trace);
    return 0;
}
