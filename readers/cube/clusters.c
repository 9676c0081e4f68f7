#include "readers/cube/clusters.h"

#include "support/text.h"

#include <limits.h>

#define MAPPING "CLUSTER MAPPING "

enum { MOST_CELLS = 1 << 26 }; /* of iterations or clusters, times ranks */

struct cube_clusters {
    size_t ranks;
    int *shares;                    /* by cluster and rank: how many iterations it holds */
    const struct cube_part **parts; /* by expanded node */
};

/* An expanded node, before the nodes are in preorder. */
struct draft {
    struct cube_node node;
    const struct cube_part *parts;
    int size, next_position;
};

/* The nodes of different clusters merge if they have the same path. */
struct path {
    struct cx_entry entry;
    struct {
        int parent, region, line, parameters;
    } key;
    int draft; /* counted from 1 */
};

struct expansion {
    struct cube *cube;
    struct cube_clusters *clusters;
    int loop, iterations, cluster_count;
    int *tops;       /* the stored node of each cluster, and then the one after the last cluster */
    int *cluster_at; /* by stored node, counted from 1 */
    int *mapping;    /* by iteration and rank: the cluster */
    int *draft_of;   /* by stored node */
    int *parameters; /* by stored node: a number that equal parameters share */
    int part_count;
    CX_VECTOR(struct draft) drafts;
    struct cx_table paths;
};

static const char *attribute(const struct cube *cube, const char *name)
{
    CX_EACH (found, cube->attributes)
        if (strcmp(found->name, name) == 0)
            return found->value;
    return "";
}

static bool find_clusters(struct expansion *expansion)
{
    struct cube *cube = expansion->cube;
    int id, node;

    if (!cx_parse_int(attribute(cube, "CLUSTER ROOT CNODE ID"), 0, INT_MAX, &id) ||
        (expansion->loop = cx_cube_find_id(cube, CUBE_NODE, id)) == CORTEX_NONE)
        return cx_cube_fail(cube, "the attribute CLUSTER ROOT CNODE ID names no node");
    for (node = expansion->loop + 1;
         node < cube->stored_nodes && cube->nodes.items[node].parent >= expansion->loop; node++)
        if (cube->nodes.items[node].parent == expansion->loop) {
            expansion->tops[expansion->cluster_count++] = node;
            expansion->cluster_at[node] = expansion->cluster_count;
        }
    expansion->tops[expansion->cluster_count] = node;
    return true;
}

static bool read_mapping(struct expansion *expansion, const struct cube_attribute *mapping,
                         int *clusters_of)
{
    struct cube *cube = expansion->cube;
    size_t ranks = expansion->clusters->ranks;
    const char *at = mapping->value;

    for (size_t rank = 0; rank < ranks; rank++) {
        char *end;
        long id = strtol(at, &end, 10);
        int node = end > at && id == (int)id ? cx_cube_find_id(cube, CUBE_NODE, (int)id) : -1;

        if (node < 0 || !expansion->cluster_at[node])
            return cx_cube_fail(cube, "the attribute %s names no cluster for rank %zu",
                                mapping->name, rank);
        clusters_of[rank] = expansion->cluster_at[node] - 1;
        expansion->clusters->shares[(size_t)clusters_of[rank] * ranks + rank]++;
        at = end + (*end == ',');
    }
    return true;
}

static bool read_mappings(struct expansion *expansion)
{
    struct cube *cube = expansion->cube;
    size_t ranks = expansion->clusters->ranks = (size_t)cube->run.size;
    int most = ranks ? MOST_CELLS / (int)ranks : 0, found = 0, iteration;

    if (!cx_parse_int(attribute(cube, "CLUSTER ITERATION COUNT"), 1, (int)cube->attributes.count,
                      &expansion->iterations))
        return cx_cube_fail(cube,
                            "the attribute CLUSTER ITERATION COUNT does not fit the mappings");
    if (expansion->iterations > most || expansion->cluster_count > most)
        return cx_cube_fail(cube, "there are more than %d clusters or iterations", most);

    bool *seen = cx_cube_take(cube, (size_t)expansion->iterations, sizeof(bool));
    expansion->mapping = cx_cube_take(cube, (size_t)expansion->iterations * ranks, sizeof(int));
    expansion->clusters->shares =
        cx_cube_take(cube, (size_t)expansion->cluster_count * ranks, sizeof(int));
    CX_EACH (mapping, cube->attributes) {
        if (cube->error || strncmp(mapping->name, MAPPING, strlen(MAPPING)) != 0 ||
            !cx_parse_int(mapping->name + strlen(MAPPING), 0, expansion->iterations - 1,
                          &iteration) ||
            seen[iteration])
            continue;
        seen[iteration] = true;
        found += read_mapping(expansion, mapping, expansion->mapping + (size_t)iteration * ranks);
    }
    return found == expansion->iterations ||
           cx_cube_fail(cube, "only %d of %d iterations have a CLUSTER MAPPING attribute", found,
                        expansion->iterations);
}

/* Points nodes with equal parameters to the first of them, whose index then stands for the text. */
static bool number_parameters(struct expansion *expansion)
{
    struct cube *cube = expansion->cube;
    struct path *entries = calloc((size_t)cube->stored_nodes, sizeof *entries);
    struct cx_table texts = {};
    bool numbered = entries;

    for (int node = 0; numbered && node < cube->stored_nodes; node++) {
        const char *text = cube->nodes.items[node].parameters;
        struct path *first = cx_table_find(&texts, text, strlen(text));

        expansion->parameters[node] = first ? (int)(first - entries) : node;
        numbered = first || cx_table_add(&texts, &entries[node], text, strlen(text));
    }
    cx_table_clear(&texts, nullptr);
    free(entries);
    return numbered || cx_cube_out_of_memory(cube);
}

/* Makes a stored node part of the draft for its path, with the region given. */
static bool add_part(struct expansion *expansion, struct cube_part part, int region)
{
    struct cube *cube = expansion->cube;
    struct cube_node node = cube->nodes.items[part.stored_node];
    bool is_top = expansion->cluster_at[part.stored_node];
    struct cube_part *kept = cx_cube_take(cube, 1, sizeof *kept);

    if (++expansion->part_count > CUBE_MOST_THINGS)
        return cx_cube_fail(cube, "the clusters expand to more than %d nodes", CUBE_MOST_THINGS);
    node.parent = node.parent < 0 ? CORTEX_NONE : expansion->draft_of[node.parent];
    node.region = region;
    node.children = 0;
    node.parameters = is_top ? "" : node.parameters;

    struct path wanted = {.key = {node.parent, region, is_top ? 0 : node.line,
                                  is_top ? 0 : expansion->parameters[part.stored_node]}};
    if (part.cluster == CORTEX_NONE) /* merges with nothing */
        wanted.key.parameters = -1 - part.stored_node;

    struct path *path =
        cx_table_obtain(&expansion->paths, &wanted.key, sizeof wanted.key, sizeof *path);
    if (!kept || !path ||
        (!path->draft && !CX_APPEND(expansion->drafts, (struct draft){.node = node})))
        return cx_cube_out_of_memory(cube);
    if (!path->draft)
        path->draft = (int)expansion->drafts.count;

    struct draft *draft = &expansion->drafts.items[path->draft - 1];
    expansion->draft_of[part.stored_node] = path->draft - 1;
    part.next = draft->parts;
    *kept = part;
    draft->parts = kept;
    return true;
}

static bool add_iteration(struct expansion *expansion, int iteration, int *last_used)
{
    struct cube *cube = expansion->cube;
    const int *clusters_of = expansion->mapping + (size_t)iteration * expansion->clusters->ranks;
    const struct cube_node *nodes = cube->nodes.items;
    struct cube_region region = cube->regions.items[nodes[expansion->tops[*clusters_of]].region];
    char name[32];

    region.name = region.mangled_name =
        cx_cube_keep(cube, name, (size_t)snprintf(name, sizeof name, "iteration=%d", iteration));
    if (!CX_APPEND(cube->regions, region))
        return cx_cube_out_of_memory(cube);
    for (size_t rank = 0; rank < expansion->clusters->ranks; rank++) {
        int cluster = clusters_of[rank], top = expansion->tops[cluster];

        if (last_used[cluster] == iteration + 1)
            continue;
        last_used[cluster] = iteration + 1;
        for (int node = top; node < expansion->tops[cluster + 1]; node++)
            if (!add_part(expansion, (struct cube_part){nullptr, node, cluster, clusters_of},
                          node == top ? (int)cube->regions.count - 1 : nodes[node].region))
                return false;
    }
    return true;
}

static bool draft_nodes(struct expansion *expansion)
{
    struct cube *cube = expansion->cube;
    int *last_used = cx_cube_take(cube, (size_t)expansion->cluster_count, sizeof(int));
    int after_loop = expansion->tops[expansion->cluster_count];

    for (int node = 0; node < cube->stored_nodes && !cube->error;
         node = node == expansion->loop ? after_loop : node + 1)
        add_part(expansion, (struct cube_part){nullptr, node, CORTEX_NONE, nullptr},
                 cube->nodes.items[node].region);
    for (int i = 0; i < expansion->iterations && !cube->error; i++)
        add_iteration(expansion, i, last_used);
    return !cube->error;
}

/* Puts the drafts in preorder, which also numbers them. */
static bool replace_nodes(struct expansion *expansion)
{
    struct cube *cube = expansion->cube;
    struct draft *drafts = expansion->drafts.items;
    size_t count = expansion->drafts.count;
    int next_root = 0;

    expansion->clusters->parts = cx_cube_take(cube, count, sizeof(const struct cube_part *));
    if (!expansion->clusters->parts || !CX_RESERVE(cube->nodes, count))
        return cx_cube_out_of_memory(cube);
    cube->nodes.count = count;
    for (size_t i = count; i-- > 0;) {
        drafts[i].size++;
        if (drafts[i].node.parent != CORTEX_NONE) {
            drafts[drafts[i].node.parent].size += drafts[i].size;
            drafts[drafts[i].node.parent].node.children++;
        }
    }
    CX_EACH (draft, expansion->drafts) {
        struct draft *parent = draft->node.parent < 0 ? nullptr : &drafts[draft->node.parent];
        int *position = parent ? &parent->next_position : &next_root;

        draft->node.id = *position;
        draft->node.parent = parent ? parent->node.id : CORTEX_NONE;
        draft->next_position = *position + 1;
        *position += draft->size;
        cube->nodes.items[draft->node.id] = draft->node;
        expansion->clusters->parts[draft->node.id] = draft->parts;
    }
    cube->clusters = expansion->clusters;
    return true;
}

bool cx_cube_expand_clusters(struct cube *cube)
{
    if (!cube->is_archive || strcmp(attribute(cube, "CLUSTERING"), "ON") != 0)
        return true;

    size_t nodes = cube->nodes.count;
    struct expansion expansion = {.cube = cube,
                                  .clusters = cx_cube_take(cube, 1, sizeof(struct cube_clusters)),
                                  .tops = cx_cube_take(cube, nodes, sizeof(int)),
                                  .cluster_at = cx_cube_take(cube, nodes, sizeof(int)),
                                  .draft_of = cx_cube_take(cube, nodes, sizeof(int)),
                                  .parameters = cx_cube_take(cube, nodes, sizeof(int))};
    bool expanded = !cube->error && find_clusters(&expansion) && read_mappings(&expansion) &&
                    number_parameters(&expansion) && draft_nodes(&expansion) &&
                    replace_nodes(&expansion);

    cx_table_clear(&expansion.paths, free);
    free(expansion.drafts.items);
    return expanded;
}

const struct cube_part *cx_cube_parts(const struct cube *cube, int node)
{
    return cube->clusters->parts[node];
}

void cx_cube_add_part(const struct cube *cube, const struct cube_part *part,
                      const cortex_arithmetic *arithmetic, const cortex_word *row, cortex_word *sum)
{
    const struct cube_clusters *clusters = cube->clusters;
    size_t words = (size_t)arithmetic->words;
    cortex_word share[words];

    for (size_t location = 0; location < cube->locations.count; location++) {
        int rank = cube_process_of(cube, location)->rank;

        memcpy(share, row + location * words, sizeof share);
        if (part->cluster != CORTEX_NONE) {
            if (rank < 0 || part->clusters_of[rank] != part->cluster)
                continue;
            cx_cube_divide(
                arithmetic, share,
                clusters->shares[(size_t)part->cluster * clusters->ranks + (size_t)rank]);
        }
        arithmetic->add(arithmetic, sum + location * words, share);
    }
}
