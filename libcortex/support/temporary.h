#ifndef CX_SUPPORT_TEMPORARY_H
#define CX_SUPPORT_TEMPORARY_H

/* Opens a new file in TMPDIR that has no name, and so goes with its descriptor. On failure gives -1
 * and sets errno. */
int cx_open_temporary(void);

#endif
