/* The formats that cortex_open knows. */
#ifndef CX_READERS_FORMATS_H
#define CX_READERS_FORMATS_H

#include "stream/reader.h"

enum { CX_LAST_RESORT = 1, CX_CERTAIN = 100 };

struct cx_format {
    /* How sure the format is that `path` is its own, going by content; 0 if it is not. */
    int (*bid)(const char *path);

    /* Sets `*only_rank` if `path` is one rank's part of the run. On failure gives NULL, and a
     * message from cx_text. */
    struct cx_run *(*open)(const char *path, int *only_rank, char **error);
};

/* clang-format off */
#define CX_EACH_FORMAT(X) \
    X(cx_blprof_format) \
    X(cx_dumpi_format) \
    X(cx_caliper_format) \
    X(cx_hpcrun_format) \
    X(cx_cube_format) \
    X(cx_hpcdb_format)
/* clang-format on */

#define CX_DECLARE_FORMAT(name) extern const struct cx_format name;
CX_EACH_FORMAT(CX_DECLARE_FORMAT)

#endif
