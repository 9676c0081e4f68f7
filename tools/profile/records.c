/* records: the snapshots of a source that has raw records. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/belt.h"

#include <cortex/records.h>

#include <sys/param.h>

enum { USUAL_SIZE = 128 };

static const struct column columns[] = {{"record", 0}, {"name", 0}, {"value", 0}, {}};

struct list {
    const char *name;
    const char *const *values;
    int count;
};

/* A row of the belt. The values follow it, and then those texts that would not last. */
struct snapshot {
    size_t size;
    int64_t number;
    int entry_count;
    struct list path, entries[];
};

/* ---- Writing, on any thread ---- */

/* `path` is the path, also in a file that has an attribute of that name. */
static const char *name_of(const struct list *entry)
{
    return strcmp(entry->name, "path") == 0 ? "attribute#path" : entry->name;
}

static void write_json_list(struct output *out, const struct list *list)
{
    for (int i = 0; i < list->count; i++) {
        write_char(out, i ? ',' : '[');
        write_json_string(out, list->values[i]);
    }
    write_char(out, ']');
}

static void write_object(struct sheet *sheet, const void *row, const void *)
{
    const struct snapshot *snapshot = row;
    struct output *out = sheet->out;

    write_char(out, '{');
    for (int i = 0; i < snapshot->entry_count; i++) {
        const struct list *entry = &snapshot->entries[i];
        if (i > 0)
            write_char(out, ',');
        write_json_string(out, name_of(entry));
        write_char(out, ':');
        if (entry->count == 1)
            write_json_string(out, entry->values[0]);
        else
            write_json_list(out, entry);
    }
    if (snapshot->path.count > 0) {
        write_text(out, ",\"path\":");
        write_json_list(out, &snapshot->path);
    }
    write_text(out, "}\n");
}

static void write_list(struct sheet *sheet, int64_t number, const char *name,
                       const struct list *list)
{
    for (int i = 0; i < list->count; i++) {
        integer_cell(sheet, number);
        text_cell(sheet, name);
        text_cell(sheet, list->values[i]);
    }
}

static void write_values(struct sheet *sheet, const void *row, const void *)
{
    const struct snapshot *snapshot = row;

    write_list(sheet, snapshot->number, "path", &snapshot->path);
    for (int i = 0; i < snapshot->entry_count; i++)
        write_list(sheet, snapshot->number, name_of(&snapshot->entries[i]), &snapshot->entries[i]);
}

static void write_joined(struct output *out, const struct list *list)
{
    for (int i = 0; i < list->count; i++) {
        if (i > 0)
            write_char(out, '/');
        write_printable(out, list->values[i]);
    }
}

static void write_line(struct sheet *sheet, const void *row, const void *)
{
    const struct snapshot *snapshot = row;
    struct output *out = sheet->out;

    if (snapshot->path.count == 0)
        write_char(out, '-');
    write_joined(out, &snapshot->path);
    for (int i = 0; i < snapshot->entry_count; i++) {
        commit(out, put_literal(reserve(out), "  "));
        write_printable(out, snapshot->entries[i].name);
        write_char(out, '=');
        write_joined(out, &snapshot->entries[i]);
    }
    write_char(out, '\n');
}

static size_t size_of(const void *row)
{
    return ((const struct snapshot *)row)->size;
}

/* ---- Loading ---- */

struct loading {
    struct belt *belt;
    cortex_source *source;
    int64_t count;
    bool has_records;
};

/* Moves `*to` past the copy. */
static struct list copy_list(const char ***to, const char *name, const char *const *values,
                             int count)
{
    struct list list = {name, memcpy(*to, values, (size_t)count * sizeof *values), count};

    *to += count;
    return list;
}

static void load_snapshot(struct loading *loading, const cortex_record *record)
{
    const cortex_entry *entries = record->entries;
    size_t value_count = (size_t)record->depth, text_size = 0;

    for (int i = 0; i < record->entry_count; i++) {
        value_count += (size_t)entries[i].count;
        text_size += strlen(entries[i].values[entries[i].count - 1]) + 1;
    }
    size_t size = sizeof(struct snapshot) + (size_t)record->entry_count * sizeof(struct list) +
                  value_count * sizeof(char *) + roundup(text_size, alignof(struct snapshot));
    struct snapshot *snapshot = next_row(loading->belt, size);
    const char **values = (const char **)(snapshot->entries + record->entry_count);
    char *text = (char *)(values + value_count);

    *snapshot = (struct snapshot){size, loading->count++, record->entry_count,
                                  copy_list(&values, nullptr, record->path, record->depth)};
    for (int i = 0; i < record->entry_count; i++) {
        snapshot->entries[i] =
            copy_list(&values, entries[i].key->name, entries[i].values, entries[i].count);
        const char *innermost = values[-1];
        values[-1] = text;
        text = stpcpy(text, innermost) + 1;
    }
}

static void load_record(const cortex_record *record, void *user)
{
    struct loading *loading = user;

    loading->has_records = true;
    if (record->kind == CORTEX_RECORD_SNAPSHOT)
        load_snapshot(loading, record);
    else if (record->kind == CORTEX_RECORD_KEYS)
        clear_belt(loading->belt);
    if (is_jammed(loading->belt))
        cortex_stop(loading->source);
}

static bool load_records(struct work *work, struct belt *belt)
{
    static const cortex_callbacks callbacks = {.on_record = load_record};
    struct loading loading = {.belt = belt};
    bool complete = true;

    for (int i = 0; i < work->request->path_count && !is_jammed(belt); i++) {
        loading.source = work->sources[i];
        loading.has_records = false;
        bool whole = cortex_read(loading.source, &callbacks, nullptr, &loading) == 0;
        if (whole && !loading.has_records)
            complain("%s: a %s source has no raw records", work->request->paths[i],
                     cortex_format_name(loading.source));
        complete &= whole && loading.has_records;
    }
    if (!has_had_rows(belt) && work->request->style == TSV)
        begin_sheet(work->out, TSV, columns);
    return complete;
}

static bool write_records(struct work *work)
{
    static const struct cargo cargoes[] = {
        [TEXT] = {nullptr, USUAL_SIZE, write_line, nullptr, load_records, size_of},
        [TSV] = {columns, USUAL_SIZE, write_values, nullptr, load_records, size_of},
        [JSONL] = {nullptr, USUAL_SIZE, write_object, nullptr, load_records, size_of}};

    return run_belt(work, &cargoes[work->request->style]);
}

const struct command records_command = {"records", NO_TREE, false, write_records};
