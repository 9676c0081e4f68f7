/* On a page, a record is a heading, its argument struct, its arrays, and for a collective the sizes
 * of its datatypes. */
#include "job/excerpts.h"

#include "job/arguments.h"
#include "job/team.h"
#include "stream/handle.h"
#include "support/text.h"

/* A refill has to outweigh starting its threads. A page that is just past its size still fits the
 * next power of two. */
enum { SMALLEST_PAGE = 2 << 10, PAGES_OF_ALL_RANKS = 2 << 20, PAGE_SLACK = 128 };

enum { RANGE_BYTES = 3 * sizeof(int) };

struct heading {
    int64_t function, index;
};

/* Of a call that connects to another job, only the communicators matter. */
static bool is_kept(const cortex_call_info *info, const cortex_field *field)
{
    return field->shape == CORTEX_SHAPE_ARRAY && info->role != CORTEX_ROLE_DYNAMIC;
}

static size_t type_count(const struct cx_recorded *call, const struct cx_recorded_side *side)
{
    return !side->types ? 1 : call->length > 0 ? (size_t)call->length : 0;
}

/* ---- Writing ---- */

static void put_arguments(struct cx_bytes *page, const struct cx_call *call)
{
    const cortex_call_info *info = &cortex_calls[call->function];

    cx_put(page, call->arguments, info->size);
    for (const cortex_field *field = info->fields; field < info->fields + info->field_count;
         field++) {
        if (!is_kept(info, field))
            continue;
        int count;
        const void *elements = cortex_field_elements(field, call->arguments, &count);
        cx_put(page, elements, (size_t)count * field->element_size);
        for (int i = 0; field->type == CORTEX_TYPE_RANGE && i < count; i++)
            cx_put(page, ((int *const *)elements)[i], RANGE_BYTES);
    }
}

static void put_sizes(struct cx_excerpt *excerpt, const struct cx_recorded *call,
                      const struct cx_recorded_side *side)
{
    for (size_t i = 0; i < type_count(call, side); i++) {
        int64_t size = cx_size_of(excerpt->scout, &excerpt->scout->datatypes,
                                  (dumpi_datatype)(side->types ? side->types[i] : side->type));
        cx_put(&excerpt->page, &size, sizeof size);
    }
}

static void put_record(struct cx_excerpt *excerpt, const struct cx_call *call)
{
    cx_put(&excerpt->page, &(struct heading){call->function, call->index}, sizeof(struct heading));
    put_arguments(&excerpt->page, call);
    if (cortex_calls[call->function].role != CORTEX_ROLE_COLLECTIVE)
        return;
    struct cx_recorded recorded = cx_recorded_collective(call->function, call->arguments);
    put_sizes(excerpt, &recorded, &recorded.send);
    put_sizes(excerpt, &recorded, &recorded.recv);
}

static void put_end(struct cx_excerpt *excerpt, const char *failure)
{
    cx_put(&excerpt->page, &(struct heading){DUMPI_END_OF_STREAM, 0}, sizeof(struct heading));
    cx_put_text(&excerpt->page, failure);
    cx_handle_close(excerpt->scout);
    excerpt->scout = nullptr;
}

/* ---- Choosing ---- */

static void skip_traffic(struct cx_reader *file, bool collectives_too)
{
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        cortex_role role = cortex_calls[function].role;
        file->unread[function] =
            role == CORTEX_ROLE_MESSAGE || (role == CORTEX_ROLE_COLLECTIVE && collectives_too);
    }
}

static void begin(struct cx_excerpt *excerpt)
{
    struct cx_reader *file = excerpt->scout->file;
    dumpi_footer counts;
    bool counted = file->methods->count_calls(file, &counts);

    skip_traffic(file, true);
    excerpt->constructors_left = counted ? 0 : -1;
    for (int function = 0; counted && function < DUMPI_ALL_FUNCTIONS; function++)
        if (cortex_calls[function].role == CORTEX_ROLE_CONSTRUCTOR)
            excerpt->constructors_left +=
                counts.call_count[function] - counts.ignored_count[function];
}

/* Collectives matter only on intercommunicators, which all descend from MPI_Intercomm_create. */
static bool matters(struct cx_excerpt *excerpt, const struct cx_call *call)
{
    switch (cortex_calls[call->function].role) {
    case CORTEX_ROLE_CONSTRUCTOR:
        excerpt->constructors_left--;
        if (call->function == DUMPI_Intercomm_create) {
            excerpt->has_intercomm = true;
            skip_traffic(excerpt->scout->file, false);
        }
        return true;
    case CORTEX_ROLE_COLLECTIVE:
        return excerpt->has_intercomm &&
               cx_recorded_collective(call->function, call->arguments).comm != DUMPI_COMM_WORLD;
    case CORTEX_ROLE_DATATYPE:
        excerpt->scout->call = call;
        cx_track_datatype(excerpt->scout, call);
        return false;
    case CORTEX_ROLE_GROUP:
    case CORTEX_ROLE_COMM:
    case CORTEX_ROLE_DYNAMIC:
        return true;
    default:
        return false;
    }
}

/* This goes past the dispatch, which would follow communicators and so need the job's lock. */
static void fill(struct cx_excerpt *excerpt)
{
    struct cx_handle *scout = excerpt->scout;
    struct cx_reader *file = scout->file;
    size_t size = SMALLEST_PAGE;

    while (2 * size * ((size_t)scout->job->size + 1) <= PAGES_OF_ALL_RANKS)
        size *= 2;
    while (excerpt->page.count < size - PAGE_SLACK && !excerpt->page.exhausted) {
        bool goes_on = (excerpt->constructors_left != 0 || excerpt->has_intercomm) && !scout->error;
        const struct cx_call *call = goes_on ? file->next(file) : nullptr;
        if (!call) {
            put_end(excerpt, scout->error ? scout->error : file->error);
            return;
        }
        if (matters(excerpt, call))
            put_record(excerpt, call);
    }
}

/* ---- Refilling ---- */

struct refill {
    struct cx_job *job;
    struct cx_excerpt *by_rank;
    const int *ranks;
};

static void refill_own(int index, int, void *user)
{
    const struct refill *refill = user;
    int rank = refill->ranks[index];
    struct cx_excerpt *excerpt = &refill->by_rank[rank];
    char *error = nullptr;

    excerpt->page.count = excerpt->taken = 0;
    if (!cx_is_own(refill->job, rank))
        return;
    if (!excerpt->scout &&
        (excerpt->scout = cx_as_scout(cx_handle_open(refill->job, rank, &error))))
        begin(excerpt);
    if (excerpt->scout)
        fill(excerpt);
    else
        put_end(excerpt, error);
    cx_text_free(error);
}

struct page_heading {
    size_t rank, size;
};

static void swap_pages(const struct refill *refill, int count)
{
    cortex_team *team = refill->job->team;
    struct cx_bytes own = {};

    for (int i = 0; i < count; i++) {
        const struct cx_bytes *page = &refill->by_rank[refill->ranks[i]].page;
        own.exhausted |= page->exhausted;
        if (page->count == 0)
            continue;
        cx_put(&own, &(struct page_heading){(size_t)refill->ranks[i], page->count},
               sizeof(struct page_heading));
        cx_put(&own, page->items, page->count);
    }
    cx_send(team, CX_ALL_MEMBERS, &own);
    for (int member = 0; member < team->size; member++) {
        for (cortex_parcel parcel = team->in[member]; member != team->member && parcel.size > 0;) {
            const struct page_heading *heading = cx_get(&parcel, sizeof *heading);
            cx_put(&refill->by_rank[heading->rank].page, cx_get(&parcel, heading->size),
                   heading->size);
        }
    }
}

bool cx_refill(struct cx_job *job, struct cx_excerpt *by_rank, const int *ranks, int count)
{
    struct refill refill = {job, by_rank, ranks};

    cortex_in_parallel(job->threads, count, refill_own, &refill);
    if (job->team)
        swap_pages(&refill, count);
    for (int i = 0; i < count; i++)
        if (by_rank[ranks[i]].page.exhausted)
            return false;
    return true;
}

/* ---- Reading ---- */

/* The struct's pointers are stale, and only tell whether there was an array. */
static const void *get_arguments(cortex_parcel *rest, const cortex_call_info *info)
{
    char *arguments = (char *)cx_get(rest, info->size);

    for (const cortex_field *field = info->fields; field < info->fields + info->field_count;
         field++) {
        int count;
        if (!is_kept(info, field) || !cortex_field_elements(field, arguments, &count))
            continue;
        const void **elements = (const void **)cx_get(rest, (size_t)count * field->element_size);
        memcpy(arguments + field->offset, &elements, sizeof elements);
        for (int i = 0; field->type == CORTEX_TYPE_RANGE && i < count; i++)
            elements[i] = cx_get(rest, RANGE_BYTES);
    }
    return arguments;
}

bool cx_next_extract(struct cx_excerpt *excerpt, struct cx_extract *extract)
{
    if (excerpt->taken == excerpt->page.count)
        return false;
    cortex_parcel rest = {excerpt->page.items + excerpt->taken,
                          excerpt->page.count - excerpt->taken};
    const struct heading *heading = cx_get(&rest, sizeof *heading);
    dumpi_function function = (dumpi_function)heading->function;
    struct cx_call *call = &extract->call;

    extract->call = cx_no_call;
    call->function = function;
    call->index = heading->index;
    if (function == DUMPI_END_OF_STREAM) {
        extract->failure = cx_get_text(&rest);
        return true;
    }
    call->arguments = get_arguments(&rest, &cortex_calls[function]);
    if (cortex_calls[function].role == CORTEX_ROLE_COLLECTIVE) {
        struct cx_recorded recorded = cx_recorded_collective(function, call->arguments);
        extract->send_sizes =
            cx_get(&rest, type_count(&recorded, &recorded.send) * sizeof(int64_t));
        extract->recv_sizes =
            cx_get(&rest, type_count(&recorded, &recorded.recv) * sizeof(int64_t));
    }
    excerpt->taken = excerpt->page.count - rest.size;
    return true;
}

void cx_excerpt_free(struct cx_excerpt *excerpt)
{
    cx_handle_close(excerpt->scout);
    free(excerpt->page.items);
    *excerpt = (struct cx_excerpt){};
}
