/* Matching the definitions of later sources with what the tree has. */
#ifndef CX_TREE_MATCH_H
#define CX_TREE_MATCH_H

#include "tree/model.h"

/* Before the second source is read. The first pays for none of this unless there is one. */
void cx_note_first_source(cortex_tree *tree);

/* Each gives the id of what looks like this, or else `fresh`, which the caller must then add. A
 * node has the tree's ids for its parent and region. */
int cx_match_attribute(cortex_tree *tree, cortex_attribute attribute, int fresh);
int cx_match_module(cortex_tree *tree, const char *path, int fresh);
int cx_match_region(cortex_tree *tree, const cortex_region *region, int fresh);
int cx_match_node(cortex_tree *tree, const cortex_node *node, int fresh);

void cx_matching_free(cortex_tree *tree);

#endif
