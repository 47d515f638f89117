/* A CUDA program for the CUPTI mock, which executes its arguments as commands, in order. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/traces/capture/inject/mock_cuda/mock_cuda.h"

static void allocate_activity_buffer(uint8_t **buffer, size_t *bytes, size_t *max_record_count)
{
    *bytes = 1 << 20;
    *buffer = malloc(*bytes);
    *max_record_count = 0;
}

static void consume_activity_buffer(CUcontext context, uint32_t stream, uint8_t *buffer,
                                    size_t bytes, size_t used_bytes)
{
    (void)context, (void)stream, (void)bytes, (void)used_bytes;
    free(buffer);
}

static void ignore_callback(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                            const void *call)
{
    (void)data, (void)domain, (void)id, (void)call;
}

/* The text after "`name`=" in `argument`, or NULL. */
static const char *get_option_value(const char *argument, const char *name)
{
    const size_t length = strlen(name);

    return strncmp(argument, name, length) == 0 && argument[length] == '=' ? argument + length + 1
                                                                           : nullptr;
}

static int parse_integer(const char *text)
{
    return (int)strtol(text, nullptr, 10);
}

static void run_cupti_command(const char *argument)
{
    CUpti_SubscriberHandle handle;
    Dl_info library;

    if (!strcmp(argument, "subscribe"))
        puts(cuptiSubscribe(&handle, ignore_callback, nullptr) ? "refused" : "subscribed");
    else if (!strcmp(argument, "take-buffers"))
        cuptiActivityRegisterCallbacks(allocate_activity_buffer, consume_activity_buffer);
    else if (!strcmp(argument, "disable-calls"))
        cuptiActivityDisable(CUPTI_ACTIVITY_KIND_RUNTIME);
    else if (!strcmp(argument, "which-cupti") &&
             dladdr(dlsym(RTLD_DEFAULT, "cuptiSubscribe"), &library))
        puts(library.dli_fname);
    else
        abort();
}

static void run_command(const char *argument)
{
    if (!strcmp(argument, "start"))
        mock_cuda_create_context();
    else if (!strcmp(argument, "init"))
        mock_cuda_load_injection();
    else if (!strcmp(argument, "launch") || !strcmp(argument, "launch-on-1"))
        mock_cuda_launch_kernel(strcmp(argument, "launch") != 0);
    else if (get_option_value(argument, "launch"))
        mock_cuda_record_call("cudaLaunchKernel_v7000",
                              parse_integer(get_option_value(argument, "launch")));
    else if (get_option_value(argument, "peer-copy")) /* two digits: source and target device */
        mock_cuda_copy_peer(parse_integer(get_option_value(argument, "peer-copy")) / 10,
                            parse_integer(get_option_value(argument, "peer-copy")) % 10);
    else if (get_option_value(argument, "wait"))
        mock_cuda_record_call("cudaDeviceSynchronize_v3020",
                              parse_integer(get_option_value(argument, "wait")));
    else if (get_option_value(argument, "call"))
        mock_cuda_record_call(
            *get_option_value(argument, "call") ? get_option_value(argument, "call") : nullptr, 0);
    else if (get_option_value(argument, "push"))
        mock_cuda_record_marker(CUPTI_ACTIVITY_FLAG_MARKER_START,
                                get_option_value(argument, "push"));
    else if (!strcmp(argument, "pop"))
        mock_cuda_record_marker(CUPTI_ACTIVITY_FLAG_MARKER_END, nullptr);
    else if (!strcmp(argument, "drop"))
        mock_cuda_drop_record();
    else if (get_option_value(argument, "print"))
        puts(get_option_value(argument, "print"));
    else if (get_option_value(argument, "exit"))
        exit(parse_integer(get_option_value(argument, "exit")));
    else if (!strcmp(argument, "vanish"))
        _exit(0);
    else
        run_cupti_command(argument);
}

/* A forked child executes the commands between "(" and ")". The parent continues immediately, and
 * waits for its children before it exits. */
int main(int argument_count, char **arguments)
{
    for (int i = 1; i < argument_count && strcmp(arguments[i], ")") != 0; i++) {
        if (strcmp(arguments[i], "(") != 0)
            run_command(arguments[i]);
        else if (fflush(stdout) == 0 && fork() != 0)
            while (i + 1 < argument_count && strcmp(arguments[i], ")") != 0)
                i++;
    }

    int failure_count = 0;
    for (int status; wait(&status) > 0;)
        failure_count += status != 0;
    return failure_count;
}
