/* Formulas of derived metrics, such as "min(100, 100*#27/#26)". */
#ifndef CX_READERS_HPCRUN_FORMULA_H
#define CX_READERS_HPCRUN_FORMULA_H

#include "support/arena.h"

#include <cortex/events.h>

/* `#n` stands for `metrics[n]`. NULL if the text is not understood, or memory runs out. */
const cortex_formula *cx_hpcrun_formula(struct cx_arena *arena, const char *text,
                                        const int *metrics, size_t metric_count);

#endif
