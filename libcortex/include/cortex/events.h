/* What a profile is made of, in any format. <cortex/stream.h> delivers these, and <cortex/tree.h>
 * collects them.
 *
 * Things of each kind are numbered from 0 as they are defined, and are defined before they are
 * used. Every reading of a source numbers them alike. A text that is not known is "", never NULL.
 * What a callback gets lives until it returns, unless it says otherwise. */
#ifndef CORTEX_EVENTS_H
#define CORTEX_EVENTS_H

#include <cortex/common.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CORTEX_NONE = -1, /* no parent, child, line or rank */
    CORTEX_ALL = -1   /* all locations together */
};

/* ---- Metrics ---- */

typedef union cortex_word {
    double real;
    int64_t integer;
} cortex_word;

/* How the values of a metric add up, over locations and down the call tree alike. A value is
 * `words` words long. It lives as long as its source. */
typedef struct cortex_arithmetic cortex_arithmetic;
struct cortex_arithmetic {
    int words;
    const cortex_word *empty; /* the sum of nothing; NULL for zeros */
    void (*add)(const cortex_arithmetic *self, cortex_word *sum, const cortex_word *value);

    /* NULL if adding cannot be undone. Inclusive values then have no exclusive ones. */
    void (*subtract)(const cortex_arithmetic *self, cortex_word *sum, const cortex_word *value);
    double (*number)(const cortex_arithmetic *self, const cortex_word *value);
};

/* Integers add modulo 2^64 and are shown with a sign. Nanoseconds are integers, shown as seconds.
 * A mean has two words: a real sum and a real count. The mean of nothing is NaN, and its minimum
 * and maximum are 0. */
extern const cortex_arithmetic cortex_real_sum, cortex_integer_sum, cortex_nanosecond_sum,
    cortex_real_minimum, cortex_real_maximum, cortex_real_mean;

/* A node by itself, or with all below it. */
typedef enum cortex_view { CORTEX_EXCLUSIVE, CORTEX_INCLUSIVE } cortex_view;

/* A metric that is worked out from others after they have been added up. It lives as long as its
 * source. */
typedef struct cortex_formula cortex_formula;
struct cortex_formula {
    int operand_count;
    const int *operands; /* metrics, which may be defined later */

    /* `values[i][view]` is operand i at this node and location. The location may be CORTEX_ALL, and
     * the node is CORTEX_NONE for a sum of several. */
    double (*evaluate)(const cortex_formula *self, int node, int location, cortex_view view,
                       const double (*values)[2]);
};

typedef struct cortex_metric {
    int id;
    int parent; /* whose values contain this one's, or CORTEX_NONE */
    const char *name, *title, *unit, *description;

    const cortex_arithmetic *arithmetic;
    cortex_view stored;  /* what the delivered values are */
    bool only_as_stored; /* whether the other view has no meaning, as for a ratio */

    const cortex_formula *formula; /* if not NULL, no values are delivered */
    const char *unavailable;       /* if not "", why there are no values */
    bool hidden;                   /* it serves other metrics, and is listed only on request */
    bool preferred;                /* the one to show when none is asked for */
} cortex_metric;

static inline bool cortex_has_view(const cortex_metric *metric, cortex_view view)
{
    return metric->formula || view == metric->stored ||
           (!metric->only_as_stored && (view == CORTEX_INCLUSIVE || metric->arithmetic->subtract));
}

/* Inclusive, unless the metric has no such view. */
static inline cortex_view cortex_widest_view(const cortex_metric *metric)
{
    return cortex_has_view(metric, CORTEX_INCLUSIVE) ? CORTEX_INCLUSIVE : CORTEX_EXCLUSIVE;
}

/* A run of values, one for each of `count` consecutive locations. Values for the same place add
 * up. */
typedef struct cortex_values {
    int metric, node;
    int first_location, count;
    const cortex_word *words;
} cortex_values;

/* ---- Places ---- */

/* A thread, a GPU stream, or a whole run that was merged before it was stored. */
typedef struct cortex_location {
    int id;
    int rank, thread; /* or CORTEX_NONE */
    const char *name, *host;
    bool selected; /* if not, it has no values and no events: see cortex_select_ranks */
} cortex_location;

/* A function, a loop, an annotated region or an instruction. Names need not be unique. */
typedef struct cortex_region {
    int id;
    const char *name, *file;
    int line;           /* or CORTEX_NONE */
    const char *module; /* the program or library, */
    uint64_t address;   /* and the offset in it, or 0 */
} cortex_region;

/* A call path. Siblings may share a region. */
typedef struct cortex_node {
    int id;
    int parent; /* CORTEX_NONE for a root */
    int region;
    int64_t number;         /* what the file calls it, or else its id */
    int line;               /* of the call, or CORTEX_NONE */
    const char *parameters; /* such as "size=3, kind=odd" */
} cortex_node;

/* ---- Time, in nanoseconds. It does not run backwards on a location. ---- */

typedef struct cortex_event {
    int location, node;
    int64_t time;
} cortex_event;

/* Calls of one node on one location, added up. Several may come for the same place. They cost far
 * less than the events that they follow from. */
typedef struct cortex_tally {
    int location, node;
    int64_t calls, inclusive, exclusive;
    int64_t shortest, longest; /* exclusive time of one call */
} cortex_tally;

/* A named stretch of time, apart from the call tree. */
typedef struct cortex_range {
    int location;
    const char *name;
    int64_t start, stop;
    int number; /* what the file calls its name */
} cortex_range;

/* A format's raw record: see <cortex/records.h>. */
typedef struct cortex_record cortex_record;

#ifdef __cplusplus
}
#endif

#endif
