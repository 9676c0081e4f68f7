#include "plain/ledger.h"

#include <utlist.h>

static struct cx_account *obtain(struct cx_ledger *ledger, struct cx_pattern pattern, int widened)
{
    int source = widened & CX_ANY_SOURCE ? CX_ANY : pattern.source,
        tag = widened & CX_ANY_TAG ? CX_ANY : pattern.tag;
    struct cx_key key = {cx_word_of(source, pattern.receiver), cx_word_of(pattern.comm, tag)};
    struct cx_link **place = cx_index_find(&ledger->accounts, key);

    if (*place)
        return (struct cx_account *)*place;
    struct cx_account blank = {.width = (source == CX_ANY) * CX_ANY_SOURCE +
                                        (tag == CX_ANY) * CX_ANY_TAG},
                      *added = cx_arena_copy(&ledger->memory, &blank, sizeof blank);
    if (added)
        cx_index_add(&ledger->accounts, place, &added->link, key);
    return added;
}

struct cx_account *cx_account_of(struct cx_ledger *ledger, struct cx_pattern pattern)
{
    struct cx_account *account = obtain(ledger, pattern, 0);

    for (int width = 0; account && !account->wider[CX_WIDTHS - 1]; width++)
        if (!(account->wider[width] = obtain(ledger, pattern, width)))
            return nullptr;
    return account;
}

static inline void adjust(struct cx_account *account, struct cx_account *widest, int64_t spare,
                          int64_t demand)
{
    int64_t before = MIN(account->spare, account->demand);

    account->spare += spare;
    account->demand += demand;
    if (account != widest)
        widest->claimed += MIN(account->spare, account->demand) - before;
}

static bool add_spare(struct cx_account *account, int64_t amount)
{
    bool runs_dry = false;

    for (int width = 0; width < CX_WIDTHS; width++) {
        struct cx_account *wider = account->wider[width];
        adjust(wider, account->wider[CX_WIDTHS - 1], amount, 0);
        runs_dry |= wider->spare <= 0 && wider->demand > 0;
    }
    return runs_dry;
}

void cx_add_demand(struct cx_account *account, int64_t amount)
{
    struct cx_account *widest = account->wider[CX_WIDTHS - 1];

    adjust(account, widest, 0, amount);
    widest->all_demand += amount;
}

bool cx_use_up_spare(struct cx_account *account)
{
    return add_spare(account, -1);
}

bool cx_make_offer(struct cx_ledger *ledger, struct cx_account *account, struct cx_op *send)
{
    struct cx_offer *offer = ledger->unused;

    if (offer)
        ledger->unused = offer->next[0];
    else if (!(offer = cx_arena_take(&ledger->memory, sizeof *offer)))
        return false;
    offer->send = send;
    for (int width = 0; width < CX_WIDTHS; width++)
        DL_APPEND2(account->wider[width]->offers, offer, previous[width], next[width]);
    return true;
}

void cx_withdraw_offer(struct cx_ledger *ledger, struct cx_account *account, struct cx_offer *offer)
{
    for (int width = 0; width < CX_WIDTHS; width++)
        DL_DELETE2(account->wider[width]->offers, offer, previous[width], next[width]);
    offer->next[0] = ledger->unused;
    ledger->unused = offer;
}

void cx_ledger_free(struct cx_ledger *ledger)
{
    free(ledger->accounts.buckets);
    cx_arena_free(&ledger->memory);
}

/* ---- Drawing it up ---- */

static bool book(struct cx_ledger *ledger, const struct cx_foresight *foresight,
                 struct cx_spool *sums)
{
    for (size_t i = 0; i < cx_spool_count(sums); i++) {
        const struct cx_sum *sum = cx_spool_at(sums, i);
        if (!sum || !foresight->by_rank[sum->pattern.receiver].has_choices)
            continue;
        struct cx_account *account = cx_account_of(ledger, sum->pattern);
        if (!account)
            return false;
        cx_add_demand(account, sum->demand);
        add_spare(account, sum->spare);
    }
    return true;
}

bool cx_draw_up_ledger(struct cx_ledger *ledger, struct cx_foresight *foresight)
{
    bool has_room = cx_index_grow(&ledger->accounts);

    for (int rank = 0; has_room && rank < foresight->kept.end; rank++)
        has_room = book(ledger, foresight, &foresight->by_rank[rank].sums);
    return has_room;
}
