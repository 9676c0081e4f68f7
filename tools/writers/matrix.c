/* matrix: what each rank, or node, sends to each other one, as CSV. Silent pairs have no row. */
#include "tools/common/command.h"
#include "tools/writers/writer.h"

#include <uthash.h>

struct cell {
    uint64_t pair; /* the source in the high half, and the destination in the low one */
    int64_t messages, bytes;
    bool has_unknown_size;
    UT_hash_handle hh;
};

static struct cell *cells;

/* An unknown peer sorts last. */
static uint32_t place_of(const struct replay *replay, int rank)
{
    return rank < 0 ? UINT32_MAX : replay->per_node ? node_of(replay, rank) : (uint32_t)rank;
}

static void count(struct replay *replay, const struct message *message)
{
    struct cell *cell;

    if (message->direction != SEND)
        return;
    uint64_t pair =
        (uint64_t)place_of(replay, replay->rank) << 32 | place_of(replay, message->peer);
    HASH_FIND(hh, cells, &pair, sizeof pair, cell);
    if (!cell) {
        cell = allocate(1, sizeof *cell);
        cell->pair = pair;
        HASH_ADD(hh, cells, pair, sizeof pair, cell);
    }
    cell->messages++;
    cell->bytes += message->bytes;
    cell->has_unknown_size |= message->bytes == CORTEX_UNKNOWN;
}

static int by_pair(const struct cell *a, const struct cell *b)
{
    return (a->pair > b->pair) - (a->pair < b->pair);
}

static char *put_field(char *at, int64_t value, bool known, char end)
{
    return put_char(known ? put_integer(at, value) : put_char(at, '?'), end);
}

static void write_cells(struct replay *replay)
{
    HASH_SORT(cells, by_pair);
    struct cell *cell = cells;
    HASH_CLEAR(hh, cells);
    for (struct cell *next; cell; cell = next) {
        uint32_t destination = (uint32_t)cell->pair;
        char *at = put_field(reserve(replay->out), (int64_t)(cell->pair >> 32), true, ',');
        at = put_field(at, destination, destination != UINT32_MAX, ',');
        at = put_field(at, cell->messages, true, ',');
        commit(replay->out, put_field(at, cell->bytes, !cell->has_unknown_size, '\n'));
        next = cell->hh.next;
        free(cell);
    }
}

static void begin(struct replay *replay)
{
    write_text(replay->out, "source,destination,messages,bytes\n");
}

/* A rank's row is complete at its end, but a node may have more ranks to come. */
static void end_rank(struct replay *replay)
{
    if (!replay->per_node)
        write_cells(replay);
}

const struct writer matrix_writer = {
    .name = "matrix", .begin = begin, .message = count, .end_rank = end_rank, .end = write_cells};
