/* Looking into records, and keeping all of them. */
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

#include <cortex/log.h>
#include <cortex/records.h>

const cortex_entry *cortex_record_find(const cortex_record *record, const char *name)
{
    for (int i = 0; i < record->entry_count; i++)
        if (strcmp(record->entries[i].key->name, name) == 0)
            return &record->entries[i];
    return nullptr;
}

const char *cortex_record_value(const cortex_record *record, const char *name)
{
    const cortex_entry *entry = cortex_record_find(record, name);
    return entry && entry->count > 0 ? entry->values[entry->count - 1] : nullptr;
}

const char *cortex_key_property(const cortex_key *key, const char *name)
{
    for (int i = 0; i < key->property_count; i++)
        if (strcmp(key->properties[i].name, name) == 0)
            return key->properties[i].value;
    return nullptr;
}

struct store {
    cortex_records public;
    cortex_source *source;
    bool exhausted;
    struct cx_arena arena;
    CX_VECTOR(cortex_record) by_kind[CORTEX_RECORD_KEYS + 1];

    /* Of the file that is being read. */
    const char *file;
    struct cx_table keys;
};

struct kept_key {
    struct cx_entry entry;
    uintptr_t original;
    cortex_key *copy;
};

static void *keep(struct store *store, const void *data, size_t size)
{
    void *copy = size ? cx_arena_copy(&store->arena, data, size) : nullptr;

    store->exhausted |= size && !copy;
    return copy;
}

static const char *keep_text(struct store *store, const char *text)
{
    return keep(store, text, strlen(text) + 1);
}

static const char **keep_texts(struct store *store, const char *const *texts, int count)
{
    const char **copy = keep(store, texts, (size_t)count * sizeof *texts);

    for (int i = 0; copy && i < count; i++)
        copy[i] = keep_text(store, texts[i]);
    return copy;
}

static cortex_key *copy_key(struct store *store, cortex_key key)
{
    cortex_property *properties =
        keep(store, key.properties, (size_t)key.property_count * sizeof *properties);

    for (int i = 0; properties && i < key.property_count; i++)
        properties[i] = (cortex_property){keep_text(store, properties[i].name),
                                          keep_text(store, properties[i].value)};
    key.name = keep_text(store, key.name);
    key.type = keep_text(store, key.type);
    key.properties = properties;
    return keep(store, &key, sizeof key);
}

static const cortex_key *keep_key(struct store *store, const cortex_key *key)
{
    uintptr_t address = (uintptr_t)key;
    struct kept_key *kept = cx_table_obtain(&store->keys, &address, sizeof address, sizeof *kept);

    store->exhausted |= !kept;
    if (kept && !kept->copy)
        kept->copy = copy_key(store, *key);
    return kept ? kept->copy : nullptr;
}

static void keep_record(const cortex_record *record, void *user)
{
    struct store *store = user;
    cortex_record copy = *record;
    cortex_entry *entries = keep(store, copy.entries, (size_t)copy.entry_count * sizeof *entries);

    if (!store->file || strcmp(store->file, record->file) != 0) {
        cx_table_clear(&store->keys, free);
        store->file = keep_text(store, record->file);
    }
    for (int i = 0; entries && i < copy.entry_count; i++) {
        entries[i].key = keep_key(store, entries[i].key);
        entries[i].values = keep_texts(store, entries[i].values, entries[i].count);
    }
    copy.file = store->file;
    copy.entries = entries;
    copy.path = keep_texts(store, copy.path, copy.depth);
    store->exhausted |= !CX_APPEND(store->by_kind[copy.kind], copy);
    if (store->exhausted)
        cortex_stop(store->source);
}

cortex_records *cortex_records_read(cortex_source *source)
{
    struct store *store = calloc(1, sizeof *store);

    if (store) {
        store->source = source;
        int result =
            cortex_read(source, &(cortex_callbacks){.on_record = keep_record}, nullptr, store);
        cx_table_clear(&store->keys, free);
        store->public = (cortex_records){
            .snapshot_count = store->by_kind[CORTEX_RECORD_SNAPSHOT].count,
            .snapshots = store->by_kind[CORTEX_RECORD_SNAPSHOT].items,
            .globals_count = store->by_kind[CORTEX_RECORD_GLOBALS].count,
            .globals = store->by_kind[CORTEX_RECORD_GLOBALS].items,
            .keys_count = store->by_kind[CORTEX_RECORD_KEYS].count,
            .keys = store->by_kind[CORTEX_RECORD_KEYS].items,
            .complete = result == 0,
        };
        if (!store->exhausted)
            return &store->public;
        cortex_records_free(&store->public);
    }
    cortex_log(CORTEX_LOG_ERROR, "out of memory");
    return nullptr;
}

void cortex_records_free(cortex_records *records)
{
    struct store *store = (struct store *)records;

    if (!store)
        return;
    for (size_t kind = 0; kind < CX_COUNT(store->by_kind); kind++)
        free(store->by_kind[kind].items);
    cx_arena_free(&store->arena);
    free(store);
}
