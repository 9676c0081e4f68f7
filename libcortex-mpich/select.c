/* Applies the rules and the settings to a call. */
#include "libcortex-mpich/rules.h"
#include "libcortex-mpich/settings.h"

struct group cx_own_side(const cortex_comm *comm, const struct schedule *out)
{
    return (struct group){.rank = comm->rank,
                          .size = comm->size,
                          .layout = cortex_comm_layout(out->profile, comm),
                          .comm = comm};
}

struct group cx_whole(const cortex_comm *comm, const struct schedule *out)
{
    if (comm->remote_size == 0)
        return cx_own_side(comm, out);
    return (struct group){
        .rank = comm->rank, .size = comm->size, .remote_size = comm->remote_size, .comm = comm};
}

static unsigned facts_about(const struct group *group, const cortex_collective *call)
{
    const cortex_layout *layout = group->layout;
    int power = power_of_two_in(group->size);
    unsigned facts = call->in_place ? IN_PLACE : NOT_IN_PLACE;

    facts |= group->remote_size ? INTER : 0;
    facts |= group->size == power ? POWER_OF_TWO : 0;
    facts |= call->commutative ? COMMUTATIVE : 0;
    facts |= call->predefined_op ? PREDEFINED_OP : 0;
    facts |= call->recv.count >= power ? ENOUGH_ELEMENTS : 0;
    if (layout)
        facts |= SHARES_NODES | (layout->node_count > 1 ? SEVERAL_NODES : 0) |
                 (layout->consecutive ? CONSECUTIVE : 0);
    if (call->function == DUMPI_Reduce_scatter && has_equal_blocks(group, &call->recv))
        facts |= EQUAL_BLOCKS;
    return facts;
}

static int64_t measure_of(enum measure measure, const struct group *group,
                          const cortex_collective *call)
{
    if (measure == TOTAL_ELEMENTS)
        return call->recv.count *
               (call->root == CORTEX_ROOT_HERE ? group->remote_size : group->size);
    if (measure == TOTAL_BYTES && !group->remote_size)
        return bytes_between(&call->recv, 0, group->size);
    return bytes_of(call);
}

static const struct algorithm *first_that_holds(const struct rule *rule, unsigned facts, int ranks,
                                                int64_t size)
{
    while ((rule->needs & ~facts) || (rule->fewer_ranks_than && ranks >= rule->fewer_ranks_than) ||
           (rule->smaller_than && size >= rule->smaller_than))
        rule++;
    return rule->algorithm;
}

void cx_run_collective(enum layer layer, const struct group *group, const cortex_collective *call,
                       struct schedule *out)
{
    const struct collective *collective = cx_collectives[call->function];
    const struct algorithm *forced = out->settings->forced[call->function][group->remote_size > 0],
                           *chosen = nullptr;
    unsigned facts = facts_about(group, call);
    int64_t size = measure_of(collective->measure, group, call);

    if (layer == DEVICE && group->layout && collective->device &&
        cx_device_takes(out->settings, call->function))
        chosen = first_that_holds(collective->device, facts, group->size, size);
    if (!chosen && layer != RULES && forced && !(forced->needs & ~facts))
        chosen = forced;
    if (!chosen)
        chosen = first_that_holds(collective->rules, facts, group->size, size);
    cx_run_algorithm(chosen, group, call, out);
}

void cx_run_algorithm(const struct algorithm *algorithm, const struct group *group,
                      const cortex_collective *call, struct schedule *out)
{
    const struct group *outer_group = out->group;
    const char *outer_name = out->algorithm;

    out->group = group;
    out->algorithm = algorithm->name;
    algorithm->steps(group, call, out);
    out->group = outer_group;
    out->algorithm = outer_name;
}
