#include "tools/replay/feed.h"

#include "tools/common/command.h"

#include <cortex/call-list.h>

#include <unistd.h>

struct feed {
    const struct writer *writer;
    struct replay *replay;
    bool started;
    bool shows_progress;
};

static inline void write_message(struct feed *feed, struct message *message)
{
    if (!feed->started)
        feed->replay->start = nanoseconds(message->origin->began);
    feed->started = true;
    feed->writer->message(feed->replay, message);
}

static inline void transfer(struct feed *feed, enum direction direction, int peer, int tag)
{
    const cortex_origin *origin = cortex_origin_of(feed->replay->profile);
    write_message(feed, &(struct message){
                            direction, peer, tag,
                            direction == SEND ? origin->send_bytes : origin->recv_bytes, origin});
}

static int world_root(const cortex_collective *call, int own_rank)
{
    const cortex_comm *comm = call->comm;
    const int *roots = comm->remote_size ? comm->remote_members : comm->members;

    if (!call->rooted || call->root == CORTEX_ROOT_NEARBY)
        return CORTEX_NOBODY;
    return call->root == CORTEX_ROOT_HERE ? own_rank : roots ? roots[call->root] : CORTEX_UNKNOWN;
}

/* Its bytes are those of the one count that the call names, or of all its counts. */
static void collective(struct feed *feed, dumpi_function function, const void *arguments)
{
    const cortex_collective *call =
        cortex_describe_collective(feed->replay->profile, function, arguments);
    cortex_origin origin = *cortex_origin_of(feed->replay->profile);

    if (!call)
        return;
    bool remote = call->comm->remote_size > 0 && function != DUMPI_Reduce_scatter;
    int blocks = !call->send.counts ? 1 : remote ? call->comm->remote_size : call->comm->size;
    struct message message = {COLLECTIVE, world_root(call, feed->replay->rank), CORTEX_NOBODY, 0,
                              &origin};
    for (int i = 0; i < blocks; i++)
        message.bytes += cortex_block_bytes(&call->send, i);
    origin.comm = call->comm->number;
    origin.algorithm = NULL;
    write_message(feed, &message);
}

static void start_clock(struct feed *feed, const dumpi_time *wall)
{
    feed->replay->start = nanoseconds(wall->stop);
    feed->started = true;
}

#define CALLBACK(name, type, action)                                                               \
    static int name(const type *a, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall, \
                    const dumpi_perfinfo *perf, void *feed)                                        \
    {                                                                                              \
        (void)a, (void)thread, (void)cpu, (void)wall, (void)perf;                                  \
        action;                                                                                    \
        return 0;                                                                                  \
    }

CALLBACK(on_init, dumpi_init, start_clock(feed, wall))
CALLBACK(on_init_thread, dumpi_init_thread, start_clock(feed, wall))
CALLBACK(on_send, dumpi_send, transfer(feed, SEND, a->dest, a->tag))
CALLBACK(on_isend, dumpi_isend, transfer(feed, SEND, a->dest, a->tag))
CALLBACK(on_recv, dumpi_recv, transfer(feed, RECEIVE, a->source, a->tag))
CALLBACK(on_irecv, dumpi_irecv, transfer(feed, RECEIVE, a->source, a->tag))
CALLBACK(on_sendrecv, dumpi_sendrecv,
         (transfer(feed, SEND, a->dest, a->sendtag),
          transfer(feed, RECEIVE, a->source, a->recvtag)))

#define COLLECTIVE_CALLBACK(name, number, type, member) \
    CALLBACK(member, type, collective(feed, number, a))
#define MEMBER(name, number, type, member) .member = (member),
CORTEX_EACH_COLLECTIVE(COLLECTIVE_CALLBACK)

static void on_rank_begin(cortex_dumpi_profile *profile, void *user)
{
    struct feed *feed = user;

    feed->replay->profile = profile;
    feed->replay->rank = profile->rank;
    feed->started = false;
    if (feed->writer->begin_rank)
        feed->writer->begin_rank(feed->replay);
}

static void on_rank_end(cortex_dumpi_profile *profile, void *user)
{
    struct feed *feed = user;

    (void)profile;
    if (feed->writer->end_rank)
        feed->writer->end_rank(feed->replay);
}

static void on_progress(double done, void *user)
{
    struct feed *feed = user;

    if (feed->replay->out->error)
        cortex_stop(feed->replay->source);
    if (feed->shows_progress)
        show_progress(done);
}

bool feed_writer(const struct writer *writer, struct replay *replay,
                 const libundumpi_callbacks *translation)
{
    static const cortex_callbacks callbacks = {.mpi = {.on_init = on_init,
                                                       .on_init_thread = on_init_thread,
                                                       .on_send = on_send,
                                                       .on_isend = on_isend,
                                                       .on_recv = on_recv,
                                                       .on_irecv = on_irecv,
                                                       .on_sendrecv = on_sendrecv,
                                                       CORTEX_EACH_COLLECTIVE(MEMBER)},
                                               .on_rank_begin = on_rank_begin,
                                               .on_rank_end = on_rank_end,
                                               .on_progress = on_progress};
    /* Rows that scroll by on the terminal are progress enough. */
    struct feed feed = {writer, replay,
                        .shows_progress = writer->end || !isatty(replay->out->descriptor)};

    if (writer->begin)
        writer->begin(replay);
    bool complete = cortex_read(replay->source, &callbacks, translation, &feed) == 0;
    hide_progress();
    if (writer->end)
        writer->end(replay);
    return complete;
}
