#include "tools/profile/set.h"

#include "tools/common/command.h"

#include <search.h>
#include <string.h>

struct taker {
    void (*take)(const void *element, void *context);
    void *context;
};

void *obtain(void **set, int (*compare)(const void *, const void *), const void *key,
             size_t key_size, size_t size)
{
    void **element = tsearch(key, set, compare);

    if (!element)
        run_out_of_memory();
    if (*element == key)
        *element = memcpy(allocate(1, size), key, key_size);
    return *element;
}

int by_first_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void visit_node(const void *node, VISIT visit, void *context)
{
    const struct taker *taker = context;

    if (visit == postorder || visit == leaf)
        taker->take(*(void *const *)node, taker->context);
}

void drain(void **set, void (*take)(const void *element, void *context), void *context)
{
    if (take)
        twalk_r(*set, visit_node, &(struct taker){take, context});
    tdestroy(*set, free);
    *set = nullptr;
}
