#include "job/placement.h"

#include "job/hosts.h"
#include "job/layout.h"
#include "stream/errors.h"
#include "stream/handle.h"
#include "support/text.h"

enum { TOLD = -1, MOST_SHARED = 16 };

struct cx_placement {
    uint32_t *nodes;
    bool *placed; /* only in a handle's own: the ranks that it has been told about */
    size_t unplaced;
    struct cx_table layouts;

    /* What a shared one was made from. */
    int ranks_per_node; /* or TOLD, rank by rank */
    char *origin;
};

struct cached_layout {
    struct cx_entry entry;
    int group_serial;
    cortex_layout *layout;
};

static void free_layout(void *cached)
{
    free(((struct cached_layout *)cached)->layout);
    free(cached);
}

void cx_placement_free(struct cx_placement *placement)
{
    if (!placement)
        return;
    cx_table_clear(&placement->layouts, free_layout);
    free(placement->nodes);
    free(placement->placed);
    free(placement->origin);
    free(placement);
}

void cx_placement_release(struct cx_placement *placement)
{
    if (placement && placement->placed)
        cx_placement_free(placement);
}

const uint32_t *cx_nodes_of(const struct cx_placement *placement)
{
    return placement->nodes;
}

void cx_use_placement(struct cx_handle *handle, struct cx_placement *placement)
{
    if (!placement)
        return;
    handle->placement = placement;
    handle->public.placement = placement->nodes;
    handle->placement_changes++;
}

static struct cx_placement *new_placement(const struct cx_job *job)
{
    struct cx_placement *placement = calloc(1, sizeof *placement);

    if (placement)
        placement->nodes = calloc((size_t)job->size + 1, sizeof *placement->nodes);
    if (placement && placement->nodes)
        return placement;
    free(placement);
    return nullptr;
}

/* Numbers nodes in the order in which their names first appear. */
struct roll {
    uint32_t *nodes;
    int ranks, named;
    struct cx_table names;
    uint32_t node_count;
};

struct name {
    struct cx_entry entry;
    uint32_t node;
    char text[];
};

static char *name_next_rank(char *text, void *context)
{
    struct roll *roll = context;
    size_t length = strlen(text);
    struct name *name = cx_table_find(&roll->names, text, length);

    if (roll->named == roll->ranks)
        return cx_text("the trace has only %d ranks", roll->ranks);
    if (strpbrk(text, " \t,;"))
        return cx_text("'%s' is not one name or number of a node", text);
    if (!name) {
        name = malloc(sizeof *name + length);
        if (!name || !cx_table_add(&roll->names, name, memcpy(name->text, text, length), length)) {
            free(name);
            return cx_text("out of memory");
        }
        name->node = roll->node_count++;
    }
    roll->nodes[roll->named++] = name->node;
    return nullptr;
}

static char *place_by_name(struct cx_job *job, cortex_team *together, const char *origin,
                           struct cx_placement *placement)
{
    struct roll roll = {.nodes = placement->nodes, .ranks = job->size};
    char *error = nullptr;

    if (strcmp(origin, "trace") != 0)
        error = cx_read_lines(origin, name_next_rank, &roll);
    else
        error = cx_read_hosts(job, together, name_next_rank, &roll);
    if (!error && roll.named < roll.ranks)
        error = cx_text("%s: it names the nodes of %d ranks, but the trace has %d", origin,
                        roll.named, roll.ranks);
    cx_table_clear(&roll.names, free);
    return error;
}

static struct cx_placement *share_new(struct cx_job *job, cortex_team *together, int ranks_per_node,
                                      const char *origin, char **error)
{
    struct cx_placement *placement = new_placement(job);

    if (placement) {
        placement->ranks_per_node = ranks_per_node;
        placement->origin = strdup(origin);
    }
    if (!placement || !placement->origin || !CX_RESERVE(job->placements, job->placements.count + 1))
        *error = cx_text("out of memory");
    else if (ranks_per_node == 0)
        *error = place_by_name(job, together, origin, placement);
    else
        for (int rank = 0; rank < job->size; rank++)
            placement->nodes[rank] = (uint32_t)(rank / ranks_per_node);
    if (*error) {
        cx_placement_free(placement);
        return nullptr;
    }
    job->placements.items[job->placements.count++] = placement;
    return placement;
}

struct cx_placement *cx_shared_placement(struct cx_job *job, cortex_team *together,
                                         int ranks_per_node, const char *nodes, char **error)
{
    struct cx_placement *found = nullptr;

    if (!nodes && ranks_per_node < 1) {
        *error = cx_text("a node cannot hold %d ranks", ranks_per_node);
        return nullptr;
    }
    ranks_per_node = nodes ? 0 : ranks_per_node;
    nodes = nodes ? nodes : "";
    pthread_mutex_lock(&job->lock);
    CX_EACH (placement, job->placements)
        if ((*placement)->ranks_per_node == ranks_per_node &&
            strcmp((*placement)->origin, nodes) == 0)
            found = *placement;
    if (!found)
        found = share_new(job, together, ranks_per_node, nodes, error);
    pthread_mutex_unlock(&job->lock);
    return found;
}

int cortex_placement_suggest(cortex_dumpi_profile *profile, int ranks_per_node, const char *nodes)
{
    struct cx_handle *handle = cx_handle_of(profile);
    char *error = nullptr;

    if (!handle->placement)
        cx_use_placement(handle,
                         cx_shared_placement(handle->job, nullptr, ranks_per_node, nodes, &error));
    if (error)
        cx_fail_with(handle, error);
    return handle->placement ? 0 : -1;
}

static bool own_placement(struct cx_handle *handle)
{
    size_t ranks = handle->public.nprocs;
    struct cx_placement *placement = new_placement(handle->job);

    if (placement)
        placement->placed = malloc(ranks);
    if (!placement || !placement->placed) {
        cx_placement_free(placement);
        return cx_out_of_memory(handle);
    }
    memcpy(placement->nodes, handle->public.placement, ranks * sizeof *placement->nodes);
    memset(placement->placed, handle->placement != nullptr, ranks);
    placement->unplaced = handle->placement ? 0 : ranks;
    cx_use_placement(handle, placement);
    return true;
}

/* CODES tells every handle of every rank. They then share one copy, and its layouts. */
static void share_own(struct cx_handle *handle)
{
    struct cx_job *job = handle->job;
    struct cx_placement *own = handle->placement, *same = nullptr;

    pthread_mutex_lock(&job->lock);
    CX_EACH (other, job->placements)
        if (memcmp((*other)->nodes, own->nodes, (size_t)job->size * sizeof *own->nodes) == 0)
            same = *other;
    if (same) {
        cx_use_placement(handle, same);
        cx_placement_free(own);
    } else if (job->placements.count < MOST_SHARED && CX_APPEND(job->placements, own)) {
        own->ranks_per_node = TOLD;
        free(own->placed);
        own->placed = nullptr;
    }
    pthread_mutex_unlock(&job->lock);
}

int cortex_placement_set(cortex_dumpi_profile *profile, uint32_t rank, uint32_t node)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle || rank >= profile->nprocs)
        return -1;
    bool is_own = handle->placement && handle->placement->placed;
    if (!is_own && handle->placement && profile->placement[rank] == node)
        return 0;
    if (!is_own && !own_placement(handle))
        return -1;
    struct cx_placement *own = handle->placement;
    bool completes = !own->placed[rank] && --own->unplaced == 0;
    own->nodes[rank] = node;
    own->placed[rank] = true;
    if (own->layouts.first) {
        cx_table_clear(&own->layouts, free_layout);
        handle->placement_changes++;
    }
    if (completes)
        share_own(handle);
    return 0;
}

int cortex_placement_get(const cortex_dumpi_profile *profile, uint32_t rank, uint32_t *node)
{
    if (!profile || rank >= profile->nprocs)
        return -1;
    *node = profile->placement[rank];
    return 0;
}

static const cortex_layout *layout_of(struct cx_handle *handle, const struct cx_group *group)
{
    struct cx_placement *placement = handle->placement;

    pthread_mutex_lock(&handle->job->lock);
    struct cached_layout *cached =
        cx_table_obtain(&placement->layouts, &group->serial, sizeof group->serial, sizeof *cached);
    if (cached && !cached->layout)
        cached->layout = cx_lay_out(group, placement->nodes, placement->placed);
    const cortex_layout *layout = cached ? cached->layout : nullptr;
    pthread_mutex_unlock(&handle->job->lock);
    if (!layout)
        cx_out_of_memory(handle);
    return layout && layout->node_count < group->size ? layout : nullptr;
}

const cortex_layout *cortex_comm_layout(cortex_dumpi_profile *profile, const cortex_comm *comm)
{
    struct cx_handle *handle = cx_handle_of(profile);
    struct cx_comm *own = (struct cx_comm *)comm;

    if (!handle->placement || !own->facts.group)
        return nullptr;
    if (own->layout_for != handle->placement_changes) {
        own->layout = layout_of(handle, own->facts.group);
        own->layout_for = handle->placement_changes;
    }
    return own->layout;
}
