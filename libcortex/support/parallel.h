/* Independent tasks on all the cores that the process may use. */
#ifndef CX_SUPPORT_PARALLEL_H
#define CX_SUPPORT_PARALLEL_H

#include <stddef.h>

enum { CX_MOST_THREADS = 16 };

/* Calls `task` for each index below `count`, on the calling thread and on others. These have ended
 * when it returns, and never get one of the program's signals. */
void cx_run_in_parallel(size_t count, void (*task)(size_t index, void *context), void *context);

#endif
