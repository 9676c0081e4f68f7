#include "readers/caliper/expand.h"

enum { MOST_VALUES = 1 << 24 };

static inline bool collect(struct cx_cali_expander *expander, struct cx_cali_file *file,
                           const struct cx_cali_value *value)
{
    if (!value->key || value->key->public.flags & CORTEX_KEY_HIDDEN)
        return true;
    if (expander->values.count == MOST_VALUES)
        return cx_cali_fail(file, "the record has more than %d values", MOST_VALUES);
    return CX_APPEND(expander->values, value) || cx_cali_out_of_memory(file);
}

/* Chains lead from the inside out, so this gathers the whole record backwards. Immediate values
 * are no stack: if one is repeated, the last counts. */
static bool collect_backwards(struct cx_cali_expander *expander, struct cx_cali_file *file)
{
    expander->values.count = 0;
    for (size_t i = file->immediates.count; i-- > 0;) {
        const struct cx_cali_value *value = &file->immediates.items[i];
        if (value->key->last_line != cx_cali_line_number(&file->lines) &&
            !collect(expander, file, value))
            return false;
        value->key->last_line = cx_cali_line_number(&file->lines);
    }
    for (size_t i = file->chains.count; i-- > 0;)
        for (struct cx_cali_node *node = file->chains.items[i]; node; node = node->parent)
            if (!collect(expander, file, &node->value))
                return false;
    return true;
}

static cortex_entry *entry_of(struct cx_cali_expander *expander, struct cx_cali_key *key)
{
    cortex_entry *entries = expander->entries.items;

    if (key->entry >= expander->entries.count || entries[key->entry].key != &key->public) {
        key->entry = expander->entries.count++;
        entries[key->entry] = (cortex_entry){.key = &key->public};
    }
    return &entries[key->entry];
}

/* Each entry's values are filled in from their end. */
static void sort_texts(struct cx_cali_expander *expander)
{
    const char **texts = expander->texts.items, **end = texts;

    CX_EACH (entry, expander->entries)
        entry->values = end += entry->count;
    CX_EACH (value, expander->values)
        texts[--entry_of(expander, (*value)->key)->values - texts] = (*value)->datum.text;
}

static cortex_record *finish(struct cx_cali_expander *expander, const struct cx_cali_file *file,
                             cortex_record_kind kind)
{
    expander->record = (cortex_record){.kind = kind,
                                       .file = file->path,
                                       .entry_count = (int)expander->entries.count,
                                       .entries = expander->entries.items};
    return &expander->record;
}

const cortex_record *cx_cali_expand(struct cx_cali_expander *expander, struct cx_cali_file *file)
{
    if (!collect_backwards(expander, file))
        return nullptr;
    size_t count = expander->values.count;
    if (!CX_RESERVE(expander->entries, count + 1) || !CX_RESERVE(expander->texts, 2 * count + 1)) {
        cx_cali_out_of_memory(file);
        return nullptr;
    }
    const char **texts = expander->texts.items, **path = texts + count;
    const struct cx_cali_value *const *values = expander->values.items;
    int depth = 0;
    bool is_sorted = true; /* by key, as most records are */

    expander->entries.count = 0;
    for (size_t done = 0, first; (first = done) < count;) {
        struct cx_cali_key *key = values[count - 1 - first]->key;
        for (; done < count && values[count - 1 - done]->key == key; done++) {
            const struct cx_cali_value *value = values[count - 1 - done];
            texts[done] = value->datum.text;
            if (value->node && key->public.flags & CORTEX_KEY_NESTED)
                path[depth++] = value->datum.text;
        }
        cortex_entry *entry = entry_of(expander, key);
        is_sorted &= entry->count == 0;
        entry->values = texts + first;
        entry->count += (int)(done - first);
    }
    if (!is_sorted)
        sort_texts(expander);

    bool globals = file->lines.line.kind == CX_CALI_GLOBALS;
    cortex_record *record =
        finish(expander, file, globals ? CORTEX_RECORD_GLOBALS : CORTEX_RECORD_SNAPSHOT);
    record->depth = depth;
    record->path = path;
    return record;
}

const cortex_record *cx_cali_list_keys(struct cx_cali_expander *expander, struct cx_cali_file *file)
{
    void *cursor = nullptr;

    expander->entries.count = 0;
    for (struct cx_cali_key *key; (key = cx_cali_next_key(file, &cursor));)
        if (!CX_APPEND(expander->entries, (cortex_entry){.key = &key->public}))
            cx_cali_out_of_memory(file);
    return file->error ? nullptr : finish(expander, file, CORTEX_RECORD_KEYS);
}

void cx_cali_expander_free(struct cx_cali_expander *expander)
{
    free(expander->values.items);
    free(expander->entries.items);
    free(expander->texts.items);
}
