/* Where the matcher's choices lead nowhere, it starts anew. First each mix of habits is tried,
 * which may mend a whole trace at once. Then, from the attempt that came furthest, a few suspects
 * at a time get a whim. They keep it unless the run ends sooner. */
#include "plain/pairing.h"

#include "plain/foresight.h"
#include "plain/match.h"
#include "support/text.h"

#include <inttypes.h>

/* The problem is NP-hard, so the search has to end somewhere. Effort is counted in posts. */
enum { MOST_EFFORT = 20'000'000, EFFORT_OF_ATTEMPT = 1000, EFFORT_OF_RANK = 200 };

/* After so many attempts without a record, it suspects all ranks, steps back, or gives up. */
enum { MISTRUST = 50, PATIENCE = 100, DESPAIR = 2000 };

/* Few suspects are soon exhausted. */
enum { ATTEMPTS_PER_SUSPECT = 200 };

enum { WHIMS_AT_ONCE = 4 };

struct search {
    struct cx_tactics tactics;
    unsigned next_habits; /* the first mix that has not been tried */
    bool has_null_kinds;  /* without any, CX_MIXES_KINDS makes no difference */
    int fruitless;
    int64_t effort;
    int64_t record; /* of progress */
    uint64_t random;

    struct cx_attempt base; /* that the next one varies */
    unsigned base_habits;
    int change_count; /* since then */
    struct change {
        struct cx_whim *whim;
        uint32_t before;
    } changes[WHIMS_AT_ONCE];
};

/* The same in every run. */
static uint32_t draw(struct search *search)
{
    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(search->random >> 32);
}

static bool is_worth_keeping(const struct search *search, const struct cx_attempt *attempt)
{
    bool is_whim = search->change_count > 0;

    return attempt->suspects.count > 0 &&
           (search->base.suspects.count == 0 || attempt->progress > search->base.progress ||
            (is_whim && attempt->progress == search->base.progress) ||
            search->fruitless % PATIENCE == PATIENCE - 1);
}

/* It takes the failed attempt over. */
static void learn(struct search *search, struct cx_attempt attempt, int ranks)
{
    if (search->next_habits < CX_MIXES_OF_HABITS)
        search->next_habits += search->has_null_kinds ? 1 : 2;
    search->effort += EFFORT_OF_ATTEMPT + (int64_t)ranks * EFFORT_OF_RANK + attempt.posts;
    search->fruitless = attempt.progress > search->record ? 0 : search->fruitless + 1;
    if (search->fruitless == 0)
        search->record = attempt.progress;
    if (is_worth_keeping(search, &attempt)) {
        free(search->base.suspects.items);
        search->base = attempt;
        search->base_habits = search->tactics.habits;
        search->change_count = 0;
        return;
    }
    free(attempt.suspects.items);
    while (search->change_count > 0) {
        const struct change *change = &search->changes[--search->change_count];
        change->whim->number = change->before;
    }
}

static bool change_whims(struct search *search)
{
    for (uint32_t left = 1 + draw(search) % WHIMS_AT_ONCE; left > 0; left--) {
        const struct cx_receive *suspect =
            &search->base.suspects.items[draw(search) % search->base.suspects.count];
        struct cx_whim *whim =
            cx_table_obtain(&search->tactics.whims, suspect, sizeof *suspect, sizeof *whim);
        if (!whim)
            return false;
        search->changes[search->change_count++] = (struct change){whim, whim->number};
        whim->number = whim->number && draw(search) % 4 == 0 ? 0 : draw(search);
    }
    return true;
}

static bool has_hope(const struct search *search)
{
    return search->effort < MOST_EFFORT && search->fruitless < DESPAIR &&
           (size_t)search->fruitless <
               PATIENCE + ATTEMPTS_PER_SUSPECT * search->base.suspects.count;
}

/* False when memory runs out. */
static bool rethink(struct search *search)
{
    struct cx_tactics *tactics = &search->tactics;
    bool has_suspects = search->base.suspects.count > 0;

    if (has_suspects && search->next_habits < CX_MIXES_OF_HABITS) {
        tactics->habits = search->next_habits;
        return true;
    }
    if (has_suspects && has_hope(search)) {
        tactics->habits = search->base_habits;
        tactics->suspects_all = search->fruitless > MISTRUST;
        return change_whims(search);
    }
    cx_table_clear(&tactics->whims, free);
    *tactics = (struct cx_tactics){.habits = search->base_habits, .persists = true};
    return true;
}

static void own_up(struct cx_foresight *foresight, const struct cx_tactics *tactics,
                   const struct cx_attempt *last)
{
    if (last->guesses == 0)
        return;
    cortex_log(CORTEX_LOG_NOTICE,
               "wildcard receives without a status that had several messages to choose from, so "
               "that the real run may have paired them otherwise: %" PRId64,
               last->guesses);
    foresight->is_unpaired = last->is_impossible;
    if (tactics->persists)
        cortex_log(CORTEX_LOG_NOTICE,
                   "no pairing of the wildcard receives was found that MPI allows and that runs");
}

/* Tells whether any rank has some. */
static bool find_null_kinds(const struct cx_job *job)
{
    bool found = false;

    for (int rank = 0; rank < job->size; rank++) {
        struct cx_rank_notes *notes = &job->foresight->by_rank[rank];
        if (notes->has_choices && notes->kinds)
            notes->null_kinds = cx_null_kinds(notes->kinds, notes->shortage);
        found |= notes->null_kinds != 0;
    }
    return found;
}

char *cx_pair_open_receives(struct cx_job *job)
{
    struct search search = {.has_null_kinds = find_null_kinds(job)};
    struct cx_attempt attempt = {};
    struct cx_clocks clocks;
    char *failure = cx_set_clocks(&clocks, job);

    if (!failure)
        failure = cx_match(job, &clocks, &search.tactics, &attempt);
    while (!failure && attempt.has_failed) {
        learn(&search, attempt, job->size);
        attempt = (struct cx_attempt){};
        failure = rethink(&search) ? cx_match(job, &clocks, &search.tactics, &attempt)
                                   : cx_text("out of memory");
    }
    if (!failure)
        own_up(job->foresight, &search.tactics, &attempt);
    free(clocks.by_rank);
    free(attempt.suspects.items);
    free(search.base.suspects.items);
    cx_table_clear(&search.tactics.whims, free);
    return failure;
}
