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

/* Threads share the scenes. */
bool cx_rehearse_in_acts(cortex_source *source, int64_t *messages);

/* The processes of a team share the ranks. */
bool cx_rehearse_together(cortex_source *source, int64_t *messages);

#endif
