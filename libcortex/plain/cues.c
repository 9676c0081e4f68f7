#include "plain/cues.h"

#include "stream/errors.h"
#include "support/text.h"

struct writing {
    struct cx_cue_reader *reader;
    struct cx_sheet *sheet;
};

/* NULL when memory runs out. */
CX_INLINE struct cx_cue *add_cue(const struct writing *writing, enum cx_cue_kind kind,
                                 dumpi_request request)
{
    struct cx_handle *handle = writing->reader->handle;
    struct cx_sheet *sheet = writing->sheet;
    const dumpi_time *wall = handle->call->wall;

    if (!CX_MAKE_ROOM(sheet->cues, sheet->cues.count + 1)) {
        cx_out_of_memory(handle);
        return nullptr;
    }
    struct cx_cue *cue = &sheet->cues.items[sheet->cues.count++];
    *cue = (struct cx_cue){.kind = kind,
                           .function = handle->call->function,
                           .request = request,
                           .index = handle->call->index,
                           .time = cx_nanoseconds(kind == CX_SEND ? wall->start : wall->stop)};
    return cue;
}

CX_INLINE void post(const struct writing *writing, enum cx_cue_kind kind, int peer, int tag,
                    dumpi_request request)
{
    const struct cx_handle *handle = writing->reader->handle;
    const cortex_origin *origin = &handle->origin.public;
    struct cx_cue *cue = add_cue(writing, kind, request);

    if (!cue)
        return;
    cue->peer = peer;
    cue->tag = tag;
    cue->bytes = kind == CX_SEND ? origin->send_bytes : origin->recv_bytes;
    cue->synchronous = origin->synchronous;
    cue->own = !origin->algorithm;
    if (handle->plain.purpose != CX_MATCH)
        return;
    cue->comm = origin->comm;
    if (kind == CX_RECV)
        cue->doubt = handle->origin.doubt;
}

static void await(const struct writing *writing, const dumpi_request *requests, int count)
{
    for (int i = 0; i < count; i++)
        add_cue(writing, CX_WAIT, requests[i]);
}

#define ON(name, action)                                                                          \
    static int on_##name(const dumpi_##name *a, uint16_t, const dumpi_time *, const dumpi_time *, \
                         const dumpi_perfinfo *, void *writing)                                   \
    {                                                                                             \
        action;                                                                                   \
        return 0;                                                                                 \
    }

ON(send, post(writing, CX_SEND, a->dest, a->tag, 0))
ON(recv, post(writing, CX_RECV, a->source, a->tag, 0))
ON(isend, post(writing, CX_SEND, a->dest, a->tag, a->request))
ON(irecv, post(writing, CX_RECV, a->source, a->tag, a->request))
ON(sendrecv, (post(writing, CX_SEND, a->dest, a->sendtag, 0),
              post(writing, CX_RECV, a->source, a->recvtag, 0)))
ON(wait, await(writing, &a->request, 1))
ON(waitall, await(writing, a->requests, a->count))

void cx_cue_source_translate(struct cx_cue_source *source, const libundumpi_callbacks *translation)
{
    static const libundumpi_callbacks callbacks = {.on_send = on_send,
                                                   .on_recv = on_recv,
                                                   .on_isend = on_isend,
                                                   .on_irecv = on_irecv,
                                                   .on_sendrecv = on_sendrecv,
                                                   .on_wait = on_wait,
                                                   .on_waitall = on_waitall};

    cx_fill_tables(&source->tables, &callbacks, translation);
}

static void enter(const struct writing *writing, struct cx_comm *comm)
{
    struct cx_handle *handle = writing->reader->handle;
    struct cx_entrance entrance = {comm->facts.public, comm->collectives++,
                                   .overlaps = handle->call->phase != CX_WHOLE};

    if (handle->plain.purpose != CX_MATCH)
        entrance.terms = cx_terms_of(handle);
    if (CX_APPEND(writing->sheet->entrances, entrance))
        add_cue(writing, CX_COLLECTIVE, 0);
    else
        cx_out_of_memory(handle);
}

/* One call at a time, since a collective may have more of them than a sheet should hold. */
static inline void take_call(struct writing *writing)
{
    struct cx_handle *handle = writing->reader->handle;
    uint64_t records = handle->plain.records;

    cx_deliver_one(handle, writing);
    if (records != handle->plain.records && !handle->error) {
        struct cx_comm *comm = cx_comm_entered(handle);
        if (comm)
            enter(writing, comm);
    }
    if (writing->sheet->cues.count > 0)
        writing->sheet->cues.items[writing->sheet->cues.count - 1].ends_call = true;
}

static bool open_rank(const struct cx_cue_source *source, struct cx_cue_reader *reader,
                      char **failure)
{
    if (!(reader->handle = source->open(source->user, reader->rank, failure)))
        return false;
    cx_use_tables(reader->handle, &source->tables);
    if (!source->tables.plain)
        cortex_fail(&reader->handle->public, "this translation does not give the plain stream");
    return true;
}

static bool goes_on(const struct cx_handle *handle)
{
    return !handle->error && (handle->public.active || handle->queue.first);
}

/* Neighbouring readers and sheets share cache lines, so it works on copies. */
void cx_read_sheet(const struct cx_cue_source *source, struct cx_cue_reader *reader,
                   struct cx_sheet *sheet, size_t length)
{
    struct cx_cue_reader own_reader = *reader;
    struct cx_sheet own = *sheet;
    struct writing writing = {&own_reader, &own};

    /* Another core has read these. To take them back one store at a time is far slower. */
    if (own.cues.count > 0)
        memset(own.cues.items, 0, own.cues.count * sizeof *own.cues.items);
    own.cues.count = own.entrances.count = 0;
    if (own_reader.handle || open_rank(source, &own_reader, &own.failure)) {
        while (own.cues.count < length && goes_on(own_reader.handle))
            take_call(&writing);
        if (!goes_on(own_reader.handle)) {
            own.failure = cx_scout_failure(own_reader.handle);
            cx_handle_close(own_reader.handle);
            own_reader.handle = nullptr;
        }
    }
    own.is_last = !own_reader.handle;
    *reader = own_reader;
    *sheet = own;
}

void cx_sheet_free(struct cx_sheet *sheet)
{
    free(sheet->cues.items);
    free(sheet->entrances.items);
    cx_text_free(sheet->failure);
    *sheet = (struct cx_sheet){};
}
