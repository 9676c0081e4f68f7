#include "tools/profile/rows.h"

#include "tools/common/sequence.h"

#include <limits.h>
#include <sys/param.h>

enum { EFFORT_PER_TURN = 1024 };

struct turns {
    const struct sheet *sheet;
    struct rows rows;
    size_t length;
};

static bool write_turn(int turn, int, struct output *out, void *user)
{
    const struct turns *turns = user;
    struct sheet sheet = *turns->sheet;
    size_t first = (size_t)turn * turns->length,
           end = MIN(first + turns->length, turns->rows.count);

    sheet.out = out;
    for (size_t index = first; index < end; index++) {
        if (turns->rows.prefetch && (index - first) % ROWS_AHEAD == 0)
            turns->rows.prefetch(index, (int)MIN(end - index, ROWS_AHEAD), turns->rows.context);
        turns->rows.write(&sheet, index, turns->rows.context);
    }
    return true;
}

void write_rows(const struct sheet *sheet, int threads, struct rows rows)
{
    size_t length = MAX(EFFORT_PER_TURN / MAX(rows.effort, 1), rows.count / INT_MAX + 1);

    take_turns(sheet->out, threads, (int)((rows.count + length - 1) / length), write_turn,
               &(struct turns){sheet, rows, length});
}
