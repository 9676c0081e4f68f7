#include "support/tickets.h"

static void drop_empty_words(struct cx_tickets *tickets)
{
    size_t kept = 0;

    CX_EACH (word, tickets->older)
        if (word->bits)
            tickets->older.items[kept++] = *word;
    tickets->older.count = kept;
}

bool cx_tickets_move_on(struct cx_tickets *tickets, uint64_t key)
{
    if (tickets->newest.bits) {
        if (tickets->older.count == tickets->older.room) {
            drop_empty_words(tickets);
            if (!CX_RESERVE(tickets->older, 2 * tickets->older.count + 1))
                return false;
        }
        tickets->older.items[tickets->older.count++] = tickets->newest;
    }
    tickets->newest = (struct cx_ticket_word){key, 0};
    return true;
}

struct cx_ticket_word *cx_tickets_search(struct cx_tickets *tickets, uint64_t key)
{
    struct cx_ticket_word *words = tickets->older.items;
    size_t low = 0, high = tickets->older.count;

    if (high == 0 || words[high - 1].key < key)
        return &tickets->newest;
    if (words[high - 1].key == key)
        return &words[high - 1];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (words[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return &words[low];
}

int cx_tickets_count(struct cx_tickets *tickets, uint64_t first, uint64_t end)
{
    int count = 0;

    while (first < end) {
        uint64_t key = first / CX_TICKETS_PER_WORD, next = (key + 1) * CX_TICKETS_PER_WORD;
        const struct cx_ticket_word *word = cx_tickets_search(tickets, key);
        uint64_t wanted =
            UINT64_MAX << first % CX_TICKETS_PER_WORD & UINT64_MAX >> (next > end ? next - end : 0);
        count += word->key == key ? __builtin_popcountll(word->bits & wanted) : 0;
        first = next;
    }
    return count;
}
