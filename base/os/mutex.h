/* A non-recursive mutex. Initialize it with MUTEX_INITIALIZER; it needs no destruction. */
#ifndef BASE_OS_MUTEX_H
#define BASE_OS_MUTEX_H

#include <pthread.h>

struct mutex {
    pthread_mutex_t handle;
};

#define MUTEX_INITIALIZER ((struct mutex){ PTHREAD_MUTEX_INITIALIZER })

static inline void mutex_lock(struct mutex *mutex)
{
    pthread_mutex_lock(&mutex->handle);
}

static inline void mutex_unlock(struct mutex *mutex)
{
    pthread_mutex_unlock(&mutex->handle);
}

#endif
