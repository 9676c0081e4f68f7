/* The libFuzzer targets. --target=NAME chooses one; fuzz.py runs them. */
#include "tests/fuzz/archives.h"
#include "tests/fuzz/readings.h"

#include <cortex/cortex-mpich.h>

#include <string.h>

/* The first byte of an input. */
enum { PARTIAL = 1, PER_LOCATION = 2, FIRST_FILE = 4, SHARED_NODES = 8, ONE_RANK = 16 };

enum { MOST_RANKS = 300 }; /* more would only make each run slower */

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* ---- From the input to a source ---- */

static cortex_source *open_folder(struct bytes input, int choices)
{
    struct part first;

    unpack(input);
    return open_source(choices & FIRST_FILE && take_part(&input, &first) ? first.name : ".");
}

static cortex_source *open_cube(struct bytes input, int choices)
{
    if (choices & FIRST_FILE)
        return open_folder(input, choices);
    write_archive("profile.cubex", input);
    return open_source(".");
}

static cortex_source *open_programs(struct bytes input, int)
{
    write_programs("profile.cubex", input);
    return open_source("profile.cubex");
}

/* ---- What is asked of it ---- */

static void ask_values(cortex_source *source, int choices)
{
    read_tree(source, choices & PER_LOCATION);
}

static void ask_everything(cortex_source *source, int choices)
{
    read_events(source);
    ask_values(source, choices);
    if (!cortex_has_calls(source))
        return;
    read_sections(source);
    read_calls(source, CORTEX_NO_TRANSLATION);
    if (strcmp(cortex_format_name(source), "DUMPI") != 0) /* which has a target for that */
        run_check(source);
}

static void ask_messages(cortex_source *source, int choices)
{
    if (choices & SHARED_NODES)
        cortex_place_ranks(source, 2, nullptr);
    read_calls(source,
               choices & PER_LOCATION ? CORTEX_MPICH_COLLECTIVES : CORTEX_MPICH_TRANSLATION);
    run_check(source);
}

static const struct target {
    const char *option;
    cortex_source *(*open)(struct bytes input, int choices);
    void (*ask)(cortex_source *source, int choices);
} targets[] = {{"--target=dumpi", open_folder, ask_everything},
               {"--target=cube", open_cube, ask_everything},
               {"--target=cubepl", open_programs, ask_values},
               {"--target=caliper", open_folder, ask_everything},
               {"--target=hpcrun", open_folder, ask_everything},
               {"--target=hpcdb", open_folder, ask_everything},
               {"--target=blprof", open_folder, ask_everything},
               {"--target=translation", open_folder, ask_messages}},
  *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    for (int argument = 1; argument < *argc; argument++)
        for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
            if (strcmp((*argv)[argument], targets[i].option) == 0)
                target = &targets[i];
    INSIST(target);
    enter_scratch_folder();
    listen_to_log();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;

    int choices = data[0];
    cortex_source *source = target->open((struct bytes){(const char *)data + 1, size - 1}, choices);
    if (source && cortex_world_size(source) <= MOST_RANKS) {
        if (choices & PARTIAL)
            cortex_allow_partial(source);
        if (choices & ONE_RANK)
            cortex_select_ranks(source, "1");
        target->ask(source, choices);
    }
    cortex_close(source);
    empty_scratch_folder();
    return 0;
}
