/* ID.index lists the nodes that have a row, and ID.data holds the rows, plain or as one zlib stream
 * each. A number in the index gives the byte order of both. */
#include "readers/cube/rows.h"

#include "readers/cube/archive.h"
#include "readers/cube/clusters.h"
#include "support/text.h"

#include <inttypes.h>
#include <sys/param.h>
#include <zlib.h>

#define INDEX_MARK "CUBEX.INDEX"
#define PLAIN_MARK "CUBEX.DATA"
#define PACKED_MARK "ZCUBEX.DATA"

enum { ORDER_AT = 11, FORMAT_AT = 17, COUNT_AT = 18, POSITIONS_AT = 22, SPARSE = 1, DENSE = 3 };
enum { PLAIN_ROWS_AT = 10, TABLE_COUNT_AT = 11, TABLE_AT = 19, TABLE_ENTRY = 24 };
enum { READ_AHEAD = 1 << 15, BATCH_BYTES = 1 << 17, MOST_BYTES_AHEAD = 256 << 20 };

struct cube_rows {
    struct cube *cube;
    const struct cube_metric *metric;
    char name[32]; /* of the member being read */
    struct cube_extent member;
    bool swapped;

    size_t count, size; /* of rows; of one in the file */
    int *row_of;        /* by stored node, counted from 1 */

    CX_VECTOR(uint8_t) bytes; /* the latest that were read */
    size_t first, loaded;     /* the plain rows among them */

    struct cube_extent *streams; /* by row, if they are compressed */
    z_stream inflater;
    uint8_t *inflated;

    cortex_word *decoded, *expanded;
};

static bool CORTEX_PRINTF(2, 3) fail(struct cube_rows *rows, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *cause = cx_vtext(format, arguments);
    va_end(arguments);
    cx_cube_fail(rows->cube, "%s (metric %s): %s", rows->name, rows->metric->name, cause);
    cx_text_free(cause);
    return false;
}

static bool select_member(struct cube_rows *rows, const char *suffix)
{
    const struct cube_extent *member = NULL;

    for (int ghost = rows->metric->ghost; ghost >= 0 && !member; ghost--) {
        snprintf(rows->name, sizeof rows->name, "%s%d.%s", ghost ? "ghost_" : "", rows->metric->id,
                 suffix);
        member = cx_cube_find_member(rows->cube, rows->name);
    }
    if (member)
        rows->member = *member;
    return member;
}

/* Part of the member, until the next part is read. NULL on failure. */
static const uint8_t *read_part(struct cube_rows *rows, int64_t offset, size_t size)
{
    const char *cause = "it is cut short";

    if (offset <= rows->member.size && size <= (uint64_t)(rows->member.size - offset))
        cause = CX_RESERVE(rows->bytes, size + 1)
                    ? cx_input_read(&rows->cube->input, rows->member.start + offset,
                                    rows->bytes.items, size)
                    : "out of memory";
    if (cause)
        fail(rows, "byte %" PRId64 ": %s", offset, cause);
    return cause ? NULL : rows->bytes.items;
}

static bool read_count(struct cube_rows *rows, int64_t offset, size_t size, size_t *count)
{
    const uint8_t *bytes = read_part(rows, offset, size);
    uint64_t number = bytes ? cx_cube_number(bytes, size, rows->swapped) : 0;

    if (number > (uint64_t)rows->cube->stored_nodes)
        return fail(rows, "it has %" PRIu64 " rows for %d nodes", number, rows->cube->stored_nodes);
    *count = (size_t)number;
    return bytes;
}

static int node_at(const struct cube_rows *rows, size_t position)
{
    return rows->metric->stored == CORTEX_INCLUSIVE ? rows->cube->inclusive_order[position]
                                                    : (int)position;
}

static bool read_index(struct cube_rows *rows)
{
    const uint8_t *bytes = read_part(rows, 0, COUNT_AT);
    size_t nodes = (size_t)rows->cube->stored_nodes;

    if (!bytes)
        return false;
    rows->swapped = cx_cube_number(bytes + ORDER_AT, 4, false) != 1;
    if (memcmp(bytes, INDEX_MARK, ORDER_AT) != 0 ||
        cx_cube_number(bytes + ORDER_AT, 4, rows->swapped) != 1)
        return fail(rows, "it does not start as an index does");

    int format = bytes[FORMAT_AT];
    if (format == DENSE)
        rows->count = nodes;
    else if (format != SPARSE)
        return fail(rows, "the index format %d is neither sparse nor dense", format);
    else if (rows->member.size == COUNT_AT) /* CubeLib leaves out a count of 0 */
        return true;
    else if (!read_count(rows, COUNT_AT, 4, &rows->count) ||
             !(bytes = read_part(rows, POSITIONS_AT, 4 * rows->count)))
        return false;

    for (size_t row = 0; row < rows->count; row++) {
        size_t position = format == DENSE ? row : cx_cube_number(bytes + 4 * row, 4, rows->swapped);

        if (position >= nodes || rows->row_of[node_at(rows, position)])
            return fail(rows, "position %zu is listed twice, or is beyond the %zu nodes", position,
                        nodes);
        rows->row_of[node_at(rows, position)] = (int)row + 1;
    }
    return true;
}

static bool read_stream_table(struct cube_rows *rows)
{
    const uint8_t *entry;
    size_t count = 0;

    rows->streams = calloc(rows->count, sizeof *rows->streams);
    rows->inflated = malloc(rows->size);
    if (!rows->streams || !rows->inflated || inflateInit(&rows->inflater) != Z_OK)
        return cx_cube_out_of_memory(rows->cube);
    if (!read_count(rows, TABLE_COUNT_AT, 8, &count) ||
        !(entry = read_part(rows, TABLE_AT, count * TABLE_ENTRY)))
        return false;
    for (size_t i = 0; i < count; i++, entry += TABLE_ENTRY) {
        uint64_t plain = cx_cube_number(entry, 8, rows->swapped);
        uint64_t start = cx_cube_number(entry + 8, 8, rows->swapped);
        uint64_t size = cx_cube_number(entry + 16, 8, rows->swapped);

        if (size == 0)
            continue;
        if (plain % rows->size || plain / rows->size >= rows->count ||
            start > (uint64_t)rows->member.size || size > 2 * rows->size + READ_AHEAD)
            return fail(rows, "entry %zu in the table of compressed rows is damaged", i);
        rows->streams[plain / rows->size] =
            (struct cube_extent){(int64_t)(TABLE_AT + count * TABLE_ENTRY + start), (int64_t)size};
    }
    return true;
}

static bool read_data_header(struct cube_rows *rows)
{
    const uint8_t *mark = read_part(rows, 0, TABLE_COUNT_AT);
    uint64_t needed = PLAIN_ROWS_AT + (uint64_t)rows->count * rows->size;

    if (!mark)
        return false;
    if (memcmp(mark, PACKED_MARK, TABLE_COUNT_AT) == 0)
        return read_stream_table(rows);
    if (memcmp(mark, PLAIN_MARK, PLAIN_ROWS_AT) != 0)
        return fail(rows, "it does not start as data does");
    return (uint64_t)rows->member.size >= needed ||
           fail(rows, "it has %" PRId64 " bytes, and its %zu rows need %" PRIu64, rows->member.size,
                rows->count, needed);
}

static bool open_members(struct cube_rows *rows)
{
    size_t words = cube_row_words(rows->cube, rows->metric);

    if (!select_member(rows, "index"))
        return !select_member(rows, "data") || fail(rows, "its index is missing");
    if (!read_index(rows))
        return false;
    if (!rows->count)
        return true;
    if (!select_member(rows, "data"))
        return fail(rows, "it is missing, although its index lists rows");
    if (!read_data_header(rows))
        return false;
    rows->decoded = calloc(2 * words, sizeof(cortex_word));
    if (!rows->decoded)
        return cx_cube_out_of_memory(rows->cube);
    rows->expanded = rows->decoded + words;
    return true;
}

struct cube_rows *cx_cube_open_rows(struct cube *cube, const struct cube_metric *metric)
{
    struct cube_rows *rows = calloc(1, sizeof *rows);

    if (rows && (rows->row_of = calloc((size_t)cube->stored_nodes + 1, sizeof(int)))) {
        rows->cube = cube;
        rows->metric = metric;
        rows->size = cube->locations.count * metric->type.size;
        if (open_members(rows))
            return rows;
    }
    cx_cube_out_of_memory(cube);
    cx_cube_close_rows(rows);
    return NULL;
}

void cx_cube_close_rows(struct cube_rows *rows)
{
    if (!rows)
        return;
    inflateEnd(&rows->inflater);
    free(rows->row_of);
    free(rows->bytes.items);
    free(rows->streams);
    free(rows->inflated);
    free(rows->decoded);
    free(rows);
}

static const uint8_t *plain_row(struct cube_rows *rows, size_t row)
{
    if (row - rows->first >= rows->loaded) {
        size_t together = READ_AHEAD / rows->size + 1;

        rows->first = row - row % together;
        rows->loaded = rows->count - rows->first < together ? rows->count - rows->first : together;
        if (!read_part(rows, (int64_t)(PLAIN_ROWS_AT + rows->first * rows->size),
                       rows->loaded * rows->size)) {
            rows->loaded = 0;
            return NULL;
        }
    }
    return rows->bytes.items + (row - rows->first) * rows->size;
}

/* Gives zlib's status, which is Z_OK only for a whole row. */
static int inflate_row(z_stream *inflater, const uint8_t *stream, int64_t length, uint8_t *row,
                       size_t size)
{
    inflateReset(inflater);
    inflater->next_in = (uint8_t *)stream;
    inflater->avail_in = (uInt)length;
    inflater->next_out = row;
    inflater->avail_out = (uInt)size;

    int status = inflate(inflater, Z_FINISH);
    return status == Z_STREAM_END && inflater->avail_out == 0 ? Z_OK
           : status == Z_MEM_ERROR                            ? Z_MEM_ERROR
                                                              : Z_DATA_ERROR;
}

static const uint8_t *inflated_row(struct cube_rows *rows, size_t row)
{
    struct cube_extent stream = rows->streams[row];
    z_stream *inflater = &rows->inflater;

    if (!stream.size || !read_part(rows, stream.start, (size_t)stream.size))
        return NULL;
    int status = inflate_row(inflater, rows->bytes.items, stream.size, rows->inflated, rows->size);
    if (status == Z_OK)
        return rows->inflated;
    if (status == Z_MEM_ERROR)
        cx_cube_out_of_memory(rows->cube);
    fail(rows, "compressed row %zu is damaged: %s", row,
         inflater->msg ? inflater->msg : "it has the wrong length");
    return NULL;
}

static const cortex_word *decode(struct cube_rows *rows, const uint8_t *bytes)
{
    const struct cube_type *type = &rows->metric->type;
    bool is_words = type->encoding == CUBE_REALS ||
                    (type->size == 8 && type->arithmetic == &cortex_integer_sum);

    if (!bytes || (is_words && !rows->swapped))
        return (const cortex_word *)(const void *)bytes;
    cx_cube_decode(type, bytes, rows->swapped, rows->cube->locations.count, rows->decoded);
    return rows->decoded;
}

static const cortex_word *stored_row(struct cube_rows *rows, int node)
{
    size_t row = (size_t)rows->row_of[node];

    if (!row--)
        return NULL;
    return decode(rows, rows->streams ? inflated_row(rows, row) : plain_row(rows, row));
}

const cortex_word *cx_cube_row(struct cube_rows *rows, int node)
{
    const struct cube *cube = rows->cube;
    const cortex_arithmetic *arithmetic = rows->metric->type.arithmetic;
    const cortex_word *sum = NULL;

    if (!cube->clusters)
        return stored_row(rows, node);
    for (const struct cube_part *part = cx_cube_parts(cube, node); part; part = part->next) {
        const cortex_word *row = stored_row(rows, part->stored_node);

        if (!row)
            continue;
        if (!sum)
            cx_cube_clear(arithmetic, rows->expanded, cube->locations.count);
        cx_cube_add_part(cube, part, arithmetic, row, rows->expanded);
        sum = rows->expanded;
    }
    return cube->error ? NULL : sum;
}

bool cx_cube_reads(const struct cube *cube, const struct cx_profile *profile, int metric)
{
    const struct cube_metric *read = &cube->metrics.items[metric];

    return cx_wants(profile, metric) && read->origin == CUBE_STORED && !*read->unavailable &&
           !cube_is_void(read);
}

/* ---- Threads inflate rows ahead. One that they cannot is read again, to say why. ---- */

struct batch {
    z_stream inflater;
    CX_VECTOR(uint8_t) stream;
    CX_VECTOR(uint8_t) bytes;
    CX_VECTOR(bool) whole;
};

static size_t batch_length(const struct cube_rows *rows)
{
    return BATCH_BYTES / rows->size + 1;
}

static bool inflate_into(struct batch *batch, const struct cube_rows *rows, size_t row,
                         uint8_t *bytes)
{
    struct cube_extent stream = rows->streams[row];

    return stream.size > 0 && stream.size <= rows->member.size - stream.start &&
           CX_RESERVE(batch->stream, (size_t)stream.size) &&
           !cx_input_read(&rows->cube->input, rows->member.start + stream.start,
                          batch->stream.items, (size_t)stream.size) &&
           inflate_row(&batch->inflater, batch->stream.items, stream.size, bytes, rows->size) ==
               Z_OK;
}

static void inflate_batch(size_t index, void *slot, void *user)
{
    const struct cube_rows *rows = user;
    struct batch *batch = slot;
    size_t length = batch_length(rows), first = index * length;
    bool ready = (batch->inflater.state || inflateInit(&batch->inflater) == Z_OK) &&
                 CX_RESERVE(batch->bytes, length * rows->size) && CX_RESERVE(batch->whole, length);

    batch->whole.count = ready ? MIN(length, rows->cube->nodes.count - first) : 0;
    for (size_t i = 0; i < batch->whole.count; i++) {
        size_t row = (size_t)rows->row_of[node_at(rows, first + i)];
        batch->whole.items[i] =
            row && inflate_into(batch, rows, row - 1, batch->bytes.items + i * rows->size);
    }
}

static void clear_batch(void *slot)
{
    struct batch *batch = slot;

    inflateEnd(&batch->inflater);
    free(batch->stream.items);
    free(batch->bytes.items);
    free(batch->whole.items);
}

/* NULL if that is of no use. */
static struct cx_ahead *inflate_ahead(struct cube_rows *rows, struct cx_profile *profile)
{
    enum { SLOTS = 4 };

    if (!rows || !rows->streams || rows->cube->clusters || rows->size > MOST_BYTES_AHEAD / SLOTS)
        return NULL;
    return cx_prepare_ahead(
        profile, (int)(MOST_BYTES_AHEAD / SLOTS / rows->size),
        (struct cx_pieces){(rows->cube->nodes.count - 1) / batch_length(rows) + 1,
                           sizeof(struct batch), SLOTS, inflate_batch, clear_batch, rows});
}

void cx_cube_deliver_rows(struct cube *cube, struct cx_profile *profile, int metric)
{
    struct cube_rows *rows = cx_cube_open_rows(cube, &cube->metrics.items[metric]);
    struct cx_ahead *ahead = inflate_ahead(rows, profile);
    const struct batch *batch = NULL;

    for (size_t i = 0; rows && i < cube->nodes.count && !cube->error && cx_goes_on(profile); i++) {
        int node = cube->clusters ? (int)i : node_at(rows, i);
        size_t place = ahead ? i % batch_length(rows) : 0;

        if (ahead && place == 0)
            batch = cx_ahead_next(ahead);
        const cortex_word *row = batch && place < batch->whole.count && batch->whole.items[place]
                                     ? decode(rows, batch->bytes.items + place * rows->size)
                                     : cx_cube_row(rows, node);
        if (row)
            cx_cube_deliver_row(cube, profile, metric, node, row);
    }
    cx_ahead_end(ahead);
    cx_cube_close_rows(rows);
}
