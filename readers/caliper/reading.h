/* One pass over some of a run's files, which delivers their profile. */
#ifndef CX_CALIPER_READING_H
#define CX_CALIPER_READING_H

#include "readers/caliper/expand.h"
#include "readers/caliper/paths.h"
#include "readers/caliper/run.h"
#include "readers/caliper/threads.h"

/* A sample belongs to two trees. Each has its own metrics, so that nothing counts twice. */
enum cx_cali_tree { CX_CALI_BY_REGION, CX_CALI_BY_STACK, CX_CALI_TREES };

/* The metrics of one name, in all files. */
struct cx_cali_column {
    struct cx_entry entry;
    const cortex_arithmetic *arithmetic;
    bool inclusive;
    int metrics[CX_CALI_TREES]; /* counted from 1 */
    char name[];
};

struct cx_cali_reading {
    struct cx_profile *profile;
    struct cx_cali_file file;
    struct cx_cali_paths paths;
    struct cx_cali_threads threads;
    struct cx_cali_expander expander;
    struct cx_table columns;
    struct cx_cali_key visits, samples; /* columns that no file has */
    int outside;                        /* the node for no path, counted from 1 */
    bool has_attributes;
};

struct cx_cali_reading cx_cali_begin_reading(struct cx_profile *profile);
void cx_cali_read_part(struct cx_cali_reading *reading, struct cx_cali_run *run,
                       const struct cx_cali_part *part, int threads);
void cx_cali_end_reading(struct cx_cali_reading *reading);

/* Finds a column, or adds one that adds up as `like` does. NULL if that fails the profile. */
struct cx_cali_column *cx_cali_column(struct cx_cali_reading *reading, const char *name,
                                      const struct cx_cali_column *like);

#endif
