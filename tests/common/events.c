/* Prints all that the library delivers for a trace, as a line of JSON per call, for the test
 * scripts to judge.
 *
 * Usage: events none|plain|collectives|mpich read|step TRACE [RANKS-PER-NODE] */
#include <cortex/calls.h>
#include <cortex/cortex-mpich.h>
#include <cortex/stream.h>

#include <inttypes.h>

static cortex_dumpi_profile *profile;

static void print_ranks(const char *name, const int *ranks, int count)
{
    printf(", \"%s\": [", name);
    for (int i = 0; ranks && i < count; i++)
        printf("%s%d", i ? ", " : "", ranks[i]);
    printf("]");
}

static void print_element(const cortex_field *field, const void *elements, int i)
{
    const dumpi_status *statuses = elements;

    if (field->type == CORTEX_TYPE_STATUS)
        printf("[%d, %d, %d]", statuses[i].bytes, statuses[i].source, statuses[i].tag);
    else
        printf("%" PRId64, cortex_field_integer(field, elements, i));
}

/* What the handle says that a datatype or a new communicator stands for. */
static void print_meaning(const cortex_field *field, const void *value)
{
    const cortex_datatype *type =
        field->type == CORTEX_TYPE_DATATYPE
            ? cortex_datatype_find(profile, *(const dumpi_datatype *)value)
            : nullptr;
    const cortex_comm *comm = strcmp(field->name, "newcomm") == 0
                                  ? cortex_comm_find(profile, *(const dumpi_comm *)value)
                                  : nullptr;

    if (type)
        printf(", \"%s_size\": %" PRId64 ", \"%s_extent\": %" PRId64, field->name, type->size,
               field->name, type->extent);
    if (comm) {
        printf(", \"newrank\": %d, \"number\": %d", comm->rank, comm->number);
        print_ranks("members", comm->members, comm->size);
        print_ranks("remote", comm->remote_members, comm->remote_size);
    }
}

static void print_field(const cortex_field *field, const void *arguments)
{
    int count;
    const void *elements = cortex_field_elements(field, arguments, &count);
    bool listed = field->shape != CORTEX_SHAPE_VALUE;

    if (field->type == CORTEX_TYPE_STRING || field->type == CORTEX_TYPE_RANGE)
        return;
    printf(", \"%s\": %s", field->name, listed ? "[" : "");
    for (int i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        print_element(field, elements, i);
    }
    if (listed)
        printf("]");
    else
        print_meaning(field, elements);
}

static int print_call(dumpi_function function, const void *arguments, uint16_t thread,
                      const dumpi_time *wall)
{
    const cortex_call_info *info = &cortex_calls[function];
    const cortex_origin *origin = cortex_origin_of(profile);

    printf("{\"on\": %d, \"record\": %" PRId64
           ", \"call\": \"%s\", \"thread\": %d, \"start\": %lld, \"stop\": %lld",
           profile->rank, origin->index, info->name, thread,
           wall->start.sec * 1000000000LL + wall->start.nsec,
           wall->stop.sec * 1000000000LL + wall->stop.nsec);
    for (int i = 0; i < info->field_count; i++)
        print_field(&info->fields[i], arguments);
    printf("}\n");
    return 0;
}

#define CALLBACK(name, number, type, member)                                  \
    static int member(const type *prm, uint16_t thread, const dumpi_time *,   \
                      const dumpi_time *wall, const dumpi_perfinfo *, void *) \
    {                                                                         \
        return print_call(number, prm, thread, wall);                         \
    }
#define MEMBER(name, number, type, member) .member = (member),

CORTEX_EACH_CALL(CALLBACK)

static void on_rank_begin(cortex_dumpi_profile *rank, void *ranks_per_node)
{
    uint32_t share = *(uint32_t *)ranks_per_node;

    profile = rank;
    for (uint32_t other = 0; share > 0 && other < rank->nprocs; other++)
        cortex_placement_set(rank, other, 1000 - other / share);
}

int main(int argc, char **argv)
{
    static const cortex_callbacks callbacks = {.mpi = {CORTEX_EACH_CALL(MEMBER)},
                                               .on_rank_begin = on_rank_begin};
    int status = -1;

    if (argc < 4)
        return 2;
    const libundumpi_callbacks *translation =
        strcmp(argv[1], "none") == 0          ? CORTEX_NO_TRANSLATION
        : strcmp(argv[1], "plain") == 0       ? CORTEX_PLAIN_TRANSLATION
        : strcmp(argv[1], "collectives") == 0 ? CORTEX_MPICH_COLLECTIVES
                                              : CORTEX_MPICH_TRANSLATION;
    uint32_t ranks_per_node = argc > 4 ? (uint32_t)strtoul(argv[4], nullptr, 10) : 0;
    cortex_source *source = cortex_open(argv[3]);
    if (source && strcmp(argv[2], "read") == 0)
        status = cortex_read(source, &callbacks, translation, &ranks_per_node);
    else if (source)
        while ((status = cortex_step(source, &callbacks, translation, &ranks_per_node)) > 0)
            continue;
    cortex_close(source);
    return status == 0 ? 0 : 1;
}
