/* matrix: what each rank, or node, sends to each other one, as CSV. Silent pairs have no row. */
#include "tools/common/command.h"
#include "tools/writers/tally.h"

/* An unknown peer sorts last. */
enum { UNKNOWN_PLACE = INT32_MAX };

struct cell {
    uint32_t source, destination;
    struct amount amount;
    uint64_t unknown_sizes;
};

struct cells {
    struct cell *items;
    size_t count, room;
};

struct matrix {
    struct cells row; /* of the current rank */
    uint32_t *slots;  /* by destination plus 1, or 0 if unknown: its cell there, from 1 */
    size_t slot_room;

    struct cells kept; /* of nodes, which may have more ranks to come */
    size_t kept_when_merged;
};

static struct cell *new_cell(struct cells *cells)
{
    cells->items = reach(cells->items, &cells->room, cells->count, sizeof *cells->items);
    return &cells->items[cells->count++];
}

static uint32_t place_of(const struct replay *replay, int rank)
{
    return rank < 0 ? UNKNOWN_PLACE : replay->per_node ? node_of(replay, rank) : (uint32_t)rank;
}

static uint32_t *slot_of(struct matrix *matrix, uint32_t destination)
{
    size_t index = destination == UNKNOWN_PLACE ? 0 : destination + 1;

    if (index >= matrix->slot_room)
        matrix->slots = reach(matrix->slots, &matrix->slot_room, index, sizeof *matrix->slots);
    return &matrix->slots[index];
}

static void count(struct replay *replay, const struct message *message)
{
    struct matrix *matrix = replay->state;

    if (message->direction != SEND)
        return;
    uint32_t destination = place_of(replay, message->peer), *slot = slot_of(matrix, destination);
    if (*slot == 0) {
        *new_cell(&matrix->row) = (struct cell){place_of(replay, replay->rank), destination, {}, 0};
        *slot = (uint32_t)matrix->row.count;
    }
    struct cell *cell = &matrix->row.items[*slot - 1];
    add(&cell->amount, amount_of(message));
    cell->unknown_sizes += message->bytes == CORTEX_UNKNOWN;
}

static int by_pair(const void *first, const void *second)
{
    const struct cell *a = first, *b = second;

    return a->source != b->source ? (int)a->source - (int)b->source
                                  : (int)a->destination - (int)b->destination;
}

/* Sorts them, and adds up those of one pair. */
static void merge(struct cells *cells)
{
    struct cell *last = cells->items;

    if (cells->count == 0)
        return;
    qsort(cells->items, cells->count, sizeof *last, by_pair);
    for (const struct cell *cell = last + 1; cell < cells->items + cells->count; cell++) {
        if (by_pair(cell, last) != 0) {
            *++last = *cell;
        } else {
            add(&last->amount, cell->amount);
            last->unknown_sizes += cell->unknown_sizes;
        }
    }
    cells->count = (size_t)(last - cells->items) + 1;
}

static char *put_field(char *at, uint64_t value, bool known, char end)
{
    return put_char(known ? put_integer(at, (int64_t)value) : put_char(at, '?'), end);
}

static void write_cells(struct output *out, struct cells *cells)
{
    merge(cells);
    for (size_t i = 0; i < cells->count; i++) {
        const struct cell *cell = &cells->items[i];
        char *at = put_field(reserve(out), cell->source, true, ',');
        at = put_field(at, cell->destination, cell->destination != UNKNOWN_PLACE, ',');
        at = put_field(at, cell->amount.messages, true, ',');
        commit(out, put_field(at, cell->amount.bytes, cell->unknown_sizes == 0, '\n'));
    }
}

/* Merging whenever they have doubled keeps both time and memory in proportion. */
static void keep(struct matrix *matrix, cortex_parcel cells)
{
    while (cells.size > 0)
        read_bytes(&cells, new_cell(&matrix->kept), sizeof(struct cell));
    if (matrix->kept.count > 2 * matrix->kept_when_merged) {
        merge(&matrix->kept);
        matrix->kept_when_merged = matrix->kept.count;
    }
}

static void end_rank(struct replay *replay)
{
    struct matrix *matrix = replay->state;
    struct cells *row = &matrix->row;

    for (size_t i = 0; i < row->count; i++)
        *slot_of(matrix, row->items[i].destination) = 0;
    if (replay->per_node)
        keep(matrix, (cortex_parcel){row->items, row->count * sizeof *row->items});
    else
        write_cells(replay->out, row);
    row->count = 0;
}

static void begin(struct replay *replay)
{
    write_text(replay->out, "source,destination,messages,bytes\n");
}

static void hand_over(struct replay *replay)
{
    const struct cells *kept = &((struct matrix *)replay->state)->kept;
    write_bytes(replay->out, kept->items, kept->count * sizeof *kept->items);
}

static void take_over(struct replay *replay, cortex_parcel findings)
{
    keep(replay->state, findings);
}

static void end(struct replay *replay)
{
    write_cells(replay->out, &((struct matrix *)replay->state)->kept);
}

static void stop(struct replay *replay)
{
    struct matrix *matrix = replay->state;

    free(matrix->row.items);
    free(matrix->slots);
    free(matrix->kept.items);
}

const struct writer matrix_writer = {.name = "matrix",
                                     .only_counts = true,
                                     .state_size = sizeof(struct matrix),
                                     .begin = begin,
                                     .message = count,
                                     .end_rank = end_rank,
                                     .hand_over = hand_over,
                                     .take_over = take_over,
                                     .end = end,
                                     .stop = stop};
