/* From addresses to names: by .hpcstruct files, else by the binary, else as module and offset. */
#ifndef CX_READERS_HPCRUN_NAMES_H
#define CX_READERS_HPCRUN_NAMES_H

#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

#include <cortex/events.h>

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

enum { CX_HPCRUN_NAME_ROOM = 288 };

struct cx_hpcrun_span {
    uint64_t start, end;
    const char *function, *file;
    int line;
};

/* What is known of one module's code, from the most exact to the least. */
enum cx_hpcrun_detail { CX_STATEMENTS, CX_PROCEDURES, CX_SYMBOLS, CX_DETAIL_COUNT };

/* What is known of the file that this machine has at a module's path. */
enum cx_hpcrun_build { CX_UNTRIED, CX_UNJUDGED, CX_ABSENT, CX_OTHER_BUILD, CX_SAME_BUILD };

struct cx_hpcrun_code {
    struct cx_entry entry;
    CX_VECTOR(struct cx_hpcrun_span) spans[CX_DETAIL_COUNT];
    bool sorted, symbols_read, refusal_noted;
    const char *path;
    struct cx_hpcrun_code *structure; /* itself, or the same binary under another path */
    enum cx_hpcrun_build build;
    time_t modified;
};

/* The sources that are open on the files of one folder share these. */
struct cx_hpcrun_names {
    struct cx_hpcrun_names *next;
    struct stat folder;
    int users;
    glob_t structures;

    atomic_bool exhausted; /* memory has run out, so names are missing */

    pthread_mutex_t lock; /* of the rest */
    bool structures_read, binaries_noted;
    bool some_absent, some_confirmed, some_refuted; /* among the binaries */
    struct cx_table modules;
    struct cx_arena texts;
};

/* Structure files are looked for in a measurements folder, in its structs/ and next to it. NULL
 * when memory runs out. */
struct cx_hpcrun_names *cx_hpcrun_names_open(const char *folder);

/* Accepts NULL. */
void cx_hpcrun_names_close(struct cx_hpcrun_names *names);

/* An address in no module, with the two roots as dense files have them: 0, and 1 for partial call
 * paths. */
uint64_t cx_hpcrun_canonical(uint64_t address);

/* `module` is "" for none. A binary that changed after `measured` is not used. The name may be in
 * `spare`. */
cortex_region cx_hpcrun_describe(struct cx_hpcrun_names *names, time_t measured, const char *module,
                                 uint64_t address, bool after_call,
                                 char spare[CX_HPCRUN_NAME_ROOM]);

/* Whether a call that returns to the address is in another function or line than the address. */
bool cx_hpcrun_call_differs(struct cx_hpcrun_names *names, time_t measured, const char *module,
                            uint64_t address);

/* ---- For the sources of names. When memory runs out, these give NULL or false and set
 * `exhausted`. ---- */

struct cx_hpcrun_code *cx_hpcrun_code_of(struct cx_hpcrun_names *names, const char *module);
bool cx_hpcrun_add_span(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code,
                        enum cx_hpcrun_detail detail, struct cx_hpcrun_span span);
const char *cx_hpcrun_keep(struct cx_hpcrun_names *names, const char *text);

/* A damaged file gives a notice, and the names before the damage. */
void cx_hpcrun_read_structure(struct cx_hpcrun_names *names, const char *path);

/* Adds CX_SYMBOLS, if the module is an ELF file on this machine. */
void cx_hpcrun_read_symbols(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code);

/* How many of the addresses directly follow a call instruction in an ELF file. SIZE_MAX if its
 * instructions are not known. */
size_t cx_hpcrun_count_returns(const char *path, const uint64_t *addresses, size_t count);

#endif
