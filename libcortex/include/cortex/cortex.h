/* Reading one rank of a DUMPI trace through callbacks.
 *
 * Each record goes to its member of a translation, which gets the handle as its last argument
 * and posts any number of calls (<cortex/post.h>). Those reach the program's callbacks. A member
 * that is NULL does nothing, so a translation of one's own starts as a copy of another.
 *
 * Failures are explained through <cortex/log.h>. To read all ranks, see <cortex/stream.h>. */
#ifndef CORTEX_CORTEX_H
#define CORTEX_CORTEX_H

#include <cortex/collective.h>
#include <cortex/comm.h>
#include <cortex/datatype.h>
#include <cortex/log.h>
#include <cortex/operation.h>
#include <cortex/placement.h>
#include <cortex/post.h>
#include <cortex/profile.h>
#include <dumpi/libundumpi/libundumpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Delivers the trace as recorded. A NULL translation does the same. */
extern const libundumpi_callbacks *CORTEX_NO_TRANSLATION;

/* Delivers the plain stream (docs/plain-stream.md), but with collectives left as they are.
 * A table that keeps any member of this one, as a copy of CORTEX_MPICH_TRANSLATION does, has all
 * that its translators post made plain too. */
extern const libundumpi_callbacks *CORTEX_PLAIN_TRANSLATION;

/* In the plain stream, no MPI_Waitall has more requests: CODES takes no more. */
#define CORTEX_LONGEST_WAITALL 2047

/* There each communicator but the world has a range of tags, which starts at a multiple of its
 * length. The program's tags below CORTEX_EXACT_TAGS keep their value within it. */
#define CORTEX_TAGS_PER_COMM (1 << 19)
#define CORTEX_EXACT_TAGS (1 << 18)

/* Opens a rank file, or returns NULL. Where the trace tells its own world size and rank, they
 * replace the caller's, with a notice. The other ranks' files are looked for beside this one when
 * they are needed. With a NULL name, the handle delivers only what is posted to it. */
cortex_dumpi_profile *cortex_undumpi_open(const char *name, job_id_t job_id, size_t world_size,
                                          rank_t world_rank);

/* Opens a rank file by itself, as rank 0 of a world of unknown size, or returns NULL. That suits
 * reading without a translation. */
cortex_dumpi_profile *cortex_undumpi_open_alone(const char *name);

/* Accepts NULL. */
void cortex_undumpi_close(cortex_dumpi_profile *profile);

/* Goes back to the first record, where a new handle already is. Returns 1 on success. */
int cortex_dumpi_start_stream_read(cortex_dumpi_profile *profile);

/* Delivers the rest of the stream. Returns 1 on success. On failure it returns 0, after having
 * delivered all that came before. */
int cortex_undumpi_read_stream(cortex_dumpi_profile *profile, const libundumpi_callbacks *callbacks,
                               const libundumpi_callbacks *translation, void *uarg);

/* The same, logging each percent of progress if asked to. With `percent` between 0 and 100 it
 * stops that far into the file, and a later read goes on from there. */
int cortex_undumpi_read_stream_full(cortex_dumpi_profile *profile,
                                    const libundumpi_callbacks *callbacks,
                                    const libundumpi_callbacks *translation, void *uarg,
                                    bool log_progress, double percent);

/* Delivers at most one call. The arrays come from libundumpi_populate_callbacks. `*finalized`
 * becomes 1 at MPI_Finalize. Returns 1 while there may be more, and 0 at the end or on failure:
 * cortex_error tells which. */
int cortex_undumpi_read_single_call(cortex_dumpi_profile *profile, libundumpi_cbpair *callbacks,
                                    libundumpi_cbpair *translation, void *uarg, int *finalized);

/* Passes over `count` records of a stream that is read without translation, faster than any read.
 * Returns as cortex_undumpi_read_single_call does. */
int cortex_undumpi_skip(cortex_dumpi_profile *profile, int count);

/* The other sections of the file, or NULL. The caller frees them: see <dumpi/common/types.h>. */
dumpi_header *cortex_undumpi_read_header(cortex_dumpi_profile *profile);
dumpi_footer *cortex_undumpi_read_footer(cortex_dumpi_profile *profile);
dumpi_keyval_record *cortex_undumpi_read_keyval_record(cortex_dumpi_profile *profile);

/* The file's table, which is stale for reused numbers: prefer cortex_datatype_get_size. The
 * caller frees `size`. */
dumpi_sizeof cortex_undumpi_read_datatype_sizes(cortex_dumpi_profile *profile);

/* A file's seconds wrap after 18.2 hours, which Cortex undoes unless this is called. */
void cortex_undumpi_keep_stored_times(cortex_dumpi_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
