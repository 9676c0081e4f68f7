/* Reading one source with several threads, and with several processes.
 *
 * Results and messages are the same however many there are. Functions that return int give 0 on
 * success, and otherwise -1. */
#ifndef CORTEX_PARALLEL_H
#define CORTEX_PARALLEL_H

#include <cortex/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Threads ---- */

/* `thread` counts from 0, which is the caller's own. */
typedef void cortex_task(int index, int thread, void *user);

/* Runs a task for each index below `count`, on up to `threads` threads, and waits for them. Tasks
 * start in the order of their indices. */
void cortex_in_parallel(int threads, int count, cortex_task *task, void *user);

/* Lets the library use so many threads where it reads all ranks by itself, as in cortex_check,
 * and to prepare a profile. Translators and the log handler may then be called from any of them,
 * but callbacks stay on the caller's thread and in their order. The default is 1. */
void cortex_set_threads(cortex_source *source, int threads);
int cortex_threads(const cortex_source *source);

/* Delivers one rank's MPI calls as cortex_read does, with on_progress telling of that rank alone.
 * Threads may do so at once. A callback ends the rank early by clearing its handle's `active`.
 * Errors and notices are held back for cortex_end_ranks. */
void cortex_read_rank(cortex_source *source, int rank, const cortex_callbacks *callbacks,
                      const libundumpi_callbacks *translation, void *user);

/* After all those have returned: logs what they held back in the order of the ranks, or drops it if
 * `quietly`. Gives what cortex_read would. */
int cortex_end_ranks(cortex_source *source, bool quietly);

/* Delivers the profile of one selected rank as if it were the whole source, with ids of its own and
 * no region filter. Threads may do so at once. It gives no notices. Not every format can. */
bool cortex_has_rank_profiles(const cortex_source *source);
int cortex_read_rank_profile(cortex_source *source, int rank, const cortex_callbacks *callbacks,
                             void *user);

/* A new file in TMPDIR that has no name, for what threads hold back. Gives its descriptor, or -1
 * with errno set. */
int cortex_temporary_file(void);

/* ---- Processes ---- */

typedef struct cortex_parcel {
    const void *data;
    size_t size;
} cortex_parcel;

/* Processes that see the same files, and how they talk, for example over MPI. The caller fills it
 * in. Member 0 is the leader. */
typedef struct cortex_team {
    int size, member;
    cortex_parcel *out, *in; /* each has `size` elements */

    /* All members call it together. Sends out[i] to member i, and sets in[i] to what that one sent,
     * aligned for 64-bit numbers and valid until the next exchange. */
    void (*exchange)(struct cortex_team *team);

    /* Ends all members, and does not return. One that runs out of memory cannot keep in step. */
    void (*give_up)(struct cortex_team *team);
} cortex_team;

/* Exchanges in which a member sends one parcel: to all, or to one, or to CORTEX_NOBODY. They return
 * `team->in`. */
const cortex_parcel *cortex_tell_all(cortex_team *team, const void *data, size_t size);
const cortex_parcel *cortex_tell(cortex_team *team, int member, const void *data, size_t size);

/* Whether every member says so. A NULL team is the caller alone. */
bool cortex_all_agree(cortex_team *team, bool so);

/* Gives each member a share of the ranks, and works out together what one rank needs to know of the
 * others. All members call this before they read, and from then on call cortex_place_ranks,
 * cortex_check and cortex_end_ranks together; only the leader logs what those find. `team` has to
 * outlive `source`.
 */
int cortex_share(cortex_source *source, cortex_team *team);

/* Whether the rank is this member's to read. Shares are consecutive, and in the members' order. */
bool cortex_is_own(const cortex_source *source, int rank);

#ifdef __cplusplus
}
#endif

#endif
