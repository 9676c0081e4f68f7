/* Calls are dealt into lanes, so that those of a lane do not overlap. Each lane has a reader of
 * its own on the file, and the lanes are merged by time. Memory does not depend on how long a call
 * lasts. */
#include "stream/lanes.h"

#include "job/job.h"
#include "stream/errors.h"
#include "support/text.h"

#include <errno.h>

/* Every reader deals all calls, and so comes to the same lanes. */
struct dealer {
    int count;
    struct {
        int64_t free_from;
        uint16_t thread;
    } lanes[CX_MOST_LANES];
};

struct lane {
    struct cx_reader *file;
    struct dealer dealer;
    const struct cx_call *call; /* NULL after the last */
    bool begun;
};

struct lanes {
    struct cx_reader reader;
    int64_t done; /* the index of the last call that was read before the lanes took over */
    struct lane *spent;
    struct cx_call call;
    dumpi_time cpu, wall;
    int count;
    struct lane lanes[];
};

/* Gives CX_MOST_LANES if all are taken. */
static int deal(struct dealer *dealer, const struct cx_call *call)
{
    int64_t start = cx_nanoseconds(call->wall->start);
    int lane = 0;

    while (lane < dealer->count && dealer->lanes[lane].free_from > start &&
           dealer->lanes[lane].thread != call->thread)
        lane++;
    if (lane == CX_MOST_LANES)
        return lane;
    dealer->count += lane == dealer->count;
    dealer->lanes[lane].free_from = cx_nanoseconds(call->wall->stop);
    dealer->lanes[lane].thread = call->thread;
    return lane;
}

static void refill(struct lanes *lanes, struct lane *lane)
{
    lane->begun = false;
    errno = 0;
    do
        lane->call = lane->file->next(lane->file);
    while (lane->call && (lane->call->index <= lanes->done ||
                          deal(&lane->dealer, lane->call) != lane - lanes->lanes));
    if (!lane->call && errno == ENOMEM && !lanes->reader.error) /* the other lanes would go on */
        lanes->reader.error = lane->file->error;
}

static int64_t next_event(const struct lane *lane)
{
    return cx_nanoseconds(lane->begun ? lane->call->wall->stop : lane->call->wall->start);
}

static struct lane *earliest(struct lanes *lanes)
{
    struct lane *best = nullptr;

    for (struct lane *lane = lanes->lanes; lane < lanes->lanes + lanes->count; lane++)
        if (lane->call &&
            (!best || next_event(lane) < next_event(best) ||
             (next_event(lane) == next_event(best) && lane->call->index < best->call->index)))
            best = lane;
    return best;
}

static const struct cx_call *next(struct cx_reader *reader)
{
    struct lanes *lanes = (struct lanes *)reader;

    if (lanes->spent)
        refill(lanes, lanes->spent);
    struct lane *lane = lanes->spent = reader->error ? nullptr : earliest(lanes);
    if (!lane) {
        for (int i = 0; i < lanes->count && !reader->error; i++)
            reader->error = lanes->lanes[i].file->error;
        return nullptr;
    }
    lanes->call = *lane->call;
    lanes->call.lane = (uint8_t)(lane - lanes->lanes);
    if (lane->begun) {
        lanes->call.phase = CX_END;
        return &lanes->call;
    }
    lane->begun = true;
    if (earliest(lanes) != lane) {
        lanes->spent = nullptr;
        lanes->cpu = (dumpi_time){lane->call->cpu->start, lane->call->cpu->start};
        lanes->wall = (dumpi_time){lane->call->wall->start, lane->call->wall->start};
        lanes->call.cpu = &lanes->cpu;
        lanes->call.wall = &lanes->wall;
        lanes->call.phase = CX_BEGIN;
    }
    return &lanes->call;
}

static void close_lanes(struct cx_reader *reader)
{
    struct lanes *lanes = (struct lanes *)reader;

    for (int i = 0; i < lanes->count; i++)
        lanes->lanes[i].file->methods->close(lanes->lanes[i].file);
    free(lanes);
}

static double progress(const struct cx_reader *reader)
{
    const struct cx_reader *first = ((const struct lanes *)reader)->lanes[0].file;
    return first->methods->progress(first);
}

static struct cx_reader *open_again(struct cx_handle *handle)
{
    struct cx_run *run = handle->job->run;
    char *error = nullptr;
    struct cx_reader *file = run->methods->open_rank(run, handle->public.rank, &error);

    if (!file)
        cx_fail_with(handle, error);
    return file;
}

static int count_lanes(struct cx_handle *handle)
{
    struct cx_reader *file = open_again(handle);
    struct dealer dealer = {};

    if (!file)
        return 0;
    memset(file->unread, true, sizeof file->unread);
    errno = 0;
    for (const struct cx_call *call; !handle->error && (call = file->next(file));)
        if (call->index > handle->call->index && deal(&dealer, call) == CX_MOST_LANES)
            cx_fail(handle, "more than %d threads are inside MPI at once", CX_MOST_LANES);
    if (file->error && errno == ENOMEM) /* damage is left for the lanes to meet */
        cx_out_of_memory(handle);
    file->methods->close(file);
    return handle->error ? 0 : dealer.count;
}

void cx_order_threads(struct cx_handle *handle)
{
    static const struct cx_reader_methods methods = {.close = close_lanes, .progress = progress};
    int count = count_lanes(handle);

    if (count <= 1)
        return;
    struct lanes *lanes = calloc(1, sizeof *lanes + (size_t)count * sizeof(struct lane));
    if (!lanes) {
        cx_out_of_memory(handle);
        return;
    }
    lanes->reader = (struct cx_reader){.next = next, .methods = &methods};
    lanes->done = handle->call->index;
    handle->calls = &lanes->reader;
    handle->outlet.open = false;
    for (; lanes->count < count; lanes->count++) {
        struct lane *lane = &lanes->lanes[lanes->count];
        lane->file = open_again(handle);
        if (!lane->file)
            return;
        refill(lanes, lane);
    }
}
