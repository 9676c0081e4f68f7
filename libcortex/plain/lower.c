#include "plain/lower.h"

#include "calls/translators.h"
#include "plain/emit.h"
#include "plain/point-to-point.h"
#include "stream/lanes.h"

static dumpi_request request_made_by(const struct cx_call *call)
{
    const cortex_call_info *info = &cortex_calls[call->function];
    const cortex_field *last = &info->fields[info->field_count - 1];
    return (dumpi_request)cortex_field_integer(last, (const char *)call->arguments + last->offset,
                                               0);
}

static void lower_other(struct cx_handle *handle, const struct cx_call *call)
{
    int64_t *omitted = handle->plain.omissions.counts;

    switch (cortex_calls[call->function].role) {

    case CORTEX_ROLE_CONSTRUCTOR:
        return;
    case CORTEX_ROLE_ONE_SIDED:
        omitted[CX_ONE_SIDED_CALLS]++;
        return;
    case CORTEX_ROLE_DYNAMIC:
        omitted[CX_DYNAMIC_CALLS]++;
        return;
    case CORTEX_ROLE_REQUEST:
        cx_expect_request(handle, call, request_made_by(call));
        break;
    default:
        if (call->function == DUMPI_Finalize)
            cx_wait_for_the_rest(handle, call);
    }
    cx_emit_unchanged(handle, call);
}

static inline void lower(struct cx_handle *handle, const struct cx_call *call)
{
    if (CX_USUALLY(cortex_calls[call->function].role == CORTEX_ROLE_MESSAGE))
        cx_lower_message(handle, call);
    else
        lower_other(handle, call);
}

void cx_lower(struct cx_handle *handle, const struct cx_call *call)
{
    lower(handle, call);
}

[[gnu::cold]] static void read_call_counts(struct cx_handle *handle)
{
    int64_t *omitted = handle->plain.omissions.counts;
    dumpi_footer counts;

    if (!handle->file->methods->count_calls(handle->file, &counts)) {
        handle->plain.may_cancel = true;
        return;
    }
    handle->plain.may_cancel =
        counts.call_count[DUMPI_Cancel] != counts.ignored_count[DUMPI_Cancel];
    handle->plain.only_messages = true;
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++) {
        cortex_role role = cortex_calls[function].role;
        if (counts.call_count[function] > 0 &&
            (role == CORTEX_ROLE_COLLECTIVE || role == CORTEX_ROLE_CONSTRUCTOR))
            handle->plain.only_messages = false;
        bool only_looks = function == DUMPI_Iprobe || function == DUMPI_Probe;
        if ((role == CORTEX_ROLE_MESSAGE && !only_looks) || role == CORTEX_ROLE_COLLECTIVE ||
            role == CORTEX_ROLE_CONSTRUCTOR || role == CORTEX_ROLE_ONE_SIDED)
            omitted[CX_IGNORED_TRAFFIC] += counts.ignored_count[function];
        else if (role == CORTEX_ROLE_DATATYPE)
            omitted[CX_IGNORED_DATATYPES] += counts.ignored_count[function];
    }
}

static bool hints_at_threads(const struct cx_plain *plain, const struct cx_call *call)
{
    const dumpi_init_thread *init = call->arguments;
    return call->thread != plain->first_thread ||
           (call->function == DUMPI_Init_thread && init->provided == DUMPI_THREAD_MULTIPLE);
}

[[gnu::cold]] static void end_overlapping_call(struct cx_handle *handle, const struct cx_call *call)
{
    struct cx_plain *plain = &handle->plain;

    if (call->lane < plain->lanes.count)
        cx_emit_wait(handle, (struct cx_moment){call, DUMPI_COMM_WORLD, true},
                     &plain->lanes.items[call->lane], nullptr, true);
}

static inline void begin_record(struct cx_handle *handle, const struct cx_call *call)
{
    if (CX_SELDOM(handle->plain.records++ == 0)) {
        handle->plain.first_thread = call->thread;
        read_call_counts(handle);
    }
}

static inline void end_record(struct cx_handle *handle, const struct cx_call *call)
{
    struct cx_plain *plain = &handle->plain;

    if (CX_SELDOM(plain->wall < cx_instant(call->wall->stop)))
        cx_emit_rest_of_time(handle, call);
    if (CX_SELDOM(hints_at_threads(plain, call)) && !plain->threads_ordered) {
        plain->threads_ordered = true;
        cx_order_threads(handle);
    }
}

void cx_plain_record(struct cx_handle *handle, const struct cx_call *call,
                     libundumpi_unsafe_fun translator)
{
    struct cx_plain *plain = &handle->plain;

    begin_record(handle, call);
    if (CX_SELDOM(call->phase == CX_END))
        end_overlapping_call(handle, call);
    else if (translator == cx_plain_translators[call->function])
        lower(handle, call);
    else if (translator)
        translator(call->arguments, call->thread, call->cpu, call->wall, call->perf, handle);

    if (plain->recorder && cortex_calls[call->function].role != CORTEX_ROLE_MESSAGE)
        cx_record_collective(plain->recorder, handle);
    end_record(handle, call);
}

int cx_plain_message(const void *, uint16_t, const dumpi_time *, const dumpi_time *,
                     const dumpi_perfinfo *, void *profile)
{
    struct cx_handle *handle = profile;
    const struct cx_call *call = handle->call;

    begin_record(handle, call);
    cx_lower_message(handle, call);
    end_record(handle, call);
    return 0;
}

void cx_plain_finish(struct cx_handle *handle)
{
    struct cx_call end = cx_posted_call(DUMPI_Finalize, nullptr, handle->plain.first_thread,
                                        nullptr, nullptr, nullptr);

    cx_wait_for_the_rest(handle, &end);
    cx_report_omissions(handle);
    if (handle->plain.recorder && !handle->error)
        cx_record_end(handle->plain.recorder);
}

void cx_plain_free(struct cx_plain *plain)
{
    cx_requests_free(&plain->requests);
    cx_table_clear(&plain->large_tags, free);
    CX_EACH (lane, plain->lanes)
        free(lane->items);
    free(plain->recorder);
    free(plain->lanes.items);
    free(plain->completed.items);
    free(plain->statuses.items);
    free(plain->batch.items);
    free(plain->deferred.items);
    *plain = (struct cx_plain){};
}
