/* records: the snapshots of a source that has raw records. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/work.h"

#include <cortex/records.h>

struct listing {
    struct sheet sheet;
    int64_t count;
    bool has_records;
};

static void write_json_list(struct output *out, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++) {
        write_char(out, i ? ',' : '[');
        write_json_string(out, texts[i]);
    }
    write_char(out, ']');
}

/* `path` is the path, also in a file that has an attribute of that name. */
static const char *name_of(const cortex_entry *entry)
{
    return strcmp(entry->key->name, "path") == 0 ? "attribute#path" : entry->key->name;
}

static void write_object(struct output *out, const cortex_record *record)
{
    write_char(out, '{');
    for (int i = 0; i < record->entry_count; i++) {
        const cortex_entry *entry = &record->entries[i];
        if (i > 0)
            write_char(out, ',');
        write_json_string(out, name_of(entry));
        write_char(out, ':');
        if (entry->count == 1)
            write_json_string(out, entry->values[0]);
        else
            write_json_list(out, entry->values, entry->count);
    }
    if (record->depth > 0) {
        write_text(out, ",\"path\":");
        write_json_list(out, record->path, record->depth);
    }
    write_text(out, "}\n");
}

static void write_values(struct listing *listing, const char *name, const char *const *values,
                         int count)
{
    for (int i = 0; i < count; i++) {
        integer_cell(&listing->sheet, listing->count);
        text_cell(&listing->sheet, name);
        text_cell(&listing->sheet, values[i]);
    }
}

static void write_joined(struct output *out, const char *const *texts, int count)
{
    for (int i = 0; i < count; i++) {
        if (i > 0)
            write_char(out, '/');
        write_printable(out, texts[i]);
    }
}

static void write_line(struct output *out, const cortex_record *record)
{
    write_text(out, record->depth ? "" : "-");
    write_joined(out, record->path, record->depth);
    for (int i = 0; i < record->entry_count; i++) {
        commit(out, put_literal(reserve(out), "  "));
        write_printable(out, record->entries[i].key->name);
        write_char(out, '=');
        write_joined(out, record->entries[i].values, record->entries[i].count);
    }
    write_char(out, '\n');
}

static void write_record(const cortex_record *record, void *user)
{
    struct listing *listing = user;

    listing->has_records = true;
    if (record->kind != CORTEX_RECORD_SNAPSHOT)
        return;
    if (listing->sheet.style == JSONL) {
        write_object(listing->sheet.out, record);
    } else if (listing->sheet.style == TEXT) {
        write_line(listing->sheet.out, record);
    } else {
        write_values(listing, "path", record->path, record->depth);
        for (int i = 0; i < record->entry_count; i++)
            write_values(listing, name_of(&record->entries[i]), record->entries[i].values,
                         record->entries[i].count);
    }
    listing->count++;
}

static bool write_records(struct work *work)
{
    static const struct column columns[] = {{"record", 0}, {"name", 0}, {"value", 0}, {}};
    static const cortex_callbacks callbacks = {.on_record = write_record};
    const struct request *request = work->request;
    struct listing listing = {.sheet = {.out = work->out, .style = request->style}};
    bool complete = true;

    if (request->style == TSV)
        listing.sheet = begin_sheet(work->out, TSV, columns);
    for (int i = 0; i < request->path_count; i++) {
        listing.has_records = false;
        bool whole = cortex_read(work->sources[i], &callbacks, nullptr, &listing) == 0;
        if (whole && !listing.has_records)
            complain("%s: a %s source has no raw records", request->paths[i],
                     cortex_format_name(work->sources[i]));
        complete &= whole && listing.has_records;
    }
    return complete;
}

const struct command records_command = {"records", NO_TREE, false, write_records};
