/* calls: a row for each call, in the order of entry. times: those of one function.
 *
 * A row is complete only when its call ends, so rows are held while a call above them is open. */
#include "tools/common/command.h"
#include "tools/profile/rows.h"
#include "tools/profile/timeline.h"

struct row {
    const char *name;
    int depth;
    int64_t start, inclusive, exclusive, count;
    size_t outer; /* the row that was open before this one, counted from 1 */
};

struct held {
    struct row *rows;
    size_t count, room;
    size_t open; /* the innermost open row, counted from 1 */
    int rank;
};

struct listing {
    struct sheet sheet;
    struct held *tracks;
    size_t track_room;
    int latest; /* the track of the latest call */
};

struct track_rows {
    const struct work *work;
    const struct held *held;
    int track;
};

static void write_row(struct sheet *sheet, size_t index, const void *context)
{
    const struct track_rows *all = context;
    const struct row *row = &all->held->rows[index];

    integer_cell(sheet, all->track);
    id_cell(sheet, all->held->rank);
    seconds_cell(sheet, row->start);
    seconds_cell(sheet, row->inclusive);
    seconds_cell(sheet, row->exclusive);
    integer_cell(sheet, row->count);
    integer_cell(sheet, row->depth);
    indented_cell(sheet, all->work->request->name ? 0 : row->depth, row->name);
}

static void write_held(struct work *work, struct listing *listing, int track)
{
    static const struct column columns[] = {{"location", 8},   {"rank", 6},          {"start", 20},
                                            {"inclusive", 14}, {"exclusive", 14},    {"calls", 8},
                                            {"depth", 0},      {"name", TO_THE_END}, {}};
    struct held *held = &listing->tracks[track];
    struct sheet *sheet = &listing->sheet;

    if (!sheet->out)
        *sheet = begin_sheet(work->out, work->request->style, columns);
    write_rows(
        sheet, work->request->threads,
        (struct rows){held->count, 1, write_row, &(struct track_rows){work, held, track}, nullptr});
    held->count = 0;
}

static void release(struct held *held)
{
    free(held->rows);
    *held = (struct held){};
}

static void open_row(struct work *work, struct listing *listing, const struct moment *moment)
{
    struct held *held = &listing->tracks[moment->track];
    const struct row *last = held->count ? &held->rows[held->count - 1] : nullptr;

    if (!last || !work->request->combine || last->depth != moment->depth ||
        strcmp(last->name, moment->name) != 0) {
        if (!held->open)
            write_held(work, listing, moment->track);
        held->rows = reach(held->rows, &held->room, held->count, sizeof *held->rows);
        held->rows[held->count++] =
            (struct row){.name = moment->name, .depth = moment->depth, .start = moment->time};
    }
    held->rows[held->count - 1].outer = held->open;
    held->open = held->count;
    held->rank = moment->location->rank;
}

static void close_row(struct held *held, const struct moment *moment)
{
    struct row *row = &held->rows[held->open - 1];

    row->inclusive += moment->inclusive;
    row->exclusive += moment->exclusive;
    row->count++;
    held->open = row->outer;
}

static void take_call(struct work *work, const struct moment *moment, void *context)
{
    struct listing *listing = context;
    const char *wanted = work->request->name;

    if (moment->kind == SAMPLE || (wanted && strcmp(wanted, moment->name) != 0))
        return;
    listing->tracks = reach(listing->tracks, &listing->track_room, (size_t)moment->track,
                            sizeof *listing->tracks);
    if (listing->latest != moment->track && !listing->tracks[listing->latest].open) {
        write_held(work, listing, listing->latest);
        release(&listing->tracks[listing->latest]);
    }
    listing->latest = moment->track;
    if (moment->kind == ENTER)
        open_row(work, listing, moment);
    else
        close_row(&listing->tracks[moment->track], moment);
}

static void write_the_rest(struct work *work, void *context)
{
    struct listing *listing = context;

    for (size_t track = 0; track < listing->track_room; track++) {
        if (listing->tracks[track].count > 0)
            write_held(work, listing, (int)track);
        release(&listing->tracks[track]);
    }
}

static bool write_calls(struct work *work)
{
    struct listing listing = {};
    bool whole = follow_timeline(work, take_call, write_the_rest, &listing);

    free(listing.tracks);
    if (whole && !listing.sheet.out && work->request->name)
        complain("there is no call of '%s'", work->request->name);
    else if (whole && !listing.sheet.out)
        complain("there are no calls");
    return whole && listing.sheet.out;
}

const struct command calls_command = {"calls", NO_TREE, false, write_calls};
const struct command times_command = {"times", NO_TREE, false, write_calls};
