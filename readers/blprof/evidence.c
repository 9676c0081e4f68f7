#include "readers/blprof/evidence.h"

#include "readers/blprof/messages.h"

#include <sys/param.h>

enum { BARRIERS_AT_EACH_END = 16, MOST_RECORDS = 1 << 20, FEWEST_RECORDS_OF_A_RANK = 64 };

static bool add_bound(struct cx_bl_evidence *evidence, int cause, int effect, int64_t gap)
{
    return CX_APPEND(evidence->bounds, ((struct cx_bl_bound){cause, effect, gap}));
}

/* A rank's part in a collective. */
struct stay {
    int rank;
    int function, root; /* which may be CORTEX_NONE */
    size_t ordinal;     /* among the rank's collectives */
    int64_t entry, exit;
};

static bool add_stay(struct cx_bl_evidence *evidence, const struct stay *stay, int clock)
{
    bool spreads = stay->function == DUMPI_Bcast || stay->function == DUMPI_Scatter,
         is_root = stay->rank == stay->root, has_root = stay->root != CORTEX_NONE;
    bool gives = !has_root || is_root == spreads, takes = !has_root || !gives;

    return (!gives || add_bound(evidence, stay->rank, clock, stay->entry)) &&
           (!takes || add_bound(evidence, clock, stay->rank, -stay->exit));
}

/* ---- Barriers ---- */

static const struct cx_bl_barrier *barrier_of(const struct cx_bl_rank *rank, size_t i,
                                              bool from_end)
{
    return &rank->barriers.items[from_end ? rank->barriers.count - 1 - i : i];
}

size_t cx_bl_common_barriers(const struct cx_bl_folder *folder, bool from_end, size_t taken)
{
    const struct cx_bl_rank *first = folder->ranks;
    size_t common = first->barriers.count;

    for (const struct cx_bl_rank *rank = first; rank < first + folder->run.size; rank++) {
        size_t same = 0;
        while (same < common && same + taken < rank->barriers.count &&
               barrier_of(rank, same, from_end)->name == barrier_of(first, same, from_end)->name)
            same++;
        common = same;
    }
    return common;
}

static bool add_barrier(struct cx_bl_cursor *cursor, const struct cx_bl_barrier *barrier,
                        struct cx_bl_evidence *evidence, int clock)
{
    struct cx_bl_message entry, exit;

    if (!cx_bl_seek(cursor, barrier->block, barrier->record))
        return false;
    if (!cx_bl_next_message(cursor, &entry) || !cx_bl_next_message(cursor, &exit) ||
        exit.size != CX_BL_AFTER)
        return cx_bl_refuse(cursor, cx_text("the barrier '%s' has no exit record", barrier->name));
    struct stay stay = {cursor->rank, DUMPI_Barrier, CORTEX_NONE, 0, entry.time, exit.time};
    return add_stay(evidence, &stay, clock) || cx_bl_refuse(cursor, cx_text("out of memory"));
}

char *cx_bl_add_barriers(const struct cx_bl_folder *folder, struct cx_bl_evidence *evidence)
{
    size_t common = cx_bl_common_barriers(folder, false, 0),
           first = MIN(common, BARRIERS_AT_EACH_END),
           last = cx_bl_common_barriers(folder, true, first),
           count = first + MIN(last, BARRIERS_AT_EACH_END);
    char *error = nullptr;

    for (int rank = 0; !error && rank < folder->run.size; rank++) {
        struct cx_bl_cursor cursor = cx_bl_start(folder, rank, CX_BL_MESSAGES);
        for (size_t i = 0; i < count; i++) {
            const struct cx_bl_barrier *barrier =
                barrier_of(&folder->ranks[rank], i < first ? i : i - first, i >= first);
            if (!add_barrier(&cursor, barrier, evidence, evidence->clocks + (int)i))
                break;
        }
        error = cx_bl_finish(&cursor);
    }
    evidence->clocks += (int)count;
    return error;
}

/* ---- Traffic ---- */

/* The posting of a send, or the completion of a receive. */
struct end {
    int sender, receiver, tag;
    int64_t time;
};

struct traffic {
    int size; /* of the world */
    CX_VECTOR(struct end) sends, receives;
    CX_VECTOR(struct stay) stays; /* rank 0's come first */
    size_t agreed;                /* collectives that are the same on all ranks so far */
    size_t common_barriers;

    /* Of the rank that is being read. */
    int rank;
    size_t collectives, barriers;
    bool out_of_step;
    CX_VECTOR(bool) is_receive; /* by request; the reader counts them upwards */
};

/* A collective without data need not wait for anyone. */
static bool note_collective(struct traffic *all, const struct cx_call *call, int root, int bytes)
{
    struct stay stay = {all->rank,
                        call->function,
                        root,
                        all->collectives,
                        cx_nanoseconds(call->wall->start),
                        cx_nanoseconds(call->wall->stop)};

    if (stay.function == DUMPI_Barrier)
        all->out_of_step |= all->barriers++ >= all->common_barriers;
    else if (bytes == 0)
        return true;
    all->out_of_step |=
        all->rank > 0 &&
        (stay.ordinal >= all->agreed || all->stays.items[stay.ordinal].function != stay.function ||
         all->stays.items[stay.ordinal].root != root);
    all->collectives += !all->out_of_step;
    return all->out_of_step || CX_APPEND(all->stays, stay);
}

static bool note_send(struct traffic *all, const struct cx_call *call, int receiver, int tag)
{
    struct end end = {all->rank, receiver, tag, cx_nanoseconds(call->wall->start)};

    return CX_APPEND(all->sends, end);
}

static bool note_receive(struct traffic *all, const struct cx_call *call,
                         const dumpi_status *status)
{
    struct end end = {status->source, all->rank, status->tag, cx_nanoseconds(call->wall->stop)};

    return CX_APPEND(all->receives, end);
}

static bool note_request(struct traffic *all, dumpi_request request, bool is_receive)
{
    if (!CX_REACH(all->is_receive, (size_t)request) || !all->is_receive.items)
        return false;
    all->is_receive.items[request] = is_receive;
    return true;
}

static bool note_wait(struct traffic *all, const struct cx_call *call, int count,
                      const dumpi_request *requests, const dumpi_status *statuses)
{
    for (int i = 0; i < count && all->is_receive.items; i++)
        if (all->is_receive.items[requests[i]] && !note_receive(all, call, &statuses[i]))
            return false;
    return true;
}

static bool note_call(struct traffic *all, const struct cx_call *call)
{
    const cortex_arguments *a = call->arguments;

    switch (call->function) {
    case DUMPI_Send:
        return note_send(all, call, a->as_send.dest, a->as_send.tag);
    case DUMPI_Isend:
        return note_send(all, call, a->as_isend.dest, a->as_isend.tag) &&
               note_request(all, a->as_isend.request, false);
    case DUMPI_Recv:
        return note_receive(all, call, a->as_recv.status);
    case DUMPI_Irecv:
        return note_request(all, a->as_irecv.request, true);
    case DUMPI_Wait:
        return note_wait(all, call, 1, &a->as_wait.request, a->as_wait.status);
    case DUMPI_Waitall:
        return note_wait(all, call, a->as_waitall.count, a->as_waitall.requests,
                         a->as_waitall.statuses);
    case DUMPI_Waitsome:
        return note_wait(all, call, a->as_waitsome.count, a->as_waitsome.requests,
                         a->as_waitsome.statuses);
    case DUMPI_Barrier:
        return note_collective(all, call, CORTEX_NONE, 0);
    case DUMPI_Allreduce:
        return note_collective(all, call, CORTEX_NONE, a->as_allreduce.count);
    case DUMPI_Allgather:
        return note_collective(all, call, CORTEX_NONE, a->as_allgather.sendcount);
    case DUMPI_Alltoall:
        return note_collective(all, call, CORTEX_NONE, a->as_alltoall.sendcount);
    case DUMPI_Bcast:
        return note_collective(all, call, a->as_bcast.root, a->as_bcast.count);
    case DUMPI_Scatter:
        return note_collective(all, call, a->as_scatter.root, a->as_scatter.recvcount);
    case DUMPI_Gather:
        return note_collective(all, call, a->as_gather.root, a->as_gather.sendcount);
    case DUMPI_Reduce:
        return note_collective(all, call, a->as_reduce.root, a->as_reduce.count);
    default:
        return true;
    }
}

/* Damage ends the reading, and is left for the rank's own reader to report. */
static bool read_traffic(struct cx_bl_folder *folder, struct traffic *all)
{
    struct cx_reader *reader = cx_bl_new_reader(folder, all->rank, true);
    int records = MAX(MOST_RECORDS / all->size, FEWEST_RECORDS_OF_A_RANK);
    bool fits = true;

    if (!reader)
        return false;
    for (const struct cx_call *call;
         fits && (call = reader->next(reader)) && call->index < records;)
        fits = note_call(all, call);
    reader->methods->close(reader);
    return fits;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_channel(const struct end *a, const struct end *b)
{
    return a->sender != b->sender       ? ORDER(a->sender, b->sender)
           : a->receiver != b->receiver ? ORDER(a->receiver, b->receiver)
                                        : ORDER(a->tag, b->tag);
}

static int by_channel_and_time(const void *first, const void *second)
{
    const struct end *a = first, *b = second;
    int order = by_channel(a, b);

    return order ? order : ORDER(a->time, b->time);
}

/* However they were matched, the nth receive of a channel ends after its nth send begins. Each end
 * has its own rank right, so a match has both. */
static bool add_messages(struct traffic *all, struct cx_bl_evidence *evidence)
{
    if (all->sends.count == 0 || all->receives.count == 0)
        return true;
    qsort(all->sends.items, all->sends.count, sizeof(struct end), by_channel_and_time);
    qsort(all->receives.items, all->receives.count, sizeof(struct end), by_channel_and_time);
    for (size_t s = 0, r = 0; s < all->sends.count && r < all->receives.count;) {
        const struct end *send = &all->sends.items[s], *receive = &all->receives.items[r];
        int order = by_channel(send, receive);
        if (order == 0 && send->sender != send->receiver &&
            !add_bound(evidence, send->sender, send->receiver, send->time - receive->time))
            return false;
        s += order <= 0;
        r += order >= 0;
    }
    return true;
}

char *cx_bl_add_traffic(struct cx_bl_folder *folder, struct cx_bl_evidence *evidence)
{
    struct traffic all = {.size = folder->run.size,
                          .common_barriers = cx_bl_common_barriers(folder, false, 0)};
    bool fits = true;

    for (; fits && all.rank < all.size; all.rank++) {
        all.collectives = all.barriers = 0;
        all.out_of_step = false;
        fits = read_traffic(folder, &all);
        all.agreed = all.collectives;
    }
    CX_EACH (stay, all.stays)
        if (fits && stay->ordinal < all.agreed)
            fits = add_stay(evidence, stay, evidence->clocks + (int)stay->ordinal);
    evidence->clocks += (int)all.agreed;
    fits = fits && add_messages(&all, evidence);
    free(all.sends.items);
    free(all.receives.items);
    free(all.stays.items);
    free(all.is_receive.items);
    return fits ? nullptr : cx_text("%s: out of memory", folder->path);
}
