/* Reads the nodes of a profile and all its values through the callbacks, and prints how many.
 *
 * Usage: profile-client PATH */
#include <cortex/stream.h>

#include <stdio.h>

static long long nodes, values, checksum;

static void on_node(const cortex_node *, void *)
{
    nodes++;
}

static void on_values(const cortex_values *run, void *)
{
    values += run->count;
    for (int i = 0; i < run->count; i++)
        checksum ^= run->words[i].integer;
}

int main(int argc, char **argv)
{
    static const cortex_callbacks callbacks = {.on_node = on_node, .on_values = on_values};
    cortex_source *source = argc == 2 ? cortex_open(argv[1]) : nullptr;
    bool whole = source && cortex_read(source, &callbacks, nullptr, nullptr) == 0;

    cortex_close(source);
    printf("%lld nodes, %lld values, checksum %lld\n", nodes, values, checksum);
    return whole ? 0 : 1;
}
