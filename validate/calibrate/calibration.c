#include "validate/calibrate/calibration.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "sim/config/card_origin.h"
#include "traces/capture/injector.h"
#include "traces/trace.h"
#include "validate/measure/reference_workloads.h"

#define PROGRAM "warpstep-calibrate"

enum { MAX_OUTPUT_BYTES = 16 << 20 };

struct card_builder {
    struct arena *arena;
    const struct device_properties *device;
    const char *architecture;
    struct card card;
    const char **sources; /* per parameter; NULL if inherited from the architecture */
};

/* Initializes the card from its architecture's values, overridden by the CUDA device properties. */
static bool apply_device_properties(struct card_builder *builder, struct error *err)
{
    struct arena *arena = builder->arena;
    struct device_properties unlisted = *builder->device;

    unlisted.name = ""; /* matches no catalogue entry, so none supplies values */
    builder->architecture = find_device_architecture(arena, &unlisted, err);

    struct card *base = builder->architecture ? card_open(builder->architecture, err) : nullptr;
    struct card *device_card = base ? card_open_for_device(&unlisted, err) : nullptr;
    for (size_t i = 0; device_card && i < card_param_count; i++)
        if (strcmp(card_get_source(device_card, i),
                   downgrade_measured_source(arena, card_get_source(base, i))) != 0)
            builder->sources[i] = arena_strdup(arena, card_get_source(device_card, i));
    if (device_card)
        builder->card = *device_card;

    const bool ok = device_card != nullptr;
    card_free(base);
    card_free(device_card);
    return ok;
}

static bool parse_output_line(struct card_builder *builder, char *line, bool *is_measured,
                              struct error *err)
{
    const char *key = strsep(&line, "\t");
    const char *value = strsep(&line, "\t");

    if (!line)
        return error_set(err, "expected a key, a value and a method, with tabs between");

    const struct param *param = param_find(card_params, key, err);
    if (!param || !param_parse(param, value, &builder->card, err))
        return false;
    if (is_measured[param - card_params])
        return error_set(err, "%s is repeated", key);
    is_measured[param - card_params] = true;
    builder->sources[param - card_params] =
        arena_printf(builder->arena, "measured: on the %s, %s", builder->device->name, line);
    return true;
}

static bool parse_output(struct card_builder *builder, const char *output, struct error *err)
{
    bool *is_measured = ARENA_NEW(builder->arena, bool, card_param_count);
    char *rest = arena_strdup(builder->arena, output);
    struct text_location location = { .file = "the output of " PROGRAM };

    for (char *line; (line = strsep(&rest, "\n"));) {
        location.line_number++;
        if (*line && *line != '#' && !parse_output_line(builder, line, is_measured, err))
            return error_prefix_location(err, location);
    }
    return memchr(is_measured, true, card_param_count) ||
           error_set(err, PROGRAM " measured nothing");
}

static void print_quoted_string(FILE *out, const char *text)
{
    (void)fputc('"', out);
    for (; *text; text++)
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            (void)fprintf(out, "\\x%02x", *text);
        else
            (void)fputc(*text, out);
    (void)fputc('"', out);
}

static void print_card(FILE *out, const struct card_builder *builder)
{
    (void)fputs("# Written by `warpstep calibrate`.\ntitle: ", out);
    print_quoted_string(out, builder->device->name);
    (void)fprintf(out, "\nextends: %s\ndevices: [", builder->architecture);
    print_quoted_string(out, builder->device->name);
    (void)fputs("]\n\n", out);
    for (size_t i = 0; i < card_param_count; i++) {
        char value[128];

        if (!builder->sources[i])
            continue;
        param_format(&card_params[i], &builder->card, value, sizeof value);
        (void)fprintf(out, "%s: [%s, ", card_params[i].key, value);
        print_quoted_string(out, builder->sources[i]);
        (void)fputs("]\n", out);
    }
}

static bool write_and_verify_card(const char *temporary_path, void *context, struct error *err)
{
    FILE *out = fopen(temporary_path, "we");

    if (!out)
        return error_set(err, "%s: %s", temporary_path, strerror(errno));
    print_card(out, context);
    if (ferror(out) + (fclose(out) != 0))
        return error_set(err, "%s: cannot write; the disk may be full", temporary_path);

    struct card *card = card_open(temporary_path, err);
    const bool loaded = card != nullptr;
    card_free(card);
    return loaded || error_prefix(err, "the measured values make no valid card");
}

bool calibration_write_card(const struct device_properties *device, const char *output,
                            const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    struct card_builder builder = { arena, device,
                                    .sources = ARENA_NEW(arena, const char *, card_param_count) };
    const bool ok = apply_device_properties(&builder, err) && parse_output(&builder, output, err) &&
                    file_replace_with(path, write_and_verify_card, &builder, err);

    arena_free(arena);
    return ok;
}

static bool query_device(struct arena *arena, struct device_properties *device, struct error *err)
{
    int32_t major = 0;
    /* The attribute numbers are those of CUdevice_attribute; warpstep is built without cuda.h. */
    const struct {
        int attribute;
        int32_t *value;
    } queries[] = {
        { 13, &device->clock_khz },        { 36, &device->memory_clock_khz },
        { 37, &device->memory_bus_bits },  { 38, &device->l2_bytes },
        { 39, &device->threads_per_sm },   { 75, &major },
        { 76, &device->architecture },     { 81, &device->shared_bytes_per_sm },
        { 82, &device->registers_per_sm }, { 97, &device->shared_bytes_per_block },
        { 106, &device->blocks_per_sm },   { 111, &device->reserved_shared_bytes },
    };

    if (!gpu_query_device(arena, &device->name, &device->sm_count, err))
        return false;

    /* gpu_query_device() has already loaded the driver and called cuDeviceGetAttribute. */
    int (*get_attribute)(int *value, int attribute, int device) =
        dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDeviceGetAttribute");
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        get_attribute(queries[i].value, queries[i].attribute,
                      0); /* an unsupported attribute stays 0 */
    device->architecture += 10 * major;
    return true;
}

static const char *run_microbenchmarks(struct arena *arena, struct injector *injector,
                                       struct error *err)
{
    const char *const command[] = { reference_find_program(arena, PROGRAM, PROGRAM, err), nullptr };
    const char *const environment[] = { command[0] ? injector_prepare_cupti_path(injector, err)
                                                   : nullptr,
                                        nullptr };
    const struct process_options process = {
        command, environment,
        .stdout_path = arena_printf(arena, "%s/output", injector->temporary_directory)
    };
    size_t bytes;

    return environment[0] && process_run(&process, err)
               ? file_read(arena, process.stdout_path, MAX_OUTPUT_BYTES, &bytes, err)
               : nullptr;
}

bool calibration_run(const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    struct injector injector; /* used only for its temporary directory and CUPTI path */
    struct device_properties device = {};
    const char *output =
        injector_open(&injector, arena, nullptr, 0, &(struct launch_filter){}, nullptr, err) &&
                query_device(arena, &device, err)
            ? run_microbenchmarks(arena, &injector, err)
            : nullptr;

    injector_close(&injector);

    const bool ok = output && calibration_write_card(&device, output, path, err);
    arena_free(arena);
    return ok;
}
