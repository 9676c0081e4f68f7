/* Slots are a ring. While the next piece is not ready, the caller prepares a later one. */
#include "support/ahead.h"

#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

/* Threads must not share these between their slots. */
enum { CACHE_LINE = 128 };

struct cx_ahead {
    struct cx_pieces pieces;
    size_t ring;
    char *slots;

    pthread_mutex_t lock;
    pthread_cond_t has_room, has_piece;
    size_t released, taken, begun; /* so many pieces */
    bool *ready;                   /* by slot */

    int helper_count;
    pthread_t helpers[];
};

static void *slot_of(const struct cx_ahead *ahead, size_t index)
{
    return ahead->slots + index % ahead->ring * ahead->pieces.slot_size;
}

/* Under the lock, which it lets go of meanwhile. False if no piece can be begun. */
static bool prepare_one(struct cx_ahead *ahead)
{
    size_t index = ahead->begun;

    if (index >= ahead->pieces.count || index == ahead->released + ahead->ring)
        return false;
    ahead->begun++;
    pthread_mutex_unlock(&ahead->lock);
    ahead->pieces.prepare(index, slot_of(ahead, index), ahead->pieces.user);
    pthread_mutex_lock(&ahead->lock);
    ahead->ready[index % ahead->ring] = true;
    if (index == ahead->taken)
        pthread_cond_signal(&ahead->has_piece);
    return true;
}

static void *help(void *argument)
{
    struct cx_ahead *ahead = argument;

    pthread_mutex_lock(&ahead->lock);
    while (ahead->begun < ahead->pieces.count)
        if (!prepare_one(ahead))
            pthread_cond_wait(&ahead->has_room, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    return nullptr;
}

struct cx_ahead *cx_ahead_start(int threads, struct cx_pieces pieces)
{
    threads = (size_t)threads < pieces.count ? threads : (int)pieces.count;
    pieces.slot_size += -pieces.slot_size % CACHE_LINE;
    size_t ring = threads > 1 ? (size_t)threads * (size_t)pieces.slots_per_thread : 1;
    struct cx_ahead *ahead = malloc(sizeof *ahead + (size_t)threads * sizeof(pthread_t));
    char *slots = aligned_alloc(CACHE_LINE, ring * pieces.slot_size);
    bool *ready = calloc(ring, sizeof *ready);

    if (!ahead || !slots || !ready) {
        free(ahead);
        free(slots);
        free(ready);
        return nullptr;
    }
    *ahead = (struct cx_ahead){pieces,
                               ring,
                               memset(slots, 0, ring * pieces.slot_size),
                               PTHREAD_MUTEX_INITIALIZER,
                               PTHREAD_COND_INITIALIZER,
                               PTHREAD_COND_INITIALIZER,
                               .ready = ready};
    while (ahead->helper_count + 1 < threads &&
           cx_start_thread(&ahead->helpers[ahead->helper_count], help, ahead))
        ahead->helper_count++;
    return ahead;
}

/* Waking a helper may take longer than a piece, so it waits until there is room for several. */
void *cx_ahead_next(struct cx_ahead *ahead)
{
    bool *ready = &ahead->ready[ahead->taken % ahead->ring];

    if (ahead->taken == ahead->pieces.count)
        return nullptr;
    pthread_mutex_lock(&ahead->lock);
    ahead->released = ahead->taken;
    if (4 * (ahead->begun - ahead->released) <= 3 * ahead->ring)
        pthread_cond_broadcast(&ahead->has_room);
    while (!*ready)
        if (!prepare_one(ahead))
            pthread_cond_wait(&ahead->has_piece, &ahead->lock);
    *ready = false;
    void *slot = slot_of(ahead, ahead->taken++);
    pthread_mutex_unlock(&ahead->lock);
    return slot;
}

void cx_ahead_end(struct cx_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->pieces.count = 0;
    pthread_cond_broadcast(&ahead->has_room);
    pthread_mutex_unlock(&ahead->lock);
    for (int i = 0; i < ahead->helper_count; i++)
        pthread_join(ahead->helpers[i], nullptr);
    for (size_t i = 0; i < ahead->ring; i++)
        ahead->pieces.clear(slot_of(ahead, i));
    free(ahead->slots);
    free(ahead->ready);
    free(ahead);
}
