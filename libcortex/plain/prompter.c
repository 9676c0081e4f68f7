/* A rank has two sheets, which take turns: the caller runs one, while the other is wanted, being
 * read or ready. The caller reads a sheet that it needs by itself, and others while it waits. */
#include "plain/prompter.h"

#include "support/threads.h"

#include <sys/param.h>
#include <utlist.h>

/* In cues. Waking a helper takes as long as reading hundreds. */
enum {
    SHEETS_OF_ALL_RANKS = 14000,
    SHORTEST_SHEET = 14,
    LONGEST_SHEET = 8000,
    WORTH_WAKING = 2000
};

/* More would wait for the caller. */
enum { MOST_HELPERS = 7 };

struct side {
    struct cx_sheet sheet;
    CX_VECTOR(struct cx_match) matches; /* made while it was run */
};

struct part {
    struct side running, ahead;
    struct cx_cue_reader reader;
    enum { WANTED, BEING_READ, READY } state;
    size_t length;            /* of the sheet that is wanted */
    double cues;              /* so far */
    struct part *next, *prev; /* among the wanted */
};

struct cx_prompter {
    const struct cx_cue_source *source;
    struct cx_job *job;
    double cues; /* of all ranks so far */

    pthread_mutex_t lock;
    pthread_cond_t has_work, has_sheet;
    struct part *wanted;
    size_t cues_wanted;
    bool is_over;

    bool has_started_helpers; /* a short run does without */
    int helper_count;
    pthread_t helpers[MOST_HELPERS];
    struct part parts[];
};

static void hand_in_matches(const struct cx_prompter *prompter, int rank, struct side *side)
{
    if (side->matches.count > 0)
        cx_settle_notes(prompter->job->foresight, rank, side->matches.items, side->matches.count);
    side->matches.count = 0;
}

/* ---- Under the lock ---- */

/* A rank that does much of the work, as a server does, gets longer sheets. All start with a credit,
 * or the first to run would pass for servers. */
static void want(struct cx_prompter *prompter, struct part *part)
{
    double credit = 8.0 * SHEETS_OF_ALL_RANKS,
           share = (part->cues + credit / prompter->job->size) / (prompter->cues + credit);

    part->length = (size_t)MAX(SHORTEST_SHEET, MIN(share * SHEETS_OF_ALL_RANKS, LONGEST_SHEET));
    part->state = WANTED;
    DL_APPEND(prompter->wanted, part);
    prompter->cues_wanted += part->length;
}

/* It lets go of the lock meanwhile. */
static void read_ahead(struct cx_prompter *prompter, struct part *part)
{
    DL_DELETE(prompter->wanted, part);
    prompter->cues_wanted -= part->length;
    part->state = BEING_READ;
    pthread_mutex_unlock(&prompter->lock);
    hand_in_matches(prompter, part->reader.rank, &part->ahead);
    cx_read_sheet(prompter->source, &part->reader, &part->ahead.sheet, part->length);
    pthread_mutex_lock(&prompter->lock);
    part->state = READY;
}

static void *help(void *argument)
{
    struct cx_prompter *prompter = argument;

    pthread_mutex_lock(&prompter->lock);
    while (!prompter->is_over) {
        if (prompter->wanted) {
            read_ahead(prompter, prompter->wanted);
            pthread_cond_signal(&prompter->has_sheet);
        } else {
            pthread_cond_wait(&prompter->has_work, &prompter->lock);
        }
    }
    pthread_mutex_unlock(&prompter->lock);
    return nullptr;
}

static void start_helpers(struct cx_prompter *prompter)
{
    prompter->has_started_helpers = true;
    while (prompter->helper_count < MIN(prompter->job->threads - 1, MOST_HELPERS) &&
           cx_start_thread(&prompter->helpers[prompter->helper_count], help, prompter))
        prompter->helper_count++;
}

struct cx_sheet *cx_next_sheet(struct cx_prompter *prompter, int rank)
{
    struct part *part = &prompter->parts[rank];

    if (prompter->cues > WORTH_WAKING && !prompter->has_started_helpers)
        start_helpers(prompter);
    pthread_mutex_lock(&prompter->lock);
    while (part->state != READY) {
        if (prompter->wanted)
            read_ahead(prompter, part->state == WANTED ? part : prompter->wanted);
        else
            pthread_cond_wait(&prompter->has_sheet, &prompter->lock);
    }
    struct side spent = part->running;
    part->running = part->ahead;
    part->ahead = spent;
    part->cues += (double)part->running.sheet.cues.count;
    prompter->cues += (double)part->running.sheet.cues.count;
    if (part->running.sheet.is_last)
        cx_sheet_free(&part->ahead.sheet);
    else
        want(prompter, part);
    bool wakes = prompter->cues_wanted >= WORTH_WAKING;
    pthread_mutex_unlock(&prompter->lock);
    if (wakes)
        pthread_cond_signal(&prompter->has_work);
    return &part->running.sheet;
}

/* ---- The rest ---- */

struct cx_prompter *cx_prompter_start(const struct cx_cue_source *source, struct cx_job *job)
{
    struct cx_prompter *prompter =
        calloc(1, sizeof *prompter + (size_t)job->size * sizeof *prompter->parts);

    if (!prompter)
        return nullptr;
    *prompter = (struct cx_prompter){source,
                                     job,
                                     0,
                                     PTHREAD_MUTEX_INITIALIZER,
                                     PTHREAD_COND_INITIALIZER,
                                     .has_sheet = PTHREAD_COND_INITIALIZER};
    for (int rank = 0; rank < job->size; rank++) {
        prompter->parts[rank].reader.rank = rank;
        want(prompter, &prompter->parts[rank]);
    }
    return prompter;
}

bool cx_prompter_settle(struct cx_prompter *prompter, int rank, struct cx_match match)
{
    return CX_APPEND(prompter->parts[rank].running.matches, match);
}

static void close_side(const struct cx_prompter *prompter, int rank, struct side *side)
{
    hand_in_matches(prompter, rank, side);
    free(side->matches.items);
    cx_sheet_free(&side->sheet);
}

void cx_prompter_end(struct cx_prompter *prompter)
{
    if (!prompter)
        return;
    pthread_mutex_lock(&prompter->lock);
    prompter->is_over = true;
    pthread_cond_broadcast(&prompter->has_work);
    pthread_mutex_unlock(&prompter->lock);
    for (int i = 0; i < prompter->helper_count; i++)
        pthread_join(prompter->helpers[i], nullptr);
    for (int rank = 0; rank < prompter->job->size; rank++) {
        cx_handle_close(prompter->parts[rank].reader.handle);
        close_side(prompter, rank, &prompter->parts[rank].ahead);
        close_side(prompter, rank, &prompter->parts[rank].running);
    }
    free(prompter);
}
