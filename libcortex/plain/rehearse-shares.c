/* Each member rehearses its ranks until none can go on. Then the members tell each other what was
 * posted across their borders, and both sides match it alike. Which messages meet does not depend
 * on the order in which ranks run, so this ends where one rehearsal would. */
#include "job/team.h"
#include "plain/proof.h"
#include "plain/rehearsal.h"
#include "support/threads.h"

/* Threads whose rounds are shorter than this would wait more than they work. */
enum { MESSAGES_PER_SHARE_AND_ROUND = 64, ROUNDS_ON_TRIAL = 512 };

/* It heads each parcel. */
struct standing {
    int64_t messages;
    bool in_doubt, has_news, all_have_met;
};

struct play {
    cortex_source *source;
    enum cx_outcome outcome;
    int64_t messages;
};

struct share {
    struct cx_rehearsal rehearsal;
    cortex_team *team;
    int world_size;
    bool has_news;
    struct cx_bytes *outboxes; /* by member */
};

static void tell_owner_of_peer(struct cx_rehearsal *rehearsal, const struct cx_post *post)
{
    struct share *share = (struct share *)rehearsal;
    int owner = cx_owner_of(post->peer, share->team->size, share->world_size);

    cx_put(&share->outboxes[owner], post, sizeof *post);
    share->has_news = true;
}

static void begin_round(struct share *share, struct cx_bytes *outboxes)
{
    share->outboxes = outboxes;
    share->has_news = false;
    for (int i = 0; i < share->team->size; i++) {
        outboxes[i].count = 0;
        cx_put(&outboxes[i], &(struct standing){}, sizeof(struct standing));
    }
}

/* A share in doubt sends only `*own`. */
static void send_outboxes(const struct share *share, struct standing *own)
{
    cortex_team *team = share->team;

    *own = (struct standing){share->rehearsal.messages, share->rehearsal.in_doubt, share->has_news,
                             cx_all_have_met(&share->rehearsal)};
    for (int i = 0; !own->in_doubt && i < team->size; i++)
        own->in_doubt = share->outboxes[i].exhausted;
    for (int i = 0; i < team->size; i++) {
        struct cx_bytes *box = own->in_doubt ? nullptr : &share->outboxes[i];
        team->out[i] = box ? (cortex_parcel){memcpy(box->items, own, sizeof *own), box->count}
                           : (cortex_parcel){own, sizeof *own};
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
    const cortex_team *team = share->team;

    for (int i = 0; i < team->size; i++) {
        cortex_parcel parcel = team->in[i];
        for (cx_get(&parcel, sizeof(struct standing)); parcel.size > 0;)
            cx_rehearse_arrival(&share->rehearsal, cx_get(&parcel, sizeof(struct cx_post)));
    }
}

/* The others may still read one round's outboxes during the next, so two sets take turns. */
static void rehearse_share(cortex_team *team, void *user)
{
    struct play *play = user;
    cortex_source *source = play->source;
    int ranks = source->job->size;
    bool are_threads = !source->job->team;
    struct share share = {{.itineraries = &source->itineraries,
                           .sizes = source->keeps_sent_sizes ? &source->sent_sizes : nullptr,
                           .cross = tell_owner_of_peer},
                          team,
                          .world_size = ranks};
    int64_t members = team->size;
    struct cx_bytes *outboxes = calloc(2 * (size_t)members, sizeof *outboxes);
    struct standing own, total;

    cx_rehearsal_start(&share.rehearsal, cx_first_rank_of(team->member, team->size, ranks),
                       cx_first_rank_of(team->member + 1, team->size, ranks), 0);
    share.rehearsal.in_doubt |= !outboxes;
    for (int64_t round = 1;; round++) {
        if (outboxes)
            begin_round(&share, outboxes + round % 2 * members);
        cx_rehearse(&share.rehearsal, INT64_MAX);
        send_outboxes(&share, &own);
        total = add_up(team);
        if (total.in_doubt || !total.has_news ||
            (are_threads && round >= ROUNDS_ON_TRIAL &&
             total.messages < MESSAGES_PER_SHARE_AND_ROUND * members * round))
            break;
        take_arrivals(&share);
    }
    cortex_tell_all(team, nullptr, 0); /* nobody reads the last round's any more */
    if (team->member == 0 || !are_threads) {
        play->messages = total.messages;
        play->outcome = total.in_doubt       ? CX_IN_DOUBT
                        : total.has_news     ? CX_GIVEN_UP
                        : total.all_have_met ? CX_PROVED
                                             : CX_IN_DOUBT;
    }
    for (int64_t i = 0; outboxes && i < 2 * members; i++)
        free(outboxes[i].items);
    free(outboxes);
    cx_rehearsal_free(&share.rehearsal);
}

enum cx_outcome cx_rehearse_in_shares(cortex_source *source, int threads, int64_t *messages)
{
    struct play play = {.source = source};

    if (source->job->team)
        rehearse_share(source->job->team, &play);
    else
        cx_as_team(threads, rehearse_share, &play);
    *messages = play.messages;
    return play.outcome;
}
