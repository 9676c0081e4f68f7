#include "readers/caliper/operations.h"

enum { LAST_DATA_COLLECTIVE = 4 }; /* mpi.coll.type goes on with MPI_Init and MPI_Finalize */

void cx_cali_operations_open(struct cx_cali_operations *operations, const struct cx_cali_part *part)
{
    *operations = (struct cx_cali_operations){};
    cx_cali_open(&operations->file, part->path, part->size);
}

void cx_cali_operations_close(struct cx_cali_operations *operations)
{
    cx_cali_close(&operations->file);
    free(operations->messages.items);
}

static bool is_newer_collective(const char *name)
{
    static const char *const starts[] = {"MPI_Neighbor_", "MPI_Ineighbor_", "MPI_Iall",
                                         "MPI_Ibarrier",  "MPI_Ibcast",     "MPI_Iexscan",
                                         "MPI_Igather",   "MPI_Ireduce",    "MPI_Isca"};

    for (size_t i = 0; i < CX_COUNT(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static dumpi_function function_named(const struct cx_cali_value *name)
{
    int function = 0;

    if (!name)
        return DUMPI_END_OF_STREAM;
    if (name->node && name->node->meaning)
        return (dumpi_function)(name->node->meaning - 1);
    while (function < DUMPI_END_OF_STREAM &&
           (!cortex_calls[function].name ||
            strcmp(cortex_calls[function].name, name->datum.text) != 0))
        function++;
    if (function == DUMPI_END_OF_STREAM && is_newer_collective(name->datum.text))
        function = DUMPI_Barrier; /* without a message record, so it is counted as untraced */
    if (name->node)
        name->node->meaning = function + 1;
    return (dumpi_function)function;
}

static bool read_clock(struct cx_cali_operations *operations)
{
    struct cx_cali_file *file = &operations->file;
    int64_t duration = 0;

    if (cx_cali_get(file, CX_CALI_OFFSET))
        return cx_cali_get_time(file, CX_CALI_OFFSET, &operations->now);
    if (!cx_cali_get_time(file, CX_CALI_DURATION, &duration))
        return false;
    operations->now += duration;
    return operations->now / 1000000000 < INT32_MAX ||
           cx_cali_fail(file, "the durations add up to more than 2^31 seconds");
}

static bool add_message(struct cx_cali_operations *operations, enum cx_cali_way way,
                        enum cx_cali_role peer)
{
    struct cx_cali_file *file = &operations->file;
    const struct cx_cali_value *members = cx_cali_get(file, CX_CALI_MEMBERS);
    struct cx_cali_message message = {
        .way = way, .members = members ? members->node : nullptr, .index = file->index};

    if (!message.members && !cx_cali_get(file, CX_CALI_IS_WORLD))
        return cx_cali_fail(file, "the message record does not say who is in its communicator");
    if (way != CX_CALI_JOINED &&
        (!cx_cali_get(file, CX_CALI_TAG) || !cx_cali_get(file, CX_CALI_BYTES)))
        return cx_cali_fail(file, "the message record lacks mpi.msg.tag or mpi.msg.size");
    return cx_cali_get_int(file, peer, INT32_MIN, CX_MOST_RANKS - 1, &message.peer) &&
           cx_cali_get_int(file, CX_CALI_TAG, message.peer < 0 ? INT32_MIN : 0, INT32_MAX,
                           &message.tag) &&
           cx_cali_get_int(file, CX_CALI_BYTES, 0, INT32_MAX - 1, &message.bytes) &&
           (CX_APPEND(operations->messages, message) || cx_cali_out_of_memory(file));
}

static bool read_message(struct cx_cali_operations *operations)
{
    struct cx_cali_file *file = &operations->file;
    int type = 0;

    if (cx_cali_get(file, CX_CALI_DESTINATION))
        return add_message(operations, CX_CALI_SENT, CX_CALI_DESTINATION);
    if (cx_cali_get(file, CX_CALI_SOURCE))
        return add_message(operations, CX_CALI_RECEIVED, CX_CALI_SOURCE);
    return cx_cali_get_int(file, CX_CALI_COLLECTIVE, 0, INT32_MAX, &type) &&
           (type == 0 || type > LAST_DATA_COLLECTIVE ||
            add_message(operations, CX_CALI_JOINED, CX_CALI_ROOT));
}

static bool begin(struct cx_cali_operations *operations, const struct cx_cali_value *name)
{
    operations->function = function_named(name);
    operations->start = operations->now;
    return operations->start >= operations->stop ||
           cx_cali_fail(&operations->file, "time goes back between MPI calls; the calls of "
                                           "several threads cannot be put in order");
}

static bool end(struct cx_cali_operations *operations)
{
    operations->stop = operations->now > operations->start ? operations->now : operations->start;
    operations->last_index = operations->file.index;
    return true;
}

/* A trace without events has message records alone. Each is then a call that takes no time. */
bool cx_cali_next_operation(struct cx_cali_operations *operations)
{
    struct cx_cali_file *file = &operations->file;
    int depth = 0;

    operations->messages.count = 0;
    while (cx_cali_next(file) && read_clock(operations)) {
        const struct cx_cali_value *event = cx_cali_event(file);
        if (!event && !read_message(operations))
            return false;
        if (!event && depth == 0 && operations->messages.count > 0)
            return begin(operations, cx_cali_get(file, CX_CALI_FUNCTION)) && end(operations);
        if (!event || strcmp(event->key->subject_name, "mpi.function") != 0)
            continue;
        if (event->key->role == CX_CALI_BEGIN && depth++ == 0 && !begin(operations, event))
            return false;
        if (event->key->role == CX_CALI_FINISH && depth > 0 && --depth == 0)
            return end(operations);
    }

    /* The trace may be written from inside MPI_Finalize. */
    return !file->error && depth > 0 && end(operations);
}
