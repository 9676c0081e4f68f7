#include "readers/hpcrun/file.h"

#include "stream/input.h"
#include "support/buffer.h"
#include "support/text.h"

enum {
    SHORT_DESCRIPTOR = 40,      /* with empty strings */
    LONG_DESCRIPTOR_EXTRA = 20, /* since release 2017.10, which kept the version number */
    SMALLEST_MODULE = 14,
    PLAIN_NODE = 18,
    FOOTER_SIZE = 112
};

static const char no_memory[] = "out of memory";

/* ---- What all versions share ---- */

static void *allocate(struct cx_hpcrun_file *file, size_t size)
{
    void *memory = cx_arena_take(&file->arena, size + 1);

    if (!memory)
        refuse(&file->in, no_memory);
    return memory;
}

static const char *take_text(struct cx_hpcrun_file *file)
{
    size_t length = take_number(&file->in, 4);
    const uint8_t *bytes = take(&file->in, length, 1);
    char *text = bytes ? allocate(file, length + 1) : nullptr;

    if (!text)
        return "";
    text[length] = '\0';
    return memcpy(text, bytes, length);
}

/* The length of a list whose items have at least this size. */
static size_t take_count(struct cx_hpcrun_cursor *in, size_t smallest)
{
    size_t count = take_number(in, 4);

    return count <= room_for(in, smallest) || take(in, count, smallest) ? count : 0;
}

static void take_pairs(struct cx_hpcrun_file *file)
{
    for (size_t left = take_count(&file->in, 8); left > 0 && !file->in.fault; left--) {
        struct cx_hpcrun_pair pair = {.name = take_text(file)};
        pair.value = take_text(file);
        if (!CX_APPEND(file->pairs, pair))
            refuse(&file->in, no_memory);
    }
}

static const char *pair_from(const struct cx_hpcrun_file *file, size_t first, const char *name)
{
    for (size_t i = first; i < file->pairs.count; i++)
        if (strcmp(file->pairs.items[i].name, name) == 0)
            return file->pairs.items[i].value;
    return "";
}

const char *cx_hpcrun_header(const struct cx_hpcrun_file *file, const char *name)
{
    return pair_from(file, 0, name);
}

/* HPCToolkit writes a merged metric as {formatted}{prefix}{base}{suffix}{scope}{index}{count}. */
static const char *plain_name(struct cx_hpcrun_file *file, const char *name)
{
    static const char mark[] = "{formatted}{";
    enum { SCOPE = 3 };

    if (strncmp(name, mark, strlen(mark)) != 0)
        return name;
    char *plain = allocate(file, strlen(name)), *end = plain;
    const char *field = name + strlen(mark);
    for (int i = 0; i <= SCOPE; i++) {
        const char *stop = strstr(field, "}{");
        if (!plain || !stop)
            return name;
        if (i < SCOPE && stop > field && end > plain)
            *end++ = '.';
        end = mempcpy(end, field, (size_t)(stop - field));
        field = stop + 2;
    }
    *end = '\0';
    return plain;
}

static void take_metric(struct cx_hpcrun_file *file, struct cx_hpcrun_metric *metric, size_t extra)
{
    enum { DERIVED = 3, REAL = 2 };

    metric->name = plain_name(file, take_text(file));
    metric->description = take_text(file);
    uint64_t flags = take_number(&file->in, 8), reserved = take_number(&file->in, 8);
    uint64_t kind = flags >> 56;
    bool bit_fields = kind == 0 || kind > DERIVED || reserved; /* in the oldest files */
    metric->real = (bit_fields ? flags >> 8 & 0xf : flags >> 40 & 0xff) == REAL;
    metric->period = take_number(&file->in, 8);
    metric->formula = take_text(file);
    take_text(file); /* how to print it */
    take(&file->in, extra, 1);
}

static void take_metrics(struct cx_hpcrun_file *file, struct cx_hpcrun_epoch *epoch, size_t extra)
{
    file->in.part = "the metric table";
    epoch->metric_count = take_count(&file->in, SHORT_DESCRIPTOR + extra);
    epoch->metrics = allocate(file, epoch->metric_count * sizeof *epoch->metrics);
    for (size_t i = 0; i < epoch->metric_count && !file->in.fault; i++)
        take_metric(file, &epoch->metrics[i], extra);
}

static void take_modules(struct cx_hpcrun_file *file, struct cx_hpcrun_epoch *epoch)
{
    if (file->in.fault)
        return;
    file->in.part = "the load map";
    epoch->module_count = take_count(&file->in, SMALLEST_MODULE);
    epoch->modules = allocate(file, epoch->module_count * sizeof *epoch->modules);
    for (size_t i = 0; i < epoch->module_count && !file->in.fault; i++) {
        epoch->modules[i].id = (uint16_t)take_number(&file->in, 2);
        epoch->modules[i].path = take_text(file);
        take_number(&file->in, 8); /* flags */
    }
}

static void add_epoch(struct cx_hpcrun_file *file, const struct cx_hpcrun_epoch *epoch)
{
    if (!file->in.fault && !CX_APPEND(file->epochs, *epoch))
        refuse(&file->in, no_memory);
}

/* ---- Dense files: 02.00 and 03.00 ---- */

static void take_epoch(struct cx_hpcrun_file *file, size_t extra)
{
    struct cx_hpcrun_cursor *in = &file->in;
    size_t header_pairs = file->pairs.count;

    in->part = "an epoch";
    const uint8_t *tag = take(in, 8, 1);
    if (tag && memcmp(tag, "EPOCH___", 8) != 0)
        refuse(in, "its tag is missing");

    /* A bit field, so its place depends on the writer's byte order. */
    bool logical = take_number(in, 8) & (1 | UINT64_C(1) << 63);
    take(in, 8 + 4, 1); /* granularity and return-address offset */
    take_pairs(file);
    const char *virtual = pair_from(file, header_pairs, "is-virtual-metrics");
    file->pairs.count = header_pairs;
    if (in->fault)
        return;

    struct cx_hpcrun_epoch epoch = {.module_at = logical ? 12 : 8,
                                    .values_at = logical ? PLAIN_NODE + 4 + 16 : PLAIN_NODE};
    take_metrics(file, &epoch, extra);
    take_modules(file, &epoch);
    if (in->fault)
        return;
    in->part = "the call tree";
    bool has_values = !*virtual || strcmp(virtual, "0") == 0;
    epoch.node_size = epoch.values_at + (has_values ? 8 * epoch.metric_count : 0);
    uint64_t count = take_number(in, 8), present = room_for(in, epoch.node_size);
    epoch.node_count = count < present ? count : present;
    epoch.nodes = take(in, epoch.node_count, epoch.node_size);
    add_epoch(file, &epoch);
    take(in, count - epoch.node_count, epoch.node_size);
}

static bool take_epochs(struct cx_hpcrun_file *file, struct cx_hpcrun_cursor from, size_t extra)
{
    file->in = from;
    file->epochs.count = 0;
    while (room_for(&file->in, 1))
        take_epoch(file, extra);
    return !file->in.fault;
}

/* Of the two layouts of 02.00, the right one ends with the file, or at least comes further. */
static void take_dense(struct cx_hpcrun_file *file)
{
    struct cx_hpcrun_cursor from = file->in;

    if (take_epochs(file, from, LONG_DESCRIPTOR_EXTRA) || file->version > 2)
        return;
    const uint8_t *reached = file->in.at;
    if (!take_epochs(file, from, 0) && file->in.at < reached)
        take_epochs(file, from, LONG_DESCRIPTOR_EXTRA);
}

/* ---- Sparse files: 04.00 ---- */

enum section { LOAD_MAP = 1, TREE, METRICS, VALUES = 5 };

static bool enter_section(struct cx_hpcrun_file *file, enum section section, const char *part)
{
    struct cx_hpcrun_cursor *in = &file->in;
    size_t footer = file->bytes.count - FOOTER_SIZE;
    const uint8_t *entry = in->start + footer + 16 * (size_t)section;
    uint64_t start = big64(entry), end = big64(entry + 8);

    if (in->fault)
        return false;
    in->part = part;
    in->at = entry;
    if (start > end || end > footer)
        return refuse(in, "the footer puts it outside the file");
    in->at = in->start + start;
    in->end = in->start + end;
    return true;
}

static void take_sparse(struct cx_hpcrun_file *file)
{
    enum { TUPLE_ELEMENT = 18 };
    struct cx_hpcrun_cursor *in = &file->in;
    struct cx_hpcrun_epoch epoch = {.module_at = 8};

    if (!room_for(in, FOOTER_SIZE) || memcmp(in->end - 8, "HPCRUNsm", 8) != 0) {
        in->part = "the footer";
        in->at = in->end;
        refuse(in, "it is missing, as after a run that was killed");
        return;
    }
    if (enter_section(file, LOAD_MAP, "the load map"))
        take_modules(file, &epoch);
    if (enter_section(file, METRICS, "the metric table"))
        take_metrics(file, &epoch, LONG_DESCRIPTOR_EXTRA);

    enter_section(file, TREE, "the call tree");
    epoch.node_count = take_number(in, 8);
    /* Early builds wrote no flag byte. */
    bool plain = room_for(in, 1) == epoch.node_count * PLAIN_NODE;
    epoch.values_at = epoch.node_size = PLAIN_NODE + !plain;
    epoch.nodes = take(in, epoch.node_count, epoch.node_size);

    enter_section(file, VALUES, "the values");
    take(in, take_number(in, 2), TUPLE_ELEMENT);
    epoch.value_count = take_number(in, 8);
    epoch.block_count = take_number(in, 4);
    epoch.values = take(in, epoch.value_count, CX_HPCRUN_VALUE_SIZE);
    epoch.blocks = take(in, epoch.block_count + (epoch.block_count > 0), CX_HPCRUN_BLOCK_SIZE);
    add_epoch(file, &epoch);
}

/* ---- The file ---- */

static void take_header(struct cx_hpcrun_file *file)
{
    const uint8_t *magic = take(&file->in, CX_HPCRUN_MAGIC_SIZE, 1);

    if (magic && memcmp(magic, CX_HPCRUN_MAGIC, CX_HPCRUN_MAGIC_SIZE) != 0)
        refuse(&file->in, "this is not an hpcrun profile");
    const uint8_t *version = take(&file->in, strlen("02.00b"), 1);
    if (!version)
        return;
    if (version[0] != '0' || version[1] < '2' || version[1] > '4' ||
        memcmp(version + 2, ".00b", 4) != 0)
        refuse(&file->in, "the version is not 02.00, 03.00 or 04.00");
    take_pairs(file);
    file->version = file->in.fault ? 0 : version[1] - '0';
}

char *cx_hpcrun_load(struct cx_hpcrun_file *file, const char *path)
{
    struct cx_input input;
    const char *cause = cx_input_open(&input, path);

    file->path = path;
    if (cause)
        return cx_text("%s: %s", path, cause);
    size_t size = (size_t)input.size;
    if (size >= file->bytes.room) { /* growing would copy and clear it */
        free(file->bytes.items);
        file->bytes.items = cx_new_buffer(size + 1);
        file->bytes.room = file->bytes.items ? size + 1 : 0;
    }
    uint8_t *bytes = file->bytes.items;
    cause = bytes ? cx_input_read(&input, 0, bytes, size) : no_memory;
    cx_input_close(&input);
    if (cause)
        return cx_text("%s: %s", path, cause);
    file->bytes.count = size;
    file->in = (struct cx_hpcrun_cursor){bytes, bytes, bytes + size, "the header", nullptr};
    return nullptr;
}

char *cx_hpcrun_fault(const struct cx_hpcrun_file *file)
{
    const struct cx_hpcrun_cursor *in = &file->in;

    return in->fault ? cx_text("%s: byte %td, in %s: %s", file->path, in->at - in->start, in->part,
                               in->fault)
                     : nullptr;
}

char *cx_hpcrun_parse(struct cx_hpcrun_file *file, const char *path)
{
    char *error = cx_hpcrun_load(file, path);

    cx_arena_reset(&file->arena);
    file->version = 0;
    file->pairs.count = file->epochs.count = 0;
    if (error)
        return error;
    take_header(file);
    if (file->version == CX_HPCRUN_SPARSE)
        take_sparse(file);
    else if (file->version)
        take_dense(file);
    return cx_hpcrun_fault(file);
}

void cx_hpcrun_file_free(struct cx_hpcrun_file *file)
{
    free(file->bytes.items);
    free(file->pairs.items);
    free(file->epochs.items);
    cx_arena_free(&file->arena);
}
