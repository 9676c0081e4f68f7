/* A host program may have set a locale with decimal commas, or one where I is not the capital of i.
 * Files and results do not change with it. */
#ifndef CX_SUPPORT_LOCALE_H
#define CX_SUPPORT_LOCALE_H

#include <locale.h>

/* For uselocale and the *_l functions. The C library has this one built in, so it costs nothing,
 * cannot fail and need not be freed. */
static inline locale_t cx_plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

#endif
