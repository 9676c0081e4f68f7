/* Makes the MPI calls that plan-RANK.txt lists, under the probe.
 *
 * A line is the name of a call and then integers, as program.py writes them. Communicators,
 * datatypes and operations go by their numbers in a DUMPI trace. */
#include "tests/oracle/probe.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 256, MOST_HANDLES = 256, BUFFER_SIZE = 1 << 29 };

static MPI_Comm comms[MOST_HANDLES] = {[2] = MPI_COMM_WORLD, [3] = MPI_COMM_SELF};
static MPI_Op ops[MOST_HANDLES] = {[1] = MPI_MAX, [3] = MPI_SUM, [8] = MPI_BOR};
static MPI_Datatype types[MOST_HANDLES] = {
    [1] = MPI_DATATYPE_NULL, [5] = MPI_BYTE, [7] = MPI_SHORT, [9] = MPI_INT, [14] = MPI_DOUBLE};
static char *send_buffer, *recv_buffer;

#define IS(name) (strcmp(call, #name) == 0)

struct side {
    int count, counts[MOST_RANKS], offsets[MOST_RANKS];
    MPI_Datatype type, types[MOST_RANKS];
};

/* Takes "COUNT TYPE N" and N more of "COUNT TYPE", and lays those blocks end to end. */
static const int *take_side(const int *a, struct side *side, int offsets_in_bytes)
{
    int blocks = a[2];

    *side = (struct side){.count = a[0], .type = types[a[1]]};
    a += 3;
    for (int i = 0, offset = 0; i < blocks; i++, a += 2) {
        MPI_Aint lower, extent = 1;
        side->counts[i] = a[0];
        side->types[i] = types[a[1]];
        side->offsets[i] = offset;
        if (offsets_in_bytes && a[0] > 0)
            MPI_Type_get_extent(side->types[i], &lower, &extent);
        offset += a[0] * (int)extent;
    }
    return a;
}

/* The arguments are: communicator, whether in place, root, operation, and the two sides. */
static int collective(const char *call, const int *a)
{
    struct side s, r;
    MPI_Comm comm = comms[a[0]];
    int root = a[2];
    MPI_Op op = ops[a[3]];
    void *from = send_buffer, *to = recv_buffer;

    take_side(take_side(a + 4, &s, IS(Alltoallw)), &r, IS(Alltoallw));
    if (a[1])
        *(IS(Scatter) || IS(Scatterv) ? &to : &from) = MPI_IN_PLACE;
    /* clang-format off */
    if (IS(Barrier)) return MPI_Barrier(comm);
    if (IS(Bcast)) return MPI_Bcast(to, r.count, r.type, root, comm);
    if (IS(Gather)) return MPI_Gather(from, s.count, s.type, to, r.count, r.type, root, comm);
    if (IS(Scatter)) return MPI_Scatter(from, s.count, s.type, to, r.count, r.type, root, comm);
    if (IS(Allgather)) return MPI_Allgather(from, s.count, s.type, to, r.count, r.type, comm);
    if (IS(Alltoall)) return MPI_Alltoall(from, s.count, s.type, to, r.count, r.type, comm);
    if (IS(Reduce)) return MPI_Reduce(from, to, r.count, r.type, op, root, comm);
    if (IS(Allreduce)) return MPI_Allreduce(from, to, r.count, r.type, op, comm);
    if (IS(Reduce_scatter)) return MPI_Reduce_scatter(from, to, r.counts, r.type, op, comm);
    if (IS(Scan)) return MPI_Scan(from, to, r.count, r.type, op, comm);
    if (IS(Exscan)) return MPI_Exscan(from, to, r.count, r.type, op, comm);
    /* clang-format on */
    if (IS(Gatherv))
        return MPI_Gatherv(from, s.count, s.type, to, r.counts, r.offsets, r.type, root, comm);
    if (IS(Scatterv))
        return MPI_Scatterv(from, s.counts, s.offsets, s.type, to, r.count, r.type, root, comm);
    if (IS(Allgatherv))
        return MPI_Allgatherv(from, s.count, s.type, to, r.counts, r.offsets, r.type, comm);
    if (IS(Alltoallv))
        return MPI_Alltoallv(from, s.counts, s.offsets, s.type, to, r.counts, r.offsets, r.type,
                             comm);
    if (IS(Alltoallw))
        return MPI_Alltoallw(from, s.counts, s.offsets, s.types, to, r.counts, r.offsets, r.types,
                             comm);
    fprintf(stderr, "play: there is no call %s\n", call);
    return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static int create(MPI_Comm parent, int count, const int *ranks, MPI_Comm *made)
{
    MPI_Group all, some;

    MPI_Comm_group(parent, &all);
    MPI_Group_incl(all, count, ranks, &some);
    MPI_Comm_create(parent, some, made);
    MPI_Group_free(&some);
    return MPI_Group_free(&all);
}

/* MPI_User_function has no const. */
static void keep_operand(void *, void *, int *, MPI_Datatype *) /* NOLINT */
{
}

static int commit(int status, MPI_Datatype *type)
{
    return status == MPI_SUCCESS ? MPI_Type_commit(type) : status;
}

/* a[0] is the handle that is made or freed, and a[1] the one that it is made from. */
static int perform(const char *call, const int *a)
{
    static const int zeros[MOST_RANKS];
    MPI_Comm *comm = &comms[a[0]];
    MPI_Datatype *type = &types[a[0]];

    /* clang-format off */
    if (IS(Comm_dup)) return MPI_Comm_dup(comms[a[1]], comm);
    if (IS(Comm_split)) return MPI_Comm_split(comms[a[1]], a[2], a[3], comm);
    if (IS(Comm_create)) return create(comms[a[1]], a[2], a + 3, comm);
    if (IS(Cart_create)) return MPI_Cart_create(comms[a[1]], a[3], a + 4, zeros, a[2], comm);
    if (IS(Cart_sub)) return MPI_Cart_sub(comms[a[1]], a + 2, comm);
    if (IS(Graph_create)) return MPI_Graph_create(comms[a[1]], a[3], zeros, zeros, a[2], comm);
    if (IS(Intercomm_merge)) return MPI_Intercomm_merge(comms[a[1]], a[2], comm);
    if (IS(Comm_free)) return MPI_Comm_free(comm);
    if (IS(Op_create)) return MPI_Op_create(keep_operand, a[1], &ops[a[0]]);
    if (IS(Type_free)) return MPI_Type_free(type);
    /* clang-format on */
    if (IS(Intercomm_create))
        return MPI_Intercomm_create(comms[a[1]], a[2], comms[a[3]], a[4], 0, comm);
    if (IS(Type_contiguous))
        return commit(MPI_Type_contiguous(a[2], types[a[1]], type), type);
    if (IS(Type_vector))
        return commit(MPI_Type_vector(a[2], a[3], a[4], types[a[1]], type), type);
    if (IS(Type_indexed))
        return commit(MPI_Type_indexed(a[2], a + 3, a + 3 + a[2], types[a[1]], type), type);
    if (IS(Type_create_resized))
        return commit(MPI_Type_create_resized(types[a[1]], 0, a[2], type), type);
    return collective(call, a);
}

static void play_line(char *line)
{
    static int numbers[4 * MOST_RANKS + 16];
    char *rest;
    const char *call = strtok_r(line, " \n", &rest), *word;

    for (int *number = numbers; (word = strtok_r(nullptr, " \n", &rest));)
        *number++ = (int)strtol(word, nullptr, 10);
    probe_next_call();
    perform(call, numbers);
}

int main(int argc, char **argv)
{
    static char line[1 << 14];
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(line, sizeof line, "plan-%d.txt", rank);
    FILE *plan = fopen(line, "r");
    send_buffer = calloc(BUFFER_SIZE, 1);
    recv_buffer = calloc(BUFFER_SIZE, 1);
    if (!plan || !send_buffer || !recv_buffer) {
        perror(line);
        exit(EXIT_FAILURE);
    }
    probe_start(rank);
    while (fgets(line, sizeof line, plan))
        play_line(line);
    probe_stop();
    fclose(plan);
    return MPI_Finalize();
}
