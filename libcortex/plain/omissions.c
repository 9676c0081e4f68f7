#include "plain/omissions.h"

#include "job/job.h"
#include "stream/handle.h"
#include "support/text.h"

#include <inttypes.h>

static const char *const descriptions[] = {
    [CX_UNRECORDED_REQUESTS] = "waits that name a request the tracer never recorded, such as a "
                               "nonblocking collective, whose messages are therefore missing",
    [CX_UNRECORDED_WAITS] = "requests that ended without a record, and are waited for at the end",
    [CX_IGNORED_TRAFFIC] = "communication calls that the tracer was told not to record",
    [CX_IGNORED_DATATYPES] = "datatype calls that the tracer was told not to record, so that a "
                             "reused datatype number may have a stale size",
    [CX_ONE_SIDED_CALLS] = "one-sided calls, whose traffic is not modelled",
    [CX_DYNAMIC_CALLS] = "calls that connect to other jobs, whose traffic is not modelled",
    [CX_COLLECTIVES_LEFT_OUT] =
        "collectives that are left out because the files cannot tell enough",
};

void cx_say_omissions(struct cx_job *job, const struct cx_omissions *omissions, const char *place)
{
    for (int kind = 0; kind < CX_OMISSION_KINDS; kind++)
        if (omissions->counts[kind] > 0 && cx_job_first_mention(job, descriptions[kind]))
            cortex_log(CORTEX_LOG_NOTICE, "%s%s: %" PRId64, place, descriptions[kind],
                       omissions->counts[kind]);
}

void cx_report_omissions(struct cx_handle *handle)
{
    struct cx_plain *plain = &handle->plain;

    if (handle->journal) {
        cx_journal_count(handle->journal, &plain->omissions);
    } else if (!handle->scout) {
        char *place = cx_text("%s: rank %d: ", handle->file->path, handle->public.rank);
        cx_say_omissions(handle->job, &plain->omissions, place);
        cx_text_free(place);
    }
}
