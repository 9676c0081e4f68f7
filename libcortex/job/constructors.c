/* Who is in the group or communicator that each constructor makes, by MPI's rules. */
#include "job/meeting.h"

/* The group that a number stands for on a rank, or NULL. */
static const struct cx_group *guest_group(struct cx_surveyor *surveyor,
                                          const struct cx_guest *guest, dumpi_group number)
{
    if (number == DUMPI_GROUP_EMPTY)
        return cx_group_of(&surveyor->job->groups, nullptr, 0);
    return (uint16_t)number < guest->groups.count ? guest->groups.items[(uint16_t)number] : nullptr;
}

static const struct cx_comm_facts *facts_of(struct cx_surveyor *surveyor, struct cx_guest *guest,
                                            dumpi_comm number)
{
    const struct cx_comm *comm = cx_guest_comm(surveyor, guest, number);
    return comm ? &comm->facts : &cx_unknown_comm;
}

#define GROUP(number) guest_group(surveyor, guest, number)
#define MAKE(function, type, member, result) \
    case function: {                         \
        const type *a = call->arguments;     \
        number = a->member;                  \
        group = result;                      \
        break;                               \
    }
#define COMBINE(function, type)    \
    MAKE(function, type, newgroup, \
         cx_group_combine(groups, function, GROUP(a->group1), GROUP(a->group2)))
#define SELECT(function, type, include, ranks, ranges) \
    MAKE(function, type, newgroup,                     \
         cx_group_select(groups, GROUP(a->group), include, a->count, ranks, ranges))

/* MPI may give out one handle several times, so a number is never forgotten, only replaced. */
void cx_guest_make_group(struct cx_surveyor *surveyor, struct cx_guest *guest,
                         const struct cx_call *call)
{
    struct cx_groups *groups = &surveyor->job->groups;
    const struct cx_group *group = nullptr;
    dumpi_group number = DUMPI_GROUP_NULL;

    switch (call->function) {
        MAKE(DUMPI_Comm_group, dumpi_comm_group, group, facts_of(surveyor, guest, a->comm)->group)
        MAKE(DUMPI_Comm_remote_group, dumpi_comm_remote_group, group,
             facts_of(surveyor, guest, a->comm)->remote)
        MAKE(DUMPI_Win_get_group, dumpi_win_get_group, group, nullptr)
        MAKE(DUMPI_File_get_group, dumpi_file_get_group, group, nullptr)
        COMBINE(DUMPI_Group_union, dumpi_group_union)
        COMBINE(DUMPI_Group_intersection, dumpi_group_intersection)
        COMBINE(DUMPI_Group_difference, dumpi_group_difference)
        SELECT(DUMPI_Group_incl, dumpi_group_incl, true, a->ranks, nullptr)
        SELECT(DUMPI_Group_excl, dumpi_group_excl, false, a->ranks, nullptr)
        SELECT(DUMPI_Group_range_incl, dumpi_group_range_incl, true, nullptr, a->ranges)
        SELECT(DUMPI_Group_range_excl, dumpi_group_range_excl, false, nullptr, a->ranges)
    default:
        break;
    }
    if (CX_REACH(guest->groups, (uint16_t)number))
        guest->groups.items[(uint16_t)number] = group;
    else
        surveyor->survey->exhausted = true;
}

static const cortex_arguments *arguments_of(const struct cx_guest *guest)
{
    return guest->extract.call.arguments;
}

static bool gets_one(const struct cx_guest *guest)
{
    return guest->child < 0 || guest->child >= DUMPI_FIRST_USER_COMM;
}

/* Which of the parent's groups a guest is in. An intracommunicator has the one side. */
static bool side_of(const struct cx_guest *guest)
{
    return guest->comm->facts.public.low;
}

static void give(struct cx_guest *guest, const struct cx_group *group,
                 const struct cx_group *remote)
{
    const cortex_comm *parent = &guest->comm->facts.public;

    if (!group)
        return;
    cx_facts_set_groups(&guest->made, group, remote);
    guest->made.public.low = remote && parent->low;
    guest->made.public.from_inter = remote || parent->from_inter;
}

static void create_grid(struct cx_groups *groups, struct cx_guest *guest)
{
    const dumpi_cart_create *call = &arguments_of(guest)->as_cart_create;
    int64_t cells = call->ndim == 0 || call->dims ? 1 : 0;

    for (int i = 0; cells > 0 && i < call->ndim; i++)
        cells = cells * call->dims[i] <= CX_MOST_RANKS ? cells * call->dims[i] : 0;
    if (cells <= 0)
        return;
    give(guest, cx_group_prefix(groups, guest->comm->facts.group, (int)cells), nullptr);
    guest->made.grid = cx_group_of(groups, call->dims, call->ndim);
}

static void slice_grid(struct cx_groups *groups, struct cx_guest *guest)
{
    const dumpi_cart_sub *call = &arguments_of(guest)->as_cart_sub;
    const struct cx_comm_facts *parent = &guest->comm->facts;
    int *lengths = calloc((size_t)call->ndim + 1, sizeof *lengths), count = 0;

    groups->exhausted |= !lengths;
    if (lengths && parent->grid && parent->grid->size == call->ndim &&
        (call->ndim == 0 || call->remain_dims)) {
        give(guest,
             cx_group_slice(groups, parent->group, parent->grid, call->remain_dims,
                            parent->public.rank),
             nullptr);
        for (int i = 0; i < call->ndim; i++)
            if (call->remain_dims[i])
                lengths[count++] = parent->grid->members[i];
        guest->made.grid = cx_group_of(groups, lengths, count);
    }
    free(lengths);
}

/* The constructors whose result follows from a rank's own arguments. MPICH never reorders the
 * ranks of a topology. */
static void construct_alone(struct cx_surveyor *surveyor, struct cx_guest *guest)
{
    struct cx_groups *groups = &surveyor->job->groups;
    const struct cx_comm_facts *parent = &guest->comm->facts;

    switch (guest->meeting->function) {
    case DUMPI_Comm_dup:
        give(guest, parent->group, parent->remote);
        guest->made.grid = parent->grid;
        break;
    case DUMPI_Comm_create:
        give(guest, GROUP(arguments_of(guest)->as_comm_create.group), nullptr);
        break;
    case DUMPI_Graph_create:
        give(guest,
             cx_group_prefix(groups, parent->group, arguments_of(guest)->as_graph_create.nodes),
             nullptr);
        break;
    case DUMPI_Cart_create:
        create_grid(groups, guest);
        break;
    default:
        slice_grid(groups, guest);
    }
}

static int compare(int a, int b)
{
    return (a > b) - (a < b);
}

/* Guests are far apart in memory, so what they are sorted by is copied. */
struct splitter {
    int colour, side, key, rank;
    struct cx_guest *guest;
};

static int by_colour_side_and_key(const void *first, const void *second)
{
    const struct splitter *a = first, *b = second;

    if (a->colour != b->colour)
        return compare(a->colour, b->colour);
    if (a->side != b->side)
        return compare(a->side, b->side);
    return a->key != b->key ? compare(a->key, b->key) : compare(a->rank, b->rank);
}

static void sort_guests(struct cx_meeting *meeting, struct splitter *order)
{
    struct splitter *next = order;

    CX_EACH (guest, meeting->guests) {
        const dumpi_comm_split *call = &arguments_of(*guest)->as_comm_split;
        *next++ = (struct splitter){call->color, side_of(*guest), call->key,
                                    (*guest)->comm->facts.public.rank, *guest};
    }
    qsort(order, meeting->guests.count, sizeof *order, by_colour_side_and_key);
    CX_EACH (guest, meeting->guests)
        *guest = order++->guest;
}

static void split(struct cx_groups *groups, struct cx_meeting *meeting)
{
    struct cx_guest **guests = meeting->guests.items;
    int count = (int)meeting->guests.count;
    struct splitter *order = malloc((size_t)count * (sizeof *order + sizeof(int)));

    if (!order) {
        groups->exhausted = true;
        return;
    }
    int *ranks = (int *)(order + count);
    sort_guests(meeting, order);
    for (int first = 0, end = 0; first < count; first = end) {
        int middle = first;
        for (; end < count && order[end].colour == order[first].colour; end++) {
            ranks[end] = guests[end]->rank;
            middle += !order[end].side;
        }
        const struct cx_group *sides[] = {cx_group_of(groups, ranks + first, middle - first),
                                          cx_group_of(groups, ranks + middle, end - middle)};
        for (int i = first; i < end; i++)
            give(guests[i], sides[order[i].side],
                 guests[i]->comm->facts.remote ? sides[!order[i].side] : nullptr);
    }
    free(order);
}

/* A guest from each side of a complete meeting on an intercommunicator. */
static void pick_sides(const struct cx_meeting *meeting, struct cx_guest *sides[2])
{
    sides[0] = sides[1] = meeting->guests.items[0];
    CX_EACH (guest, meeting->guests)
        sides[side_of(*guest)] = *guest;
}

static void create_inter(struct cx_surveyor *surveyor, struct cx_meeting *meeting)
{
    struct cx_guest *sides[2];
    const struct cx_group *groups[2];

    pick_sides(meeting, sides);
    for (int side = 0; side < 2; side++)
        groups[side] =
            guest_group(surveyor, sides[side], arguments_of(sides[side])->as_comm_create.group);
    CX_EACH (guest, meeting->guests)
        if (groups[0] && groups[1])
            give(*guest, groups[side_of(*guest)], groups[!side_of(*guest)]);
}

/* The group that says it is not high comes first. If both say the same, MPICH's low group does. */
static void merge(struct cx_groups *groups, struct cx_meeting *meeting)
{
    struct cx_guest *sides[2];

    pick_sides(meeting, sides);
    bool low_first = !arguments_of(sides[true])->as_intercomm_merge.high ||
                     arguments_of(sides[false])->as_intercomm_merge.high;
    const struct cx_comm_facts *first = &sides[low_first]->comm->facts;
    const struct cx_group *merged =
        cx_group_combine(groups, DUMPI_Group_union, first->group, first->remote);
    CX_EACH (guest, meeting->guests)
        give(*guest, merged, nullptr);
}

static void bridge(struct cx_meeting *meeting, const struct cx_meeting *partner)
{
    const struct cx_group *group = meeting->leader->comm->facts.group,
                          *remote = partner->leader->comm->facts.group;

    CX_EACH (guest, meeting->guests) {
        give(*guest, group, remote);
        (*guest)->made.public.low = group->members[0] < remote->members[0];
    }
}

struct cx_child {
    struct cx_entry entry;
    struct child_key {
        struct cx_meeting_key meeting;
        int64_t group;
    } key;
    int number, context;
    int members_served;
};

static void mark_contexts(const struct cx_surveyor *surveyor, const struct cx_group *group,
                          bool *taken)
{
    for (int i = 0; group && i < group->size; i++) {
        CX_EACH (comm, surveyor->guests[group->members[i]].comms.by_number)
            if (*comm && (*comm)->state == CX_COMM_READY && (*comm)->facts.context >= 0)
                taken[(*comm)->facts.context] = true;
    }
}

/* Contexts are given out in rotation, so that one comes back as late as it can. */
static int free_context(struct cx_surveyor *surveyor, const struct cx_comm_facts *facts)
{
    bool taken[CX_CONTEXTS] = {false};

    if (surveyor->last_number >= CX_CONTEXTS) {
        mark_contexts(surveyor, facts->group, taken);
        mark_contexts(surveyor, facts->remote, taken);
    }
    for (int tried = CX_FIRST_CONTEXT; tried < CX_CONTEXTS; tried++) {
        if (++surveyor->last_context == CX_CONTEXTS)
            surveyor->last_context = CX_FIRST_CONTEXT;
        if (!taken[surveyor->last_context])
            return surveyor->last_context;
    }
    return CORTEX_UNKNOWN;
}

static void disown(struct cx_guest *guest, const char *why)
{
    guest->made = cx_unknown_comm;
    guest->made.unknown = why;
}

/* Gives a guest its rank in what was made, and the number and context that all members share. */
static void enrol(struct cx_surveyor *surveyor, struct cx_guest *guest,
                  const struct cx_meeting_key *meeting)
{
    struct cx_comm_facts *made = &guest->made;

    if (!made->group || !gets_one(guest))
        return;
    made->public.rank = cx_group_position(&surveyor->job->groups, made->group, guest->rank);
    if (made->public.rank < 0 || (made->remote && made->remote->size == 0)) {
        disown(guest, "the recorded arguments leave this rank out");
        return;
    }
    struct child_key key = {
        *meeting, (made->remote && !made->public.low ? made->remote : made->group)->serial};
    struct cx_child *child = surveyor->last_served;
    if (!child || memcmp(&child->key, &key, sizeof key) != 0)
        child = surveyor->last_served =
            cx_table_obtain(&surveyor->children, &key, sizeof key, sizeof *child);
    if (!child || surveyor->last_number == INT32_MAX) {
        surveyor->survey->exhausted = true;
        return;
    }
    if (child->members_served++ == 0) {
        child->number = ++surveyor->last_number;
        child->context = free_context(surveyor, made);
    }
    made->public.number = child->number;
    made->context = child->context;
    if (child->members_served == made->public.size + made->public.remote_size) {
        surveyor->last_served = nullptr;
        cx_table_remove(&surveyor->children, child);
        free(child);
    }
    if (made->context == CORTEX_UNKNOWN)
        disown(guest, "its ranks already hold 2044 communicators, which is the limit");
}

void cx_settle_constructor(struct cx_surveyor *surveyor, struct cx_meeting *meeting,
                           struct cx_meeting *partner, const char *absence)
{
    dumpi_function function = meeting->function;
    bool inter = meeting->guests.items[0]->comm->facts.remote != nullptr;
    bool needs_all = function == DUMPI_Comm_split || function == DUMPI_Intercomm_create ||
                     function == DUMPI_Intercomm_merge || (function == DUMPI_Comm_create && inter);

    CX_EACH (guest, meeting->guests) {
        disown(*guest, needs_all && absence
                           ? absence
                           : "its arguments are invalid, or name a group that no record shows");
        if (!needs_all)
            construct_alone(surveyor, *guest);
    }
    if (needs_all && absence)
        return;
    if (function == DUMPI_Comm_split) {
        split(&surveyor->job->groups, meeting);
    } else if (function == DUMPI_Intercomm_merge) {
        merge(&surveyor->job->groups, meeting);
    } else if (function == DUMPI_Intercomm_create) {
        bridge(meeting, partner);
        bridge(partner, meeting);
        CX_EACH (guest, partner->guests)
            enrol(surveyor, *guest, &meeting->key);
    } else if (needs_all) {
        create_inter(surveyor, meeting);
    }
    CX_EACH (guest, meeting->guests)
        enrol(surveyor, *guest, &meeting->key);
}
