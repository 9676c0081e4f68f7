/* Which ranks of a source are read. */
#include "job/job.h"
#include "stream/errors.h"
#include "stream/source.h"
#include "support/text.h"

#include <ctype.h>

static bool parse_rank(const char **text, int *rank)
{
    char *end;

    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    long number = strtol(*text, &end, 10);
    *rank = number < INT32_MAX ? (int)number : INT32_MAX;
    *text = end + strspn(end, " ");
    return true;
}

static bool parse_range(const char **text, struct cx_rank_range *range)
{
    if (!parse_rank(text, &range->first))
        return false;
    range->last = range->first;
    if (**text == '-' && (++*text, !parse_rank(text, &range->last)))
        return false;
    return range->first <= range->last && (**text == ',' || **text == '\0');
}

static int by_first_rank(const void *a, const void *b)
{
    return ((const struct cx_rank_range *)a)->first - ((const struct cx_rank_range *)b)->first;
}

static void merge_ranges(cortex_source *source)
{
    struct cx_rank_range *kept = source->selected.items;

    qsort(kept, source->selected.count, sizeof *kept, by_first_rank);
    CX_EACH (range, source->selected) {
        if (range->first > kept->last)
            *++kept = *range;
        else if (range->last > kept->last)
            kept->last = range->last;
    }
    source->selected.count = (size_t)(kept - source->selected.items) + 1;
}

static char *append_ranges(cortex_source *source, const char *list)
{
    int only = source->only_rank, size = source->job->size;
    struct cx_rank_range range;

    for (const char *text = list;; text++) {
        if (!parse_range(&text, &range))
            return cx_text("'%s' is not a list of ranks such as 0-3,7", list);
        if (only >= 0 && (range.first != only || range.last != only))
            return cx_text("the file holds rank %d alone; name the whole trace for others", only);
        if (only < 0 && size > 0 && range.last >= size)
            return cx_text("there is no rank %d: the trace has ranks 0 to %d", range.last,
                           size - 1);
        if (!CX_APPEND(source->selected, range))
            return cx_text("out of memory");
        if (!*text)
            return nullptr;
    }
}

int cortex_select_ranks(cortex_source *source, const char *list)
{
    size_t before = source->selected.count;
    char *error = append_ranges(source, list);

    if (error) {
        source->selected.count = before;
        cx_log_error(error);
        return -1;
    }
    source->selected.count -= before;
    memmove(source->selected.items, source->selected.items + before,
            source->selected.count * sizeof *source->selected.items);
    merge_ranges(source);
    return 0;
}

int cortex_next_selected(const cortex_source *source, int rank)
{
    const struct cx_rank_range *ranges = source->selected.items;
    size_t low = 0;

    for (size_t high = source->selected.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low == source->selected.count ? -1 : rank > ranges[low].first ? rank : ranges[low].first;
}

bool cortex_is_selected(const cortex_source *source, int rank)
{
    return rank >= 0 && cortex_next_selected(source, rank) == rank;
}
