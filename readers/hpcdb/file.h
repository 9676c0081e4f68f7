/* One file of an HPCToolkit database: a header that points to sections, structures that point to
 * each other by file offset, and a footer. Numbers are little-endian.
 *
 * A function that gives NULL or false has failed the profile. `what` names the place for that. */
#ifndef CX_READERS_HPCDB_FILE_H
#define CX_READERS_HPCDB_FILE_H

#include "stream/input.h"
#include "stream/profile.h"
#include "support/arena.h"
#include "support/text.h"

#include <endian.h>

#define CX_HPCDB_MAGIC "HPCTOOLKIT"

enum cx_hpcdb_kind {
    CX_HPCDB_META,
    CX_HPCDB_PROFILE,
    CX_HPCDB_TRACE,
    CX_HPCDB_CCT,
    CX_HPCDB_KINDS
};

struct cx_hpcdb_file {
    struct cx_profile *profile;
    const char *path;
    struct cx_input input;
    bool is_open;
    const uint8_t *whole;   /* meta.db is held in memory, with a zero after it */
    struct cx_arena loaded; /* from the other files; reset it when done with the bytes */
};

/* An array that lies within its file. Later versions may lengthen the items. */
struct cx_hpcdb_array {
    uint64_t start, count, stride;
};

const char *cx_hpcdb_file_name(enum cx_hpcdb_kind kind);

/* Closing is needed after a failure too, and accepts a zeroed file. */
bool cx_hpcdb_open(struct cx_hpcdb_file *file, struct cx_profile *profile, const char *path,
                   enum cx_hpcdb_kind kind);
void cx_hpcdb_close(struct cx_hpcdb_file *file);

#define cx_hpcdb_fail(file, offset, ...) cx_hpcdb_refuse(file, offset, cx_text(__VA_ARGS__))
bool cx_hpcdb_refuse(struct cx_hpcdb_file *file, uint64_t offset, char *cause);

/* Whether the array is within the file, and its items have at least `needed` bytes. */
bool cx_hpcdb_check(struct cx_hpcdb_file *file, struct cx_hpcdb_array array, size_t needed,
                    const char *what);

const uint8_t *cx_hpcdb_load(struct cx_hpcdb_file *file, uint64_t offset, uint64_t count,
                             size_t size, const char *what);

/* The first bytes of a section, by its position in the header. */
const uint8_t *cx_hpcdb_section(struct cx_hpcdb_file *file, int section, size_t size,
                                const char *what);

/* A string of meta.db. It is "" at offset 0, and after a failure. */
const char *cx_hpcdb_string(struct cx_hpcdb_file *meta, uint64_t offset);

static inline uint64_t cx_hpcdb_item(struct cx_hpcdb_array array, uint64_t index)
{
    return array.start + index * array.stride;
}

static inline uint64_t cx_hpcdb_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;

    memcpy(&number, bytes, size);
    return le64toh(number);
}

#define U16(bytes) ((uint16_t)cx_hpcdb_number(bytes, 2))
#define U32(bytes) ((uint32_t)cx_hpcdb_number(bytes, 4))
#define U64(bytes) cx_hpcdb_number(bytes, 8)

#endif
