#include "support/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

struct tasks {
    size_t count;
    void (*run)(size_t index, void *context);
    void *context;
    atomic_size_t next;
};

static void *work(void *argument)
{
    struct tasks *tasks = argument;

    for (size_t index; (index = atomic_fetch_add(&tasks->next, 1)) < tasks->count;)
        tasks->run(index, tasks->context);
    return NULL;
}

static size_t count_cores(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

/* If a thread cannot be started, the others do its share. */
void cx_run_in_parallel(size_t count, void (*task)(size_t index, void *context), void *context)
{
    struct tasks tasks = {count, task, context, 0};
    size_t cores = count_cores(), wanted = MIN(MIN(cores, count), CX_MOST_THREADS), started = 0;
    pthread_t helpers[CX_MOST_THREADS];
    sigset_t all, usual;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &tasks) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    work(&tasks);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
