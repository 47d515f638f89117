/* Rates of the SM's port, of L2, of DRAM and of global atomics. */
#include "sweep.h"

static const char *const operation_names[] = { "read", "write", "copy", "float add",
                                               "integer add" };

static double measure_port_cycles_per_line(const struct gpu_context *gpu,
                                           enum sweep_operation operation, int bytes_per_line)
{
    struct memory_sweep sweep = make_l2_sweep(gpu, operation);

    sweep.uses_one_sm = true;
    sweep.line_count = 512 * KIB;
    sweep.bytes_per_line = bytes_per_line;
    return print_curve_point(
        gpu, bytes_per_line, gpu->cycles_per_ns / sweep_measure_lines_per_ns(gpu, sweep),
        "one SM's cycles per L2 line by bytes used: %s", operation_names[operation]);
}

static void measure_port(const struct gpu_context *gpu)
{
    print_parameter("l1.read_bytes_per_cycle",
                    LINE_BYTES / measure_port_cycles_per_line(gpu, READ, LINE_BYTES),
                    "one SM reading whole lines that hit in L2");
    print_parameter("l1.write_bytes_per_cycle",
                    LINE_BYTES / measure_port_cycles_per_line(gpu, WRITE, LINE_BYTES),
                    "one SM writing whole lines that hit in L2");
    print_parameter("l1.port_cycles_per_line", measure_port_cycles_per_line(gpu, READ, 4),
                    "one SM reading one word of each line from L2");
    measure_port_cycles_per_line(gpu, COPY, LINE_BYTES);
    measure_port_cycles_per_line(gpu, WRITE, 4);
    measure_port_cycles_per_line(gpu, ADD_FLOAT, 4);
    measure_port_cycles_per_line(gpu, ADD_FLOAT, LINE_BYTES);
    for (int bytes = SECTOR_BYTES; bytes < LINE_BYTES; bytes *= 2) {
        measure_port_cycles_per_line(gpu, READ, bytes);
        measure_port_cycles_per_line(gpu, WRITE, bytes);
    }
}

static double measure_lines_per_ns(const struct gpu_context *gpu, struct memory_sweep sweep,
                                   int bytes_per_line, bool is_scrambled = false)
{
    sweep.bytes_per_line = bytes_per_line;
    sweep.is_scrambled = is_scrambled;
    return print_curve_point(gpu, bytes_per_line, sweep_measure_lines_per_ns(gpu, sweep),
                             "lines per ns by bytes used: %s %s in %zu bytes",
                             is_scrambled ? "random" : "ordered", operation_names[sweep.operation],
                             sweep.footprint_bytes);
}

static void print_partial_line_curves(const struct gpu_context *gpu, struct memory_sweep sweep)
{
    for (int is_scrambled = 0; is_scrambled < 2; is_scrambled++)
        for (int bytes = 4; bytes <= LINE_BYTES; bytes = bytes == 4 ? SECTOR_BYTES : 2 * bytes)
            measure_lines_per_ns(gpu, sweep, bytes, is_scrambled);
}

static double measure_gbytes_per_s(const struct gpu_context *gpu, struct memory_sweep sweep)
{
    return sweep_measure_lines_per_ns(gpu, sweep) * LINE_BYTES;
}

static void measure_l2(const struct gpu_context *gpu)
{
    const double rate = measure_gbytes_per_s(gpu, make_l2_sweep(gpu, READ));

    print_parameter("l2.gbytes_per_s", rate, "all SMs reading at most a third of L2 repeatedly");
    print_parameter(
        "l2.least_bytes",
        round(fmin(rate / measure_lines_per_ns(gpu, make_l2_sweep(gpu, READ), 4), LINE_BYTES)),
        "that rate over the rate of reading one word of each line");
    print_parameter("l2.write_gbytes_per_s", measure_gbytes_per_s(gpu, make_l2_sweep(gpu, WRITE)),
                    "all SMs writing at most a third of L2 repeatedly");
}

constexpr int FIELD_COUNT = 5;

/* A warp's structures cover FIELD_COUNT lines, and each field has a part of every sector. */
template <int store_count> static __global__ void write_fields(float *memory, unsigned mask)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

    for (int field = 0; field < store_count; field++)
        memory[(i & mask) * FIELD_COUNT + field] = field;
}

/* The probability that a store of n lines merges with the previous store is modelled as
 * (merge_lines / n)^2. */
static void measure_merging(const struct gpu_context *gpu)
{
    const unsigned mask = make_l2_sweep(gpu, WRITE).footprint_bytes / 64 - 1;
    const auto measure_kernel_ns = [&](auto kernel) {
        return measure_ns(
            gpu, [&] { kernel<<<512 * gpu->sm_count, 256>>>((float *)gpu->memory, mask); });
    };
    const double merged_fraction =
        (3 - measure_kernel_ns(write_fields<3>) / measure_kernel_ns(write_fields<1>)) / 2;

    print_parameter("l1.merge_lines", FIELD_COUNT * sqrt(fmax(merged_fraction, 0)),
                    "three stores to the fields of 20-byte structures in L2, against one");
}

static void measure_dram(const struct gpu_context *gpu)
{
    /* The clock is in kHz, and both of its edges carry data. */
    const double peak = 2e-6 * gpu_get_attribute(cudaDevAttrMemoryClockRate) *
                        gpu_get_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
    const struct memory_sweep read = make_dram_sweep(gpu, READ);
    const double gain = measure_lines_per_ns(gpu, read, 32) / measure_lines_per_ns(gpu, read, 64);
    const int access_bytes = gain > 1.3 ? 32 : 64;

    print_parameter("dram.gbytes_per_s", peak,
                    "the memory clock and bus width that the driver reports");
    print_parameter("dram.read_efficiency", measure_gbytes_per_s(gpu, read) / peak,
                    "a streaming read on all SMs");
    print_parameter("dram.write_efficiency",
                    measure_gbytes_per_s(gpu, make_dram_sweep(gpu, WRITE)) / peak,
                    "a streaming write on all SMs");
    print_parameter("dram.mixed_efficiency",
                    measure_gbytes_per_s(gpu, make_dram_sweep(gpu, COPY)) / peak,
                    "a streaming copy on all SMs");
    print_parameter("dram.access_bytes", access_bytes,
                    "whether reading 32 bytes of each line is faster than reading 64");
    print_parameter("dram.scattered_efficiency",
                    measure_lines_per_ns(gpu, read, access_bytes, true) * access_bytes / peak,
                    "one minimum-size access to each line, in random order");
}

static void measure_atomics(const struct gpu_context *gpu, enum sweep_operation operation)
{
    struct memory_sweep spread = make_l2_sweep(gpu, operation), one_line = spread;

    spread.line_count /= 4;
    one_line.footprint_bytes = LINE_BYTES;
    one_line.line_count = 256 * KIB;
    const double spread_rate = measure_lines_per_ns(gpu, spread, LINE_BYTES);
    const double line_rate = measure_lines_per_ns(gpu, one_line, LINE_BYTES);
    const double address_rate = measure_lines_per_ns(gpu, one_line, 4);
    const double scattered_rate = measure_lines_per_ns(gpu, spread, 4, true);

    measure_lines_per_ns(gpu, spread, SECTOR_BYTES, true);
    measure_lines_per_ns(gpu, one_line, SECTOR_BYTES);
    if (operation == ADD_INTEGER) {
        print_parameter("atomics.same_integer_ns", 1 / address_rate,
                        "every lane adding to one integer");
        return;
    }
    print_parameter("atomics.lines_per_ns", scattered_rate,
                    "float adds to one word of each line, in random order");
    print_parameter("atomics.sectors_per_ns", spread_rate * LINE_BYTES / SECTOR_BYTES,
                    "float adds to consecutive words in L2, from all SMs");
    print_parameter("atomics.same_line_ns", 1 / line_rate,
                    "every warp adding to the 32 floats of one line");
    print_parameter("atomics.same_address_ns", 1 / address_rate, "every lane adding to one float");
}

/* Shows any bandwidth limit between the limits of one SM and of the whole chip. */
static void print_partition_curves(const struct gpu_context *gpu, int sm_count)
{
    const struct sm_partition partition = partition_enter(gpu, sm_count);

    for (enum sweep_operation operation : { READ, WRITE }) {
        for (int bytes : { 4, (int)LINE_BYTES }) {
            struct memory_sweep sweep = make_l2_sweep(gpu, operation);
            sweep.line_count = (size_t)partition.sm_count * 256 * KIB;
            sweep.bytes_per_line = bytes;
            print_curve_point(gpu, partition.sm_count,
                              sweep_measure_lines_per_ns(gpu, sweep) / gpu->cycles_per_ns /
                                  partition.sm_count,
                              "L2 lines per SM per cycle by SMs: %s of %d bytes",
                              operation_names[operation], bytes);
        }
    }
    partition_leave(partition);
}

void measure_bandwidth(const struct gpu_context *gpu)
{
    measure_port(gpu);
    measure_l2(gpu);
    measure_merging(gpu);
    measure_dram(gpu);
    measure_atomics(gpu, ADD_FLOAT);
    measure_atomics(gpu, ADD_INTEGER);
    if (!gpu->prints_curves)
        return;
    for (enum sweep_operation operation : { READ, WRITE }) {
        print_partial_line_curves(gpu, make_l2_sweep(gpu, operation));
        print_partial_line_curves(gpu, make_dram_sweep(gpu, operation));
    }
    for (int sm_count : { 2, 4, 8, 16, 30, 32, 48, 64, 96 })
        if (sm_count < gpu->sm_count)
            print_partition_curves(gpu, sm_count);
}
