/* Finds the files of a run, and tells from their first records whose they are. */
#include "readers/caliper/run.h"

#include "readers/caliper/file.h"
#include "readers/caliper/survey.h"
#include "readers/formats.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

/* A rank's records name it from MPI_Init on. */
enum { RECORDS_GLANCED_AT = 1 << 14, ENOUGH_WITH_RANK = 64 };

static bool add_part(struct cx_cali_run *run, char *path)
{
    if (path && CX_APPEND(run->parts, ((struct cx_cali_part){.path = path, .rank = CORTEX_NONE})))
        return true;
    free(path);
    return false;
}

static int is_named_cali(const struct dirent *entry)
{
    return fnmatch("*.cali", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0 ||
           fnmatch("*.cali.gz", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

/* `gzip --keep` leaves a file twice, and the names sort next to each other. */
static bool is_packed_form(const char *name, const char *earlier)
{
    size_t length = strlen(earlier);
    return strncmp(name, earlier, length) == 0 && strcmp(name + length, ".gz") == 0;
}

/* A file by itself, or all *.cali and *.cali.gz in a folder. False when memory runs out. */
static bool find_parts(struct cx_cali_run *run, const char *path)
{
    struct dirent **names;
    int count = scandir(path, &names, is_named_cali, versionsort);
    bool room = true;

    if (count < 0)
        return errno != ENOMEM && add_part(run, strdup(path));
    for (int i = 0; i < count; i++) {
        const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
        char *joined;
        if (i == 0 || !is_packed_form(names[i]->d_name, names[i - 1]->d_name))
            room = room && asprintf(&joined, "%s%s%s", path, slash, names[i]->d_name) >= 0 &&
                   add_part(run, joined);
    }
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    return room;
}

static void forget_parts(struct cx_cali_run *run)
{
    CX_EACH (part, run->parts)
        free(part->path);
    free(run->parts.items);
}

static int bid(const char *path)
{
    struct cx_cali_run run = {};
    bool found = false;

    find_parts(&run, path);
    CX_EACH (part, run.parts)
        found = found || cx_cali_recognise(part->path);
    forget_parts(&run);
    return found ? CX_CERTAIN : 0;
}

/* Notes the rank of a trace, and the size of the world. A profile may hold many ranks, so it gets
 * none. Damage is reported when the file is read. Gives NULL, or a mishap from cx_text. */
static char *glance(struct cx_cali_run *run, struct cx_cali_part *part)
{
    const uint32_t traced = 1 << CX_CALI_BEGIN | 1 << CX_CALI_FINISH | 1 << CX_CALI_OFFSET |
                            1 << CX_CALI_SAMPLE | 1 << CX_CALI_TAG | 1 << CX_CALI_COLLECTIVE;
    struct cx_cali_file file;
    int rank = CORTEX_NONE, with_rank = 0, size = 0;
    bool is_trace = false, several = false;

    cx_cali_open(&file, part->path, 0);
    part->size = file.lines.input.size;
    while (file.index < RECORDS_GLANCED_AT && with_rank < ENOUGH_WITH_RANK && cx_cali_next(&file)) {
        int before = rank;
        cx_cali_get_int(&file, CX_CALI_RANK, 0, CX_MOST_RANKS - 1, &rank);
        cx_cali_get_int(&file, CX_CALI_WORLD_SIZE, 1, CX_MOST_RANKS, &size);
        several |= before >= 0 && rank != before;
        is_trace |= (file.marks & traced) != 0;
        with_rank += rank >= 0 && is_trace;
    }

    char *mishap = cx_cali_mishap(&file) ? cx_text("%s", file.error) : nullptr;
    cx_cali_close(&file);
    part->is_trace = is_trace && !several;
    part->rank = part->is_trace ? rank : CORTEX_NONE;
    if (size > run->base.size)
        run->base.size = size;
    return mishap;
}

static int by_rank_and_name(const void *first, const void *second)
{
    const struct cx_cali_part *a = first, *b = second;
    return a->rank != b->rank ? a->rank - b->rank : strverscmp(a->path, b->path);
}

static void list_files(const struct cx_run *run, struct cx_files *files)
{
    CX_EACH (part, ((const struct cx_cali_run *)run)->parts)
        cx_add_path(files, part->path);
}

static void close_run(struct cx_run *base)
{
    struct cx_cali_run *run = (struct cx_cali_run *)base;

    cx_cali_survey_free(run->survey);
    cx_text_free(run->survey_error);
    pthread_mutex_destroy(&run->lock);
    cx_arena_free(&run->last_tree);
    forget_parts(run);
    free(run);
}

#define PROFILE_METHODS                                                                 \
    .format_name = "Caliper", .close = close_run, .read_profile = cx_cali_read_profile, \
    .list_files = list_files

static const struct cx_run_methods without_calls = {PROFILE_METHODS},
                                   with_calls = {PROFILE_METHODS, .open_rank = cx_cali_open_rank};

/* Only message records refer to a communicator. */
static bool has_messages(const struct cx_cali_run *run, char **error)
{
    const char *cause = nullptr;

    CX_EACH (part, run->parts) {
        if (part->rank >= 0 && cx_cali_mentions(part->path, "data=mpi.comm.size", &cause))
            return true;
        if (cause) {
            *error = cx_text("%s: %s", part->path, cause);
            break;
        }
    }
    return false;
}

static struct cx_run *open_run(const char *path, int *only_rank, char **error)
{
    struct cx_cali_run *run = calloc(1, sizeof *run);

    if (run)
        pthread_mutex_init(&run->lock, nullptr);
    if (!run || !find_parts(run, path) || run->parts.count == 0) {
        *error = cx_text("%s: out of memory, or the files have gone", path);
        if (run)
            close_run(&run->base);
        return nullptr;
    }
    for (size_t i = 0; i < run->parts.count && !*error; i++)
        *error = glance(run, &run->parts.items[i]);
    qsort(run->parts.items, run->parts.count, sizeof *run->parts.items, by_rank_and_name);

    const struct cx_cali_part *last = &run->parts.items[run->parts.count - 1];
    run->base.methods = !*error && has_messages(run, error) ? &with_calls : &without_calls;
    if (*error) {
        close_run(&run->base);
        return nullptr;
    }
    if (run->base.methods == &with_calls && strcmp(last->path, path) == 0)
        *only_rank = last->rank;
    else if (last->rank >= run->base.size && (run->base.size || run->base.methods == &with_calls))
        run->base.size = last->rank + 1;
    return &run->base;
}

const struct cx_format cx_caliper_format = {.bid = bid, .open = open_run};
