/* First each mix of habits is tried, which may mend a whole trace at once. Then, from the one that
 * came furthest, a few suspects at a time get a whim. They keep it unless the run ends sooner. */
#include "plain/tactics.h"

/* Finding a pairing is NP-hard, so the search has to end somewhere. */
enum { MOST_FRUITLESS = 2000, MOST_EFFORT = 20'000'000, PATIENCE = 100 };

struct cx_whim {
    struct cx_entry entry;
    struct cx_receive receive;
    uint32_t number;
};

struct cx_taste cx_taste_of(const struct cx_tactics *tactics, struct cx_receive receive)
{
    const struct cx_whim *whim = cx_table_find(&tactics->whims, &receive, sizeof receive);

    return (struct cx_taste){tactics->habits, whim ? whim->number : 0};
}

/* The same in every run. */
static uint32_t draw(struct cx_tactics *tactics)
{
    tactics->random = tactics->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(tactics->random >> 32);
}

static void adopt(struct cx_tactics *tactics, struct cx_setback *setback)
{
    struct cx_setback worse = tactics->best;

    tactics->best = *setback;
    tactics->best_habits = tactics->habits;
    tactics->change_count = 0;
    *setback = worse;
}

/* Now and then a step back is taken, to get out of a dead end. */
static void weigh(struct cx_tactics *tactics, struct cx_setback *setback)
{
    bool is_record = setback->progress > tactics->record;

    tactics->effort += setback->effort;
    tactics->fruitless = is_record ? 0 : tactics->fruitless + 1;
    tactics->record = is_record ? setback->progress : tactics->record;
    if (setback->suspects.count > 0 &&
        (setback->progress >= tactics->best.progress + (tactics->change_count == 0) ||
         tactics->best.suspects.count == 0 || tactics->fruitless % PATIENCE == PATIENCE - 1))
        adopt(tactics, setback);
    while (tactics->change_count > 0) {
        const struct cx_change *change = &tactics->changes[--tactics->change_count];
        change->whim->number = change->before;
    }
}

static bool change_whims(struct cx_tactics *tactics)
{
    for (uint32_t left = 1 + draw(tactics) % CX_WHIMS_AT_ONCE; left > 0; left--) {
        const struct cx_receive *suspect =
            &tactics->best.suspects.items[draw(tactics) % tactics->best.suspects.count];
        struct cx_whim *whim =
            cx_table_obtain(&tactics->whims, suspect, sizeof *suspect, sizeof *whim);
        if (!whim)
            return false;
        tactics->changes[tactics->change_count++] = (struct cx_change){whim, whim->number};
        whim->number = whim->number && draw(tactics) % 4 == 0 ? 0 : draw(tactics);
    }
    return true;
}

enum cx_prospect cx_rethink(struct cx_tactics *tactics, struct cx_setback *setback)
{
    weigh(tactics, setback);
    free(setback->suspects.items);
    if (tactics->best.suspects.count == 0)
        return CX_HOPELESS;
    if (++tactics->attempts < CX_HABITS) {
        tactics->habits = (unsigned)tactics->attempts;
        return CX_WORTH_A_TRY;
    }
    if (tactics->fruitless > MOST_FRUITLESS || tactics->effort > MOST_EFFORT)
        return CX_HOPELESS;
    tactics->habits = tactics->best_habits;
    return change_whims(tactics) ? CX_WORTH_A_TRY : CX_NO_MEMORY;
}

void cx_tactics_free(struct cx_tactics *tactics)
{
    cx_table_clear(&tactics->whims, free);
    free(tactics->best.suspects.items);
    *tactics = (struct cx_tactics){};
}
