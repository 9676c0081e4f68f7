/* HPCToolkit measurements: one thread's profile and trace, or a folder of them. */
#include "readers/formats.h"
#include "readers/hpcrun/reading.h"
#include "stream/errors.h"
#include "stream/input.h"
#include "support/text.h"

#include <dirent.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum kind { NEITHER, PROFILE, TRACE };
enum { FIRST_GPU_STREAM = 500 };

struct thread {
    const char *profile, *trace; /* one may be NULL */
    bool profile_noted, trace_noted;
};

struct run {
    struct cx_run base;
    CX_VECTOR(struct thread) threads;
    struct cx_hpcrun_names *names;
    bool is_folder;
    time_t written; /* the oldest of its files */
    off_t largest;
    struct cx_arena arena;
};

/* ---- Finding the files ---- */

static enum kind kind_by_content(const char *path)
{
    struct cx_input input;
    char magic[CX_HPCRUN_MAGIC_SIZE];

    if (cx_input_open(&input, path))
        return NEITHER;
    const char *cause = cx_input_read(&input, 0, magic, sizeof magic);
    cx_input_close(&input);
    return cause                                                 ? NEITHER
           : memcmp(magic, CX_HPCRUN_MAGIC, sizeof magic) == 0   ? PROFILE
           : memcmp(magic, CX_HPCTRACE_MAGIC, sizeof magic) == 0 ? TRACE
                                                                 : NEITHER;
}

static enum kind kind_by_name(const char *name)
{
    const char *dot = strrchr(name, '.');

    return !dot                            ? NEITHER
           : strcmp(dot, ".hpcrun") == 0   ? PROFILE
           : strcmp(dot, ".hpctrace") == 0 ? TRACE
                                           : NEITHER;
}

static const char *keep(struct run *run, const char *path)
{
    return cx_arena_copy(&run->arena, path, strlen(path) + 1);
}

/* Whether there is a file with the same stem and the other ending. */
static bool find_partner(const char *path, enum kind kind, char partner[PATH_MAX])
{
    return kind_by_name(path) == kind &&
           snprintf(partner, PATH_MAX, "%.*s.%s", (int)(strrchr(path, '.') - path), path,
                    kind == PROFILE ? "hpctrace" : "hpcrun") < PATH_MAX &&
           access(partner, F_OK) == 0;
}

static bool add_thread(struct run *run, const char *path, enum kind kind)
{
    char partner[PATH_MAX];
    const char *own = keep(run, path), *other = NULL;

    if (!own || (find_partner(path, kind, partner) && !(other = keep(run, partner))))
        return false;
    struct thread thread = {.profile = kind == PROFILE ? own : other,
                            .trace = kind == PROFILE ? other : own};
    struct stat status;
    if (stat(path, &status) == 0) {
        run->written = run->written ? MIN(run->written, status.st_mtime) : status.st_mtime;
        run->largest = MAX(run->largest, status.st_size);
    }
    return CX_APPEND(run->threads, thread);
}

static int is_measurement(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && kind_by_name(entry->d_name) != NEITHER;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_folder(struct run *run, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_measurement, by_name);
    bool fits = count >= 0;

    for (int i = 0; i < count; i++) {
        char *path = cx_text("%s/%s", folder, entries[i]->d_name), partner[PATH_MAX];
        enum kind kind = kind_by_name(entries[i]->d_name);
        if (kind == PROFILE || !find_partner(path, kind, partner))
            fits = fits && cx_exact(path) && add_thread(run, path, kind);
        cx_text_free(path);
        free(entries[i]);
    }
    free(entries);
    return fits;
}

/* ---- Locations and attributes ---- */

/* The name is PROGRAM-RANK-THREAD-HOST-PROCESS[-GENERATION], and a program may have hyphens. */
static void define_location(struct cx_hpcrun_reading *reading, const char *path)
{
    const struct cx_hpcrun_file *file = &reading->outline->file;
    char rank[8] = "", thread[8] = "", host[16] = "", process[16] = "", name[64];
    const char *slash = strrchr(path, '/'), *given = cx_hpcrun_header(file, "host-id");
    cortex_location location = {.rank = CORTEX_NONE, .thread = CORTEX_NONE, .name = name};
    int pid = 0;

    for (const char *at = slash ? slash : path; (at = strchr(at, '-')); at++) {
        if (sscanf(at, "-%7[0-9]-%7[0-9]-%15[0-9a-f]-%15[0-9]", rank, thread, host, process) == 4 &&
            strlen(rank) >= 6 && strlen(thread) >= 3)
            break;
        *rank = *thread = *host = *process = '\0';
    }
    if (!cx_parse_int(cx_hpcrun_header(file, "mpi-rank"), 0, CX_MOST_RANKS - 1, &location.rank))
        cx_parse_int(rank, 0, CX_MOST_RANKS - 1, &location.rank);
    if (!cx_parse_int(cx_hpcrun_header(file, "thread-id"), 0, INT_MAX, &location.thread))
        cx_parse_int(thread, 0, INT_MAX, &location.thread);
    if (!cx_parse_int(cx_hpcrun_header(file, "process-id"), 0, INT_MAX, &pid))
        cx_parse_int(process, 0, INT_MAX, &pid);
    location.host = *given ? given : host;
    if (location.thread == CORTEX_NONE)
        location.name = "all threads";
    snprintf(name, sizeof name, "%s %d of process %d",
             location.thread < FIRST_GPU_STREAM ? "thread" : "GPU stream", location.thread, pid);
    reading->location = cx_define_location(reading->profile, location);
}

/* The first file speaks for the run. */
static void define_attributes(struct cx_hpcrun_reading *reading)
{
    static const char *const names[] = {"program-name", "program-path", "job-id"};
    char version[16];

    snprintf(version, sizeof version, "%02d.00", reading->outline->file.version);
    cx_define_attribute(reading->profile, "version", version);
    cx_define_attribute(reading->profile, "caller-address",
                        reading->outline->exact_calls ? "call" : "return");
    for (size_t i = 0; i < CX_COUNT(names); i++)
        if (*cx_hpcrun_header(&reading->outline->file, names[i]))
            cx_define_attribute(reading->profile, names[i],
                                cx_hpcrun_header(&reading->outline->file, names[i]));
}

/* ---- Outlines, which threads draw ahead ---- */

struct drawing {
    const struct run *run;
    struct cx_hpcrun_atlas *atlas;
};

static void draw_outline(size_t index, void *outline, void *user)
{
    const struct drawing *drawing = user;

    cx_hpcrun_draw(outline, drawing->run->threads.items[index].profile, drawing->atlas);
}

static void clear_outline(void *outline)
{
    cx_hpcrun_outline_free(outline);
}

/* Each slot may come to hold the largest file. */
static struct cx_ahead *draw_ahead(struct drawing *drawing, struct cx_profile *profile)
{
    enum { MOST_THREADS = 8, MOST_SLOTS = 64, BYTES_PER_THREAD = 1 << 20, HUGE_FILE = 32 << 20 };
    const struct run *run = drawing->run;
    off_t slots = run->largest < HUGE_FILE ? 2 + BYTES_PER_THREAD / (run->largest + 1) : 1;

    return cx_prepare_ahead(profile, slots > 1 ? MOST_THREADS : 2,
                            (struct cx_pieces){run->threads.count, sizeof(struct cx_hpcrun_outline),
                                               (int)MIN(slots, MOST_SLOTS), draw_outline,
                                               clear_outline, drawing});
}

/* ---- Reading ---- */

/* Keeps the first of two errors, which may be NULL. */
static char *first_of(char *first, char *second)
{
    cx_text_free(first ? second : NULL);
    return first ? first : second;
}

static void note_strays(const char *path, size_t count, bool *noted, const char *what)
{
    if (count && !*noted)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %s: %zu", path, what, count);
    *noted |= count > 0;
}

/* The ids of several trees would clash. */
static void begin_tree(struct cx_hpcrun_reading *reading, size_t thread_count)
{
    const struct cx_hpcrun_file *file = &reading->outline->file;
    int64_t number = 0;

    reading->keeps_numbers = thread_count == 1 && file->epochs.count == 1;
    if (reading->keeps_numbers && file->epochs.items->node_count) {
        struct cx_hpcrun_record first = cx_hpcrun_record(file->epochs.items, 0);
        if (!first.module && !cx_hpcrun_canonical(first.address))
            number = first.id;
    }
    cx_hpcrun_define_root(reading, number);
}

/* A copy of a file is younger than the run, but the time of its first sample is not. */
static void note_start(struct cx_hpcrun_reading *reading)
{
    long long start =
        strtoll(cx_hpcrun_header(&reading->outline->file, "trace-min-time"), NULL, 10) /
        (reading->outline->file.version == 2 ? 1000000 : 1000000000);

    if (start > 0 && start < reading->measured)
        reading->measured = (time_t)start;
}

static char *read_thread(struct run *run, struct thread *thread, struct cx_hpcrun_reading *reading)
{
    struct cx_hpcrun_outline *outline = reading->outline;
    const struct cx_hpcrun_file *file = &outline->file;
    struct cx_profile *profile = reading->profile;
    char *error = outline->error;

    outline->error = NULL;
    if (outline->exhausted)
        cx_profile_out_of_memory(profile);
    if (outline->exhausted || (error && !file->epochs.count))
        return error;
    note_start(reading);
    if (profile->node_count == 0) {
        if (thread->profile)
            define_attributes(reading);
        begin_tree(reading, run->threads.count);
    }
    define_location(reading, thread->profile ? thread->profile : thread->trace);
    cx_hpcrun_deliver_outline(reading);
    note_strays(thread->profile, outline->strays, &thread->profile_noted,
                "nodes whose module is not in the load map");

    /* A trace without a profile defines nodes, so every reading needs it. */
    bool wanted = profile->callbacks->on_sample && cx_is_selected(profile, reading->location);
    reading->strays = 0;
    if (thread->trace && (wanted || !thread->profile))
        error = first_of(error, cx_hpcrun_deliver_trace(reading, thread->trace, file->version));
    note_strays(thread->trace, reading->strays, &thread->trace_noted,
                "samples of unknown nodes, given to the root");
    return error;
}

/* A damaged file does not keep the others from being read. */
static void read_profile(struct cx_run *base, struct cx_profile *profile)
{
    struct run *run = (struct run *)base;
    struct cx_hpcrun_reading reading = {.profile = profile,
                                        .names = run->names,
                                        .measured = run->written,
                                        .lasting = &run->arena,
                                        .atlas.lock = PTHREAD_MUTEX_INITIALIZER};
    struct drawing drawing = {run, &reading.atlas};
    char *error = NULL;
    size_t damaged = 0;
    struct cx_ahead *ahead = draw_ahead(&drawing, profile);

    for (size_t i = 0; i < run->threads.count && cx_goes_on(profile); i++) {
        reading.outline = cx_ahead_next(ahead);
        char *own = read_thread(run, &run->threads.items[i], &reading);
        damaged += own != NULL;
        error = first_of(error, own);
        cx_profile_progress(profile, (double)(i + 1) / (double)run->threads.count);
    }
    cx_ahead_end(ahead);
    if (damaged > 1)
        error = first_of(cx_text("%s (%zu files are damaged in all)", error, damaged), error);
    if (error)
        cx_profile_fail(profile, error);
    if (run->names->exhausted)
        cx_profile_out_of_memory(profile);

    cx_table_clear(&reading.known_metrics, free);
    cx_hpcrun_atlas_free(&reading.atlas);
    cx_hpcrun_map_clear(&reading.regions);
    free(reading.metrics.items);
    free(reading.modules.items);
}

/* ---- The format ---- */

static void list_files(const struct cx_run *base, struct cx_files *files)
{
    const struct run *run = (const struct run *)base;

    CX_EACH (thread, run->threads) {
        cx_add_path(files, thread->profile);
        cx_add_path(files, thread->trace);
    }
    for (size_t i = 0; i < run->names->structures.gl_pathc; i++)
        cx_add_path(files, run->names->structures.gl_pathv[i]);
}

static const char *part_path(const struct cx_run *base, size_t index)
{
    const struct run *run = (const struct run *)base;
    const struct thread *thread = index < run->threads.count ? &run->threads.items[index] : NULL;

    return !thread ? NULL : thread->profile ? thread->profile : thread->trace;
}

static bool join(struct cx_run *base, const struct cx_run *other_base)
{
    struct run *run = (struct run *)base;
    const struct run *other = (const struct run *)other_base;
    const struct thread *thread = other->threads.items;

    return run->names == other->names && !run->is_folder && !other->is_folder &&
           other->threads.count == 1 &&
           add_thread(run, part_path(other_base, 0), thread->profile ? PROFILE : TRACE);
}

static void close_run(struct cx_run *base)
{
    struct run *run = (struct run *)base;

    cx_hpcrun_names_close(run->names);
    cx_arena_free(&run->arena);
    free(run->threads.items);
    free(run);
}

/* The name counts too, so that an empty or damaged file gets a message of this format. */
static int bid(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;

    if (!folder)
        return kind_by_content(path) ? CX_CERTAIN : kind_by_name(path) ? CX_CERTAIN / 10 : 0;
    while ((entry = readdir(folder)) && !is_measurement(entry))
        continue;
    closedir(folder);
    return entry ? CX_CERTAIN / 2 : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is given */
static struct cx_run *open_run(const char *path, int *only_rank, char **error)
{
    static const struct cx_run_methods methods = {.format_name = "hpcrun",
                                                  .close = close_run,
                                                  .read_profile = read_profile,
                                                  .list_files = list_files,
                                                  .part_path = part_path,
                                                  .join = join};
    struct stat status;

    (void)only_rank;
    if (stat(path, &status) != 0) {
        *error = cx_text("%s: %m", path);
        return NULL;
    }
    struct run *run = calloc(1, sizeof *run);
    bool is_folder = S_ISDIR(status.st_mode);
    enum kind kind = is_folder ? NEITHER : kind_by_content(path);
    char *copy = cx_text("%s", path);

    if (run && cx_exact(copy))
        run->names = cx_hpcrun_names_open(is_folder ? path : dirname(copy));
    cx_text_free(copy);
    if (run && run->names &&
        (is_folder ? add_folder(run, path)
                   : add_thread(run, path, kind ? kind : kind_by_name(path)))) {
        run->base.methods = &methods;
        run->is_folder = is_folder;
        return &run->base;
    }
    if (run)
        close_run(&run->base);
    *error = cx_text("%s: out of memory", path);
    return NULL;
}

const struct cx_format cx_hpcrun_format = {.bid = bid, .open = open_run};
