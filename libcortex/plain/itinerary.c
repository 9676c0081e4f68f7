#include "plain/itinerary.h"

#include "job/job.h"
#include "plain/emit.h"
#include "plain/terms.h"

/* Each rank has a page in memory, and so has each cursor. */
enum { LARGEST_PAGE = 16 << 10, SMALLEST_PAGE = 2 << 10, PAGES_OF_ALL_RANKS = 16 << 20 };

bool cx_itineraries_start(struct cx_itineraries *all, const struct cx_job *job,
                          const libundumpi_callbacks *translation)
{
    size_t count = (size_t)(job->end_of_own < job->size ? job->end_of_own : job->size) -
                   (size_t)job->first_own,
           page_size = LARGEST_PAGE;

    while (page_size > SMALLEST_PAGE && page_size * count > PAGES_OF_ALL_RANKS)
        page_size /= 2;
    cx_itineraries_free(all);
    all->translation = translation;
    all->page_size = page_size;
    all->first_rank = job->first_own;
    all->ranks = calloc(count + 1, sizeof *all->ranks);
    for (; all->ranks && (size_t)all->rank_count < count; all->rank_count++)
        all->ranks[all->rank_count].pages =
            (struct cx_spool){.file = &all->file, .record_size = page_size, .records_per_page = 1};
    return all->ranks != NULL;
}

void cx_itineraries_free(struct cx_itineraries *all)
{
    for (int i = 0; i < all->rank_count; i++)
        cx_spool_free(&all->ranks[i].pages);
    free(all->ranks);
    cx_spool_file_close(&all->file);
    *all = (struct cx_itineraries){0};
}

static uint16_t *end_of(const struct cx_page *page, const struct cx_spool *pages)
{
    return (uint16_t *)((char *)page + pages->record_size);
}

/* ---- Recording ---- */

struct cx_recorder *cx_recorder_new(struct cx_itinerary *itinerary)
{
    struct cx_recorder *recorder = calloc(1, sizeof *recorder + itinerary->pages.record_size);

    if (!recorder)
        return NULL;
    cx_spool_clear(&itinerary->pages);
    recorder->itinerary = itinerary;
    recorder->page = (struct cx_page *)recorder->room_for_page;
    recorder->step = end_of(recorder->page, &itinerary->pages);
    return recorder;
}

void cx_end_page(struct cx_recorder *recorder)
{
    struct cx_spool *pages = &recorder->itinerary->pages;
    struct cx_page *page = recorder->page;

    page->step_count = (uint32_t)(end_of(page, pages) - recorder->step);
    if (page->step_count > 0 && !pages->file->error)
        cx_spool_append(pages, page);
    *page = (struct cx_page){.key = page->key + 1, recorder->at};
    recorder->step = end_of(page, pages);
}

void cx_record_wait(struct cx_recorder *recorder, const dumpi_request *requests, size_t count,
                    dumpi_request next)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && requests[end] - 1 == requests[end - 1])
            end++;
        int age = (int)((unsigned)(next - requests[first]) % CX_FIRST_REQUEST);
        cx_record_leg(recorder, CX_LEG_WAIT, age, (int)(end - first), 0, 0);
    }
}

/* The two groups of an intercommunicator stand in one line, the low one first. */
static int member_in_line(const cortex_comm *comm, int place)
{
    int members = comm->size + comm->remote_size;

    if (place < 0 || place >= members)
        return CORTEX_NOBODY;
    return cx_member_of_both(comm, comm->low ? place : (place + comm->size) % members);
}

void cx_record_collective(struct cx_recorder *recorder, struct cx_handle *handle)
{
    const struct cx_comm *shared = cx_comm_entered(handle);

    if (!shared)
        return;
    const cortex_comm *comm = &shared->facts.public;
    struct cx_terms terms = cx_terms_of(handle);
    int place = comm->rank + (comm->low ? 0 : comm->remote_size);
    cx_record_leg(recorder, CX_LEG_TERMS, terms.function, terms.root, terms.op, terms.bytes);
    cx_pass_collective(&recorder->at, comm->number);
    cx_record_leg(recorder, CX_LEG_ENTER, comm->number, member_in_line(comm, place - 1),
                  member_in_line(comm, place + 1), 0);
}

void cx_record_end(struct cx_recorder *recorder)
{
    cx_end_page(recorder);
    recorder->itinerary->last_scene = recorder->at.scene;
    recorder->itinerary->is_whole = !recorder->itinerary->pages.file->error;
}

/* ---- Following ---- */

bool cx_turn_page(struct cx_cursor *cursor)
{
    const struct cx_page *page =
        cursor->next_page < cx_spool_count(cursor->pages)
            ? cx_spool_peek(cursor->pages, cursor->next_page++, &cursor->buffer)
            : NULL;

    if (!page)
        return false;
    cursor->at = page->start;
    cursor->legs = page->legs;
    cursor->step = end_of(page, cursor->pages);
    cursor->last_step = cursor->step - page->step_count;
    return true;
}

/* The last page that starts in an earlier scene, or the first. */
static size_t page_before(struct cx_cursor *cursor, int64_t scene)
{
    size_t low = 0, high = scene > 0 ? cx_spool_count(cursor->pages) : 0;

    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        const struct cx_page *page = cx_spool_peek(cursor->pages, middle, &cursor->buffer);
        *(page && page->start.scene < scene ? &low : &high) = middle;
    }
    return low;
}

void cx_seek_scene(struct cx_cursor *cursor, const struct cx_itinerary *itinerary, int64_t scene)
{
    cursor->pages = &itinerary->pages;
    cursor->next_page = page_before(cursor, scene);
    for (const struct cx_leg *leg; cursor->at.scene < scene && (leg = cx_next_leg(cursor));) {
        if (leg->kind == CX_LEG_ENTER)
            cx_pass_collective(&cursor->at, leg->enter.comm);
        else if (leg->kind <= CX_LEG_SEND_AND)
            cx_take_aim(cursor, cx_leg_sends(leg->kind), leg);
    }
}
