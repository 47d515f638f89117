/* Time and memory to parse an Accel-Sim trace of a regular kernel, against the file's size. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "benchmark/markdown_table.h"
#include "benchmark/resource_usage.h"
#include "benchmark/sections.h"

enum { BLOCK_COUNT = 80, WARP_COUNT = 8, TRIP_COUNT = 512, INSTRUCTIONS_PER_ITERATION = 4 };

/* Each iteration loads a distinct cache line, executes an add, and stores to a second array. */
static void write_warp(FILE *file, int warp, long first_line, int trip_count)
{
    (void)fprintf(file, "warp = %d\ninsts = %d\n", warp,
                  trip_count * INSTRUCTIONS_PER_ITERATION + 1);
    for (long line = first_line; line < first_line + trip_count; line++)
        (void)fprintf(file,
                      "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f00%08lx 4\n"
                      "0010 ffffffff 1 R2 FADD 1 R2 0\n"
                      "0020 ffffffff 0 STG.E 2 R6 R2 4 1 0x7f01%08lx 4\n"
                      "0030 ffffffff 0 BRA 0 0\n",
                      line * 128, line * 128);
    (void)fputs("0040 ffffffff 0 EXIT 0 0\n", file);
}

/* Returns the file size in bytes. */
static long write_kernel(const char *path, int block_count, int trip_count)
{
    FILE *file = fopen(path, "we");

    if (!file)
        exit_with_error("%s: %s", path, strerror(errno));
    (void)fprintf(
        file,
        "-kernel name = regular\n-grid dim = (%d,1,1)\n-block dim = (%d,1,1)\n-shmem = 0\n"
        "-nregs = 12\n-binary version = 80\n-accelsim tracer version = 5\n",
        block_count, WARP_COUNT * 32);
    for (int block = 0; block < block_count; block++) {
        (void)fprintf(file, "#BEGIN_TB\nthread block = %d,0,0\n", block);
        for (int warp = 0; warp < WARP_COUNT; warp++)
            write_warp(file, warp, ((long)block * WARP_COUNT + warp) * trip_count, trip_count);
        (void)fputs("#END_TB\n", file);
    }

    const long bytes = ftell(file);
    if (ferror(file) || fclose(file) != 0)
        exit_with_error("%s: %s", path, strerror(errno));
    return bytes;
}

static void add_file_row(const struct benchmark_options *options, struct markdown_table *table,
                         const char *name, int block_count, int trip_count)
{
    const char *path = arena_printf(options->arena, "%s/kernel-1.traceg", options->temp_directory);
    const char *compressed_path = arena_printf(options->arena, "%s.xz", path);
    const double megabytes = (double)write_kernel(path, block_count, trip_count) / 1e6;
    const struct resource_usage plain =
        measure_job((struct benchmark_job){ OPERATION_LOAD, .input_path = path });

    measure_subprocess(STRINGS("xz", "-0f", path), nullptr);

    const struct resource_usage xz =
        measure_job((struct benchmark_job){ OPERATION_LOAD, .input_path = compressed_path });
    markdown_table_add_row(
        table, name,
        ROW(megabytes, megabytes / plain.cpu_s, plain.peak_mb, megabytes / xz.cpu_s, xz.peak_mb));
}

void measure_import(const struct benchmark_options *options)
{
    struct markdown_table table = { options->arena, "Reading a regular kernel's Accel-Sim trace",
                                    .headings =
                                        STRINGS("File", "Text, MB", "Plain, MB/s", "Plain, peak MB",
                                                "xz, MB/s", "xz, peak MB") };

    add_file_row(options, &table,
                 arena_printf(options->arena, "%d blocks, %d iterations", BLOCK_COUNT, TRIP_COUNT),
                 BLOCK_COUNT, TRIP_COUNT);
    add_file_row(options, &table, "Ten times the blocks", 10 * BLOCK_COUNT, TRIP_COUNT);
    add_file_row(options, &table, "Ten times the iterations", BLOCK_COUNT, 10 * TRIP_COUNT);
}
