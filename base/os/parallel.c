#include "base/os/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/arithmetic.h"

struct task_queue {
    size_t task_count;
    void (*run_task)(void *context, size_t index, int worker);
    void *context;
    atomic_size_t next_index;
    atomic_int next_worker_index;
};

int parallel_count_workers(int job_count, size_t task_count)
{
    cpu_set_t allowed_cpus;

    if (job_count <= 0)
        job_count = sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus) == 0
                        ? CPU_COUNT(&allowed_cpus)
                        : 1;
    return (int)MAX(MIN((size_t)MIN(job_count, MAX_WORKERS), task_count), 1U);
}

static void *run_worker(void *argument)
{
    struct task_queue *queue = argument;
    const int worker = queue->next_worker_index++;

    for (size_t index; (index = queue->next_index++) < queue->task_count;)
        queue->run_task(queue->context, index, worker);
    return nullptr;
}

void parallel_for(size_t task_count, int worker_count,
                  void (*task)(void *context, size_t index, int worker), void *context)
{
    struct task_queue queue = { .task_count = task_count, .run_task = task, .context = context };
    pthread_t threads[MAX_WORKERS];
    int thread_count = 0;

    /* If thread creation fails, the existing threads do all the work. */
    while (thread_count + 1 < worker_count &&
           pthread_create(&threads[thread_count], nullptr, run_worker, &queue) == 0)
        thread_count++;
    run_worker(&queue);
    while (thread_count > 0)
        pthread_join(threads[--thread_count], nullptr);
}
