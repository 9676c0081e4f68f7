/* Properties of all algorithms, at sizes that no real MPICH here can run: every send is received,
 * and each rank gets the data that the collective's definition requires.
 *
 * The messages are run with the set of ranks that each has heard from. That shows whose data can
 * have arrived, and the bytes show that enough of it did. */
#include "tests/library/fixture.h"

#include <cortex/calls.h>

enum { MOST_RANKS = 3072, WORDS = MOST_RANKS / 64, MOST_MESSAGES = 1 << 20, MOST_CALLS = 64 };

/* Beyond this many ranks, messages are kept so short that no algorithm takes P^2 of them. */
enum { MOST_FOR_ALL_PAIRS = 200 };

struct call {
    dumpi_function function;
    int root, count;
    dumpi_op op;
};

struct ranks {
    uint64_t bits[WORDS];
};

struct message {
    bool sending, matched;
    int call, step, peer;
    int64_t bytes;
    struct ranks *heard; /* of a send that is posted */
};

static struct call calls[MOST_CALLS];
static int call_count, size;
static int counts[MOST_RANKS], same_counts[MOST_RANKS];
static struct message messages[MOST_MESSAGES];
static int message_count;

static struct state {
    int step_start, step_end, end; /* in `messages` */
    struct ranks heard;
    int64_t received;
} states[MOST_RANKS];

/* Rank r's block in the calls with uneven ones. None is empty. */
static int block_of(const struct call *call, int rank)
{
    return 1 + call->count / (1 + rank % 3);
}

static void write_uneven(struct rank *r, const struct call *c)
{
    const dumpi_datatype byte = DUMPI_BYTE;
    int own = block_of(c, r->rank);

    for (int rank = 0; rank < size; rank++) {
        counts[rank] = block_of(c, rank);
        same_counts[rank] = own;
    }
    if (c->function == DUMPI_Gatherv)
        CALL(r, Gatherv, gatherv, r->rank, size, own, byte, counts, nullptr, byte, c->root, WORLD);
    else if (c->function == DUMPI_Scatterv)
        CALL(r, Scatterv, scatterv, r->rank, size, counts, nullptr, byte, own, byte, c->root,
             WORLD);
    else if (c->function == DUMPI_Allgatherv)
        CALL(r, Allgatherv, allgatherv, size, own, byte, counts, nullptr, byte, WORLD);
    else if (c->function == DUMPI_Alltoallv)
        CALL(r, Alltoallv, alltoallv, size, same_counts, nullptr, byte, counts, nullptr, byte,
             WORLD);
    else
        CALL(r, Reduce_scatter, reduce_scatter, size, counts, byte, c->op, WORLD);
}

static void write_calls(struct rank *r)
{
    const dumpi_datatype byte = DUMPI_BYTE;

    CALL(r, Op_create, op_create, false, DUMPI_FIRST_USER_OP);
    for (const struct call *c = calls; c < calls + call_count; c++) {
        int n = c->count;
        /* clang-format off */
        switch (c->function) {
        case DUMPI_Barrier: CALL(r, Barrier, barrier, WORLD); break;
        case DUMPI_Bcast: CALL(r, Bcast, bcast, n, byte, c->root, WORLD); break;
        case DUMPI_Gather: CALL(r, Gather, gather, r->rank, n, byte, n, byte, c->root, WORLD); break;
        case DUMPI_Scatter: CALL(r, Scatter, scatter, r->rank, n, byte, n, byte, c->root, WORLD); break;
        case DUMPI_Allgather: CALL(r, Allgather, allgather, n, byte, n, byte, WORLD); break;
        case DUMPI_Alltoall: CALL(r, Alltoall, alltoall, n, byte, n, byte, WORLD); break;
        case DUMPI_Reduce: CALL(r, Reduce, reduce, n, byte, c->op, c->root, WORLD); break;
        case DUMPI_Allreduce: CALL(r, Allreduce, allreduce, n, byte, c->op, WORLD); break;
        case DUMPI_Scan: CALL(r, Scan, scan, n, byte, c->op, WORLD); break;
        case DUMPI_Exscan: CALL(r, Exscan, exscan, n, byte, c->op, WORLD); break;
        default: write_uneven(r, c);
        }
        /* clang-format on */
    }
}

/* ---- What the definitions require ---- */

static bool needs_data_of(const struct call *call, int rank, int other)
{
    switch (call->function) {
    case DUMPI_Bcast:
    case DUMPI_Scatter:
    case DUMPI_Scatterv:
        return other == call->root;
    case DUMPI_Reduce:
    case DUMPI_Gather:
    case DUMPI_Gatherv:
        return rank == call->root;
    case DUMPI_Scan:
    case DUMPI_Exscan:
        return other < rank;
    default:
        return true;
    }
}

/* The bytes that a rank cannot do without, which for a reduction are one operand's. */
static int64_t bytes_needed(const struct call *call, int rank)
{
    dumpi_function f = call->function;
    bool combined = f == DUMPI_Reduce || f == DUMPI_Allreduce || f == DUMPI_Scan ||
                    f == DUMPI_Exscan || f == DUMPI_Reduce_scatter;
    int64_t total = 0;

    for (int other = 0; other < size && f != DUMPI_Barrier; other++) {
        if (other == rank || !needs_data_of(call, rank, other))
            continue;
        int bytes = f == DUMPI_Scatterv || f == DUMPI_Reduce_scatter ? block_of(call, rank)
                    : f == DUMPI_Gatherv || f == DUMPI_Allgatherv || f == DUMPI_Alltoallv
                        ? block_of(call, other)
                        : call->count;
        total = combined ? bytes : total + bytes;
    }
    return total;
}

/* ---- Running the messages ---- */

static cortex_dumpi_profile *profile;

static void keep(bool sending, int peer)
{
    const cortex_origin *origin = cortex_origin_of(profile);

    if (message_count == MOST_MESSAGES)
        ck_abort_msg("too many messages");
    messages[message_count++] =
        (struct message){sending,      false, (int)origin->index - 2,
                         origin->step, peer,  sending ? origin->send_bytes : origin->recv_bytes,
                         nullptr};
    states[profile->rank].end = message_count;
}

#define KEEP(type, action)                         \
    static int on_##type(PARAMETERS(dumpi_##type)) \
    {                                              \
        action;                                    \
        return 0;                                  \
    }

KEEP(send, keep(true, call->dest))
KEEP(isend, keep(true, call->dest))
KEEP(recv, keep(false, call->source))
KEEP(irecv, keep(false, call->source))
KEEP(sendrecv, (keep(true, call->dest), keep(false, call->source)))

static void on_rank_begin(cortex_dumpi_profile *rank, void *)
{
    profile = rank;
    states[rank->rank] = (struct state){
        .step_start = message_count, .step_end = message_count, .end = message_count};
}

static bool try_to_receive(int rank, struct message *recv)
{
    struct state *own = &states[rank], *other = &states[recv->peer];

    for (struct message *send = messages + other->step_start; send < messages + other->step_end;
         send++) {
        if (!send->sending || send->matched || send->peer != rank)
            continue;
        if (send->bytes > recv->bytes)
            ck_abort_msg("rank %d has no room for a message from %d", rank, recv->peer);
        for (int word = 0; word < WORDS; word++)
            own->heard.bits[word] |= send->heard->bits[word];
        own->received += recv->peer == rank ? 0 : send->bytes;
        send->matched = recv->matched = true;
        return true;
    }
    return false;
}

/* A step's sends carry what was known when it began, and end only when they are received. */
static bool advance(int rank, int call)
{
    static struct ranks before_step[MOST_RANKS];
    struct state *state = &states[rank];
    bool moved = false, finished = true;

    for (struct message *m = messages + state->step_start; m < messages + state->step_end; m++) {
        moved |= !m->sending && !m->matched && try_to_receive(rank, m);
        finished &= m->matched;
    }
    if (!finished)
        return moved;
    state->step_start = state->step_end;
    before_step[rank] = state->heard;
    while (state->step_end < state->end && messages[state->step_end].call == call &&
           messages[state->step_end].step == messages[state->step_start].step)
        messages[state->step_end++].heard = &before_step[rank];
    return moved || state->step_end > state->step_start;
}

static const char *fault_of(const struct call *call, int rank)
{
    const struct state *state = &states[rank];

    if (state->step_start != state->step_end)
        return "is left waiting";
    for (int other = 0; other < size; other++)
        if (needs_data_of(call, rank, other) && !(state->heard.bits[other / 64] >> other % 64 & 1))
            return "misses a rank's data";
    return state->received < bytes_needed(call, rank) ? "gets too few bytes" : nullptr;
}

static void run(const struct call *call)
{
    for (int rank = 0; rank < size; rank++) {
        states[rank].heard = (struct ranks){};
        states[rank].heard.bits[rank / 64] = UINT64_C(1) << rank % 64;
        states[rank].received = 0;
    }
    for (bool moved = true; moved;) {
        moved = false;
        for (int rank = 0; rank < size; rank++)
            moved |= advance(rank, (int)(call - calls));
    }
    for (int rank = 0; rank < size; rank++) {
        const char *fault = fault_of(call, rank);
        if (fault)
            ck_abort_msg("%s of %d, root %d: rank %d of %d %s",
                         dumpi_function_label(call->function), call->count, call->root, rank, size,
                         fault);
    }
}

/* ---- The cases ---- */

static void add_call(dumpi_function function)
{
    bool moves_blocks = function == DUMPI_Allgather || function == DUMPI_Allgatherv ||
                        function == DUMPI_Alltoall || function == DUMPI_Reduce_scatter;
    int most = size <= MOST_FOR_ALL_PAIRS ? (function == DUMPI_Allgatherv ? 1 << 15 : 1 << 21)
               : moves_blocks             ? 16
               : function == DUMPI_Bcast  ? 12288
                                          : 1 << 21;
    int count = 1 + random_below(most) / (1 << random_below(2) * random_below(16));

    calls[call_count++] = (struct call){function, random_below(size), count,
                                        random_below(3) ? DUMPI_BOR : DUMPI_FIRST_USER_OP};
}

static void place_ranks(cortex_source *source, int way)
{
    FILE *file = fopen("nodes", "w");
    int nodes = 1 + random_below(size);

    ck_assert_ptr_nonnull(file);
    for (int rank = 0; rank < size; rank++)
        fprintf(file, "%d\n",
                way == 0   ? rank
                : way == 1 ? rank * nodes / size
                           : random_below(nodes));
    fclose(file);
    ck_assert_int_eq(cortex_place_ranks(source, 0, "nodes"), 0);
}

START_TEST(collectives_deliver_their_data)
{
    static const int sizes[] = {2, 3, 7, 12, 24, 33, 64, 100, 129, 1000, 2048, 3001};
    static const cortex_callbacks callbacks = {.mpi = {.on_send = on_send,
                                                       .on_isend = on_isend,
                                                       .on_recv = on_recv,
                                                       .on_irecv = on_irecv,
                                                       .on_sendrecv = on_sendrecv},
                                               .on_rank_begin = on_rank_begin};

    size = sizes[_i / 3];
    for (int i = 0; i < _i; i++)
        random_below(2);
    for (int round = 0; round < (size <= MOST_FOR_ALL_PAIRS ? 3 : 1); round++)
        for (dumpi_function function = 0; function < DUMPI_END_OF_STREAM; function++)
            if (cortex_calls[function].role == CORTEX_ROLE_COLLECTIVE &&
                function != DUMPI_Alltoallw &&
                (function != DUMPI_Alltoallv || size <= MOST_FOR_ALL_PAIRS))
                add_call(function);
    if (_i % 2 && size <= MOST_FOR_ALL_PAIRS)
        ck_assert_int_eq(
            cortex_mpich_set(
                "MPIR_CVAR_BCAST_INTRA_ALGORITHM=scatter_recursive_doubling_allgather"),
            0);
    write_trace(size, write_calls);

    cortex_source *source = cortex_open("t");
    cortex_verdict verdict;
    place_ranks(source, _i % 3);
    ck_assert_int_eq(cortex_read(source, &callbacks, CORTEX_MPICH_TRANSLATION, nullptr), 0);
    for (const struct call *call = calls; call < calls + call_count; call++)
        run(call);
    ck_assert_msg(cortex_check(source, CORTEX_MPICH_TRANSLATION, &verdict) == 0, "%s",
                  captured.last);
    ck_assert_int_eq(verdict.buffered, 0);
    ck_assert_int_eq(2 * verdict.messages, message_count);
    cortex_close(source);
}
END_TEST

void add_algorithm_tests(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "algorithms"), collectives_deliver_their_data, 0, 12 * 3);
}
