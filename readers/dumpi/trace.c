#include "readers/dumpi/trace.h"

#include "readers/dumpi/call-tree.h"
#include "readers/dumpi/file.h"
#include "readers/dumpi/meta.h"
#include "support/text.h"

#include <errno.h>

static struct cx_reader *open_rank(struct cx_run *run, int rank, char **error)
{
    const struct cx_dumpi_trace *trace = (struct cx_dumpi_trace *)run;
    char path[PATH_MAX];
    dumpi_profile *file = nullptr;

    if (*trace->lone && rank == trace->rank)
        file = cx_dumpi_open(trace->lone, trace->version, error);
    else if (*trace->lone)
        *error = cx_text("%s is a lone file, and that of rank %d is missing", trace->lone, rank);
    else if (!cx_rank_file_path(&trace->files, rank, path))
        *error = cx_text("%s: %s", path, strerror(ENAMETOOLONG));
    else
        file = cx_dumpi_open(path, trace->version, error);
    return file ? &file->reader : nullptr;
}

static void list_files(const struct cx_run *run, struct cx_files *files)
{
    const struct cx_dumpi_trace *trace = (const struct cx_dumpi_trace *)run;
    char own[PATH_MAX];
    struct stat status;

    for (int rank = 0; !*trace->lone && rank < run->size; rank++)
        if (cx_rank_file_path(&trace->files, rank, own) && cx_find_form(own, &status))
            cx_add_file(files, status.st_dev, status.st_ino);
    cx_add_path(files, trace->meta);
    cx_add_path(files, trace->lone);
}

static void close_trace(struct cx_run *run)
{
    free(run);
}

/* ---- With a .meta file ---- */

static char *read_meta(struct cx_dumpi_trace *trace, const char *path, struct cx_dumpi_meta *meta)
{
    char *error = cx_dumpi_read_meta(path, meta);

    if (!error) {
        trace->run.size = meta->ranks;
        trace->version = meta->version;
        snprintf(trace->meta, sizeof trace->meta, "%s", path);
    }
    return error;
}

static bool try_prefix(struct cx_dumpi_trace *trace, const char *folder, size_t length,
                       const char *rest)
{
    char prefix[PATH_MAX];
    return snprintf(prefix, sizeof prefix, "%.*s%s", (int)length, folder, rest) < PATH_MAX &&
           cx_find_rank_files(prefix, false, &trace->files);
}

/* The one set of rank files beside a .meta file that is the only one there. */
static bool try_only_set(struct cx_dumpi_trace *trace, const char *meta)
{
    struct cx_listing listing;
    bool only = !cx_list_folder(meta, cx_folder_length(meta), &listing) &&
                listing.metas.count <= 1 && listing.sets.count == 1;

    if (only)
        trace->files = listing.sets.items[0];
    cx_listing_free(&listing);
    return only;
}

static bool leaves_folder(const char *prefix)
{
    return *prefix == '/' || strncmp(prefix, "../", 3) == 0 || strstr(prefix, "/../");
}

/* Traces get renamed and moved, so the recorded prefix is only one hint of several. */
static char *from_meta(struct cx_dumpi_trace *trace, const char *path)
{
    struct cx_dumpi_meta meta;
    char *error = read_meta(trace, path, &meta);
    const char *suffix = cx_suffix(path, ".meta");
    size_t folder = cx_folder_length(path), stem = suffix ? (size_t)(suffix - path) : strlen(path);

    if (error || try_prefix(trace, path, stem, "") ||
        try_prefix(trace, path, folder, meta.prefix + cx_folder_length(meta.prefix)) ||
        try_only_set(trace, path) ||
        (*meta.prefix && !leaves_folder(meta.prefix) &&
         try_prefix(trace, path, folder, meta.prefix)))
        return error;
    if (leaves_folder(meta.prefix))
        return cx_text(
            "%s: its rank files are missing from its folder, and a fileprefix that leads "
            "out of there is not followed; put it beside %s-0000.bin",
            path, meta.prefix);
    return cx_text("%s: its rank files are missing: there is no %.*s-0000.bin or the like", path,
                   (int)stem, path);
}

/* ---- Rank files without one ---- */

/* What MPI told the program about the world. */
static struct cx_belief recorded_place(const char *path)
{
    struct cx_belief place = {0, -1};
    char *error = nullptr;
    dumpi_profile *file = cx_dumpi_open(path, CX_DUMPI_VERSION(CX_DUMPI_NEWEST, 0, 0), &error);
    dumpi_footer counts;

    cx_text_free(error);
    if (!file)
        return place;
    struct cx_reader *reader = &file->reader;
    bool counted = reader->methods->count_calls(reader, &counts);
    bool has_size = !counted || counts.call_count[DUMPI_Comm_size],
         has_rank = !counted || counts.call_count[DUMPI_Comm_rank];
    memset(reader->unread, true, sizeof reader->unread);
    for (const struct cx_call *call; ((has_size && !place.size) || (has_rank && place.rank < 0)) &&
                                     (call = reader->next(reader));) {
        const cortex_arguments *a = call->arguments;
        if (call->function == DUMPI_Comm_size && a->as_comm_size.comm == DUMPI_COMM_WORLD)
            place.size = a->as_comm_size.size;
        if (call->function == DUMPI_Comm_rank && a->as_comm_rank.comm == DUMPI_COMM_WORLD)
            place.rank = a->as_comm_rank.rank;
    }
    reader->methods->close(reader);
    return (struct cx_belief){place.size > 0 && place.size <= CX_MOST_RANKS ? place.size : 0,
                              place.rank < CX_MOST_RANKS ? place.rank : -1};
}

/* Looks for the .meta file that goes with `trace->files`. Finding none is no failure. */
static char *find_meta(struct cx_dumpi_trace *trace)
{
    const char *prefix = trace->files.prefix;
    char path[PATH_MAX];
    struct cx_listing listing;
    struct cx_dumpi_meta meta;

    if (cx_dumpi_meta_of(prefix, path))
        return read_meta(trace, path, &meta);
    struct cx_dumpi_trace *other = malloc(sizeof *other);
    cx_list_folder(prefix, cx_folder_length(prefix), &listing);
    for (size_t i = 0; other && i < listing.metas.count && !*trace->meta; i++) {
        *other = *trace;
        char *error = from_meta(other, listing.metas.items[i]);
        if (!error && strcmp(other->files.prefix, prefix) == 0)
            *trace = *other;
        cx_text_free(error);
    }
    cx_listing_free(&listing);
    free(other);
    return nullptr;
}

static void take_size(struct cx_dumpi_trace *trace, int recorded, int assumed)
{
    trace->size_assumed = recorded == 0;
    trace->run.size = recorded ? recorded : assumed;
    if (trace->rank >= trace->run.size)
        trace->run.size = 0;
}

static char *from_prefix(struct cx_dumpi_trace *trace, const char *prefix)
{
    char path[PATH_MAX];

    if (!cx_find_rank_files(prefix, true, &trace->files))
        return cx_text("%s: no such file or folder, and no trace has that prefix", prefix);
    char *error = find_meta(trace);
    if (!error && !*trace->meta && cx_rank_file_path(&trace->files, trace->files.highest, path))
        take_size(trace, recorded_place(path).size, trace->files.highest + 1);
    if (!error && trace->files.highest >= trace->run.size && !*trace->meta)
        error = cx_text("%s: its world has %d ranks, so the number in its name cannot be its rank",
                        path, trace->run.size);
    return error;
}

static char *from_rank_file(struct cx_dumpi_trace *trace, const char *path, struct cx_belief belief)
{
    struct cx_rank_files own;
    char *unreadable = nullptr;
    dumpi_profile *file = cx_dumpi_open(path, trace->version, &unreadable);

    if (!file)
        return unreadable;
    file->reader.methods->close(&file->reader);
    int named = cx_parse_rank_file(path, &own);
    char *error = named >= 0 && cx_find_rank_files(own.prefix, false, &trace->files)
                      ? find_meta(trace)
                      : nullptr;

    if (named >= 0)
        memcpy(trace->files.suffix, own.suffix, sizeof own.suffix);
    trace->rank = named;
    if (error || *trace->meta)
        return error || named < trace->run.size
                   ? error
                   : cx_text("%s: %s has only %d ranks", path, trace->meta, trace->run.size);

    struct cx_belief recorded = recorded_place(path);
    bool in_set = named >= 0 && (recorded.rank < 0 || recorded.rank == named) &&
                  (recorded.size == 0 || named < recorded.size) &&
                  cx_find_rank_files(own.prefix, true, &trace->files);
    if (in_set && trace->files.lowest < trace->files.highest) {
        take_size(trace, recorded.size,
                  belief.size > trace->files.highest ? belief.size : trace->files.highest + 1);
        return nullptr;
    }
    snprintf(trace->lone, sizeof trace->lone, "%s", path);
    trace->rank = recorded.rank >= 0 ? recorded.rank : in_set ? named : belief.rank;
    if (trace->rank < 0) {
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: nothing tells which rank this is, so it is listed as rank 0", path);
        trace->rank = 0;
    }
    take_size(trace, recorded.size, belief.size);
    return nullptr;
}

static struct cx_dumpi_trace *new_trace(char **error)
{
    static const struct cx_run_methods methods = {.format_name = "DUMPI",
                                                  .close = close_trace,
                                                  .read_profile = cx_dumpi_read_profile,
                                                  .read_rank_profile = cx_dumpi_read_rank_profile,
                                                  .open_rank = open_rank,
                                                  .list_files = list_files};
    struct cx_dumpi_trace *trace = calloc(1, sizeof *trace);

    if (trace) {
        trace->run.methods = &methods;
        trace->rank = -1;
        trace->version = CX_DUMPI_VERSION(CX_DUMPI_NEWEST, 0, 0);
    } else {
        *error = cx_text("out of memory");
    }
    return trace;
}

static struct cx_dumpi_trace *found(struct cx_dumpi_trace *trace, char *failure, char **error)
{
    *error = failure;
    if (!failure)
        return trace;
    free(trace);
    return nullptr;
}

struct cx_dumpi_trace *cx_dumpi_trace_around(const char *rank_file, struct cx_belief belief,
                                             char **error)
{
    struct cx_dumpi_trace *trace = new_trace(error);

    return trace ? found(trace, from_rank_file(trace, rank_file, belief), error) : nullptr;
}

struct cx_dumpi_trace *cx_dumpi_trace_of_meta(const char *path, char **error)
{
    struct cx_dumpi_trace *trace = new_trace(error);

    return trace ? found(trace, from_meta(trace, path), error) : nullptr;
}

struct cx_dumpi_trace *cx_dumpi_trace_of_prefix(const char *prefix, char **error)
{
    struct cx_dumpi_trace *trace = new_trace(error);

    return trace ? found(trace, from_prefix(trace, prefix), error) : nullptr;
}
