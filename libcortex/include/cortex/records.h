/* The raw records of a source that has them, which is Caliper: one at a time through `on_record` of
 * <cortex/stream.h>, or all at once. Values are the bytes in the file, without its escapes. */
#ifndef CORTEX_RECORDS_H
#define CORTEX_RECORDS_H

#include <cortex/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Some of a key's flags. */
enum {
    CORTEX_KEY_IMMEDIATE = 1, /* stored in the record, and not in the file's tree */
    CORTEX_KEY_HIDDEN = 128,  /* left out of records */
    CORTEX_KEY_NESTED = 256,  /* part of the path */
    CORTEX_KEY_GLOBAL = 512,
    CORTEX_KEY_AGGREGATABLE = 2048
};

typedef struct cortex_property {
    const char *name, *value;
} cortex_property;

/* What Caliper calls an attribute. */
typedef struct cortex_key {
    const char *name;
    const char *type; /* usr, int, uint, string, addr, double, bool, type or ptr */
    unsigned flags;
    int property_count;
    const cortex_property *properties; /* such as attribute.unit and adiak.type */
} cortex_key;

typedef struct cortex_entry {
    const cortex_key *key;
    int count;
    const char *const *values; /* outermost first */
} cortex_entry;

/* A file gives its snapshots and globals in its own order, and then its keys. */
typedef enum cortex_record_kind {
    CORTEX_RECORD_SNAPSHOT,
    CORTEX_RECORD_GLOBALS,
    CORTEX_RECORD_KEYS /* an entry without values for every key, hidden or not */
} cortex_record_kind;

/* It lasts until its callback returns. Its keys, and all texts but the innermost value of each
 * entry, last until the callback for their file's keys returns; or, if the reading ends before
 * that, until the source is read again or closed. So little has to be copied for other threads. */
struct cortex_record {
    cortex_record_kind kind;
    const char *file;
    int entry_count, depth;
    const cortex_entry *entries;
    const char *const *path; /* the `depth` values of nested keys, outermost first */
};

/* These give NULL if there is none of that name. */
const cortex_entry *cortex_record_find(const cortex_record *record, const char *name);
const char *cortex_record_value(const cortex_record *record, const char *name); /* the innermost */
const char *cortex_key_property(const cortex_key *key, const char *name);

/* All records of a source. They do not need it to stay open. */
typedef struct cortex_records {
    size_t snapshot_count, globals_count, keys_count;
    const cortex_record *snapshots, *globals, *keys;
    bool complete; /* if not, these came before a failure, which has been logged */
} cortex_records;

/* NULL when memory runs out. */
cortex_records *cortex_records_read(cortex_source *source);

/* Accepts NULL. */
void cortex_records_free(cortex_records *records);

#ifdef __cplusplus
}
#endif

#endif
