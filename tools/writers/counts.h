/* Sizes for formats that hold a count in an int, and know only MPI's predefined datatypes. */
#ifndef CX_TOOLS_WRITERS_COUNTS_H
#define CX_TOOLS_WRITERS_COUNTS_H

#include "tools/writers/writer.h"

struct count {
    int count;
    dumpi_datatype datatype; /* DUMPI_BYTE, or from 2 GiB on DUMPI_DOUBLE */
};

/* Rounds up, with a notice. A send that is still too large fails the stream. */
struct count count_in_doubles(struct replay *replay, const struct message *message);

static inline struct count count_of(struct replay *replay, const struct message *message)
{
    return message->bytes <= INT32_MAX ? (struct count){(int)message->bytes, DUMPI_BYTE}
                                       : count_in_doubles(replay, message);
}

#endif
