#include "stream/journal.h"

#include "job/team.h"
#include "support/text.h"

enum { ENDINGS_SAID = 8 };

struct cx_kept_remark {
    struct cx_remark remark; /* with a topic from cx_text */
    size_t serial;
};

static void forget(const struct cx_remark *remark)
{
    cx_text_free((char *)remark->topic);
    cx_text_free(remark->text);
}

/* Remarks with a topic are few, and are kept first. */
static struct cx_kept_remark *on_topic(struct cx_journal *journal, const char *topic)
{
    CX_EACH (kept, journal->remarks)
        if (!kept->remark.topic || strcmp(kept->remark.topic, topic) == 0)
            return kept;
    return nullptr;
}

bool cx_journal_lacks(struct cx_journal *journal, const char *topic, int rank)
{
    pthread_mutex_lock(&journal->job->lock);
    const struct cx_kept_remark *kept = on_topic(journal, topic);
    bool lacks = (!kept || !kept->remark.topic || kept->remark.rank > rank) &&
                 !cx_job_has_mentioned(journal->job, topic);
    pthread_mutex_unlock(&journal->job->lock);
    return lacks;
}

static void keep(struct cx_journal *journal, struct cx_remark remark)
{
    struct cx_kept_remark *place = remark.topic ? on_topic(journal, remark.topic) : nullptr,
                          *end = journal->remarks.items + journal->remarks.count;

    if (place && place->remark.topic) {
        forget(&place->remark);
    } else {
        if (place)
            *end = *place;
        place = place ? place : end;
        journal->remarks.count++;
    }
    remark.topic = remark.topic ? cx_text("%s", remark.topic) : nullptr;
    *place = (struct cx_kept_remark){remark, journal->serials++};
}

void cx_journal_add(struct cx_journal *journal, struct cx_remark remark)
{
    pthread_mutex_lock(&journal->job->lock);
    journal->failed |= remark.level == CORTEX_LOG_ERROR;
    if (remark.topic && !cx_journal_lacks(journal, remark.topic, remark.rank)) {
        cx_text_free(remark.text);
    } else if (CX_RESERVE(journal->remarks, journal->remarks.count + 1)) {
        keep(journal, remark);
    } else {
        cortex_log(remark.level, "%s", remark.text);
        cx_text_free(remark.text);
    }
    pthread_mutex_unlock(&journal->job->lock);
}

void cx_journal_count(struct cx_journal *journal, const struct cx_omissions *omissions)
{
    static const struct cx_omissions none;

    if (memcmp(omissions, &none, sizeof none) == 0)
        return;
    pthread_mutex_lock(&journal->job->lock);
    for (int kind = 0; kind < CX_OMISSION_KINDS; kind++)
        journal->omissions.counts[kind] += omissions->counts[kind];
    pthread_mutex_unlock(&journal->job->lock);
}

static int in_order(const void *first, const void *second)
{
    const struct cx_kept_remark *a = first, *b = second;

    if (a->remark.rank != b->remark.rank)
        return a->remark.rank - b->remark.rank;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void sort(struct cx_journal *journal)
{
    if (journal->remarks.count > 1)
        qsort(journal->remarks.items, journal->remarks.count, sizeof *journal->remarks.items,
              in_order);
}

static void forget_all(struct cx_journal *journal)
{
    CX_EACH (kept, journal->remarks)
        forget(&kept->remark);
    journal->remarks.count = 0;
}

void cx_journal_say(struct cx_journal *journal)
{
    sort(journal);
    CX_EACH (kept, journal->remarks) {
        const struct cx_remark *remark = &kept->remark;
        if ((!remark->ends_rank || journal->ranks_ended++ < ENDINGS_SAID) &&
            (!remark->topic || cx_job_first_mention(journal->job, remark->topic)))
            cortex_log(remark->level, "%s", remark->text);
    }
    forget_all(journal);
}

void cx_journal_gather(struct cx_journal *journal)
{
    cortex_team *team = journal->job->team;
    struct cx_bytes bytes = {};

    sort(journal);
    cx_put(&bytes, &journal->omissions, sizeof journal->omissions);
    CX_EACH (kept, journal->remarks) {
        cx_put(&bytes, &kept->remark, sizeof kept->remark);
        cx_put_text(&bytes, kept->remark.topic);
        cx_put_text(&bytes, kept->remark.text);
    }
    forget_all(journal);
    journal->omissions = (struct cx_omissions){};
    cx_send(team, 0, &bytes);
    for (int member = 0; team->member == 0 && member < team->size; member++) {
        cortex_parcel parcel = team->in[member];
        cx_journal_count(journal, cx_get(&parcel, sizeof journal->omissions));
        while (parcel.size > 0) {
            struct cx_remark remark = *(const struct cx_remark *)cx_get(&parcel, sizeof remark);
            remark.topic = cx_get_text(&parcel);
            const char *text = cx_get_text(&parcel);
            remark.text = cx_text("%s", text ? text : "");
            cx_journal_add(journal, remark);
        }
    }
}

bool cx_journal_close(struct cx_journal *journal, bool quietly)
{
    bool failed = journal->failed;

    if (!quietly) {
        cx_journal_say(journal);
        cx_say_omissions(journal->job, &journal->omissions, "");
    }
    if (!quietly && journal->ranks_ended > ENDINGS_SAID)
        cortex_log(failed ? CORTEX_LOG_ERROR : CORTEX_LOG_NOTICE,
                   "%d more ranks could not be read to the end",
                   journal->ranks_ended - ENDINGS_SAID);
    forget_all(journal);
    free(journal->remarks.items);
    *journal = (struct cx_journal){.job = journal->job};
    return !failed;
}
