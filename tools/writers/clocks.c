#include "tools/writers/clocks.h"

#include "tools/common/command.h"

#include <search.h>

/* Where the timeline has that moment. What comes before is room for ranks that left sooner. */
enum { LEAD = 1000000000 };

struct host {
    int64_t offset;
    char name[];
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct host *)a)->name, ((const struct host *)b)->name);
}

void set_clock(struct clocks *clocks, const struct replay *replay)
{
    dumpi_header *header = cortex_undumpi_read_header(replay->profile);

    clocks->offset = LEAD - replay->start;
    if (header && header->hostname && *header->hostname) {
        size_t size = strlen(header->hostname) + 1;
        struct host *host = allocate(1, sizeof *host + size);
        host->offset = clocks->offset;
        memcpy(host->name, header->hostname, size);

        struct host **known = tsearch(host, &clocks->hosts, by_name);
        if (known)
            clocks->offset = (*known)->offset;
        if (!known || *known != host)
            free(host);
    }
    dumpi_free_header(header);
}

void free_clocks(struct clocks *clocks)
{
    tdestroy(clocks->hosts, free);
    *clocks = (struct clocks){0};
}
