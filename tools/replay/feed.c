#include "tools/replay/feed.h"

#include "tools/common/command.h"
#include "tools/replay/pending.h"

#include <cortex/calls.h>

/* Where the current rank has come to. */
struct position {
    bool started, finalized;
    int64_t receives;
    int64_t start, stop; /* of its latest MPI call, as recorded */
    int64_t compute;     /* that the writer has not been told of yet */
    int64_t shift;       /* what scaling has added to the time so far */
};

struct feed {
    const struct writer *writer;
    struct replay *replay;
    const struct diet *diet;
    bool cuts, leaves_ranks_out;
    bool is_choosy; /* whether a message needs more than passing on */
    bool keeps_pending;
    struct progress progress;
    struct position at;
    struct pending pending;
    struct channel *channels;
};

/* ---- Time ---- */

static inline void write_call(struct feed *feed, enum call_kind kind,
                              const struct message *messages, const dumpi_request *requests,
                              int count)
{
    struct position *at = &feed->at;

    feed->writer->call(feed->replay,
                       &(struct call){kind, at->compute, at->start + at->shift,
                                      at->stop + at->shift, count, messages, requests});
    at->compute = 0;
}

static void start_clock(struct feed *feed, int64_t start, int64_t stop)
{
    if (feed->at.started)
        return;
    feed->at = (struct position){.started = true, .start = start, .stop = stop};
    feed->replay->start = stop;
    if (feed->writer->call)
        write_call(feed, START, nullptr, nullptr, 0);
}

static inline int64_t clamp_to_window(const struct feed *feed, int64_t time)
{
    time -= feed->replay->start;
    return time < feed->diet->from    ? feed->diet->from
           : time > feed->diet->until ? feed->diet->until
                                      : time;
}

/* Every MPI call comes by here: computation is the time between them. */
static inline void pass_time(struct feed *feed, const dumpi_time *wall)
{
    struct position *at = &feed->at;
    int64_t start = nanoseconds(wall->start), gap = start - at->stop;

    if (!at->started || at->finalized)
        return;
    if (feed->cuts)
        gap = clamp_to_window(feed, start) - clamp_to_window(feed, at->stop);
    if (feed->diet->compute_scale != 1) {
        int64_t scaled = (int64_t)((double)gap * feed->diet->compute_scale + 0.5);
        at->shift += scaled - gap;
        gap = scaled;
    }
    at->compute += gap;
    at->start = start;
    at->stop = nanoseconds(wall->stop);
}

/* ---- Messages ---- */

/* Also numbers the message. One whose sender is not known has only its own time to go by. */
static bool is_in_window(struct feed *feed, struct message *message)
{
    const struct diet *diet = feed->diet;
    int64_t time = time_since_start(feed->replay, message);

    if (message->direction != COLLECTIVE && message->peer >= 0 && message->tag >= 0) {
        struct channel_key key = key_of(feed->replay->rank, message);
        const struct channel *surveyed = find_channel(diet->surveyed, key);
        message->ordinal = channel_at(&feed->channels, key)->seen[message->direction]++;
        if (surveyed)
            return surveyed->cut.before_from <= message->ordinal &&
                   message->ordinal < surveyed->cut.before_until;
    }
    return diet->from <= time && time < diet->until;
}

static bool choose(struct feed *feed, struct message *message)
{
    struct replay *replay = feed->replay;

    if (feed->writer->sent_sizes && message->direction == RECEIVE && !replay->failed &&
        cortex_sent_size(replay->source, replay->rank, feed->at.receives++, &message->bytes) != 0)
        replay->failed = true;
    if (message->direction != COLLECTIVE && message->bytes != CORTEX_UNKNOWN &&
        message->bytes < feed->diet->min_bytes)
        message->bytes = feed->diet->min_bytes;
    if (feed->leaves_ranks_out && !cortex_is_selected(replay->source, message->peer))
        return false;
    return !(feed->cuts || feed->writer->ordinals) || is_in_window(feed, message);
}

/* Completes the message, and tells whether the writer is to have it. */
static inline bool admit(struct feed *feed, struct message *message)
{
    if (!feed->at.started) {
        int64_t began = nanoseconds(message->origin->began);
        start_clock(feed, began, began);
    }
    return !feed->is_choosy || choose(feed, message);
}

/* Takes the one or two messages of a call, which lack their size and origin. */
ALWAYS_INLINE void post(struct feed *feed, const dumpi_time *wall, struct message *messages,
                        int count)
{
    const cortex_origin *origin = cortex_origin_of(feed->replay->profile);
    int kept = 0;

    for (struct message *message = messages; message < messages + count; message++) {
        message->bytes = message->direction == SEND ? origin->send_bytes : origin->recv_bytes;
        message->origin = origin;
        if (!admit(feed, message))
            continue;
        if (feed->writer->message)
            feed->writer->message(feed->replay, message);
        else if (message != &messages[kept++])
            messages[0] = *message;
    }
    if (!feed->writer->call)
        return;
    pass_time(feed, wall);
    if (kept > 0)
        write_call(feed, messages->request ? NONBLOCKING : BLOCKING, messages, nullptr, kept);
    if (kept > 0 && messages->request &&
        feed->keeps_pending) /* to copy it sooner would stall on its stores */
        add_pending(&feed->pending, messages);
}

static void wait_for(struct feed *feed, const dumpi_time *wall, const dumpi_request *requests,
                     int count)
{
    cortex_origin_of(feed->replay->profile); /* brings the messages' origin up to date */
    pass_time(feed, wall);
    if (feed->keeps_pending) {
        count = complete_pending(&feed->pending, requests, count);
        requests = feed->pending.numbers;
    }
    if (count > 0)
        write_call(feed, WAIT, feed->pending.completed, requests, count);
}

static int world_root(const cortex_collective *call, int own_rank)
{
    const cortex_comm *comm = call->comm;
    const int *roots = comm->remote_size ? comm->remote_members : comm->members;

    if (!call->rooted || call->root == CORTEX_ROOT_NEARBY)
        return CORTEX_NOBODY;
    return call->root == CORTEX_ROOT_HERE ? own_rank : roots ? roots[call->root] : CORTEX_UNKNOWN;
}

static void collective(struct feed *feed, dumpi_function function, const void *arguments)
{
    const cortex_collective *call =
        cortex_describe_collective(feed->replay->profile, function, arguments);
    cortex_origin origin = *cortex_origin_of(feed->replay->profile);

    if (!call)
        return;
    struct message message = {COLLECTIVE, world_root(call, feed->replay->rank), CORTEX_NOBODY,
                              .bytes = cortex_collective_bytes(call), .origin = &origin};
    origin.comm = call->comm->number;
    origin.algorithm = nullptr;
    if (admit(feed, &message))
        feed->writer->message(feed->replay, &message);
}

/* ---- The library's callbacks ---- */

#define CALLBACK(name, type, action)                                                             \
    static int name([[maybe_unused]] const type *a, uint16_t, const dumpi_time *,                \
                    [[maybe_unused]] const dumpi_time *wall, const dumpi_perfinfo *, void *feed) \
    {                                                                                            \
        action;                                                                                  \
        return 0;                                                                                \
    }

#define ONE(direction, peer, number) \
    post(feed, wall, &(struct message){direction, peer, a->tag, .request = (number)}, 1)
#define BEGIN start_clock(feed, nanoseconds(wall->start), nanoseconds(wall->stop))

CALLBACK(on_init, dumpi_init, BEGIN)
CALLBACK(on_init_thread, dumpi_init_thread, BEGIN)
CALLBACK(on_send, dumpi_send, ONE(SEND, a->dest, 0))
CALLBACK(on_isend, dumpi_isend, ONE(SEND, a->dest, a->request))
CALLBACK(on_recv, dumpi_recv, ONE(RECEIVE, a->source, 0))
CALLBACK(on_irecv, dumpi_irecv, ONE(RECEIVE, a->source, a->request))
CALLBACK(on_sendrecv, dumpi_sendrecv,
         post(feed, wall,
              (struct message[]){{SEND, a->dest, .tag = a->sendtag},
                                 {RECEIVE, a->source, .tag = a->recvtag}},
              2))
CALLBACK(on_wait, dumpi_wait, wait_for(feed, wall, &a->request, 1))
CALLBACK(on_waitall, dumpi_waitall, wait_for(feed, wall, a->requests, a->count))
CALLBACK(on_finalize, dumpi_finalize,
         (pass_time(feed, wall), ((struct feed *)feed)->at.finalized = true))
CALLBACK(on_other, void, pass_time(feed, wall))

#define COLLECTIVE_CALLBACK(name, number, type, member) \
    CALLBACK(member, type, collective(feed, number, a))
CORTEX_EACH_COLLECTIVE(COLLECTIVE_CALLBACK)

/* A writer of messages asks for few calls, so that the others are skipped. */
static libundumpi_callbacks callbacks_for(const struct writer *writer)
{
#define MEMBER(name, number, type, member) .member = (member),
    libundumpi_callbacks callbacks = { CORTEX_EACH_COLLECTIVE(MEMBER) };
    libundumpi_unsafe_fun other = on_other;

    if (writer->call) {
        for (const cortex_call_info *call = cortex_calls; call < cortex_calls + DUMPI_END_OF_STREAM;
             call++)
            if (call->name)
                memcpy((char *)&callbacks + call->callback_offset, &other, sizeof other);
        callbacks.on_wait = on_wait;
        callbacks.on_waitall = on_waitall;
        callbacks.on_finalize = on_finalize;
    }
    callbacks.on_init = on_init;
    callbacks.on_init_thread = on_init_thread;
    callbacks.on_send = on_send;
    callbacks.on_isend = on_isend;
    callbacks.on_recv = on_recv;
    callbacks.on_irecv = on_irecv;
    callbacks.on_sendrecv = on_sendrecv;
    return callbacks;
}

/* ---- Ranks ---- */

static void on_rank_begin(cortex_dumpi_profile *profile, void *user)
{
    struct feed *feed = user;

    feed->replay->profile = profile;
    if (feed->writer->begin_rank)
        feed->writer->begin_rank(feed->replay);
}

static void on_rank_end(cortex_dumpi_profile *, void *user)
{
    struct feed *feed = user;

    if (feed->writer->call) {
        start_clock(feed, 0, 0);
        if (!feed->at.finalized)
            feed->at.start = feed->at.stop;
        write_call(feed, FINISH, nullptr, nullptr, 0);
    }
    clear_pending(&feed->pending);
    free_channels(&feed->channels);
    if (feed->writer->end_rank)
        feed->writer->end_rank(feed->replay);
}

static void show(const struct progress *progress, double part_of_rank)
{
    if (progress->shown)
        show_progress((progress->ranks_done + part_of_rank) / progress->ranks);
}

static void on_progress(double done, void *user)
{
    struct feed *feed = user;

    if (feed->replay->failed || feed->replay->out->error)
        feed->replay->profile->active = 0;
    show(&feed->progress, done);
}

void prepare_feeding(struct feeding *feeding, const struct writer *writer, const struct diet *diet,
                     bool leaves_ranks_out)
{
    *feeding = (struct feeding){writer,
                                diet,
                                {.mpi = callbacks_for(writer),
                                 .on_rank_begin = on_rank_begin,
                                 .on_rank_end = on_rank_end,
                                 .on_progress = on_progress},
                                .leaves_ranks_out = leaves_ranks_out};
}

void feed_rank(const struct feeding *feeding, struct replay *replay, struct progress progress)
{
    const struct writer *writer = feeding->writer;
    struct feed feed = {writer,
                        replay,
                        feeding->diet,
                        .cuts = has_window(feeding->diet),
                        .leaves_ranks_out = feeding->leaves_ranks_out,
                        .progress = progress};

    feed.is_choosy = feed.diet->min_bytes > 0 || feed.cuts || feed.leaves_ranks_out ||
                     writer->sent_sizes || writer->ordinals;
    feed.keeps_pending = feed.is_choosy || !writer->only_requests;
    show(&progress, 0);
    if (cortex_is_selected(replay->source, replay->rank)) {
        cortex_read_rank(replay->source, replay->rank, &feeding->callbacks, feed.diet->translation,
                         &feed);
    } else {
        on_rank_begin(nullptr, &feed);
        on_rank_end(nullptr, &feed);
    }
}
