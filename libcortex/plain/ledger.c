#include "plain/ledger.h"

#include "support/text.h"

#include <cortex/parallel.h>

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

static bool add_spare(struct cx_account *account, int64_t amount)
{
    bool runs_dry = false;

    for (int width = 0; width < CX_WIDTHS; width++) {
        struct cx_account *wider = account->wider[width];
        wider->spare += amount;
        runs_dry |= wider->spare <= 0 && wider->demand > 0;
    }
    return runs_dry;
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

/* ---- Drawing it up. A thread adds up what it can before it takes the lock. ---- */

enum { SHEET_LENGTH = 250, MOST_ENTRIES = 512, RECENT_BITS = 8 };

struct audit {
    struct cx_ledger *ledger;
    const struct cx_cue_source *source;
    const struct cx_rank_notes *ranks;
    pthread_mutex_t lock;
    char *failure;
    int failed_rank; /* the lowest */
};

struct tally {
    uint16_t count;
    uint16_t recent[1 << RECENT_BITS]; /* by hash: where that pattern may be */
    struct entry {
        struct cx_pattern pattern;
        int64_t spare, demand;
    } entries[MOST_ENTRIES];
};

/* Under the lock. */
static void fail(struct audit *audit, int rank, const char *failure)
{
    if (audit->failure && audit->failed_rank <= rank)
        return;
    cx_text_free(audit->failure);
    audit->failure = cx_text("%s", failure);
    audit->failed_rank = rank;
}

static void book(struct audit *audit, int rank, struct tally *tally, const char *failure)
{
    pthread_mutex_lock(&audit->lock);
    for (const struct entry *entry = tally->entries; entry < tally->entries + tally->count;
         entry++) {
        struct cx_account *account = cx_account_of(audit->ledger, entry->pattern);
        if (!account) {
            failure = "out of memory";
            break;
        }
        account->demand += entry->demand;
        add_spare(account, entry->spare);
    }
    if (failure)
        fail(audit, rank, failure);
    pthread_mutex_unlock(&audit->lock);
    tally->count = 0;
}

static inline struct entry *entry_for(struct tally *tally, struct cx_pattern pattern)
{
    uint32_t hash = (uint32_t)pattern.source * 0x85ebca6bU +
                    (uint32_t)pattern.receiver * 0xc2b2ae35U + (uint32_t)pattern.tag * 0x9e3779b1U;
    uint16_t *recent = &tally->recent[hash >> (32 - RECENT_BITS)];

    if (*recent >= tally->count ||
        memcmp(&tally->entries[*recent].pattern, &pattern, sizeof pattern) != 0) {
        *recent = tally->count++;
        tally->entries[*recent] = (struct entry){pattern, 0, 0};
    }
    return &tally->entries[*recent];
}

static void count_cues(struct audit *audit, int rank, const struct cx_sheet *sheet,
                       struct tally *tally)
{
    CX_EACH (cue, sheet->cues) {
        struct cx_pattern pattern = cx_pattern_of(rank, cue);
        if (cue->kind > CX_RECV || !audit->ranks[pattern.receiver].has_choices)
            continue;
        struct entry *entry = entry_for(tally, pattern);
        if (cue->doubt.note)
            entry->demand++;
        else
            entry->spare += cue->kind == CX_SEND ? 1 : -1;
        if (tally->count == MOST_ENTRIES)
            book(audit, rank, tally, nullptr);
    }
}

static void count_rank(int rank, int, void *user)
{
    struct audit *audit = user;
    struct cx_cue_reader reader = {.rank = rank};
    struct cx_sheet sheet = {};
    struct tally tally;

    memset(&tally, 0, offsetof(struct tally, entries));
    while (!sheet.is_last) {
        cx_read_sheet(audit->source, &reader, &sheet, SHEET_LENGTH);
        count_cues(audit, rank, &sheet, &tally);
    }
    book(audit, rank, &tally, sheet.failure);
    cx_sheet_free(&sheet);
}

char *cx_draw_up_ledger(struct cx_ledger *ledger, const struct cx_cue_source *source,
                        struct cx_job *job)
{
    struct audit audit = {ledger, source, job->foresight->by_rank,
                          .lock = PTHREAD_MUTEX_INITIALIZER};

    if (!cx_index_grow(&ledger->accounts))
        return cx_text("out of memory");
    cortex_in_parallel(job->threads, job->size, count_rank, &audit);
    return audit.failure;
}
