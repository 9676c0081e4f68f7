#include "tools/profile/moments.h"

#include "tools/common/command.h"
#include "tools/profile/rows.h"

#include <sys/param.h>

/* Events are held until there are enough to share among threads. */
enum { HELD_PER_THREAD = 1 << 14, MOST_HELD = 1 << 18 };

struct listing {
    const struct column *columns;
    moment_writer *write;
    struct sheet sheet;
    struct moment *held;
    size_t count, room;
};

static void write_moment(struct sheet *sheet, size_t index, const void *context)
{
    const struct listing *listing = context;

    listing->write(sheet, &listing->held[index]);
}

static void write_held(struct work *work, void *context)
{
    struct listing *listing = context;

    if (listing->count == 0)
        return;
    if (!listing->sheet.out && listing->columns)
        listing->sheet = begin_sheet(work->out, work->request->style, listing->columns);
    listing->sheet.out = work->out;
    write_rows(&listing->sheet, work->request->threads,
               (struct rows){listing->count, 1, write_moment, listing, nullptr});
    listing->count = 0;
}

static void hold(struct work *work, const struct moment *moment, void *context)
{
    struct listing *listing = context;

    listing->held[listing->count++] = *moment;
    if (listing->count == listing->room)
        write_held(work, listing);
}

bool write_moments(struct work *work, const struct column *columns, moment_writer *write)
{
    size_t room = MIN((size_t)work->request->threads * HELD_PER_THREAD, MOST_HELD);
    struct listing listing = {columns, write, .held = allocate(room, sizeof *listing.held),
                              .room = room};
    bool whole = follow_timeline(work, hold, write_held, &listing);

    free(listing.held);
    return whole;
}
