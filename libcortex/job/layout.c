#include "job/layout.h"

struct seat {
    int64_t node;
    int rank;
};

static int by_node_and_rank(const void *first, const void *second)
{
    const struct seat *a = first, *b = second;
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node) : a->rank - b->rank;
}

/* Gives each rank the lowest rank on its node, and its position there. */
static bool find_leaders(const struct cx_group *group, const uint32_t *nodes, const bool *placed,
                         int *leader, int *position)
{
    struct seat *seats = calloc((size_t)group->size, sizeof *seats);

    if (!seats)
        return false;
    for (int rank = 0; rank < group->size; rank++) {
        int member = group->members[rank];
        seats[rank] =
            (struct seat){!placed || placed[member] ? (int64_t)nodes[member] : -1 - member, rank};
    }
    qsort(seats, (size_t)group->size, sizeof *seats, by_node_and_rank);
    for (int i = 0, first = 0; i < group->size; i++) {
        if (seats[i].node != seats[first].node)
            first = i;
        leader[seats[i].rank] = seats[first].rank;
        position[seats[i].rank] = i - first;
    }
    free(seats);
    return true;
}

cortex_layout *cx_lay_out(const struct cx_group *group, const uint32_t *nodes, const bool *placed)
{
    size_t size = (size_t)group->size;
    cortex_layout *layout = calloc(1, sizeof *layout + (5 * size + 1) * sizeof(int));

    if (!layout)
        return nullptr;
    int *leaders = (int *)(layout + 1), *node = leaders + size, *position = node + size;
    int *ranks = position + size, *first = ranks + size;
    if (!find_leaders(group, nodes, placed, node, position)) {
        free(layout);
        return nullptr;
    }
    *layout = (cortex_layout){0, leaders, node, position, first, ranks, true};
    for (int rank = 0; rank < group->size; rank++) {
        if (position[rank] == 0)
            leaders[layout->node_count++] = rank;
        node[rank] = position[rank] == 0 ? layout->node_count - 1 : node[node[rank]];
        layout->consecutive &= node[rank] == layout->node_count - 1;
        first[node[rank] + 1]++;
    }
    for (int n = 0; n < layout->node_count; n++)
        first[n + 1] += first[n];
    for (int rank = 0; rank < group->size; rank++)
        ranks[first[node[rank]] + position[rank]] = rank;
    return layout;
}
