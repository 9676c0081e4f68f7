#include "readers/hpcrun/atlas.h"

#include <limits.h>
#include <sys/param.h>

/* The path is followed by the key. */
struct module {
    struct cx_entry entry;
    char path[];
};

int cx_hpcrun_module_key(struct cx_hpcrun_atlas *atlas, const char *path, const char **kept)
{
    size_t size = strlen(path) + 1;
    int key = 0;

    pthread_mutex_lock(&atlas->lock);
    struct module *module =
        cx_table_obtain(&atlas->modules, path, size, sizeof *module + size + sizeof key);
    if (module) {
        memcpy(&key, module->path + size, sizeof key);
        key = key ? key : (int)atlas->modules.count;
        memcpy(module->path + size, &key, sizeof key);
        *kept = module->path;
    }
    pthread_mutex_unlock(&atlas->lock);
    return key;
}

static void enter(struct cx_hpcrun_paths *paths, size_t node, struct cx_hpcrun_step step)
{
    size_t slot = cx_hpcrun_first_slot(paths, step.hash);

    while (paths->slots[slot])
        slot = cx_hpcrun_next_slot(paths, slot);
    paths->steps[node] = step;
    atomic_store_explicit(&paths->slots[slot], (int)node, memory_order_release);
}

static struct cx_hpcrun_paths *enlarged(struct cx_hpcrun_paths *older, size_t room)
{
    size_t slots = CX_HPCRUN_SLOTS_PER_PATH * room;
    struct cx_hpcrun_paths *paths =
        calloc(1, sizeof *paths + slots * sizeof *paths->slots + room * sizeof *paths->steps);

    if (!paths)
        return nullptr;
    *paths = (struct cx_hpcrun_paths){older, room, (void *)(paths->slots + slots)};
    for (size_t node = 0; older && node < older->room; node++)
        if (older->steps[node].roles)
            enter(paths, node, older->steps[node]);
    return paths;
}

bool cx_hpcrun_add_path(struct cx_hpcrun_atlas *atlas, int node, struct cx_hpcrun_step step,
                        size_t more)
{
    struct cx_hpcrun_paths *paths = atlas->paths;

    if (!paths || (size_t)node >= paths->room) {
        if (!(paths = enlarged(paths, MIN(2 * ((size_t)node + more), INT_MAX))))
            return false;
        atlas->paths = paths;
    }
    enter(paths, (size_t)node, step);
    return true;
}

void cx_hpcrun_atlas_free(struct cx_hpcrun_atlas *atlas)
{
    for (struct cx_hpcrun_paths *paths = atlas->paths, *older; paths; paths = older) {
        older = paths->older;
        free(paths);
    }
    cx_table_clear(&atlas->modules, free);
}
