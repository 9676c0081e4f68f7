/* One .cali file, a snapshot at a time. It keeps the file's tree of nodes, and nothing else. */
#ifndef CX_CALIPER_FILE_H
#define CX_CALIPER_FILE_H

#include "readers/caliper/keys.h"
#include "readers/caliper/lines.h"
#include "stream/reader.h"
#include "support/arena.h"
#include "support/catalog.h"
#include "support/text.h"

#include <stdckdint.h>

struct cx_cali_value {
    struct cx_cali_key *key;
    struct cx_cali_datum datum;
    struct cx_cali_node *node; /* NULL for an immediate value */
};

/* What a chain or a record has: a bit for each role with a value, and then one for each stack. */
#define CX_CALI_STACK_MARK(stack) (UINT32_C(1) << (CX_CALI_ROLES + (stack)))

/* What each record needs comes first, to share a line of the cache. */
struct cx_cali_node {
    /* For those who read the file. Zero at first. */
    int region, place, entered_from, entered; /* in the call tree */
    int meaning;                              /* to MPI */

    /* A node may name others before they are defined, so these wait for its first use. */
    bool linked;
    uint32_t marks;                           /* from this one up */
    struct cx_cali_node *notable;             /* the nearest with a role, from this one up */
    struct cx_cali_node *top[CX_CALI_STACKS]; /* the nearest on each stack, from this one up */
    struct cx_cali_value value;               /* its key is NULL if it has none */
    struct cx_cali_node *next_notable;        /* above this one, and with another role */
    struct cx_cali_node *parent;

    uint64_t id, key_id, parent_id;
    struct cx_cali_key *defines; /* once it has been used as an attribute */
    char text[];
};

struct cx_cali_file {
    const char *path;
    char *error; /* from cx_text; names the file, the place and the cause */
    struct cx_cali_lines lines;

    /* The current snapshot or globals. */
    int64_t index; /* of the snapshot, from 0 */
    CX_VECTOR(struct cx_cali_node *) chains;
    CX_VECTOR(struct cx_cali_value) immediates;
    uint32_t marks, immediate_roles;
    const struct cx_cali_value *by_role[CX_CALI_ROLES]; /* of those */

    bool early; /* written before the nested flag */
    struct cx_arena arena;
    struct cx_catalog nodes;
    struct cx_table names;
    CX_VECTOR(struct cx_cali_node *) unlinked;
};

/* `path` must outlive the file. A failure shows when it is read, and one is to be shorter than
 * `earlier_size`. */
void cx_cali_open(struct cx_cali_file *file, const char *path, int64_t earlier_size);
void cx_cali_close(struct cx_cali_file *file);

/* A reading that only looks ahead passes over damage, which the reading proper will report. It must
 * not pass over this: a failure that may not come again, such as a lack of memory. Or NULL. */
static inline const char *cx_cali_mishap(const struct cx_cali_file *file)
{
    return file->lines.mishap ? file->error : nullptr;
}

/* Moves to the next snapshot or globals. False at the end, and on failure, which sets `error`. */
bool cx_cali_next(struct cx_cali_file *file);

/* These keep the first failure, at the current record, and give false. */
#define cx_cali_fail(file, ...) cx_cali_refuse(file, cx_text(__VA_ARGS__))
bool cx_cali_refuse(struct cx_cali_file *file, char *cause);
bool cx_cali_out_of_memory(struct cx_cali_file *file);

/* The innermost value of a role in the current record, or NULL. */
static inline const struct cx_cali_value *cx_cali_get(const struct cx_cali_file *file,
                                                      enum cx_cali_role role)
{
    if (!(file->marks >> role & 1))
        return nullptr;
    if (file->immediate_roles >> role & 1)
        return file->by_role[role];
    struct cx_cali_node *const *chain = file->chains.items;
    while (!((*chain)->marks >> role & 1))
        chain++;
    const struct cx_cali_node *node = (*chain)->notable;
    while (node->value.key->role != role)
        node = node->next_notable;
    return &node->value;
}

enum { CX_CALI_EVENTS = 1 << CX_CALI_BEGIN | 1 << CX_CALI_FINISH | 1 << CX_CALI_SET };

/* The begin, end or set event of the current record, or NULL. */
static inline const struct cx_cali_value *cx_cali_event(const struct cx_cali_file *file)
{
    uint32_t events = file->marks & CX_CALI_EVENTS;
    return events ? cx_cali_get(file, __builtin_ctz(events)) : nullptr;
}

#define CX_CALI_LATEST_TIME INT64_C(2000000000000000000) /* nanoseconds; 63 years */

/* For the two below: the rare cases. */
bool cx_cali_refuse_int(struct cx_cali_file *file, const struct cx_cali_value *found, int lowest,
                        int highest);
bool cx_cali_real_time(struct cx_cali_file *file, const struct cx_cali_value *found,
                       int64_t *nanoseconds);

/* These leave the result alone if the record has no such value, and fail if it is out of range. */
static inline bool cx_cali_get_int(struct cx_cali_file *file, enum cx_cali_role role, int lowest,
                                   int highest, int *value)
{
    const struct cx_cali_value *found = cx_cali_get(file, role);
    int64_t number;

    if (!found)
        return true;
    if (!cx_cali_as_integer(&found->datum, &number) || number < lowest || number > highest)
        return cx_cali_refuse_int(file, found, lowest, highest);
    *value = (int)number;
    return true;
}

CX_INLINE bool cx_cali_get_time(struct cx_cali_file *file, enum cx_cali_role role,
                                int64_t *nanoseconds)
{
    const struct cx_cali_value *found = cx_cali_get(file, role);
    int64_t time;

    if (!found)
        return true;
    if (!cx_cali_as_integer(&found->datum, &time) || ckd_mul(&time, time, found->key->tick) ||
        time < 0 || time > CX_CALI_LATEST_TIME)
        return cx_cali_real_time(file, found, nanoseconds);
    *nanoseconds = time;
    return true;
}

/* The attribute of this name, or NULL if the file has not defined it so far. */
struct cx_cali_key *cx_cali_key_named(struct cx_cali_file *file, const char *name);

/* Walks the attributes. `*cursor` starts as NULL. Gives NULL at the end and on failure. */
struct cx_cali_key *cx_cali_next_key(struct cx_cali_file *file, void **cursor);

static inline double cx_cali_progress(const struct cx_cali_file *file)
{
    int64_t size = file->lines.input.size;
    return size ? (double)cx_cali_line_offset(&file->lines) / (double)size : 1;
}

#endif
