#include "tools/replay/relay.h"

#include "tools/common/command.h"

#include <errno.h>
#include <unistd.h>

enum { BYTES_AT_ONCE = 8 << 20 };

/* Every member hears whether there is more, and only the leader hears what. */
static void pass_to_leader(cortex_team *team, int member, struct output *out, char *buffer)
{
    for (off_t offset = 0;; offset += BYTES_AT_ONCE) {
        bool sends = team->member == member && !out->error;
        ssize_t size = sends ? pread(out->descriptor, buffer, BYTES_AT_ONCE, offset) : 0;
        if (size < 0)
            out->error = errno;
        for (int i = 0; i < team->size; i++)
            team->out[i] = (cortex_parcel){buffer, size <= 0 ? 0 : i == 0 ? (size_t)size : 1};
        team->exchange(team);
        if (team->in[member].size == 0)
            return;
        if (is_leader(team))
            write_bytes(out, team->in[member].data, team->in[member].size);
    }
}

bool relay(cortex_team *team, struct output *out, void (*write)(struct output *out, void *user),
           void *user)
{
    struct output own;

    if (!is_leader(team))
        adopt_output(out = &own, cortex_temporary_file(), "a temporary file (see TMPDIR)");
    write(out, user);
    if (!team)
        return true;
    flush_output(out);
    char *buffer = allocate_buffer(BYTES_AT_ONCE);
    for (int member = 1; member < team->size; member++)
        pass_to_leader(team, member, out, buffer);
    free(buffer);
    return is_leader(team) || close_output(out);
}

void follow_leader(cortex_team *team, cortex_parcel *parcel)
{
    if (!team)
        return;
    cortex_parcel leaders =
        *cortex_tell_all(team, parcel->data, is_leader(team) ? parcel->size : 0);
    free((void *)parcel->data);
    *parcel = (cortex_parcel){memcpy(allocate(leaders.size, 1), leaders.data, leaders.size),
                              leaders.size};
}
