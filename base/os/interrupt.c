#include "base/os/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* Global, because a signal handler takes no context argument. */
static struct {
    atomic_int hold_count, request_count, signal_number;
    _Atomic pid_t child_pid;
} interrupt_state;

void interrupt_hold(void)
{
    interrupt_state.hold_count++;
}

void interrupt_release(void)
{
    interrupt_state.hold_count--;
}

bool interrupt_request(int signal_number)
{
    if (interrupt_state.hold_count == 0)
        return false;
    interrupt_state.signal_number = signal_number;

    const int saved_errno = errno;
    const int request_count = ++interrupt_state.request_count;
    const pid_t child = interrupt_state.child_pid;
    if (child > 0)
        kill(child, request_count == 1 ? signal_number : SIGKILL);
    errno = saved_errno;
    return request_count < 3;
}

bool interrupt_check(struct error *err)
{
    const int signal_number = interrupt_state.signal_number;

    return signal_number == 0 ||
           error_set(err, "stopped by signal %d (%s)", signal_number, strsignal(signal_number));
}

void interrupt_register_child(pid_t child)
{
    pid_t no_child = 0;

    atomic_compare_exchange_strong(&interrupt_state.child_pid, &no_child, child);
    /* The signal may have arrived while the child was being spawned. */
    if (interrupt_state.signal_number)
        kill(child, interrupt_state.signal_number);
}

void interrupt_unregister_child(pid_t child)
{
    atomic_compare_exchange_strong(&interrupt_state.child_pid, &child, 0);
}
