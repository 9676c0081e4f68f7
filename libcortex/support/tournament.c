#include "support/tournament.h"

#include <stdlib.h>
#include <sys/param.h>

bool cx_tournament_start(struct cx_tournament *tournament, int places)
{
    size_t leaves = 1;

    while (leaves < (size_t)places)
        leaves *= 2;
    *tournament =
        (struct cx_tournament){reallocarray(nullptr, 2 * leaves, sizeof(int64_t)), leaves};
    for (size_t i = 0; tournament->scores && i < 2 * leaves; i++)
        tournament->scores[i] = CX_NO_SCORE;
    return tournament->scores != nullptr;
}

void cx_set_score(struct cx_tournament *tournament, int place, int64_t score)
{
    int64_t *scores = tournament->scores;

    for (size_t at = tournament->first_leaf + (size_t)place; at > 0 && scores[at] != score;
         at /= 2) {
        scores[at] = score;
        score = MIN(score, scores[at ^ 1]);
    }
}

int cx_winner(const struct cx_tournament *tournament)
{
    const int64_t *scores = tournament->scores;
    size_t at = 1;

    while (at < tournament->first_leaf)
        at = 2 * at + (scores[2 * at] != scores[at]);
    return scores[at] == CX_NO_SCORE ? -1 : (int)(at - tournament->first_leaf);
}
