#include "tools/writers/tally.h"

#include "tools/common/command.h"

/* Moves it to the front, where count_use looks. */
struct use *find_use(struct tally *tally, dumpi_function function, const char *algorithm)
{
    struct use **first = &tally->by_call[function], **place = first;

    while (*place && strcmp((*place)->algorithm, algorithm) != 0)
        place = &(*place)->next;
    struct use *use = *place;
    if (use) {
        *place = use->next;
    } else {
        size_t size = strlen(algorithm) + 1;
        use = allocate(1, sizeof *use + size);
        use->facts.function = function;
        memcpy(use->algorithm, algorithm, size);
        tally->count++;
    }
    use->next = *first;
    return *first = use;
}

void write_tally(struct output *out, const struct tally *tally)
{
    write_bytes(out, &tally->count, sizeof tally->count);
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        for (const struct use *use = tally->by_call[function]; use; use = use->next) {
            write_bytes(out, &use->facts, sizeof use->facts);
            write_string(out, use->algorithm);
        }
    }
}

void add_tally(struct tally *tally, cortex_parcel *findings)
{
    size_t count;

    for (read_bytes(findings, &count, sizeof count); count > 0; count--) {
        struct use_facts more;
        read_bytes(findings, &more, sizeof more);
        struct use *use = find_use(tally, more.function, read_string(findings));
        use->facts.untranslated = more.untranslated;
        add(&use->facts.amount, more.amount);
    }
}

static int by_amount(const void *first, const void *second)
{
    const struct use *a = *(const struct use *const *)first,
                     *b = *(const struct use *const *)second;
    struct amount x = a->facts.amount, y = b->facts.amount;

    if (x.bytes != y.bytes)
        return x.bytes < y.bytes ? 1 : -1;
    if (x.messages != y.messages)
        return x.messages < y.messages ? 1 : -1;
    if (a->facts.function != b->facts.function)
        return (int)a->facts.function - (int)b->facts.function;
    return strcmp(a->algorithm, b->algorithm);
}

const struct use **rank_uses(const struct tally *tally)
{
    const struct use **uses = allocate(tally->count, sizeof(struct use *));
    size_t count = 0;

    for (int function = 0; function < DUMPI_END_OF_STREAM; function++)
        for (const struct use *use = tally->by_call[function]; use; use = use->next)
            uses[count++] = use;
    qsort(uses, count, sizeof(struct use *), by_amount);
    return uses;
}

void free_tally(struct tally *tally)
{
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        for (struct use *use = tally->by_call[function], *next; use; use = next) {
            next = use->next;
            free(use);
        }
    }
}
