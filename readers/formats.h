/* The formats that cortex_open knows. */
#ifndef CX_READERS_FORMATS_H
#define CX_READERS_FORMATS_H

#include "stream/reader.h"

enum { CX_LAST_RESORT = 1, CX_CERTAIN = 100 };

struct cx_format {
    /* How sure the format is that `path` is its own, going by content; 0 if it is not. */
    int (*bid)(const char *path);

    /* Sets `*only_rank` if `path` is one rank's part of the run. On failure gives NULL, and a
     * message from cx_text. The last resort gives no message if `path` is not its own after all. */
    struct cx_run *(*open)(const char *path, int *only_rank, char **error);
};

/* clang-format off */
#define CX_EACH_FORMAT(X) \
    X(cx_blprof_format, "AMReX profiles: a bl_prof folder") \
    X(cx_dumpi_format, "DUMPI traces: a .meta file, a rank's .bin file, or their folder") \
    X(cx_caliper_format, "Caliper data: a .cali file, or a folder of them") \
    X(cx_hpcrun_format, "HPCToolkit measurements: a .hpcrun or .hpctrace file, or their folder") \
    X(cx_cube_format, "CUBE profiles: a .cubex or .cube file, or Score-P's folder") \
    X(cx_hpcdb_format, "HPCToolkit databases: a folder with meta.db")
/* clang-format on */

#define CX_DECLARE_FORMAT(name, description) extern const struct cx_format name;
CX_EACH_FORMAT(CX_DECLARE_FORMAT)

#endif
