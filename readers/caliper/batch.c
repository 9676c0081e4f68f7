#include "readers/caliper/batch.h"

#include "support/text.h"

const char cx_cali_no_memory[] = "out of memory";

/* ---- Fields. The parsers stop at the byte after theirs, or give NULL and a cause. ---- */

static inline char *parse_ids(char *at, struct cx_cali_ids *ids, const char **cause)
{
    while (*at == '=') {
        uint64_t id = 0;
        size_t length = cx_cali_digits(++at, &id);
        if (length == 0 || !CX_APPEND(*ids, id)) {
            *cause = length ? cx_cali_no_memory : "an id is not a number of 64 bits";
            return nullptr;
        }
        at += length;
    }
    return at;
}

static const bool is_special[256] = {['\0'] = true, [','] = true, ['='] = true, ['\\'] = true};

/* Undoes a value's escapes in place. `*end` is where the value then ends. */
static inline char *unescape(char *at, char **end)
{
    while (!is_special[(unsigned char)*at])
        at++;
    char *to = at;
    while (*at == '\\' && at[1]) {
        at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        *to++ = (char)(*at == 'n' ? '\n' : *at);
        for (at++; !is_special[(unsigned char)*at];)
            *to++ = *at++;
    }
    *end = to;
    return at;
}

/* A value's NUL may replace the separator after it, so the last one goes to `*separator`. */
static inline char *parse_data(struct cx_cali_batch *batch, char *at, char *separator)
{
    for (*separator = *at; *separator == '=';) {
        if (!CX_RESERVE(batch->data, batch->data.count + 1))
            return nullptr;
        struct cx_cali_datum *datum = &batch->data.items[batch->data.count++];
        datum->text = ++at;
        char *after_number = at + cx_cali_scan(datum), *end;
        at = unescape(after_number, &end);
        if (at != after_number)
            datum->form = CX_CALI_TEXT;
        *separator = *at;
        *end = '\0';
    }
    return at;
}

/* The slack makes it safe to compare past the end of a record. */
#define STARTS(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)
#define SKIP(at, literal) (STARTS(at, literal) && ((at) += sizeof(literal) - 1))
#define SKIP_KEY(at, key) (STARTS(at, key "=") && ((at) += sizeof(key) - 1))

static char *skip_field(char *at)
{
    char *end;

    for (at = unescape(at, &end); *at == '=';)
        at = unescape(at + 1, &end);
    return at;
}

static const char *parse_fields(struct cx_cali_batch *batch, char *at, const char *end,
                                enum cx_cali_kind *kind)
{
    const char *cause = cx_cali_no_memory;

    batch->id.count = batch->parent.count = 0;
    for (char separator = ','; separator == ','; at++) {
        if (SKIP_KEY(at, "data")) {
            at = parse_data(batch, at, &separator);
            if (!at)
                return cause;
            continue;
        }
        if (SKIP(at, "__rec=ctx"))
            *kind = CX_CALI_SNAPSHOT;
        else if (SKIP_KEY(at, "ref"))
            at = parse_ids(at, &batch->refs, &cause);
        else if (SKIP_KEY(at, "attr"))
            at = parse_ids(at, &batch->attrs, &cause);
        else if (SKIP(at, "__rec=node"))
            *kind = CX_CALI_NODE;
        else if (SKIP_KEY(at, "id"))
            at = parse_ids(at, &batch->id, &cause);
        else if (SKIP_KEY(at, "parent"))
            at = parse_ids(at, &batch->parent, &cause);
        else if (SKIP(at, "__rec=globals"))
            *kind = CX_CALI_GLOBALS;
        else
            at = skip_field(at);
        if (!at)
            return cause;
        separator = *at;
    }
    return at - 1 == end ? nullptr : "a field has stray bytes";
}

/* ---- Records. These give NULL, or a fault. ---- */

static const char *finish_node(struct cx_cali_batch *batch, struct cx_cali_line *line)
{
    uint64_t parent = batch->parent.count ? batch->parent.items[0] : CX_CALI_NO_ID;

    if (batch->id.count != 1 || line->attr_count != 1 || batch->parent.count > 1)
        return "a node needs one id, one attr and at most one parent";
    batch->refs.count -= line->ref_count;
    line->ref_count = 2;
    return CX_APPEND(batch->refs, batch->id.items[0]) && CX_APPEND(batch->refs, parent)
               ? nullptr
               : cx_cali_no_memory;
}

static const char *add_record(struct cx_cali_batch *batch, char *start, const char *end)
{
    struct cx_cali_line line = {batch->size, .number = batch->line_count};
    size_t refs = batch->refs.count, attrs = batch->attrs.count;
    const char *fault = parse_fields(batch, start, end, &line.kind);

    if (fault)
        return fault;
    if (line.kind == CX_CALI_END)
        return "the line is no node, ctx or globals record";
    if (batch->attrs.count != batch->data.count)
        return "attr and data differ in length";
    line.ref_count = (uint32_t)(batch->refs.count - refs);
    line.attr_count = (uint32_t)(batch->attrs.count - attrs);
    if (line.kind == CX_CALI_NODE && (fault = finish_node(batch, &line)))
        return fault;
    return CX_APPEND(batch->lines, line) ? nullptr : cx_cali_no_memory;
}

/* ---- Lines ---- */

static bool is_escaped(const char *start, const char *byte)
{
    const char *first = byte;

    while (first > start && first[-1] == '\\')
        first--;
    return (byte - first) % 2;
}

/* Caliper writes no blanks around a record, but a value may end in them. So they are cut off only
 * once they have been seen after an id, as the first record ends with one. */
static char *trim(struct cx_cali_batch *batch, char *start, char **end)
{
    char *last = *end;

    start += cx_byte_order_mark(start);
    start += strspn(start, " \t");
    while (last > start && (last[-1] == ' ' || last[-1] == '\t'))
        last--;
    const char *comma = memrchr(start, ',', (size_t)(last - start));
    batch->padded |= last < *end && comma && !is_escaped(start, comma) && !STARTS(comma, ",data=");
    if (batch->padded && !is_escaped(start, last))
        *(*end = last) = '\0';
    return start;
}

/* Writers before 2.11 put a backslash and a real newline inside values. */
void cx_cali_parse(struct cx_cali_batch *batch, char *text, char *limit, size_t most)
{
    uint32_t line_count = 0;

    batch->lines.count = batch->refs.count = batch->attrs.count = batch->data.count = 0;
    batch->size = batch->line_count = 0;
    batch->fault = nullptr;
    if (!CX_RESERVE(batch->refs, 1) || !CX_RESERVE(batch->attrs, 1) ||
        !CX_RESERVE(batch->data, 1)) {
        batch->fault = cx_cali_no_memory;
        return;
    }
    for (char *at = text;
         batch->lines.count < most && (at = memchr(at, '\n', (size_t)(limit - at))); at++) {
        char *start = text + batch->size, *end = at - (at > start && at[-1] == '\r');

        line_count++;
        if (is_escaped(start, end))
            continue;
        *end = '\0';
        if (*start != '_' || end[-1] == ' ' || end[-1] == '\t')
            start = trim(batch, start, &end);
        if (start < end && (batch->fault = add_record(batch, start, end)))
            return;
        batch->size = (uint32_t)(at + 1 - text);
        batch->line_count = line_count;
    }
}

void cx_cali_batch_free(struct cx_cali_batch *batch)
{
    free(batch->lines.items);
    free(batch->refs.items);
    free(batch->attrs.items);
    free(batch->data.items);
    free(batch->id.items);
    free(batch->parent.items);
}
