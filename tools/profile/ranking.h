/* What tree, flat and diff share: the order of nodes, and how a value spreads over locations. */
#ifndef CX_TOOLS_PROFILE_RANKING_H
#define CX_TOOLS_PROFILE_RANKING_H

#include "tools/profile/work.h"

struct ranked {
    double weight;
    int id;
};

/* Heaviest first, and otherwise by id. NaN comes last. */
void sort_by_weight(struct ranked *items, size_t count);

/* Of all roots. */
double total_of(const struct work *work, int metric);

/* Nodes in the order of their rows. */
struct ranking {
    const struct work *work;
    const int *metrics;
    int metric_count;
    double total; /* of the first metric */
    int *nodes;   /* for the caller to free */
    size_t count;
};

/* Depth first, with the heaviest sibling first, within --depth and --threshold. A node weighs the
 * most that any of the metrics gives it. */
struct ranking rank_nodes(const struct work *work, const int *metrics, int metric_count);

/* For `struct rows` whose context is a ranking. */
void prefetch_ranked(size_t first, int count, const void *context);

/* In text, a share has one decimal. */
void percent_cell(struct sheet *sheet, double part, double total);

/* Four cells, for the sum of these nodes on each selected location. */
void spread_cells(struct sheet *sheet, const struct work *work, int metric, const int *nodes,
                  int count, cortex_view view);

/* Of a row with those, as `struct rows` counts it. */
static inline size_t spread_effort(const struct work *work)
{
    return 1 + (size_t)work->has->location_count / 256;
}

#define SPREAD_COLUMN(work, name) {name, (work)->has->location_count > 1 ? NUMBER_WIDTH : 0}
#define SPREAD_COLUMNS(work)                                                             \
    SPREAD_COLUMN(work, "min"), SPREAD_COLUMN(work, "mean"), SPREAD_COLUMN(work, "max"), \
        SPREAD_COLUMN(work, "deviation")

#endif
