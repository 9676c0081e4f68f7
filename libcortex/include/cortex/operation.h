/* Posting calls to a handle's stream, and where a delivered call came from. */
#ifndef CORTEX_OPERATION_H
#define CORTEX_OPERATION_H

#include <cortex/comm.h>
#include <dumpi/libundumpi/libundumpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Puts a call into the stream, after those posted before. It may be delivered before this returns;
 * otherwise it is copied, with its arrays. `cpu`, `wall` and `perf` may be NULL. Returns 1, or 0
 * once the stream has failed. */
int cortex_post(cortex_dumpi_profile *profile, dumpi_function function, const void *prm,
                uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                const dumpi_perfinfo *perf);

/* Whether what is posted now is made part of the plain stream. */
bool cortex_is_plain(const cortex_dumpi_profile *profile);

/* Whether a posted call waits to be delivered. */
int cortex_has_operation(cortex_dumpi_profile *profile);

/* Delivers the first call that waits. Returns 1, or 0 if there is none. */
int cortex_exec(cortex_dumpi_profile *profile, libundumpi_cbpair *callbacks, void *uarg,
                int *finalized);

#define CORTEX_NOBODY (-2)

typedef enum cortex_posting {
    CORTEX_BLOCKING,    /* MPI_Send, MPI_Recv or MPI_Sendrecv */
    CORTEX_SYNCHRONOUS, /* the same, for a send that MPI never buffers */
    CORTEX_NONBLOCKING, /* MPI_Isend or MPI_Irecv, under a fresh request number */
    CORTEX_WAIT_ALL     /* MPI_Waitall for the nonblocking transfers since the last one */
} cortex_posting;

/* Part of a collective algorithm, in bytes of any size. */
typedef struct cortex_transfer {
    cortex_posting posting;
    const cortex_comm *comm;
    bool local;       /* on an intercommunicator: the peers are in this rank's own group */
    int dest, source; /* ranks of `comm`, or CORTEX_NOBODY */
    int64_t send_bytes, recv_bytes;
    int tag;               /* below -1, which keeps it apart from the program's tags */
    const char *algorithm; /* a string that is never freed */
    int step;
    bool last; /* it ends the collective, so the collective's time is spent here */
} cortex_transfer;

/* Posts a transfer as the MPI call that it stands for. Otherwise like cortex_post. */
int cortex_post_transfer(cortex_dumpi_profile *profile, const cortex_transfer *transfer,
                         uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                         const dumpi_perfinfo *perf);

/* Posts a blocking transfer that is not the last, in so many consecutive steps. A ring then takes
 * no memory while it waits to be delivered. */
int cortex_repeat_transfer(cortex_dumpi_profile *profile, const cortex_transfer *transfer,
                           int times, uint16_t thread, const dumpi_time *cpu,
                           const dumpi_time *wall, const dumpi_perfinfo *perf);

typedef struct cortex_origin {
    /* The record that was being translated. */
    int64_t index; /* its position in the rank's file, from 0 */
    dumpi_function function;
    dumpi_clock began; /* wall time */

    /* These describe sends and receives of the plain stream, and transfers. */
    int comm;              /* the number of the communicator that it was sent on */
    const char *algorithm; /* NULL for the program's own messages */
    int step;              /* from 0 in each collective; a step's messages complete together */
    int64_t send_bytes, recv_bytes;
    bool synchronous;
    int repeats; /* after cortex_fold_repeats: it stands for so many more steps like it */
} cortex_origin;

/* Describes the call that is being delivered; valid until its callback returns. */
const cortex_origin *cortex_origin_of(cortex_dumpi_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
