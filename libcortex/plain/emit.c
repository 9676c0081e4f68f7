#include "plain/emit.h"

void cx_emit_unchanged(struct cx_handle *handle, const struct cx_call *call)
{
    cx_emit(handle, (struct cx_moment){.at = call, .last = true}, call->function, call->arguments);
}

void cx_emit_rest_of_time(struct cx_handle *handle, const struct cx_call *call)
{
    cx_emit(handle, (struct cx_moment){.at = call, .last = true}, DUMPI_Wtime, &(dumpi_wtime){});
}

/* Looks for a count that divides the bytes, so that the size fits an int too. A prime number of
 * bytes has to be one element. */
int cx_count_large(struct cx_handle *handle, dumpi_datatype type, int64_t bytes)
{
    int64_t size = (bytes + INT32_MAX - 1) / INT32_MAX;

    while (bytes % size != 0 && size <= bytes / size)
        size++;
    if (bytes % size != 0)
        size = bytes;
    handle->origin.large[CX_LARGE_SEND - type] = (cortex_datatype){size, size};
    return (int)(bytes / size);
}

void cx_wait_at_end_of_call(struct cx_handle *handle, dumpi_request request)
{
    if (CX_REACH(handle->plain.lanes, handle->call->lane))
        cx_keep_request(handle, &handle->plain.lanes.items[handle->call->lane], request);
    else
        cx_out_of_memory(handle);
}

void cx_emit_wait(struct cx_handle *handle, struct cx_moment moment,
                  struct cx_request_list *requests, dumpi_status *statuses, bool singly)
{
    size_t count = requests->count;
    bool last = moment.last;

    requests->count = 0;
    if (cx_overlapping(handle)) {
        for (size_t i = 0; i < count; i++)
            cx_wait_at_end_of_call(handle, requests->items[i]);
        return;
    }
    if (handle->plain.recorder)
        cx_record_wait(handle->plain.recorder, requests->items, count,
                       cx_next_request(&handle->plain));
    if (singly && count == 1) {
        cx_emit(handle, moment, DUMPI_Wait, &(dumpi_wait){requests->items[0], statuses});
    } else {
        for (size_t done = 0, part; done < count; done += part) {
            part = count - done < CORTEX_LONGEST_WAITALL ? count - done : CORTEX_LONGEST_WAITALL;
            moment.last = last && done + part == count;
            cx_emit(handle, moment, DUMPI_Waitall,
                    &(dumpi_waitall){(int)part, requests->items + done,
                                     statuses ? statuses + done : nullptr});
        }
    }
}
