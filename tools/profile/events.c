/* events: the timed trace. */
#include "tools/profile/moments.h"

static void write_event(struct sheet *sheet, const void *row, const void *)
{
    const struct moment *moment = row;
    static const char *const kinds[] = {[ENTER] = "enter", [LEAVE] = "leave", [SAMPLE] = "sample"};

    integer_cell(sheet, moment->track);
    id_cell(sheet, moment->location->rank);
    id_cell(sheet, moment->location->thread);
    seconds_cell(sheet, moment->time);
    text_cell(sheet, kinds[moment->kind]);
    integer_cell(sheet, moment->node);
    integer_cell(sheet, moment->depth);
    indented_cell(sheet, moment->kind == SAMPLE ? 0 : moment->depth, moment->name);
}

static bool write_events(struct work *work)
{
    static const struct column columns[] = {{"location", 8}, {"rank", 6},          {"thread", 6},
                                            {"time", 20},    {"event", -6},        {"node", 0},
                                            {"depth", 0},    {"name", TO_THE_END}, {}};

    return write_moments(work, columns, write_event);
}

const struct command events_command = {"events", NO_TREE, false, write_events};
