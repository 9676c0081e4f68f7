#include "tools/writers/folder.h"

#include "tools/common/command.h"

#include <errno.h>

bool path_in_folder(struct replay *replay, const char *name, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%s", replay->folder, name) < PATH_MAX)
        return true;
    complain("%s: %s", name, strerror(ENAMETOOLONG));
    replay->failed = true;
    return false;
}

bool open_in_folder(struct replay *replay, const char *name)
{
    char path[PATH_MAX];
    bool opened = path_in_folder(replay, name, path) && open_output(replay->out, path, name);

    replay->failed |= !opened;
    return opened;
}

void close_in_folder(struct replay *replay)
{
    replay->failed |= !close_output(replay->out);
}
