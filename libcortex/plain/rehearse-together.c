/* Each member rehearses its ranks until none can go on. Then the members tell each other what was
 * posted across their borders, and both sides match it alike. Which messages meet does not depend
 * on the order in which ranks run, so this ends where one rehearsal would. */
#include "job/team.h"
#include "plain/proof.h"
#include "plain/rehearsal.h"

/* It heads each parcel. */
struct standing {
    int64_t messages;
    bool in_doubt, has_news, all_have_met;
};

struct share {
    struct cx_rehearsal rehearsal;
    const struct cx_job *job;
    bool has_news;
    struct cx_bytes *outboxes; /* by member */
};

static void tell_owner_of_peer(struct cx_rehearsal *rehearsal, const struct cx_post *post)
{
    struct share *share = (struct share *)rehearsal;
    int owner = cx_owner_of(post->peer, share->job->team->size, share->job->size);

    cx_put(&share->outboxes[owner], post, sizeof *post);
    share->has_news = true;
}

static void empty_outboxes(struct share *share)
{
    share->has_news = false;
    for (int i = 0; i < share->job->team->size; i++) {
        share->outboxes[i].count = 0;
        cx_put(&share->outboxes[i], &(struct standing){0}, sizeof(struct standing));
    }
}

static void send_outboxes(const struct share *share)
{
    cortex_team *team = share->job->team;
    struct standing own = {share->rehearsal.messages, share->rehearsal.in_doubt, share->has_news,
                           cx_all_have_met(&share->rehearsal)};

    for (int i = 0; i < team->size; i++) {
        struct cx_bytes *box = &share->outboxes[i];
        cx_insist(team, !box->exhausted, "out of memory");
        team->out[i] = (cortex_parcel){memcpy(box->items, &own, sizeof own), box->count};
    }
    team->exchange(team);
}

static struct standing add_up(const cortex_team *team)
{
    struct standing total = {.all_have_met = true};

    for (int i = 0; i < team->size; i++) {
        const struct standing *one = team->in[i].data;
        total.messages += one->messages;
        total.in_doubt |= one->in_doubt;
        total.has_news |= one->has_news;
        total.all_have_met &= one->all_have_met;
    }
    return total;
}

static void take_arrivals(struct share *share)
{
    const cortex_team *team = share->job->team;

    for (int i = 0; i < team->size; i++) {
        cortex_parcel parcel = team->in[i];
        for (cx_get(&parcel, sizeof(struct standing)); parcel.size > 0;)
            cx_rehearse_arrival(&share->rehearsal, cx_get(&parcel, sizeof(struct cx_post)));
    }
}

bool cx_rehearse_together(cortex_source *source, int64_t *messages)
{
    const struct cx_job *job = source->job;
    struct share share = {{.itineraries = &source->itineraries,
                           .sizes = source->keeps_sent_sizes ? &source->sent_sizes : NULL,
                           .cross = tell_owner_of_peer},
                          job,
                          .outboxes = calloc((size_t)job->team->size, sizeof *share.outboxes)};
    struct standing total;

    cx_insist(job->team, share.outboxes, "out of memory");
    cx_rehearsal_start(&share.rehearsal, job->first_own, job->end_of_own, 0);
    for (;;) {
        empty_outboxes(&share);
        cx_rehearse(&share.rehearsal, INT64_MAX);
        send_outboxes(&share);
        total = add_up(job->team);
        if (total.in_doubt || !total.has_news)
            break;
        take_arrivals(&share);
    }
    for (int i = 0; i < job->team->size; i++)
        free(share.outboxes[i].items);
    free(share.outboxes);
    cx_rehearsal_free(&share.rehearsal);
    *messages = total.messages;
    return total.all_have_met && !total.in_doubt;
}
