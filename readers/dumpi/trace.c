#include "readers/dumpi/trace.h"

#include "readers/dumpi/call-tree.h"
#include "readers/dumpi/file.h"
#include "readers/formats.h"
#include "support/text.h"

#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static struct cx_reader *open_rank(struct cx_run *run, int rank, char **error)
{
    const struct cx_dumpi_trace *trace = (struct cx_dumpi_trace *)run;
    char path[PATH_MAX];
    dumpi_profile *file = NULL;

    if (*trace->lone && rank == trace->rank)
        file = cx_dumpi_open(trace->lone, trace->version, error);
    else if (*trace->lone)
        *error = cx_text("%s is a lone file, and that of rank %d is missing", trace->lone, rank);
    else if (!cx_rank_file_path(&trace->files, rank, path) ||
             (access(path, F_OK) != 0 && errno == ENOENT))
        *error = cx_text("%s is missing", path);
    else
        file = cx_dumpi_open(path, trace->version, error);
    return file ? &file->reader : NULL;
}

static bool has_file(const struct cx_run *run, const struct stat *wanted)
{
    const struct cx_dumpi_trace *trace = (const struct cx_dumpi_trace *)run;
    char own[PATH_MAX];

    for (int rank = 0; !*trace->lone && rank < run->size; rank++)
        if (cx_rank_file_path(&trace->files, rank, own) && cx_is_file(own, wanted))
            return true;
    return cx_is_file(trace->meta, wanted) || cx_is_file(trace->lone, wanted);
}

static void close_trace(struct cx_run *run)
{
    free(run);
}

/* ---- The .meta file ---- */

struct meta {
    int ranks;
    int version[3];
    char prefix[PATH_MAX];
};

static char *take_meta_line(char *line, void *context)
{
    static const char *const version_keys[] = {"version", "subversion", "subsubversion"};
    struct meta *meta = context;
    char *value = strchr(line, '=');

    if (!value)
        return cx_text("this is neither a DUMPI rank file nor a .meta file of key=value lines");
    *value++ = '\0';
    const char *key = cx_trim(line);
    value = cx_trim(value);
    if (strcasecmp(key, "fileprefix") == 0)
        snprintf(meta->prefix, sizeof meta->prefix, "%s", value);
    if (strcasecmp(key, "numprocs") == 0 && !cx_parse_int(value, 1, CX_MOST_RANKS, &meta->ranks))
        return cx_text("numprocs is '%s', which is not a number from 1 to %d", value,
                       CX_MOST_RANKS);
    for (size_t i = 0; i < CX_COUNT(version_keys); i++)
        if (strcasecmp(key, version_keys[i]) == 0)
            cx_parse_int(value, 0, UINT8_MAX, &meta->version[i]);
    return NULL;
}

static char *read_meta(struct cx_dumpi_trace *trace, const char *path, struct meta *meta)
{
    *meta = (struct meta){.version = {CX_DUMPI_NEWEST}};
    char *error = cx_read_lines(path, take_meta_line, meta);
    if (!error && meta->ranks == 0)
        error = cx_text("%s: not a DUMPI .meta file: it has no numprocs line", path);
    if (!error) {
        trace->run.size = meta->ranks;
        trace->version = CX_DUMPI_VERSION(meta->version[0], meta->version[1], meta->version[2]);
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
    bool found = !cx_list_folder(meta, cx_folder_length(meta), &listing) &&
                 listing.metas.count <= 1 && listing.sets.count == 1;

    if (found)
        trace->files = listing.sets.items[0];
    cx_listing_free(&listing);
    return found;
}

/* Traces get renamed and moved, so the recorded prefix is only one hint of several. */
static char *from_meta(struct cx_dumpi_trace *trace, const char *path)
{
    struct meta meta;
    char *error = read_meta(trace, path, &meta);
    size_t folder = cx_folder_length(path),
           stem = strlen(path) - (cx_ends_with(path, ".meta") ? strlen(".meta") : 0);

    if (error || try_prefix(trace, path, stem, "") ||
        try_prefix(trace, path, folder, meta.prefix + cx_folder_length(meta.prefix)) ||
        try_only_set(trace, path) ||
        (*meta.prefix && try_prefix(trace, path, *meta.prefix == '/' ? 0 : folder, meta.prefix)))
        return error;
    return cx_text("%s: its rank files are missing: there is no %.*s-0000.bin or the like", path,
                   (int)stem, path);
}

/* ---- Rank files without one ---- */

/* What MPI told the program about the world. */
static struct cx_belief recorded_place(const char *path)
{
    struct cx_belief place = {0, -1};
    char *error = NULL;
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
    struct meta meta;

    if (snprintf(path, sizeof path, "%s.meta", prefix) < PATH_MAX && access(path, F_OK) == 0)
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
    return NULL;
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
    char *unreadable = NULL;
    dumpi_profile *file = cx_dumpi_open(path, trace->version, &unreadable);

    if (!file)
        return unreadable;
    file->reader.methods->close(&file->reader);
    int named = cx_parse_rank_file(path, &own);
    char *error = named >= 0 && cx_find_rank_files(own.prefix, false, &trace->files)
                      ? find_meta(trace)
                      : NULL;

    trace->rank = named;
    if (error || *trace->meta)
        return error || named < trace->run.size
                   ? error
                   : cx_text("%s: %s has only %d ranks", path, trace->meta, trace->run.size);

    struct cx_belief recorded = recorded_place(path);
    bool in_set = named >= 0 && (recorded.rank < 0 || recorded.rank == named) &&
                  (recorded.size == 0 || named < recorded.size) &&
                  cx_find_rank_files(own.prefix, true, &trace->files);
    if (in_set && trace->files.count > 1) {
        take_size(trace, recorded.size,
                  belief.size > trace->files.highest ? belief.size : trace->files.highest + 1);
        return NULL;
    }
    snprintf(trace->lone, sizeof trace->lone, "%s", path);
    trace->rank = recorded.rank >= 0 ? recorded.rank : in_set ? named : belief.rank;
    if (trace->rank < 0) {
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: nothing tells which rank this is, so it is listed as rank 0", path);
        trace->rank = 0;
    }
    take_size(trace, recorded.size, belief.size);
    return NULL;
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

static const struct cx_belief no_belief = {0, -1};

static char *from_folder(struct cx_dumpi_trace *trace, const char *folder)
{
    struct cx_listing listing;
    const char *cause = cx_list_folder(folder, strlen(folder), &listing);
    char *error, path[PATH_MAX];

    if (cause)
        error = cx_text("%s: %s", folder, cause);
    else if (listing.metas.count == 1)
        error = from_meta(trace, listing.metas.items[0]);
    else if (listing.metas.count > 1 || listing.sets.count > 1)
        error = list_choices(folder, &listing);
    else if (listing.sets.count == 1 && listing.sets.items->count > 1)
        error = from_prefix(trace, listing.sets.items->prefix);
    else if (listing.sets.count == 1 &&
             cx_rank_file_path(listing.sets.items, listing.sets.items->highest, path))
        error = from_rank_file(trace, path, no_belief);
    else if (listing.other_bins == 1)
        error = from_rank_file(trace, listing.other_bin, no_belief);
    else
        error = cx_text("%s: the folder has no .meta file, and no rank files named PREFIX-0000.bin",
                        folder);
    cx_listing_free(&listing);
    return error;
}

static char *from_path(struct cx_dumpi_trace *trace, const char *path)
{
    struct stat status;
    char other[PATH_MAX];
    size_t length = strlen(path);

    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return from_folder(trace, path);
        bool is_rank_file =
            cx_ends_with(path, ".bin") || !S_ISREG(status.st_mode) || cx_dumpi_has_magic(path);
        return is_rank_file ? from_rank_file(trace, path, no_belief) : from_meta(trace, path);
    }
    if (errno != ENOENT)
        return cx_text("%s: %s", path, strerror(errno));
    length -= length > 0 && path[length - 1] == '-'; /* as CODES spells a prefix */
    snprintf(other, sizeof other, "%.*s.meta", (int)length, path);
    if (access(other, F_OK) == 0)
        return from_meta(trace, other);
    snprintf(other, sizeof other, "%.*s", (int)length, path);
    return from_prefix(trace, other);
}

static struct cx_dumpi_trace *new_trace(void)
{
    static const struct cx_run_methods methods = {.format_name = "DUMPI",
                                                  .close = close_trace,
                                                  .read_profile = cx_dumpi_read_profile,
                                                  .open_rank = open_rank,
                                                  .has_file = has_file};
    struct cx_dumpi_trace *trace = calloc(1, sizeof *trace);

    if (trace) {
        trace->run.methods = &methods;
        trace->rank = -1;
        trace->version = CX_DUMPI_VERSION(CX_DUMPI_NEWEST, 0, 0);
    }
    return trace;
}

struct cx_dumpi_trace *cx_dumpi_lone_file(const char *path)
{
    struct cx_dumpi_trace *trace = new_trace();
    struct meta meta;
    char meta_path[PATH_MAX];

    if (!trace)
        return NULL;
    /* Only a cut file needs the version from there. */
    if (cx_parse_rank_file(path, &trace->files) >= 0 &&
        snprintf(meta_path, sizeof meta_path, "%s.meta", trace->files.prefix) < PATH_MAX)
        cx_text_free(read_meta(trace, meta_path, &meta));
    snprintf(trace->lone, sizeof trace->lone, "%s", path);
    trace->rank = trace->run.size = 0;
    return trace;
}

/* With a `belief`, `path` is a rank file. */
static struct cx_dumpi_trace *find(const char *path, const struct cx_belief *belief, char **error)
{
    struct cx_dumpi_trace *trace = new_trace();

    if (!trace) {
        *error = cx_text("out of memory");
        return NULL;
    }
    *error = belief ? from_rank_file(trace, path, *belief) : from_path(trace, path);
    if (!*error)
        return trace;
    free(trace);
    return NULL;
}

struct cx_dumpi_trace *cx_dumpi_trace_around(const char *rank_file, struct cx_belief belief,
                                             char **error)
{
    return find(rank_file, &belief, error);
}

static struct cx_run *open_run(const char *path, int *only_rank, char **error)
{
    struct cx_dumpi_trace *trace = find(path, NULL, error);

    if (!trace)
        return NULL;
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
    return cx_dumpi_has_magic(path) ? CX_CERTAIN : CX_LAST_RESORT;
}

const struct cx_format cx_dumpi_format = {.bid = bid, .open = open_run};
