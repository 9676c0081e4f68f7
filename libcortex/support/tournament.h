/* Which of many places has the lowest score, while scores change. The first place wins a tie. */
#ifndef CX_SUPPORT_TOURNAMENT_H
#define CX_SUPPORT_TOURNAMENT_H

#include <stddef.h>
#include <stdint.h>

#define CX_NO_SCORE INT64_MAX

/* Its owner frees `scores`. */
struct cx_tournament {
    int64_t *scores; /* a binary tree from 1 on, where each has the lower of its two children's */
    size_t first_leaf;
};

/* No place has a score at first. False when memory runs out. */
bool cx_tournament_start(struct cx_tournament *tournament, int places);

void cx_set_score(struct cx_tournament *tournament, int place, int64_t score);

static inline int64_t cx_best_score(const struct cx_tournament *tournament)
{
    return tournament->scores[1];
}

/* -1 if no place has a score. */
int cx_winner(const struct cx_tournament *tournament);

#endif
