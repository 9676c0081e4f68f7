/* Threads that work as a team. */
#ifndef CX_SUPPORT_THREADS_H
#define CX_SUPPORT_THREADS_H

#include <cortex/parallel.h>

#include <pthread.h>

/* False where threads or memory are short. */
bool cx_start_thread(pthread_t *thread, void *(*work)(void *argument), void *argument);

/* Runs `work` once for each member of a team of up to `threads`, and waits for them.
 *
 * Parcels are not copied, so a sender leaves one as it is until the exchange after it has ended.
 * The team has no `give_up`. */
void cx_as_team(int threads, void (*work)(cortex_team *team, void *user), void *user);

#endif
