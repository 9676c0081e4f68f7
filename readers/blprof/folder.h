/* A bl_prof folder, as its text headers describe it. It has up to three families of files. Each
 * flush of the profiler appends a block for every rank to a family's data files. */
#ifndef CX_BLPROF_FOLDER_H
#define CX_BLPROF_FOLDER_H

#include "stream/reader.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

#include <pthread.h>

enum cx_bl_family { CX_BL_BASE, CX_BL_TRACE, CX_BL_COMM, CX_BL_FAMILIES };

/* The names of the families' top headers. */
extern const char *const cx_bl_top_headers[CX_BL_FAMILIES];

struct cx_bl_block {
    const char *path;
    int64_t offset;
    int64_t region_events; /* which come first, in the trace */
    int64_t records;
};

struct cx_bl_barrier {
    const char *name;
    size_t block;
    int64_t record;
};

/* The name of a function, which all ranks share. */
struct cx_bl_function {
    struct cx_entry entry;
    size_t serial; /* in the folder, from 0 */
    char name[];
};

struct cx_bl_rank {
    CX_VECTOR(struct cx_bl_block) blocks[CX_BL_FAMILIES];
    CX_VECTOR(const struct cx_bl_function *) functions; /* by its own numbers; or NULL */
    CX_VECTOR(struct cx_bl_barrier) barriers;
    const char *host;
    int64_t clock_offset;
};

/* Its strings are kept once each, so equal ones are the same pointer. */
struct cx_bl_folder {
    struct cx_run run;
    char *path;
    struct cx_table strings, functions;
    struct cx_arena arena; /* of the functions */
    CX_VECTOR(const char *) files;
    bool has[CX_BL_FAMILIES];
    struct cx_bl_rank *ranks;
    CX_VECTOR(const char *) base_functions;
    CX_VECTOR(const char *) regions;    /* by rank 0's numbers; unused ones are NULL */
    CX_VECTOR(const char *) attributes; /* names and values in turn */

    int real_size;    /* 8 or 4; 0 while it is not known */
    bool swapped;     /* whether the writer had the other byte order */
    bool old_regions; /* up to AMReX 18.04, a region event has its time last */

    /* So that a second reading does not repeat the notices of the first. */
    bool told_of_calls, told_of_regions;

    pthread_mutex_t lock; /* for the rest, as ranks are opened by several threads */
    bool aligned, exhausted, told_of_omissions;
};

/* These give NULL, or a message from cx_text. */
char *cx_bl_read_headers(struct cx_bl_folder *folder, enum cx_bl_family family);
char *cx_bl_infer_layout(struct cx_bl_folder *folder);

/* Sets the clock offsets, or gives a notice of why it cannot. False when memory runs out. */
bool cx_bl_align_clocks(struct cx_bl_folder *folder);

/* The ranks that a reading takes. The first is its location 0. */
struct cx_bl_span {
    int first, count;
    bool alone; /* other threads may be reading too, so it gives no notices */
};

void cx_bl_read_rank_profile(struct cx_run *run, struct cx_profile *profile, int rank);
void cx_bl_read_profile(struct cx_run *run, struct cx_profile *profile);
void cx_bl_deliver_calls(struct cx_bl_folder *folder, struct cx_profile *profile,
                         struct cx_bl_span span);
void cx_bl_deliver_regions(struct cx_bl_folder *folder, struct cx_profile *profile,
                           struct cx_bl_span span);
struct cx_reader *cx_bl_open_rank(struct cx_run *run, int rank, char **error);

#endif
