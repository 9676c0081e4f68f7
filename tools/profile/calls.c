/* calls: a row for each call, in the order of entry. times: those of one function.
 *
 * A row is complete only when its call ends, so rows are held while a call above them is open. */
#include "tools/common/command.h"
#include "tools/profile/belt.h"
#include "tools/profile/timeline.h"

struct row {
    const char *name;
    int track, rank, depth;
    int64_t start, inclusive, exclusive, count;
    size_t outer; /* the row that was open before this one, counted from 1 */
};

struct held {
    struct row *rows;
    size_t count, room;
    size_t open; /* the innermost open row, counted from 1 */
};

struct listing {
    struct belt *belt;
    struct held *tracks;
    size_t track_room;
    int latest; /* the track of the latest call */
};

static void write_row(struct sheet *sheet, const void *given, const void *context)
{
    const struct request *request = context;
    const struct row *row = given;

    integer_cell(sheet, row->track);
    id_cell(sheet, row->rank);
    seconds_cell(sheet, row->start);
    seconds_cell(sheet, row->inclusive);
    seconds_cell(sheet, row->exclusive);
    integer_cell(sheet, row->count);
    integer_cell(sheet, row->depth);
    indented_cell(sheet, request->name ? 0 : row->depth, row->name);
}

static void write_held(struct belt *belt, struct held *held)
{
    lengthen_belt(belt, held->count);
    for (size_t i = 0; i < held->count; i++)
        *(struct row *)next_row(belt, sizeof(struct row)) = held->rows[i];
    held->count = 0;
}

/* A track that has nothing open leaves its room to the next, unless that has its own. */
static void change_tracks(struct listing *listing, int track)
{
    struct held *before = &listing->tracks[listing->latest], *next = &listing->tracks[track];

    listing->latest = track;
    if (before->open)
        return;
    write_held(listing->belt, before);
    if (next->rows)
        free(before->rows);
    else
        *next = *before;
    *before = (struct held){};
}

static void open_row(struct work *work, struct listing *listing, const struct moment *moment)
{
    struct held *held = &listing->tracks[moment->track];
    const struct row *last = held->count ? &held->rows[held->count - 1] : nullptr;

    if (!last || !work->request->combine || last->depth != moment->depth ||
        strcmp(last->name, moment->name) != 0) {
        if (!held->open)
            write_held(listing->belt, held);
        held->rows = reach(held->rows, &held->room, held->count, sizeof *held->rows);
        held->rows[held->count++] =
            (struct row){moment->name, moment->track, moment->location->rank, moment->depth,
                         .start = moment->time};
    }
    held->rows[held->count - 1].outer = held->open;
    held->open = held->count;
}

static void close_row(struct held *held, const struct moment *moment)
{
    struct row *row = &held->rows[held->open - 1];

    row->inclusive += moment->inclusive;
    row->exclusive += moment->exclusive;
    row->count++;
    held->open = row->outer;
}

static bool take_call(struct work *work, const struct moment *moment, void *context)
{
    struct listing *listing = context;
    const char *wanted = work->request->name;

    if (moment->kind == SAMPLE || (wanted && strcmp(wanted, moment->name) != 0))
        return true;
    listing->tracks = reach(listing->tracks, &listing->track_room, (size_t)moment->track,
                            sizeof *listing->tracks);
    if (listing->latest != moment->track)
        change_tracks(listing, moment->track);
    if (moment->kind == ENTER)
        open_row(work, listing, moment);
    else
        close_row(&listing->tracks[moment->track], moment);
    return !is_jammed(listing->belt);
}

static void write_the_rest(struct work *, void *context)
{
    struct listing *listing = context;

    for (size_t track = 0; track < listing->track_room; track++) {
        write_held(listing->belt, &listing->tracks[track]);
        free(listing->tracks[track].rows);
        listing->tracks[track] = (struct held){};
    }
    clear_belt(listing->belt);
}

static bool load_calls(struct work *work, struct belt *belt)
{
    struct listing listing = {.belt = belt};
    bool whole = follow_timeline(work, take_call, write_the_rest, &listing);

    free(listing.tracks);
    if (whole && !has_had_rows(belt) && work->request->name)
        complain("there is no call of '%s'", work->request->name);
    else if (whole && !has_had_rows(belt))
        complain("there are no calls");
    return whole && has_had_rows(belt);
}

static bool write_calls(struct work *work)
{
    static const struct column columns[] = {{"location", 8},   {"rank", 6},          {"start", 20},
                                            {"inclusive", 14}, {"exclusive", 14},    {"calls", 8},
                                            {"depth", 0},      {"name", TO_THE_END}, {}};

    return run_belt(work, &(struct cargo){columns, sizeof(struct row), write_row, work->request,
                                          load_calls, nullptr});
}

const struct command calls_command = {"calls", NO_TREE, false, write_calls};
const struct command times_command = {"times", NO_TREE, false, write_calls};
