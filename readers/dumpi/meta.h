/* The .meta file of a trace: lines of key=value. */
#ifndef CX_READERS_DUMPI_META_H
#define CX_READERS_DUMPI_META_H

#include <limits.h>

struct cx_dumpi_meta {
    int ranks;
    int version;
    char prefix[PATH_MAX]; /* as it was when the trace was recorded; may be empty */
};

/* Gives NULL, or a message from cx_text. */
char *cx_dumpi_read_meta(const char *path, struct cx_dumpi_meta *meta);

/* Whether there is a .meta file of this prefix, and its path. */
bool cx_dumpi_meta_of(const char *prefix, char path[PATH_MAX]);

#endif
