/* The data files. They are arrays of the writer's own structs, which need not be aligned. */
#ifndef CX_BLPROF_RECORDS_H
#define CX_BLPROF_RECORDS_H

#include "readers/blprof/folder.h"
#include "stream/input.h"
#include "support/text.h"

/* A base block is an array of counts, and then one of times. */
enum cx_bl_kind { CX_BL_COUNTS, CX_BL_TIMES, CX_BL_REGION_EVENTS, CX_BL_CALLS, CX_BL_MESSAGES };

static inline int64_t cx_bl_size_of(enum cx_bl_kind kind, int real_size)
{
    static const int sizes[][2] = {[CX_BL_COUNTS] = {8, 8},
                                   [CX_BL_TIMES] = {4, 8},
                                   [CX_BL_REGION_EVENTS] = {12, 16},
                                   [CX_BL_CALLS] = {32, 40},
                                   [CX_BL_MESSAGES] = {20, 24}};

    return sizes[kind][real_size == 8];
}

/* Goes through a rank's records of one kind, from block to block. */
struct cx_bl_cursor {
    struct cx_input input;
    const struct cx_bl_folder *folder;
    int rank;
    enum cx_bl_kind kind;
    size_t size;       /* of a record */
    size_t next_block; /* to go on with */
    const char *path;  /* of the open file, or NULL */
    int64_t block_end;
    char *error;
};

struct cx_bl_cursor cx_bl_start(const struct cx_bl_folder *folder, int rank, enum cx_bl_kind kind);

/* Gives NULL, or why the cursor has failed, as a message from cx_text. */
char *cx_bl_finish(struct cx_bl_cursor *cursor);

/* Goes to a record. False on failure. */
bool cx_bl_seek(struct cx_bl_cursor *cursor, size_t block, int64_t record);

/* Passes over so many records, for a cursor that has just been started. False on failure. */
bool cx_bl_skip(struct cx_bl_cursor *cursor, int64_t records);

/* Fails at the latest record, with a cause from cx_text. Gives false. */
bool cx_bl_refuse(struct cx_bl_cursor *cursor, char *cause);

/* Buffers the next records, one at least. False at the end, and on failure. */
bool cx_bl_refill(struct cx_bl_cursor *cursor);

static inline bool cx_bl_has_record(struct cx_bl_cursor *cursor)
{
    return (size_t)(cursor->input.end - cursor->input.at) >= cursor->size || cx_bl_refill(cursor);
}

/* Valid until the next one. NULL at the end, and on failure. */
static inline const uint8_t *cx_bl_next(struct cx_bl_cursor *cursor)
{
    if (!cx_bl_has_record(cursor))
        return nullptr;
    cursor->input.at += cursor->size;
    return cursor->input.at - cursor->size;
}

static inline int32_t cx_bl_int(const uint8_t *field)
{
    int32_t value;

    memcpy(&value, field, sizeof value);
    return value;
}

static inline int64_t cx_bl_long(const uint8_t *field)
{
    int64_t value;

    memcpy(&value, field, sizeof value);
    return value;
}

static inline double cx_bl_real(const uint8_t *field, size_t real_size)
{
    double seconds;
    float single;

    if (real_size == sizeof single) {
        memcpy(&single, field, sizeof single);
        return single;
    }
    memcpy(&seconds, field, sizeof seconds);
    return seconds;
}

static inline int64_t cx_bl_nanoseconds_from_zero(double seconds)
{
    return (int64_t)(seconds * 1e9 + 0.5);
}

static inline int64_t cx_bl_nanoseconds(double seconds)
{
    return seconds < 0 ? -cx_bl_nanoseconds_from_zero(-seconds)
                       : cx_bl_nanoseconds_from_zero(seconds);
}

/* Reads seconds as nanoseconds. Refuses NaN, and more than 15 years, so that sums stay in range. */
CX_INLINE bool cx_bl_time(struct cx_bl_cursor *cursor, const uint8_t *field, int64_t *time)
{
    double seconds = cx_bl_real(field, (size_t)cursor->folder->real_size);

    if (!(__builtin_fabs(seconds) < 5e8)) {
        cx_bl_refuse(cursor, cx_text("%g seconds is not a possible time", seconds));
        return false;
    }
    *time = cx_bl_nanoseconds(seconds);
    return true;
}

#endif
