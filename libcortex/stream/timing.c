/* Timed events, and the time and visits that follow from them. */
#include "stream/delivery.h"
#include "stream/filter.h"
#include "support/text.h"

struct tally {
    cortex_tally counted;
    uint64_t correction; /* what the filter changes in its time */
    bool listed;         /* in `visited` */
};

/* A location's events come in long stretches, which are added up before they are delivered. */
struct cx_timing {
    int time, visits; /* metrics */
    int location;
    CX_VECTOR(struct tally) by_node;
    CX_VECTOR(int) visited;
};

CX_DELIVERY(deliver_enter, on_enter, cortex_event)
CX_DELIVERY(deliver_leave, on_leave, cortex_event)
CX_DELIVERY(deliver_sample, on_sample, cortex_event)
CX_DELIVERY(deliver_tally, on_tally, cortex_tally)
CX_DELIVERY(deliver_range, on_range, cortex_range)

int cx_measure_visits(struct cx_profile *profile)
{
    if (profile->timing)
        return profile->timing->time;
    profile->timing = calloc(1, sizeof *profile->timing);
    if (!profile->timing) {
        cx_profile_out_of_memory(profile);
        return CORTEX_NONE;
    }
    profile->timing->time = cx_define_timed_metric(
        profile, (cortex_metric){.parent = CORTEX_NONE,
                                 .name = "time",
                                 .unit = "s",
                                 .description = "Wall time from entering to leaving",
                                 .arithmetic = &cortex_nanosecond_sum,
                                 .stored = CORTEX_INCLUSIVE,
                                 .preferred = true});
    profile->timing->visits =
        cx_define_timed_metric(profile, (cortex_metric){.parent = CORTEX_NONE,
                                                        .name = "visits",
                                                        .description = "How often it was entered",
                                                        .arithmetic = &cortex_integer_sum});
    return profile->timing->time;
}

bool cx_needs_events(const struct cx_profile *profile)
{
    return profile->callbacks->on_enter || profile->callbacks->on_leave || profile->filter;
}

static void deliver_sums(struct cx_profile *profile, const cortex_tally *tally, uint64_t correction)
{
    const struct cx_timing *timing = profile->timing;

    if (!profile->tallies_alone) {
        cx_deliver_value(
            profile, timing->time, tally->node, tally->location,
            (cortex_word){.integer = (int64_t)((uint64_t)tally->inclusive + correction)});
        cx_deliver_value(profile, timing->visits, tally->node, tally->location,
                         (cortex_word){.integer = tally->calls});
    }
    if (tally->calls > 0)
        deliver_tally(profile, tally);
}

void cx_deliver_tally(struct cx_profile *profile, const cortex_tally *tally)
{
    if (cx_is_selected(profile, tally->location))
        deliver_sums(profile, tally, 0);
}

static void deliver_tallies(struct cx_profile *profile, struct cx_timing *timing)
{
    CX_EACH (node, timing->visited) {
        struct tally *tally = &timing->by_node.items[*node];
        tally->counted.location = timing->location;
        tally->counted.node = *node;
        deliver_sums(profile, &tally->counted, tally->correction);
        tally->listed = false;
    }
    timing->visited.count = 0;
}

/* A call that does not count still passes on the time of those below it that do. */
static inline void count_visit(struct cx_profile *profile, int location, struct cx_track *track,
                               const struct cx_frame *frame)
{
    struct cx_timing *timing = profile->timing;
    uint64_t duration = (uint64_t)track->now - (uint64_t)frame->start,
             counted = (frame->counts ? duration : 0) + frame->correction;

    if (track->open.count > 0) {
        struct cx_frame *parent = &track->open.items[track->open.count - 1];
        parent->in_children += duration;
        parent->correction += counted - (parent->counts ? duration : 0);
    }
    if (timing->location != location)
        deliver_tallies(profile, timing);
    timing->location = location;
    if (!CX_REACH(timing->by_node, (size_t)frame->node)) {
        cx_profile_out_of_memory(profile);
        return;
    }
    struct tally *tally = &timing->by_node.items[frame->node];
    if (!tally->listed) {
        *tally = (struct tally){CX_NO_CALLS, .listed = true};
        if (!CX_APPEND(timing->visited, frame->node))
            cx_profile_out_of_memory(profile);
    }
    if (frame->counts)
        cx_count_call(&tally->counted, duration, frame->in_children);
    tally->correction += frame->correction;
}

/* NULL once the reading is over. */
static inline struct cx_track *move_on(struct cx_profile *profile, int location, int64_t time)
{
    struct cx_track *track = profile->over ? nullptr : &profile->tracks.items[location];

    if (track && time > track->now)
        track->now = time;
    return track;
}

void cx_enter(struct cx_profile *profile, int location, int node, int64_t time)
{
    struct cx_track *track = move_on(profile, location, time);

    if (!track)
        return;
    const struct cx_filter *filter = profile->filter;
    struct cx_frame frame = {node, !filter || cx_filter_passes(filter, location, track->now),
                             .start = track->now};
    if (!CX_APPEND(track->open, frame))
        cx_profile_out_of_memory(profile);
    if (track->selected)
        deliver_enter(profile, &(cortex_event){location, node, track->now});
}

void cx_leave(struct cx_profile *profile, int location, int64_t time)
{
    struct cx_track *track = move_on(profile, location, time);

    if (!track || track->open.count == 0)
        return;
    const struct cx_frame *frame = &track->open.items[--track->open.count];
    if (!track->selected)
        return;
    deliver_leave(profile, &(cortex_event){location, frame->node, track->now});
    if (profile->timing)
        count_visit(profile, location, track, frame);
}

int cx_current_node(const struct cx_profile *profile, int location)
{
    const struct cx_track *track = profile->over ? nullptr : &profile->tracks.items[location];
    return track && track->open.count ? track->open.items[track->open.count - 1].node : CORTEX_NONE;
}

void cx_sample(struct cx_profile *profile, int location, int node, int64_t time)
{
    const struct cx_track *track = move_on(profile, location, time);

    if (track && track->selected)
        deliver_sample(profile, &(cortex_event){location, node, track->now});
}

void cx_deliver_range(struct cx_profile *profile, cortex_range range)
{
    if (cx_is_selected(profile, range.location))
        deliver_range(profile, &range);
}

/* What came before a damaged place still counts, so this goes on after the reader has failed. */
void cx_finish_timing(struct cx_profile *profile)
{
    char *failure = profile->error;

    if (failure && !profile->stopped) {
        profile->over = false;
        profile->error = nullptr;
    }
    for (int location = 0; (size_t)location < profile->tracks.count; location++)
        while (cx_current_node(profile, location) != CORTEX_NONE)
            cx_leave(profile, location, INT64_MIN);
    if (profile->timing)
        deliver_tallies(profile, profile->timing);
    if (failure && failure != profile->error) {
        cx_text_free(profile->error);
        profile->error = failure;
    }
}

void cx_timing_free(struct cx_timing *timing)
{
    if (!timing)
        return;
    free(timing->by_node.items);
    free(timing->visited.items);
    free(timing);
}
