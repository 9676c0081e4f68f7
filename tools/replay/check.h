/* Proving that the stream runs to the end, before it is written or meanwhile. */
#ifndef CX_TOOLS_REPLAY_CHECK_H
#define CX_TOOLS_REPLAY_CHECK_H

#include "tools/replay/options.h"

#include <pthread.h>
#include <stdio.h>

struct check {
    const struct options *options;
    cortex_source *source;
    const libundumpi_callbacks *translation;

    bool passed;
    pthread_t thread;
    FILE *messages; /* what the thread has to say; NULL if there is no thread */
    char *text;
    size_t length;
};

/* Returns whether the stream passes, and prints the verdict if there is no writer. */
bool run_check(struct check *check);

/* Starts the check on a thread of its own if the writer can go on without its result, and tells
 * whether it has. The output has to be one that can be taken back. */
bool start_check(struct check *check);

/* Waits for that thread. Returns whether the stream was `written` and passes. */
bool finish_check(struct check *check, bool written);

#endif
