/* What a rank cannot know from its own file: the communicators of the job, and the counts that
 * the tracer loses on intercommunicators. The first question has all ranks' files read. */
#ifndef CX_JOB_SURVEY_H
#define CX_JOB_SURVEY_H

#include "job/comms.h"

struct cx_job;
struct cx_survey;

/* What the constructor at record `index` made, which may be unknown. False if the stream failed. */
bool cx_survey_comm(struct cx_handle *handle, int64_t index, struct cx_comm_facts *facts);

/* One side of the current record, with an entry for each remote rank. Reports why if it cannot. */
bool cx_survey_blocks(struct cx_handle *handle, bool sending, int ranks, int *counts,
                      int64_t *sizes);

/* Takes the survey now, as a team has to. */
void cx_survey_together(struct cx_job *job);

void cx_survey_free(struct cx_survey *survey);

#endif
