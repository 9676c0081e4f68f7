#include "plain/clocks.h"

#include "stream/handle.h"
#include "support/text.h"

struct beginning {
    struct cx_entry entry; /* of the first on its host */
    int64_t time;
    char *host, *failure;
};

struct beginnings {
    struct cx_job *job;
    struct beginning *by_rank;
};

static void read_beginning(int rank, int, void *user)
{
    const struct beginnings *all = user;
    struct beginning *own = &all->by_rank[rank];
    struct cx_handle *scout = cx_as_scout(cx_handle_open(all->job, rank, &own->failure));

    if (!scout)
        return;
    scout->file->methods->host(scout->file, &own->host);
    const struct cx_call *first = scout->file->next(scout->file);
    own->time = first ? cx_nanoseconds(first->wall->stop) : 0;
    own->failure = cx_scout_failure(scout);
    cx_handle_close(scout);
}

/* A rank without a host is the first of its own. NULL when memory runs out. */
static const struct beginning *first_on_host(struct cx_table *hosts, struct beginning *own)
{
    if (!own->host || !*own->host)
        return own;
    const struct beginning *first = cx_table_find(hosts, own->host, strlen(own->host));
    return first ? first : cx_table_add(hosts, own, own->host, strlen(own->host)) ? own : nullptr;
}

static char *align(struct cx_clocks *clocks, struct beginning *by_rank, int ranks)
{
    struct cx_table hosts = {};
    const char *failure = nullptr;

    for (struct beginning *own = by_rank; own < by_rank + ranks && !failure; own++) {
        const struct beginning *first = first_on_host(&hosts, own);
        failure = first ? own->failure : "out of memory";
        clocks->by_rank[own - by_rank] =
            (struct cx_clock){first ? (int)(first - by_rank) : 0, own->time};
        clocks->are_one &= first == by_rank;
    }
    cx_table_clear(&hosts, nullptr);
    return failure ? cx_text("%s", failure) : nullptr;
}

char *cx_set_clocks(struct cx_clocks *clocks, struct cx_job *job)
{
    struct beginnings all = {job, calloc((size_t)job->size, sizeof *all.by_rank)};

    *clocks = (struct cx_clocks){calloc((size_t)job->size, sizeof *clocks->by_rank), true};
    if (!all.by_rank || !clocks->by_rank) {
        free(all.by_rank);
        return cx_text("out of memory");
    }
    cortex_in_parallel(job->threads, job->size, read_beginning, &all);
    char *failure = align(clocks, all.by_rank, job->size);
    for (int rank = 0; rank < job->size; rank++) {
        free(all.by_rank[rank].host);
        cx_text_free(all.by_rank[rank].failure);
    }
    free(all.by_rank);
    return failure;
}
