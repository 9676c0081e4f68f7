/* A network simulator with two parameters. It holds all ranks open and pulls their calls in turn.
 *
 * A rank's messages leave one after another at the given bandwidth, and arrive one latency after
 * their last byte has left. A send is complete once it has left, a receive once it has arrived.
 * The time between two calls is computation, and is taken from the trace.
 *
 *     cc simulator.c $(pkg-config --cflags --libs cortex-mpich) -o simulator
 *     ./simulator TRACE 1e-6 12.5e9 */
#include <cortex/cortex-mpich.h>
#include <cortex/stream.h>

enum { BLOCKING = -1 }; /* in place of a request number */

struct transfer {
    struct transfer *next;
    int source, tag;
    dumpi_request request;
    bool timed; /* false for a receive whose message is not sent yet */
    bool awaited;
    double end;
};

struct rank {
    cortex_dumpi_profile *calls;
    bool started, finished;
    dumpi_clock last_stop;       /* in the trace */
    double now, link_free;       /* simulated */
    struct transfer *open;       /* its sends and receives, as posted */
    struct transfer *unexpected; /* messages to it that have no receive yet, as sent */
};

static double latency, bandwidth;
static struct rank *ranks;

/* ---- The model ---- */

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory) {
        perror("simulator");
        exit(1);
    }
    return memory;
}

static void append(struct transfer **list, struct transfer transfer)
{
    while (*list)
        list = &(*list)->next;
    *list = allocate(1, sizeof transfer);
    **list = transfer;
}

static void drop(struct transfer **link)
{
    struct transfer *dropped = *link;

    *link = dropped->next;
    free(dropped);
}

/* The link to the first match, or to the end. The plain stream has no wildcards, and folds the
 * communicator into the tag. */
static struct transfer **find(struct transfer **list, int source, int tag, bool timed)
{
    while (*list && ((*list)->source != source || (*list)->tag != tag || (*list)->timed != timed))
        list = &(*list)->next;
    return list;
}

static void post_send(struct rank *rank, int dest, int tag, dumpi_request request)
{
    double leaves = rank->now > rank->link_free ? rank->now : rank->link_free;
    rank->link_free = leaves + (double)cortex_origin_of(rank->calls)->send_bytes / bandwidth;
    struct transfer message = {
        .source = rank->calls->rank, .tag = tag, .timed = true, .end = rank->link_free + latency};
    struct transfer *receive = *find(&ranks[dest].open, message.source, tag, false);

    if (receive) {
        receive->timed = true;
        receive->end = message.end;
    } else {
        append(&ranks[dest].unexpected, message);
    }
    append(&rank->open, (struct transfer){.request = request,
                                          .timed = true,
                                          .awaited = request == BLOCKING,
                                          .end = rank->link_free});
}

static void post_receive(struct rank *rank, int source, int tag, dumpi_request request)
{
    struct transfer receive = {
        .source = source, .tag = tag, .request = request, .awaited = request == BLOCKING};
    struct transfer **message = find(&rank->unexpected, source, tag, true);

    if (*message) {
        receive.timed = true;
        receive.end = (*message)->end;
        drop(message);
    }
    append(&rank->open, receive);
}

static void await(struct rank *rank, int count, const dumpi_request *requests)
{
    for (struct transfer *transfer = rank->open; transfer; transfer = transfer->next)
        for (int i = 0; i < count; i++)
            transfer->awaited |= transfer->request == requests[i];
}

/* Completes what the rank waits for. False if some of that is not sent yet. */
static bool resume(struct rank *rank)
{
    for (struct transfer **link = &rank->open; *link;) {
        if (!(*link)->awaited) {
            link = &(*link)->next;
            continue;
        }
        if (!(*link)->timed)
            return false;
        if ((*link)->end > rank->now)
            rank->now = (*link)->end;
        drop(link);
    }
    return true;
}

/* ---- The callbacks ---- */

static struct rank *compute_until(struct rank *rank, const dumpi_time *wall)
{
    if (rank->started)
        rank->now += (wall->start.sec - rank->last_stop.sec) +
                     1e-9 * (wall->start.nsec - rank->last_stop.nsec);
    rank->started = true;
    rank->last_stop = wall->stop;
    return rank;
}

/* Defines a callback whose `action` sees the `call` and the `rank`. */
#define CALLBACK(name, type, action)                                                \
    static int name(const type *call, uint16_t thread, const dumpi_time *cpu,       \
                    const dumpi_time *wall, const dumpi_perfinfo *perf, void *user) \
    {                                                                               \
        struct rank *rank = compute_until(user, wall);                              \
        (void)call, (void)thread, (void)cpu, (void)perf;                            \
        action;                                                                     \
        return 0;                                                                   \
    }

CALLBACK(on_send, dumpi_send, post_send(rank, call->dest, call->tag, BLOCKING))
CALLBACK(on_isend, dumpi_isend, post_send(rank, call->dest, call->tag, call->request))
CALLBACK(on_recv, dumpi_recv, post_receive(rank, call->source, call->tag, BLOCKING))
CALLBACK(on_irecv, dumpi_irecv, post_receive(rank, call->source, call->tag, call->request))
CALLBACK(on_sendrecv, dumpi_sendrecv,
         (post_send(rank, call->dest, call->sendtag, BLOCKING),
          post_receive(rank, call->source, call->recvtag, BLOCKING)))
CALLBACK(on_wait, dumpi_wait, await(rank, 1, &call->request))
CALLBACK(on_waitall, dumpi_waitall, await(rank, call->count, call->requests))
CALLBACK(on_other, void, (void)rank)

/* ---- The run ---- */

/* Gives each rank that can go on one call at a time, until none can. */
static void take_turns(int size)
{
    const libundumpi_callbacks model = {.on_send = on_send,
                                        .on_isend = on_isend,
                                        .on_recv = on_recv,
                                        .on_irecv = on_irecv,
                                        .on_sendrecv = on_sendrecv,
                                        .on_wait = on_wait,
                                        .on_waitall = on_waitall};
    libundumpi_cbpair callbacks[DUMPI_END_OF_STREAM], translation[DUMPI_END_OF_STREAM];

    libundumpi_populate_callbacks(&model, callbacks);
    libundumpi_populate_callbacks(CORTEX_MPICH_TRANSLATION, translation);
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++)
        if (!callbacks[function].callout)
            callbacks[function].callout = on_other;

    for (bool moved = true; moved;) {
        moved = false;
        for (struct rank *rank = ranks; rank < ranks + size; rank++)
            if (resume(rank) && !rank->finished) {
                rank->finished = !cortex_undumpi_read_single_call(rank->calls, callbacks,
                                                                  translation, rank, NULL);
                moved = true;
            }
    }
}

/* Prints how the rank ended, and frees it. */
static bool conclude(struct rank *rank, int number)
{
    bool complete = rank->finished && !rank->open && !cortex_error(rank->calls);

    if (complete)
        printf("rank %d: %.9f s\n", number, rank->now);
    else
        fprintf(stderr, "rank %d does not finish\n", number);
    while (rank->open)
        drop(&rank->open);
    while (rank->unexpected)
        drop(&rank->unexpected);
    cortex_undumpi_close(rank->calls);
    return complete;
}

static bool simulate(cortex_source *trace, int size)
{
    bool good = true;

    ranks = allocate((size_t)size, sizeof *ranks);
    for (int i = 0; good && i < size; i++) {
        ranks[i].calls = cortex_open_rank(trace, i);
        good = ranks[i].calls != NULL;
    }
    if (good)
        take_turns(size);
    for (int i = 0; i < size; i++)
        good &= conclude(&ranks[i], i);
    free(ranks);
    return good;
}

int main(int argc, char **argv)
{
    char *after_latency, *after_bandwidth;

    if (argc == 4) {
        latency = strtod(argv[2], &after_latency);
        bandwidth = strtod(argv[3], &after_bandwidth);
    }
    if (argc != 4 || *after_latency || *after_bandwidth || !(latency >= 0 && bandwidth > 0)) {
        fprintf(stderr, "usage: %s TRACE LATENCY_IN_SECONDS BYTES_PER_SECOND\n", argv[0]);
        return 2;
    }
    cortex_source *trace = cortex_open(argv[1]);
    int size = trace ? cortex_world_size(trace) : 0;
    if (trace && size == 0)
        fprintf(stderr, "%s: nothing tells how many ranks there are\n", argv[1]);
    bool good = size > 0 && simulate(trace, size);
    cortex_close(trace);
    return good ? 0 : 1;
}
