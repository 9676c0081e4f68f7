/* CUBE archives, put together here so that a change to a member's length leaves the rest whole. */
#ifndef CX_TESTS_FUZZ_ARCHIVES_H
#define CX_TESTS_FUZZ_ARCHIVES_H

#include "tests/fuzz/parts.h"

/* Each part becomes a member. */
void write_archive(const char *path, struct bytes input);

/* Each part becomes a derived metric m0, m1, ... of a small profile. A part's name is the metric's
 * type, or else it is the metric's initialization. */
void write_programs(const char *path, struct bytes input);

#endif
