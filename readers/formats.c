#include "readers/formats.h"

#include "stream/errors.h"
#include "stream/source.h"

#define ADDRESS(name) &(name),
static const struct cx_format *const formats[] = {CX_EACH_FORMAT(ADDRESS)};

cortex_source *cortex_open(const char *path)
{
    const struct cx_format *best = formats[0];
    int highest = 0, only_rank = -1;
    char *error = NULL;

    for (size_t i = 0; i < sizeof formats / sizeof(const struct cx_format *); i++) {
        int bid = formats[i]->bid(path);
        if (bid > highest) {
            highest = bid;
            best = formats[i];
        }
    }
    struct cx_run *run = best->open(path, &only_rank, &error);
    if (error)
        cx_log_error(error);
    return run ? cx_source_new(run, only_rank) : NULL;
}
