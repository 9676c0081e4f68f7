/* A rank's message records as MPI calls.
 *
 * Caliper records no requests: a send shows where it starts, and a receive where it completes. So
 * each MPI_Irecv is given the next receive that completes, which a second reading finds ahead of
 * the first. A send completes in a later wait that has no receive to account for it. */
#include "readers/caliper/collectives.h"
#include "support/text.h"

struct made_call {
    dumpi_function function;
    int64_t index;
    cortex_arguments arguments;
};

struct requests {
    CX_VECTOR(dumpi_request) all;
    size_t oldest;
};

struct rank_reader {
    struct cx_reader base;
    struct cx_cali_survey *survey;
    const struct cx_cali_part *part;
    size_t part_index;
    int rank;

    struct progress {
        struct cx_cali_member member;
        struct cx_cali_operations call, ahead;
        size_t ahead_message;             /* the next to look at in `ahead` */
        int64_t ahead_receives, receives; /* passed by `ahead`; posted */
        struct requests sends, posted;
        dumpi_request last_request;

        /* What the current call has become. */
        CX_VECTOR(struct made_call) made;
        size_t next;
        CX_VECTOR(dumpi_request) completed;
        struct cx_cali_blocks blocks;
    } at;

    dumpi_time wall;
    struct cx_call delivered;
};

/* A failure is the file's, and ends the reading after the current call. */
static void check_room(struct progress *at, bool room)
{
    if (!room)
        cx_cali_out_of_memory(&at->call.file);
}

static void make(struct progress *at, dumpi_function function, int64_t index,
                 cortex_arguments arguments)
{
    check_room(at, CX_APPEND(at->made, ((struct made_call){function, index, arguments})));
}

static dumpi_comm comm_of(struct rank_reader *reader, struct cx_cali_operations *call,
                          const struct cx_cali_message *message)
{
    const struct cx_cali_membership *membership =
        cx_cali_join(reader->survey, &reader->at.member, &call->file, message);
    return (dumpi_comm)(membership ? membership->comm->number : DUMPI_COMM_NULL);
}

/* ---- Requests. One for MPI_PROC_NULL keeps its place in the queue. ---- */

static dumpi_request start_request(struct progress *at, struct requests *queue, bool is_null)
{
    dumpi_request request = DUMPI_REQUEST_NULL;

    if (!is_null)
        request = at->last_request =
            at->last_request == INT32_MAX ? DUMPI_FIRST_USER_REQUEST : at->last_request + 1;
    if (queue->oldest > queue->all.count / 2) {
        queue->all.count -= queue->oldest;
        memmove(queue->all.items, queue->all.items + queue->oldest,
                queue->all.count * sizeof request);
        queue->oldest = 0;
    }
    check_room(at, CX_APPEND(queue->all, request));
    return request;
}

static void complete(struct progress *at, struct requests *queue, size_t most)
{
    for (; most > 0 && queue->oldest < queue->all.count; most--) {
        dumpi_request request = queue->all.items[queue->oldest++];
        check_room(at, request == DUMPI_REQUEST_NULL || CX_APPEND(at->completed, request));
    }
}

static void make_wait(struct progress *at)
{
    dumpi_request *requests = at->completed.items;
    int count = (int)at->completed.count;

    if (count == 1 && at->call.function != DUMPI_Waitall)
        make(at, DUMPI_Wait, at->call.last_index, (cortex_arguments){.as_wait.request = *requests});
    else if (count > 0)
        make(at, DUMPI_Waitall, at->call.last_index,
             (cortex_arguments){.as_waitall = {.count = count, .requests = requests}});
}

/* ---- Messages ---- */

#define ENVELOPE(message, peer_member, number)                                         \
    .count = (message)->bytes, .datatype = DUMPI_BYTE, .peer_member = (message)->peer, \
    .tag = (message)->tag, .comm = (number)

static bool blocks_to_send(dumpi_function function)
{
    return function == DUMPI_Send || function == DUMPI_Bsend || function == DUMPI_Ssend ||
           function == DUMPI_Rsend;
}

static bool exchanges(dumpi_function function)
{
    return function == DUMPI_Sendrecv || function == DUMPI_Sendrecv_replace;
}

static bool completes_request(const struct cx_cali_operations *call,
                              const struct cx_cali_message *message)
{
    return message->way == CX_CALI_RECEIVED && call->function != DUMPI_Recv &&
           !exchanges(call->function);
}

/* All send modes have the same arguments. */
static void send_message(struct rank_reader *reader, const struct cx_cali_message *message)
{
    struct progress *at = &reader->at;
    dumpi_function function = at->call.function;
    dumpi_comm comm = comm_of(reader, &at->call, message);

    if (blocks_to_send(function)) {
        if (message->peer >= 0)
            make(at, function, message->index,
                 (cortex_arguments){.as_send = {ENVELOPE(message, dest, comm)}});
        return;
    }
    dumpi_request request = start_request(at, &at->sends, message->peer < 0);
    bool has_mode =
        function == DUMPI_Ibsend || function == DUMPI_Issend || function == DUMPI_Irsend;
    if (message->peer >= 0)
        make(at, has_mode ? function : DUMPI_Isend, message->index,
             (cortex_arguments){.as_isend = {ENVELOPE(message, dest, comm), .request = request}});
}

static void post_receive(struct rank_reader *reader, const struct cx_cali_message *message,
                         dumpi_comm comm, int64_t index)
{
    struct progress *at = &reader->at;
    dumpi_request request = start_request(at, &at->posted, message->peer < 0);

    at->receives++;
    if (message->peer >= 0)
        make(at, DUMPI_Irecv, index,
             (cortex_arguments){.as_irecv = {ENVELOPE(message, source, comm), .request = request}});
}

/* One that never completes is left out. Damage ahead is reported when the reading gets there. */
static void post_next_receive(struct rank_reader *reader)
{
    struct progress *at = &reader->at;

    do {
        while (at->ahead_message < at->ahead.messages.count) {
            const struct cx_cali_message *message = &at->ahead.messages.items[at->ahead_message++];
            if (!completes_request(&at->ahead, message) || at->ahead_receives++ < at->receives)
                continue;
            dumpi_comm comm = comm_of(reader, &at->ahead, message);
            if (comm != DUMPI_COMM_NULL)
                post_receive(reader, message, comm, at->call.last_index);
            return;
        }
        at->ahead_message = 0;
    } while (cx_cali_next_operation(&at->ahead));
    at->ahead.messages.count = 0;
}

static void receive_message(struct rank_reader *reader, const struct cx_cali_message *message)
{
    struct progress *at = &reader->at;
    dumpi_comm comm = comm_of(reader, &at->call, message);

    if (at->call.function == DUMPI_Recv) {
        if (message->peer >= 0)
            make(at, DUMPI_Recv, message->index,
                 (cortex_arguments){.as_recv = {ENVELOPE(message, source, comm)}});
        return;
    }
    if (at->posted.oldest == at->posted.all.count)
        post_receive(reader, message, comm, message->index);
    complete(at, &at->posted, 1);
}

/* With MPI_PROC_NULL on one side it is a send or a receive. */
static void exchange(struct rank_reader *reader, const struct cx_cali_message *out,
                     const struct cx_cali_message *in)
{
    struct progress *at = &reader->at;
    dumpi_comm comm = comm_of(reader, &at->call, in);

    if (out->peer >= 0 && in->peer >= 0)
        make(at, DUMPI_Sendrecv, out->index,
             (cortex_arguments){.as_sendrecv = {.sendcount = out->bytes,
                                                .sendtype = DUMPI_BYTE,
                                                .dest = out->peer,
                                                .sendtag = out->tag,
                                                .recvcount = in->bytes,
                                                .recvtype = DUMPI_BYTE,
                                                .source = in->peer,
                                                .recvtag = in->tag,
                                                .comm = comm}});
    else if (out->peer >= 0)
        make(at, DUMPI_Send, out->index,
             (cortex_arguments){.as_send = {ENVELOPE(out, dest, comm)}});
    else if (in->peer >= 0)
        make(at, DUMPI_Recv, in->index,
             (cortex_arguments){.as_recv = {ENVELOPE(in, source, comm)}});
}

static void join_collective(struct rank_reader *reader, const struct cx_cali_message *message)
{
    struct progress *at = &reader->at;
    struct cx_cali_membership *membership =
        cx_cali_join(reader->survey, &at->member, &at->call.file, message);
    cortex_arguments arguments;

    if (at->call.messages.count > 1)
        cx_cali_fail(&at->call.file, "a collective has more than one message record");
    else if (membership &&
             cx_cali_collective(&at->call, message, membership, &at->blocks, &arguments))
        make(at, at->call.function, message->index, arguments);
}

/* ---- Calls ---- */

static void convert_messages(struct rank_reader *reader)
{
    struct cx_cali_operations *call = &reader->at.call;
    const struct cx_cali_message *pair = call->messages.items;

    if (!exchanges(call->function)) {
        CX_EACH (message, call->messages)
            (message->way == CX_CALI_SENT       ? send_message
             : message->way == CX_CALI_RECEIVED ? receive_message
                                                : join_collective)(reader, message);
    } else if (call->messages.count == 2 && pair[0].way == CX_CALI_SENT &&
               pair[1].way == CX_CALI_RECEIVED) {
        exchange(reader, &pair[0], &pair[1]);
    } else {
        cx_cali_fail(&call->file, "MPI_Sendrecv needs a send and a receive record between its "
                                  "begin and end events");
    }
}

static void convert(struct rank_reader *reader)
{
    struct progress *at = &reader->at;
    dumpi_function function = at->call.function;
    bool quiet = at->call.messages.count == 0;

    convert_messages(reader);
    if (function == DUMPI_Irecv || (quiet && function == DUMPI_Start))
        post_next_receive(reader);
    if (function == DUMPI_Waitall || function == DUMPI_Finalize)
        complete(at, &at->sends, SIZE_MAX);
    else if (quiet &&
             (function == DUMPI_Wait || function == DUMPI_Waitany || function == DUMPI_Waitsome))
        complete(at, &at->sends, 1);
    make_wait(at);
    if (function == DUMPI_Init || function == DUMPI_Init_thread)
        make(at, DUMPI_Init, at->call.last_index, (cortex_arguments){.as_init = {}});
    if (function == DUMPI_Finalize)
        make(at, DUMPI_Finalize, at->call.last_index, (cortex_arguments){.as_finalize = {}});
    if (at->made.count == 0) /* or its time would look like computation */
        make(at, DUMPI_Wtime, at->call.last_index, (cortex_arguments){.as_wtime = {}});
}

/* Sends that nothing waited for complete at the end of the file. */
static bool refill(struct rank_reader *reader)
{
    struct progress *at = &reader->at;

    at->made.count = at->next = 0;
    for (bool more = true; more && at->made.count == 0;) {
        at->completed.count = 0;
        more = cx_cali_next_operation(&at->call);
        if (more) {
            convert(reader);
        } else {
            at->call.start = at->call.stop;
            complete(at, &at->sends, SIZE_MAX);
            make_wait(at);
        }
    }

    const char *error = at->call.file.error ? at->call.file.error : cx_cali_mishap(&at->ahead.file);
    if (error && !reader->base.error)
        reader->base.error = cx_text("%s", error);
    return at->made.count > 0 && !reader->base.error;
}

static dumpi_clock clock_at(int64_t nanoseconds)
{
    return dumpi_clock_init_scale(nanoseconds, 1000000000);
}

/* When a call becomes several, the last takes all of its time. */
static const struct cx_call *next_call(struct cx_reader *base)
{
    struct rank_reader *reader = (struct rank_reader *)base;
    struct progress *at = &reader->at;

    if (base->error || (at->next == at->made.count && !refill(reader)))
        return nullptr;
    const struct made_call *made = &at->made.items[at->next++];
    reader->wall.start = clock_at(at->call.start);
    reader->wall.stop = clock_at(at->next == at->made.count ? at->call.stop : at->call.start);
    reader->delivered =
        cx_posted_call(made->function, &made->arguments, 0, nullptr, &reader->wall, nullptr);
    reader->delivered.index = made->index;
    return &reader->delivered;
}

/* ---- The reader ---- */

static void start(struct rank_reader *reader)
{
    reader->at = (struct progress){.member.rank = reader->rank,
                                   .last_request = DUMPI_FIRST_USER_REQUEST - 1};
    cx_cali_operations_open(&reader->at.call, reader->part);
    cx_cali_operations_open(&reader->at.ahead, reader->part);
}

static void stop(struct rank_reader *reader)
{
    struct progress *at = &reader->at;

    cx_cali_operations_close(&at->call);
    cx_cali_operations_close(&at->ahead);
    free(at->member.by_number.items);
    free(at->sends.all.items);
    free(at->posted.all.items);
    free(at->made.items);
    free(at->completed.items);
    free(at->blocks.items);
    cx_text_free(reader->base.error);
    reader->base.error = nullptr;
}

static void close_reader(struct cx_reader *base)
{
    stop((struct rank_reader *)base);
    free(base);
}

static void rewind_reader(struct cx_reader *base)
{
    stop((struct rank_reader *)base);
    start((struct rank_reader *)base);
}

static double progress(const struct cx_reader *base)
{
    return cx_cali_progress(&((const struct rank_reader *)base)->at.call.file);
}

static bool count_calls(struct cx_reader *base, dumpi_footer *counts)
{
    const struct rank_reader *reader = (const struct rank_reader *)base;

    cx_cali_count_untraced(reader->survey, reader->part_index, counts);
    return true;
}

static bool no_type_sizes(struct cx_reader *, dumpi_sizeof *)
{
    return false;
}

static bool no_host(struct cx_reader *, char **)
{
    return false;
}

static bool declared_comm(struct cx_reader *base, dumpi_comm number, cortex_comm *facts)
{
    const struct rank_reader *reader = (const struct rank_reader *)base;
    int position;
    const struct cx_cali_comm *comm =
        cx_cali_comm_of(reader->survey, reader->rank, number, &position);

    if (comm)
        *facts = (cortex_comm){.number = comm->index + 1, /* 1 is MPI_COMM_SELF */
                               .rank = position,
                               .size = comm->size,
                               .members = comm->members};
    return comm != nullptr;
}

static const struct cx_reader_methods methods = {.close = close_reader,
                                                 .rewind = rewind_reader,
                                                 .progress = progress,
                                                 .count_calls = count_calls,
                                                 .type_sizes = no_type_sizes,
                                                 .host = no_host,
                                                 .declared_comm = declared_comm};

static int against_part(const void *rank, const void *part)
{
    return *(const int *)rank - ((const struct cx_cali_part *)part)->rank;
}

static const struct cx_cali_part *part_of(const struct cx_cali_run *run, int rank, char **error)
{
    const struct cx_cali_part *first = run->parts.items, *last = first + run->parts.count - 1;
    const struct cx_cali_part *part =
        bsearch(&rank, first, run->parts.count, sizeof *first, against_part);

    if (!part) {
        *error = cx_text("no .cali file beside %s holds rank %d", last->path, rank);
        return nullptr;
    }
    part -= part > first && part[-1].rank == rank;
    if (part == last || part[1].rank != rank)
        return part;
    *error = cx_text("%s and %s both hold rank %d; keep each run in a folder of its own",
                     part->path, part[1].path, rank);
    return nullptr;
}

struct cx_reader *cx_cali_open_rank(struct cx_run *base, int rank, char **error)
{
    struct cx_cali_run *run = (struct cx_cali_run *)base;
    const struct cx_cali_part *part = part_of(run, rank, error);

    if (!part)
        return nullptr;
    if (rank >= base->size) {
        *error = cx_text("%s: mpi.world.size is missing, or too small for rank %d; name the "
                         "folder of all ranks",
                         part->path, rank);
        return nullptr;
    }
    pthread_mutex_lock(&run->lock);
    if (!run->survey && !run->survey_error)
        run->survey = cx_cali_survey_new(run, &run->survey_error);
    pthread_mutex_unlock(&run->lock);

    struct rank_reader *reader = run->survey ? calloc(1, sizeof *reader) : nullptr;
    if (!reader) {
        *error = cx_text("%s", run->survey ? "out of memory" : run->survey_error);
        return nullptr;
    }
    reader->base = (struct cx_reader){.next = next_call, .methods = &methods, .path = part->path};
    reader->survey = run->survey;
    reader->part = part;
    reader->part_index = (size_t)(part - run->parts.items);
    reader->rank = rank;
    start(reader);
    return &reader->base;
}
