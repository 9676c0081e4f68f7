#include "readers/dumpi/call-tree.h"

#include "readers/dumpi/sections.h"
#include "stream/dispatch.h"
#include "stream/draft.h"
#include "stream/source.h"
#include "support/text.h"

#include <inttypes.h>
#include <limits.h>

/* A function's region by its address, or the bytes of a persistent request by its number. */
struct pair {
    struct cx_entry entry;
    uint64_t key;
    int64_t value;
};

/* The metric after `time` and `visits`. */
enum { BYTES = 2 };

/* What a rank has left to say. */
struct outcome {
    char *error; /* from cx_text */
    int64_t unknown_sizes;
};

struct walk {
    struct cx_profile *profile;
    bool with_bytes;
    int64_t unknown_sizes;

    /* The node that each call had last, to save looking it up. */
    struct latest {
        bool known;
        int parent, node;
    } latest[DUMPI_END_OF_STREAM];

    struct cx_handle *handle;
    CX_VECTOR(int) locations; /* by thread, counted from 1 */
    struct cx_table functions, requests;
    bool has_labels;
    char *label_error;
};

static struct pair *pair_of(struct walk *walk, struct cx_table *table, uint64_t key)
{
    struct pair *pair = cx_table_obtain(table, &key, sizeof key, sizeof *pair);

    if (!pair)
        cx_profile_out_of_memory(walk->profile);
    return pair;
}

/* ---- Bytes ---- */

static int64_t bytes_to(struct walk *walk, int dest, int count, dumpi_datatype type)
{
    if (dest < 0 || count == 0)
        return 0;
    int64_t size = cx_size_of(walk->handle, &walk->handle->datatypes, type);
    walk->unknown_sizes += !cx_fits(count, size);
    return cx_fits(count, size) ? count * size : 0;
}

static int64_t keep_for_start(struct walk *walk, dumpi_request request, int64_t bytes)
{
    struct pair *pair = pair_of(walk, &walk->requests, (uint64_t)request);

    if (pair)
        pair->value = bytes;
    return 0;
}

static int64_t bytes_started(const struct walk *walk, const dumpi_request *requests, int count)
{
    uint64_t bytes = 0;

    for (int i = 0; requests && i < count; i++) {
        uint64_t key = (uint64_t)requests[i];
        const struct pair *pair = cx_table_find(&walk->requests, &key, sizeof key);
        bytes += pair ? (uint64_t)pair->value : 0;
    }
    return (int64_t)bytes;
}

#define CALL(function, type, bytes)      \
    case function: {                     \
        const type *a = call->arguments; \
        return bytes;                    \
    }
#define SENT bytes_to(walk, a->dest, a->count, a->datatype)
#define MODE(Send, send, Isend, isend)       \
    CALL(DUMPI_##Send, dumpi_##send, SENT)   \
    CALL(DUMPI_##Isend, dumpi_##isend, SENT) \
    CALL(DUMPI_##Send##_init, dumpi_##send##_init, keep_for_start(walk, a->request, SENT))

static int64_t bytes_of(struct walk *walk, const struct cx_call *call)
{
    switch (call->function) {
        MODE(Send, send, Isend, isend)
        MODE(Bsend, bsend, Ibsend, ibsend)
        MODE(Ssend, ssend, Issend, issend)
        MODE(Rsend, rsend, Irsend, irsend)
        CALL(DUMPI_Sendrecv_replace, dumpi_sendrecv_replace, SENT)
        CALL(DUMPI_Sendrecv, dumpi_sendrecv, bytes_to(walk, a->dest, a->sendcount, a->sendtype))
        CALL(DUMPI_Recv_init, dumpi_recv_init, keep_for_start(walk, a->request, 0))
        CALL(DUMPI_Start, dumpi_start, bytes_started(walk, &a->request, 1))
        CALL(DUMPI_Startall, dumpi_startall, bytes_started(walk, a->requests, a->count))
    default:
        break;
    }
    if (cortex_calls[call->function].role != CORTEX_ROLE_COLLECTIVE ||
        call->function == DUMPI_Barrier)
        return 0;
    const cortex_collective *collective =
        cortex_describe_collective(&walk->handle->public, call->function, call->arguments);
    walk->unknown_sizes += !collective;
    return collective ? cortex_collective_bytes(collective) : 0;
}

/* ---- Places ---- */

static int location_of(struct walk *walk, uint16_t thread)
{
    struct cx_reader *file = walk->handle->file;
    int rank = walk->handle->public.rank;
    char *host = nullptr, name[64];

    if (!CX_REACH(walk->locations, (size_t)thread))
        return cx_profile_out_of_memory(walk->profile);
    if (walk->locations.items[thread] == 0) {
        file->methods->host(file, &host);
        snprintf(name, sizeof name, thread ? "rank %d, thread %d" : "rank %d", rank, thread);
        walk->locations.items[thread] =
            1 + cx_define_location(
                    walk->profile,
                    (cortex_location){.rank = rank, .thread = thread, .name = name, .host = host});
        free(host);
    }
    return walk->locations.items[thread] - 1;
}

static void read_labels(struct walk *walk)
{
    uint64_t *addresses = nullptr;
    char **names = nullptr;
    int count = 0;

    walk->has_labels = true;
    walk->label_error =
        cx_dumpi_function_labels(walk->handle->file->dumpi, &count, &addresses, &names);
    for (int i = 0; i < count; i++) {
        struct pair *pair =
            names[i] && *names[i] ? pair_of(walk, &walk->functions, addresses[i]) : nullptr;
        if (pair)
            pair->value = 1 + cx_region_named(walk->profile, names[i]);
        free(names[i]);
    }
    free(names);
    free(addresses);
}

static int region_at(struct walk *walk, uint64_t address)
{
    char name[32];

    if (!walk->has_labels)
        read_labels(walk);
    struct pair *pair = pair_of(walk, &walk->functions, address);
    if (pair && pair->value == 0) {
        snprintf(name, sizeof name, "0x%" PRIx64, address);
        pair->value = 1 + cx_region_named(walk->profile, name);
    }
    return pair ? (int)pair->value - 1 : 0;
}

static int node_of(struct walk *walk, int parent, dumpi_function function)
{
    struct latest *latest = &walk->latest[function];

    if (!latest->known || latest->parent != parent) {
        int region = cx_region_named(walk->profile, cortex_calls[function].name);
        *latest = (struct latest){true, parent, cx_child(walk->profile, parent, region)};
    }
    return latest->node;
}

/* ---- Records ---- */

static void take_call(struct walk *walk, const struct cx_call *call)
{
    struct cx_profile *profile = walk->profile;
    int location = location_of(walk, call->thread), parent = cx_current_node(profile, location);
    int64_t start = cx_nanoseconds(call->wall->start), stop = cx_nanoseconds(call->wall->stop);

    if (call->function == DUMPI_Function_enter) {
        int region = region_at(walk, ((const dumpi_func_call *)call->arguments)->fn);
        cx_enter(profile, location, cx_child(profile, parent, region), start);
        return;
    }
    if (call->function != DUMPI_Function_exit) {
        int node = node_of(walk, parent, call->function);
        int64_t bytes = walk->with_bytes ? bytes_of(walk, call) : 0;
        cx_enter(profile, location, node, start);
        if (bytes)
            cx_deliver_value(profile, BYTES, node, location, (cortex_word){.integer = bytes});
    }
    cx_leave(profile, location, stop);
}

static void define_metrics(struct cx_profile *profile)
{
    cx_measure_visits(profile);
    cx_define_metric(
        profile,
        (cortex_metric){.parent = CORTEX_NONE,
                        .name = "bytes",
                        .unit = "bytes",
                        .description = "What sends carry, and what the counts of collectives name",
                        .arithmetic = &cortex_integer_sum});
}

static struct outcome walk_rank(struct cx_profile *profile, int rank, bool with_bytes)
{
    char *error = nullptr;
    struct walk walk = {profile, with_bytes,
                        .handle = cx_as_scout(cx_handle_open(profile->source->job, rank, &error))};

    if (!walk.handle)
        return (struct outcome){error, 0};
    for (const struct cx_call *call; cx_goes_on(profile) && (call = cx_next_record(walk.handle));)
        take_call(&walk, call);
    error = cx_scout_failure(walk.handle);
    if (error)
        cx_text_free(walk.label_error);
    else
        error = walk.label_error;

    cx_handle_close(walk.handle);
    cx_table_clear(&walk.functions, free);
    cx_table_clear(&walk.requests, free);
    free(walk.locations.items);
    return (struct outcome){error, walk.unknown_sizes};
}

/* ---- Ranks. Unless events are wanted, they are added up side by side. ---- */

struct ranks {
    cortex_source *source;
    bool with_bytes;
    CX_VECTOR(int) selected;
};

struct rank {
    struct cx_draft draft;
    struct outcome outcome;
};

static void draft_rank(size_t index, void *slot, void *user)
{
    const struct ranks *ranks = user;
    struct rank *rank = slot;
    struct cx_profile *profile = cx_begin_draft(&rank->draft, ranks->source);

    define_metrics(profile);
    rank->outcome = walk_rank(profile, ranks->selected.items[index], ranks->with_bytes);
    cx_end_draft(&rank->draft);
}

static void clear_rank(void *slot)
{
    struct rank *rank = slot;

    cx_draft_free(&rank->draft);
    cx_text_free(rank->outcome.error);
}

static struct outcome deliver_drafted(struct rank *rank, struct cx_profile *profile)
{
    struct outcome outcome = rank->outcome;

    rank->outcome.error = nullptr;
    if (!rank->draft.exhausted)
        rank->draft.metrics.items[BYTES].id = BYTES;
    cx_deliver_draft(&rank->draft, profile);
    return outcome;
}

/* A rank that fails does not stop the others, since a killed run leaves every file cut. */
static struct outcome deliver_ranks(struct cx_profile *profile)
{
    struct ranks ranks = {profile->source, .with_bytes = cx_wants(profile, BYTES)};
    struct outcome all = {};
    struct cx_ahead *ahead = nullptr;

    for (int rank = -1; (rank = cortex_next_selected(profile->source, rank + 1)) >= 0;)
        if (!CX_APPEND(ranks.selected, rank))
            cx_profile_out_of_memory(profile);
    if (cx_goes_on(profile) && !cx_needs_events(profile))
        ahead = cx_prepare_ahead(profile, INT_MAX,
                                 (struct cx_pieces){ranks.selected.count, sizeof(struct rank), 16,
                                                    draft_rank, clear_rank, &ranks});
    for (size_t i = 0; i < ranks.selected.count && cx_goes_on(profile); i++) {
        struct outcome own = ahead ? deliver_drafted(cx_ahead_next(ahead), profile)
                                   : walk_rank(profile, ranks.selected.items[i], ranks.with_bytes);
        all.unknown_sizes += own.unknown_sizes;
        if (all.error)
            cx_text_free(own.error);
        else
            all.error = own.error;
        cx_profile_progress(profile, (double)(i + 1) / (double)ranks.selected.count);
    }
    cx_ahead_end(ahead);
    free(ranks.selected.items);
    return all;
}

static void define_run(const struct cx_run *run, struct cx_profile *profile)
{
    char ranks[32];

    snprintf(ranks, sizeof ranks, "%d", run->size);
    if (run->size > 0)
        cx_define_attribute(profile, "ranks", ranks);
    define_metrics(profile);
}

void cx_dumpi_read_profile(struct cx_run *run, struct cx_profile *profile)
{
    define_run(run, profile);
    struct outcome all = deliver_ranks(profile);
    if (all.unknown_sizes > 0)
        cortex_log(CORTEX_LOG_NOTICE, "calls whose bytes the files cannot tell: %" PRId64,
                   all.unknown_sizes);
    if (all.error)
        cx_profile_fail(profile, all.error);
}

void cx_dumpi_read_rank_profile(struct cx_run *run, struct cx_profile *profile, int rank)
{
    define_run(run, profile);
    char *error = walk_rank(profile, rank, cx_wants(profile, BYTES)).error;
    if (error)
        cx_profile_fail(profile, error);
}
