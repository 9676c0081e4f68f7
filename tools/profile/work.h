/* What a command works on: the sources, their merged tree and the chosen metrics. */
#ifndef CX_TOOLS_PROFILE_WORK_H
#define CX_TOOLS_PROFILE_WORK_H

#include "tools/profile/commands.h"
#include "tools/profile/rows.h"

struct work {
    const struct request *request;
    struct output *out;
    const char *folder;      /* for a command that opens `out` on files of its own */
    cortex_source **sources; /* one for each path */
    bool damaged;            /* a source broke off: what it gave is shown, and the command fails */

    /* Unless the command takes NO_TREE. */
    cortex_tree *tree;
    const cortex_definitions *has;
    int *metrics;
    int metric_count;
    bool renumbers; /* whether number_of has to look at the node */

    int selected_count; /* of locations */

    /* The first ids of those that came after the first source. */
    int second_metrics, second_locations;
};

/* Gives an exit status. */
int build_tree(struct work *work);

/* Readies one of the metrics. False if there is nothing to show of it. */
bool load_metric(struct work *work, int metric);

/* What a file calls a node. Those of several files would clash, so it is then the tree's id. */
int64_t number_of(const struct work *work, int node);

/* All nodes. The caller frees them. */
int *list_depth_first(const struct work *work);

/* Writes all nodes, depth first, on as many threads as the chosen metrics allow. */
typedef void node_writer(struct sheet *sheet, const struct work *work, int node);
void write_nodes(const struct sheet *sheet, const struct work *work, node_writer *write);

/* Passes a node's name with its parameters to `write`. */
void write_label(struct output *out, const struct work *work, int node,
                 void (*write)(struct output *out, const char *text));

/* The same as a cell, indented by its depth. */
void label_cell(struct sheet *sheet, const struct work *work, int node);

/* How many threads may ask for the values of these metrics. */
int threads_for(const struct work *work, const int *metrics, int count);

void value_cell(struct sheet *sheet, const struct work *work, int metric, int node, int location,
                cortex_view view);

/* Text has a sheet for each metric, under a heading. The other styles have one for all. */
void begin_metric(struct sheet *sheet, const struct work *work, int metric,
                  const struct column *columns);

#endif
