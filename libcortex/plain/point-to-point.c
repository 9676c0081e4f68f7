#include "plain/point-to-point.h"

#include "plain/emit.h"
#include "plain/foresight.h"
#include "plain/tags.h"
#include "stream/errors.h"

/* ---- From a recorded message to a plain one ---- */

static inline struct cx_message sent(int count, dumpi_datatype datatype, int dest, int tag)
{
    return (struct cx_message){
        .sending = true, .peer = dest, .tag = tag, .count = count, .datatype = datatype};
}

static inline struct cx_message received(int count, dumpi_datatype datatype, int source, int tag)
{
    return (struct cx_message){.peer = source, .tag = tag, .count = count, .datatype = datatype};
}

static inline struct cx_message in_mode(struct cx_message send, dumpi_function function)
{
    send.synchronous =
        function == DUMPI_Ssend || function == DUMPI_Issend || function == DUMPI_Ssend_init;
    send.buffered =
        function == DUMPI_Bsend || function == DUMPI_Ibsend || function == DUMPI_Bsend_init;
    return send;
}

/* MPI_PROC_NULL is -2 in Open MPI. In MPICH it is -1, which as a source may be a wildcard too. */
static inline bool has_null_peer(const struct cx_message *message)
{
    return message->peer < (message->sending ? 0 : DUMPI_ANY_SOURCE);
}

/* Looks up what the communicator and the datatype mean now. False if there is no message. */
static bool resolve(struct cx_handle *handle, struct cx_message *message, dumpi_comm number,
                    struct cx_route *route)
{
    const struct cx_comm *comm =
        has_null_peer(message) ? nullptr : cx_comm_get(handle, &handle->comms, number);

    if (message->sending && has_null_peer(message) && handle->plain.purpose == CX_FORESEE)
        cx_foresee_null_send(handle);
    if (!comm)
        return false;
    *route = comm->route;
    message->comm = route->comm;
    if (route->size == 0) {
        cx_comm_missing(handle, comm);
    } else if (message->peer >= route->size) {
        cx_cannot_tell(handle, "the peer is %d, but its communicator has %d ranks", message->peer,
                       route->size);
        route->size = 0;
    }

    int64_t size =
        message->count == 0 ? 0 : cx_size_of(handle, &handle->datatypes, message->datatype);
    if (!cx_fits(message->count, size)) {
        cx_report_misfit(handle, message->count, size, message->datatype);
        cx_measure_in_bytes(handle, message, CORTEX_UNKNOWN);
    } else {
        message->bytes = message->count * size;
        if (size == 0 || size > INT32_MAX)
            cx_measure_in_bytes(handle, message, message->bytes);
    }
    return !handle->error;
}

/* Asks foresight where there is doubt, or tells it if this is its scout. */
static enum cx_fate look_ahead(struct cx_handle *handle, struct cx_message *message,
                               const struct cx_route *route, const dumpi_status *status,
                               struct cx_request *request, int position)
{
    struct cx_plain *plain = &handle->plain;
    bool wild =
        !message->sending && (message->peer == DUMPI_ANY_SOURCE || message->tag == DUMPI_ANY_TAG);
    struct cx_note note = {.peer = message->peer,
                           .tag = message->tag,
                           .next_peer = -1,
                           .fate = wild ? CX_OPEN : CX_FIRM,
                           .sending = message->sending,
                           .optional = message->peer == DUMPI_ANY_SOURCE};

    if (wild && status)
        cx_apply_status(&note, route, status, false);
    if (note.fate == CX_OPEN || (request && plain->may_cancel))
        note.key = cx_note_key(plain, position);
    if (request) {
        request->note = note.key;
        request->route = *route;
    }
    if (plain->purpose == CX_FORESEE && note.fate == CX_OPEN && note.optional)
        note.kind = cx_foresee_kind(handle, note.key, message->bytes);
    if (plain->purpose == CX_FORESEE)
        cx_foresee_post(handle, &note, route->comm, !request);
    else if (note.key)
        cx_consult(handle, &note, !request);
    handle->origin.doubt = (struct cx_doubt){note.fate == CX_OPEN ? note.key : 0,
                                             note.next_peer,
                                             note.kind,
                                             note.depends,
                                             note.optional,
                                             note.empty};
    message->peer = note.peer;
    message->tag = note.tag;
    return note.fate;
}

/* Gives a resolved message its world rank and plain tag. False if none is to be emitted. `request`
 * is NULL for a blocking call, which may have a `status`. */
static bool address(struct cx_handle *handle, struct cx_message *message,
                    const struct cx_route *route, const dumpi_status *status,
                    struct cx_request *request, int position)
{
    bool delivering = handle->plain.purpose == CX_DELIVER;

    if (route->size == 0) {
        message->peer = message->tag = CORTEX_UNKNOWN;
        return delivering;
    }
    if (message->peer >= 0)
        message->peer = cx_world_rank(route, message->peer);
    if (look_ahead(handle, message, route, status, request, position) == CX_VOID || handle->error)
        return false;
    if (delivering)
        message->tag = cx_plain_tag(handle, route->context, message->tag);
    return handle->plain.purpose != CX_FORESEE;
}

/* Most messages need none of the care above. This takes them the short way, and tells so. */
CX_INLINE bool is_ordinary(struct cx_handle *handle, struct cx_message *message, dumpi_comm number,
                           bool nonblocking)
{
    const struct cx_comm *comm = cx_comm_if_ready(&handle->comms, number);
    int64_t size = cx_size_if_live(&handle->datatypes, message->datatype);

    if (CX_SELDOM(!comm || (unsigned)message->peer >= (unsigned)comm->route.size ||
                  (message->tag | message->count) < 0 || size <= 0 || size > INT32_MAX ||
                  message->count * size > CX_MOST_BYTES ||
                  (nonblocking && handle->plain.may_cancel)))
        return false;
    message->bytes = message->count * size;
    message->comm = comm->route.comm;
    message->peer = cx_world_rank(&comm->route, message->peer);
    if (CX_USUALLY(handle->plain.purpose == CX_DELIVER))
        message->tag = cx_plain_tag(handle, comm->route.context, message->tag);

    return true;
}

/* The long way. False if there is no message. */
CX_INLINE bool make_plain(struct cx_handle *handle, struct cx_message *message, dumpi_comm number,
                          const dumpi_status *status, struct cx_request *request)
{
    struct cx_route route;

    return resolve(handle, message, number, &route) &&
           address(handle, message, &route, status, request, 0);
}

/* The scout that foresees only counts an ordinary message, and is then done with it. */
static inline bool is_only_counted(struct cx_handle *handle, const struct cx_message *message)
{
    if (CX_USUALLY(handle->plain.purpose != CX_FORESEE))
        return false;
    cx_foresee_post(handle,
                    &(struct cx_note){.peer = message->peer,
                                      .tag = message->tag,
                                      .fate = CX_FIRM,
                                      .sending = message->sending},
                    message->comm, false);
    return true;
}

CX_INLINE bool is_emitted(struct cx_handle *handle, struct cx_message *message, dumpi_comm comm,
                          const dumpi_status *status)
{
    return is_ordinary(handle, message, comm, false)
               ? !is_only_counted(handle, message)
               : make_plain(handle, message, comm, status, nullptr);
}

static inline struct cx_moment moment_of(const struct cx_call *call, bool last)
{
    return (struct cx_moment){call, DUMPI_COMM_WORLD, last};
}

/* Either message may be NULL. */
CX_INLINE void exchange(struct cx_handle *handle, const struct cx_call *call, dumpi_comm comm,
                        struct cx_message *send, struct cx_message *recv,
                        const dumpi_status *status)
{
    if (send && !is_emitted(handle, send, comm, nullptr))
        send = nullptr;
    if (recv && !is_emitted(handle, recv, comm, status))
        recv = nullptr;
    if (send && send->buffered)
        cx_keep_request(handle, &handle->plain.deferred,
                        cx_emit_nonblocking(handle, moment_of(call, true), send));
    else
        cx_emit_blocking(handle, moment_of(call, true), send, recv, status);
}

/* ---- Requests ---- */

/* The program will not wait for it, so the stream does at its end. Earlier might deadlock. */
static void abandon(struct cx_handle *handle, struct cx_request *request)
{
    if (request->active && request->fresh)
        cx_keep_request(handle, &handle->plain.deferred, request->fresh);
    if (request->active && request->note && handle->plain.purpose == CX_FORESEE)
        cx_foresee_end(handle, request, nullptr);
    cx_request_remove(&handle->plain.requests, request);
}

CX_INLINE struct cx_request *open_request(struct cx_handle *handle, const struct cx_call *call,
                                          dumpi_request number, bool exclusive)
{
    struct cx_requests *table = &handle->plain.requests;
    struct cx_request *request = cx_request_find(table, number, call->thread);

    if (CX_SELDOM(request && request->thread == call->thread &&
                  (exclusive || request->exclusive))) {
        handle->plain.omissions.counts[CX_UNRECORDED_WAITS] += request->active;
        abandon(handle, request);
    }
    request = cx_request_add(table, number, call->thread);
    if (!request) {
        cx_out_of_memory(handle);
        return nullptr;
    }
    request->exclusive = exclusive;
    return request;
}

static inline void activate(struct cx_request *request)
{
    request->active = true;
    request->cancelling = false;
    request->fresh = 0;
    request->note = 0;
}

CX_INLINE void launch(struct cx_handle *handle, struct cx_moment moment, struct cx_request *request,
                      const struct cx_message *message)
{
    dumpi_request fresh = cx_emit_nonblocking(handle, moment, message);

    request->sending = message->sending;
    request->peer = message->peer;
    request->tag = message->tag;
    if (message->buffered)
        cx_keep_request(handle, &handle->plain.deferred, fresh);
    else
        request->fresh = fresh;
}

/* `message` may be NULL. */
CX_INLINE struct cx_request *open_active(struct cx_handle *handle, const struct cx_call *call,
                                         const struct cx_message *message, dumpi_request number)
{
    struct cx_request *request =
        open_request(handle, call, number, message && !message->sending && message->peer >= 0);

    if (request)
        activate(request);
    return request;
}

void cx_expect_request(struct cx_handle *handle, const struct cx_call *call, dumpi_request number)
{
    open_active(handle, call, nullptr, number);
}

/* Apart from `begin`, so that an ordinary message can stay in registers. */
[[gnu::noinline]] static void begin_with_care(struct cx_handle *handle, const struct cx_call *call,
                                              struct cx_message message, dumpi_comm comm,
                                              dumpi_request number)
{
    struct cx_request *request = open_active(handle, call, &message, number);

    if (request && make_plain(handle, &message, comm, nullptr, request))
        launch(handle, moment_of(call, true), request, &message);
}

CX_INLINE void begin(struct cx_handle *handle, const struct cx_call *call,
                     struct cx_message message, dumpi_comm comm, dumpi_request number)
{
    struct cx_request *request;

    if (!is_ordinary(handle, &message, comm, true))
        begin_with_care(handle, call, message, comm, number);
    else if (!is_only_counted(handle, &message) &&
             (request = open_active(handle, call, &message, number)))
        launch(handle, moment_of(call, true), request, &message);
}

static void make_persistent(struct cx_handle *handle, const struct cx_call *call,
                            struct cx_message message, dumpi_comm comm, dumpi_request number)
{
    struct cx_request *request = open_request(handle, call, number, !has_null_peer(&message));
    struct cx_persistent *kept = request ? calloc(1, sizeof *kept) : nullptr;

    if (!kept) {
        cx_out_of_memory(handle);
        return;
    }
    kept->message = message;
    kept->exists = resolve(handle, &kept->message, comm, &kept->route);
    request->persistent = kept;
}

/* NULL for the null request, and for one that no record made. */
static inline struct cx_request *find(struct cx_handle *handle, const struct cx_call *call,
                                      dumpi_request number)
{
    struct cx_request *request = cx_request_find(&handle->plain.requests, number, call->thread);

    if (!request && number != DUMPI_REQUEST_NULL && number != DUMPI_REQUEST_ERROR)
        handle->plain.omissions.counts[CX_UNRECORDED_REQUESTS]++;
    return request;
}

static void start(struct cx_handle *handle, const struct cx_call *call,
                  const dumpi_request *numbers, int count)
{
    if (count > CX_MOST_STARTS)
        cx_fail(handle, "it starts more than %d requests", CX_MOST_STARTS);
    for (int i = 0; numbers && i < count && !handle->error; i++) {
        struct cx_request *request = find(handle, call, numbers[i]);
        if (!request || !request->persistent)
            continue;
        if (request->active && request->fresh) {
            handle->plain.omissions.counts[CX_UNRECORDED_WAITS]++;
            cx_keep_request(handle, &handle->plain.deferred, request->fresh);
        }
        const struct cx_persistent *kept = request->persistent;
        struct cx_message message = kept->message;
        if ((uint16_t)message.datatype >= DUMPI_FIRST_USER_DATATYPE) /* it may have been freed */
            cx_measure_in_bytes(handle, &message, message.bytes);
        activate(request);
        if (kept->exists && address(handle, &message, &kept->route, nullptr, request, i))
            launch(handle, moment_of(call, i == count - 1), request, &message);
    }
}

static void cancel(struct cx_handle *handle, const struct cx_call *call, dumpi_request number)
{
    struct cx_request *request = find(handle, call, number);

    if (request)
        request->cancelling = true;
    if (!handle->plain.may_cancel)
        cx_cannot_tell(handle,
                       "the file's footer counts no MPI_Cancel, so this one came unforeseen");
}

CX_INLINE void complete(struct cx_handle *handle, const struct cx_call *call, dumpi_request number,
                        const dumpi_status *status)
{
    struct cx_plain *plain = &handle->plain;
    struct cx_request *request = find(handle, call, number);

    if (CX_SELDOM(!request || !request->active))
        return;
    if (CX_SELDOM(request->note) && plain->purpose == CX_FORESEE)
        cx_foresee_end(handle, request, status);
    if (request->fresh && status)
        plain->statuses.items[plain->completed.count] =
            request->sending ? (dumpi_status){}
                             : (dumpi_status){.bytes = status->bytes,
                                              .source = request->peer,
                                              .tag = request->tag};
    if (request->fresh)
        plain->completed.items[plain->completed.count++] = request->fresh;
    request->active = false;
    if (CX_USUALLY(!request->persistent))
        cx_request_remove(&plain->requests, request);
}

/* What a wait or a test has completed: `done` of the `count` requests, at `indices` or else in
 * order. */
struct completion {
    int count;
    const dumpi_request *requests;
    int done;
    const int *indices;
    const dumpi_status *statuses;
    bool singly;
};

CX_INLINE void wait_for(struct cx_handle *handle, const struct cx_call *call, struct completion c)
{
    struct cx_plain *plain = &handle->plain;

    if (c.done <= 0 || !c.requests)
        return;
    if (!CX_RESERVE(plain->completed, (size_t)c.done) ||
        (c.statuses && !CX_RESERVE(plain->statuses, (size_t)c.done))) {
        cx_out_of_memory(handle);
        return;
    }
    for (int i = 0; i < c.done; i++) {
        int index = c.indices ? c.indices[i] : i;
        if (index >= 0 && index < c.count)
            complete(handle, call, c.requests[index], c.statuses ? &c.statuses[i] : nullptr);
    }
    cx_emit_wait(handle, moment_of(call, true), &plain->completed,
                 c.statuses ? plain->statuses.items : nullptr, c.singly);
}

static int ascending(const void *a, const void *b)
{
    return *(const dumpi_request *)a - *(const dumpi_request *)b;
}

void cx_wait_for_the_rest(struct cx_handle *handle, const struct cx_call *at)
{
    struct cx_plain *plain = &handle->plain;

    CX_EACH (request, plain->requests.slots) {
        plain->omissions.counts[CX_UNRECORDED_WAITS] += request->active && request->fresh;
        if (request->active)
            abandon(handle, request);
    }
    if (plain->deferred.count > 1)
        qsort(plain->deferred.items, plain->deferred.count, sizeof(dumpi_request), ascending);
    cx_emit_wait(handle, moment_of(at, false), &plain->deferred, nullptr, false);
}

/* ---- The calls ---- */

/* The send modes have argument structs of their own, with the same members. */
#define CALL(function, type, action)     \
    case function: {                     \
        const type *a = call->arguments; \
        action;                          \
        break;                           \
    }
#define SENT in_mode(sent(a->count, a->datatype, a->dest, a->tag), call->function)
#define RECEIVED received(a->count, a->datatype, a->source, a->tag)
#define SEND(function, type) \
    CALL(function, type, send = SENT; exchange(handle, call, a->comm, &send, nullptr, nullptr))
#define BEGIN(function, type, message) \
    CALL(function, type, begin(handle, call, message, a->comm, a->request))
#define PERSIST(function, type, message) \
    CALL(function, type, make_persistent(handle, call, message, a->comm, a->request))
#define WAIT(function, type, ...) \
    CALL(function, type, wait_for(handle, call, (struct completion){__VA_ARGS__}))

void cx_lower_message(struct cx_handle *handle, const struct cx_call *call)
{
    struct cx_message send, recv;
    struct cx_request *request;

    handle->origin.public.algorithm = nullptr;
    handle->origin.doubt.note = 0;
    switch (call->function) {
        SEND(DUMPI_Send, dumpi_send)
        SEND(DUMPI_Bsend, dumpi_bsend)
        SEND(DUMPI_Ssend, dumpi_ssend)
        SEND(DUMPI_Rsend, dumpi_rsend)
        CALL(DUMPI_Recv, dumpi_recv, recv = RECEIVED;
             exchange(handle, call, a->comm, nullptr, &recv, a->status))
        CALL(DUMPI_Sendrecv, dumpi_sendrecv,
             send = sent(a->sendcount, a->sendtype, a->dest, a->sendtag);
             recv = received(a->recvcount, a->recvtype, a->source, a->recvtag);
             exchange(handle, call, a->comm, &send, &recv, a->status))
        CALL(DUMPI_Sendrecv_replace, dumpi_sendrecv_replace,
             send = sent(a->count, a->datatype, a->dest, a->sendtag);
             recv = received(a->count, a->datatype, a->source, a->recvtag);
             exchange(handle, call, a->comm, &send, &recv, a->status))

        BEGIN(DUMPI_Isend, dumpi_isend, SENT)
        BEGIN(DUMPI_Ibsend, dumpi_ibsend, SENT)
        BEGIN(DUMPI_Issend, dumpi_issend, SENT)
        BEGIN(DUMPI_Irsend, dumpi_irsend, SENT)
        BEGIN(DUMPI_Irecv, dumpi_irecv, RECEIVED)
        PERSIST(DUMPI_Send_init, dumpi_send_init, SENT)
        PERSIST(DUMPI_Bsend_init, dumpi_bsend_init, SENT)
        PERSIST(DUMPI_Ssend_init, dumpi_ssend_init, SENT)
        PERSIST(DUMPI_Rsend_init, dumpi_rsend_init, SENT)
        PERSIST(DUMPI_Recv_init, dumpi_recv_init, RECEIVED)
        CALL(DUMPI_Start, dumpi_start, start(handle, call, &a->request, 1))
        CALL(DUMPI_Startall, dumpi_startall, start(handle, call, a->requests, a->count))
        CALL(DUMPI_Cancel, dumpi_cancel, cancel(handle, call, a->request))
        CALL(DUMPI_Request_free, dumpi_request_free, request = find(handle, call, a->request);
             if (request) abandon(handle, request))

        WAIT(DUMPI_Wait, dumpi_wait, 1, &a->request, 1, nullptr, a->status, true)
        WAIT(DUMPI_Test, dumpi_test, 1, &a->request, a->flag != 0, nullptr, a->status, true)
        WAIT(DUMPI_Waitany, dumpi_waitany, a->count, a->requests, 1, &a->index, a->status, true)
        WAIT(DUMPI_Testany, dumpi_testany, a->count, a->requests, a->flag != 0, &a->index,
             a->status, true)
        WAIT(DUMPI_Waitall, dumpi_waitall, a->count, a->requests, a->count, nullptr, a->statuses,
             false)
        WAIT(DUMPI_Testall, dumpi_testall, a->count, a->requests, a->flag ? a->count : 0, nullptr,
             a->statuses, false)
        WAIT(DUMPI_Waitsome, dumpi_waitsome, a->count, a->requests, a->outcount, a->indices,
             a->statuses, false)
        WAIT(DUMPI_Testsome, dumpi_testsome, a->count, a->requests, a->outcount, a->indices,
             a->statuses, false)
    default: /* probes, which move no message */
        break;
    }
}
