#include "job/hosts.h"

#include "job/team.h"
#include "stream/handle.h"

struct hosts {
    struct cx_job *job;
    int first_rank;
    struct host {
        char *name, *failure;
    } *items;
};

static void read_host(int index, int, void *user)
{
    const struct hosts *hosts = user;
    struct host *host = &hosts->items[index];
    struct cx_handle *scout =
        cx_as_scout(cx_handle_open(hosts->job, hosts->first_rank + index, &host->failure));

    if (scout && !scout->file->methods->host(scout->file, &host->name))
        host->failure =
            cx_text("%s: the file has no host name to place its rank by", scout->file->path);
    cx_handle_close(scout);
}

/* A failure and a name for each rank. */
static struct cx_bytes list_hosts(struct cx_job *job, int first_rank, int count)
{
    struct hosts hosts = {job, first_rank, calloc((size_t)count + 1, sizeof *hosts.items)};
    struct cx_bytes list = {.exhausted = !hosts.items};

    if (!hosts.items)
        return list;
    cortex_in_parallel(job->threads, count, read_host, &hosts);
    for (const struct host *host = hosts.items; host < hosts.items + count; host++) {
        cx_put_text(&list, host->failure);
        cx_put_text(&list, host->name);
        cx_text_free(host->failure);
        free(host->name);
    }
    free(hosts.items);
    return list;
}

static char *take_all(cortex_parcel list, cx_line_reader *take, void *context)
{
    char *error = nullptr, none[] = "";

    while (!error && list.size > 0) {
        const char *failure = cx_get_text(&list), *name = cx_get_text(&list);
        error = failure ? cx_text("%s", failure) : take(name ? (char *)name : none, context);
    }
    return error;
}

char *cx_read_hosts(struct cx_job *job, cortex_team *together, cx_line_reader *take, void *context)
{
    struct cx_bytes own = together
                              ? list_hosts(job, job->first_own, job->end_of_own - job->first_own)
                              : list_hosts(job, 0, job->size);
    char *error = nullptr;

    if (together) {
        const cortex_parcel *lists = cx_send(together, CX_ALL_MEMBERS, &own);
        for (int member = 0; !error && member < together->size; member++)
            error = take_all(lists[member], take, context);
        return error;
    }
    error = own.exhausted ? cx_text("out of memory")
                          : take_all((cortex_parcel){own.items, own.count}, take, context);
    free(own.items);
    return error;
}
