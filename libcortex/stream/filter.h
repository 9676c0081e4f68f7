/* The stretches of time that cortex_select_regions has chosen. */
#ifndef CX_STREAM_FILTER_H
#define CX_STREAM_FILTER_H

#include "support/vector.h"

/* Both ends belong to it. */
struct cx_window {
    int location;
    int64_t first, last;
};

typedef CX_VECTOR(struct cx_window) cx_window_list;

struct cx_filter {
    bool includes_all;
    cx_window_list included, excluded;
};

/* Before it is asked: sorts the windows, and joins those that overlap. */
void cx_filter_complete(struct cx_filter *filter);

bool cx_filter_passes(const struct cx_filter *filter, int location, int64_t time);

/* Accepts NULL. */
void cx_filter_free(struct cx_filter *filter);

#endif
