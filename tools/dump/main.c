/* cortex-dump: a rank file as the text that dumpi2ascii prints. */
#include "tools/common/command.h"
#include "tools/common/option-values.h"
#include "tools/common/staging.h"
#include "tools/dump/calls.h"
#include "tools/dump/names.h"

#include <inttypes.h>
#include <time.h>

struct dump {
    cortex_dumpi_profile *profile;
    const char *path;
    int threads;
    bool has_bad_record;
    struct labels labels;
    struct output out;
};

static void print_mesh(struct output *out, const char *name, const int *values, int count)
{
    write_format(out, "%s=[", name);
    for (int i = 0; i < count; i++)
        write_format(out, "%s%d", i ? ", " : "", values[i]);
    write_text(out, "]\n");
}

static void print_line(struct output *out, const char *key, const char *separator,
                       const char *value)
{
    write_text(out, key);
    write_text(out, separator);
    write_text(out, value);
    write_text(out, "\n");
}

static bool print_header(struct dump *dump)
{
    dumpi_header *header = cortex_undumpi_read_header(dump->profile);
    char date[64];

    if (!header)
        return false;
    time_t start = (time_t)header->starttime;
    write_format(&dump->out, "version=%d.%d.%d\nstarttime=%s", header->version[0],
                 header->version[1], header->version[2], ctime_r(&start, date) ? date : "(null)");
    print_line(&dump->out, "hostname", "=", header->hostname);
    print_line(&dump->out, "username", "=", header->username);
    write_format(&dump->out, "meshdim=%d\n", header->meshdim);
    print_mesh(&dump->out, "meshsize", header->meshsize, header->meshdim);
    print_mesh(&dump->out, "meshcrd", header->meshcrd, header->meshdim);
    dumpi_free_header(header);
    return true;
}

static bool print_stream(struct dump *dump)
{
    struct listing listing = {dump->profile, dump->path, &dump->labels, dump->threads};

    dump->has_bad_record = !print_calls(&listing, &dump->out);
    return !dump->has_bad_record;
}

static bool print_keyvals(struct dump *dump)
{
    dumpi_keyval_record *record = cortex_undumpi_read_keyval_record(dump->profile);

    if (!record)
        return false;
    write_format(&dump->out, "Total keyvals: %d\n", record->count);
    for (const dumpi_keyval_entry *entry = record->head; entry; entry = entry->next)
        print_line(&dump->out, entry->key, "=", entry->val);
    dumpi_free_keyval_record(record);
    return true;
}

static bool print_footer(struct dump *dump)
{
    dumpi_footer footer;

    if (!dumpi_read_footer(dump->profile->dumpi, &footer))
        return false;
    for (int function = 0; function <= DUMPI_ALL_FUNCTIONS; function++)
        write_format(&dump->out, "%s called %d times and ignored %d times\n",
                     dumpi_function_label(function), (int)footer.call_count[function],
                     (int)footer.ignored_count[function]);
    return true;
}

static bool print_counter_names(struct dump *dump)
{
    dumpi_perflabel_t names[DUMPI_MAX_PERFCTRS];
    int count;

    if (!dumpi_read_perfctr_labels(dump->profile->dumpi, &count, names, DUMPI_MAX_PERFCTRS))
        return false;
    write_format(&dump->out, "Performance counters: %d\n", count);
    for (int i = 0; i < count; i++)
        write_format(&dump->out, "    %s\n", names[i]);
    return true;
}

static bool print_labels(struct dump *dump)
{
    for (int i = 0; i < dump->labels.count; i++) {
        write_format(&dump->out, "Function address %" PRIu64, dump->labels.addresses[i]);
        print_line(&dump->out, "", " has label ",
                   dump->labels.names[i] ? dump->labels.names[i] : "");
    }
    return true;
}

static bool print_sizes(struct dump *dump)
{
    const struct spelling *types = spelling_of(CORTEX_TYPE_DATATYPE);
    dumpi_sizeof sizes;
    bool read = dumpi_read_datatype_sizes(dump->profile->dumpi, &sizes);

    for (int type = 0; read && type < sizes.count; type++)
        write_format(&dump->out, "Datatype %d (%s) has size %d\n", type,
                     type < DUMPI_FIRST_USER_DATATYPE ? types->names[type] : types->other,
                     sizes.size[type]);
    free(sizes.size);
    return read;
}

/* In the order in which they are printed. */
static const char section_flags[] = "HSKFPAX";
static bool (*const sections[])(struct dump *) = {print_header, print_stream,        print_keyvals,
                                                  print_footer, print_counter_names, print_labels,
                                                  print_sizes};

enum {
    SECTIONS = sizeof sections / sizeof *sections,
    ALL = (1 << SECTIONS) - 1,
    STREAM = 1 << 1,
    LABELS = 1 << 5
};

struct options {
    unsigned sections;
    const char *file, *output;
    int threads;
};

static error_t take_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;
    const char *flag = key > 0 && key <= 'Z' ? strchr(section_flags, key) : nullptr;

    if (flag)
        options->sections |= 1U << (flag - section_flags);
    else if (key == 'a')
        options->sections = ALL;
    else if (key == 'o')
        options->output = value;
    else if (key == 'j')
        options->threads = threads_option(state, value);
    else if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if ((key == 'f' || key == ARGP_KEY_ARG) && options->file)
        argp_error(state, "one rank file at a time, please");
    else if (key == 'f' || key == ARGP_KEY_ARG)
        options->file = value;
    else if (key == ARGP_KEY_END && !options->file)
        argp_error(state, "which rank file?");
    else if (key != 'v')
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"all", 'a', nullptr, 0, "All that follows", 1},
            {"header", 'H', nullptr, 0, "The header", 2},
            {"stream", 'S', nullptr, 0, "The calls (the default)", 3},
            {"keyvals", 'K', nullptr, 0, "Keys and values", 4},
            {"footer", 'F', nullptr, 0, "How often each call was made", 5},
            {"counters", 'P', nullptr, 0, "The names of hardware counters", 6},
            {"labels", 'A', nullptr, 0, "The names of instrumented functions", 7},
            {"sizes", 'X', nullptr, 0, "The table of datatype sizes", 8},
            {"file", 'f', "FILE", 0, "Another way to name the rank file", 9},
            {"output", 'o', "FILE", 0, "Write there, and not to standard output", 9},
            THREADS_OPTION,
            {nullptr, 'h', nullptr, OPTION_HIDDEN, nullptr, 9},
            {nullptr, 'v', nullptr, OPTION_HIDDEN, nullptr, 9},
            {}},
    .parser = take_option,
    .args_doc = "FILE",
    .doc = "Print one rank's DUMPI file as dumpi2ascii does."};

static bool print_sections(struct dump *dump, unsigned wanted)
{
    struct labels *labels = &dump->labels;
    bool complete = !(wanted & (STREAM | LABELS)) ||
                    dumpi_read_function_addresses(dump->profile->dumpi, &labels->count,
                                                  &labels->addresses, &labels->names);

    /* A cut file has no header, but its records are still worth printing. */
    for (int section = 0; section < SECTIONS && !dump->has_bad_record; section++)
        if (wanted >> section & 1)
            complete &= sections[section](dump);
    for (int i = 0; i < labels->count; i++)
        free(labels->names[i]);
    free(labels->names);
    free(labels->addresses);
    return complete;
}

int main(int argc, char **argv)
{
    struct options options = {.threads = available_threads(1)};
    const char *path = nullptr;

    start_command(&parser, argc, argv, &options);
    struct dump dump = {open_rank_file(options.file), options.file, .threads = options.threads};
    bool complete = dump.profile && (!options.output || (path = stage_file(options.output))) &&
                    open_output(&dump.out, path, options.output);
    if (complete) {
        complete = print_sections(&dump, options.sections ? options.sections : STREAM);
        complete &= close_output(&dump.out);
    }
    complete = finish_staging(complete, is_same_file, (void *)options.file);
    cortex_undumpi_close(dump.profile);
    return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
