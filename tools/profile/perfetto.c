/* convert --to perfetto: the timed events as Trace Event JSON, with a track for each location. */
#include "tools/common/locations.h"
#include "tools/common/trace-event.h"
#include "tools/profile/moments.h"

static void write_event(struct sheet *sheet, const void *row, const void *)
{
    const struct moment *moment = row;
    static const char *const phases[] = {
        [ENTER] = "\"B\"", [LEAVE] = "\"E\"", [SAMPLE] = "\"i\",\"s\":\"t\""};
    struct output *out = sheet->out;
    char name[LONGEST_LOCATION];

    if (moment->changes_track)
        name_track(out, moment->track, name_location(moment->location, name));
    commit(out, put_literal(put_event(reserve(out), moment->track, moment->time), ",\"ph\":"));
    write_text(out, phases[moment->kind]);
    write_text(out, ",\"name\":");
    write_json_string(out, moment->name);
    write_text(out, "}");
}

static bool write_perfetto(struct work *work)
{
    begin_trace_events(work->out, "locations");
    bool whole = write_moments(work, nullptr, write_event);
    end_trace_events(work->out);
    return whole;
}

const struct command to_perfetto = {"perfetto", NO_TREE, false, write_perfetto};
