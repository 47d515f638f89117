#include <assert.h>

#include "tests/fuzz/support.h"

static const char sketch[] =
    "copy_to_device: 4096\n---\n"
    "{ blocks: 5, threads: 64, shared_bytes: 256, body: [load: 4, shared_store: 4, barrier,"
    "  shared_load: 4, fp32: 2, fp64: 1, int: 1, sfu: 1, atomic: 4, store: 4] }";

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static ws_trace *trace;
    ws_error err = { "" };
    ws_parameter parameter;

    if (!trace)
        trace = ws_trace_open(fuzz_write_file("sketch.yaml", sketch, sizeof sketch - 1), &err);
    assert(trace);

    ws_card *card = ws_card_open(fuzz_write_file("card.yaml", bytes, count), &err);
    assert(card ? ws_card_describe(card).sms > 0 : *err.message);
    for (size_t i = 0; card && ws_card_parameter(card, i, &parameter); i++)
        assert(parameter.source);
    if (card)
        fuzz_simulate_trace(trace, card);
    ws_card_free(card);
    return 0;
}
