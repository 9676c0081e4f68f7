#include "stream/queue.h"

#include "calls/copy.h"

static bool suits(const struct cx_setting *setting, const struct cx_call *call,
                  const struct cx_origin *origin)
{
    const cortex_origin *a = &setting->origin.public, *b = &origin->public;

    return memcmp(&setting->wall, call->wall, sizeof *call->wall) == 0 &&
           memcmp(&setting->cpu, call->cpu, sizeof *call->cpu) == 0 &&
           setting->thread == call->thread && (setting->perf->count | call->perf->count) == 0 &&
           a->comm == b->comm && a->algorithm == b->algorithm && a->synchronous == b->synchronous &&
           a->repeats == b->repeats && setting->origin.doubt.note == origin->doubt.note &&
           memcmp(setting->origin.large, origin->large, sizeof origin->large) == 0;
}

static const struct cx_setting *setting_for(struct cx_queue *queue, const struct cx_call *call,
                                            const struct cx_origin *origin)
{
    if (queue->first && suits(queue->last->setting, call, origin))
        return queue->last->setting;
    struct cx_setting *setting = cx_arena_take(&queue->memory, sizeof *setting);
    const dumpi_perfinfo *perf = call->perf->count > 0
                                     ? cx_arena_copy(&queue->memory, call->perf, sizeof *call->perf)
                                     : &cx_no_counters;
    if (!setting || !perf)
        return nullptr;
    *setting = (struct cx_setting){*origin, *call->cpu, *call->wall, perf, call->thread};
    return setting;
}

/* Most queued calls are the MPI_Sendrecv of collectives, which have no status. */
static bool may_point(const struct cx_call *call)
{
    const dumpi_sendrecv *sendrecv = call->arguments;

    return call->function == DUMPI_Sendrecv ? sendrecv->status != nullptr
                                            : cortex_calls[call->function].has_pointers;
}

bool cx_queue_push(struct cx_queue *queue, const struct cx_call *call,
                   const struct cx_origin *origin)
{
    const cortex_call_info *info = &cortex_calls[call->function];
    const struct cx_setting *setting = setting_for(queue, call, origin);
    struct cx_queued *queued = cx_arena_take(&queue->memory, sizeof *queued + info->size);

    if (!setting || !queued)
        return false;
    *queued = (struct cx_queued){.setting = setting,
                                 .send_bytes = origin->public.send_bytes,
                                 .recv_bytes = origin->public.recv_bytes,
                                 .step = origin->public.step,
                                 .function = call->function};
    memcpy(queued + 1, call->arguments, info->size);
    if (may_point(call) && !cx_copy_pointees(&queue->memory, info, queued + 1))
        return false;
    *(queue->first ? &queue->last->next : &queue->first) = queued;
    queue->last = queued;
    return true;
}

void cx_queue_free(struct cx_queue *queue)
{
    cx_arena_free(&queue->memory);
    queue->first = nullptr;
}
