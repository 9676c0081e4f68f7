#include "readers/hpcrun/names.h"

#include <cortex/log.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

/* ---- Addresses in no module ---- */

enum { CODE_LENGTH = 8, PARTIAL_ROOT = 1 };

/* Placeholders are eight characters in the place of an address. */
static bool spell(uint64_t address, char code[CODE_LENGTH + 1])
{
    bool printable = true;

    for (int i = 0; i < CODE_LENGTH; i++) {
        code[i] = (char)(address >> (56 - 8 * i));
        printable &= code[i] >= ' ' && code[i] <= '~';
    }
    code[CODE_LENGTH] = '\0';
    return printable;
}

uint64_t cx_hpcrun_canonical(uint64_t address)
{
    char code[CODE_LENGTH + 1];

    spell(address, code);
    return strcmp(code, "^Primary") == 0   ? 0
           : strcmp(code, "^Partial") == 0 ? PARTIAL_ROOT
                                           : address;
}

static const char *placeholder_name(uint64_t address, char spare[CX_HPCRUN_NAME_ROOM])
{
    static const char *const meanings[][2] = {
        {"| Main  ", "<program root>"},      {"| Thread", "<thread root>"},
        {"NoActvty", "<no activity>"},       {"*Unnorm ", "<unknown module>"},
        {"OMP Idle", "<omp idle>"},          {"OMPOvrHd", "<omp overhead>"},
        {"OMPBarrW", "<omp barrier wait>"},  {"OMPTaskW", "<omp task wait>"},
        {"OMPMtexW", "<omp mutex wait>"},    {"OMPUresv", "<omp region unresolved>"},
        {"OMTAlloc", "<omp target alloc>"},  {"OMTDelte", "<omp target delete>"},
        {"OMTCpIn ", "<omp target copyin>"}, {"OMTCpOut", "<omp target copyout>"},
        {"OMTKernl", "<omp target kernel>"}, {"OMT None", "<omp target none>"},
        {"GPUCp?2?", "<gpu copy>"},          {"GPUCpH2D", "<gpu copyin>"},
        {"GPUCpD2H", "<gpu copyout>"},       {"GPUAlloc", "<gpu alloc>"},
        {"GPUDelte", "<gpu delete>"},        {"GPUKernl", "<gpu kernel>"},
        {"GPUMemst", "<gpu memset>"},        {"GPU Sync", "<gpu sync>"},
        {"GPUTrace", "<gpu trace>"}};
    char code[CODE_LENGTH + 1];

    if (address == PARTIAL_ROOT)
        return "<partial call paths>";
    if (!spell(address, code)) {
        snprintf(spare, CX_HPCRUN_NAME_ROOM, "0x%" PRIx64, address);
        return spare;
    }
    for (size_t i = 0; i < CX_COUNT(meanings); i++)
        if (strcmp(meanings[i][0], code) == 0)
            return meanings[i][1];
    snprintf(spare, CX_HPCRUN_NAME_ROOM, "<%s>", code);
    return spare;
}

/* ---- Modules ---- */

const char *cx_hpcrun_keep(struct cx_hpcrun_names *names, const char *text)
{
    const char *kept = cx_arena_copy(&names->texts, text, strlen(text) + 1);

    if (!kept)
        names->exhausted = true;
    return kept;
}

bool cx_hpcrun_add_span(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code,
                        enum cx_hpcrun_detail detail, struct cx_hpcrun_span span)
{
    bool added = span.function && CX_APPEND(code->spans[detail], span);

    if (!added)
        names->exhausted = true;
    return added;
}

struct cx_hpcrun_code *cx_hpcrun_code_of(struct cx_hpcrun_names *names, const char *module)
{
    struct cx_hpcrun_code *code = cx_table_find(&names->modules, module, strlen(module));

    if (code)
        return code;
    code = calloc(1, sizeof *code);
    if (code && (code->path = cx_hpcrun_keep(names, module)) &&
        cx_table_add(&names->modules, code, code->path, strlen(module)))
        return code;
    free(code);
    names->exhausted = true;
    return nullptr;
}

static int by_start(const void *a, const void *b)
{
    const struct cx_hpcrun_span *left = a, *right = b;

    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return strcmp(left->function, right->function);
}

/* The last span that starts at the address or before it, if it reaches that far. */
static const struct cx_hpcrun_span *span_at(struct cx_hpcrun_code *code,
                                            enum cx_hpcrun_detail detail, uint64_t address)
{
    for (int i = 0; !code->sorted && i < CX_DETAIL_COUNT; i++)
        if (code->spans[i].count)
            qsort(code->spans[i].items, code->spans[i].count, sizeof(struct cx_hpcrun_span),
                  by_start);
    code->sorted = true;

    const struct cx_hpcrun_span *spans = code->spans[detail].items;
    size_t low = 0, high = code->spans[detail].count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < spans[low - 1].end ? &spans[low - 1] : nullptr;
}

static bool has_structure(const struct cx_hpcrun_code *code)
{
    return code->spans[CX_STATEMENTS].count || code->spans[CX_PROCEDURES].count;
}

/* hpcstruct may have been given the binary under another path. */
static struct cx_hpcrun_code *structure_of(const struct cx_hpcrun_names *names,
                                           struct cx_hpcrun_code *code)
{
    for (struct cx_hpcrun_code *other = (struct cx_hpcrun_code *)names->modules.first;
         other && !has_structure(code); other = cx_table_next(other))
        if (has_structure(other) && strcmp(basename(other->path), basename(code->path)) == 0)
            return other;
    return code;
}

static const struct cx_hpcrun_span *symbol_at(struct cx_hpcrun_names *names, time_t measured,
                                              struct cx_hpcrun_code *code, uint64_t address)
{
    const char *refusal = code->build == CX_ABSENT        ? nullptr
                          : code->modified > measured     ? "is newer than the measurement"
                          : code->build == CX_OTHER_BUILD ? "does not seem to be the measured build"
                                                          : nullptr;

    if (refusal && !code->refusal_noted)
        cortex_log(CORTEX_LOG_NOTICE, "%s %s, so its names are not used", code->path, refusal);
    code->refusal_noted |= refusal != nullptr;
    if (refusal || code->build != CX_SAME_BUILD)
        return nullptr;
    if (!code->symbols_read) {
        code->symbols_read = true;
        code->sorted = false;
        cx_hpcrun_read_symbols(names, code);
    }
    const struct cx_hpcrun_span *span = span_at(code, CX_SYMBOLS, address);
    if (span && !names->binaries_noted) {
        names->binaries_noted = true;
        cortex_log(CORTEX_LOG_NOTICE, "some names come from binaries on this machine, such as %s",
                   code->path);
    }
    return span;
}

/* Its function is NULL if nothing covers the address. */
static struct cx_hpcrun_span look_up(struct cx_hpcrun_names *names, time_t measured,
                                     const char *module, uint64_t address)
{
    if (!*module)
        return (struct cx_hpcrun_span){};
    pthread_mutex_lock(&names->lock);
    for (size_t i = 0; !names->structures_read && i < names->structures.gl_pathc; i++)
        cx_hpcrun_read_structure(names, names->structures.gl_pathv[i]);
    names->structures_read = true;

    struct cx_hpcrun_code *code = cx_hpcrun_code_of(names, module);
    const struct cx_hpcrun_span *span = nullptr;
    if (code) {
        code->structure = code->structure ? code->structure : structure_of(names, code);
        span = span_at(code->structure, CX_STATEMENTS, address);
        span = span ? span : span_at(code->structure, CX_PROCEDURES, address);
        span = span ? span : symbol_at(names, measured, code, address);
    }
    struct cx_hpcrun_span found = span ? *span : (struct cx_hpcrun_span){};
    pthread_mutex_unlock(&names->lock);
    return found;
}

bool cx_hpcrun_call_differs(struct cx_hpcrun_names *names, time_t measured, const char *module,
                            uint64_t address)
{
    struct cx_hpcrun_span call = look_up(names, measured, module, address - (address > 0)),
                          next = look_up(names, measured, module, address);

    if (!call.function || !next.function)
        return call.function != next.function;
    return call.line != next.line || strcmp(call.function, next.function) != 0;
}

cortex_region cx_hpcrun_describe(struct cx_hpcrun_names *names, time_t measured, const char *module,
                                 uint64_t address, bool after_call, char spare[CX_HPCRUN_NAME_ROOM])
{
    cortex_region region = {
        .name = spare, .line = CORTEX_NONE, .module = module, .address = address};
    struct cx_hpcrun_span span =
        look_up(names, measured, module, address - (after_call && address));

    if (span.function) {
        region.name = span.function;
        region.file = span.file;
        region.line = span.line;
    } else if (!*module) {
        region.name = placeholder_name(address, spare);
    } else if (!address) {
        region.name = module;
    } else {
        snprintf(spare, CX_HPCRUN_NAME_ROOM, "%.255s+0x%" PRIx64, basename(module), address);
    }
    return region;
}

/* ---- Sharing, so that a structure file is read once for all threads ---- */

static pthread_mutex_t sharing = PTHREAD_MUTEX_INITIALIZER;
static struct cx_hpcrun_names *all_names;

static void find_structures(struct cx_hpcrun_names *names, const char *folder)
{
    static const char *const places[] = {"/structs/*.hpcstruct", "/*.hpcstruct", "/../*.hpcstruct"};
    char pattern[2 * PATH_MAX + 32], *end = pattern;

    for (size_t i = 0; folder[i] && i < PATH_MAX; i++) {
        if (strchr("\\*?[", folder[i]))
            *end++ = '\\';
        *end++ = folder[i];
    }
    for (size_t i = 0; i < CX_COUNT(places); i++) {
        memcpy(end, places[i], strlen(places[i]) + 1);
        errno = 0;
        if (glob(pattern, i ? GLOB_APPEND : 0, nullptr, &names->structures) != 0 && errno == ENOMEM)
            names->exhausted = true;
    }
}

static void free_code(void *element)
{
    struct cx_hpcrun_code *code = element;

    for (int i = 0; i < CX_DETAIL_COUNT; i++)
        free(code->spans[i].items);
    free(code);
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

struct cx_hpcrun_names *cx_hpcrun_names_open(const char *folder)
{
    struct stat status = {};
    bool exists = stat(folder, &status) == 0;

    pthread_mutex_lock(&sharing);
    struct cx_hpcrun_names *names = exists ? all_names : nullptr;
    while (names && !is_unchanged(&names->folder, &status))
        names = names->next;
    if (!names && (names = calloc(1, sizeof *names))) {
        *names = (struct cx_hpcrun_names){
            .next = all_names, .folder = status, .lock = PTHREAD_MUTEX_INITIALIZER};
        all_names = names;
        find_structures(names, folder);
    }
    if (names)
        names->users++;
    pthread_mutex_unlock(&sharing);
    return names;
}

void cx_hpcrun_names_close(struct cx_hpcrun_names *names)
{
    pthread_mutex_lock(&sharing);
    if (names && --names->users == 0) {
        struct cx_hpcrun_names **place = &all_names;
        while (*place != names)
            place = &(*place)->next;
        *place = names->next;
        globfree(&names->structures);
        cx_table_clear(&names->modules, free_code);
        cx_arena_free(&names->texts);
        free(names);
    }
    pthread_mutex_unlock(&sharing);
}
