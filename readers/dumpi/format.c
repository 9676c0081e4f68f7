/* Finds the trace in whatever a user names: a .meta file, a rank file, their folder or a prefix. */
#include "readers/dumpi/meta.h"
#include "readers/dumpi/trace.h"
#include "readers/dumpi/wire.h"
#include "readers/formats.h"
#include "stream/gzip.h"
#include "support/text.h"

#include <errno.h>

enum content { UNREADABLE, FOREIGN, RANK_FILE, META_FILE };

static const struct cx_belief no_belief = {0, -1};

/* A file that is shorter than the magic is a cut rank file, if it agrees so far. */
static enum content content_of(const char *path)
{
    char start[4 << 10];
    int length = cx_peek(path, start, sizeof start);

    if (length <= 0)
        return length < 0 ? UNREADABLE : FOREIGN;
    if (memcmp(start, CX_DUMPI_MAGIC,
               length < CX_DUMPI_MAGIC_SIZE ? (size_t)length : CX_DUMPI_MAGIC_SIZE) == 0)
        return RANK_FILE;
    return strcasestr(start, "numprocs") ? META_FILE : FOREIGN;
}

static char *list_choices(const char *folder, const struct cx_listing *listing)
{
    enum { MOST_LISTED = 20 };
    size_t count = listing->metas.count ? listing->metas.count : listing->sets.count;
    char *text = cx_text("%s holds %zu traces; name one of them:", folder, count);

    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        char *longer =
            cx_text("%s\n    %s", text,
                    listing->metas.count ? listing->metas.items[i] : listing->sets.items[i].prefix);
        cx_text_free(text);
        text = longer;
    }
    return text;
}

/* These give NULL and no error if there is nothing of DUMPI's. */

static struct cx_dumpi_trace *from_folder(const char *folder, char **error)
{
    struct cx_listing listing;
    const char *cause = cx_list_folder(folder, strlen(folder), &listing);
    const struct cx_rank_files *set = listing.sets.count == 1 ? listing.sets.items : nullptr;
    struct cx_dumpi_trace *trace = nullptr;
    char path[PATH_MAX];

    if (cause)
        *error = cx_text("%s: %s", folder, cause);
    else if (listing.metas.count == 1)
        trace = cx_dumpi_trace_of_meta(listing.metas.items[0], error);
    else if (listing.metas.count > 1 || listing.sets.count > 1)
        *error = list_choices(folder, &listing);
    else if (set && set->lowest < set->highest)
        trace = cx_dumpi_trace_of_prefix(set->prefix, error);
    else if (set && cx_rank_file_path(set, set->highest, path))
        trace = cx_dumpi_trace_around(path, no_belief, error);
    else if (listing.other_bins == 1)
        trace = cx_dumpi_trace_around(listing.other_bin, no_belief, error);
    cx_listing_free(&listing);
    return trace;
}

static struct cx_dumpi_trace *from_file(const char *path, char **error)
{
    enum content content = content_of(path);

    /* The readers say what is wrong with a file that is unreadable, or has only the name. */
    if (content == RANK_FILE || content == UNREADABLE || cx_suffix(path, ".bin"))
        return cx_dumpi_trace_around(path, no_belief, error);
    return content == META_FILE || cx_suffix(path, ".meta") ? cx_dumpi_trace_of_meta(path, error)
                                                            : nullptr;
}

static struct cx_dumpi_trace *from_path(const char *path, char **error)
{
    struct stat status;
    char found[PATH_MAX], meta[PATH_MAX];
    size_t length = strlen(path);

    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? from_folder(path, error) : from_file(path, error);
    if (errno != ENOENT) {
        *error = cx_text("%s: %s", path, strerror(errno));
        return nullptr;
    }
    snprintf(found, sizeof found, "%s", path);
    if ((cx_suffix(path, ".bin") || cx_suffix(path, ".meta")) && cx_find_form(found, &status))
        return from_file(found, error);
    length -= length > 0 && path[length - 1] == '-'; /* as CODES spells a prefix */
    snprintf(found, sizeof found, "%.*s", (int)length, path);
    return cx_dumpi_meta_of(found, meta) ? cx_dumpi_trace_of_meta(meta, error)
                                         : cx_dumpi_trace_of_prefix(found, error);
}

enum { MOST_MISSING = 1 << 17, MOST_MISSING_AFTER_ONE = 1 << 20 };

/* Each missing rank is looked for and reported, so a damaged count would cost minutes. */
static char *too_many_missing(const struct cx_dumpi_trace *trace, const char *path)
{
    int most = trace->rank < 0 ? MOST_MISSING : MOST_MISSING_AFTER_ONE;
    struct cx_rank_files present = {.highest = trace->rank};

    if (trace->run.size > most && !*trace->lone)
        cx_find_rank_files(trace->files.prefix, true, &present);
    if (trace->run.size - 1 - present.highest <= most || trace->run.size <= most)
        return nullptr;
    return cx_text(
        "%s: the trace is said to have %d ranks, but its files end with rank %d; at most "
        "%d may be missing",
        path, trace->run.size, present.highest, most);
}

static struct cx_run *open_run(const char *path, int *only_rank, char **error)
{
    struct cx_dumpi_trace *trace = from_path(path, error);

    if (!trace)
        return nullptr;
    if ((*error = too_many_missing(trace, path))) {
        trace->run.methods->close(&trace->run);
        return nullptr;
    }
    if (trace->size_assumed && trace->run.size > 0)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: there is no .meta file, so the world is taken to end with rank %d", path,
                   trace->run.size - 1);
    *only_rank = trace->rank;
    return &trace->run;
}

/* A trace can be named by a prefix, which is no file. So this takes what no other format does. */
static int bid(const char *path)
{
    return content_of(path) == RANK_FILE ? CX_CERTAIN : CX_LAST_RESORT;
}

const struct cx_format cx_dumpi_format = {.bid = bid, .open = open_run};
