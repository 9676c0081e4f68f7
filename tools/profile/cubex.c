/* convert --to cubex: a tar archive of an index and rows for each metric, and then anchor.xml. */
#include "tools/common/command.h"
#include "tools/profile/cube-anchor.h"
#include "tools/profile/rows.h"

#include <cortex/cube.h>

#include <inttypes.h>
#include <unistd.h>

enum { BLOCK = 512, SIZE_AT = 124, CHECKSUM_AT = 148, TYPE_AT = 156, MAGIC_AT = 257 };
enum { SPARSE_INDEX = 1, VALUES_PER_EFFORT = 16 };

#define LARGEST_PLAIN_MEMBER UINT64_C(077777777777)

/* ---- The archive ---- */

static void write_zeros(struct output *out, size_t count)
{
    commit(out, (char *)memset(reserve(out), 0, count) + count);
}

static void write_header(struct output *out, const char *name, uint64_t size, char type)
{
    char header[BLOCK] = {};
    unsigned checksum = 0;

    snprintf(header, sizeof header, "%s", name);
    memcpy(header + 100, "0000644\0000000000\0000000000", 24); /* mode, owner, group */
    snprintf(header + SIZE_AT, BLOCK - SIZE_AT, "%011" PRIo64 "%c%011d%c%8s", size, 0, 0, 0, "");
    header[TYPE_AT] = type;
    memcpy(header + MAGIC_AT, "ustar\00000", 9);
    for (int i = 0; i < BLOCK; i++)
        checksum += (unsigned char)header[i];
    snprintf(header + CHECKSUM_AT, 7, "%06o", checksum & 0777777);
    write_bytes(out, header, sizeof header);
}

static void end_member(struct output *out, uint64_t size)
{
    write_zeros(out, -size % BLOCK);
}

static void begin_member(struct output *out, const char *name, uint64_t size)
{
    if (size > LARGEST_PLAIN_MEMBER) {
        enum { RECORD = 29 };

        write_header(out, "PaxHeader", RECORD, 'x');
        write_format(out, "%d size=%020" PRIu64 "\n", RECORD, size);
        end_member(out, RECORD);
    }
    write_header(out, name, size > LARGEST_PLAIN_MEMBER ? 0 : size, '0');
}

static void begin_metric_member(struct output *out, const cortex_metric *metric, const char *suffix,
                                uint64_t size)
{
    char name[32];

    snprintf(name, sizeof name, "%s%d.%s", metric->hidden ? "ghost_" : "", metric->id, suffix);
    begin_member(out, name, size);
}

/* ---- Rows ---- */

/* The nodes as CUBE counts them for a view: in preorder, or else each root followed by the children
 * of each of its nodes. */
static int *enumerate(const struct work *work, cortex_view view)
{
    int *nodes = allocate((size_t)work->has->node_count + 1, sizeof(int)), *next = nodes;

    for (int node = CORTEX_NONE;
         (node = cortex_tree_next(work->tree, CORTEX_NONE, node)) != CORTEX_NONE;) {
        if (view == CORTEX_EXCLUSIVE || work->has->nodes[node].parent == CORTEX_NONE)
            *next++ = node;
        for (int child = cortex_tree_first_child(work->tree, node);
             view == CORTEX_INCLUSIVE && child != CORTEX_NONE;
             child = cortex_tree_next_sibling(work->tree, child))
            *next++ = child;
    }
    return nodes;
}

static void write_index(struct output *out, const cortex_metric *metric, const uint32_t *positions,
                        uint32_t count)
{
    uint64_t size = 22 + count * sizeof *positions;

    begin_metric_member(out, metric, "index", size);
    write_text(out, "CUBEX.INDEX");
    write_bytes(out, &(uint32_t){1}, 4); /* shows the byte order */
    write_zeros(out, 2);                 /* the version */
    write_bytes(out, &(uint8_t){SPARSE_INDEX}, 1);
    write_bytes(out, &count, sizeof count);
    write_bytes(out, positions, count * sizeof *positions);
    end_member(out, size);
}

struct data {
    const struct work *work;
    const cortex_metric *metric;
    const int *nodes;
    const uint32_t *positions;
    const cortex_word *nothing; /* the value where there is none */
    bool has_count, is_kept;
    size_t fields;
};

static void write_row(struct sheet *sheet, size_t index, const void *context)
{
    const struct data data = *(const struct data *)context;
    const cortex_metric *metric = data.metric;
    struct output *out = sheet->out;
    int node = data.nodes[data.positions[index]];

    for (int location = 0; location < data.work->has->location_count; location++) {
        const cortex_word *value =
            cortex_tree_words(data.work->tree, metric->id, node, location, metric->stored);

        value = value ? value : data.nothing;
        if (data.has_count)
            write_bytes(out, &(uint32_t){(uint32_t)(value->real + 0.5)}, 4);
        for (size_t i = 0; i < data.fields; i++) {
            cortex_word field =
                data.is_kept
                    ? value[data.has_count + i]
                    : (cortex_word){.real = metric->arithmetic->number(metric->arithmetic, value)};
            commit(out, put_bytes(reserve(out), (const char *)&field, sizeof field));
        }
    }
}

static void write_data(const struct work *work, const cortex_metric *metric, const int *nodes,
                       const uint32_t *positions, uint32_t count)
{
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    const char *dtype = cortex_cube_dtype(arithmetic);
    bool has_count = dtype && strcmp(dtype, "TAU_ATOMIC") == 0, is_kept = keeps_words(metric);
    size_t fields = is_kept ? (size_t)arithmetic->words - has_count : 1,
           locations = (size_t)work->has->location_count;
    uint64_t size =
        strlen("CUBEX.DATA") + (uint64_t)count * locations * (fields * 8 + (has_count ? 4 : 0));
    cortex_word *zeros = allocate((size_t)arithmetic->words, sizeof *zeros);
    struct data data = {
        work,      metric,  nodes, positions, arithmetic->empty ? arithmetic->empty : zeros,
        has_count, is_kept, fields};

    begin_metric_member(work->out, metric, "data", size);
    write_text(work->out, "CUBEX.DATA");
    write_rows(&(struct sheet){.out = work->out}, work->request->threads,
               (struct rows){count, locations / VALUES_PER_EFFORT, write_row, &data, nullptr});
    end_member(work->out, size);
    free(zeros);
}

static bool write_metric(struct work *work, const cortex_metric *metric)
{
    if (!load_metric(work, metric->id))
        return false;

    int *nodes = enumerate(work, metric->stored);
    uint32_t *positions = allocate((size_t)work->has->node_count + 1, sizeof *positions), count = 0;
    for (int i = 0; i < work->has->node_count; i++)
        if (cortex_tree_words(work->tree, metric->id, nodes[i], CORTEX_ALL, metric->stored))
            positions[count++] = (uint32_t)i;
    if (count) {
        write_index(work->out, metric, positions, count);
        write_data(work, metric, nodes, positions, count);
    }
    cortex_tree_unload(work->tree, metric->id);
    free(positions);
    free(nodes);
    return true;
}

/* ---- Which metrics ---- */

/* A formula names its operands by the ids of its source, and only the first source keeps those. */
static bool can_write_formula(const struct work *work, const cortex_metric *metric, const bool *can)
{
    bool possible = cortex_cube_program(metric->formula) && metric->id < work->second_metrics;

    for (int i = 0; possible && i < metric->formula->operand_count; i++)
        possible = can[metric->formula->operands[i]];
    return possible;
}

static bool *find_writable(const struct work *work)
{
    const cortex_metric *metrics = work->has->metrics;
    bool *can = allocate((size_t)work->has->metric_count, sizeof(bool));

    for (bool changed = true; changed;) {
        changed = false;
        for (int id = 0; id < work->has->metric_count; id++)
            if (!can[id] && !*metrics[id].unavailable &&
                (!metrics[id].formula || can_write_formula(work, &metrics[id], can)))
                changed = can[id] = true;
    }
    return can;
}

/* The chosen metrics and all that they are made of. NULL if one that was named cannot be written.
 */
static bool *choose_written(const struct work *work)
{
    size_t count = (size_t)work->has->metric_count, listed = 0;
    bool *can = find_writable(work), *written = allocate(count, sizeof(bool));
    bool named = work->request->metric_count > 0, possible = true;
    int *list = allocate(count, sizeof(int));

    for (int i = 0; i < work->metric_count; i++) {
        const cortex_metric *metric = &work->has->metrics[work->metrics[i]];

        possible &= can[metric->id] || !named;
        if (!can[metric->id])
            cortex_log(named ? CORTEX_LOG_ERROR : CORTEX_LOG_NOTICE,
                       "the metric %s cannot be written: %s", metric->name,
                       *metric->unavailable ? metric->unavailable
                                            : "its formula would not work in another file");
        else if (!written[metric->id])
            written[list[listed++] = metric->id] = true;
    }
    for (size_t i = 0; i < listed; i++) {
        const cortex_formula *formula = work->has->metrics[list[i]].formula;

        for (int each = 0; formula && each < formula->operand_count; each++)
            if (!written[formula->operands[each]])
                written[list[listed++] = formula->operands[each]] = true;
    }
    free(list);
    free(can);
    if (possible)
        return written;
    free(written);
    return nullptr;
}

static bool write_anchor(const struct work *work, const bool *written)
{
    size_t size;
    char *anchor = cube_anchor(work, written, &size);

    if (!anchor) {
        complain("out of memory");
        return false;
    }
    begin_member(work->out, "anchor.xml", size);
    write_bytes(work->out, anchor, size);
    end_member(work->out, size);
    write_zeros(work->out, 2 * (size_t)BLOCK);
    free(anchor);
    return true;
}

static bool write_cubex(struct work *work)
{
    if (isatty(work->out->descriptor) || work->has->location_count == 0) {
        complain(work->has->location_count ? "a .cubex file is not text; name one with -o"
                                           : "a .cubex file needs a location, and there is none");
        return false;
    }

    bool *written = choose_written(work), complete = written;
    for (int id = 0; complete && id < work->has->metric_count; id++)
        if (written[id] && !work->has->metrics[id].formula)
            complete = write_metric(work, &work->has->metrics[id]);
    complete = complete && write_anchor(work, written);
    free(written);
    return complete;
}

const struct command to_cubex = {"cubex", ALL_METRICS, true, write_cubex};
