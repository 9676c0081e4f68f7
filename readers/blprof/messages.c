/* Communication records as MPI calls: on the world, and with their sizes as counts of bytes. */
#include "readers/blprof/requests.h"

#include <cortex/log.h>

enum { IGNORED = DUMPI_END_OF_STREAM };

/* The MPI function of each type of record, as runs of types up to `last`. */
static const struct {
    int last, function;
} functions[] = {
    {0, IGNORED},        {4, DUMPI_Allreduce},  {7, DUMPI_Isend},     {9, DUMPI_Send},
    {13, DUMPI_Irecv},   {15, DUMPI_Recv},      {19, DUMPI_Reduce},   {20, DUMPI_Bcast},
    {23, DUMPI_Gather},  {24, DUMPI_Scatter},   {25, DUMPI_Barrier},  {26, DUMPI_Waitsome},
    {32, IGNORED},       {33, DUMPI_Allgather}, {34, DUMPI_Alltoall}, {35, DUMPI_Alltoallv},
    {36, DUMPI_Gatherv}, {39, IGNORED},         {40, DUMPI_Wait},     {41, DUMPI_Waitall},
    {42, DUMPI_Waitany},
};

struct reader {
    struct cx_reader base;
    struct cx_bl_folder *folder;
    bool is_silent;
    struct cx_bl_cursor cursor;
    struct cx_bl_message ahead; /* the next record, if `has_ahead` */
    bool has_ahead;
    int64_t taken; /* records */
    double total;
    struct cx_bl_requests requests;

    struct cx_call call;
    cortex_arguments arguments;
    dumpi_status status;
    dumpi_time wall;
};

static int function_of(int type)
{
    for (size_t i = 0; type >= 0 && i < CX_COUNT(functions); i++)
        if (type <= functions[i].last)
            return functions[i].function;
    return CORTEX_NONE;
}

static const struct cx_bl_message *peek(struct reader *reader)
{
    reader->has_ahead = reader->has_ahead || cx_bl_next_message(&reader->cursor, &reader->ahead);
    return reader->has_ahead ? &reader->ahead : nullptr;
}

static struct cx_bl_message take(struct reader *reader)
{
    reader->has_ahead = false;
    reader->taken++;
    return reader->ahead;
}

static bool allocated(struct reader *reader, bool success)
{
    return success || cx_bl_refuse(&reader->cursor, cx_text("out of memory"));
}

static dumpi_clock clock_at(const struct reader *reader, int64_t time)
{
    time += reader->folder->ranks[reader->cursor.rank].clock_offset;
    time = time > 0 ? time : 0;
    return (dumpi_clock){.sec = (int32_t)(time / 1000000000), .nsec = (int32_t)(time % 1000000000)};
}

/* The sizes of these on each rank are not recorded. */
static bool leave_out(struct reader *reader)
{
    struct cx_bl_folder *folder = reader->folder;

    if (reader->is_silent)
        return false;
    pthread_mutex_lock(&folder->lock);
    if (!folder->told_of_omissions)
        cortex_log(
            CORTEX_LOG_NOTICE,
            "%s: MPI_Gatherv and MPI_Alltoallv are left out, as their counts are not recorded",
            folder->path);
    folder->told_of_omissions = true;
    pthread_mutex_unlock(&folder->lock);
    return false;
}

/* `data` is the record with the size. Its peer is a world rank wherever the writer translates. */
static bool describe(struct reader *reader, const struct cx_bl_message *data)
{
    const dumpi_datatype byte = DUMPI_BYTE;
    const dumpi_comm world = DUMPI_COMM_WORLD;
    cortex_arguments *a = &reader->arguments;
    int size = data->size, peer = data->peer, tag = data->tag, rank = reader->cursor.rank;

    switch (reader->call.function) {
    case DUMPI_Send:
        a->as_send = (dumpi_send){size, byte, peer, tag, world};
        return true;
    case DUMPI_Recv:
        reader->status = (dumpi_status){.bytes = size, .source = peer, .tag = tag};
        a->as_recv = (dumpi_recv){size, byte, peer, tag, world, &reader->status};
        return true;
    case DUMPI_Isend:
        a->as_isend = (dumpi_isend){size, byte, peer, tag, world, 0};
        return allocated(reader, cx_bl_post(&reader->requests, true, data, &a->as_isend.request));
    case DUMPI_Irecv:
        a->as_irecv = (dumpi_irecv){
            size,  byte, peer < 0 ? DUMPI_ANY_SOURCE : peer, tag < 0 ? DUMPI_ANY_TAG : tag,
            world, 0};
        return allocated(reader, cx_bl_post(&reader->requests, false, data, &a->as_irecv.request));
    case DUMPI_Barrier:
        a->as_barrier = (dumpi_barrier){world};
        return true;
    case DUMPI_Bcast:
        a->as_bcast = (dumpi_bcast){size, byte, peer, world};
        return true;
    case DUMPI_Reduce:
        a->as_reduce = (dumpi_reduce){size, byte, DUMPI_SUM, peer, world};
        return true;
    case DUMPI_Allreduce:
        a->as_allreduce = (dumpi_allreduce){size, byte, DUMPI_SUM, world};
        return true;
    case DUMPI_Gather:
        a->as_gather = (dumpi_gather){rank, size, byte, size, byte, peer, world};
        return true;
    case DUMPI_Scatter:
        a->as_scatter = (dumpi_scatter){rank, size, byte, size, byte, peer, world};
        return true;
    case DUMPI_Allgather:
        a->as_allgather = (dumpi_allgather){size, byte, size, byte, world};
        return true;
    case DUMPI_Alltoall:
        a->as_alltoall = (dumpi_alltoall){size, byte, size, byte, world};
        return true;
    default:
        return leave_out(reader);
    }
}

static bool read_pair(struct reader *reader, const struct cx_bl_message *entry)
{
    const char *label = dumpi_function_label(reader->call.function);

    if (!peek(reader) || reader->ahead.type != entry->type)
        return cx_bl_refuse(&reader->cursor, cx_text("an %s has no exit record", label));
    struct cx_bl_message exit = take(reader);
    const struct cx_bl_message *data = entry->size == CX_BL_BEFORE ? &exit : entry;
    reader->wall.stop = clock_at(reader, exit.time);
    if (data->size < 0)
        return cx_bl_refuse(&reader->cursor, cx_text("an %s has %d bytes; sizes of 2 GB and more "
                                                     "do not fit the record",
                                                     label, data->size));
    return describe(reader, data);
}

static bool describe_wait(struct reader *reader)
{
    const struct cx_bl_requests *done = &reader->requests;
    int count = (int)done->handles.count;

    if (reader->call.function == DUMPI_Waitsome) {
        reader->arguments.as_waitsome = (dumpi_waitsome){count, done->handles.items, count,
                                                         done->indices.items, done->statuses.items};
    } else if (reader->call.function != DUMPI_Waitall && count == 1) {
        reader->call.function = DUMPI_Wait;
        reader->arguments.as_wait = (dumpi_wait){*done->handles.items, done->statuses.items};
    } else {
        reader->call.function = DUMPI_Waitall;
        reader->arguments.as_waitall =
            (dumpi_waitall){count, done->handles.items, done->statuses.items};
    }
    return count > 0;
}

/* A marker, and then a record for each status. BoxLib has a record for each request both before and
 * after instead, or one with their number. */
static bool read_wait(struct reader *reader, const struct cx_bl_message *entry)
{
    bool has_statuses = entry->size == CX_BL_BEFORE, fine = true;
    int64_t records = 1;

    cx_bl_begin_wait(&reader->requests);
    while (fine && peek(reader) && reader->ahead.type == entry->type &&
           reader->ahead.peer != CX_BL_BEFORE) {
        struct cx_bl_message status = take(reader);
        reader->wall.stop = clock_at(reader, status.time);
        records++;
        if (has_statuses)
            fine =
                cx_bl_complete(&reader->requests, &status, reader->call.function == DUMPI_Waitsome);
    }
    if (!has_statuses)
        fine = cx_bl_complete_exchange(&reader->requests,
                                       entry->peer == CX_BL_BEFORE ? entry->tag : records / 2);
    return allocated(reader, fine) && describe_wait(reader);
}

/* False if the next records give no call. */
static bool read_call(struct reader *reader)
{
    reader->call.index = reader->taken;
    struct cx_bl_message entry = take(reader);
    int function = function_of(entry.type);

    if (function == CORTEX_NONE)
        return cx_bl_refuse(&reader->cursor, cx_text("%d is not a type of record", entry.type));
    if (function == IGNORED)
        return false;
    reader->call.function = (dumpi_function)function;
    reader->wall.start = reader->wall.stop = clock_at(reader, entry.time);
    bool waits = function == DUMPI_Wait || function == DUMPI_Waitall || function == DUMPI_Waitany ||
                 function == DUMPI_Waitsome;
    return waits ? read_wait(reader, &entry) : read_pair(reader, &entry);
}

static const struct cx_call *next_call(struct cx_reader *base)
{
    struct reader *reader = (struct reader *)base;

    while (!reader->cursor.error && peek(reader))
        if (read_call(reader))
            return &reader->call;
    if (reader->cursor.error && !base->error)
        base->error = cx_text("%s", reader->cursor.error);
    return nullptr;
}

static void release(struct reader *reader)
{
    cx_text_free(cx_bl_finish(&reader->cursor));
    cx_text_free(reader->base.error);
    cx_bl_requests_free(&reader->requests);
}

static void rewind_reader(struct cx_reader *base)
{
    struct reader *reader = (struct reader *)base;

    release(reader);
    base->error = nullptr;
    reader->cursor = cx_bl_start(reader->folder, reader->cursor.rank, CX_BL_MESSAGES);
    reader->requests = (struct cx_bl_requests){};
    reader->has_ahead = false;
    reader->taken = 0;
}

static void close_reader(struct cx_reader *base)
{
    release((struct reader *)base);
    free(base);
}

static double progress(const struct cx_reader *base)
{
    const struct reader *reader = (const struct reader *)base;

    return reader->total > 0 ? (double)reader->taken / reader->total : 1;
}

static bool count_calls(struct cx_reader *, dumpi_footer *)
{
    return false;
}

static bool type_sizes(struct cx_reader *, dumpi_sizeof *)
{
    return false;
}

static bool host(struct cx_reader *base, char **name)
{
    const struct reader *reader = (const struct reader *)base;
    const char *recorded = reader->folder->ranks[reader->cursor.rank].host;

    *name = recorded ? strdup(recorded) : nullptr;
    return *name != nullptr;
}

static void prepare(struct cx_bl_folder *folder)
{
    pthread_mutex_lock(&folder->lock);
    if (!folder->aligned) {
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: AMReX records only the calls of its own wrappers, without communicators, "
                   "and since version 21.02 no reductions",
                   folder->path);
        folder->exhausted = !cx_bl_align_clocks(folder);
    }
    folder->aligned = true;
    pthread_mutex_unlock(&folder->lock);
}

struct cx_reader *cx_bl_new_reader(struct cx_bl_folder *folder, int rank, bool is_silent)
{
    static const struct cx_reader_methods methods = {.close = close_reader,
                                                     .rewind = rewind_reader,
                                                     .progress = progress,
                                                     .count_calls = count_calls,
                                                     .type_sizes = type_sizes,
                                                     .host = host};
    struct reader *reader = calloc(1, sizeof *reader);

    if (!reader)
        return nullptr;
    reader->base.next = next_call;
    reader->base.methods = &methods;
    reader->base.path = folder->ranks[rank].blocks[CX_BL_COMM].items->path;
    reader->folder = folder;
    reader->is_silent = is_silent;
    reader->cursor = cx_bl_start(folder, rank, CX_BL_MESSAGES);
    reader->call =
        cx_posted_call(DUMPI_Barrier, &reader->arguments, 0, nullptr, &reader->wall, nullptr);
    CX_EACH (block, folder->ranks[rank].blocks[CX_BL_COMM])
        reader->total += (double)block->records;
    return &reader->base;
}

struct cx_reader *cx_bl_open_rank(struct cx_run *run, int rank, char **error)
{
    struct cx_bl_folder *folder = (struct cx_bl_folder *)run;

    if (rank < 0 || rank >= run->size) {
        *error = cx_text("%s: there is no rank %d", folder->path, rank);
        return nullptr;
    }
    prepare(folder);
    struct cx_reader *reader = folder->exhausted ? nullptr : cx_bl_new_reader(folder, rank, false);
    if (!reader)
        *error = cx_text("out of memory");
    return reader;
}
