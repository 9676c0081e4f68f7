/* Two processes of four threads each read the same files at once. Each pair of threads starts
 * elsewhere. A thread prints the sum of the counts of all sends. The first file is open before the
 * fork. */
#include <dumpi/libundumpi/libundumpi.h>

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

static char **paths;
static int path_count;

static int on_send(const dumpi_send *send, uint16_t thread, const dumpi_time *cpu,
                   const dumpi_time *wall, const dumpi_perfinfo *perf, void *sum)
{
    (void)thread, (void)cpu, (void)wall, (void)perf;
    *(long *)sum += send->count;
    return 0;
}

static void *read_all(void *first)
{
    static const libundumpi_callbacks callbacks = {.on_send = on_send};
    long sum = 0;

    for (int i = 0; i < path_count; i++) {
        dumpi_profile *file = undumpi_open(paths[(*(int *)first + i) % path_count]);
        undumpi_read_stream(file, &callbacks, &sum, false);
        undumpi_close(file);
    }
    printf("%ld\n", sum);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    int firsts[THREADS];

    paths = argv + 1;
    path_count = argc - 1;
    dumpi_profile *early = undumpi_open(paths[0]);
    pid_t child = fork();
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = (i / 2 * 2 + (child == 0)) * path_count / THREADS;
        pthread_create(&threads[i], NULL, read_all, &firsts[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    undumpi_close(early);
    if (child > 0)
        wait(NULL);
    return 0;
}
