/* Threads parse a large file ahead, in pieces of equal size. Each takes the whole records after its
 * first newline. That may be inside a value, so a piece is a guess: it holds only if the records
 * before it end where it starts. */
#ifndef CX_CALIPER_PIECES_H
#define CX_CALIPER_PIECES_H

#include "readers/caliper/batch.h"
#include "stream/input.h"

struct cx_cali_piece {
    int64_t start;
    bool assumes_padded;
    struct cx_cali_batch batch;
    char *text;
};

/* For what `input` has not buffered yet. It must stay where it is. NULL if threads are of no use,
 * or memory runs out. */
struct cx_cali_pieces *cx_cali_start_pieces(const struct cx_input *input, bool padded, int threads);

/* The first piece with records that starts at `offset` or later, or NULL. It ends the life of those
 * before it. */
const struct cx_cali_piece *cx_cali_piece_from(struct cx_cali_pieces *pieces, int64_t offset);

/* Accepts NULL. */
void cx_cali_end_pieces(struct cx_cali_pieces *pieces);

#endif
