/* Region filters. A first reading turns the names into windows of time on each location. */
#include "stream/filter.h"

#include "stream/errors.h"
#include "stream/source.h"
#include "support/text.h"

#include <limits.h>
#include <strings.h>

/* Both ends belong to it. */
struct window {
    int location;
    int64_t first, last;
};

typedef CX_VECTOR(struct window) window_list;

/* The lists are sorted, and their windows are apart. */
struct cx_filter {
    bool includes_all;
    window_list included, excluded;
};

struct rule {
    char *name;
    bool excludes;
    int number;          /* that a file gives beside the name, or CORTEX_NONE */
    char *numbered_name; /* of the ranges that have this number, if they are named otherwise */
    bool has_ranges, has_calls;
    window_list ranges, calls, numbered;
};

/* How deep a location is in the calls of a rule's function, and since when. */
struct stay {
    int64_t depth, start;
};

struct search {
    CX_VECTOR(struct rule) rules;
    bool includes_none; /* as a file says */
    bool has_events, out_of_memory;
    CX_VECTOR(bool) names_region;  /* by region and rule */
    CX_VECTOR(int) region_of_node; /* by node */
    CX_VECTOR(struct stay) stays;  /* by location and rule */
};

static void add_rule(struct search *search, const char *name, int number, bool excludes)
{
    struct rule rule = {.name = strdup(name), .excludes = excludes, .number = number};

    if (!rule.name || !CX_APPEND(search->rules, rule)) {
        free(rule.name);
        search->out_of_memory = true;
    }
}

/* Without its comment. */
static char *bare(char *text)
{
    char *comment = strstr(text, "//");

    if (comment)
        *comment = '\0';
    return cx_trim(text);
}

/* A line of AMReX's RegionFilters.txt. A name runs from the first quote to the last. */
static char *take_line(char *line, void *context)
{
    struct search *search = context;
    char *open = strchr(line, '"'), *close = strrchr(line, '"');
    int number = CORTEX_NONE;

    if (open != close && strchr("+-:", *line)) {
        const char *rest = bare(close + 1);
        *close = '\0';
        if (*rest && !cx_parse_int(rest, 0, INT_MAX, &number))
            return cx_text("'%s' is not the number of a region", rest);
        if (*line != ':')
            add_rule(search, open + 1, number, *line == '-');
    } else if (strcasecmp(bare(line), "__IncludeAll__") == 0) {
        search->includes_none = false;
    } else if (strcasecmp(line, "__IncludeNone__") == 0) {
        search->includes_none = true;
    } else if (*line) {
        return cx_text(
            "expected __IncludeAll__, __IncludeNone__, or one of + - : and a quoted name");
    }
    return NULL;
}

/* As in AMReX, a file includes all unless its last word on that says otherwise. */
static char *read_rules(struct search *search, const char *path)
{
    char *error = cx_read_lines(path, take_line, search);
    size_t kept = 0;

    CX_EACH (rule, search->rules) {
        if (rule->excludes || search->includes_none)
            search->rules.items[kept++] = *rule;
        else
            free(rule->name);
    }
    if (!error && kept < search->rules.count)
        cortex_log(CORTEX_LOG_NOTICE, "%s: lines with + have no effect without __IncludeNone__",
                   path);
    search->rules.count = kept;
    return error;
}

static void on_location(const cortex_location *location, void *context)
{
    struct search *search = context;

    search->out_of_memory |=
        !CX_REACH(search->stays, ((size_t)location->id + 1) * search->rules.count);
}

static void on_region(const cortex_region *region, void *context)
{
    struct search *search = context;

    CX_EACH (rule, search->rules)
        search->out_of_memory |=
            !CX_APPEND(search->names_region, strcmp(rule->name, region->name) == 0);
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

    CX_EACH (rule, search->rules) {
        struct window window = {range->location, range->start + rule->excludes,
                                range->stop - rule->excludes};
        if (strcmp(rule->name, range->name) == 0) {
            rule->has_ranges = true;
            search->out_of_memory |= !CX_APPEND(rule->ranges, window);
        } else if (rule->number != CORTEX_NONE && rule->number == range->number) {
            if (!rule->numbered_name)
                rule->numbered_name = strdup(range->name);
            search->out_of_memory |= !rule->numbered_name || !CX_APPEND(rule->numbered, window);
        }
    }
}

/* A call's window holds its own start, and not that of the next call. */
static void follow_call(struct search *search, const cortex_event *event, bool enters)
{
    size_t count = search->rules.count;

    search->has_events = true;
    for (size_t i = 0; i < count && !search->out_of_memory; i++) {
        size_t region = (size_t)search->region_of_node.items[event->node];
        struct stay *stay = &search->stays.items[(size_t)event->location * count + i];
        struct rule *rule = &search->rules.items[i];
        if (!search->names_region.items[region * count + i])
            continue;
        rule->has_calls = true;
        if (enters && stay->depth++ == 0)
            stay->start = event->time;
        if (enters || --stay->depth > 0)
            continue;
        struct window window = {event->location, stay->start,
                                event->time - (event->time > stay->start)};
        search->out_of_memory |= !CX_APPEND(rule->calls, window);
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

static int by_place(const void *first, const void *second)
{
    const struct window *a = first, *b = second;

    return a->location != b->location ? a->location - b->location
                                      : (a->first > b->first) - (a->first < b->first);
}

static void merge_windows(window_list *list)
{
    struct window *kept = list->items;

    if (list->count == 0)
        return;
    qsort(kept, list->count, sizeof *kept, by_place);
    CX_EACH (window, *list) {
        if (window->location != kept->location || window->first > kept->last)
            *++kept = *window;
        else if (window->last > kept->last)
            kept->last = window->last;
    }
    list->count = (size_t)(kept - list->items) + 1;
}

/* AMReX goes by a rule's number, and people by its name. Either will do unless they disagree. */
static char *find_windows(const struct rule *rule, const window_list **found)
{
    bool is_known = rule->has_ranges || rule->has_calls;

    *found = rule->has_ranges ? &rule->ranges : rule->has_calls ? &rule->calls : &rule->numbered;
    if (!rule->numbered_name)
        return is_known ? NULL : cx_text("there is no region or function '%s'", rule->name);
    if (is_known)
        return cx_text("the filter file gives '%s' the number %d, which is that of '%s' in this "
                       "run: correct the number, or leave it out",
                       rule->name, rule->number, rule->numbered_name);
    cortex_log(CORTEX_LOG_NOTICE, "there is no region '%s', so number %d is taken, which is '%s'",
               rule->name, rule->number, rule->numbered_name);
    return NULL;
}

static char *make_filter(const struct search *search, struct cx_filter *filter)
{
    if (search->out_of_memory || !filter)
        return cx_text("out of memory");
    if (!search->has_events)
        return cx_text("regions cannot be chosen, as the source has no timed calls");
    filter->includes_all = !search->includes_none;
    CX_EACH (rule, search->rules) {
        const window_list *found;
        char *error = find_windows(rule, &found);
        window_list *list = rule->excludes ? &filter->excluded : &filter->included;
        if (error)
            return error;
        filter->includes_all &= rule->excludes;
        CX_EACH (window, *found)
            if (window->first <= window->last && !CX_APPEND(*list, *window))
                return cx_text("out of memory");
    }
    merge_windows(&filter->included);
    merge_windows(&filter->excluded);
    return NULL;
}

static void end_search(struct search *search)
{
    CX_EACH (rule, search->rules) {
        free(rule->name);
        free(rule->numbered_name);
        free(rule->numbered.items);
        free(rule->ranges.items);
        free(rule->calls.items);
    }
    free(search->rules.items);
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
    struct search search = {0};
    struct cx_filter *filter = calloc(1, sizeof *filter);
    char *error = choice->file ? read_rules(&search, choice->file) : NULL;

    for (int i = 0; i < choice->included_count; i++)
        add_rule(&search, choice->included[i], CORTEX_NONE, false);
    for (int i = 0; i < choice->excluded_count; i++)
        add_rule(&search, choice->excluded[i], CORTEX_NONE, true);
    bool made = !error && cortex_read(source, &callbacks, NULL, &search) == 0 &&
                !(error = make_filter(&search, filter));
    end_search(&search);
    if (error)
        cx_log_error(error);
    cx_filter_free(made ? source->filter : filter);
    if (made)
        source->filter = filter;
    return made ? 0 : -1;
}

static int against_window(const void *key, const void *element)
{
    const struct window *point = key, *window = element;

    return point->location != window->location
               ? point->location - window->location
               : (point->first > window->last) - (point->first < window->first);
}

static bool holds(const window_list *list, const struct window *point)
{
    return list->count > 0 &&
           bsearch(point, list->items, list->count, sizeof *point, against_window);
}

bool cx_filter_passes(const struct cx_filter *filter, int location, int64_t time)
{
    struct window point = {location, time, time};

    return (filter->includes_all || holds(&filter->included, &point)) &&
           !holds(&filter->excluded, &point);
}

bool cortex_is_time_selected(const cortex_source *source, int location, int64_t time)
{
    return !source->filter || cx_filter_passes(source->filter, location, time);
}

void cx_filter_free(struct cx_filter *filter)
{
    if (!filter)
        return;
    free(filter->included.items);
    free(filter->excluded.items);
    free(filter);
}
