/* The check of a stream that has no flaw, shared among threads or processes. */
#ifndef CX_PLAIN_PROOF_H
#define CX_PLAIN_PROOF_H

#include "stream/source.h"

/* True if the stream runs to the end without buffering. False if it does not, or if sharing the
 * work does not pay; nothing is logged then, as naming the culprits takes all ranks in one
 * place. */
bool cx_prove_in_parts(cortex_source *source, const libundumpi_callbacks *translation,
                       int64_t *messages);

#endif
