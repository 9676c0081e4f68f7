/* ID.index lists the nodes that have a row, and ID.data holds the rows, plain or as one zlib stream
 * each. A number in the index gives the byte order of both. */
#include "readers/cube/rows.h"

#include "readers/cube/archive.h"
#include "readers/cube/clusters.h"
#include "support/text.h"

#include <inttypes.h>
#include <libdeflate.h>

#define INDEX_MARK "CUBEX.INDEX"
#define PLAIN_MARK "CUBEX.DATA"
#define PACKED_MARK "ZCUBEX.DATA"

enum { ORDER_AT = 11, FORMAT_AT = 17, COUNT_AT = 18, POSITIONS_AT = 22, SPARSE = 1, DENSE = 3 };
enum { PLAIN_ROWS_AT = 10, TABLE_COUNT_AT = 11, TABLE_AT = 19, TABLE_ENTRY = 24 };
enum { READ_AHEAD = 1 << 15 };

struct cube_rows {
    struct cube *cube;
    const struct cube_metric *metric;
    char name[32]; /* of the member being read */
    struct cube_extent member;
    bool swapped;

    size_t count, size;          /* of rows; of one in the file */
    int *row_of;                 /* by stored node, counted from 1 */
    struct cube_extent *streams; /* by row, if they are compressed */

    /* Copies share what is above. */
    bool is_copy, failed;
    struct buffers {
        CX_VECTOR(uint8_t) bytes; /* the latest that were read */
        size_t first, loaded;     /* the plain rows among them */
        struct libdeflate_decompressor *inflater;
        uint8_t *inflated;
        cortex_word *decoded, *expanded;
    } own;
};

static bool refuse(struct cube_rows *rows, char *cause)
{
    rows->failed = true;
    if (!rows->is_copy)
        return cx_cube_refuse(rows->cube,
                              cx_placed(cause, "%s (metric %s)", rows->name, rows->metric->name));
    cx_text_free(cause);
    return false;
}

#define fail(rows, ...) refuse(rows, cx_text(__VA_ARGS__))

static bool select_member(struct cube_rows *rows, const char *suffix)
{
    const struct cube_extent *member = nullptr;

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
        cause = CX_RESERVE(rows->own.bytes, size + 1)
                    ? cx_input_read(&rows->cube->input, rows->member.start + offset,
                                    rows->own.bytes.items, size)
                    : "out of memory";
    if (cause)
        fail(rows, "byte %" PRId64 ": %s", offset, cause);
    return cause ? nullptr : rows->own.bytes.items;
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

        if (position >= nodes || rows->row_of[cube_node_at(rows->cube, rows->metric, position)])
            return fail(rows, "position %zu is listed twice, or is beyond the %zu nodes", position,
                        nodes);
        rows->row_of[cube_node_at(rows->cube, rows->metric, position)] = (int)row + 1;
    }
    return true;
}

static bool read_stream_table(struct cube_rows *rows)
{
    const uint8_t *entry;
    size_t count = 0;

    rows->streams = calloc(rows->count, sizeof *rows->streams);
    if (!rows->streams)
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

static bool make_buffers(struct cube_rows *rows)
{
    struct buffers *own = &rows->own;
    size_t words = cube_row_words(rows->cube, rows->metric);

    if (!(own->decoded = calloc(2 * words, sizeof(cortex_word))))
        return false;
    own->expanded = own->decoded + words;
    return !rows->streams || ((own->inflated = malloc(rows->size)) &&
                              (own->inflater = libdeflate_alloc_decompressor()));
}

static bool open_members(struct cube_rows *rows)
{
    if (!select_member(rows, "index"))
        return !select_member(rows, "data") || fail(rows, "its index is missing");
    if (!read_index(rows))
        return false;
    if (!rows->count)
        return true;
    if (!select_member(rows, "data"))
        return fail(rows, "it is missing, although its index lists rows");
    return read_data_header(rows) && make_buffers(rows);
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
    return nullptr;
}

struct cube_rows *cx_cube_copy_rows(const struct cube_rows *rows)
{
    struct cube_rows *copy = calloc(1, sizeof *copy);

    if (!copy)
        return nullptr;
    memcpy(copy, rows, offsetof(struct cube_rows, is_copy));
    copy->is_copy = true;
    if (make_buffers(copy))
        return copy;
    cx_cube_close_rows(copy);
    return nullptr;
}

void cx_cube_close_rows(struct cube_rows *rows)
{
    if (!rows)
        return;
    if (!rows->is_copy) {
        free(rows->row_of);
        free(rows->streams);
    }
    libdeflate_free_decompressor(rows->own.inflater);
    free(rows->own.bytes.items);
    free(rows->own.inflated);
    free(rows->own.decoded);
    free(rows);
}

bool cx_cube_rows_failed(const struct cube_rows *rows)
{
    return rows->failed;
}

enum cube_storage cx_cube_storage(const struct cube_rows *rows)
{
    return rows->count == 0 ? CUBE_NO_ROWS : rows->streams ? CUBE_COMPRESSED : CUBE_PLAIN;
}

bool cx_cube_has_row(const struct cube_rows *rows, int stored_node)
{
    return rows->row_of[stored_node] != 0;
}

static const uint8_t *plain_row(struct cube_rows *rows, size_t row)
{
    struct buffers *own = &rows->own;

    if (row - own->first >= own->loaded) {
        size_t together = READ_AHEAD / rows->size + 1;

        own->first = row - row % together;
        own->loaded = rows->count - own->first < together ? rows->count - own->first : together;
        if (!read_part(rows, (int64_t)(PLAIN_ROWS_AT + own->first * rows->size),
                       own->loaded * rows->size)) {
            own->loaded = 0;
            return nullptr;
        }
    }
    return own->bytes.items + (row - own->first) * rows->size;
}

static const uint8_t *inflated_row(struct cube_rows *rows, size_t row)
{
    size_t length = (size_t)rows->streams[row].size;
    const uint8_t *stream = length ? read_part(rows, rows->streams[row].start, length) : nullptr;

    if (!stream)
        return nullptr;
    enum libdeflate_result result = libdeflate_zlib_decompress(
        rows->own.inflater, stream, length, rows->own.inflated, rows->size, nullptr);
    if (result == LIBDEFLATE_SUCCESS)
        return rows->own.inflated;
    fail(rows, "compressed row %zu is damaged%s", row,
         result == LIBDEFLATE_BAD_DATA ? "" : ": it has the wrong length");
    return nullptr;
}

static const cortex_word *decode(struct cube_rows *rows, const uint8_t *bytes)
{
    const struct cube_type *type = &rows->metric->type;
    bool is_words = type->encoding == CUBE_REALS ||
                    (type->size == 8 && type->arithmetic == &cortex_integer_sum);

    if (!bytes || (is_words && !rows->swapped))
        return (const cortex_word *)bytes;
    cx_cube_decode(type, bytes, rows->swapped, rows->cube->locations.count, rows->own.decoded);
    return rows->own.decoded;
}

static const cortex_word *stored_row(struct cube_rows *rows, int node)
{
    size_t row = (size_t)rows->row_of[node];

    if (!row--)
        return nullptr;
    return decode(rows, rows->streams ? inflated_row(rows, row) : plain_row(rows, row));
}

const cortex_word *cx_cube_row(struct cube_rows *rows, int node)
{
    const struct cube *cube = rows->cube;
    const cortex_arithmetic *arithmetic = rows->metric->type.arithmetic;
    const cortex_word *sum = nullptr;

    if (!cube->clusters)
        return stored_row(rows, node);
    for (const struct cube_part *part = cx_cube_parts(cube, node); part; part = part->next) {
        const cortex_word *row = stored_row(rows, part->stored_node);

        if (!row)
            continue;
        if (!sum)
            cx_cube_clear(arithmetic, rows->own.expanded, cube->locations.count);
        cx_cube_add_part(cube, part, arithmetic, row, rows->own.expanded);
        sum = rows->own.expanded;
    }
    return rows->failed ? nullptr : sum;
}

bool cx_cube_reads(const struct cube *cube, const struct cx_profile *profile, int metric)
{
    const struct cube_metric *read = &cube->metrics.items[metric];

    return cx_wants(profile, metric) && read->origin == CUBE_STORED && !*read->unavailable &&
           !cube_is_void(read);
}
