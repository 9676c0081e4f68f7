/* What a file format provides to libcortex. */
#ifndef CX_STREAM_READER_H
#define CX_STREAM_READER_H

#include "stream/files.h"

#include <cortex/calls.h>
#include <cortex/comm.h>
#include <cortex/stream.h>

/* For the few functions that every record passes through. */
#define CX_INLINE [[gnu::always_inline]] static inline
#define CX_USUALLY(condition) __builtin_expect(!!(condition), true)
#define CX_SELDOM(condition) __builtin_expect(!!(condition), false)

enum { CX_MOST_RANKS = 1 << 22, CX_MOST_DECLARED_COMMS = 2044 };

/* A call whose time overlaps another thread's comes twice: see lanes.h. */
enum cx_phase { CX_WHOLE, CX_BEGIN, CX_END };

/* An MPI call, as a callback takes it. No pointer is NULL. */
struct cx_call {
    dumpi_function function;
    uint16_t thread;
    uint8_t phase, lane;
    const void *arguments;
    const dumpi_time *cpu, *wall;
    const dumpi_perfinfo *perf;
    int64_t index;
};

/* Callbacks that take records just as they are read. */
struct cx_outlet {
    const libundumpi_unsafe_fun *callbacks; /* by function; NULL where a record needs more */
    void *user;
    const struct cx_call **current; /* is pointed at the record that they get */
    const int *active;
    bool open; /* a callback ends the flow by clearing this or `*active` */
};

/* The MPI calls of one rank. A format embeds this first in a struct of its own. */
struct cx_reader {
    /* Valid until the next one. NULL at the end, and on failure, which sets `error`. */
    const struct cx_call *(*next)(struct cx_reader *reader);

    /* May be NULL. Gives the outlet up to `most` records, and tells how many. It leaves all that is
     * unusual to `next`, and is faster than a loop around that. */
    int (*pour)(struct cx_reader *reader, const struct cx_outlet *outlet, int most);

    const struct cx_reader_methods *methods;
    const char *path;
    dumpi_profile *dumpi; /* the same reader, if it is on a DUMPI file */
    char *error;          /* from cx_text; names the file, the place and the cause */

    /* Calls whose arrays nobody will look at. They may be delivered as NULL. */
    bool unread[DUMPI_END_OF_STREAM];
};

struct cx_reader_methods {
    void (*close)(struct cx_reader *reader);
    void (*rewind)(struct cx_reader *reader);
    double (*progress)(const struct cx_reader *reader); /* from 0 to 1 */

    /* These give false where the file does not tell. The caller frees `sizes->size` and `*host`. */
    bool (*count_calls)(struct cx_reader *reader, dumpi_footer *counts);
    bool (*type_sizes)(struct cx_reader *reader, dumpi_sizeof *sizes);
    bool (*host)(struct cx_reader *reader, char **host);

    /* NULL unless the format lists the members of communicators, and has no calls that make them.
     * Gives the number, rank, size and members of one, or false. All its members know it under the
     * same handle, one of CX_MOST_DECLARED_COMMS from DUMPI_FIRST_USER_COMM on. */
    bool (*declared_comm)(struct cx_reader *reader, dumpi_comm handle, cortex_comm *facts);
};

/* The files of one run. A format embeds this first in a struct of its own. */
struct cx_run {
    const struct cx_run_methods *methods;
    int size; /* of the world; 0 if nothing tells it */
};

struct cx_profile;

struct cx_run_methods {
    const char *format_name;
    void (*close)(struct cx_run *run);

    /* Delivers all of the profile through stream/profile.h. It may be called again. */
    void (*read_profile)(struct cx_run *run, struct cx_profile *profile);

    /* May be NULL: see cortex_read_rank_profile. */
    void (*read_rank_profile)(struct cx_run *run, struct cx_profile *profile, int rank);

    /* NULL if the run has no MPI calls. On failure gives NULL, and a message from cx_text. */
    struct cx_reader *(*open_rank)(struct cx_run *run, int rank, char **error);

    void (*list_files)(const struct cx_run *run, struct cx_files *files);

    /* These may be NULL: see cortex_part_path and cortex_join. */
    const char *(*part_path)(const struct cx_run *run, size_t index);
    bool (*join)(struct cx_run *run, const struct cx_run *other);
};

/* For calls without times or counters. */
extern const dumpi_time cx_no_time;
extern dumpi_perfinfo cx_no_counters; /* const would put its 12 kB into the library file */

/* A call from a translator, which may have left out the times and counters. */
static inline struct cx_call cx_posted_call(dumpi_function function, const void *arguments,
                                            uint16_t thread, const dumpi_time *cpu,
                                            const dumpi_time *wall, const dumpi_perfinfo *perf)
{
    return (struct cx_call){.function = function,
                            .thread = thread,
                            .arguments = arguments,
                            .cpu = cpu ? cpu : &cx_no_time,
                            .wall = wall ? wall : &cx_no_time,
                            .perf = perf ? perf : &cx_no_counters};
}

static inline int64_t cx_nanoseconds(dumpi_clock clock)
{
    return clock.sec * INT64_C(1000000000) + clock.nsec;
}

#endif
