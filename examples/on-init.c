/* The smallest client: prints the command line that a rank was started with.
 *
 *     cc on-init.c $(pkg-config --cflags --libs cortex) -o on-init
 *     ./on-init trace-0000.bin */
#include <cortex/cortex.h>

static int on_init(const dumpi_init *call, uint16_t thread, const dumpi_time *cpu,
                   const dumpi_time *wall, const dumpi_perfinfo *perf, void *user)
{
    (void)thread, (void)cpu, (void)wall, (void)perf, (void)user;
    printf("MPI_Init:");
    for (int i = 0; i < call->argc; i++)
        printf(" %s", call->argv[i]);
    printf("\n");
    return 0;
}

int main(int argc, char **argv)
{
    libundumpi_callbacks callbacks = {.on_init = on_init};

    if (argc != 2) {
        fprintf(stderr, "usage: %s RANK-FILE\n", argv[0]);
        return 2;
    }
    cortex_dumpi_profile *rank = cortex_undumpi_open_alone(argv[1]);
    if (!rank)
        return 1; /* the library has said why */
    int complete = cortex_undumpi_read_stream(rank, &callbacks, CORTEX_NO_TRANSLATION, NULL);
    cortex_undumpi_close(rank);
    return complete ? 0 : 1;
}
