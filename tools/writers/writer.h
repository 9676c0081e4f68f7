/* An output format of cortex-replay: a printer of the plain stream. Times are in nanoseconds. */
#ifndef CX_TOOLS_WRITERS_WRITER_H
#define CX_TOOLS_WRITERS_WRITER_H

#include "tools/common/output.h"

#include <cortex/parallel.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

/* What a writer is told about the run. Each thread has one, and takes one rank after another. */
struct replay {
    cortex_source *source;
    cortex_team *team;  /* NULL for one process */
    const char *title;  /* the source's path */
    struct output *out; /* open, unless the writer writes a folder */
    const char *folder; /* where such a writer puts its files; they are moved into place later */
    bool failed;        /* a writer sets this after it has complained; nothing is then kept */
    bool per_node;      /* --per-node */

    void *state;                  /* the writer's, zeroed */
    const void *context;          /* from whoever runs the writer */
    bool is_first;                /* of all threads of all processes */
    const int64_t *clock_offsets; /* by rank, with `one_clock` */

    cortex_dumpi_profile *profile; /* of the current rank; NULL for one that --ranks leaves empty */
    int rank;
    int64_t start; /* when that rank left MPI_Init, or else made its first call */
};

enum direction { SEND, RECEIVE, COLLECTIVE /* only with --no-translate */ };

/* Unless the writer has `runs`, a peer, tag or number of bytes may be CORTEX_UNKNOWN. A collective
 * has its root as the peer, or else CORTEX_NOBODY. */
struct message {
    enum direction direction;
    int peer, tag;
    dumpi_request request;       /* fresh on its rank; 0 if the call blocks */
    int64_t bytes;               /* of a receive: as posted, unless the writer has `sent_sizes` */
    int64_t ordinal;             /* with `ordinals`: see there */
    const cortex_origin *origin; /* of the current call, which may be the wait */
};

enum call_kind {
    START,       /* each rank's first call, which stands for MPI_Init; no message */
    BLOCKING,    /* a send, a receive, or a send and then a receive that go on together */
    NONBLOCKING, /* posts one message */
    WAIT,        /* completes 1 to 2047 of those, each exactly once */
    FINISH       /* each rank's last call, which stands for MPI_Finalize; no message */
};

/* Calls do not overlap. Of the time between two, what is not computation was spent in MPI calls
 * that move no message, or is cut away. --compute-scale has been applied to all three times. */
struct call {
    enum call_kind kind;
    int64_t compute; /* since the call before */
    int64_t start, stop;
    int count;
    const struct message *messages;
    const dumpi_request *requests; /* of a WAIT, in place of the messages, with `only_requests` */
};

/* The functions may be NULL. Those that end something are called after a failure too. */
struct writer {
    const char *name;
    bool writes_folder;

    /* The output is to be run. So the stream is checked first, and every rank of the world comes.
     * With --ranks the others are empty, and messages to and from them are left out. */
    bool runs;
    bool sent_sizes; /* with `runs`: a receive has the size of the message that it gets */

    /* Messages with the same sender, receiver and tag are numbered, so that a send and its receive
     * have the same `ordinal`. */
    bool ordinals;

    bool one_clock;     /* it needs common_time */
    bool only_counts;   /* a message may stand for more, as its origin's `repeats` tell */
    bool only_requests; /* of a wait, it needs no more than the numbers */
    bool only_peeks;    /* it ends ranks early, so what the library has to say is left for later */

    size_t state_size;
    void (*start)(struct replay *replay); /* each thread's */
    void (*begin)(struct replay *replay); /* the first one's, before any rank */
    void (*begin_rank)(struct replay *replay);

    /* A writer has one of these two: messages as they are posted, or calls with their times.
     * Untranslated collectives are no calls. */
    void (*message)(struct replay *replay, const struct message *message);
    void (*call)(struct replay *replay, const struct call *call);

    void (*end_rank)(struct replay *replay);

    /* After all ranks, each replay but the first writes its findings to `out`, and another takes
     * them over. They come in no order. */
    void (*hand_over)(struct replay *replay);
    void (*take_over)(struct replay *replay, cortex_parcel findings);

    void (*end)(struct replay *replay);  /* the first one's */
    void (*stop)(struct replay *replay); /* each thread's */
};

extern const struct writer text_writer, tsv_writer, jsonl_writer, summary_writer, matrix_writer,
    dumpi_writer, goal_writer, simgrid_writer, otf2_writer, perfetto_writer, html_writer;

static inline int64_t nanoseconds(dumpi_clock clock)
{
    return clock.sec * INT64_C(1000000000) + clock.nsec;
}

static inline int64_t time_since_start(const struct replay *replay, const struct message *message)
{
    return nanoseconds(message->origin->began) - replay->start;
}

/* A time of the current rank on a timeline of all. Never negative. */
static inline int64_t common_time(const struct replay *replay, int64_t time)
{
    time += replay->clock_offsets[replay->rank];
    return time > 0 ? time : 0;
}

static inline uint32_t node_of(const struct replay *replay, int rank)
{
    return (uint32_t)cortex_node_of(replay->source, rank);
}

/* Findings are read back as they were written, off the front of the parcel. */
static inline void read_bytes(cortex_parcel *findings, void *bytes, size_t size)
{
    memcpy(bytes, findings->data, size);
    *findings = (cortex_parcel){(const char *)findings->data + size, findings->size - size};
}

static inline void write_string(struct output *out, const char *text)
{
    write_bytes(out, text, strlen(text) + 1);
}

static inline const char *read_string(cortex_parcel *findings)
{
    const char *text = findings->data;
    size_t size = strlen(text) + 1;

    *findings = (cortex_parcel){text + size, findings->size - size};
    return text;
}

#endif
