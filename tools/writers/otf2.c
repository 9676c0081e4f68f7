/* otf2: an archive for TraceR, SST's Ember and Vampir. A location's number is its world rank. */
#include "tools/common/command.h"
#include "tools/writers/clocks.h"

#include <otf2/otf2.h>

enum region {
    INIT,
    FINALIZE,
    SENDING,
    RECEIVING,
    SENDRECV,
    ISEND,
    IRECV,
    WAIT_ONE,
    WAIT_ALL,
    OTHER
};

/* The regions' names come first, so that a region and its name have one number. */
enum string { EMPTY = OTHER + 1, MACHINE, WORLD_NAME, FIRST_RANK_NAME };

static const char *const strings[FIRST_RANK_NAME] = {
    "MPI_Init",  "MPI_Finalize", "MPI_Send",      "MPI_Recv",    "MPI_Sendrecv",
    "MPI_Isend", "MPI_Irecv",    "MPI_Wait",      "MPI_Waitall", "other MPI calls",
    "",          "machine",      "MPI_COMM_WORLD"};

enum { WORLD = 0, TREE_ROOT = 0, LOCATIONS_GROUP = 0, WORLD_GROUP = 1 };

enum { TICKS_PER_SECOND = 1000000000, DEFINITION_BYTES_PER_RANK = 10 };

static struct {
    OTF2_Archive *archive;
    OTF2_EvtWriter *events;
    uint64_t *event_counts; /* by rank */
    struct clocks clocks;
    uint64_t now, earliest, latest;
    uint64_t exchanges; /* numbers the sends of Sendrecv, far below the stream's own requests */
} otf2;

/* ---- The library's callbacks ---- */

/* Every failure inside the library comes by here, so its return values need no check. */
static OTF2_ErrorCode on_error(void *user, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    struct replay *replay = user;

    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code > OTF2_SUCCESS && !replay->failed)
        complain("the OTF2 archive cannot be written: %s", OTF2_Error_GetDescription(code));
    replay->failed |= code > OTF2_SUCCESS;
    return code;
}

static OTF2_FlushType always_flush(void *user, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)user, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write the first one out. */
static void *lend_one_chunk(void *user, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t size)
{
    (void)user, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void take_chunk_back(void *user, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            bool final)
{
    (void)user, (void)type, (void)location, (void) final;
    free(*chunk);
    *chunk = NULL;
}

/* ---- Events ---- */

static enum region region_of(const struct call *call)
{
    switch (call->kind) {
    case START:
        return INIT;
    case BLOCKING:
        return call->count == 2                    ? SENDRECV
               : call->messages->direction == SEND ? SENDING
                                                   : RECEIVING;
    case NONBLOCKING:
        return call->messages->direction == SEND ? ISEND : IRECV;
    case WAIT:
        return call->count == 1 ? WAIT_ONE : WAIT_ALL;
    default:
        return FINALIZE;
    }
}

#define EVENT(kind, ...) OTF2_EvtWriter_##kind(otf2.events, NULL, otf2.now, __VA_ARGS__)
#define ENVELOPE(message) \
    (uint32_t)(message)->peer, WORLD, (uint32_t)(message)->tag, (uint64_t)(message)->bytes

static void move_to(int64_t time)
{
    otf2.now = (uint64_t)common_time(&otf2.clocks, time);
}

/* Simulators run the events in turn, so a Sendrecv's send must not block its receive. */
static void write_posts(enum region region, const struct message *message)
{
    if (region == SENDING)
        EVENT(MpiSend, ENVELOPE(message));
    else if (region == ISEND || region == SENDRECV)
        EVENT(MpiIsend, ENVELOPE(message),
              region == ISEND ? (uint64_t)message->request : ++otf2.exchanges);
    else if (region == IRECV)
        EVENT(MpiIrecvRequest, (uint64_t)message->request);
}

/* Ember posts a receive only when it completes, so receives come before sends. */
static void write_completions(enum region region, const struct call *call)
{
    const struct message *messages = call->messages;

    if (region == RECEIVING || region == SENDRECV)
        EVENT(MpiRecv, ENVELOPE(&messages[call->count - 1]));
    if (region == SENDRECV)
        EVENT(MpiIsendComplete, otf2.exchanges);
    for (int i = 0; call->kind == WAIT && i < call->count; i++)
        if (messages[i].direction == RECEIVE)
            EVENT(MpiIrecv, ENVELOPE(&messages[i]), (uint64_t)messages[i].request);
    for (int i = 0; call->kind == WAIT && i < call->count; i++)
        if (messages[i].direction == SEND)
            EVENT(MpiIsendComplete, (uint64_t)messages[i].request);
}

static void start_timeline(const struct replay *replay)
{
    set_clock(&otf2.clocks, replay);
    move_to(replay->start);
    otf2.earliest = otf2.now < otf2.earliest ? otf2.now : otf2.earliest;
}

/* Simulators take all time outside a region for computation. */
static void fill_until(int64_t time)
{
    if ((uint64_t)common_time(&otf2.clocks, time) <= otf2.now)
        return;
    EVENT(Enter, OTHER);
    move_to(time);
    EVENT(Leave, OTHER);
}

static void write_call(struct replay *replay, const struct call *call)
{
    enum region region = region_of(call);

    if (replay->failed)
        return;
    if (call->kind == START) {
        start_timeline(replay);
    } else {
        fill_until(call->start - call->compute);
        move_to(call->start);
    }
    EVENT(Enter, region);
    write_posts(region, call->messages);
    move_to(call->stop);
    write_completions(region, call);
    EVENT(Leave, region);
}

static void begin_rank(struct replay *replay)
{
    otf2.exchanges = 0;
    otf2.events = OTF2_Archive_GetEvtWriter(otf2.archive, (OTF2_LocationRef)replay->rank);
}

/* Some readers insist on a file of local definitions, even an empty one. */
static void end_rank(struct replay *replay)
{
    if (replay->failed)
        return;
    otf2.latest = otf2.now > otf2.latest ? otf2.now : otf2.latest;
    OTF2_EvtWriter_GetNumberOfEvents(otf2.events, &otf2.event_counts[replay->rank]);
    OTF2_Archive_CloseEvtWriter(otf2.archive, otf2.events);
    OTF2_Archive_CloseDefWriter(
        otf2.archive, OTF2_Archive_GetDefWriter(otf2.archive, (OTF2_LocationRef)replay->rank));
}

/* ---- Definitions ---- */

#define DEFINE(kind, ...) OTF2_GlobalDefWriter_Write##kind(definitions, __VA_ARGS__)

static void define_names(OTF2_GlobalDefWriter *definitions, uint32_t ranks)
{
    for (uint32_t string = 0; string < FIRST_RANK_NAME; string++)
        DEFINE(String, string, strings[string]);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        struct snippet name;
        set_snippet(&name, "rank %u", rank);
        DEFINE(String, FIRST_RANK_NAME + rank, name.text);
    }
    for (uint32_t region = 0; region <= OTHER; region++)
        DEFINE(Region, region, region, region, EMPTY,
               region >= SENDING && region <= WAIT_ALL ? OTF2_REGION_ROLE_POINT2POINT
                                                       : OTF2_REGION_ROLE_FUNCTION,
               OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, EMPTY, 0, 0);
}

static void define_world(OTF2_GlobalDefWriter *definitions, uint32_t ranks)
{
    uint64_t *members = allocate(ranks, sizeof *members);

    DEFINE(SystemTreeNode, TREE_ROOT, MACHINE, MACHINE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < ranks; rank++)
        DEFINE(LocationGroup, rank, FIRST_RANK_NAME + rank, OTF2_LOCATION_GROUP_TYPE_PROCESS,
               TREE_ROOT, OTF2_UNDEFINED_LOCATION_GROUP);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        DEFINE(Location, rank, FIRST_RANK_NAME + rank, OTF2_LOCATION_TYPE_CPU_THREAD,
               otf2.event_counts[rank], rank);
        members[rank] = rank;
    }
    DEFINE(Group, LOCATIONS_GROUP, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
           OTF2_GROUP_FLAG_NONE, ranks, members);
    DEFINE(Group, WORLD_GROUP, WORLD_NAME, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
           OTF2_GROUP_FLAG_NONE, ranks, members);
    DEFINE(Comm, WORLD, WORLD_NAME, WORLD_GROUP, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    free(members);
}

/* ---- The archive ---- */

/* The world's list of members has to fit one chunk of definitions. */
static void begin(struct replay *replay)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_one_chunk, take_chunk_back};
    size_t ranks = (size_t)cortex_world_size(replay->source);
    uint64_t chunk = OTF2_CHUNK_SIZE_MIN + DEFINITION_BYTES_PER_RANK * ranks;

    OTF2_Error_RegisterCallback(on_error, replay);
    otf2.event_counts = allocate(ranks, sizeof *otf2.event_counts);
    otf2.earliest = UINT64_MAX;
    otf2.archive =
        OTF2_Archive_Open(replay->folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(otf2.archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(otf2.archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(otf2.archive);
    OTF2_Archive_SetCreator(otf2.archive, PACKAGE_NAME " " PACKAGE_VERSION);
    OTF2_Archive_OpenEvtFiles(otf2.archive);
    OTF2_Archive_OpenDefFiles(otf2.archive);
}

static void end(struct replay *replay)
{
    uint32_t ranks = (uint32_t)cortex_world_size(replay->source);

    if (!replay->failed) {
        OTF2_Archive_CloseEvtFiles(otf2.archive);
        OTF2_Archive_CloseDefFiles(otf2.archive);
        OTF2_GlobalDefWriter *definitions = OTF2_Archive_GetGlobalDefWriter(otf2.archive);
        DEFINE(ClockProperties, TICKS_PER_SECOND, otf2.earliest, otf2.latest - otf2.earliest + 1,
               OTF2_UNDEFINED_TIMESTAMP);
        define_names(definitions, ranks);
        define_world(definitions, ranks);
    }
    OTF2_Archive_Close(otf2.archive);
    free_clocks(&otf2.clocks);
    free(otf2.event_counts);
}

const struct writer otf2_writer = {.name = "otf2",
                                   .writes_folder = true,
                                   .runs = true,
                                   .sent_sizes = true,
                                   .begin = begin,
                                   .begin_rank = begin_rank,
                                   .call = write_call,
                                   .end_rank = end_rank,
                                   .end = end};
