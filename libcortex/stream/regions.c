/* Choosing regions. A first reading turns the names into windows of time on each location. */
#include "stream/errors.h"
#include "stream/filter.h"
#include "stream/rules.h"
#include "stream/source.h"
#include "support/text.h"

/* What has been found for a rule. */
struct finding {
    struct cx_rule rule;
    char *numbered_name; /* of the ranges that have its number, if they are named otherwise */
    bool has_ranges, has_calls;
    cx_window_list ranges, calls, numbered;
};

/* How deep a location is in the calls of a rule's function, and since when. */
struct stay {
    int64_t depth, start;
};

struct search {
    struct cx_rules rules;
    CX_VECTOR(struct finding) findings; /* by rule */
    bool has_events, out_of_memory;
    CX_VECTOR(bool) names_region;  /* by region and rule */
    CX_VECTOR(int) region_of_node; /* by node */
    CX_VECTOR(struct stay) stays;  /* by location and rule */
};

static void on_location(const cortex_location *location, void *context)
{
    struct search *search = context;

    search->out_of_memory |=
        !CX_REACH(search->stays, ((size_t)location->id + 1) * search->findings.count);
}

static void on_region(const cortex_region *region, void *context)
{
    struct search *search = context;

    CX_EACH (finding, search->findings)
        search->out_of_memory |=
            !CX_APPEND(search->names_region, strcmp(finding->rule.name, region->name) == 0);
}

static void on_node(const cortex_node *node, void *context)
{
    struct search *search = context;

    search->out_of_memory |= !CX_APPEND(search->region_of_node, node->region);
}

/* As in AMReX, the two ends of a range pass, whether it is included or excluded. */
static void on_range(const cortex_range *range, void *context)
{
    struct search *search = context;

    CX_EACH (finding, search->findings) {
        struct cx_window window = {range->location, range->start + finding->rule.excludes,
                                   range->stop - finding->rule.excludes};
        if (strcmp(finding->rule.name, range->name) == 0) {
            finding->has_ranges = true;
            search->out_of_memory |= !CX_APPEND(finding->ranges, window);
        } else if (finding->rule.number != CORTEX_NONE && finding->rule.number == range->number) {
            if (!finding->numbered_name)
                finding->numbered_name = strdup(range->name);
            search->out_of_memory |=
                !finding->numbered_name || !CX_APPEND(finding->numbered, window);
        }
    }
}

/* A call's window holds its own start, and not that of the next call. */
static void follow_call(struct search *search, const cortex_event *event, bool enters)
{
    size_t count = search->findings.count;

    search->has_events = true;
    for (size_t i = 0; i < count && !search->out_of_memory; i++) {
        size_t region = (size_t)search->region_of_node.items[event->node];
        struct stay *stay = &search->stays.items[(size_t)event->location * count + i];
        struct finding *finding = &search->findings.items[i];
        if (!search->names_region.items[region * count + i])
            continue;
        finding->has_calls = true;
        if (enters && stay->depth++ == 0)
            stay->start = event->time;
        if (enters || --stay->depth > 0)
            continue;
        struct cx_window window = {event->location, stay->start,
                                   event->time - (event->time > stay->start)};
        search->out_of_memory |= !CX_APPEND(finding->calls, window);
    }
}

static void on_enter(const cortex_event *event, void *search)
{
    follow_call(search, event, true);
}

static void on_leave(const cortex_event *event, void *search)
{
    follow_call(search, event, false);
}

/* AMReX goes by a rule's number, and people by its name. Either will do unless they disagree. */
static char *find_windows(const struct finding *finding, const cx_window_list **found)
{
    bool is_known = finding->has_ranges || finding->has_calls;

    *found = finding->has_ranges  ? &finding->ranges
             : finding->has_calls ? &finding->calls
                                  : &finding->numbered;
    if (!finding->numbered_name)
        return is_known ? nullptr
                        : cx_text("there is no region or function '%s'", finding->rule.name);
    if (is_known)
        return cx_text("the filter file gives '%s' the number %d, which is that of '%s' in this "
                       "run: correct the number, or leave it out",
                       finding->rule.name, finding->rule.number, finding->numbered_name);
    cortex_log(CORTEX_LOG_NOTICE, "there is no region '%s', so number %d is taken, which is '%s'",
               finding->rule.name, finding->rule.number, finding->numbered_name);
    return nullptr;
}

static char *make_filter(const struct search *search, struct cx_filter *filter)
{
    if (search->out_of_memory || !filter)
        return cx_text("out of memory");
    if (!search->has_events)
        return cx_text("regions cannot be chosen, as the source has no timed calls");
    filter->includes_all = !search->rules.includes_none;
    CX_EACH (finding, search->findings) {
        const cx_window_list *found;
        char *error = find_windows(finding, &found);
        cx_window_list *list = finding->rule.excludes ? &filter->excluded : &filter->included;
        if (error)
            return error;
        filter->includes_all &= finding->rule.excludes;
        CX_EACH (window, *found)
            if (window->first <= window->last && !CX_APPEND(*list, *window))
                return cx_text("out of memory");
    }
    cx_filter_complete(filter);
    return nullptr;
}

static void end_search(struct search *search)
{
    CX_EACH (finding, search->findings) {
        free(finding->numbered_name);
        free(finding->numbered.items);
        free(finding->ranges.items);
        free(finding->calls.items);
    }
    cx_rules_free(&search->rules);
    free(search->findings.items);
    free(search->names_region.items);
    free(search->region_of_node.items);
    free(search->stays.items);
}

int cortex_select_regions(cortex_source *source, const cortex_region_choice *choice)
{
    static const cortex_callbacks callbacks = {.on_location = on_location,
                                               .on_region = on_region,
                                               .on_node = on_node,
                                               .on_enter = on_enter,
                                               .on_leave = on_leave,
                                               .on_range = on_range};
    struct search search = {};
    struct cx_filter *filter = calloc(1, sizeof *filter);
    char *error = cx_gather_rules(&search.rules, choice);

    CX_EACH (rule, search.rules.list)
        search.out_of_memory |= !CX_APPEND(search.findings, ((struct finding){.rule = *rule}));
    bool made = !error && cortex_read(source, &callbacks, nullptr, &search) == 0 &&
                !(error = make_filter(&search, filter));
    end_search(&search);
    if (error)
        cx_log_error(error);
    cx_filter_free(made ? source->filter : filter);
    if (made)
        source->filter = filter;
    return made ? 0 : -1;
}
