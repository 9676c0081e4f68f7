#include "plain/itinerary.h"

#include "job/job.h"
#include "plain/emit.h"
#include "plain/terms.h"

#include <errno.h>

/* Each rank has a page in memory, and so has each cursor. */
enum { LARGEST_PAGE = 16 << 10, SMALLEST_PAGE = 4 << 10, PAGES_OF_ALL_RANKS = 16 << 20 };

struct cx_filed_page {
    int64_t first_scene, offset;
    size_t size;
};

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
    all->rank_count = all->ranks ? (int)count : 0;
    return all->ranks != nullptr;
}

void cx_itineraries_free(struct cx_itineraries *all)
{
    for (int i = 0; i < all->rank_count; i++) {
        free(all->ranks[i].filed.items);
        free(all->ranks[i].last_page);
    }
    free(all->ranks);
    cx_spool_file_close(&all->file);
    *all = (struct cx_itineraries){};
}

static uint16_t *steps_of(const struct cx_page *page)
{
    return (uint16_t *)&page->legs[page->leg_count];
}

/* ---- Recording. Until a page ends, its steps lie at the far end of its room. ---- */

static uint16_t *end_of_room(const struct cx_recorder *recorder)
{
    return (uint16_t *)((char *)recorder->page + recorder->all->page_size);
}

static void begin_page(struct cx_recorder *recorder)
{
    *recorder->page = (struct cx_page){.start = recorder->at};
    recorder->step = end_of_room(recorder);
}

/* Gives its size. */
static size_t pack_page(const struct cx_recorder *recorder)
{
    struct cx_page *page = recorder->page;

    page->step_count = (uint32_t)(end_of_room(recorder) - recorder->step);
    memmove(steps_of(page), recorder->step, page->step_count * sizeof *recorder->step);
    return (size_t)((char *)(steps_of(page) + page->step_count) - (char *)page);
}

struct cx_recorder *cx_recorder_new(struct cx_itineraries *all, int rank)
{
    struct cx_itinerary *itinerary = cx_itinerary_of(all, rank);
    struct cx_recorder *recorder =
        itinerary && !itinerary->last_page ? calloc(1, sizeof *recorder + all->page_size) : nullptr;

    if (!recorder)
        return nullptr;
    itinerary->filed.count = 0;
    recorder->all = all;
    recorder->itinerary = itinerary;
    recorder->page = (struct cx_page *)recorder->room_for_page;
    begin_page(recorder);
    return recorder;
}

void cx_end_page(struct cx_recorder *recorder)
{
    struct cx_spool_file *file = &recorder->all->file;
    struct cx_filed_page filed = {recorder->page->start.scene, .size = pack_page(recorder)};

    if (!file->error && (filed.offset = cx_spool_file_add(file, recorder->page, filed.size)) >= 0 &&
        !CX_APPEND(recorder->itinerary->filed, filed))
        file->error = ENOMEM;
    begin_page(recorder);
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
    size_t size = pack_page(recorder);
    struct cx_page *copy = recorder->all->file.error ? nullptr : malloc(size);

    recorder->itinerary->last_scene = recorder->at.scene;
    recorder->itinerary->last_page = copy ? memcpy(copy, recorder->page, size) : nullptr;
}

/* ---- Following ---- */

static const struct cx_page *page_at(struct cx_cursor *cursor, size_t position)
{
    const struct cx_itinerary *itinerary = cursor->itinerary;

    if (position >= itinerary->filed.count)
        return position == itinerary->filed.count ? itinerary->last_page : nullptr;
    const struct cx_filed_page *filed = &itinerary->filed.items[position];
    return cx_spool_file_fetch(&cursor->all->file, filed->offset, filed->size, &cursor->buffer,
                               cursor->all->page_size)
               ? cursor->buffer
               : nullptr;
}

bool cx_turn_page(struct cx_cursor *cursor)
{
    const struct cx_page *page = page_at(cursor, cursor->next_page++);

    if (!page)
        return false;
    cursor->at = page->start;
    cursor->legs = page->legs;
    cursor->last_step = steps_of(page);
    cursor->step = cursor->last_step + page->step_count;
    return page->step_count > 0;
}

/* The last filed page that starts in an earlier scene, or the first page. */
static size_t page_before(const struct cx_itinerary *itinerary, int64_t scene)
{
    size_t low = 0, high = itinerary->filed.count;

    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(itinerary->filed.items[middle].first_scene < scene ? &low : &high) = middle;
    }
    return low;
}

void cx_seek_scene(struct cx_cursor *cursor, struct cx_itineraries *all, int rank, int64_t scene)
{
    cursor->all = all;
    cursor->itinerary = cx_itinerary_of(all, rank);
    cursor->next_page = page_before(cursor->itinerary, scene);
    for (const struct cx_leg *leg; cursor->at.scene < scene && (leg = cx_next_leg(cursor));) {
        if (leg->kind == CX_LEG_ENTER)
            cx_pass_collective(&cursor->at, leg->enter.comm);
        else if (leg->kind <= CX_LEG_SEND_AND)
            cx_take_aim(cursor, cx_leg_sends(leg->kind), leg);
    }
}

static inline bool is_same_leg(const struct cx_leg *a, const struct cx_leg *b)
{
    return a->kind == b->kind && a->bytes == b->bytes &&
           memcmp(a->numbers, b->numbers, sizeof a->numbers) == 0;
}

/* Gives the scene that `now` has come to. */
static int64_t follow_while_alike(struct cx_cursor *before, struct cx_cursor *now, int64_t end)
{
    while (now->at.scene < end) {
        const struct cx_leg *old = cx_next_leg(before), *leg = cx_next_leg(now);
        if (!old || !leg || !is_same_leg(old, leg))
            break;
        if (leg->kind == CX_LEG_ENTER)
            cx_pass_collective(&now->at, leg->enter.comm);
    }
    return now->at.scene;
}

/* Posts are told by their differences, so they are the same if they start from the same aims. */
int64_t cx_first_new_scene(struct cx_itineraries *all, int rank, int64_t scene, int64_t period,
                           int64_t end)
{
    struct cx_cursor before = {}, now = {};

    cx_seek_scene(&before, all, rank, scene - period);
    cx_seek_scene(&now, all, rank, scene);
    if (memcmp(before.at.last, now.at.last, sizeof now.at.last) == 0)
        scene = follow_while_alike(&before, &now, end);
    free(before.buffer);
    free(now.buffer);
    return scene;
}
