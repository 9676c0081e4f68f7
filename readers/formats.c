#include "readers/formats.h"

#include "stream/errors.h"
#include "stream/source.h"
#include "support/text.h"

#include <errno.h>

#define ADDRESS(name, description) &(name),
static const struct cx_format *const formats[] = {CX_EACH_FORMAT(ADDRESS)};

#define LINE(name, description) "\n    " description

static char *of_no_format(const char *path)
{
    struct stat status = {};

    stat(path, &status);
    return cx_text("%s: %s. Cortex reads:" CX_EACH_FORMAT(LINE), path,
                   S_ISDIR(status.st_mode) ? "the folder holds no trace or profile"
                   : status.st_size == 0   ? "the file is empty"
                                           : "the file is of no known kind");
}

cortex_source *cortex_open(const char *path)
{
    const struct cx_format *best = formats[0];
    int highest = 0, only_rank = -1;
    bool starved = false;
    char *error = nullptr;

    for (size_t i = 0; i < sizeof formats / sizeof(const struct cx_format *); i++) {
        errno = 0;
        int bid = formats[i]->bid(path);
        starved |= bid == 0 && errno == ENOMEM;
        if (bid > highest) {
            highest = bid;
            best = formats[i];
        }
    }
    errno = 0;
    struct cx_run *run = best->open(path, &only_rank, &error);

    /* A file that there was no memory to look at seems to be of no format. */
    if (!run && (starved || errno == ENOMEM)) {
        cx_text_free(error);
        error = cx_text("%s: out of memory", path);
    }
    if (!run)
        cx_log_error(error ? error : of_no_format(path));
    return run ? cx_source_new(run, only_rank) : nullptr;
}
