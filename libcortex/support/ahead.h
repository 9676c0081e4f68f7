/* Pieces of work that threads prepare ahead, and that the caller takes in their order. */
#ifndef CX_SUPPORT_AHEAD_H
#define CX_SUPPORT_AHEAD_H

#include <stddef.h>

/* A piece is prepared in a slot, which is zeroed at first and then holds an earlier piece. */
struct cx_pieces {
    size_t count;
    size_t slot_size;
    int slots_per_thread; /* which bounds the memory */
    void (*prepare)(size_t index, void *slot, void *user);
    void (*clear)(void *slot); /* at the end */
    void *user;
};

/* The caller is one of the `threads`. NULL when memory runs out. */
struct cx_ahead *cx_ahead_start(int threads, struct cx_pieces pieces);

/* The slot of the next piece, which is the caller's until it asks again. NULL after the last. */
void *cx_ahead_next(struct cx_ahead *ahead);

/* Waits for the pieces that have been begun. Accepts NULL. */
void cx_ahead_end(struct cx_ahead *ahead);

#endif
