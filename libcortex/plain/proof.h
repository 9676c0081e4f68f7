/* The check of a stream that has no flaw. Each rank's itinerary is recorded, and then all are
 * rehearsed. */
#ifndef CX_PLAIN_PROOF_H
#define CX_PLAIN_PROOF_H

#include "stream/source.h"

/* True if the stream runs to the end without buffering. False if it does not, or if memory or the
 * temporary file fall short; nothing is logged then, as naming the culprits takes all ranks in one
 * place. */
bool cx_prove(cortex_source *source, const libundumpi_callbacks *translation, int64_t *messages);

/* ---- Rehearsing the source's itineraries ---- */

enum cx_outcome { CX_IN_DOUBT, CX_PROVED, CX_GIVEN_UP /* as threads would mostly wait */ };

/* Each act is some of the scenes, and has a thread. */
int cx_most_acts(const cortex_source *source);
enum cx_outcome cx_rehearse_in_acts(cortex_source *source, int acts, int64_t *messages);

/* Each share is some of the ranks, and has a process of the job's team, or else a thread. */
enum cx_outcome cx_rehearse_in_shares(cortex_source *source, int threads, int64_t *messages);

#endif
