#include "readers/cube/model.h"

struct indexed {
    struct cx_entry entry;
    int index;
};

bool cx_cube_refuse(struct cube *cube, char *cause)
{
    return cx_keep_first(&cube->error, cx_placed(cause, "%s", cube->path));
}

bool cx_cube_out_of_memory(struct cube *cube)
{
    return cx_cube_fail(cube, "out of memory");
}

void *cx_cube_take(struct cube *cube, size_t count, size_t size)
{
    void *memory = cx_arena_take(&cube->arena, count * size);

    if (memory)
        return memset(memory, 0, count * size);
    cx_cube_out_of_memory(cube);
    return nullptr;
}

const char *cx_cube_keep(struct cube *cube, const char *text, size_t length)
{
    char *copy = length ? cx_cube_take(cube, length + 1, 1) : nullptr;

    return copy ? memcpy(copy, text, length) : "";
}

int cx_cube_find_id(const struct cube *cube, enum cube_kind kind, int id)
{
    const int *index = cx_catalog_find(&cube->ids[kind], (uint64_t)id);

    return index ? *index : CORTEX_NONE;
}

int cx_cube_find_metric(const struct cube *cube, const char *name, size_t length)
{
    const struct indexed *found = cx_table_find(&cube->metric_names, name, length);

    return found ? found->index : CORTEX_NONE;
}

bool cx_cube_note_id(struct cube *cube, enum cube_kind kind, int id, int index)
{
    if (cx_cube_find_id(cube, kind, id) != CORTEX_NONE)
        return false;
    int *noted = cx_arena_copy(&cube->arena, &index, sizeof index);
    return (noted && cx_catalog_put(&cube->ids[kind], (uint64_t)id, noted)) ||
           cx_cube_out_of_memory(cube);
}

bool cx_cube_note_metric_name(struct cube *cube, int metric)
{
    const char *name = cube->metrics.items[metric].name;
    struct indexed *noted = cx_cube_take(cube, 1, sizeof *noted);

    if (!noted)
        return false;
    noted->index = metric;
    return cx_cube_find_metric(cube, name, strlen(name)) != CORTEX_NONE ||
           cx_table_add(&cube->metric_names, noted, name, strlen(name)) ||
           cx_cube_out_of_memory(cube);
}
