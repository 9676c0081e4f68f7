#include "readers/caliper/pieces.h"

#include "support/ahead.h"
#include "support/buffer.h"

#include <sys/param.h>

/* One thread has to understand the records, and more than a few would only wait for it. */
enum { PIECE = 128 << 10, FEWEST_PIECES = 4, SLOTS_PER_THREAD = 4, MOST_THREADS = 4 };

struct cx_cali_pieces {
    const struct cx_input *input;
    int64_t start;
    bool padded;
    struct cx_ahead *ahead;
    const struct cx_cali_piece *latest;
};

/* Where anything fails the piece just ends, and the reader finds out why. */
static void parse_piece(size_t index, void *slot, void *user)
{
    const struct cx_cali_pieces *pieces = user;
    struct cx_cali_piece *piece = slot;
    int64_t offset = pieces->start + (int64_t)index * PIECE;
    size_t size = (size_t)MIN(PIECE, pieces->input->size - offset);
    char *newline;

    piece->batch.lines.count = 0;
    if (!piece->text)
        piece->text = cx_new_buffer(PIECE + CX_INPUT_SLACK);
    if (!piece->text || cx_input_read(pieces->input, offset, piece->text, size) ||
        !(newline = memchr(piece->text, '\n', size)))
        return;
    memset(piece->text + size, 0, CX_INPUT_SLACK);
    piece->start = offset + (newline + 1 - piece->text);
    piece->assumes_padded = piece->batch.padded = pieces->padded;
    cx_cali_parse(&piece->batch, newline + 1, piece->text + size, SIZE_MAX);
}

static void clear_piece(void *slot)
{
    struct cx_cali_piece *piece = slot;

    cx_cali_batch_free(&piece->batch);
    free(piece->text);
}

struct cx_cali_pieces *cx_cali_start_pieces(const struct cx_input *input, bool padded, int threads)
{
    size_t count = (size_t)((input->size - input->next + PIECE - 1) / PIECE);
    struct cx_cali_pieces *pieces =
        threads > 1 && count >= FEWEST_PIECES ? malloc(sizeof *pieces) : nullptr;

    if (!pieces)
        return nullptr;
    *pieces = (struct cx_cali_pieces){input, input->next, .padded = padded};
    pieces->ahead =
        cx_ahead_start(MIN(threads, MOST_THREADS),
                       (struct cx_pieces){count, sizeof(struct cx_cali_piece), SLOTS_PER_THREAD,
                                          parse_piece, clear_piece, pieces});
    if (pieces->ahead)
        return pieces;
    free(pieces);
    return nullptr;
}

const struct cx_cali_piece *cx_cali_piece_from(struct cx_cali_pieces *pieces, int64_t offset)
{
    const struct cx_cali_piece *piece = pieces->latest;

    while (!piece || piece->batch.lines.count == 0 || piece->start < offset)
        if (!(piece = cx_ahead_next(pieces->ahead)))
            break;
    return pieces->latest = piece;
}

void cx_cali_end_pieces(struct cx_cali_pieces *pieces)
{
    if (pieces)
        cx_ahead_end(pieces->ahead);
    free(pieces);
}
