/* The threads and GPU streams that profile.db lists. Each has a tuple of identifiers, such as node,
 * rank and thread, whose kinds meta.db names. */
#include "readers/hpcdb/reading.h"
#include "support/locale.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

enum { PROFILE_SIZE = 44, IS_SUMMARY = 1, ID_SIZE = 16, IS_PHYSICAL = 1 };

struct identity {
    int rank, thread;
    char name[256], host[24];
};

static const char *name_of_kind(struct cx_hpcdb_file *meta, uint8_t kind)
{
    const char *what = "the kinds of identifier";
    const uint8_t *header = cx_hpcdb_section(meta, CX_HPCDB_ID_NAMES, 9, what);
    const uint8_t *names = header ? cx_hpcdb_load(meta, U64(header), header[8], 8, what) : nullptr;

    return names && kind < header[8] ? cx_hpcdb_string(meta, U64(names + 8 * (size_t)kind)) : "id";
}

static void add_identifier(struct identity *identity, const char *kind, const uint8_t *id)
{
    uint64_t value = U16(id + 2) & IS_PHYSICAL ? U64(id + 8) : U32(id + 4);
    size_t used = strlen(identity->name);

    if (strcmp(kind, "NODE") == 0) { /* as the hostid command prints it */
        snprintf(identity->host, sizeof identity->host, "%08" PRIx64, value);
        return;
    }
    if (strcmp(kind, "RANK") == 0 && value <= INT_MAX)
        identity->rank = (int)value;
    if (strcmp(kind, "THREAD") == 0 && value <= INT_MAX)
        identity->thread = (int)value;
    snprintf(identity->name + used, sizeof identity->name - used, "%s%s %" PRIu64, used ? ", " : "",
             kind, value);
    for (char *letter = identity->name + used; *letter; letter++)
        *letter = (char)tolower_l((unsigned char)*letter, cx_plain_locale());
}

static struct identity identify(struct cx_hpcdb_reading *reading, uint64_t tuple)
{
    const char *what = "a thread's identifiers";
    struct identity identity = {.rank = CORTEX_NONE, .thread = CORTEX_NONE};
    struct cx_hpcdb_file *file = &reading->values;
    const uint8_t *count = tuple ? cx_hpcdb_load(file, tuple, 1, 8, what) : nullptr;
    const uint8_t *ids =
        count ? cx_hpcdb_load(file, tuple + 8, U16(count), ID_SIZE, what) : nullptr;

    for (size_t i = 0; ids && i < U16(count); i++)
        add_identifier(&identity, name_of_kind(&reading->meta, ids[i * ID_SIZE]),
                       ids + i * ID_SIZE);
    cx_arena_reset(&file->loaded);
    return identity;
}

static const char *keep(struct cx_hpcdb_reading *reading, const char *text)
{
    return cx_arena_copy(&reading->names, text, strlen(text) + 1);
}

static void list_thread(struct cx_hpcdb_reading *reading, const uint8_t *at, uint32_t index)
{
    if (index > 0 && U32(at + 40) & IS_SUMMARY)
        return;
    struct identity identity = identify(reading, U64(at + 32));
    struct cx_hpcdb_thread thread = {.index = index,
                                     .value_count = U64(at),
                                     .values = U64(at + 8),
                                     .context_count = U32(at + 16),
                                     .contexts = U64(at + 24),
                                     .rank = identity.rank,
                                     .thread = identity.thread,
                                     .name = keep(reading, identity.name),
                                     .host = keep(reading, identity.host)};
    if (!thread.name || !thread.host || !CX_APPEND(reading->threads, thread))
        cx_profile_out_of_memory(reading->profile);
}

/* GPU streams have no thread number, and come after their rank's threads. */
static int by_rank_and_thread(const void *left, const void *right)
{
    const struct cx_hpcdb_thread *a = left, *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->thread != b->thread)
        return (unsigned)a->thread < (unsigned)b->thread ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool define_location(struct cx_hpcdb_reading *reading, const struct cx_hpcdb_thread *thread)
{
    if (!CX_REACH(reading->locations, thread->index))
        return cx_profile_out_of_memory(reading->profile);
    reading->locations.items[thread->index] =
        1 + cx_define_location(
                reading->profile,
                (cortex_location){.rank = thread->rank,
                                  .thread = thread->thread,
                                  .name = reading->only_summary ? "all threads" : thread->name,
                                  .host = thread->host});
    return cx_goes_on(reading->profile);
}

/* A copy, which outlasts later loads. */
static const uint8_t *load_list(struct cx_hpcdb_reading *reading, struct cx_hpcdb_array profiles,
                                const char *what)
{
    if (!cx_hpcdb_check(&reading->values, profiles, PROFILE_SIZE, what))
        return nullptr;
    const uint8_t *list =
        cx_hpcdb_load(&reading->values, profiles.start, profiles.count, profiles.stride, what);
    if (list && !(list = cx_arena_copy(&reading->names, list, profiles.count * profiles.stride)))
        cx_profile_out_of_memory(reading->profile);
    return list;
}

/* The first profile sums up the others, which are in no order and may have been left out. */
bool cx_hpcdb_define_locations(struct cx_hpcdb_reading *reading)
{
    const char *what = "the list of profiles";
    const uint8_t *header = cx_hpcdb_section(&reading->values, 0, 13, what);

    if (!header)
        return false;
    struct cx_hpcdb_array profiles = {U64(header), U32(header + 8), header[12]};
    const uint8_t *list = load_list(reading, profiles, what);
    if (!list)
        return false;
    for (uint32_t i = 1; i < profiles.count && cx_goes_on(reading->profile); i++)
        list_thread(reading, list + i * profiles.stride, i);
    reading->only_summary = reading->threads.count == 0 && profiles.count > 0;
    if (reading->only_summary)
        list_thread(reading, list, 0);

    if (reading->threads.count > 1)
        qsort(reading->threads.items, reading->threads.count, sizeof *reading->threads.items,
              by_rank_and_thread);
    CX_EACH (thread, reading->threads)
        if (!define_location(reading, thread))
            return false;
    return cx_goes_on(reading->profile);
}
