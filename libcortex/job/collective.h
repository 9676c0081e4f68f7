/* The memory behind cortex_describe_collective. */
#ifndef CX_JOB_COLLECTIVE_H
#define CX_JOB_COLLECTIVE_H

#include <cortex/collective.h>

struct cx_description;

void cx_description_free(struct cx_description *description);

#endif
