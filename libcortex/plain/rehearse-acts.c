/* If every post has met its partner when all ranks have come to a scene, what follows does not
 * depend on what went before. So the scenes are divided into acts, and each is rehearsed on the
 * assumption that this is so at its start. Where it is not, the act before plays on.
 *
 * For the same reason, scenes that lie between two such points need no second rehearsal if all
 * ranks then repeat them. */
#include "job/job.h"
#include "plain/proof.h"
#include "plain/rehearsal.h"

#include <sys/param.h>

/* So many scenes are compared with those before. The length of most loops divides it. */
enum { VERSE = 60 };

/* Each act has a page of every rank in memory. */
static const size_t pages_of_all_acts = (size_t)512 << 20;

struct act {
    int successor; /* the act at whose start all posts had met; 0 if there was none */
    int64_t messages;
    bool has_slack;
};

struct play {
    cortex_source *source;
    struct cx_sent_sizes *sizes;
    int act_count;
    struct act *acts;
};

static int64_t first_scene_of(const struct play *play, int act)
{
    int64_t scenes = play->source->itineraries.ranks->last_scene;
    return act < play->act_count ? scenes * act / play->act_count : INT64_MAX;
}

/* How often all ranks repeat the verse before `first`, up to `end`. It looks further step by step,
 * or one rank would be followed to the end although the next one differs at once. */
static int64_t count_repeats(struct cx_itineraries *all, int64_t first, int64_t end)
{
    enum { STRIDE = 8 };
    int64_t scene = first, horizon = first;

    for (int64_t verses = STRIDE; scene == horizon && scene < end; verses *= STRIDE) {
        int64_t from = scene;
        scene = horizon = MIN(first + verses * VERSE, end);
        for (int rank = 0; rank < all->rank_count && scene > from; rank++)
            scene = cx_first_new_scene(all, rank, from, VERSE, scene);
    }
    return (scene - first) / VERSE;
}

static void jump(struct cx_rehearsal *rehearsal, int64_t scene, int64_t messages)
{
    struct cx_rehearsal left = *rehearsal;

    *rehearsal = (struct cx_rehearsal){left.itineraries, .messages = left.messages + messages,
                                       .has_slack = left.has_slack};
    cx_rehearsal_free(&left);
    cx_rehearsal_start(rehearsal, 0, rehearsal->itineraries->rank_count, scene);
}

/* Rehearses the verse before `scene`, and jumps over its repeats. Tells how many there are. */
static int64_t rehearse_verse(struct cx_rehearsal *rehearsal, int64_t scene, int64_t end)
{
    cx_rehearse(rehearsal, scene - VERSE);
    if (!cx_all_have_met(rehearsal))
        return 0;
    int64_t messages = rehearsal->messages;
    cx_rehearse(rehearsal, scene);
    if (rehearsal->in_doubt || !cx_all_have_met(rehearsal))
        return 0;
    int64_t repeats = count_repeats(rehearsal->itineraries, scene, end);
    if (repeats > 0)
        jump(rehearsal, scene + repeats * VERSE, repeats * (rehearsal->messages - messages));
    return repeats;
}

/* A program that does not repeat itself is tried ever more seldom. */
static void rehearse_scenes(struct cx_rehearsal *rehearsal, int64_t scene, int64_t end)
{
    /* Ranks would not rest at a scene that they start in. */
    int64_t last = MIN(end - 1, rehearsal->itineraries->ranks->last_scene);

    for (int64_t gap = 1; !rehearsal->sizes && (scene += gap + VERSE) + VERSE <= last;) {
        int64_t repeats = rehearse_verse(rehearsal, scene, last);
        scene += repeats * VERSE;
        gap = repeats > 1 ? 1 : 2 * gap + VERSE;
    }
    cx_rehearse(rehearsal, end);
}

static void rehearse_act(int act, int, void *user)
{
    const struct play *play = user;
    struct cx_rehearsal rehearsal = {.itineraries = &play->source->itineraries,
                                     .sizes = play->sizes};

    cx_rehearsal_start(&rehearsal, 0, play->source->job->size, first_scene_of(play, act));
    for (int next = act + 1; next <= play->act_count && !rehearsal.in_doubt; next++) {
        rehearse_scenes(&rehearsal, first_scene_of(play, next - 1), first_scene_of(play, next));
        if (!rehearsal.in_doubt && cx_all_have_met(&rehearsal)) {
            play->acts[act] = (struct act){next, rehearsal.messages, rehearsal.has_slack};
            break;
        }
    }
    cx_rehearsal_free(&rehearsal);
}

/* Gives all acts as one. */
static struct act rehearse(cortex_source *source, struct cx_sent_sizes *sizes, int act_count)
{
    struct play play = {source, sizes, act_count, calloc((size_t)act_count, sizeof *play.acts)};
    struct act whole = {};

    if (!play.acts)
        return whole;
    cortex_in_parallel(act_count, act_count, rehearse_act, &play);
    do {
        const struct act *act = &play.acts[whole.successor];
        whole = (struct act){act->successor, whole.messages + act->messages,
                             whole.has_slack || act->has_slack};
    } while (whole.successor > 0 && whole.successor < act_count);
    free(play.acts);
    return whole;
}

int cx_most_acts(const cortex_source *source)
{
    const struct cx_itineraries *all = &source->itineraries;
    int64_t acts = (int64_t)(pages_of_all_acts / all->page_size) / all->rank_count;

    if (acts > all->ranks->last_scene)
        acts = all->ranks->last_scene;
    return acts > 1 ? (int)acts : 1;
}

/* Sizes are noted in the order of each rank's receives, which takes a rehearsal of one act. */
enum cx_outcome cx_rehearse_in_acts(cortex_source *source, int acts, int64_t *messages)
{
    struct act whole = rehearse(source, nullptr, acts);

    if (whole.successor > 0 && whole.has_slack && source->keeps_sent_sizes)
        whole = rehearse(source, &source->sent_sizes, 1);
    *messages = whole.messages;
    return whole.successor > 0 ? CX_PROVED : CX_IN_DOUBT;
}
