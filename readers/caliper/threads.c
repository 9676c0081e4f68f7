#include "readers/caliper/threads.h"

#include "readers/caliper/numbers.h"

#include <stdckdint.h>

struct rank {
    struct cx_entry entry;
    int64_t rank;
    int numbered;
    bool has_first;
};

/* Threads are numbered as they appear, except that 0 waits for the master if the file names one. */
static int number_thread(struct rank *rank, const struct cx_cali_file *file)
{
    const struct cx_cali_value *master = cx_cali_get(file, CX_CALI_IS_MASTER);

    if (rank->has_first || (master && strcmp(master->datum.text, "true") != 0))
        return ++rank->numbered;
    rank->has_first = true;
    return 0;
}

static bool define(struct cx_cali_threads *threads, struct cx_cali_file *file,
                   struct cx_cali_thread *thread, bool is_one_thread)
{
    cortex_location location = {.rank = (int)thread->identity.rank, .thread = CORTEX_NONE};
    struct rank *rank =
        cx_table_obtain(&threads->ranks, &thread->identity.rank, sizeof rank->rank, sizeof *rank);
    char name[48] = "run";

    if (!rank)
        return cx_cali_out_of_memory(file);
    int length = location.rank < 0 ? 0 : sprintf(name, "rank %d", location.rank);
    if (is_one_thread) {
        location.thread = number_thread(rank, file);
        sprintf(name + length, "%sthread %d", length ? " " : "", location.thread);
    }
    location.name = name;
    thread->location = cx_define_location(threads->profile, location);
    thread->defined = true;
    thread->unsettled = false;
    thread->now = 0;
    return true;
}

/* Threads are written one after another, often without an id, and ids are reused. A new one shows
 * as time going back, or as a duration that counts from the start of the process. */
static bool starts_anew(const struct cx_cali_thread *thread, const struct cx_cali_file *file,
                        int64_t offset, int64_t duration)
{
    int64_t rounding = cx_cali_get(file, CX_CALI_OFFSET)->key->tick > 1 ? 1000 : 0;

    return offset < thread->now ||
           (duration >= 0 && thread->now > 3 * rounding && llabs(offset - duration) <= rounding);
}

struct cx_cali_thread *cx_cali_thread_of(struct cx_cali_threads *threads, struct cx_cali_file *file)
{
    const struct cx_cali_value *id = cx_cali_get(file, CX_CALI_THREAD);
    bool traced = file->marks & (CX_CALI_EVENTS | 1 << CX_CALI_SAMPLE | 1 << CX_CALI_OFFSET);
    int64_t offset = -1, duration = -1;
    int rank = threads->rank;

    if (!cx_cali_get_int(file, CX_CALI_RANK, 0, threads->last_rank, &rank) ||
        !cx_cali_get_time(file, CX_CALI_OFFSET, &offset) ||
        (traced && !cx_cali_get_time(file, CX_CALI_DURATION, &duration)))
        return nullptr;

    struct cx_cali_identity identity = {rank, 0};
    if (id && !cx_cali_as_integer(&id->datum, &identity.id)) {
        cx_cali_fail(file, "pthread.id is '%.40s', and not a number", id->datum.text);
        return nullptr;
    }
    struct cx_cali_thread *thread = threads->current;
    if (!thread || thread->identity.rank != rank || thread->identity.id != identity.id)
        thread = threads->current =
            cx_table_obtain(&threads->threads, &identity, sizeof identity, sizeof *thread);
    if (!thread) {
        cx_cali_out_of_memory(file);
        return nullptr;
    }
    if ((!thread->defined || (offset >= 0 && starts_anew(thread, file, offset, duration))) &&
        !define(threads, file, thread, traced || id))
        return nullptr;

    thread->timed = offset >= 0 || duration >= 0;
    thread->before = thread->now;
    if (offset >= 0) {
        thread->now = offset;
    } else if (duration >= 0 && ckd_add(&thread->now, thread->now, duration)) {
        cx_cali_fail(file, "the durations add up to more than 2^63 nanoseconds");
        return nullptr;
    }
    return thread;
}

void cx_cali_threads_free(struct cx_cali_threads *threads)
{
    cx_table_clear(&threads->threads, free);
    cx_table_clear(&threads->ranks, free);
}
