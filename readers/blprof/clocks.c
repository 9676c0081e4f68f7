/* Each rank counts time from its own start. Nothing arrives before it is sent, and that bounds the
 * offsets between the clocks. Each rank gets the middle of its tightest bounds against rank 0,
 * along any chain of ranks. The lowest and the highest offsets both keep all bounds, and so their
 * middle does. Barriers alone leave wide bounds when ranks share cores. */
#include "readers/blprof/evidence.h"
#include "support/text.h"

#include <cortex/log.h>

#include <errno.h>
#include <sys/param.h>

enum { MOST_STEPS = 1 << 28, FIRST_SLACK = 1000 };

static const int64_t unbounded = INT64_MIN, farthest = INT64_C(1) << 61;

struct problem {
    const struct cx_bl_bound *bounds;
    size_t count;
    int clocks;
    size_t longest_chain; /* of bounds, that passes no clock twice */
    int64_t slack;        /* by which a bound may be missed */
};

/* Bellman and Ford's method, for the lowest offsets or else for the negated highest. False if the
 * bounds contradict each other, or take too long to settle. */
static bool settle(const struct problem *problem, bool lowest, int64_t *offsets)
{
    size_t count = problem->count,
           passes = MIN(problem->longest_chain, MAX(MOST_STEPS / (count + 1), 100)) + 1;
    bool changed = true;

    for (int clock = 0; clock < problem->clocks; clock++)
        offsets[clock] = clock == 0 ? 0 : unbounded;
    for (size_t pass = 0; changed && pass < passes; pass++) {
        changed = false;
        for (size_t i = 0; i < count; i++) {
            const struct cx_bl_bound *bound = &problem->bounds[pass % 2 ? count - 1 - i : i];
            int64_t from = offsets[lowest ? bound->cause : bound->effect],
                    *to = &offsets[lowest ? bound->effect : bound->cause];
            if (from == unbounded || from + bound->gap - problem->slack <= *to)
                continue;
            *to = from + bound->gap - problem->slack;
            if (llabs(*to) > farthest || offsets[0] > 0)
                return false;
            changed = true;
        }
    }
    return !changed;
}

static bool solve(const struct problem *problem, int64_t *low, int64_t *high)
{
    return settle(problem, true, low) && settle(problem, false, high);
}

/* If the traffic contradicts itself, the barriers alone are taken. If they do too, the clocks have
 * drifted, and the bounds are loosened until they fit. Gives by how much, or -1. */
static int64_t find_limits(const struct cx_bl_evidence *all, const struct cx_bl_evidence *barriers,
                           int ranks, int64_t *low, int64_t *high)
{
    struct problem problem = {all->bounds.items, all->bounds.count, all->clocks, 2 * (size_t)ranks,
                              0};

    if (solve(&problem, low, high))
        return 0;
    problem.count = barriers->bounds.count;
    problem.longest_chain = 2 * (size_t)MIN(ranks, barriers->clocks - ranks);
    for (; problem.slack < farthest / 4; problem.slack = MAX(2 * problem.slack, FIRST_SLACK))
        if (solve(&problem, low, high))
            return problem.slack;
    return -1;
}

static char *set_offsets(struct cx_bl_folder *folder, const int64_t *low, const int64_t *high)
{
    int64_t earliest = 0;

    for (int rank = 0; rank < folder->run.size; rank++) {
        if (low[rank] == unbounded || high[rank] == unbounded)
            return cx_text("%s: the ranks have no barrier in common", folder->path);
        earliest = MIN(earliest, (low[rank] - high[rank]) >> 1);
    }
    for (int rank = 0; rank < folder->run.size; rank++)
        folder->ranks[rank].clock_offset = ((low[rank] - high[rank]) >> 1) - earliest;
    return nullptr;
}

static char *align(struct cx_bl_folder *folder, struct cx_bl_evidence *evidence)
{
    char *error = cx_bl_add_barriers(folder, evidence);
    const struct cx_bl_evidence barriers = *evidence; /* for its counts */

    if (error || (error = cx_bl_add_traffic(folder, evidence)))
        return error;
    int64_t *low = calloc(2 * (size_t)evidence->clocks, sizeof *low);
    if (!low)
        return cx_text("%s: out of memory", folder->path);
    int64_t *high = low + evidence->clocks,
            slack = find_limits(evidence, &barriers, folder->run.size, low, high);
    error = slack < 0 ? cx_text("%s: the barriers contradict each other", folder->path)
                      : set_offsets(folder, low, high);
    if (!error && slack > 0)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: the clocks drift apart, so a rank may seem to leave a barrier up to %g s "
                   "before another enters it",
                   folder->path, 2e-9 * (double)slack);
    free(low);
    return error;
}

bool cx_bl_align_clocks(struct cx_bl_folder *folder)
{
    struct cx_bl_evidence evidence = {.clocks = folder->run.size};
    size_t common = cx_bl_common_barriers(folder, false, 0);
    bool in_step = true;

    for (int rank = 0; rank < folder->run.size; rank++)
        in_step &= folder->ranks[rank].barriers.count == common;
    if (!in_step)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: the ranks differ in their barriers from number %zu on, so the run used "
                   "other communicators than the world, and some peers and collectives are wrong",
                   folder->path, common);
    errno = 0; /* the readers that gather evidence pass over all failures */
    char *failure = folder->run.size > 1 ? align(folder, &evidence) : nullptr;
    bool had_memory = errno != ENOMEM;
    if (failure && had_memory)
        cortex_log(CORTEX_LOG_NOTICE, "%s, so the clocks are not aligned", failure);
    cx_text_free(failure);
    free(evidence.bounds.items);
    return had_memory;
}
