/* From addresses to names: by .hpcstruct files, else by the binary, else as module and offset. */
#ifndef CX_READERS_HPCRUN_NAMES_H
#define CX_READERS_HPCRUN_NAMES_H

#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

#include <cortex/events.h>

#include <glob.h>
#include <time.h>

enum { CX_HPCRUN_NAME_ROOM = 288 };

struct cx_hpcrun_span {
    uint64_t start, end;
    const char *function, *file;
    int line;
};

/* What is known of one module's code, from the most exact to the least. */
enum cx_hpcrun_detail { CX_STATEMENTS, CX_PROCEDURES, CX_SYMBOLS, CX_DETAIL_COUNT };

struct cx_hpcrun_code {
    struct cx_entry entry;
    CX_VECTOR(struct cx_hpcrun_span) spans[CX_DETAIL_COUNT];
    bool sorted, binary_tried;
    const char *path;
};

/* A zeroed one knows no names. */
struct cx_hpcrun_names {
    glob_t structures;
    time_t measured; /* when a file of the run was written */
    bool structures_read, binaries_noted;
    struct cx_table modules;
    struct cx_arena texts;
};

/* Looks in a measurements folder, in its structs/ and next to it. */
void cx_hpcrun_find_structures(struct cx_hpcrun_names *names, const char *folder);
void cx_hpcrun_names_free(struct cx_hpcrun_names *names);

/* An address in no module, with the two roots as dense files have them: 0, and 1 for partial call
 * paths. */
uint64_t cx_hpcrun_canonical(uint64_t address);

/* `module` is "" for none. The name may be in `spare`. */
cortex_region cx_hpcrun_describe(struct cx_hpcrun_names *names, const char *module,
                                 uint64_t address, bool after_call,
                                 char spare[CX_HPCRUN_NAME_ROOM]);

/* ---- For the sources of names. Those that give a pointer give NULL when memory runs out. ---- */

struct cx_hpcrun_code *cx_hpcrun_code_of(struct cx_hpcrun_names *names, const char *module);
const char *cx_hpcrun_keep(struct cx_hpcrun_names *names, const char *text);

/* A damaged file gives a notice, and the names before the damage. */
void cx_hpcrun_read_structure(struct cx_hpcrun_names *names, const char *path);

/* Adds CX_SYMBOLS, if the module is an ELF file on this machine. */
void cx_hpcrun_read_symbols(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code);

#endif
