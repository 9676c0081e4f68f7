/* The files of a run, one after another. */
#include "readers/hpcrun/reading.h"

#include "readers/hpcrun/run.h"
#include "stream/errors.h"
#include "support/text.h"

#include <cortex/parallel.h>

#include <limits.h>
#include <sys/param.h>

enum { FIRST_GPU_STREAM = 500 };

/* ---- Ages and sizes ---- */

/* A folder may have a hundred thousand files, so threads do this. */
static void examine(int index, int, void *run)
{
    struct cx_hpcrun_thread *own = &((struct cx_hpcrun_run *)run)->threads.items[index];
    struct stat status;

    if (!own->written && stat(cx_hpcrun_path_of(own), &status) == 0) {
        own->written = status.st_mtime;
        own->size = status.st_size;
    }
}

/* Gives the time of the oldest file. */
static time_t examine_files(struct cx_hpcrun_run *run, int threads, off_t *largest)
{
    enum { FILES_PER_THREAD = 256 };
    int count = (int)run->threads.count;
    time_t oldest = 0;

    cortex_in_parallel(MIN(threads, 1 + count / FILES_PER_THREAD), count, examine, run);
    CX_EACH (thread, run->threads) {
        if (thread->written && (!oldest || thread->written < oldest))
            oldest = thread->written;
        *largest = MAX(*largest, thread->size);
    }
    return oldest;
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
    const struct cx_hpcrun_run *run;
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
static struct cx_ahead *draw_ahead(struct drawing *drawing, struct cx_profile *profile,
                                   off_t largest)
{
    enum { MOST_THREADS = 8, MOST_SLOTS = 64, BYTES_PER_THREAD = 1 << 20, HUGE_FILE = 32 << 20 };
    const struct cx_hpcrun_run *run = drawing->run;
    off_t slots = largest < HUGE_FILE ? 2 + BYTES_PER_THREAD / (largest + 1) : 1;

    return cx_prepare_ahead(profile, slots > 1 ? MOST_THREADS : 2,
                            (struct cx_pieces){run->threads.count, sizeof(struct cx_hpcrun_outline),
                                               (int)MIN(slots, MOST_SLOTS), draw_outline,
                                               clear_outline, drawing});
}

/* ---- Reading ---- */

/* Keeps the first of two errors, which may be NULL. */
static char *first_of(char *first, char *second)
{
    cx_text_free(first ? second : nullptr);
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
        strtoll(cx_hpcrun_header(&reading->outline->file, "trace-min-time"), nullptr, 10) /
        (reading->outline->file.version == 2 ? 1000000 : 1000000000);

    if (start > 0 && start < reading->measured)
        reading->measured = (time_t)start;
}

static char *read_thread(struct cx_hpcrun_run *run, struct cx_hpcrun_thread *thread,
                         struct cx_hpcrun_reading *reading)
{
    struct cx_hpcrun_outline *outline = reading->outline;
    const struct cx_hpcrun_file *file = &outline->file;
    struct cx_profile *profile = reading->profile;
    char *error = outline->error;

    outline->error = nullptr;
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
    define_location(reading, cx_hpcrun_path_of(thread));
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
void cx_hpcrun_read(struct cx_run *base, struct cx_profile *profile)
{
    struct cx_hpcrun_run *run = (struct cx_hpcrun_run *)base;
    off_t largest = 0;
    struct cx_hpcrun_reading reading = {
        .profile = profile,
        .names = run->names,
        .measured = examine_files(run, cortex_threads(profile->source), &largest),
        .lasting = &run->arena,
        .atlas.lock = PTHREAD_MUTEX_INITIALIZER};
    struct drawing drawing = {run, &reading.atlas};
    char *error = nullptr;
    size_t damaged = 0;
    struct cx_ahead *ahead = draw_ahead(&drawing, profile, largest);

    for (size_t i = 0; i < run->threads.count && cx_goes_on(profile); i++) {
        if (i > 0 && cx_next_part(profile))
            cx_hpcrun_forget_metrics(&reading);
        reading.outline = cx_ahead_next(ahead);
        char *own = read_thread(run, &run->threads.items[i], &reading);
        damaged += own != nullptr;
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

    cx_hpcrun_forget_metrics(&reading);
    cx_hpcrun_atlas_free(&reading.atlas);
    cx_hpcrun_map_clear(&reading.regions);
    free(reading.metrics.items);
    free(reading.modules.items);
}
