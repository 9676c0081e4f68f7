/* events: the timed trace. */
#include "tools/common/command.h"
#include "tools/profile/timeline.h"

#include <sys/param.h>

/* Events are held until there are enough to share among threads. */
enum { HELD_PER_THREAD = 1 << 14, MOST_HELD = 1 << 18 };

struct listing {
    struct sheet sheet;
    struct moment *held;
    size_t count, room;
};

static void write_event(struct sheet *sheet, size_t index, const void *held)
{
    static const char *const kinds[] = {[ENTER] = "enter", [LEAVE] = "leave", [SAMPLE] = "sample"};
    const struct moment *moment = (const struct moment *)held + index;

    integer_cell(sheet, moment->track);
    id_cell(sheet, moment->location->rank);
    id_cell(sheet, moment->location->thread);
    seconds_cell(sheet, moment->time);
    text_cell(sheet, kinds[moment->kind]);
    integer_cell(sheet, moment->node);
    integer_cell(sheet, moment->depth);
    indented_cell(sheet, moment->kind == SAMPLE ? 0 : moment->depth, moment->name);
}

static void write_held(struct work *work, void *context)
{
    static const struct column columns[] = {{"location", 8}, {"rank", 6},          {"thread", 6},
                                            {"time", 20},    {"event", -6},        {"node", 0},
                                            {"depth", 0},    {"name", TO_THE_END}, {}};
    struct listing *listing = context;

    if (listing->count == 0)
        return;
    if (!listing->sheet.out)
        listing->sheet = begin_sheet(work->out, work->request->style, columns);
    write_rows(&listing->sheet, work->request->threads,
               (struct rows){listing->count, 1, write_event, listing->held, nullptr});
    listing->count = 0;
}

static void hold(struct work *work, const struct moment *moment, void *context)
{
    struct listing *listing = context;

    listing->held[listing->count++] = *moment;
    if (listing->count == listing->room)
        write_held(work, listing);
}

static bool write_events(struct work *work)
{
    size_t room = MIN((size_t)work->request->threads * HELD_PER_THREAD, MOST_HELD);
    struct listing listing = {.held = allocate(room, sizeof *listing.held), .room = room};
    bool whole = follow_each_timeline(work, hold, write_held, &listing);

    free(listing.held);
    return whole;
}

const struct command events_command = {"events", NO_TREE, false, write_events};
