/* Decoding the arguments whose size varies.
 *
 * Each function takes a position in the buffer and gives the one after its field. If the buffer
 * ends first, or the field is damaged, it notes that in the file and gives a position past the end.
 * An array's own length replaces `*length`. If that is `known` from another array, they must agree.
 */
#ifndef CX_READERS_DUMPI_ARRAYS_H
#define CX_READERS_DUMPI_ARRAYS_H

#include "readers/dumpi/file.h"

const uint8_t *cx_take_u8s(dumpi_profile *in, const uint8_t *at, int16_t **out, int *length,
                           bool known);
const uint8_t *cx_take_i16s(dumpi_profile *in, const uint8_t *at, int16_t **out, int *length,
                            bool known);
const uint8_t *cx_take_i32s(dumpi_profile *in, const uint8_t *at, int **out, int *length,
                            bool known);
const uint8_t *cx_take_ranges(dumpi_profile *in, const uint8_t *at, int ***out, int *length,
                              bool known);
const uint8_t *cx_take_strings(dumpi_profile *in, const uint8_t *at, char ***out, int *length,
                               bool known);
const uint8_t *cx_take_string_lists(dumpi_profile *in, const uint8_t *at, char ****out, int *length,
                                    bool known);

const uint8_t *cx_take_string(dumpi_profile *in, const uint8_t *at, char **out);
const uint8_t *cx_take_string_list(dumpi_profile *in, const uint8_t *at, char ***out);

/* Gives NULL, or at least `expected` statuses. */
const uint8_t *cx_take_statuses(dumpi_profile *in, const uint8_t *at, dumpi_status **out,
                                int expected);

/* An array of which an old version stored the first element alone. */
const uint8_t *cx_take_first_i32(dumpi_profile *in, const uint8_t *at, int **out, int length);

const uint8_t *cx_take_counters(dumpi_profile *in, const uint8_t *at);

#endif
