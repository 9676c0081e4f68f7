#include "tools/dump/calls.h"

#include "tools/common/command.h"
#include "tools/common/sequence.h"
#include "tools/dump/names.h"

#include <inttypes.h>

enum { MOST_FIELDS = 12 };

/* The fixed text of a kind of call, which is put together when the first one comes. */
struct call_text {
    struct snippet entering, returning;
    struct snippet fields[MOST_FIELDS];
};

/* What follows a value: its name in brackets, if it has one, and the end of the line. */
struct type_text {
    int first;
    struct snippet named[MOST_NAMES], other, negative;
};

struct printer {
    cortex_dumpi_profile *profile;
    int turns; /* whose records it has read */
    struct output *out;
    const struct labels *labels;
    int *labels_by_address;
    struct call_text calls[DUMPI_END_OF_STREAM];
    struct type_text types[CORTEX_TYPE_WIN_KEYVAL + 1];
};

static void set_ending(struct snippet *snippet, const char *name)
{
    set_snippet(snippet, name ? " (%s)\n" : "%s\n", name ? name : "");
}

static void prepare_type(struct type_text *text, const struct spelling *spelling)
{
    text->first = spelling->first;
    for (int i = 0; i < MOST_NAMES; i++)
        set_ending(&text->named[i], spelling->names[i] ? spelling->names[i] : spelling->other);
    set_ending(&text->other, spelling->other);
    set_ending(&text->negative, spelling->negative ? spelling->negative : spelling->other);
}

static void prepare_call(struct printer *printer, struct call_text *text,
                         const cortex_call_info *info)
{
    set_snippet(&text->entering, "%s entering at walltime ", info->name);
    set_snippet(&text->returning, "%s returning at walltime ", info->name);
    for (int i = 0; i < info->field_count; i++) {
        const cortex_field *field = &info->fields[i];
        const struct spelling *spelling = spelling_of(field->type);
        set_snippet(&text->fields[i], "%s %s%c", spelling->type ? spelling->type : "int",
                    field->name, field->shape <= CORTEX_SHAPE_OPTIONAL ? '=' : '[');
        if (printer->types[field->type].other.length == 0)
            prepare_type(&printer->types[field->type], spelling);
    }
}

static inline char *put_clock(char *at, dumpi_clock clock)
{
    at = put_char(put_integer(at, clock.sec), '.');
    if ((uint32_t)clock.nsec < 1000000000)
        return put_nine_digits(at, (uint32_t)clock.nsec);
    return at + snprintf(at, sizeof "-2147483648", "%09d", clock.nsec);
}

static void print_counters(struct output *out, const dumpi_perfinfo *perf, const int64_t *values)
{
    for (int i = 0; i < perf->count; i++)
        write_format(out, "%s%s=%" PRId64, i ? ", " : "Perfcounters: [", perf->counter_tag[i],
                     values[i]);
    write_text(out, "]\n");
}

static inline void print_moment(struct output *out, const struct snippet *start, dumpi_clock wall,
                                dumpi_clock cpu, uint16_t thread)
{
    char *at = put_clock(put_snippet(reserve(out), start), wall);

    at = put_clock(put_literal(at, ", cputime "), cpu);
    at = put_integer(put_literal(at, " seconds in thread "), thread);
    commit(out, put_literal(at, ".\n"));
}

static void print_integers(struct output *out, const cortex_field *field, const void *values,
                           int count)
{
    commit(out, put_char(reserve(out), '['));
    for (int i = 0; i < count; i++) {
        char *at = i ? put_literal(reserve(out), ", ") : reserve(out);
        commit(out, put_integer(at, cortex_field_integer(field, values, i)));
    }
    commit(out, put_literal(reserve(out), "]\n"));
}

static void print_statuses(struct output *out, const dumpi_status *statuses, int count)
{
    for (int i = 0; i < count; i++) {
        char *at = i ? put_literal(reserve(out), ", ") : put_char(reserve(out), '[');
        at = put_integer(put_literal(at, "{bytes="), statuses[i].bytes);
        at = put_integer(put_literal(at, ", cancelled="), statuses[i].cancelled);
        at = put_integer(put_literal(at, ", source="), statuses[i].source);
        at = put_integer(put_literal(at, ", tag="), statuses[i].tag);
        at = put_integer(put_literal(at, ", error="), statuses[i].error);
        commit(out, put_char(at, '}'));
    }
    commit(out, put_literal(reserve(out), "]\n"));
}

static void print_quoted(struct output *out, const char *text)
{
    write_text(out, "\"");
    write_text(out, text ? text : "(null)");
    write_text(out, "\"");
}

/* Lists that end in NULL have no separator. */
static void print_strings(struct output *out, char *const *strings, const char *separator)
{
    write_text(out, "[");
    for (int i = 0; strings[i]; i++) {
        write_text(out, i ? separator : "");
        print_quoted(out, strings[i]);
    }
    write_text(out, "]");
}

/* The line break comes after each range, and not at the end. */
static void print_ranges(struct output *out, int *const *ranges, int count)
{
    for (int i = 0; i < count; i++)
        write_format(out, "%s[%d, %d, %d]\n", i ? ", " : "[", ranges[i][0], ranges[i][1],
                     ranges[i][2]);
    write_text(out, "]");
}

static void print_string_lists(struct output *out, char **const *lists, int count)
{
    for (int i = 0; i < count; i++) {
        write_text(out, i ? ", " : "[");
        print_strings(out, lists[i], "");
    }
    write_text(out, "]\n");
}

static void print_dimensions(struct output *out, const cortex_field *field, const char *arguments)
{
    int length = -2; /* its mark for a list that ends in NULL */

    if (field->shape != CORTEX_SHAPE_LIST)
        memcpy(&length, arguments + field->length_offset, sizeof length);
    char *at = put_integer(reserve(out), length);
    if (field->type == CORTEX_TYPE_RANGE)
        at = put_literal(at, "][3");
    else if (field->shape == CORTEX_SHAPE_LISTS)
        at = put_literal(at, "][-2");
    commit(out, put_literal(at, "]="));
}

static void print_array(struct output *out, const cortex_field *field, const char *arguments)
{
    int count;
    const void *elements = cortex_field_elements(field, arguments, &count);
    bool always_listed = field->type == CORTEX_TYPE_DATATYPE || field->type == CORTEX_TYPE_INFO ||
                         field->type == CORTEX_TYPE_DISTRIBUTION;

    if (field->shape != CORTEX_SHAPE_OPTIONAL)
        print_dimensions(out, field, arguments);
    if (!always_listed && (field->shape == CORTEX_SHAPE_LIST ? !elements : count == 0)) {
        commit(out, put_literal(reserve(out), "<IGNORED>\n"));
    } else if (field->type == CORTEX_TYPE_STATUS) {
        print_statuses(out, elements, count);
    } else if (field->type == CORTEX_TYPE_RANGE) {
        print_ranges(out, elements, count);
    } else if (field->shape == CORTEX_SHAPE_LISTS) {
        print_string_lists(out, elements, count);
    } else if (field->type == CORTEX_TYPE_STRING) {
        print_strings(out, elements, field->shape == CORTEX_SHAPE_LIST ? "" : ", ");
        write_text(out, "\n");
    } else {
        print_integers(out, field, elements, count);
    }
}

static void print_assertion(struct output *out, int flags)
{
    static const char *const names[] = {"NOCHECK", "NOSTORE", "NOPUT", "NOPRECEDE", "NOSUCCEED"};
    enum { FLAGS = sizeof names / sizeof *names };
    const char *separator = "";

    write_format(out, "%d (", flags);
    if (flags <= 0 || flags >= 1 << FLAGS)
        write_text(out, flags == 0 ? "DUMPI_MODE_NONE" : "DUMPI_MODE_ERROR");
    for (int bit = 0; flags > 0 && flags < 1 << FLAGS && bit < FLAGS; bit++) {
        if (flags >> bit & 1) {
            write_format(out, "%sMPI_MODE_%s", separator, names[bit]);
            separator = "|";
        }
    }
    write_text(out, ")\n");
}

static int by_address(const void *first, const void *second, void *labels)
{
    const uint64_t *addresses = ((const struct labels *)labels)->addresses;
    int a = *(const int *)first, b = *(const int *)second;
    return addresses[a] != addresses[b]
               ? (addresses[a] > addresses[b]) - (addresses[a] < addresses[b])
               : a - b;
}

static void print_function(const struct printer *printer, uint64_t address)
{
    const struct labels *labels = printer->labels;
    const int *order = printer->labels_by_address;
    int low = 0;

    for (int high = labels->count; low < high;) {
        int middle = low + (high - low) / 2;
        if (labels->addresses[order[middle]] < address)
            low = middle + 1;
        else
            high = middle;
    }
    commit(printer->out, put_literal(put_integer(reserve(printer->out), (int64_t)address), " ("));
    print_quoted(printer->out, low < labels->count && labels->addresses[order[low]] == address
                                   ? labels->names[order[low]]
                                   : nullptr);
    write_text(printer->out, ")\n");
}

static inline void print_value(const struct printer *printer, const cortex_field *field,
                               const void *value)
{
    struct output *out = printer->out;
    const struct type_text *text = &printer->types[field->type];
    int64_t number = cortex_field_integer(field, value, 0);
    uint64_t named = (uint64_t)number - (uint64_t)text->first;

    switch (field->type) {
    case CORTEX_TYPE_STRING:
        print_quoted(out, *(char *const *)value);
        write_text(out, "\n");
        break;
    case CORTEX_TYPE_ADDRESS:
        print_function(printer, (uint64_t)number);
        break;
    case CORTEX_TYPE_WIN_ASSERT:
        print_assertion(out, (int)number);
        break;
    case CORTEX_TYPE_REQUEST:
    case CORTEX_TYPE_IO_REQUEST:
        commit(out, put_literal(put_integer(put_char(out->at, '['), number), "]\n"));
        break;
    default:
        commit(out,
               put_snippet(put_integer(out->at, number), named < MOST_NAMES ? &text->named[named]
                                                         : number < 0       ? &text->negative
                                                                            : &text->other));
    }
}

static int print_call(const void *arguments, uint16_t thread, const dumpi_time *cpu,
                      const dumpi_time *wall, const dumpi_perfinfo *perf, void *user)
{
    struct printer *printer = user;
    struct output *out = printer->out;
    dumpi_function function = cortex_origin_of(printer->profile)->function;
    const cortex_call_info *info = &cortex_calls[function];
    struct call_text *text = &printer->calls[function];

    if (text->entering.length == 0)
        prepare_call(printer, text, info);
    print_moment(out, &text->entering, wall->start, cpu->start, thread);
    if (perf->count > 0)
        print_counters(out, perf, perf->invalue);
    for (int i = 0; i < info->field_count; i++) {
        const cortex_field *field = &info->fields[i];
        commit(out, put_snippet(reserve(out), &text->fields[i]));
        if (field->shape == CORTEX_SHAPE_VALUE)
            print_value(printer, field, (const char *)arguments + field->offset);
        else
            print_array(out, field, arguments);
    }
    print_moment(out, &text->returning, wall->stop, cpu->stop, thread);
    if (perf->count > 0)
        print_counters(out, perf, perf->outvalue);
    return 0;
}

/* A record does not tell its length, so each thread decodes them all, and prints those of its
 * turns. Skipping is about an eighth of the work. Threads pay only after the first few turns. */
enum { RECORDS_PER_TURN = 1024, FIRST_TURNS = 128, MOST_THREADS = 8 };

struct press {
    const struct listing *listing;
    libundumpi_cbpair printing[DUMPI_END_OF_STREAM];
    int *labels_by_address;
    struct printer *printers[MOST_THREADS];
};

static struct printer *printer_of(struct press *press, int thread)
{
    struct printer *printer = press->printers[thread];

    if (printer)
        return printer;
    printer = press->printers[thread] = allocate(1, sizeof *printer);
    printer->profile = thread == 0 ? press->listing->profile : open_rank_file(press->listing->path);
    printer->labels = press->listing->labels;
    printer->labels_by_address = press->labels_by_address;
    return printer;
}

static bool print_turn(int turn, int thread, struct output *out, void *user)
{
    struct press *press = user;
    struct printer *printer = printer_of(press, thread);
    bool goes_on = true;

    printer->out = out;
    for (; goes_on && printer->turns < turn; printer->turns++)
        goes_on = cortex_undumpi_skip(printer->profile, RECORDS_PER_TURN);
    for (int i = 0; goes_on && i < RECORDS_PER_TURN; i++)
        goes_on = cortex_undumpi_read_single_call(printer->profile, press->printing, nullptr,
                                                  printer, nullptr);
    printer->turns++;
    return goes_on;
}

static bool print_later_turn(int turn, int thread, struct output *out, void *user)
{
    return print_turn(turn + FIRST_TURNS, thread, out, user);
}

cortex_dumpi_profile *open_rank_file(const char *path)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open_alone(path);

    cortex_undumpi_keep_stored_times(profile);
    return profile;
}

bool print_calls(const struct listing *listing, struct output *out)
{
    const struct labels *labels = listing->labels;
    struct press press = {listing,
                          .labels_by_address = allocate((size_t)labels->count, sizeof(int))};
    bool whole = true;

    for (int i = 0; i < labels->count; i++)
        press.labels_by_address[i] = i;
    qsort_r(press.labels_by_address, (size_t)labels->count, sizeof(int), by_address,
            (void *)labels);
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++)
        press.printing[function].callout = print_call;
    int turn = 0;
    while (turn < FIRST_TURNS && !out->error && print_turn(turn, 0, out, &press))
        turn++;
    if (turn == FIRST_TURNS)
        take_turns(out, listing->threads < MOST_THREADS ? listing->threads : MOST_THREADS,
                   INT32_MAX - FIRST_TURNS, print_later_turn, &press);
    for (int thread = 0; thread < MOST_THREADS; thread++) {
        struct printer *printer = press.printers[thread];
        whole &= !printer || (printer->profile && !cortex_error(printer->profile));
        if (printer && thread > 0)
            cortex_undumpi_close(printer->profile);
        free(printer);
    }
    free(press.labels_by_address);
    return whole;
}
