#include "tools/replay/options.h"

#include "tools/common/command.h"
#include "tools/common/option-values.h"

#include <cortex/cortex-mpich.h>

#include <errno.h>

enum {
    RANKS = 256,
    FROM,
    UNTIL,
    COMPUTE_SCALE,
    MIN_BYTES,
    PER_NODE,
    PPN,
    NODES,
    SET,
    SETTINGS,
    PYTHON,
    PYTHON_CLASS,
    CHECK,
    NO_TRANSLATE,
    PARTIAL
};

enum { MOST_SECONDS = 1000000000, LARGEST_SCALE = 1000 };

static const struct writer *const writers[] = {
    &text_writer,  &tsv_writer,  &jsonl_writer,   &summary_writer,  &matrix_writer,
    &dumpi_writer, &goal_writer, &simgrid_writer, &perfetto_writer, &html_writer,
#ifdef HAVE_OTF2
    &otf2_writer,
#endif
    nullptr};

static const char *writer_name(int choice)
{
    return writers[choice] ? writers[choice]->name : nullptr;
}

static int64_t time_option(struct argp_state *state, const char *name, const char *text)
{
    return (int64_t)(real_option(state, name, text, MOST_SECONDS) * 1e9 + 0.5);
}

static void suit_writer(struct argp_state *state, const struct options *options)
{
    const struct writer *writer = options->writer;

    if (writer->writes_folder && !options->output)
        argp_error(state, "--format %s writes a folder; name it with -o", writer->name);
    if (writer->runs && options->no_translation)
        argp_error(state, "--format %s holds messages only, so it cannot go with --no-translate",
                   writer->name);
    if (options->per_node && writer != &matrix_writer)
        argp_error(state, "--per-node goes with --format matrix");
    if (!writer->call && options->compute_scale != 1)
        argp_error(state, "--format %s has no computation for --compute-scale to change",
                   writer->name);
}

static void finish(struct argp_state *state, struct options *options)
{
    if (!options->trace)
        argp_error(state, "which trace?");
    if (options->nodes && options->ranks_per_node)
        argp_error(state, "--ppn and --nodes are two ways to place the ranks; give one");
    if (options->check && options->no_translation)
        argp_error(state,
                   "--check runs the translated stream, so it cannot go with --no-translate");
    if (options->script && options->no_translation)
        argp_error(state, "--python is a translation, so it cannot go with --no-translate");
    if (options->script_class && !options->script)
        argp_error(state, "--python-class needs the script; name it with --python");
    if (!options->writer && (!options->check || options->output))
        options->writer = &text_writer;
    if (options->from >= options->until)
        argp_error(state, "--from has to be earlier than --until");
    if (options->writer)
        suit_writer(state, options);
}

static error_t take_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case 'f':
        options->writer = writers[choice_option(state, "there is no format", value, writer_name)];
        break;
    case 'o':
        options->output = strcmp(value, "-") == 0 ? nullptr : value;
        break;
    case 'j':
        options->threads = threads_option(state, value);
        break;
    case RANKS:
        options->ranks = value;
        break;
    case FROM:
        options->from = time_option(state, "--from", value);
        break;
    case UNTIL:
        options->until = time_option(state, "--until", value);
        break;
    case COMPUTE_SCALE:
        options->compute_scale = real_option(state, "--compute-scale", value, LARGEST_SCALE);
        break;
    case MIN_BYTES:
        options->min_bytes = number_option(state, "--min-bytes", value, 0, INT32_MAX);
        break;
    case PER_NODE:
        options->per_node = true;
        break;
    case PPN:
        options->ranks_per_node = number_option(state, "--ppn", value, 1, INT32_MAX);
        break;
    case NODES:
        options->nodes = value;
        break;
    case SET:
        if (cortex_mpich_set(value) != 0)
            exit(EXIT_USAGE);
        break;
    case SETTINGS:
        if (cortex_mpich_load(value) != 0)
            exit(EXIT_USAGE);
        break;
    case PYTHON:
        options->script = value;
        break;
    case PYTHON_CLASS:
        options->script_class = value;
        break;
    case CHECK:
        options->check = true;
        break;
    case NO_TRANSLATE:
        options->no_translation = true;
        break;
    case PARTIAL:
        options->partial = true;
        break;
    case ARGP_KEY_INIT:
        if (cortex_mpich_reset() != 0)
            exit(errno == ENOMEM ? EXIT_FAILURE : EXIT_USAGE);
        break;
    case ARGP_KEY_ARG:
        if (options->trace)
            argp_error(state, "one trace at a time, please; name its folder or its .meta file");
        options->trace = value;
        break;
    case ARGP_KEY_END:
        finish(state, options);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {nullptr, 0, nullptr, 0, "Output:", 1},
            {"format", 'f', "FORMAT", 0,
             "text (the default), tsv, jsonl, summary, matrix, dumpi, goal, simgrid, otf2, "
             "perfetto, html",
             0},
            {"output", 'o', "PATH", 0,
             "Write there, and not to standard output; a folder for dumpi, simgrid and otf2", 0},
            {"ranks", RANKS, "LIST", 0, "Only these ranks, such as 0-3,7", 0},
            {"from", FROM, "S", 0, "Only messages sent S seconds after MPI_Init or later", 0},
            {"until", UNTIL, "S", 0, "Only messages sent earlier than that", 0},
            {"compute-scale", COMPUTE_SCALE, "X", 0,
             "Multiply the computation between calls by X; 0 drops it", 0},
            {"min-bytes", MIN_BYTES, "N", 0, "Make shorter messages N bytes long", 0},
            {"per-node", PER_NODE, nullptr, 0, "A matrix of nodes, and not of ranks", 0},
            {nullptr, 0, nullptr, 0,
             "The machine (by default one rank per node, and MPICH's default settings):", 2},
            {"ppn", PPN, "N", 0, "N consecutive ranks share a node", 0},
            {"nodes", NODES, "FILE", 0,
             "A line per rank names its node; 'trace' takes the recorded host names", 0},
            {"set", SET, "NAME=VALUE", 0, "Set one of MPICH's variables, MPIR_CVAR_...", 0},
            {"settings", SETTINGS, "FILE", 0, "Set one from each line of a file", 0},
            {"python", PYTHON, "FILE", 0, "Translate with this script's functions first", 0},
            {"python-class", PYTHON_CLASS, "NAME", 0, "They are the methods of this class", 0},
            {nullptr, 0, nullptr, 0, "What to do:", 3},
            {"check", CHECK, nullptr, 0,
             "Prove that the stream runs to the end, or name the culprits. With --format or -o, "
             "write it afterwards",
             0},
            {"no-translate", NO_TRANSLATE, nullptr, 0, "List collectives as they are", 0},
            {"partial", PARTIAL, nullptr, 0,
             "Go on where the files cannot tell, and mark what is unknown with ?", 0},
            THREADS_OPTION,
            {}},
    .parser = take_option,
    .args_doc = "TRACE",
    .doc = "List the messages that MPICH would send for a DUMPI trace.\v"
           "TRACE is a .meta file, the folder that holds it, its prefix, or one rank's .bin file. "
           "The exit status is 0 for success, 1 for a failure and 2 for a wrong call."};

struct options parse_options(int argc, char **argv, int threads)
{
    struct options options = {
        .from = INT64_MIN, .until = INT64_MAX, .compute_scale = 1, .threads = threads};

    start_command(&parser, argc, argv, &options);
    return options;
}
