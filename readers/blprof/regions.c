/* Regions. They are start and stop events apart from the call tree, and may overlap. A start of a
 * region that is open, and a stop of one that is not, mean nothing. */
#include "readers/blprof/records.h"
#include "stream/profile.h"

#include <cortex/log.h>

#include <sys/param.h>

/* The writer's own region for the time outside all others. Its last start has no stop. */
enum { NO_REGION = 0 };

struct region {
    struct cx_entry entry;
    int number;
    bool open;
    int64_t start;
};

struct event {
    int number;
    bool is_start;
    int64_t time;
};

static bool next_event(struct cx_bl_cursor *cursor, struct event *event)
{
    const uint8_t *record = cx_bl_next(cursor);

    if (!record)
        return false;
    if (cursor->folder->old_regions) { /* the flag is one byte, and garbage follows it */
        *event = (struct event){.number = cx_bl_int(record + 4), .is_start = record[0] != 0};
        return cx_bl_time(cursor, record + 8, &event->time);
    }
    const uint8_t *tail = record + cursor->folder->real_size;
    *event = (struct event){.number = cx_bl_int(tail), .is_start = cx_bl_int(tail + 4) != 0};
    return cx_bl_time(cursor, record, &event->time);
}

/* Only rank 0's names are saved, so a region that it never entered has none. */
static void deliver_range(const struct cx_bl_cursor *cursor, struct cx_profile *profile,
                          int location, const struct region *region, int64_t stop)
{
    const struct cx_bl_folder *folder = cursor->folder;
    size_t number = (size_t)region->number;
    const char *name = number < folder->regions.count ? folder->regions.items[number] : nullptr;
    char unnamed[32];

    if (!name)
        snprintf(unnamed, sizeof unnamed, "region %d", region->number);
    cx_deliver_range(profile, (cortex_range){location, name ? name : unnamed, region->start, stop,
                                             region->number});
}

/* Gives the number of the program's regions that stay open. */
static int64_t deliver_rank(const struct cx_bl_folder *folder, struct cx_profile *profile, int rank,
                            int location)
{
    struct cx_bl_cursor cursor = cx_bl_start(folder, rank, CX_BL_REGION_EVENTS);
    struct cx_table regions = {};
    struct event event;
    int64_t open = 0;

    while (cx_goes_on(profile) && next_event(&cursor, &event)) {
        struct region *region =
            cx_table_obtain(&regions, &event.number, sizeof event.number, sizeof *region);
        if (!region) {
            cx_profile_out_of_memory(profile);
        } else if (region->open != event.is_start) {
            if (event.is_start)
                region->start = event.time;
            else
                deliver_range(&cursor, profile, location, region, MAX(region->start, event.time));
            region->open = event.is_start;
            if (event.number != NO_REGION)
                open += event.is_start ? 1 : -1;
        }
    }
    cx_table_clear(&regions, free);
    if (cx_bl_finish(&cursor))
        cx_profile_fail(profile, cursor.error);
    return open;
}

void cx_bl_deliver_regions(struct cx_bl_folder *folder, struct cx_profile *profile,
                           struct cx_bl_span span)
{
    int64_t open = 0;

    for (int location = 0; location < span.count; location++)
        if (cx_is_selected(profile, location))
            open += deliver_rank(folder, profile, span.first + location, location);
    if (span.alone)
        return;
    if (open > 0 && cx_goes_on(profile) && !folder->told_of_regions)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %lld region ranges are left out, as they never stop",
                   folder->path, (long long)open);
    folder->told_of_regions = true;
}
