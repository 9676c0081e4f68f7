/* The functions in a binary's symbol table. hpcrun's addresses are those that the linker gave. */
#include "readers/hpcrun/names.h"

#ifdef CX_HAVE_LIBDW

#include <cortex/log.h>

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>

static void add_functions(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code,
                          Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);

        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
            continue;
        struct cx_hpcrun_span span = {start, start + symbol.st_size, cx_hpcrun_keep(names, name),
                                      "", CORTEX_NONE};
        if (!span.function || !CX_APPEND(code->spans[CX_SYMBOLS], span))
            return;
    }
}

void cx_hpcrun_read_symbols(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code)
{
    /* This finder looks on the disk only, where the standard one may ask a server. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;

    if (stat(code->path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (status.st_mtime > names->measured) {
        cortex_log(CORTEX_LOG_NOTICE, "%s is newer than the measurement, so its names are not used",
                   code->path);
        return;
    }
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, "", code->path, -1, 0, true) : NULL;
    if (module && dwfl_report_end(session, NULL, NULL) == 0)
        add_functions(names, code, module);
    dwfl_end(session);
}

#else

void cx_hpcrun_read_symbols(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code)
{
    (void)names, (void)code;
}

#endif
