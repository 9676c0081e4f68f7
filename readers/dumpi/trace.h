/* The files of one DUMPI trace. */
#ifndef CX_READERS_DUMPI_TRACE_H
#define CX_READERS_DUMPI_TRACE_H

#include "readers/dumpi/names.h"
#include "stream/reader.h"

struct cx_dumpi_trace {
    struct cx_run run;
    struct cx_rank_files files;
    char meta[PATH_MAX]; /* empty if there is none */
    char lone[PATH_MAX]; /* the one file, if it belongs to no set */
    int rank;            /* of the file that was named; -1 for the whole trace */
    int version;
    bool size_assumed; /* from the caller or the number of files, as the trace does not tell it */
};

/* What the caller believes, which counts where the trace is silent. 0 and -1 for nothing. */
struct cx_belief {
    int size, rank;
};

/* On failure these give NULL, and a message from cx_text. */
struct cx_dumpi_trace *cx_dumpi_trace_around(const char *rank_file, struct cx_belief belief,
                                             char **error);
struct cx_dumpi_trace *cx_dumpi_trace_of_meta(const char *path, char **error);
struct cx_dumpi_trace *cx_dumpi_trace_of_prefix(const char *prefix, char **error);

#endif
