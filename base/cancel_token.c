#include "base/cancel_token.h"

void cancel_token_set(struct cancel_token *token)
{
    atomic_store(&token->is_set, true);
}

bool cancel_token_is_set(const struct cancel_token *token)
{
    return token && (atomic_load(&token->is_set) || cancel_token_is_set(token->sources[0]) ||
                     cancel_token_is_set(token->sources[1]));
}

bool cancel_token_check(const struct cancel_token *token, struct error *err)
{
    return !cancel_token_is_set(token) || error_set(err, CANCELLED_MESSAGE);
}

const struct cancel_token *cancel_token_link(struct cancel_token *storage,
                                             const struct cancel_token *first,
                                             const struct cancel_token *second)
{
    if (!first || !second)
        return first ? first : second;
    *storage = (struct cancel_token){ .sources = { first, second } };
    return storage;
}
