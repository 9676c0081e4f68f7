/* Each rank counts time from its own start. No rank leaves a barrier before another has entered it,
 * so each barrier bounds the offset between two clocks from both sides. The middle of the tightest
 * bounds is taken. Exits alone are far apart when ranks share cores. */
#include "readers/blprof/messages.h"

#include <cortex/log.h>

#include <sys/param.h>

enum { MOST_AT_EACH_END = 16, MOST_BARRIERS = 2 * MOST_AT_EACH_END };

/* The barriers that are used: the first few, and the last few. */
struct choice {
    size_t first, count;
};

static const struct cx_bl_barrier *barrier_of(const struct cx_bl_rank *rank, size_t i,
                                              bool from_end)
{
    return &rank->barriers.items[from_end ? rank->barriers.count - 1 - i : i];
}

/* How many barriers have the same names on all ranks, at one end and apart from `taken` others. A
 * barrier among some of the ranks looks global, and puts those beyond it out of step. */
static size_t count_common(const struct cx_bl_folder *folder, bool from_end, size_t taken)
{
    const struct cx_bl_rank *first = folder->ranks;
    size_t common = first->barriers.count;

    for (const struct cx_bl_rank *rank = first; rank < first + folder->run.size; rank++) {
        size_t same = 0;
        while (same < common && same + taken < rank->barriers.count &&
               barrier_of(rank, same, from_end)->name == barrier_of(first, same, from_end)->name)
            same++;
        common = same;
    }
    return common;
}

struct stay {
    int64_t entry, exit;
};

static char *read_stays(const struct cx_bl_folder *folder, int rank, struct choice choice,
                        struct stay *stays)
{
    struct cx_bl_cursor cursor = cx_bl_start(folder, rank, CX_BL_MESSAGES);

    for (size_t i = 0; i < choice.count; i++) {
        bool from_end = i >= choice.first;
        const struct cx_bl_barrier *barrier =
            barrier_of(&folder->ranks[rank], from_end ? i - choice.first : i, from_end);
        struct cx_bl_message entry, exit;
        if (!cx_bl_seek(&cursor, barrier->block, barrier->record))
            break;
        if (!cx_bl_next_message(&cursor, &entry) || !cx_bl_next_message(&cursor, &exit) ||
            exit.size != CX_BL_AFTER) {
            cx_bl_refuse(&cursor, cx_text("the barrier '%s' has no exit record", barrier->name));
            break;
        }
        stays[i] = (struct stay){entry.time, exit.time};
    }
    return cx_bl_finish(&cursor);
}

static int64_t offset_between(const struct stay *reference, const struct stay *stays, size_t count)
{
    int64_t low = INT64_MIN, high = INT64_MAX;

    for (size_t i = 0; i < count; i++) {
        low = MAX(low, reference[i].entry - stays[i].exit);
        high = MIN(high, reference[i].exit - stays[i].entry);
    }
    return (low + high) / 2;
}

static char *measure_offsets(struct cx_bl_folder *folder, struct choice choice)
{
    struct stay reference[MOST_BARRIERS] = {0}, stays[MOST_BARRIERS] = {0};
    char *error = read_stays(folder, 0, choice, reference);
    int64_t lowest = 0;

    for (int rank = 1; !error && rank < folder->run.size; rank++) {
        error = read_stays(folder, rank, choice, stays);
        folder->ranks[rank].clock_offset = offset_between(reference, stays, choice.count);
        lowest = MIN(lowest, folder->ranks[rank].clock_offset);
    }
    for (int rank = 0; rank < folder->run.size; rank++)
        folder->ranks[rank].clock_offset = error ? 0 : folder->ranks[rank].clock_offset - lowest;
    return error;
}

void cx_bl_align_clocks(struct cx_bl_folder *folder)
{
    size_t common = count_common(folder, false, 0);
    struct choice choice = {.first = MIN(common, MOST_AT_EACH_END)};
    bool in_step = true;

    size_t last = count_common(folder, true, choice.first);
    choice.count = choice.first + MIN(last, MOST_AT_EACH_END);
    for (int rank = 0; rank < folder->run.size; rank++)
        in_step &= folder->ranks[rank].barriers.count == common;
    if (!in_step)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: the ranks differ in their barriers from number %zu on, so the run used "
                   "other communicators than the world, and some peers and collectives are wrong",
                   folder->path, common);
    if (folder->run.size == 1)
        return;
    char *failure = choice.count ? measure_offsets(folder, choice)
                                 : cx_text("%s: the ranks have no barrier in common", folder->path);
    if (failure)
        cortex_log(CORTEX_LOG_NOTICE, "%s, so the clocks are not aligned", failure);
    cx_text_free(failure);
}
