#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/os/allocator.h"
#include "cli/command.h"
#include "output/text.h"

enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_WRONG_USAGE };

/* A closed pipe or a limit on file size becomes a failed write. Unlike SIG_IGN, a handler is not
 * inherited by child processes. */
static void ignore_write_signal([[maybe_unused]] int signal_number)
{
}

static volatile sig_atomic_t delayed_signal;

/* Raises the signal with its default action, so that a calling shell also stops its loop. */
static void terminate_by_signal(int signal_number)
{
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void handle_interrupt(int signal_number)
{
    if (ws_interrupt(signal_number))
        delayed_signal = signal_number;
    else
        terminate_by_signal(signal_number);
}

/* A signal that was ignored, as under nohup, stays ignored. */
static void install_interrupt_handler(int signal_number)
{
    const struct sigaction action = { .sa_handler = handle_interrupt, .sa_flags = SA_RESTART };
    struct sigaction previous;

    if (sigaction(signal_number, nullptr, &previous) == 0 && previous.sa_handler != SIG_IGN)
        sigaction(signal_number, &action, nullptr);
}

void arena_report_exhaustion(void)
{
    (void)fputs("warpstep: out of memory\n", stderr);
}

static void print_error(struct cli *cli, const struct command *command)
{
    char *lines = cli->error.message;

    for (const char *prefix = "warpstep: "; lines; prefix = "  ")
        (void)fprintf(stderr, "%s%s\n", prefix,
                      text_make_printable(cli->arena, strsep(&lines, "\n")));
    if (cli->is_usage_error)
        (void)fprintf(stderr, "See `warpstep help%s%s`.\n", command ? " " : "",
                      command ? command->name : "");
}

/* Writes to standard output are checked here, once, from the stream's error flag. */
static int finish_output(struct cli *cli)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        cli_print_notes(cli);
        return EXIT_OK;
    }
    if (errno != EPIPE) /* the reader closed the pipe, as with `| head` */
        (void)fprintf(stderr, "warpstep: cannot write to standard output: %s\n", strerror(errno));
    return EXIT_BAD_INPUT;
}

static int dispatch_command(struct cli *cli, int argc, char **argv)
{
    if (argc < 2) {
        help_print_overview(cli->arena, stderr);
        return EXIT_WRONG_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("warpstep %s\n", ws_version());
        return finish_output(cli);
    }

    const bool is_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    const struct command *command = is_help ? &help_command : command_find(cli, argv[1]);
    if (command && command_run(cli, command, argc - 1, argv + 1))
        return finish_output(cli);
    if (!delayed_signal)
        print_error(cli, command);
    return cli->is_usage_error ? EXIT_WRONG_USAGE : EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    struct cli cli = { .arena = arena_new() };

    allocator_reduce_page_faults();
    (void)signal(SIGPIPE, ignore_write_signal);
    (void)signal(SIGXFSZ, ignore_write_signal);
    install_interrupt_handler(SIGINT);
    install_interrupt_handler(SIGTERM);
    install_interrupt_handler(SIGHUP);

    const int status = dispatch_command(&cli, argc, argv);
    cli_free(&cli);
    if (delayed_signal)
        terminate_by_signal(delayed_signal);
    return status;
}
