#include "stream/queue.h"

#include "calls/copy.h"

bool cx_queue_push(struct cx_queue *queue, const struct cx_call *call,
                   const struct cx_origin *origin)
{
    struct cx_queued *queued = cx_arena_take(&queue->memory, sizeof *queued);

    if (!queued)
        return false;
    *queued = (struct cx_queued){NULL, *call, *origin, *call->cpu, *call->wall, 0};
    queued->call.cpu = &queued->cpu;
    queued->call.wall = &queued->wall;
    queued->call.arguments = cx_copy_arguments(&queue->memory, call->function, call->arguments);
    queued->call.perf = call->perf->count > 0
                            ? cx_arena_copy(&queue->memory, call->perf, sizeof *call->perf)
                            : &cx_no_counters;
    if (!queued->call.arguments || !queued->call.perf)
        return false;
    *(queue->first ? &queue->last->next : &queue->first) = queued;
    queue->last = queued;
    return true;
}

void cx_queue_free(struct cx_queue *queue)
{
    cx_arena_free(&queue->memory);
    queue->first = NULL;
}
