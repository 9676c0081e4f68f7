/* The stretches of time that cortex_select_regions has chosen. */
#ifndef CX_STREAM_FILTER_H
#define CX_STREAM_FILTER_H

#include <stdbool.h>
#include <stdint.h>

struct cx_filter;

bool cx_filter_passes(const struct cx_filter *filter, int location, int64_t time);

/* Accepts NULL. */
void cx_filter_free(struct cx_filter *filter);

#endif
