/* Where the records are, and how they are laid out. All versions call themselves 1, so the
 * precision and the orders of bytes and of fields have to be inferred. */
#include "readers/blprof/records.h"

#include <sys/stat.h>

static const enum cx_bl_family families[] = {[CX_BL_COUNTS] = CX_BL_BASE,
                                             [CX_BL_TIMES] = CX_BL_BASE,
                                             [CX_BL_REGION_EVENTS] = CX_BL_TRACE,
                                             [CX_BL_CALLS] = CX_BL_TRACE,
                                             [CX_BL_MESSAGES] = CX_BL_COMM};

static int64_t length_of(const struct cx_bl_block *block, enum cx_bl_kind kind, int real_size)
{
    return cx_bl_size_of(kind, real_size) *
           (kind == CX_BL_REGION_EVENTS ? block->region_events : block->records);
}

static int64_t end_of(const struct cx_bl_block *block, enum cx_bl_kind kind, int real_size)
{
    bool is_second = kind == CX_BL_TIMES || kind == CX_BL_CALLS;

    return block->offset + (is_second ? length_of(block, kind - 1, real_size) : 0) +
           length_of(block, kind, real_size);
}

struct cx_bl_cursor cx_bl_start(const struct cx_bl_folder *folder, int rank, enum cx_bl_kind kind)
{
    return (struct cx_bl_cursor){.input.descriptor = -1,
                                 .folder = folder,
                                 .rank = rank,
                                 .kind = kind,
                                 .size = (size_t)cx_bl_size_of(kind, folder->real_size)};
}

char *cx_bl_finish(struct cx_bl_cursor *cursor)
{
    cx_input_close(&cursor->input);
    return cursor->error;
}

static bool fail_at(struct cx_bl_cursor *cursor, int64_t offset, const char *cause)
{
    if (!cursor->error)
        cursor->error = cx_text("%s: rank %d, byte %lld: %s", cursor->path, cursor->rank,
                                (long long)offset, cause);
    cx_input_select(&cursor->input, 0, 0);
    return false;
}

bool cx_bl_refuse(struct cx_bl_cursor *cursor, char *cause)
{
    fail_at(cursor, cx_input_offset(&cursor->input) - (int64_t)cursor->size, cause);
    cx_text_free(cause);
    return false;
}

bool cx_bl_seek(struct cx_bl_cursor *cursor, size_t block, int64_t record)
{
    const struct cx_bl_folder *folder = cursor->folder;
    const struct cx_bl_block *place =
        &folder->ranks[cursor->rank].blocks[families[cursor->kind]].items[block];
    int64_t end = end_of(place, cursor->kind, folder->real_size),
            start = end - length_of(place, cursor->kind, folder->real_size) +
                    record * (int64_t)cursor->size;

    if (cursor->path != place->path) {
        cx_input_close(&cursor->input);
        cursor->path = place->path;
        const char *cause = cx_input_open(&cursor->input, place->path);
        if (cause)
            return fail_at(cursor, start, cause);
    }
    if (start > end)
        return fail_at(cursor, start, "the header points past the end of the block");
    cursor->next_block = block + 1;
    cursor->block_end = end;

    /* What a cut file still has of the block is read. */
    int64_t limit = end < cursor->input.size ? end : cursor->input.size;
    cx_input_select(&cursor->input, start, limit > start ? limit : start);
    return true;
}

/* Between two blocks it stays at the end of the first, so that no damage is passed over. */
bool cx_bl_skip(struct cx_bl_cursor *cursor, int64_t records)
{
    const struct cx_bl_rank *rank = &cursor->folder->ranks[cursor->rank];
    const struct cx_bl_block *blocks = rank->blocks[families[cursor->kind]].items;
    size_t block = 0, last = rank->blocks[families[cursor->kind]].count - 1;

    for (; block < last && records > blocks[block].records; block++)
        records -= blocks[block].records;
    return cx_bl_seek(cursor, block, records);
}

/* The widths of a record's fields, where R stands for that of a real. */
static const char *fields_of(const struct cx_bl_cursor *cursor)
{
    static const char *const fields[] = {[CX_BL_COUNTS] = "8",
                                         [CX_BL_TIMES] = "R",
                                         [CX_BL_REGION_EVENTS] = "R44",
                                         [CX_BL_CALLS] = "448RRR",
                                         [CX_BL_MESSAGES] = "4444R"};

    return cursor->kind == CX_BL_REGION_EVENTS && cursor->folder->old_regions
               ? "11114R"
               : fields[cursor->kind];
}

static void reverse(uint8_t *first, uint8_t *end)
{
    for (; first < --end; first++) {
        uint8_t byte = *first;
        *first = *end;
        *end = byte;
    }
}

/* The buffer has just been filled, and starts with a record. */
static void swap_bytes(const struct cx_bl_cursor *cursor)
{
    for (uint8_t *record = cursor->input.buffer; record + cursor->size <= cursor->input.end;
         record += cursor->size) {
        uint8_t *field = record;
        for (const char *code = fields_of(cursor); *code; code++) {
            int width = *code == 'R' ? cursor->folder->real_size : *code - '0';
            reverse(field, field + width);
            field += width;
        }
    }
}

bool cx_bl_refill(struct cx_bl_cursor *cursor)
{
    const struct cx_bl_rank *rank = &cursor->folder->ranks[cursor->rank];

    if (cursor->error)
        return false;
    while (!cursor->path || cx_input_offset(&cursor->input) == cursor->block_end)
        if (cursor->next_block == rank->blocks[families[cursor->kind]].count ||
            !cx_bl_seek(cursor, cursor->next_block, 0))
            return false;
    int64_t offset = cx_input_offset(&cursor->input);
    const char *cause = cursor->input.limit - offset < (int64_t)cursor->size
                            ? "the file ends before the block does"
                            : cx_input_fill(&cursor->input, cursor->size);
    if (!cause && cursor->folder->swapped)
        swap_bytes(cursor);
    return !cause || fail_at(cursor, offset, cause);
}

/* Where the next block in the same file starts, or else where the file ends. */
static int64_t limit_of(const struct cx_bl_folder *folder, enum cx_bl_family family,
                        const struct cx_bl_block *block)
{
    struct stat status;
    int64_t limit = INT64_MAX;

    for (int rank = 0; rank < folder->run.size; rank++)
        CX_EACH (other, folder->ranks[rank].blocks[family])
            if (other->path == block->path && other->offset > block->offset &&
                other->offset < limit)
                limit = other->offset;
    return limit == INT64_MAX && stat(block->path, &status) == 0 ? status.st_size : limit;
}

/* The precision with which a block fills its room exactly, or 0. More than one rank is tried in
 * case a file is cut. */
static int fitting_precision(const struct cx_bl_folder *folder, enum cx_bl_kind last)
{
    enum { RANKS_TRIED = 8 };

    for (int rank = 0; rank < folder->run.size && rank < RANKS_TRIED; rank++) {
        if (folder->ranks[rank].blocks[families[last]].count == 0)
            continue;
        const struct cx_bl_block *block = folder->ranks[rank].blocks[families[last]].items;
        int64_t limit = limit_of(folder, families[last], block);
        for (int real_size = 8; real_size >= 4 && limit > block->offset; real_size -= 4)
            if (end_of(block, last, real_size) == limit)
                return real_size;
    }
    return 0;
}

/* Each of these kinds has a small integer: a number of calls, or a type. Gives 1 if the first one
 * that tells is smaller the other way round, -1 if it is larger, and else 0. */
static int compare_byte_orders(const struct cx_bl_folder *folder, enum cx_bl_kind kind)
{
    struct cx_bl_cursor cursor = cx_bl_start(folder, 0, kind);
    int order = 0;

    for (const uint8_t *record; !order && (record = cx_bl_next(&cursor));) {
        uint8_t bytes[8] = {};
        size_t width = kind == CX_BL_MESSAGES ? 4 : 8;
        memcpy(bytes, record + (kind == CX_BL_CALLS ? 8 : 0), width);
        uint64_t as_is = (uint64_t)cx_bl_long(bytes);
        reverse(bytes, bytes + width);
        uint64_t swapped = (uint64_t)cx_bl_long(bytes);
        order = (swapped < as_is) - (swapped > as_is);
    }
    cx_text_free(cx_bl_finish(&cursor)); /* it is met again by whatever needs the file */
    return order;
}

/* A rank's first event is the start of region 0. */
static char *try_region_layout(struct cx_bl_folder *folder, bool old)
{
    struct cx_bl_cursor cursor = cx_bl_start(folder, 0, CX_BL_REGION_EVENTS);

    folder->old_regions = old;
    const uint8_t *event = cx_bl_next(&cursor);
    if (event && (old ? event[0] != 1 || cx_bl_int(event + 4) != 0
                      : cx_bl_int(event + folder->real_size) != 0 ||
                            cx_bl_int(event + folder->real_size + 4) != 1))
        cx_bl_refuse(&cursor, cx_text("this is not the start of region 0: the file is damaged"));
    return cx_bl_finish(&cursor);
}

char *cx_bl_infer_layout(struct cx_bl_folder *folder)
{
    static const enum cx_bl_kind last_kinds[] = {CX_BL_CALLS, CX_BL_TIMES, CX_BL_MESSAGES},
                                 telling_kinds[] = {CX_BL_CALLS, CX_BL_COUNTS, CX_BL_MESSAGES};
    int order = 0;

    for (size_t i = 0; !folder->real_size && i < CX_COUNT(last_kinds); i++)
        folder->real_size = fitting_precision(folder, last_kinds[i]);
    if (!folder->real_size)
        return cx_text("%s: the data files are missing or cut: their sizes fit neither single nor "
                       "double precision",
                       folder->path);
    for (size_t i = 0; !order && i < CX_COUNT(telling_kinds); i++)
        order = compare_byte_orders(folder, telling_kinds[i]);
    folder->swapped = order > 0;

    char *error = try_region_layout(folder, false);
    if (!error)
        return nullptr;
    cx_text_free(error);
    return try_region_layout(folder, true);
}
