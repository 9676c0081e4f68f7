#include "tools/profile/moments.h"

#include "tools/profile/belt.h"

static bool put_on_belt(struct work *, const struct moment *moment, void *belt)
{
    *(struct moment *)next_row(belt, sizeof *moment) = *moment;
    return !is_jammed(belt);
}

static void conclude(struct work *, void *belt)
{
    clear_belt(belt);
}

static bool load_moments(struct work *work, struct belt *belt)
{
    return follow_timeline(work, put_on_belt, conclude, belt);
}

bool write_moments(struct work *work, const struct column *columns, moment_writer *write)
{
    return run_belt(work,
                    &(struct cargo){columns, sizeof(struct moment), write, .load = load_moments});
}
