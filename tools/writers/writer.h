/* An output format of cortex-replay: a printer of the plain stream. */
#ifndef CX_TOOLS_WRITERS_WRITER_H
#define CX_TOOLS_WRITERS_WRITER_H

#include "tools/common/output.h"

#include <cortex/stream.h>

/* What a writer is told about the run. */
struct replay {
    cortex_source *source;
    struct output *out;
    cortex_dumpi_profile *profile; /* of the current rank */
    int rank;
    int64_t start; /* when that rank left MPI_Init, or else made its first call; nanoseconds */
};

enum direction { SEND, RECEIVE, COLLECTIVE /* only with --no-translate */ };

/* A peer, tag or number of bytes may be CORTEX_UNKNOWN. A collective has its root as the peer, or
 * else CORTEX_NOBODY. */
struct message {
    enum direction direction;
    int peer, tag;
    int64_t bytes;
    const cortex_origin *origin;
};

/* Members may be NULL. */
struct writer {
    const char *name;
    void (*begin)(struct replay *replay);
    void (*begin_rank)(struct replay *replay);
    void (*message)(struct replay *replay, const struct message *message);
    void (*end_rank)(struct replay *replay);
    void (*end)(struct replay *replay);
};

extern const struct writer text_writer, tsv_writer, jsonl_writer, summary_writer;

static inline int64_t nanoseconds(dumpi_clock clock)
{
    return clock.sec * INT64_C(1000000000) + clock.nsec;
}

#endif
