/* Communication records. Most MPI calls give two of them, one on entry and one on exit. */
#ifndef CX_BLPROF_MESSAGES_H
#define CX_BLPROF_MESSAGES_H

#include "readers/blprof/records.h"

/* Markers, which take the place of a size, a peer or a tag depending on the type. */
enum { CX_BL_BEFORE = -5, CX_BL_AFTER = -7 };

struct cx_bl_message {
    int type, size, peer, tag;
    int64_t time;
};

/* A rank's MPI calls, with its clock offset as it stands. NULL when memory runs out. */
struct cx_reader *cx_bl_new_reader(struct cx_bl_folder *folder, int rank, bool is_silent);

/* False at the end, and on failure. */
static inline bool cx_bl_next_message(struct cx_bl_cursor *cursor, struct cx_bl_message *message)
{
    const uint8_t *record = cx_bl_next(cursor);

    if (!record)
        return false;
    *message = (struct cx_bl_message){cx_bl_int(record), cx_bl_int(record + 4),
                                      cx_bl_int(record + 8), cx_bl_int(record + 12), 0};
    return cx_bl_time(cursor, record + 16, &message->time);
}

#endif
