#include "readers/blprof/requests.h"

bool cx_bl_post(struct cx_bl_requests *all, bool is_send, const struct cx_bl_message *entry,
                dumpi_request *handle)
{
    all->posted = all->posted % (1 << 29) + 1;
    *handle = DUMPI_REQUEST_NULL + all->posted;
    struct cx_bl_request request = {*handle, is_send, entry->size, entry->peer, entry->tag};
    return CX_APPEND(all->pending, request);
}

void cx_bl_begin_wait(struct cx_bl_requests *all)
{
    all->handles.count = all->statuses.count = all->indices.count = 0;
}

/* Without a status, the request is taken to have ended as it was posted. */
static bool complete(struct cx_bl_requests *all, struct cx_bl_request *request,
                     const struct cx_bl_message *status)
{
    dumpi_status result = {.bytes = status ? status->size : request->size,
                           .source = status ? status->peer : request->peer,
                           .tag = status ? status->tag : request->tag};
    int index = (int)all->indices.count;
    bool kept = CX_APPEND(all->handles, request->handle) && CX_APPEND(all->statuses, result) &&
                CX_APPEND(all->indices, index);

    all->pending.count--;
    memmove(request, request + 1,
            (size_t)(all->pending.items + all->pending.count - request) * sizeof *request);
    return kept;
}

static bool fits(const struct cx_bl_request *request, const struct cx_bl_message *status)
{
    return !request->is_send && (request->peer < 0 || request->peer == status->peer) &&
           (request->tag < 0 || request->tag == status->tag);
}

bool cx_bl_complete(struct cx_bl_requests *all, const struct cx_bl_message *status,
                    bool may_be_stale)
{
    /* MPI's empty status: AMReX tests its receives before it waits, and does not record that. */
    bool is_empty = status->peer < 0 && status->tag < 0;

    CX_EACH (request, all->pending)
        if (!is_empty && fits(request, status))
            return complete(all, request, status);
    CX_EACH (request, all->pending)
        if (!may_be_stale && request->is_send != is_empty)
            return complete(all, request, nullptr);
    return true;
}

bool cx_bl_complete_exchange(struct cx_bl_requests *all, int64_t sends)
{
    int tag = -1;

    for (size_t i = all->pending.count; i-- > 0;) {
        struct cx_bl_request *request = &all->pending.items[i];
        if (request->is_send ? sends-- <= 0 : request->tag != tag)
            continue;
        tag = request->tag;
        if (!complete(all, request, nullptr))
            return false;
    }
    return true;
}

void cx_bl_requests_free(struct cx_bl_requests *all)
{
    free(all->pending.items);
    free(all->handles.items);
    free(all->statuses.items);
    free(all->indices.items);
}
