/* Whether the binaries on this machine are those that were measured. A profile has no build id, but
 * it has return addresses, and in another build hardly any of them follows a call instruction. */
#include "readers/hpcrun/reading.h"

/* One fit may be chance. A few misses are normal: a signal interrupts a frame anywhere. */
enum { ENOUGH_FITS = 2, CALLS_PER_MISS = 10 };

struct suspect {
    const char *path;
    struct cx_hpcrun_code *code; /* once a node is in it */
    bool on_trial;
    CX_VECTOR(uint64_t) returns;
};

static bool summon(struct cx_hpcrun_reading *reading, struct suspect *suspect)
{
    struct cx_hpcrun_code *code = suspect->code = cx_hpcrun_code_of(reading->names, suspect->path);
    struct stat status;

    if (code && code->build == CX_UNTRIED) {
        bool present = stat(code->path, &status) == 0 && S_ISREG(status.st_mode);
        code->build = present ? CX_UNJUDGED : CX_ABSENT;
        code->modified = present ? status.st_mtime : 0;
        reading->names->some_absent |= !present && *code->path == '/';
    }
    suspect->on_trial = code && code->build == CX_UNJUDGED && code->modified <= reading->measured;
    return code != nullptr;
}

/* A frame above a placeholder or the kernel, which is "<vmlinux>", may not have called it. */
static bool is_called(const struct suspect *suspect)
{
    return suspect->path && *suspect->path != '<';
}

/* Files are in preorder, so a node's first child comes right after it. */
static bool gather(struct cx_hpcrun_reading *reading, size_t first, size_t end,
                   struct suspect *suspects)
{
    const struct cx_hpcrun_step *steps = reading->outline->steps.items;

    for (size_t i = first, caller = 0; i < end; i++) {
        struct suspect *own = &suspects[steps[i].module], *above = &suspects[steps[caller].module];
        if (steps[i].is_twin)
            continue;
        if (own->path && !own->code && !summon(reading, own))
            return false;
        if (above->on_trial && (size_t)steps[i].parent == caller && is_called(own) &&
            !CX_APPEND(above->returns, steps[caller].address + reading->outline->exact_calls))
            return false;
        caller = i;
    }
    return true;
}

static int ascending(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

    return (left > right) - (left < right);
}

static size_t keep_distinct(uint64_t *addresses, size_t count)
{
    size_t kept = 1;

    qsort(addresses, count, sizeof *addresses, ascending);
    for (size_t i = 1; i < count; i++)
        if (addresses[i] != addresses[kept - 1])
            addresses[kept++] = addresses[i];
    return kept;
}

static void judge_by_calls(struct cx_hpcrun_names *names, struct suspect *suspect)
{
    size_t calls = keep_distinct(suspect->returns.items, suspect->returns.count),
           fits = cx_hpcrun_count_returns(suspect->path, suspect->returns.items, calls);

    if (fits == SIZE_MAX)
        return;
    if (calls - fits > calls / CALLS_PER_MISS) {
        suspect->code->build = CX_OTHER_BUILD;
        names->some_refuted = true;
    } else if (fits >= ENOUGH_FITS) {
        suspect->code->build = CX_SAME_BUILD;
        names->some_confirmed = true;
    }
}

/* A binary that calls too little shares the fate of the others. */
static void judge(struct cx_hpcrun_names *names, struct suspect *suspects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (suspects[i].returns.count > 0)
            judge_by_calls(names, &suspects[i]);
    bool at_home = !names->some_refuted && (names->some_confirmed || !names->some_absent);
    for (size_t i = 0; i < count; i++)
        if (suspects[i].on_trial && suspects[i].code->build == CX_UNJUDGED)
            suspects[i].code->build = at_home ? CX_SAME_BUILD : CX_OTHER_BUILD;
}

bool cx_hpcrun_judge_builds(struct cx_hpcrun_reading *reading, size_t first, size_t end)
{
    size_t count = reading->modules.count;
    struct suspect *suspects = calloc(count, sizeof *suspects); /* by module */

    if (!suspects)
        return false;
    for (size_t module = 1; module < count; module++)
        suspects[module].path = reading->modules.items[module].path;
    pthread_mutex_lock(&reading->names->lock);
    bool gathered = gather(reading, first, end, suspects);
    if (gathered)
        judge(reading->names, suspects, count);
    pthread_mutex_unlock(&reading->names->lock);
    for (size_t module = 1; module < count; module++) {
        reading->modules.items[module].judged |= suspects[module].code != nullptr;
        free(suspects[module].returns.items);
    }
    free(suspects);
    return gathered;
}
