#include "stream/filter.h"

#include "stream/source.h"

static int by_place(const void *first, const void *second)
{
    const struct cx_window *a = first, *b = second;

    return a->location != b->location ? a->location - b->location
                                      : (a->first > b->first) - (a->first < b->first);
}

static void merge_windows(cx_window_list *list)
{
    struct cx_window *kept = list->items;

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

void cx_filter_complete(struct cx_filter *filter)
{
    merge_windows(&filter->included);
    merge_windows(&filter->excluded);
}

static int against_window(const void *key, const void *element)
{
    const struct cx_window *point = key, *window = element;

    return point->location != window->location
               ? point->location - window->location
               : (point->first > window->last) - (point->first < window->first);
}

static bool holds(const cx_window_list *list, const struct cx_window *point)
{
    return list->count > 0 &&
           bsearch(point, list->items, list->count, sizeof *point, against_window);
}

bool cx_filter_passes(const struct cx_filter *filter, int location, int64_t time)
{
    struct cx_window point = {location, time, time};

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
