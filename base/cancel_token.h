/* Cooperative cancellation: one thread or signal handler sets a flag that long loops poll. */
#ifndef BASE_CANCEL_TOKEN_H
#define BASE_CANCEL_TOKEN_H

#include <stdatomic.h>

#include "base/error.h"

#define CANCELLED_MESSAGE "cancelled"

static_assert(ATOMIC_BOOL_LOCK_FREE == 2, "a signal handler can set only a lock-free flag");

/* All zeroes is a token that is not set. A set token is never reset. */
struct cancel_token {
    atomic_bool is_set;
    const struct cancel_token *sources[2]; /* see cancel_token_link() */
};

/* Async-signal-safe. */
void cancel_token_set(struct cancel_token *token);

/* A NULL token is never set. */
bool cancel_token_is_set(const struct cancel_token *token);

/* Fails with CANCELLED_MESSAGE if `token` is set. */
bool cancel_token_check(const struct cancel_token *token, struct error *err);

/* Returns a token that is set whenever `first` or `second` is. Either may be NULL. The result is
 * one of the three arguments, so `storage` must outlive it. */
const struct cancel_token *cancel_token_link(struct cancel_token *storage,
                                             const struct cancel_token *first,
                                             const struct cancel_token *second);

#endif
