/* The functions and call instructions of a binary. hpcrun's addresses are those that the linker
 * gave. */
#include "readers/hpcrun/names.h"

#ifdef CX_HAVE_LIBDW

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* ---- Functions ---- */

/* Of the C++ ABI, whose header is not for C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* The prefix matters, or a function "i" would become "int". */
static const char *keep_readable(struct cx_hpcrun_names *names, const char *name)
{
    char *readable =
        strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
    const char *kept = cx_hpcrun_keep(names, readable ? readable : name);

    free(readable);
    return kept;
}

static void add_functions(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code,
                          Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);

    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, nullptr, nullptr, nullptr);

        if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size)
            continue;
        struct cx_hpcrun_span span = {start, start + symbol.st_size, keep_readable(names, name), "",
                                      CORTEX_NONE};
        if (!cx_hpcrun_add_span(names, code, CX_SYMBOLS, span))
            return;
    }
}

void cx_hpcrun_read_symbols(struct cx_hpcrun_names *names, struct cx_hpcrun_code *code)
{
    /* This finder looks on the disk only, where the standard one may ask a server. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};

    errno = 0;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = session ? dwfl_report_elf(session, "", code->path, -1, 0, true) : nullptr;
    if (module && dwfl_report_end(session, nullptr, nullptr) == 0)
        add_functions(names, code, module);
    if (!code->spans[CX_SYMBOLS].count && errno == ENOMEM)
        names->exhausted = true;
    dwfl_end(session);
}

/* ---- Calls ---- */

enum { LONGEST_CALL = 7 };

/* Each takes the bytes before a return address. */
typedef bool call_test(const uint8_t *end);

/* E8 with an offset, or FF /2 with an operand whose first two bytes tell its length. */
static bool ends_in_x86_call(const uint8_t *end)
{
    for (int length = 2; length <= LONGEST_CALL; length++) {
        const uint8_t *at = end - length;
        int mode = at[1] >> 6, base = at[1] & 7;
        bool scaled = mode != 3 && base == 4 && length > 2;
        base = scaled ? at[2] & 7 : base;
        int offset = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
        if (at[0] == 0xff && (at[1] >> 3 & 7) == 2 && length == 2 + scaled + offset)
            return true;
    }
    return end[-5] == 0xe8;
}

/* BL, or BLR with or without pointer authentication. */
static bool ends_in_arm_call(const uint8_t *end)
{
    return end[-1] >> 2 == 0x25 || ((end[-1] & 0xfe) == 0xd6 && end[-2] == 0x3f);
}

/* A branch that sets the link register. */
static bool ends_in_power_call(const uint8_t *end)
{
    int opcode = end[-1] >> 2;

    return (opcode == 16 || opcode == 18 || opcode == 19) && end[-4] & 1;
}

static call_test *call_test_for(Elf *elf)
{
    GElf_Ehdr header;

    if (!gelf_getehdr(elf, &header) || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return nullptr;
    return header.e_machine == EM_X86_64    ? ends_in_x86_call
           : header.e_machine == EM_AARCH64 ? ends_in_arm_call
           : header.e_machine == EM_PPC64   ? ends_in_power_call
                                            : nullptr;
}

static bool read_before(Elf *elf, int descriptor, uint64_t address, uint8_t bytes[LONGEST_CALL])
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            address - segment.p_vaddr <= segment.p_filesz)
            return pread(descriptor, bytes, LONGEST_CALL,
                         (off_t)(segment.p_offset + address - segment.p_vaddr - LONGEST_CALL)) ==
                   LONGEST_CALL;
    return false;
}

size_t cx_hpcrun_count_returns(const char *path, const uint64_t *addresses, size_t count)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return SIZE_MAX;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, nullptr);
    call_test *ends_in_call = call_test_for(elf);
    size_t returns = 0;
    for (size_t i = 0; ends_in_call && i < count; i++) {
        uint8_t bytes[LONGEST_CALL];
        returns +=
            read_before(elf, descriptor, addresses[i], bytes) && ends_in_call(bytes + LONGEST_CALL);
    }
    elf_end(elf);
    close(descriptor);
    return ends_in_call ? returns : SIZE_MAX;
}

#else

size_t cx_hpcrun_count_returns(const char *, const uint64_t *, size_t)
{
    return SIZE_MAX;
}

void cx_hpcrun_read_symbols(struct cx_hpcrun_names *, struct cx_hpcrun_code *)
{
}

#endif
