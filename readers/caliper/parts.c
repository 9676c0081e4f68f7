/* The profile of all files. Unless events or records are wanted, the files of a folder are drafted
 * side by side. One whose draft does not fit the others, or is damaged, is read again. */
#include "readers/caliper/reading.h"
#include "stream/draft.h"

#include <cortex/parallel.h>

#include <limits.h>

/* A draft holds a value for each location and node, and a larger profile may have many locations.
 */
enum { LARGEST_PROFILE = 1 << 20 };

struct folder {
    struct cx_cali_run *run;
    cortex_source *source;
};

struct drafted {
    struct cx_draft draft;
    struct cx_table columns; /* with the draft's own metrics */
    bool whole, has_attributes;
};

static void draft_part(size_t index, void *slot, void *user)
{
    const struct folder *folder = user;
    const struct cx_cali_part *part = &folder->run->parts.items[index];
    struct drafted *drafted = slot;

    cx_table_clear(&drafted->columns, free);
    drafted->whole = false;
    if (!part->is_trace && part->size > LARGEST_PROFILE)
        return;
    struct cx_cali_reading reading =
        cx_cali_begin_reading(cx_begin_draft(&drafted->draft, folder->source));
    cx_cali_read_part(&reading, folder->run, part, 1);
    drafted->whole = cx_goes_on(reading.profile);
    drafted->has_attributes = reading.has_attributes;
    drafted->columns = reading.columns;
    reading.columns = (struct cx_table){};
    cx_cali_end_reading(&reading);
    cx_end_draft(&drafted->draft);
}

static void clear_drafted(void *slot)
{
    struct drafted *drafted = slot;

    cx_draft_free(&drafted->draft);
    cx_table_clear(&drafted->columns, free);
}

/* Gives the draft's metrics the ids that they have already, or else CORTEX_NONE. False if an
 * earlier file has given one of the names another meaning. */
static bool match_columns(struct cx_cali_reading *reading, struct drafted *drafted)
{
    for (struct cx_cali_column *own = (void *)drafted->columns.first; own;
         own = cx_table_next(own)) {
        const struct cx_cali_column *column = cx_cali_column(reading, own->name, own);
        if (!column || column->arithmetic != own->arithmetic || column->inclusive != own->inclusive)
            return false;
        for (int tree = 0; tree < CX_CALI_TREES; tree++)
            if (own->metrics[tree])
                drafted->draft.metrics.items[own->metrics[tree] - 1].id = column->metrics[tree] - 1;
    }
    return true;
}

static void note_metrics(struct cx_cali_reading *reading, const struct drafted *drafted)
{
    for (struct cx_cali_column *own = (void *)drafted->columns.first; own;
         own = cx_table_next(own)) {
        struct cx_cali_column *column = cx_cali_column(reading, own->name, own);
        for (int tree = 0; column && tree < CX_CALI_TREES; tree++)
            if (own->metrics[tree])
                column->metrics[tree] = drafted->draft.metrics.items[own->metrics[tree] - 1].id + 1;
    }
}

static bool take_draft(struct cx_cali_reading *reading, struct drafted *drafted)
{
    struct cx_draft *draft = &drafted->draft;

    if (!drafted->whole || !match_columns(reading, drafted))
        return false;
    if (reading->has_attributes)
        draft->attributes.count = 0;
    reading->has_attributes |= drafted->has_attributes;
    cx_deliver_draft(draft, reading->profile);
    note_metrics(reading, drafted);
    CX_EACH (node, draft->nodes)
        if (cx_goes_on(reading->profile))
            cx_cali_note_node(&reading->paths, node->id, node->parent);
    return true;
}

void cx_cali_read_profile(struct cx_run *base, struct cx_profile *profile)
{
    struct cx_cali_run *run = (struct cx_cali_run *)base;
    struct cx_cali_reading reading = cx_cali_begin_reading(profile);
    struct folder folder = {run, profile->source};
    struct cx_ahead *ahead = nullptr;

    if (run->parts.count > 1 && !cx_needs_events(profile) && !profile->callbacks->on_sample &&
        !profile->callbacks->on_record)
        ahead = cx_prepare_ahead(profile, INT_MAX,
                                 (struct cx_pieces){run->parts.count, sizeof(struct drafted), 4,
                                                    draft_part, clear_drafted, &folder});
    for (size_t i = 0; i < run->parts.count && cx_goes_on(profile); i++) {
        if (!ahead || !take_draft(&reading, cx_ahead_next(ahead)))
            cx_cali_read_part(&reading, run, &run->parts.items[i], cortex_threads(profile->source));
        cx_profile_progress(profile, (double)(i + 1) / (double)run->parts.count);
    }
    cx_ahead_end(ahead);
    cx_cali_end_reading(&reading);
}
