#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    ws_error err = { "" };

    fuzz_check_open_result(ws_trace_open(fuzz_write_file("sketch.yaml", bytes, count), &err),
                           err.message);
    return 0;
}
