/* From keys to ints. */
#ifndef CX_READERS_HPCRUN_MAP_H
#define CX_READERS_HPCRUN_MAP_H

#include "support/arena.h"
#include "support/index.h"

#include <cortex/events.h>

#include <stdlib.h>

/* A zeroed one is empty. */
struct cx_hpcrun_map {
    struct cx_index index;
    struct cx_arena arena;
};

struct cx_hpcrun_item {
    struct cx_link link;
    int value;
    int roles; /* of a region */
};

/* The item of a key, whose value is CORTEX_NONE at first. NULL when memory runs out. */
static inline struct cx_hpcrun_item *cx_hpcrun_obtain(struct cx_hpcrun_map *map, struct cx_key key)
{
    if (!map->index.room && !cx_index_grow(&map->index))
        return nullptr;
    struct cx_link **place = cx_index_find(&map->index, key);
    struct cx_hpcrun_item *item = (struct cx_hpcrun_item *)*place;

    if (!item && (item = cx_arena_take(&map->arena, sizeof *item))) {
        item->value = CORTEX_NONE;
        cx_index_add(&map->index, place, &item->link, key);
    }
    return item;
}

static inline int cx_hpcrun_look_up(const struct cx_hpcrun_map *map, struct cx_key key)
{
    const struct cx_link *link = map->index.room ? *cx_index_find(&map->index, key) : nullptr;

    return link ? ((const struct cx_hpcrun_item *)link)->value : CORTEX_NONE;
}

static inline void cx_hpcrun_map_clear(struct cx_hpcrun_map *map)
{
    free(map->index.buckets);
    cx_arena_free(&map->arena);
    *map = (struct cx_hpcrun_map){};
}

#endif
