#include "readers/dumpi/sections.h"

#include "support/text.h"
#include "support/vector.h"

enum { LONGEST_SECTION = 256 << 20 };

/* A section in memory. Reading past its end gives zeros and sets `fault`. */
struct section {
    dumpi_profile *file;
    const char *name;
    uint8_t *data;
    size_t size, used;
    const char *fault;
};

static struct section load(dumpi_profile *file, enum cx_section which, const char *name)
{
    struct section section = {.file = file, .name = name};
    int64_t start = file->sections[which], end = file->input.size;

    if (start == 0)
        return section;
    for (int other = 0; other < CX_SECTIONS; other++)
        if (file->sections[other] > start && file->sections[other] < end)
            end = file->sections[other];
    size_t size = end - start < LONGEST_SECTION ? (size_t)(end - start) : LONGEST_SECTION;
    section.data = malloc(size);
    section.fault =
        section.data ? cx_input_read(&file->input, start, section.data, size) : "out of memory";
    section.size = section.fault ? 0 : size;
    if (section.fault)
        file->mishap = section.fault;
    return section;
}

static char *finish(struct section *section)
{
    free(section->data);
    return section->fault ? cx_text("%s: cannot read its %s: %s", section->file->path,
                                    section->name, section->fault)
                          : nullptr;
}

static bool fail(struct section *section, const char *fault)
{
    if (!section->fault)
        section->fault = fault;
    return false;
}

static bool has(struct section *section, size_t size)
{
    return size <= section->size - section->used || fail(section, "the section is cut short");
}

static const uint8_t *take(struct section *section, size_t size)
{
    static const uint8_t zeros[8];

    if (!has(section, size))
        return zeros;
    section->used += size;
    return section->data + section->used - size;
}

/* The length of a list whose elements take at least `width` bytes. An absent section has none. */
static int take_count(struct section *section, size_t width)
{
    uint32_t count = section->data ? (uint32_t)cx_i32(take(section, 4)) : 0;
    return has(section, count * width) ? (int)count : 0;
}

static void *allocate(struct section *section, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);

    if (!memory)
        fail(section, section->file->mishap = "out of memory");
    return memory;
}

static char *take_string(struct section *section)
{
    size_t length = (uint16_t)cx_i16(take(section, 2));
    char *text = has(section, length) ? allocate(section, length, 1) : nullptr;

    return text ? memcpy(text, take(section, length), length) : nullptr;
}

/* Gives at least `room` elements. */
static int *take_integers(struct section *section, int *count, int room)
{
    *count = take_count(section, 4);
    int *values = allocate(section, (size_t)(*count > room ? *count : room), sizeof(int));
    if (!values)
        *count = 0;
    for (int i = 0; i < *count; i++)
        values[i] = cx_i32(take(section, 4));
    return values;
}

char *cx_dumpi_header(dumpi_profile *file, dumpi_header *header)
{
    struct section section = load(file, CX_HEADER, "header");
    int sizes;

    if (!section.data) {
        fail(&section, file->indexed ? "there is none" : "the file is cut short before it");
        return finish(&section);
    }
    memcpy(header->version, take(&section, sizeof header->version), sizeof header->version);
    header->starttime = (uint64_t)cx_i64(take(&section, 8));
    header->hostname = take_string(&section);
    header->username = take_string(&section);
    header->meshcrd = take_integers(&section, &header->meshdim, 0);
    if (header->meshdim > 0 && file->version >= CX_DUMPI_VERSION(0, 5, 0))
        header->meshsize = take_integers(&section, &sizes, header->meshdim);
    else
        header->meshsize = allocate(&section, (size_t)header->meshdim, sizeof(int));
    return finish(&section);
}

char *cx_dumpi_footer(dumpi_profile *file, dumpi_footer *footer)
{
    struct section section = load(file, CX_FOOTER, "footer");

    *footer = (dumpi_footer){};
    if (section.data && (uint64_t)cx_i64(take(&section, 8)) != CX_DUMPI_FOOTER_MAGIC)
        fail(&section, "it does not start as a footer does");
    else if (section.data && has(&section, sizeof *footer))
        for (size_t i = 0, count = CX_COUNT(footer->call_count); i < count; i++) {
            footer->call_count[i] = (uint32_t)cx_i32(section.data + section.used + 4 * i);
            footer->ignored_count[i] =
                (uint32_t)cx_i32(section.data + section.used + 4 * (count + i));
        }
    return finish(&section);
}

char *cx_dumpi_type_sizes(dumpi_profile *file, dumpi_sizeof *sizes)
{
    struct section section = load(file, CX_TYPE_SIZES, "datatype sizes");
    int count;

    sizes->size = take_integers(&section, &count, 0);
    sizes->count = (dumpi_datatype)(count < INT16_MAX ? count : INT16_MAX);
    return finish(&section);
}

char *cx_dumpi_counter_labels(dumpi_profile *file, int *count, dumpi_perflabel_t *labels, int most)
{
    struct section section = load(file, CX_COUNTER_LABELS, "counter names");
    int stored = take_count(&section, 2);

    *count = stored < most ? stored : most;
    for (int i = 0; i < *count; i++) {
        char *label = take_string(&section);
        snprintf(labels[i], sizeof labels[i], "%s", label ? label : "");
        free(label);
    }
    return finish(&section);
}

char *cx_dumpi_keyvals(dumpi_profile *file, dumpi_keyval_record *record)
{
    struct section section = load(file, CX_KEYVALS, "keys and values");

    for (int left = take_count(&section, 4); left > 0 && !section.fault; left--) {
        dumpi_keyval_entry *entry = allocate(&section, 0, sizeof *entry);
        if (!entry)
            break;
        entry->key = take_string(&section);
        entry->val = take_string(&section);
        *(record->tail ? &record->tail->next : &record->head) = entry;
        record->tail = entry;
        record->count++;
    }
    return finish(&section);
}

char *cx_dumpi_function_labels(dumpi_profile *file, int *count, uint64_t **addresses, char ***names)
{
    struct section section = load(file, CX_FUNCTION_LABELS, "function names");
    int stored = take_count(&section, 10);

    *addresses = allocate(&section, (size_t)stored, sizeof(uint64_t));
    *names = allocate(&section, (size_t)stored, sizeof(char *));
    for (*count = 0; *addresses && *names && *count < stored && !section.fault; ++*count) {
        (*addresses)[*count] = (uint64_t)cx_i64(take(&section, 8));
        (*names)[*count] = take_string(&section);
    }
    return finish(&section);
}
