/* Logs the messages that MPICH 4.0.2 posts inside its collectives and constructors.
 *
 * It is linked in front of the static library, with a --wrap for each __wrap_ symbol, and depends
 * on that version's internal signatures. Each rank writes probe-RANK.log, with these lines:
 *
 *   node N                      the node that MPICH has put this rank on
 *   call                        the next line of the plan begins
 *   OP DEST BYTES SOURCE BYTES  a message or a wait; peers are world ranks, and - is none
 *   network                     a send has reached UCX, which shows that none goes round us
 */
#include "tests/oracle/probe.h"

#include <mpi.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* MPICH's structures stay opaque. */
extern char MPIR_Comm_builtin[]; /* starts with the world */
int MPID_Comm_get_lpid(void *comm, int rank, uint64_t *world_rank, bool remote);
int MPID_Get_node_id(void *comm, int rank, int *node);

static FILE *log_file;

void probe_start(int rank)
{
    char name[32];
    int node;

    snprintf(name, sizeof name, "probe-%d.log", rank);
    log_file = fopen(name, "w");
    if (!log_file) {
        perror(name);
        exit(EXIT_FAILURE);
    }
    setvbuf(log_file, nullptr, _IOLBF, 0); /* so that it shows where MPICH hangs or aborts */
    MPID_Get_node_id(MPIR_Comm_builtin, rank, &node);
    fprintf(log_file, "node %d\n", node);
}

void probe_next_call(void)
{
    fputs("call\n", log_file);
}

void probe_stop(void)
{
    fclose(log_file);
    log_file = nullptr;
}

struct side {
    int peer;
    MPI_Aint count;
    MPI_Datatype type;
};

static const struct side nobody = {MPI_PROC_NULL, 0, MPI_BYTE};

static void log_side(void *comm, struct side side)
{
    uint64_t world_rank = 0;
    MPI_Count size = 0;

    if (side.peer == MPI_PROC_NULL) {
        fputs(" - -", log_file);
        return;
    }
    MPID_Comm_get_lpid(comm, side.peer, &world_rank, true);
    if (side.count > 0)
        PMPI_Type_size_x(side.type, &size);
    fprintf(log_file, " %d %lld", (int)world_rank, (long long)side.count * size);
}

static void log_step(const char *op, void *comm, struct side send, struct side recv)
{
    if (!log_file)
        return;
    fputs(op, log_file);
    log_side(comm, send);
    log_side(comm, recv);
    fputs("\n", log_file);
}

#define WRAP(type, name, parameters, arguments, action) \
    type __real_##name parameters;                      \
    type __wrap_##name parameters;                      \
    type __wrap_##name parameters                       \
    {                                                   \
        action;                                         \
        return __real_##name arguments;                 \
    }

#define ONE_WAY void *buffer, MPI_Aint count, MPI_Datatype type, int peer, int tag, void *comm
#define PASSED buffer, count, type, peer, tag, comm
#define SIDE ((struct side){peer, count, type})

WRAP(int, MPIC_Send, (ONE_WAY, void *error), (PASSED, error), log_step("send", comm, SIDE, nobody))
WRAP(int, MPIC_Ssend, (ONE_WAY, void *error), (PASSED, error),
     log_step("ssend", comm, SIDE, nobody))
WRAP(int, MPIC_Isend, (ONE_WAY, void *request, void *error), (PASSED, request, error),
     log_step("isend", comm, SIDE, nobody))
WRAP(int, MPIC_Recv, (ONE_WAY, void *status, void *error), (PASSED, status, error),
     log_step("recv", comm, nobody, SIDE))
WRAP(int, MPIC_Irecv, (ONE_WAY, void *request), (PASSED, request),
     log_step("irecv", comm, nobody, SIDE))
WRAP(int, MPIC_Waitall, (int count, void *requests, void *statuses, void *error),
     (count, requests, statuses, error), log_step("waitall", nullptr, nobody, nobody))
WRAP(int, MPIC_Sendrecv,
     (void *buffer, MPI_Aint count, MPI_Datatype type, int peer, int tag, void *into, MPI_Aint room,
      MPI_Datatype room_type, int source, int source_tag, void *comm, void *status, void *error),
     (buffer, count, type, peer, tag, into, room, room_type, source, source_tag, comm, status,
      error),
     log_step("sendrecv", comm, SIDE, (struct side){source, room, room_type}))
WRAP(int, MPIC_Sendrecv_replace,
     (void *buffer, MPI_Aint count, MPI_Datatype type, int peer, int tag, int source,
      int source_tag, void *comm, void *status, void *error),
     (buffer, count, type, peer, tag, source, source_tag, comm, status, error),
     log_step("sendrecv", comm, SIDE, (struct side){source, count, type}))

#define WRAP_NETWORK(name)                                                                      \
    WRAP(void *, name,                                                                          \
         (void *endpoint, const void *buffer, size_t count, uint64_t tag, const void *options), \
         (endpoint, buffer, count, tag, options), if (log_file) fputs("network\n", log_file))

WRAP_NETWORK(ucp_tag_send_nbx)
WRAP_NETWORK(ucp_tag_send_sync_nbx)

/* Yields the processor, so that many ranks run on few cores. */
WRAP(unsigned, ucp_worker_progress, (void *worker), (worker), sched_yield())
