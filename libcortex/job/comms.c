#include "job/comms.h"

#include "job/job.h"
#include "job/survey.h"
#include "stream/errors.h"
#include "stream/handle.h"

const struct cx_comm_facts cx_unknown_comm = {
    .public = {.number = CORTEX_UNKNOWN, .rank = CORTEX_UNKNOWN, .size = CORTEX_UNKNOWN},
    .context = CORTEX_UNKNOWN,
    .unknown = "no record shows how it was made. The tracer misses calls newer than MPI-2, such as "
               "MPI_Comm_split_type, and those that its configuration turns off"};

void cx_facts_set_groups(struct cx_comm_facts *facts, const struct cx_group *group,
                         const struct cx_group *remote)
{
    facts->group = group;
    facts->remote = remote;
    facts->unknown = nullptr;
    facts->public.size = group->size;
    facts->public.members = group->members;
    facts->public.remote_size = remote ? remote->size : 0;
    facts->public.remote_members = remote ? remote->members : nullptr;
}

struct cx_lineage cx_lineage_of(dumpi_function function, const void *arguments)
{
    const cortex_call_info *info = &cortex_calls[function];
    struct cx_lineage lineage = {DUMPI_COMM_NULL, DUMPI_COMM_NULL};
    int seen = 0;

    /* In all these calls the parent is the first communicator, and the child the last. */
    for (const cortex_field *field = info->fields; field < info->fields + info->field_count;
         field++) {
        if (field->type != CORTEX_TYPE_COMM)
            continue;
        if (seen++ == 1)
            lineage.parent = lineage.child;
        memcpy(&lineage.child, (const char *)arguments + field->offset, sizeof lineage.child);
    }
    return lineage;
}

/* After any change of the facts. */
static void update_route(struct cx_comm *comm)
{
    const cortex_comm *known = &comm->facts.public;

    comm->route = (struct cx_route){known->members, known->members ? known->size : 0, known->number,
                                    comm->facts.context};
    if (known->remote_size > 0) {
        comm->route.peers = known->remote_members;
        comm->route.size = known->remote_size;
    } else if (known->number == 0) {
        comm->route.peers = nullptr;
        comm->route.size = known->members ? known->size : CX_MOST_RANKS;
    }
}

static void define(struct cx_comm *comm, enum cx_comm_state state)
{
    *comm = (struct cx_comm){.facts = cx_unknown_comm,
                             .state = state,
                             .number = comm->number,
                             .made_by = DUMPI_END_OF_STREAM,
                             .surveyed = state != CX_COMM_PENDING,
                             .told_rank = CORTEX_UNKNOWN,
                             .told_size = CORTEX_UNKNOWN};
}

static void define_world(struct cx_handle *handle, struct cx_comm *comm)
{
    define(comm, CX_COMM_READY);
    comm->facts.public.number = 0;
    comm->facts.public.rank = handle->public.rank;
    comm->facts.context = CX_WORLD_CONTEXT;
    comm->facts.unknown = "there is no .meta file, and the program never asked MPI for its size";
    if (handle->job->world)
        cx_facts_set_groups(&comm->facts, handle->job->world, nullptr);
}

static void define_self(struct cx_handle *handle, struct cx_comm *comm)
{
    pthread_mutex_lock(&handle->job->lock);
    const struct cx_group *self = cx_group_of_range(&handle->job->groups, handle->public.rank, 1);
    pthread_mutex_unlock(&handle->job->lock);

    if (!self) {
        cx_out_of_memory(handle);
        return;
    }
    define(comm, CX_COMM_READY);
    comm->facts.public.number = 1;
    comm->facts.public.rank = 0;
    comm->facts.context = CX_SELF_CONTEXT;
    cx_facts_set_groups(&comm->facts, self, nullptr);
}

static void define_declared(struct cx_handle *handle, struct cx_comm *comm)
{
    struct cx_reader *file = handle->file;
    cortex_comm declared;

    static_assert(CX_FIRST_CONTEXT + CX_MOST_DECLARED_COMMS <= CX_CONTEXTS, "one context each");
    if (!file || !file->methods->declared_comm ||
        !file->methods->declared_comm(file, comm->number, &declared))
        return;
    pthread_mutex_lock(&handle->job->lock);
    const struct cx_group *group =
        cx_group_of(&handle->job->groups, declared.members, declared.size);
    pthread_mutex_unlock(&handle->job->lock);

    if (!group) {
        cx_out_of_memory(handle);
        return;
    }
    define(comm, CX_COMM_READY);
    comm->facts.public = declared;
    comm->facts.context = CX_FIRST_CONTEXT + comm->number - DUMPI_FIRST_USER_COMM;
    cx_facts_set_groups(&comm->facts, group, nullptr);
}

/* The entry of a number, without asking other ranks. */
static struct cx_comm *entry(struct cx_handle *handle, dumpi_comm number)
{
    struct cx_comms *comms = &handle->comms;
    struct cx_comm *comm = nullptr;

    if (CX_REACH(comms->by_number, (uint16_t)number)) {
        comm = comms->by_number.items[(uint16_t)number];
        if (comm && (comm->state != CX_COMM_FREED || comm->freed_at == handle->call->index))
            return comm;
        if (!comm)
            comm = comms->by_number.items[(uint16_t)number] = malloc(sizeof *comm);
    }
    if (!comm) {
        cx_out_of_memory(handle);
        return nullptr;
    }
    comm->number = number;
    define(comm, CX_COMM_UNRECORDED);
    if (number == DUMPI_COMM_WORLD)
        define_world(handle, comm);
    else if (number == DUMPI_COMM_SELF)
        define_self(handle, comm);
    else
        define_declared(handle, comm);
    update_route(comm);
    return comm;
}

static bool contradicts(int told, int known)
{
    return told != CORTEX_UNKNOWN && known != CORTEX_UNKNOWN && told != known;
}

/* What MPI told the program fills gaps, and exposes a number that an unrecorded call has reused. */
static void reconcile(struct cx_comm *comm)
{
    cortex_comm *known = &comm->facts.public;

    if (contradicts(comm->told_rank, known->rank) || contradicts(comm->told_size, known->size)) {
        comm->facts = cx_unknown_comm;
        comm->facts.unknown =
            comm->number == DUMPI_COMM_WORLD
                ? "MPI told the program another rank or size than the file's name and the .meta "
                  "file give"
                : "MPI told the program another rank or size than the records lead to";
    }
    if (known->rank == CORTEX_UNKNOWN)
        known->rank = comm->told_rank;
    if (known->size == CORTEX_UNKNOWN && known->rank < comm->told_size)
        known->size = comm->told_size;
    update_route(comm);
}

static void take_in_facts(struct cx_comm *comm)
{
    comm->surveyed = true;
    if (comm->state == CX_COMM_PENDING)
        comm->state = CX_COMM_READY;
    reconcile(comm);
}

struct cx_comm *cx_comm_resolve(struct cx_handle *handle, dumpi_comm number)
{
    struct cx_comm *comm = entry(handle, number);

    if (comm && !comm->surveyed) {
        if (!cx_survey_comm(handle, comm->made_at, &comm->facts))
            return nullptr;
        take_in_facts(comm);
    }
    return comm;
}

void cx_comm_learn(struct cx_handle *scout, dumpi_comm number, const struct cx_comm_facts *facts)
{
    struct cx_comm *comm = entry(scout, number);

    if (comm && !comm->surveyed) {
        comm->facts = *facts;
        take_in_facts(comm);
    }
}

static void construct(struct cx_handle *handle, const struct cx_call *call)
{
    dumpi_comm number = cx_lineage_of(call->function, call->arguments).child;
    bool predefined = number >= 0 && number < DUMPI_FIRST_USER_COMM;
    bool within_job = cortex_calls[call->function].role == CORTEX_ROLE_CONSTRUCTOR;
    struct cx_comm *comm = predefined ? nullptr : entry(handle, number);

    if (!comm)
        return;
    define(comm, within_job ? CX_COMM_PENDING : CX_COMM_READY);
    comm->made_by = call->function;
    comm->made_at = call->index;
    comm->facts.unknown = "it leads to processes outside this trace";
}

static void release(struct cx_handle *handle, dumpi_comm number, int64_t index)
{
    struct cx_comm *comm = entry(handle, number);

    if (comm && comm->state != CX_COMM_UNRECORDED) {
        comm->state = CX_COMM_FREED;
        comm->freed_at = index;
    } else if (comm) {
        define(comm, CX_COMM_UNRECORDED);
    }
}

static void tell(struct cx_handle *handle, dumpi_comm number, int rank, int size)
{
    struct cx_comm *comm = entry(handle, number);

    if (!comm)
        return;
    if (rank >= 0 && rank < CX_MOST_RANKS)
        comm->told_rank = rank;
    if (size > 0 && size <= CX_MOST_RANKS)
        comm->told_size = size;
    if (comm->surveyed)
        reconcile(comm);
}

void cx_track_comm(struct cx_handle *handle, const struct cx_call *call)
{
    const cortex_arguments *a = call->arguments;

    switch (call->function) {
    case DUMPI_Comm_rank:
        tell(handle, a->as_comm_rank.comm, a->as_comm_rank.rank, CORTEX_UNKNOWN);
        break;
    case DUMPI_Comm_size:
        tell(handle, a->as_comm_size.comm, CORTEX_UNKNOWN, a->as_comm_size.size);
        break;
    case DUMPI_Comm_free:
    case DUMPI_Comm_disconnect:
        release(handle, cx_lineage_of(call->function, a).child, call->index);
        break;
    default:
        construct(handle, call);
    }
}

bool cx_comm_missing(struct cx_handle *handle, const struct cx_comm *comm)
{
    if (comm->number == DUMPI_COMM_WORLD)
        cx_cannot_tell(handle, "the ranks of the world are not known: %s", comm->facts.unknown);
    else if (comm->made_by == DUMPI_END_OF_STREAM)
        cx_cannot_tell(handle, "the members of communicator %d are not known: %s", comm->number,
                       comm->facts.unknown);
    else
        cx_cannot_tell(handle, "communicator %d came from %s, and its members are not known: %s",
                       comm->number, dumpi_function_label(comm->made_by), comm->facts.unknown);
    return !handle->error;
}

void cx_comms_free(struct cx_comms *comms)
{
    CX_EACH (comm, comms->by_number)
        free(*comm);
    free(comms->by_number.items);
    *comms = (struct cx_comms){};
}

struct cortex_comm *cortex_comm_find(cortex_dumpi_profile *profile, dumpi_comm comm)
{
    struct cx_comm *found = profile ? cx_comm_resolve(cx_handle_of(profile), comm) : nullptr;
    return found && found->state != CX_COMM_UNRECORDED ? &found->facts.public : nullptr;
}

int cortex_comm_get_size(cortex_dumpi_profile *profile, dumpi_comm comm, int *size)
{
    struct cx_comm *found = profile ? cx_comm_resolve(cx_handle_of(profile), comm) : nullptr;

    if (!found || found->facts.public.size == CORTEX_UNKNOWN)
        return -1;
    *size = found->facts.public.size;
    return 0;
}

bool cortex_comm_usable(cortex_dumpi_profile *profile, const cortex_comm *comm)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (comm->members)
        return !handle->error;
    bool sized = comm->rank != CORTEX_UNKNOWN && comm->rank < comm->size;
    handle->plain.omissions.counts[CX_COLLECTIVES_LEFT_OUT] += !sized && handle->partial;
    return cx_comm_missing(handle, (const struct cx_comm *)comm) && sized;
}

static struct cx_comm *define_as(cortex_dumpi_profile *profile, dumpi_comm number, dumpi_comm model)
{
    const cortex_comm *facts = cortex_comm_find(profile, model);
    struct cx_comm *comm = facts ? entry(cx_handle_of(profile), number) : nullptr;

    if (!comm || (comm->state != CX_COMM_UNRECORDED && comm->state != CX_COMM_FREED))
        return nullptr;
    struct cx_comm_facts copy = *(const struct cx_comm_facts *)facts;
    define(comm, CX_COMM_READY);
    comm->facts = copy;
    update_route(comm);
    return comm;
}

int cortex_comm_dup(cortex_dumpi_profile *profile, dumpi_comm comm, dumpi_comm copy)
{
    return define_as(profile, copy, comm) ? 0 : -1;
}

int cortex_comm_add(cortex_dumpi_profile *profile, dumpi_comm comm, int size)
{
    struct cx_comm *added = size > 0 ? define_as(profile, comm, DUMPI_COMM_WORLD) : nullptr;

    if (!added)
        return -1;
    struct cx_job *job = cx_handle_of(profile)->job;
    pthread_mutex_lock(&job->lock);
    const struct cx_group *group = cx_group_prefix(&job->groups, job->world, size);
    pthread_mutex_unlock(&job->lock);
    if (group && profile->rank < size) {
        cx_facts_set_groups(&added->facts, group, nullptr);
    } else {
        added->facts = cx_unknown_comm;
        added->facts.public.size = size;
        added->facts.unknown =
            "cortex_comm_add gave it a size that does not fit this rank and world";
    }
    update_route(added);
    return 0;
}

void cortex_comm_delete(cortex_dumpi_profile *profile, dumpi_comm comm)
{
    struct cx_comm *found = profile ? entry(cx_handle_of(profile), comm) : nullptr;

    if (found)
        define(found, CX_COMM_UNRECORDED);
}

void cortex_comm_delete_all(cortex_dumpi_profile *profile)
{
    if (profile)
        cx_comms_free(&cx_handle_of(profile)->comms);
}
