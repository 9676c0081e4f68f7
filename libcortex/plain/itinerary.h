/* What a rank's plain stream posts and waits for, without times: all that a proof needs of it.
 *
 * Ranks are recorded one by one, in any order and perhaps while they are read for something else.
 * Programs repeat themselves, so a page has each distinct leg once, and then two bytes for each
 * time that it comes. All pages but a rank's last are in a temporary file. */
#ifndef CX_PLAIN_ITINERARY_H
#define CX_PLAIN_ITINERARY_H

#include "plain/message.h"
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

/* Its steps are positions in `legs`, and go backwards from the page's end. */
struct cx_page {
    uint64_t key;
    struct cx_standpoint start;
    uint32_t leg_count, step_count;
    struct cx_leg legs[];
};

struct cx_itinerary {
    struct cx_spool pages;
    int64_t last_scene;
    bool is_whole;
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
struct cx_job;
bool cx_itineraries_start(struct cx_itineraries *all, const struct cx_job *job,
                          const libundumpi_callbacks *translation);
void cx_itineraries_free(struct cx_itineraries *all);

/* NULL if it is not kept. */
static inline struct cx_itinerary *cx_itinerary_of(const struct cx_itineraries *all, int rank)
{
    unsigned place = (unsigned)(rank - all->first_rank);
    return place < (unsigned)all->rank_count ? &all->ranks[place] : NULL;
}

/* ---- Recording. If it fails, the itinerary is not whole. ---- */

/* NULL when memory runs out. The caller frees it. */
struct cx_recorder *cx_recorder_new(struct cx_itinerary *itinerary);

void cx_record_post(struct cx_recorder *recorder, enum cx_leg_kind kind, int peer, int tag,
                    int64_t bytes, int repeats);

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
    const struct cx_spool *pages;
    size_t next_page;
    void *buffer;
};

/* Puts a zeroed cursor at the start of a scene, or else at the end. */
void cx_seek_scene(struct cx_cursor *cursor, const struct cx_itinerary *itinerary, int64_t scene);

bool cx_turn_page(struct cx_cursor *cursor);

/* Valid until the next. NULL at the end, and if the temporary file has an error. */
static inline const struct cx_leg *cx_next_leg(struct cx_cursor *cursor)
{
    return cursor->step != cursor->last_step || cx_turn_page(cursor)
               ? &cursor->legs[*--cursor->step]
               : NULL;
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
