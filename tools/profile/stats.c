/* stats: the calls of each function on each location. Times are exclusive, but for `inclusive`,
 * which leaves out calls inside another of the same name. */
#include "tools/common/command.h"
#include "tools/profile/set.h"
#include "tools/profile/tallies.h"
#include "tools/profile/timeline.h"

#include <sys/param.h>

struct function {
    int track, rank;
    const char *name;
    int64_t open; /* how many of its calls are under way */
    int64_t calls, recursive_calls, exclusive, inclusive, shortest, longest;
    int deepest;
};

struct statistics {
    struct work *work;
    struct sheet sheet;
    void *functions; /* a set */
};

static int by_track_and_name(const void *first, const void *second)
{
    const struct function *a = first, *b = second;

    return a->track != b->track ? a->track - b->track : strcmp(a->name, b->name);
}

static struct function *function_of(struct statistics *all, int track, int rank, const char *name)
{
    struct function key = {track, rank, name, .shortest = INT64_MAX};

    return obtain(&all->functions, by_track_and_name, &key, sizeof key, sizeof key);
}

static void add_calls(struct function *function, const cortex_tally *tally, int depth,
                      bool recursive)
{
    function->calls += tally->calls;
    function->recursive_calls += recursive ? tally->calls : 0;
    function->exclusive += tally->exclusive;
    function->inclusive += recursive ? 0 : tally->inclusive;
    function->shortest = MIN(function->shortest, tally->shortest);
    function->longest = MAX(function->longest, tally->longest);
    function->deepest = MAX(function->deepest, depth);
}

static void count_tally(struct work *, const struct named_tally *calls, void *all)
{
    add_calls(function_of(all, calls->track, calls->rank, calls->name), calls->tally, calls->depth,
              calls->recursive);
}

/* With a region filter, a call is recursive only if the one around it counts too. Its path does not
 * tell that, so the calls are taken one by one. */
static bool count_call(struct work *, const struct moment *moment, void *all)
{
    if (moment->kind == SAMPLE)
        return true;
    struct function *function =
        function_of(all, moment->track, moment->location->rank, moment->name);
    cortex_tally one = {.calls = 1,
                        .inclusive = moment->inclusive,
                        .exclusive = moment->exclusive,
                        .shortest = moment->exclusive,
                        .longest = moment->exclusive};
    if (moment->kind == ENTER)
        function->open++;
    else
        add_calls(function, &one, moment->depth, --function->open > 0);
    return true;
}

static void write_function(const void *element, void *context)
{
    static const struct column columns[] = {{"location", 8},
                                            {"rank", 6},
                                            {"calls", 10},
                                            {"exclusive", 14},
                                            {"inclusive", 14},
                                            {"shortest", 14},
                                            {"longest", 14},
                                            {"recursive", 10},
                                            {"depth", 5},
                                            {"name", TO_THE_END},
                                            {}};
    const struct function *function = element;
    struct statistics *all = context;
    struct sheet *sheet = &all->sheet;

    if (function->calls == 0)
        return;
    if (!sheet->out)
        *sheet = begin_sheet(all->work->out, all->work->request->style, columns);
    integer_cell(sheet, function->track);
    id_cell(sheet, function->rank);
    integer_cell(sheet, function->calls);
    seconds_cell(sheet, function->exclusive);
    seconds_cell(sheet, function->inclusive);
    seconds_cell(sheet, function->shortest);
    seconds_cell(sheet, function->longest);
    integer_cell(sheet, function->recursive_calls);
    integer_cell(sheet, function->deepest);
    text_cell(sheet, function->name);
}

static void write_functions(struct work *, void *context)
{
    struct statistics *all = context;

    drain(&all->functions, write_function, all);
}

static bool write_stats(struct work *work)
{
    struct statistics all = {.work = work};
    bool whole = chooses_regions(work->request)
                     ? follow_timeline(work, count_call, write_functions, &all)
                     : read_tallies(work, count_tally, write_functions, &all);

    if (whole && !all.sheet.out)
        complain("there are no calls");
    return whole && all.sheet.out;
}

const struct command stats_command = {"stats", NO_TREE, false, write_stats};
