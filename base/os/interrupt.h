/* Defers a terminating signal until temporary files have been removed. The library installs no
 * handler and never exits: the client's handler calls interrupt_request(), and the operation in
 * progress then fails. */
#ifndef BASE_OS_INTERRUPT_H
#define BASE_OS_INTERRUPT_H

#include <sys/types.h>

#include "base/error.h"

/* These bracket a region that needs cleanup. They nest. */
void interrupt_hold(void);
void interrupt_release(void);

/* Async-signal-safe. Forwards the signal to the registered child, or SIGKILL on the second call.
 * Returns false if the caller should not wait: no region is held, or this is the third call. */
bool interrupt_request(int signal_number);

/* Fails once interrupt_request() has accepted a signal. */
bool interrupt_check(struct error *err);

/* One child is registered at a time; other children run to completion. Unregister the child before
 * reaping it, so that no signal reaches a later process with the same pid. */
void interrupt_register_child(pid_t child);
void interrupt_unregister_child(pid_t child);

#endif
