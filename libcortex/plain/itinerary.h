/* What a rank's plain stream posts and waits for, without times: all that a proof needs of it.
 *
 * Ranks are recorded one by one, in any order and perhaps while they are read for something else.
 * Programs repeat themselves, so a page has each distinct leg once, and then two bytes for each
 * time that it comes. All pages but a rank's last are in a temporary file. */
#ifndef CX_PLAIN_ITINERARY_H
#define CX_PLAIN_ITINERARY_H

#include "stream/errors.h"
#include "stream/handle.h"
#include "support/spool.h"

enum cx_leg_kind {
    CX_LEG_ISEND,
    CX_LEG_IRECV,
    CX_LEG_SEND,
    CX_LEG_RECV,
    CX_LEG_SEND_AND, /* of a Sendrecv, whose CX_LEG_RECV follows */
    CX_LEG_WAIT,
    CX_LEG_TERMS, /* of a collective, */
    CX_LEG_ENTER  /* and then the rank's place in it */
};

struct cx_leg {
    enum cx_leg_kind kind;
    union {
        struct {
            int peer,
                tag;     /* less those of the last post in that direction, so that sweeps repeat */
            int repeats; /* the blocking call comes so many more times */
        } post;
        struct {
            int age, count; /* consecutive requests, from the one that was made `age` ago */
        } wait;
        struct {
            dumpi_function function;
            int root, op;
        } terms;
        struct {
            int comm;
            int before, after; /* the neighbouring members, or CORTEX_NOBODY */
        } enter;
        int numbers[3];
    };
    int64_t bytes;
};

/* What a rank has come to. A scene ends with each collective of the world. */
struct cx_standpoint {
    int64_t scene;
    struct cx_aim {
        int peer, tag;
    } last[2]; /* by whether it sends */
};

/* After its legs come its steps, the last one first. A step is a position in `legs`. */
struct cx_page {
    struct cx_standpoint start;
    uint32_t leg_count, step_count;
    struct cx_leg legs[];
};

struct cx_itinerary {
    CX_VECTOR(struct cx_filed_page) filed;
    struct cx_page *last_page; /* NULL unless it is whole */
    int64_t last_scene;
};

/* A zeroed one keeps nothing. It must not move once it is started. */
struct cx_itineraries {
    const libundumpi_callbacks *translation;
    struct cx_spool_file file;
    size_t page_size;
    int first_rank, rank_count;
    struct cx_itinerary *ranks;
};

/* For the job's own ranks. Forgets what was kept. False when memory runs out. */
bool cx_itineraries_start(struct cx_itineraries *all, const struct cx_job *job,
                          const libundumpi_callbacks *translation);
void cx_itineraries_free(struct cx_itineraries *all);

/* NULL if it is not kept. */
static inline struct cx_itinerary *cx_itinerary_of(const struct cx_itineraries *all, int rank)
{
    unsigned place = (unsigned)(rank - all->first_rank);
    return place < (unsigned)all->rank_count ? &all->ranks[place] : nullptr;
}

/* ---- Recording. If it fails, the itinerary is not whole. ---- */

enum { CX_RECENT_BITS = 10 };

struct cx_recorder {
    struct cx_itineraries *all;
    struct cx_itinerary *itinerary;
    struct cx_standpoint at;
    uint16_t *step; /* the newest */
    struct cx_page *page;
    uint16_t recent[1 << CX_RECENT_BITS]; /* by hash: where on the page that leg may be */
    uint64_t room_for_page[];
};

/* NULL if the rank is not kept or is whole, or when memory runs out. The caller frees it. */
struct cx_recorder *cx_recorder_new(struct cx_itineraries *all, int rank);

static inline bool cx_leg_sends(enum cx_leg_kind post)
{
    return post != CX_LEG_IRECV && post != CX_LEG_RECV;
}

[[gnu::cold]] void cx_end_page(struct cx_recorder *recorder);

/* A leg that came as a struct would pass through memory, at several times the cost. */
CX_INLINE void cx_record_leg(struct cx_recorder *recorder, enum cx_leg_kind kind, int first,
                             int second, int third, int64_t bytes)
{
    struct cx_page *page = recorder->page;
    uint32_t hash = kind * 0x85ebca6bU + (uint32_t)first * 0xc2b2ae35U +
                    (uint32_t)second * 0x27d4eb2fU + (uint32_t)bytes * 0x9e3779b1U;
    uint16_t *recent = &recorder->recent[hash >> (32 - CX_RECENT_BITS)], position = *recent;
    const struct cx_leg *leg = &page->legs[position];

    if (position >= page->leg_count || leg->kind != kind || leg->numbers[0] != first ||
        leg->numbers[1] != second || leg->numbers[2] != third || leg->bytes != bytes) {
        *recent = position = (uint16_t)page->leg_count++;
        page->legs[position] = (struct cx_leg){kind, .numbers = {first, second, third}, bytes};
    }
    *--recorder->step = position;
    if ((char *)recorder->step <= (char *)&page->legs[page->leg_count + 1])
        cx_end_page(recorder);
}

CX_INLINE void cx_record_post(struct cx_recorder *recorder, enum cx_leg_kind kind, int peer,
                              int tag, int64_t bytes, int repeats)
{
    struct cx_aim *last = &recorder->at.last[cx_leg_sends(kind)], before = *last;

    *last = (struct cx_aim){peer, tag};
    cx_record_leg(recorder, kind, peer - before.peer, (int)((unsigned)tag - (unsigned)before.tag),
                  repeats, bytes);
}

/* `next` is the number that the next request will get. */
void cx_record_wait(struct cx_recorder *recorder, const dumpi_request *requests, size_t count,
                    dumpi_request next);

/* The current record, if it is a collective that the rank shares with others. */
void cx_record_collective(struct cx_recorder *recorder, struct cx_handle *handle);

void cx_record_end(struct cx_recorder *recorder);

/* ---- Following ---- */

/* Threads may follow one itinerary with a cursor each. Its owner frees `buffer`. */
struct cx_cursor {
    const uint16_t *step, *last_step;
    const struct cx_leg *legs;
    struct cx_standpoint at;
    struct cx_itineraries *all;
    const struct cx_itinerary *itinerary;
    size_t next_page;
    void *buffer;
};

/* Puts a zeroed cursor at the start of a scene, or else at the end. */
void cx_seek_scene(struct cx_cursor *cursor, struct cx_itineraries *all, int rank, int64_t scene);

/* The first scene from `scene` on in which the rank does not do just what it did `period` scenes
 * before; at most `end`. */
int64_t cx_first_new_scene(struct cx_itineraries *all, int rank, int64_t scene, int64_t period,
                           int64_t end);

bool cx_turn_page(struct cx_cursor *cursor);

/* Valid until the next. NULL at the end, and if the temporary file has an error. */
static inline const struct cx_leg *cx_next_leg(struct cx_cursor *cursor)
{
    return cursor->step != cursor->last_step || cx_turn_page(cursor)
               ? &cursor->legs[*--cursor->step]
               : nullptr;
}

/* Each post has to come by here, */
static inline void cx_take_aim(struct cx_cursor *cursor, bool sending, const struct cx_leg *leg)
{
    struct cx_aim *aim = &cursor->at.last[sending];

    aim->peer += leg->post.peer;
    aim->tag = (int)((unsigned)aim->tag + (unsigned)leg->post.tag);
}

/* and each CX_LEG_ENTER. Tells whether a scene ends there. */
static inline bool cx_pass_collective(struct cx_standpoint *at, int comm)
{
    at->scene += comm == 0;
    return comm == 0;
}

#endif
