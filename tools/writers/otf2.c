/* otf2: an archive for TraceR, SST's Ember and Vampir. A location's number is its world rank.
 *
 * Each thread but the first writes an archive of its own, and moves its ranks' files over. So the
 * library needs neither locks nor MPI. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/writers/folder.h"

#include <errno.h>
#include <otf2/otf2.h>
#include <stdatomic.h>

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

/* What the definitions have to tell of a rank. */
struct location {
    uint64_t rank, events, earliest, latest;
};

struct otf2 {
    char folder[PATH_MAX];
    OTF2_Archive *archive;
    OTF2_EvtWriter *events;
    struct location *locations;
    size_t location_count, location_room;
    size_t taken_over; /* the last of them, whose files are in place */
    const struct replay *replay;
    uint64_t earliest, now; /* of the current rank */
    uint64_t exchanges;     /* numbers the sends of Sendrecv, far below the stream's own requests */
};

/* The library has one handler of errors for all archives. */
static atomic_bool has_failed;

/* ---- The library's callbacks ---- */

/* Every failure inside the library comes by here, so its return values need no check. */
static OTF2_ErrorCode on_error(void *, const char *, uint64_t, const char *, OTF2_ErrorCode code,
                               const char *, va_list)
{
    if (code > OTF2_SUCCESS && !atomic_exchange(&has_failed, true))
        complain("the OTF2 archive cannot be written: %s", OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes the library write the first one out. */
static void *lend_one_chunk(void *, OTF2_FileType, OTF2_LocationRef, void **chunk, uint64_t size)
{
    return *chunk ? nullptr : (*chunk = malloc(size));
}

static void take_chunk_back(void *, OTF2_FileType, OTF2_LocationRef, void **chunk, bool)
{
    free(*chunk);
    *chunk = nullptr;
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

#define EVENT(kind, ...) OTF2_EvtWriter_##kind(otf2->events, nullptr, otf2->now, __VA_ARGS__)
#define ENVELOPE(message) \
    (uint32_t)(message)->peer, WORLD, (uint32_t)(message)->tag, (uint64_t)(message)->bytes

static void move_to(struct otf2 *otf2, int64_t time)
{
    otf2->now = (uint64_t)common_time(otf2->replay, time);
}

/* Simulators run the events in turn, so a Sendrecv's send must not block its receive. */
static void write_posts(struct otf2 *otf2, enum region region, const struct message *message)
{
    if (region == SENDING)
        EVENT(MpiSend, ENVELOPE(message));
    else if (region == ISEND || region == SENDRECV)
        EVENT(MpiIsend, ENVELOPE(message),
              region == ISEND ? (uint64_t)message->request : ++otf2->exchanges);
    else if (region == IRECV)
        EVENT(MpiIrecvRequest, (uint64_t)message->request);
}

/* Ember posts a receive only when it completes, so receives come before sends. */
static void write_completions(struct otf2 *otf2, enum region region, const struct call *call)
{
    const struct message *messages = call->messages;

    if (region == RECEIVING || region == SENDRECV)
        EVENT(MpiRecv, ENVELOPE(&messages[call->count - 1]));
    if (region == SENDRECV)
        EVENT(MpiIsendComplete, otf2->exchanges);
    for (int i = 0; call->kind == WAIT && i < call->count; i++)
        if (messages[i].direction == RECEIVE)
            EVENT(MpiIrecv, ENVELOPE(&messages[i]), (uint64_t)messages[i].request);
    for (int i = 0; call->kind == WAIT && i < call->count; i++)
        if (messages[i].direction == SEND)
            EVENT(MpiIsendComplete, (uint64_t)messages[i].request);
}

/* Simulators take all time outside a region for computation. */
static void fill_until(struct otf2 *otf2, int64_t time)
{
    if ((uint64_t)common_time(otf2->replay, time) <= otf2->now)
        return;
    EVENT(Enter, OTHER);
    move_to(otf2, time);
    EVENT(Leave, OTHER);
}

static void write_call(struct replay *replay, const struct call *call)
{
    struct otf2 *otf2 = replay->state;
    enum region region = region_of(call);

    if (has_failed)
        return;
    if (call->kind == START) {
        move_to(otf2, replay->start);
        otf2->earliest = otf2->now;
    } else {
        fill_until(otf2, call->start - call->compute);
        move_to(otf2, call->start);
    }
    EVENT(Enter, region);
    write_posts(otf2, region, call->messages);
    move_to(otf2, call->stop);
    write_completions(otf2, region, call);
    EVENT(Leave, region);
}

static void begin_rank(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;

    otf2->exchanges = 0;
    otf2->events = OTF2_Archive_GetEvtWriter(otf2->archive, (OTF2_LocationRef)replay->rank);
}

static struct location *new_location(struct otf2 *otf2)
{
    otf2->locations =
        reach(otf2->locations, &otf2->location_room, otf2->location_count, sizeof *otf2->locations);
    return &otf2->locations[otf2->location_count++];
}

/* Some readers insist on a file of local definitions, even an empty one. */
static void end_rank(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;

    replay->failed |= has_failed;
    if (replay->failed)
        return;
    struct location *location = new_location(otf2);
    *location = (struct location){(uint64_t)replay->rank, 0, otf2->earliest, otf2->now};
    OTF2_EvtWriter_GetNumberOfEvents(otf2->events, &location->events);
    OTF2_Archive_CloseEvtWriter(otf2->archive, otf2->events);
    OTF2_Archive_CloseDefWriter(
        otf2->archive, OTF2_Archive_GetDefWriter(otf2->archive, (OTF2_LocationRef)replay->rank));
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

static void define_clock(OTF2_GlobalDefWriter *definitions, const struct otf2 *otf2)
{
    uint64_t earliest = UINT64_MAX, latest = 0;

    for (const struct location *at = otf2->locations; at < otf2->locations + otf2->location_count;
         at++) {
        earliest = at->earliest < earliest ? at->earliest : earliest;
        latest = at->latest > latest ? at->latest : latest;
    }
    DEFINE(ClockProperties, TICKS_PER_SECOND, earliest, latest - earliest + 1,
           OTF2_UNDEFINED_TIMESTAMP);
}

static void define_world(OTF2_GlobalDefWriter *definitions, const struct otf2 *otf2, uint32_t ranks)
{
    uint64_t *members = allocate(ranks, sizeof *members), *events = allocate(ranks, sizeof *events);

    for (size_t i = 0; i < otf2->location_count; i++)
        events[otf2->locations[i].rank] = otf2->locations[i].events;
    DEFINE(SystemTreeNode, TREE_ROOT, MACHINE, MACHINE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < ranks; rank++)
        DEFINE(LocationGroup, rank, FIRST_RANK_NAME + rank, OTF2_LOCATION_GROUP_TYPE_PROCESS,
               TREE_ROOT, OTF2_UNDEFINED_LOCATION_GROUP);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        DEFINE(Location, rank, FIRST_RANK_NAME + rank, OTF2_LOCATION_TYPE_CPU_THREAD, events[rank],
               rank);
        members[rank] = rank;
    }
    DEFINE(Group, LOCATIONS_GROUP, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
           OTF2_GROUP_FLAG_NONE, ranks, members);
    DEFINE(Group, WORLD_GROUP, WORLD_NAME, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
           OTF2_GROUP_FLAG_NONE, ranks, members);
    DEFINE(Comm, WORLD, WORLD_NAME, WORLD_GROUP, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    free(events);
    free(members);
}

/* ---- The archive ---- */

/* The world's list of members has to fit one chunk of definitions. */
static void start(struct replay *replay)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_one_chunk, take_chunk_back};
    struct otf2 *otf2 = replay->state;
    size_t ranks = (size_t)cortex_world_size(replay->source);
    uint64_t chunk = OTF2_CHUNK_SIZE_MIN + DEFINITION_BYTES_PER_RANK * ranks;

    otf2->replay = replay;
    if (!path_in_folder(replay, replay->is_first ? "." : "part-XXXXXX", otf2->folder))
        return;
    if (!replay->is_first && !mkdtemp(otf2->folder)) {
        complain("%s: %s", otf2->folder, strerror(errno));
        replay->failed = true;
        return;
    }
    OTF2_Error_RegisterCallback(on_error, nullptr);
    otf2->archive =
        OTF2_Archive_Open(otf2->folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, chunk,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(otf2->archive, &flushing, nullptr);
    OTF2_Archive_SetMemoryCallbacks(otf2->archive, &memory, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(otf2->archive);
    OTF2_Archive_SetCreator(otf2->archive, PACKAGE_NAME " " PACKAGE_VERSION);
    OTF2_Archive_OpenEvtFiles(otf2->archive);
    OTF2_Archive_OpenDefFiles(otf2->archive);
    replay->failed |= has_failed;
}

static void close_rank_files(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;

    if (!replay->failed) {
        OTF2_Archive_CloseEvtFiles(otf2->archive);
        OTF2_Archive_CloseDefFiles(otf2->archive);
    }
}

static void close_archive(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;

    if (otf2->archive)
        OTF2_Archive_Close(otf2->archive);
    otf2->archive = nullptr;
    replay->failed |= has_failed;
}

static void move_file(struct replay *replay, uint64_t rank, const char *ending)
{
    const struct otf2 *otf2 = replay->state;
    char from[PATH_MAX + sizeof(struct snippet)], to[PATH_MAX];
    struct snippet name;

    set_snippet(&name, "traces/%u.%s", (unsigned)rank, ending);
    snprintf(from, sizeof from, "%s/%s", otf2->folder, name.text);
    if (!replay->failed && path_in_folder(replay, name.text, to) && rename(from, to) != 0) {
        complain("%s: %s", name.text, strerror(errno));
        replay->failed = true;
    }
}

static void hand_over(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;
    bool has_folder = otf2->archive != nullptr;

    close_rank_files(replay);
    close_archive(replay);
    for (size_t i = 0; i < otf2->location_count - otf2->taken_over; i++) {
        move_file(replay, otf2->locations[i].rank, "evt");
        move_file(replay, otf2->locations[i].rank, "def");
    }
    if (has_folder)
        remove_folder(otf2->folder);
    write_bytes(replay->out, otf2->locations, otf2->location_count * sizeof *otf2->locations);
}

static void take_over(struct replay *replay, cortex_parcel findings)
{
    struct otf2 *otf2 = replay->state;

    for (; findings.size > 0; otf2->taken_over++)
        read_bytes(&findings, new_location(otf2), sizeof(struct location));
}

static void end(struct replay *replay)
{
    struct otf2 *otf2 = replay->state;
    uint32_t ranks = (uint32_t)cortex_world_size(replay->source);

    close_rank_files(replay);
    if (!replay->failed) {
        OTF2_GlobalDefWriter *definitions = OTF2_Archive_GetGlobalDefWriter(otf2->archive);
        define_clock(definitions, otf2);
        define_names(definitions, ranks);
        define_world(definitions, otf2, ranks);
    }
    close_archive(replay);
}

static void stop(struct replay *replay)
{
    free(((struct otf2 *)replay->state)->locations);
}

const struct writer otf2_writer = {.name = "otf2",
                                   .writes_folder = true,
                                   .runs = true,
                                   .sent_sizes = true,
                                   .one_clock = true,
                                   .state_size = sizeof(struct otf2),
                                   .start = start,
                                   .begin_rank = begin_rank,
                                   .call = write_call,
                                   .end_rank = end_rank,
                                   .hand_over = hand_over,
                                   .take_over = take_over,
                                   .end = end,
                                   .stop = stop};
