/* What the communication records tell of the offsets between the ranks' clocks. */
#ifndef CX_BLPROF_EVIDENCE_H
#define CX_BLPROF_EVIDENCE_H

#include "readers/blprof/folder.h"

/* Something on one clock caused something on another, so offset[effect] >= offset[cause] + gap. */
struct cx_bl_bound {
    int cause, effect;
    int64_t gap;
};

/* The first clocks are those of the ranks. Each collective adds one, which reads 0 at a moment
 * after its data was handed in and before it was handed out. */
struct cx_bl_evidence {
    int clocks;
    CX_VECTOR(struct cx_bl_bound) bounds;
};

/* How many barriers have the same names on all ranks, at one end and apart from `taken` others. A
 * barrier among some of the ranks looks global, and puts those beyond it out of step. */
size_t cx_bl_common_barriers(const struct cx_bl_folder *folder, bool from_end, size_t taken);

/* These give NULL, or a message from cx_text. */

/* From the first and last few barriers. Their names make them certain. */
char *cx_bl_add_barriers(const struct cx_bl_folder *folder, struct cx_bl_evidence *evidence);

/* From the messages and collectives of the first million records. They may be wrong, if the run has
 * other communicators than the world. */
char *cx_bl_add_traffic(struct cx_bl_folder *folder, struct cx_bl_evidence *evidence);

#endif
