#include "tools/writers/counts.h"

#include <inttypes.h>

enum { DOUBLE_BYTES = 8 };

/* Receives are rounded as sends are, so that they keep room for them. */
struct count count_in_doubles(struct replay *replay, const struct message *message)
{
    int64_t doubles = (message->bytes + DOUBLE_BYTES - 1) / DOUBLE_BYTES;

    if (message->direction == SEND && doubles > INT32_MAX) {
        cortex_fail(replay->profile,
                    "its message of %" PRId64 " bytes is more than this format can count, which "
                    "is just under 16 GiB; --format goal has no such limit",
                    message->bytes);
    } else if (message->direction == SEND && message->bytes % DOUBLE_BYTES) {
        cortex_notice(replay->profile,
                      "messages of 2 GiB and more are rounded up to a multiple of 8 bytes");
    }
    return (struct count){doubles > INT32_MAX ? INT32_MAX : (int)doubles, DUMPI_DOUBLE};
}
