#include "plain/sent-sizes.h"

#include "job/team.h"
#include "stream/source.h"

struct cx_receiver {
    uint64_t receives;
    bool any_differs;
    struct cx_spool notes;
};

struct note {
    uint64_t key;  /* the receive's position on its rank, from 1 */
    int64_t bytes; /* or CORTEX_UNKNOWN, if it is as posted */
};

void cx_sent_sizes_free(struct cx_sent_sizes *sizes)
{
    for (int rank = 0; rank < sizes->rank_count; rank++)
        cx_spool_free(&sizes->ranks[rank].notes);
    free(sizes->ranks);
    cx_spool_file_close(&sizes->file);
    *sizes = (struct cx_sent_sizes){};
}

bool cx_restart_sent_sizes(cortex_source *source)
{
    struct cx_sent_sizes *sizes = &source->sent_sizes;
    int rank_count = source->job->size;

    if (!source->keeps_sent_sizes)
        return true;
    cx_sent_sizes_free(sizes);
    sizes->ranks = calloc((size_t)rank_count + 1, sizeof *sizes->ranks);
    for (; sizes->ranks && sizes->rank_count < rank_count; sizes->rank_count++)
        sizes->ranks[sizes->rank_count].notes =
            cx_spool_for(&sizes->file, sizeof(struct note), rank_count);
    return sizes->ranks != nullptr;
}

uint64_t cx_note_receive(struct cx_sent_sizes *sizes, int rank, int64_t room, const int64_t *sent)
{
    struct cx_receiver *receiver = &sizes->ranks[rank];
    struct note note = {++receiver->receives, sent ? *sent : CORTEX_UNKNOWN};

    receiver->any_differs |= sent && *sent != room;
    if (!sent || *sent != room)
        cx_spool_append(&receiver->notes, &note);
    return note.key;
}

void cx_note_sent_size(struct cx_sent_sizes *sizes, int rank, uint64_t key, int64_t bytes)
{
    struct note *note = cx_spool_find(&sizes->ranks[rank].notes, key, true);

    if (note)
        note->bytes = bytes;
    sizes->ranks[rank].any_differs = true;
}

static struct cx_spool *notes_of(int rank, void *user)
{
    struct cx_receiver *receiver = &((struct cx_sent_sizes *)user)->ranks[rank];
    return receiver->any_differs ? &receiver->notes : nullptr;
}

void cx_hand_out_sent_sizes(struct cx_job *job, struct cx_sent_sizes *sizes)
{
    for (int rank = job->first_own; !cx_is_leader(job) && rank < job->end_of_own; rank++) {
        cx_spool_clear(&sizes->ranks[rank].notes);
        sizes->ranks[rank].any_differs = true;
    }
    cx_hand_out(job, notes_of, sizes);
}

void cortex_keep_sent_sizes(cortex_source *source)
{
    source->keeps_sent_sizes = true;
}

int cortex_sent_size(cortex_source *source, int rank, int64_t receive, int64_t *bytes)
{
    struct cx_sent_sizes *sizes = &source->sent_sizes;

    if (rank < 0 || rank >= sizes->rank_count) {
        cortex_log(CORTEX_LOG_ERROR, "no check has kept the sizes that rank %d receives", rank);
        return -1;
    }
    if (!sizes->ranks[rank].any_differs)
        return 0;
    const struct note *note =
        cx_spool_find(&sizes->ranks[rank].notes, (uint64_t)receive + 1, false);
    if (note && note->bytes != CORTEX_UNKNOWN)
        *bytes = note->bytes;
    if (sizes->file.error)
        cortex_log(CORTEX_LOG_ERROR, "a temporary file: %s", strerror(sizes->file.error));
    return sizes->file.error ? -1 : 0;
}
