#include "traces/capture/capture.h"

#include "api/handles.h"
#include "base/os/interrupt.h"
#include "traces/capture/postprocess/trace_builder.h"

ws_trace *ws_capture(const ws_capture_options *options, ws_error *err)
{
    const struct capture_options inner = {
        .command = options->command,
        .sm_count = options->sms,
        .records_directory = options->keep_records,
        .report_progress = options->progress,
        .context = options->context,
        .filter = import_launch_filter(&options->choice, options->device),
        .anchor_sm_counts = options->anchor_sms,
        .anchor_count = options->anchor_count,
    };
    struct error cause;

    return export_trace(capture_program(&inner, &cause), &cause, err);
}

ws_trace *ws_capture_fold(const char *records, ws_error *err)
{
    struct error cause;

    return export_trace(trace_builder_build_from_directory(records, &cause), &cause, err);
}

bool ws_interrupt(int signal_number)
{
    return interrupt_request(signal_number);
}
