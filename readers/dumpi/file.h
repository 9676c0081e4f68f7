/* One open rank file. */
#ifndef CX_READERS_DUMPI_FILE_H
#define CX_READERS_DUMPI_FILE_H

#include "readers/dumpi/wire.h"
#include "stream/input.h"
#include "stream/reader.h"
#include "support/arena.h"

enum { CX_DUMPI_NO_MASK = 1 << 8 };

/* A file stores 16 bits of seconds, counted from the bias. */
struct cx_dumpi_clock {
    int32_t bias;
    int64_t elapsed;  /* at the last stop, with the wraps undone */
    uint32_t current; /* the stored second that the record's times are set to */
};

/* The mask, thread and seconds of a record, as stored. They seldom change between records. */
struct cx_dumpi_setting {
    uint64_t first, middle;
    uint32_t last;
};

#define CX_NO_SETTING ((struct cx_dumpi_setting){.first = UINT64_MAX})

struct dumpi_profile {
    struct cx_reader reader;
    cortex_dumpi_profile *handle; /* its owner, if a program opened the file by name */
    struct cx_input input;
    int version;
    bool indexed;
    int64_t sections[CX_SECTIONS]; /* offsets; 0 if absent */
    bool keep_stored_times;

    bool begun, ended, finalized;
    struct cx_dumpi_clock cpu_clock, wall_clock;

    /* The current record. */
    struct cx_call call;
    unsigned mask;
    unsigned prefix_size;
    struct cx_dumpi_setting setting;
    dumpi_time cpu, wall;
    cortex_arguments arguments;
    dumpi_perfinfo *counters;
    struct cx_arena arrays;

    /* Why decoding stopped short: it needs the buffer to reach this far, or cannot go on. */
    size_t wanted;
    const char *damage;

    /* Why a section that may be whole could not be read. The records then end in failure, since
     * whoever asked for the section takes it to be absent. */
    const char *mishap;

    char path[];
};

/* Opens `path`, or else its gzipped or unpacked form. `version` is assumed if the file has lost its
 * header. On failure gives NULL, and a message from cx_text in `*error`. */
dumpi_profile *cx_dumpi_open(const char *path, int version, char **error);

const struct cx_call *cx_dumpi_next(struct cx_reader *reader);
int cx_dumpi_pour(struct cx_reader *reader, const struct cx_outlet *outlet, int most);

#endif
