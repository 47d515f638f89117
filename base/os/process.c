#include "base/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/os/interrupt.h"

/* Forwards this process's standard input to the child while the child keeps the pipe open. */
struct stdin_relay {
    int pipe_fds[2], copy_fd;
    int stop_event_fd; /* stops the thread if the child's descendants outlive it */
    pthread_t thread;
};

static bool write_all_bytes(int fd, const char *bytes, ssize_t count)
{
    for (ssize_t written; count > 0; bytes += written, count -= written) {
        written = write(fd, bytes, (size_t)count);
        if (written < 0)
            return false;
    }
    return true;
}

static void *relay_input(void *argument)
{
    const struct stdin_relay *relay = argument;
    /* poll() reports POLLERR for a pipe that has no reader. */
    struct pollfd poll_fds[] = { { STDIN_FILENO, POLLIN, 0 },
                                 { relay->pipe_fds[1], 0, 0 },
                                 { relay->stop_event_fd, POLLIN, 0 } };
    sigset_t signals;
    char bytes[1 << 16];

    /* With all signals blocked, a write to a closed pipe or a background read from the terminal
     * returns an error instead of raising a signal. */
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    while (poll(poll_fds, 3, -1) > 0 && !poll_fds[1].revents && !poll_fds[2].revents) {
        const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);

        if (count <= 0 || !write_all_bytes(relay->copy_fd, bytes, count) ||
            !write_all_bytes(relay->pipe_fds[1], bytes, count))
            break;
    }
    close(relay->pipe_fds[1]);
    return nullptr;
}

static char *const *build_environment(struct arena *arena, const char *const *additions)
{
    VEC(const char *) merged = {};

    for (const char *const *added = additions; added && *added; added++)
        VEC_PUSH(arena, &merged, *added);

    const size_t added_count = merged.count;
    for (char **inherited = environ; *inherited; inherited++) {
        bool replaced = false;

        for (size_t i = 0; i < added_count; i++)
            replaced |=
                strncmp(*inherited, merged.items[i], strcspn(merged.items[i], "=") + 1) == 0;
        if (!replaced)
            VEC_PUSH(arena, &merged, *inherited);
    }
    VEC_PUSH(arena, &merged, nullptr);
    return (char *const *)merged.items;
}

/* Returns 0 or an error number. */
static int spawn_child(const struct process_options *process, int stdin_fd, pid_t *child)
{
    struct arena *arena = arena_new();
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    if (stdin_fd >= 0)
        posix_spawn_file_actions_adddup2(&actions, stdin_fd, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO,
                                         process->stdin_path ? process->stdin_path : "/dev/null",
                                         O_RDONLY, 0);
    if (process->stdout_path)
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process->stdout_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (process->merges_stderr)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    else if (process->stderr_path)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process->stderr_path,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0666);

    const int result =
        posix_spawnp(child, process->command[0], &actions, nullptr, (char *const *)process->command,
                     build_environment(arena, process->environment));
    posix_spawn_file_actions_destroy(&actions);
    arena_free(arena);
    return result;
}

static bool wait_for_child(const char *name, pid_t child, struct error *err)
{
    siginfo_t exit_info;
    int status;

    interrupt_register_child(child);
    while (waitid(P_PID, (id_t)child, &exit_info, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        ;
    interrupt_unregister_child(child);
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return error_set(err, "cannot wait for %s: %s", name, strerror(errno));
    if (!interrupt_check(err))
        return false;
    if (WIFSIGNALED(status))
        return error_set(err, "%s was ended by signal %d (%s)", name, WTERMSIG(status),
                         strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ||
           error_set(err, "%s exited with status %d", name, WEXITSTATUS(status));
}

static bool start_relay(struct stdin_relay *relay, const char *path, struct error *err)
{
    relay->copy_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (relay->copy_fd < 0)
        return error_set(err, "%s: %s", path, strerror(errno));
    relay->stop_event_fd = eventfd(0, EFD_CLOEXEC);
    if (relay->stop_event_fd >= 0 && pipe2(relay->pipe_fds, O_CLOEXEC) == 0) {
        if (pthread_create(&relay->thread, nullptr, relay_input, relay) == 0)
            return true;
        close(relay->pipe_fds[0]);
        close(relay->pipe_fds[1]);
    }
    close(relay->copy_fd);
    if (relay->stop_event_fd >= 0)
        close(relay->stop_event_fd);
    return error_set(err, "cannot forward standard input: out of file descriptors or threads");
}

bool process_run(const struct process_options *process, struct error *err)
{
    struct stdin_relay relay = { .pipe_fds = { -1, -1 } };
    pid_t child;

    if (!interrupt_check(err) ||
        (process->copies_stdin && !start_relay(&relay, process->stdin_path, err)))
        return false;

    const int error_number = spawn_child(process, relay.pipe_fds[0], &child);
    const bool ok = error_number ? error_set(err, "cannot run %s: %s", process->command[0],
                                             strerror(error_number))
                                 : wait_for_child(process->command[0], child, err);
    if (process->copies_stdin) {
        close(relay.pipe_fds[0]);
        if (!ok)
            eventfd_write(relay.stop_event_fd, 1);
        pthread_join(relay.thread, nullptr);
        close(relay.stop_event_fd);
        close(relay.copy_fd);
    }
    return ok;
}
