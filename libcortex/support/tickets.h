/* A set of numbers that are added in ascending order, and mostly leave soon. Its memory follows how
 * many it holds, however far apart they are. */
#ifndef CX_SUPPORT_TICKETS_H
#define CX_SUPPORT_TICKETS_H

#include "support/vector.h"

enum { CX_TICKETS_PER_WORD = 64 };

struct cx_ticket_word {
    uint64_t key; /* its numbers, divided by CX_TICKETS_PER_WORD */
    uint64_t bits;
};

/* A zeroed one is empty, and its owner frees `older.items`. */
struct cx_tickets {
    struct cx_ticket_word newest;
    CX_VECTOR(struct cx_ticket_word) older; /* ascending */
};

bool cx_tickets_move_on(struct cx_tickets *tickets, uint64_t key);

/* The first word with at least that key. */
struct cx_ticket_word *cx_tickets_search(struct cx_tickets *tickets, uint64_t key);

/* False when memory runs out. */
static inline bool cx_tickets_add(struct cx_tickets *tickets, uint64_t number)
{
    uint64_t key = number / CX_TICKETS_PER_WORD;

    if (key != tickets->newest.key && !cx_tickets_move_on(tickets, key))
        return false;
    tickets->newest.bits |= UINT64_C(1) << number % CX_TICKETS_PER_WORD;
    return true;
}

/* It has to be there. */
static inline void cx_tickets_remove(struct cx_tickets *tickets, uint64_t number)
{
    uint64_t key = number / CX_TICKETS_PER_WORD;
    struct cx_ticket_word *word =
        key == tickets->newest.key ? &tickets->newest : cx_tickets_search(tickets, key);

    word->bits &= ~(UINT64_C(1) << number % CX_TICKETS_PER_WORD);
}

/* How many it holds from `first` up to before `end`. */
int cx_tickets_count(struct cx_tickets *tickets, uint64_t first, uint64_t end);

#endif
