/* convert --to perfetto: the timed events as Trace Event JSON, with a track for each location. */
#include "tools/common/locations.h"
#include "tools/common/trace-event.h"
#include "tools/profile/timeline.h"

struct tracks {
    int latest; /* counted from 1 */
};

static void write_event(struct work *work, const struct moment *moment, void *context)
{
    static const char *const phases[] = {
        [ENTER] = "\"B\"", [LEAVE] = "\"E\"", [SAMPLE] = "\"i\",\"s\":\"t\""};
    struct tracks *tracks = context;
    struct output *out = work->out;
    char name[LONGEST_LOCATION];

    if (tracks->latest != moment->track + 1)
        name_track(out, moment->track, name_location(moment->location, name));
    tracks->latest = moment->track + 1;
    commit(out, put_literal(put_event(reserve(out), moment->track, moment->time), ",\"ph\":"));
    write_text(out, phases[moment->kind]);
    write_text(out, ",\"name\":");
    write_json_string(out, moment->name);
    write_text(out, "}");
}

static bool write_perfetto(struct work *work)
{
    begin_trace_events(work->out, "locations");
    bool whole = follow_timeline(work, write_event, &(struct tracks){});
    end_trace_events(work->out);
    return whole;
}

const struct command to_perfetto = {"perfetto", NO_TREE, false, write_perfetto};
