/* How a format delivers a profile. It defines things, and then gives their values or timed events.
 *
 * A define function fills in the id, takes NULL for "", and returns the id. After a failure or a
 * stop nothing more is delivered, and ids are meaningless, so a reader only needs to look at
 * cx_goes_on once per record. */
#ifndef CX_STREAM_PROFILE_H
#define CX_STREAM_PROFILE_H

#include "stream/reader.h"
#include "support/ahead.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/table.h"
#include "support/vector.h"

enum { CX_MOST_OPERANDS = 256 }; /* of a formula */

struct cx_profile {
    const cortex_callbacks *callbacks; /* to see what is asked for */
    cortex_source *source;
    bool over;   /* failed or stopped */
    char *error; /* the first failure */

    /* The rest is private. */
    void *user;
    const struct cx_filter *filter; /* or NULL */
    bool stopped;                   /* by the program, or for want of memory */
    bool tallies_alone;             /* and not the `time` and `visits` that follow from them */
    struct cx_stepper *stepper;
    int region_count, node_count;
    CX_VECTOR(bool) wanted;            /* by metric */
    CX_VECTOR(int) words;              /* by metric */
    CX_VECTOR(struct cx_track) tracks; /* by location */
    int unselected;
    struct cx_table names;
    struct cx_index children;
    struct cx_arena arena; /* of the children */
    struct cx_timing *timing;
};

static inline bool cx_goes_on(const struct cx_profile *profile)
{
    return !profile->over;
}

/* Takes over a message from cx_text, which names the file, the place and the cause. Gives false. */
bool cx_profile_fail(struct cx_profile *profile, char *message);
bool cx_profile_out_of_memory(struct cx_profile *profile);

/* Call it now and then, with the part that is done from 0 to 1. */
void cx_profile_progress(struct cx_profile *profile, double done);

/* Starts the source's threads on the pieces, but no more than can be of use. NULL if that fails the
 * profile. */
struct cx_ahead *cx_prepare_ahead(struct cx_profile *profile, int most_threads,
                                  struct cx_pieces pieces);

/* ---- Definitions ---- */

void cx_define_attribute(struct cx_profile *profile, const char *name, const char *value);
void cx_define_module(struct cx_profile *profile, const char *path);

/* Between two files that each have their metrics. Tells whether the next is to define its own. */
bool cx_next_part(struct cx_profile *profile);

/* A NULL arithmetic is cortex_real_sum. Mind that 0 is a parent, a rank and a line. */
int cx_define_metric(struct cx_profile *profile, cortex_metric metric);
int cx_define_location(struct cx_profile *profile, cortex_location location);
int cx_define_region(struct cx_profile *profile, cortex_region region);
int cx_define_node(struct cx_profile *profile, cortex_node node);

/* For formats that know paths by names alone: these define a thing when it is first asked for. They
 * cost a hash lookup, and do not see what the two functions above have defined. */
int cx_region_named(struct cx_profile *profile, const char *name);
int cx_child(struct cx_profile *profile, int parent, int region);

/* ---- Values ---- */

/* What is not wanted or selected need not be read. Delivering it does no harm. */
static inline bool cx_wants(const struct cx_profile *profile, int metric)
{
    return !profile->over && profile->wanted.items[metric];
}

bool cx_is_selected(const struct cx_profile *profile, int location);

/* Whether the values of all locations may come as their sum, in the name of location 0. */
bool cx_totals_suffice(const struct cx_profile *profile);

/* NULL, or memory that a tree keeps with the metric. It takes rows from there as they are, and does
 * not add them to nothing. Only for a reader that gives each node one row. */
cortex_word *cx_room_for_rows(const struct cx_profile *profile, int metric, size_t words);

/* Private: for a reading in steps, or of some locations. */
void cx_deliver_values_slowly(struct cx_profile *profile, const cortex_values *all);

static inline void cx_deliver_values(struct cx_profile *profile, cortex_values values)
{
    if (!cx_wants(profile, values.metric) || values.count == 0)
        return;
    if (profile->unselected || profile->stepper || !profile->callbacks->on_values)
        cx_deliver_values_slowly(profile, &values);
    else
        profile->callbacks->on_values(&values, profile->user);
}

static inline void cx_deliver_value(struct cx_profile *profile, int metric, int node, int location,
                                    cortex_word value)
{
    cx_deliver_values(profile, (cortex_values){metric, node, location, 1, &value});
}

/* Values of one word, for one metric and location. A tree takes these several times as fast. */
struct cx_cell {
    int node;
    cortex_word value;
};

struct cx_column {
    int metric, location;
    const struct cx_cell *cells;
    size_t count;
};

void cx_deliver_column(struct cx_profile *profile, struct cx_column column);

void cx_deliver_record(struct cx_profile *profile, const cortex_record *record);

/* ---- Timed events. A time before the location's latest one is taken as that one. ---- */

/* Defines the metrics `time` and `visits`, and from then on works them out from enter and leave.
 * Gives the id of the first, and the second follows it. */
int cx_measure_visits(struct cx_profile *profile);

/* Enters a node, which is a child of cx_current_node. */
void cx_enter(struct cx_profile *profile, int location, int node, int64_t time);

/* Leaves the innermost node, if there is one. What is open at the end is left at the latest time.
 */
void cx_leave(struct cx_profile *profile, int location, int64_t time);

/* The innermost node, or CORTEX_NONE. */
int cx_current_node(const struct cx_profile *profile, int location);

/* Whether each call has to go through cx_enter and cx_leave. If not, a reader may add up the calls
 * of each node itself, and deliver the tallies instead. */
bool cx_needs_events(const struct cx_profile *profile);

#define CX_NO_CALLS ((cortex_tally){.shortest = INT64_MAX})

/* Sums are unsigned, so that absurd times wrap. */
static inline void cx_count_call(cortex_tally *tally, uint64_t inclusive, uint64_t in_children)
{
    int64_t exclusive = (int64_t)(inclusive - in_children);

    tally->calls++;
    tally->inclusive = (int64_t)((uint64_t)tally->inclusive + inclusive);
    tally->exclusive = (int64_t)((uint64_t)tally->exclusive + (uint64_t)exclusive);
    if (exclusive < tally->shortest)
        tally->shortest = exclusive;
    if (exclusive > tally->longest)
        tally->longest = exclusive;
}

static inline void cx_add_tally(cortex_tally *tally, const cortex_tally *more)
{
    tally->calls += more->calls;
    tally->inclusive = (int64_t)((uint64_t)tally->inclusive + (uint64_t)more->inclusive);
    tally->exclusive = (int64_t)((uint64_t)tally->exclusive + (uint64_t)more->exclusive);
    if (more->shortest < tally->shortest)
        tally->shortest = more->shortest;
    if (more->longest > tally->longest)
        tally->longest = more->longest;
}

void cx_deliver_tally(struct cx_profile *profile, const cortex_tally *tally);

void cx_sample(struct cx_profile *profile, int location, int node, int64_t time);
void cx_deliver_range(struct cx_profile *profile, cortex_range range);

#endif
