#include "models/system/copy_engine.h"

bool transfer_uses_host_link(const struct trace_node *node)
{
    return node->kind != NODE_LAUNCH && node->kind != NODE_MEMSET &&
           node->kind != NODE_COPY_ON_DEVICE;
}

double transfer_compute_ns(const struct card *card, const struct trace_node *node,
                           double byte_scale)
{
    const double bytes = (double)node->bytes * byte_scale;
    const double peak_ns = bytes / card->dram.gbytes_per_s;

    if (node->kind == NODE_MEMSET)
        return card->dispatch.empty_kernel_ns + peak_ns / card->dram.write_efficiency;
    if (node->kind == NODE_COPY_ON_DEVICE)
        return card->dispatch.empty_kernel_ns + 2 * peak_ns / card->dram.mixed_efficiency;
    return card->host.copy_latency_ns +
           bytes / (node->is_pageable ? card->host.pageable_gbytes_per_s : card->host.gbytes_per_s);
}
