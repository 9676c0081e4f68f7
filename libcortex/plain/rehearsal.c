#include "plain/rehearsal.h"

#include "plain/channels.h"
#include "support/tickets.h"

/* Requests are numbered so that those from before the first scene have numbers too. */
static const uint64_t first_request = UINT32_MAX;

/* What a post has to tell its partner. */
struct offer {
    int64_t bytes;
    uint64_t size_note;
};

/* A post that has not met its partner yet, in the index. */
struct unmet {
    struct cx_posting posting;
    union {
        struct {
            struct offer offer;
            uint64_t request;
        };
        struct cx_terms terms;
    };
};

/* The same for a blocking call. That is the newest post of its rank, so a partner may as well look
 * for it there, after the index. */
struct seat {
    bool is_taken;
    struct offer offer;
};

struct cx_player {
    struct cx_cursor cursor;
    struct seat seats[2]; /* by whether they send; each has the bytes of the last such post */
    int rank;
    int obstacles;   /* the unmet posts that it waits for */
    int64_t indexed; /* how many of its posts are in the index */
    uint64_t requests_made;
    uint64_t first_awaited, end_of_awaited;
    struct cx_tickets unmet_requests;

    /* Of its last blocking call: */
    int repeats;
    bool sends, receives;
    bool is_half_posted;
    bool rests; /* at the end scene */

    struct cx_terms terms; /* of the collective that it is about to enter */
};

/* NULL for a rank elsewhere. */
static inline struct cx_player *player_of(const struct cx_rehearsal *rehearsal, int rank)
{
    unsigned place = (unsigned)(rank - rehearsal->first_rank);
    return place < (unsigned)rehearsal->ranks_here ? &rehearsal->players[place] : nullptr;
}

static inline void let_run(struct cx_rehearsal *rehearsal, struct cx_player *player)
{
    int place = player->rank - rehearsal->first_rank;

    rehearsal->woken.items[rehearsal->woken.count++] = place;
    rehearsal->is_woken[place] = true;
}

/* ---- Meeting ---- */

/* Valid until the next is queued. */
CX_INLINE const struct unmet *take_partner(struct cx_rehearsal *rehearsal, struct cx_link **place,
                                           bool sending)
{
    struct cx_posting *posting = cx_take_partner(&rehearsal->channels, place, sending);

    if (posting) {
        posting->next = rehearsal->spare;
        rehearsal->spare = posting;
    }
    return (struct unmet *)posting;
}

/* NULL when memory runs out. */
CX_INLINE struct unmet *queue_up(struct cx_rehearsal *rehearsal, struct cx_link **place,
                                 struct cx_key channel, bool sending)
{
    struct cx_posting *posting = rehearsal->spare;

    if (posting)
        rehearsal->spare = posting->next;
    else
        posting = cx_arena_take(&rehearsal->memory, sizeof(struct unmet));
    if (posting)
        cx_queue_up(&rehearsal->channels, place, channel, posting, sending);
    else
        rehearsal->in_doubt = true;
    return (struct unmet *)posting;
}

/* `running` is the player whose turn it is, which may have posted to itself. */
CX_INLINE void clear_obstacle(struct cx_rehearsal *rehearsal, struct cx_player *player,
                              const struct cx_player *running)
{
    if (--player->obstacles == 0 && player != running)
        let_run(rehearsal, player);
}

CX_INLINE const struct offer *meet_in_index(struct cx_rehearsal *rehearsal,
                                            const struct cx_player *player, struct cx_player *peer,
                                            struct cx_link **place, bool sending)
{
    const struct unmet *other = take_partner(rehearsal, place, sending);

    if (other && peer) {
        peer->indexed--;
        cx_tickets_remove(&peer->unmet_requests, other->request);
        if (other->request >= peer->first_awaited && other->request < peer->end_of_awaited)
            clear_obstacle(rehearsal, peer, player);
    }
    return other ? &other->offer : nullptr;
}

CX_INLINE const struct offer *meet_in_seat(struct cx_rehearsal *rehearsal,
                                           const struct cx_player *player, struct cx_player *peer,
                                           struct cx_post post)
{
    struct seat *seat = &peer->seats[!post.sending];
    const struct cx_aim *aim = &peer->cursor.at.last[!post.sending];

    if (!seat->is_taken || aim->peer != post.rank || aim->tag != post.tag)
        return nullptr;
    seat->is_taken = false;
    rehearsal->seats_taken--;
    clear_obstacle(rehearsal, peer, player);
    return &seat->offer;
}

CX_INLINE void hold_request(struct cx_rehearsal *rehearsal, struct cx_player *player,
                            struct unmet *unmet)
{
    unmet->request = player->requests_made;
    player->indexed++;
    if (!cx_tickets_add(&player->unmet_requests, unmet->request))
        rehearsal->in_doubt = true;
}

static void note_difference(struct cx_rehearsal *rehearsal, bool sending, int peer, int64_t bytes,
                            const struct offer *other)
{
    rehearsal->has_slack = true;
    rehearsal->in_doubt |= sending == (bytes > other->bytes);
    if (sending && rehearsal->sizes && player_of(rehearsal, peer))
        cx_note_sent_size(rehearsal->sizes, peer, other->size_note, bytes);
}

/* `player` is NULL for an arrival. */
CX_INLINE void post_message(struct cx_rehearsal *rehearsal, struct cx_player *player,
                            struct cx_post post, bool blocks)
{
    struct cx_player *peer = player_of(rehearsal, post.peer);
    struct cx_key channel = cx_channel(post.sending, post.rank, post.peer, 0, post.tag);
    struct cx_link **place = !blocks || !peer || peer->indexed > 0
                                 ? cx_index_find(&rehearsal->channels, channel)
                                 : nullptr;
    const struct offer *other =
        place ? meet_in_index(rehearsal, player, peer, place, post.sending) : nullptr;
    struct offer own = {post.terms.bytes, 0};
    struct unmet *unmet;

    if (!other && peer)
        other = meet_in_seat(rehearsal, player, peer, post);
    if (!post.sending && player && rehearsal->sizes)
        own.size_note = cx_note_receive(rehearsal->sizes, post.rank, own.bytes,
                                        other ? &other->bytes : nullptr);
    if (other) {
        if (own.bytes != other->bytes)
            note_difference(rehearsal, post.sending, post.peer, own.bytes, other);
    } else if (blocks) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an arrival never blocks */
        player->seats[post.sending].is_taken = true;
        player->seats[post.sending].offer.size_note = own.size_note;
        player->obstacles++;
        rehearsal->seats_taken++;
    } else if ((unmet = queue_up(rehearsal, place, channel, post.sending))) {
        unmet->offer = own;
        if (player)
            hold_request(rehearsal, player, unmet);
    }
    if (!peer)
        rehearsal->cross(rehearsal, &(struct cx_post){post.rank, post.peer, post.tag, post.sending,
                                                      .terms.bytes = own.bytes});
}

/* All members agree if each does with the next. Nobody waits for that. */
static void show_terms(struct cx_rehearsal *rehearsal, const struct cx_post *post)
{
    struct cx_key channel = cx_channel(post->sending, post->rank, post->peer, 1, post->tag);
    struct cx_link **place = cx_index_find(&rehearsal->channels, channel);
    const struct unmet *other = take_partner(rehearsal, place, post->sending);
    struct unmet *own = other ? nullptr : queue_up(rehearsal, place, channel, post->sending);

    if (other)
        rehearsal->in_doubt |= !cx_agree(&post->terms, &other->terms);
    if (own)
        own->terms = post->terms;
    if (!player_of(rehearsal, post->peer))
        rehearsal->cross(rehearsal, post);
}

void cx_rehearse_arrival(struct cx_rehearsal *rehearsal, const struct cx_post *post)
{
    if (post->shows_terms)
        show_terms(rehearsal, post);
    else
        post_message(rehearsal, nullptr, *post, false);
}

/* ---- Legs ---- */

CX_INLINE void post_last(struct cx_rehearsal *rehearsal, struct cx_player *player, bool sending,
                         bool blocks)
{
    const struct cx_aim *aim = &player->cursor.at.last[sending];

    rehearsal->messages += !sending;
    post_message(rehearsal, player,
                 (struct cx_post){player->rank, aim->peer, aim->tag, sending,
                                  .terms.bytes = player->seats[sending].offer.bytes},
                 blocks);
    player->requests_made += !blocks;
}

CX_INLINE void aim(struct cx_player *player, bool sending, const struct cx_leg *leg)
{
    cx_take_aim(&player->cursor, sending, leg);
    player->seats[sending].offer.bytes = leg->bytes;
}

static void enter(struct cx_rehearsal *rehearsal, const struct cx_player *player, int comm,
                  int neighbour, bool sending)
{
    if (neighbour != CORTEX_NOBODY)
        show_terms(rehearsal,
                   &(struct cx_post){player->rank, neighbour, comm, sending, true, player->terms});
}

CX_INLINE void take_leg(struct cx_rehearsal *rehearsal, struct cx_player *player,
                        const struct cx_leg *leg)
{
    switch (leg->kind) {
    case CX_LEG_ISEND:
        aim(player, true, leg);
        post_last(rehearsal, player, true, false);
        break;
    case CX_LEG_IRECV:
        aim(player, false, leg);
        post_last(rehearsal, player, false, false);
        break;
    case CX_LEG_SEND_AND:
        aim(player, true, leg);
        player->is_half_posted = true;
        break;
    case CX_LEG_SEND:
    case CX_LEG_RECV:
        player->receives = leg->kind == CX_LEG_RECV;
        player->sends = player->is_half_posted || !player->receives;
        player->is_half_posted = false;
        player->repeats = leg->post.repeats + 1;
        aim(player, !player->receives, leg);
        break;
    case CX_LEG_WAIT:
        player->first_awaited = player->requests_made - (uint64_t)leg->wait.age;
        player->end_of_awaited = player->first_awaited + (uint64_t)leg->wait.count;
        player->obstacles = cx_tickets_count(&player->unmet_requests, player->first_awaited,
                                             player->end_of_awaited);
        break;
    case CX_LEG_TERMS:
        player->terms =
            (struct cx_terms){leg->terms.function, leg->terms.root, leg->terms.op, leg->bytes};
        break;
    case CX_LEG_ENTER:
        enter(rehearsal, player, leg->enter.comm, leg->enter.before, false);
        enter(rehearsal, player, leg->enter.comm, leg->enter.after, true);
        if (cx_pass_collective(&player->cursor.at, leg->enter.comm) &&
            player->cursor.at.scene == rehearsal->end_scene) {
            player->rests = true;
            player->obstacles++;
        }
        break;
    }
}

static void play(struct cx_rehearsal *rehearsal, struct cx_player *player)
{
    while (player->obstacles == 0 && !rehearsal->in_doubt) {
        const struct cx_leg *leg;
        if (player->repeats > 0) {
            player->repeats--;
            if (player->sends)
                post_last(rehearsal, player, true, true);
            if (player->receives)
                post_last(rehearsal, player, false, true);
        } else if ((leg = cx_next_leg(&player->cursor))) {
            take_leg(rehearsal, player, leg);
        } else {
            return;
        }
    }
}

/* ---- Waves ---- */

/* Where ranks are many, each has dropped out of the cache by its next turn. So a large wave goes in
 * the order of the ranks, and what the next few will need is fetched ahead. */
enum { LARGE_WAVE = 16, MANY_RANKS = 1000, AHEAD = 4 };

static void begin_wave(struct cx_rehearsal *rehearsal)
{
    int *wave = rehearsal->woken.items;

    rehearsal->woken.items = rehearsal->wave.items;
    rehearsal->wave.items = wave;
    rehearsal->wave.count = rehearsal->woken.count;
    rehearsal->woken.count = 0;
    if (rehearsal->wave.count * LARGE_WAVE > (size_t)rehearsal->ranks_here) {
        for (int place = 0; place < rehearsal->ranks_here; place++) {
            *wave = place;
            wave += rehearsal->is_woken[place];
        }
    }
    CX_EACH (place, rehearsal->wave)
        rehearsal->is_woken[*place] = false;
}

CX_INLINE void fetch_ahead(const struct cx_player *players, const int *next)
{
    const struct cx_cursor *soon = &players[next[AHEAD]].cursor,
                           *later = &players[next[AHEAD + AHEAD]].cursor;

    if (soon->step != soon->last_step)
        __builtin_prefetch(&soon->legs[soon->step[-1]]);
    if (later->step != later->last_step)
        __builtin_prefetch(later->step - 1);
}

static void run_wave(struct cx_rehearsal *rehearsal)
{
    const int *end = rehearsal->wave.items + rehearsal->wave.count;

    for (const int *place = rehearsal->wave.items; place < end; place++) {
        if (rehearsal->ranks_here > MANY_RANKS && end - place > 2 * (ptrdiff_t)AHEAD)
            fetch_ahead(rehearsal->players, place);
        play(rehearsal, &rehearsal->players[*place]);
    }
}

/* ---- The whole ---- */

void cx_rehearsal_start(struct cx_rehearsal *rehearsal, int first_rank, int end_rank, int64_t scene)
{
    size_t count = (size_t)(end_rank - first_rank);

    rehearsal->players = calloc(count + 1, sizeof *rehearsal->players);
    rehearsal->is_woken = calloc(count + 1, sizeof *rehearsal->is_woken);
    if (!rehearsal->players || !rehearsal->is_woken || !CX_RESERVE(rehearsal->wave, count + 1) ||
        !CX_RESERVE(rehearsal->woken, count + 1) || !cx_index_grow(&rehearsal->channels)) {
        rehearsal->in_doubt = true;
        return;
    }
    rehearsal->first_rank = first_rank;
    rehearsal->ranks_here = (int)count;
    for (int rank = first_rank; rank < end_rank; rank++) {
        struct cx_player *player = &rehearsal->players[rank - first_rank];
        cx_seek_scene(&player->cursor, rehearsal->itineraries, rank, scene);
        player->requests_made = first_request;
        player->rank = rank;
        let_run(rehearsal, player);
    }
}

static void end_rest(struct cx_rehearsal *rehearsal)
{
    for (struct cx_player *player = rehearsal->players;
         player < rehearsal->players + rehearsal->ranks_here; player++) {
        if (player->rests) {
            player->rests = false;
            player->obstacles = 0;
            let_run(rehearsal, player);
        }
    }
}

void cx_rehearse(struct cx_rehearsal *rehearsal, int64_t end_scene)
{
    if (end_scene != rehearsal->end_scene)
        end_rest(rehearsal);
    rehearsal->end_scene = end_scene;
    while (rehearsal->woken.count > 0) {
        begin_wave(rehearsal);
        run_wave(rehearsal);
    }
    rehearsal->in_doubt |= rehearsal->itineraries->file.error != 0;
}

void cx_rehearsal_free(struct cx_rehearsal *rehearsal)
{
    for (int i = 0; i < rehearsal->ranks_here; i++) {
        free(rehearsal->players[i].unmet_requests.older.items);
        free(rehearsal->players[i].cursor.buffer);
    }
    free(rehearsal->players);
    free(rehearsal->wave.items);
    free(rehearsal->woken.items);
    free(rehearsal->is_woken);
    free(rehearsal->channels.buckets);
    cx_arena_free(&rehearsal->memory);
}
