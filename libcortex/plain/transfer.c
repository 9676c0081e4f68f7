/* The parts of a collective algorithm, as MPI calls. */
#include "plain/emit.h"
#include "plain/tags.h"

/* Where the peers of a transfer are, and what the stream calls them. */
struct naming {
    const int *world_ranks;
    int count;
    bool in_world; /* else as ranks of the communicator */
    int tag;
};

CX_INLINE struct cx_message message_of(struct cx_handle *handle, const cortex_transfer *transfer,
                                       struct naming naming, bool sending)
{
    int peer = sending ? transfer->dest : transfer->source;
    struct cx_message message = {.sending = sending,
                                 .synchronous = transfer->posting == CORTEX_SYNCHRONOUS,
                                 .peer = !naming.in_world     ? peer
                                         : naming.world_ranks ? naming.world_ranks[peer]
                                                              : CORTEX_UNKNOWN,
                                 .tag = naming.tag,
                                 .comm = transfer->comm->number};

    cx_measure_in_bytes(handle, &message, sending ? transfer->send_bytes : transfer->recv_bytes);
    return message;
}

CX_INLINE void post_one_way(struct cx_handle *handle, struct cx_moment moment,
                            const cortex_transfer *transfer, struct naming naming, bool sending)
{
    struct cx_message message = message_of(handle, transfer, naming, sending);

    if (transfer->posting == CORTEX_NONBLOCKING)
        cx_keep_request(handle, &handle->plain.batch,
                        cx_emit_nonblocking(handle, moment, &message));
    else
        cx_emit_blocking(handle, moment, sending ? &message : nullptr, sending ? nullptr : &message,
                         nullptr);
}

static inline bool is_valid(int peer, int64_t bytes, struct naming naming)
{
    return peer == CORTEX_NOBODY || ((unsigned)peer < (unsigned)naming.count && bytes >= 0);
}

int cortex_post_transfer(cortex_dumpi_profile *profile, const cortex_transfer *transfer,
                         uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                         const dumpi_perfinfo *perf)
{
    struct cx_handle *handle = cx_handle_of(profile);
    struct cx_call at = cx_posted_call(DUMPI_Send, nullptr, thread, cpu, wall, perf);
    struct cx_moment moment = {&at, DUMPI_COMM_WORLD, transfer->last};

    if (transfer->posting == CORTEX_WAIT_ALL) {
        cx_emit_wait(handle, moment, &handle->plain.batch, nullptr, false);
        return !handle->error;
    }
    const struct cx_comm *own = (const struct cx_comm *)transfer->comm;
    const cortex_comm *comm = transfer->comm;
    struct naming naming = {comm->members, comm->size, handle->plain.on || comm->remote_size > 0,
                            transfer->tag};
    if (comm->remote_size > 0 && !transfer->local)
        naming = (struct naming){comm->remote_members, comm->remote_size, handle->plain.on,
                                 transfer->tag};
    if (handle->plain.on)
        naming.tag = cx_plain_tag(handle, own->facts.context, transfer->tag);
    if (!naming.in_world)
        moment.comm = own->number;
    if (!is_valid(transfer->dest, transfer->send_bytes, naming) ||
        !is_valid(transfer->source, transfer->recv_bytes, naming)) {
        cortex_fail(profile, "a peer is not in its communicator, or a size is negative");
        return 0;
    }

    bool sends = transfer->dest != CORTEX_NOBODY, receives = transfer->source != CORTEX_NOBODY;
    handle->origin.public.algorithm = transfer->algorithm;
    handle->origin.public.step = transfer->step;
    if (sends && receives && transfer->posting != CORTEX_NONBLOCKING) {
        struct cx_message send = message_of(handle, transfer, naming, true),
                          recv = message_of(handle, transfer, naming, false);
        cx_emit_blocking(handle, moment, &send, &recv, nullptr);
        return !handle->error;
    }
    if (sends)
        post_one_way(handle, moment, transfer, naming, true);
    if (receives)
        post_one_way(handle, moment, transfer, naming, false);
    return !handle->error;
}

int cortex_repeat_transfer(cortex_dumpi_profile *profile, const cortex_transfer *transfer,
                           int times, uint16_t thread, const dumpi_time *cpu,
                           const dumpi_time *wall, const dumpi_perfinfo *perf)
{
    struct cx_handle *handle = cx_handle_of(profile);
    cortex_transfer next = *transfer;
    bool is_one_call = next.posting <= CORTEX_SYNCHRONOUS && !cx_overlapping(handle) &&
                       (next.dest != CORTEX_NOBODY || next.source != CORTEX_NOBODY);

    for (; times-- > 0 && !handle->error; next.step++) {
        bool folded = is_one_call && handle->folds_repeats,
             queued = is_one_call && handle->sink.appetite <= CX_BUSY && times < CX_MOST_RANKS &&
                      !handle->plain.recorder;
        handle->origin.public.repeats = folded ? times : 0;
        if (cortex_post_transfer(profile, &next, thread, cpu, wall, perf) && queued && !folded)
            handle->queue.last->repeats = (unsigned)times;
        handle->origin.public.repeats = 0;
        if (folded || queued)
            break;
    }
    return !handle->error;
}
