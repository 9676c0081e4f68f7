/* Keeps the next sheet of every rank ready. Other threads read them while the caller runs. */
#ifndef CX_PLAIN_PROMPTER_H
#define CX_PLAIN_PROMPTER_H

#include "plain/cues.h"

/* For all ranks of the job, on up to its number of threads. NULL when memory runs out. */
struct cx_prompter *cx_prompter_start(const struct cx_cue_source *source, struct cx_job *job);

/* It is the caller's until it asks for that rank again, which it must not after the last. */
struct cx_sheet *cx_next_sheet(struct cx_prompter *prompter, int rank);

/* Settles a note of the rank, by the end at the latest. Its notes are paged in and out as it is
 * read, so this is left to whoever reads it next. False when memory runs out. */
bool cx_prompter_settle(struct cx_prompter *prompter, int rank, struct cx_match match);

/* Accepts NULL. */
void cx_prompter_end(struct cx_prompter *prompter);

#endif
