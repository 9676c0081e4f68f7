#include "readers/caliper/survey.h"

#include "support/text.h"

#include <cortex/log.h>

#include <ctype.h>

struct seat {
    const struct cx_cali_comm *comm;
    int position;
};

struct rank {
    CX_VECTOR(struct seat) seats; /* by rising number */
};

struct cx_cali_survey {
    int size;
    bool finished; /* from then on nothing changes, and threads may share it */
    bool exhausted, has_totals_only, has_reductions;
    struct cx_cali_comm *world;
    struct cx_table comms; /* by members */
    CX_VECTOR(struct cx_cali_comm *) by_index;
    struct rank *ranks;
    uint32_t (*untraced)[DUMPI_END_OF_STREAM]; /* by part */
};

/* ---- Communicators ---- */

/* Bytes in hex, each followed by a colon. They are 32-bit ranks in the writer's byte order. */
static bool decode_members(const char *text, int *members, int *count, int world_size)
{
    uint8_t *bytes = (uint8_t *)members;
    size_t length = 0;
    bool fit = true, fit_swapped = true;

    for (char *end; *text; text = end + 1) {
        unsigned long byte = strtoul(text, &end, 16);
        if (!isxdigit((unsigned char)*text) || *end != ':' || byte > UINT8_MAX)
            return false;
        bytes[length++] = (uint8_t)byte;
    }
    if (length == 0 || length % sizeof *members || length / sizeof *members > (size_t)world_size)
        return false;
    *count = (int)(length / sizeof *members);
    for (int i = 0; i < *count; i++) {
        fit &= (uint32_t)members[i] < (uint32_t)world_size;
        fit_swapped &= __builtin_bswap32((uint32_t)members[i]) < (uint32_t)world_size;
    }
    for (int i = 0; !fit && i < *count; i++)
        members[i] = (int)__builtin_bswap32((uint32_t)members[i]);
    return fit || fit_swapped;
}

static struct cx_cali_comm *new_comm(size_t most_members)
{
    return calloc(1, sizeof(struct cx_cali_comm) + most_members * sizeof(int));
}

static size_t key_length(const struct cx_cali_comm *comm)
{
    return (size_t)comm->size * sizeof *comm->members;
}

/* Takes over `comm`. */
static bool enter_comm(struct cx_cali_survey *survey, struct cx_cali_comm *comm)
{
    comm->index = (int)survey->by_index.count;
    if (!CX_APPEND(survey->by_index, comm))
        free(comm);
    else if (cx_table_add(&survey->comms, comm, comm->members, key_length(comm)))
        return true;
    survey->exhausted = true;
    return false;
}

/* Takes over `comm`, and gives it a number that none of its members has in use. */
static struct cx_cali_comm *add_comm(struct cx_cali_survey *survey, struct cx_cali_comm *comm)
{
    comm->number = DUMPI_FIRST_USER_COMM;
    for (int i = 0; i < comm->size; i++) {
        const struct rank *rank = &survey->ranks[comm->members[i]];
        int last = rank->seats.count ? rank->seats.items[rank->seats.count - 1].comm->number : 0;
        if (last >= comm->number)
            comm->number = (dumpi_comm)(last + 1);
    }
    if (survey->finished || comm->number - DUMPI_FIRST_USER_COMM >= CX_MOST_DECLARED_COMMS) {
        free(comm);
        return nullptr;
    }
    if (!enter_comm(survey, comm))
        return nullptr;
    for (int i = 0; i < comm->size; i++)
        survey->exhausted |=
            !CX_APPEND(survey->ranks[comm->members[i]].seats, ((struct seat){comm, i}));
    return comm;
}

static struct cx_cali_comm *comm_listed(struct cx_cali_survey *survey, struct cx_cali_file *file,
                                        struct cx_cali_node *list)
{
    if (list->meaning)
        return survey->by_index.items[list->meaning - 1];
    struct cx_cali_comm *made = new_comm(strlen(list->text) / 8 + 1), *comm = nullptr;

    if (!made) {
        cx_cali_out_of_memory(file);
    } else if (!decode_members(list->text, made->members, &made->size, survey->size)) {
        cx_cali_fail(file, "mpi.comm.list is not a list of ranks below %d", survey->size);
    } else if (!(comm = cx_table_find(&survey->comms, made->members, key_length(made)))) {
        comm = add_comm(survey, made);
        made = nullptr;
    }
    free(made);
    if (comm)
        list->meaning = comm->index + 1;
    else
        cx_cali_fail(file, "more than %d communicators overlap", CX_MOST_DECLARED_COMMS);
    return comm;
}

const struct cx_cali_comm *cx_cali_comm_of(const struct cx_cali_survey *survey, int rank,
                                           dumpi_comm number, int *position)
{
    *position = rank;
    if (number == DUMPI_COMM_WORLD)
        return survey->world;
    CX_EACH (seat, survey->ranks[rank].seats)
        if (seat->comm->number == number) {
            *position = seat->position;
            return seat->comm;
        }
    return nullptr;
}

struct cx_cali_membership *cx_cali_join(struct cx_cali_survey *survey,
                                        struct cx_cali_member *member, struct cx_cali_file *file,
                                        const struct cx_cali_message *message)
{
    struct cx_cali_comm *comm =
        message->members ? comm_listed(survey, file, message->members) : survey->world;
    struct cx_cali_membership *membership =
        comm && CX_REACH(member->by_number, (size_t)comm->number)
            ? member->by_number.items + comm->number
            : nullptr;

    if (!membership) {
        cx_cali_out_of_memory(file);
        return nullptr;
    }
    if (membership->comm != comm &&
        cx_cali_comm_of(survey, member->rank, comm->number, &membership->position) != comm) {
        cx_cali_fail(file, "rank %d is not in the communicator of its message", member->rank);
        return nullptr;
    }
    membership->comm = comm;
    return membership;
}

/* ---- Collectives ---- */

int cx_cali_sizes_of(dumpi_function function, const struct cx_cali_comm *comm)
{
    switch (function) {
    case DUMPI_Bcast:
    case DUMPI_Scatter:
    case DUMPI_Gather:
    case DUMPI_Reduce:
        return 1;
    case DUMPI_Gatherv:
    case DUMPI_Allgatherv:
    case DUMPI_Reduce_scatter:
        return comm->size;
    default:
        return 0;
    }
}

/* The side that sends records the size, and the other records 0. */
static void note_size(struct cx_cali_survey *survey, dumpi_function function,
                      struct cx_cali_membership *membership, const struct cx_cali_message *message)
{
    struct cx_cali_comm *comm = membership->comm;
    size_t count = (size_t)cx_cali_sizes_of(function, comm);
    size_t slot = membership->next_size + (count > 1 ? (size_t)membership->position : 0);
    bool root_sends = function == DUMPI_Bcast || function == DUMPI_Scatter;
    bool at_root = message->peer == membership->position;

    survey->has_totals_only |= function == DUMPI_Scatterv || function == DUMPI_Alltoallv;
    survey->has_reductions |= function == DUMPI_Reduce || function == DUMPI_Allreduce;
    if (count == 0)
        return;
    membership->next_size += count;
    if (!CX_REACH(comm->sizes, membership->next_size))
        survey->exhausted = true;
    else if (count == (size_t)comm->size || at_root == root_sends)
        comm->sizes.items[slot] = message->bytes + 1;
}

static bool is_untraced(const struct cx_cali_operations *call)
{
    if (call->function == DUMPI_END_OF_STREAM || call->messages.count > 0)
        return false;
    cortex_role role = cortex_calls[call->function].role;
    return role == CORTEX_ROLE_COLLECTIVE || role == CORTEX_ROLE_CONSTRUCTOR ||
           role == CORTEX_ROLE_ONE_SIDED;
}

/* Gives NULL, or a mishap from cx_text. */
static char *survey_part(struct cx_cali_survey *survey, const struct cx_cali_part *part,
                         uint32_t *untraced)
{
    struct cx_cali_operations call;
    struct cx_cali_member member = {.rank = part->rank};

    cx_cali_operations_open(&call, part);
    while (cx_cali_next_operation(&call)) {
        if (is_untraced(&call))
            untraced[call.function]++;
        CX_EACH (message, call.messages) {
            struct cx_cali_membership *membership =
                cx_cali_join(survey, &member, &call.file, message);
            if (membership && message->way == CX_CALI_JOINED)
                note_size(survey, call.function, membership, message);
        }
    }

    char *mishap = cx_cali_mishap(&call.file) ? cx_text("%s", call.file.error) : nullptr;
    cx_cali_operations_close(&call);
    free(member.by_number.items);
    return mishap;
}

void cx_cali_count_untraced(const struct cx_cali_survey *survey, size_t part, dumpi_footer *counts)
{
    *counts = (dumpi_footer){};
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++)
        counts->call_count[function] = counts->ignored_count[function] =
            survey->untraced[part][function];
}

/* ---- The whole ---- */

static bool add_world(struct cx_cali_survey *survey)
{
    struct cx_cali_comm *world = new_comm((size_t)survey->size);

    if (!world)
        return false;
    world->number = DUMPI_COMM_WORLD;
    while (world->size < survey->size) {
        world->members[world->size] = world->size;
        world->size++;
    }
    survey->world = world;
    return enter_comm(survey, world);
}

static void say_gaps(const struct cx_cali_survey *survey, size_t files)
{
    if (survey->has_reductions)
        cortex_log(CORTEX_LOG_NOTICE, "Caliper records no datatypes, so reductions are taken as "
                                      "sums of the widest of 8, 4 and 1 bytes that fits");
    if (survey->has_totals_only)
        cortex_log(CORTEX_LOG_NOTICE, "Caliper records only the total size of MPI_Scatterv and "
                                      "MPI_Alltoallv, so their counts are unknown");
    if (files < (size_t)survey->size)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%zu of the %d ranks have no file here, so the sizes that only they recorded "
                   "for collectives are unknown, and stand as -1",
                   (size_t)survey->size - files, survey->size);
}

struct cx_cali_survey *cx_cali_survey_new(const struct cx_cali_run *run, char **error)
{
    struct cx_cali_survey *survey = calloc(1, sizeof *survey);

    if (!survey) {
        *error = cx_text("out of memory");
        return nullptr;
    }
    survey->size = run->base.size;
    survey->ranks = calloc((size_t)survey->size, sizeof *survey->ranks);
    survey->untraced = calloc(run->parts.count, sizeof *survey->untraced);
    survey->exhausted = !survey->ranks || !survey->untraced || !add_world(survey);
    for (size_t i = 0; i < run->parts.count && !survey->exhausted && !*error; i++)
        if (run->parts.items[i].rank >= 0)
            *error = survey_part(survey, &run->parts.items[i], survey->untraced[i]);
    survey->finished = true;
    if (survey->exhausted && !*error)
        *error = cx_text("out of memory");
    if (*error) {
        cx_cali_survey_free(survey);
        return nullptr;
    }
    say_gaps(survey, run->parts.count);
    return survey;
}

void cx_cali_survey_free(struct cx_cali_survey *survey)
{
    if (!survey)
        return;
    cx_table_clear(&survey->comms, nullptr);
    CX_EACH (comm, survey->by_index) {
        free((*comm)->sizes.items);
        free(*comm);
    }
    for (int rank = 0; survey->ranks && rank < survey->size; rank++)
        free(survey->ranks[rank].seats.items);
    free(survey->by_index.items);
    free(survey->ranks);
    free(survey->untraced);
    free(survey);
}
