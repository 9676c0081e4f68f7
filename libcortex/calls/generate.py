#!/usr/bin/env python3
"""Derives one C file from the table of MPI calls.

Usage: generate.py TABLE OUTPUT. The name of OUTPUT says which file is wanted.
"""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

Lines = Iterator[str]

C_TYPES = {"int": "int", "int64": "int64_t", "uint64": "uint64_t", "address": "uint64_t",
           "string": "char *", "range": "int *", "io_request": "dumpio_request"}

# How a DUMPI file stores each type. The types not named here take one byte.
ENCODINGS = {
    **dict.fromkeys("int dest source tag request io_request errcode".split(), "i32"),
    **dict.fromkeys("comm datatype group errhandler info win file".split(), "i16"),
    **dict.fromkeys("keyval comm_keyval type_keyval win_keyval".split(), "i16"),
    "int64": "i64", "address": "i64", "string": "string", "range": "range", "status": "status"}
WIDTHS = {"u8": 1, "i16": 2, "i32": 4, "i64": 8}

PARAMETERS = ("uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,\n"
              "    const dumpi_perfinfo *perf, void *uarg")


@dataclass
class Field:
    type: str
    name: str
    shape: str  # a cortex_shape
    length: str

    @property
    def encoding(self) -> str:
        return ENCODINGS.get(self.type, "u8")

    def declaration(self) -> str:
        base = C_TYPES.get(self.type, f"dumpi_{self.type}")
        stars = {"VALUE": "", "LISTS": "**"}.get(self.shape, "*")
        return f"{base}{'' if base.endswith('*') else ' '}{stars}{self.name.split('.')[-1]};"


@dataclass
class Call:
    number: int
    role: str
    name: str
    fields: list[Field]
    stored: list[str] = field(default_factory=list)

    @property
    def is_mpi(self) -> bool:
        return self.name.startswith("MPI")

    @property
    def constant(self) -> str:
        return ("DU" if self.is_mpi else "DUMPI_") + self.name

    @property
    def member(self) -> str:
        return self.name.lower().removeprefix("mpi_").replace("mpio_", "io")

    @property
    def struct(self) -> str:
        return self.constant.lower() if self.is_mpi else "dumpi_func_call"

    @property
    def argument(self) -> str:
        """Its member of cortex_arguments."""
        return f"as_{self.member}"

    def stored_fields(self) -> Iterator[tuple[Field | None, str]]:
        """Each field in file order with what follows its @; None stands for padding."""
        by_name = {f.name: f for f in self.fields}
        for item in self.stored:
            name, _, condition = item.partition("@")
            yield None if name == "padding" else by_name[name], condition


def parse_field(text: str) -> Field:
    match = re.fullmatch(r"(\w+)(?: ([\w.]+))?(?:\[(\w*)\])?(\[\])?", text)
    if not match:
        raise ValueError(f"cannot read the field '{text}'")
    kind, name, length, nested = match.groups()
    if length is None:
        shape = "OPTIONAL" if kind == "status" else "VALUE"
    else:
        shape = "LISTS" if nested else "ARRAY" if length else "LIST"
    return Field(kind, name or kind, shape, length or "")


def parse(table: str) -> list[Call]:
    calls: list[Call] = []
    for line in table.splitlines():
        head, _, rest = line.strip().partition(":")
        if head == "stored":
            calls[-1].stored = rest.split()
        elif head and not head.startswith("#"):
            number, role, name = head.split()
            fields = [parse_field(text.strip()) for text in rest.split(",")]
            calls.append(Call(int(number), role, name, fields, [f.name for f in fields]))
    return calls


def header(guard: str, purpose: str, includes: list[str], body: Lines) -> Lines:
    yield f"/* {purpose} */\n#ifndef {guard}\n#define {guard}\n"
    yield from (f"#include <{name}>" for name in includes)
    yield '\n#ifdef __cplusplus\nextern "C" {\n#endif\n'
    yield from body
    yield "\n#ifdef __cplusplus\n}\n#endif\n\n#endif"


def labels(calls: list[Call]) -> Lines:
    numbered = {call.number: call.constant for call in calls}
    numbered |= {128: "DUMPI_Pcontrol", 290: "DUMPI_ALL_FUNCTIONS", 293: "DUMPI_END_OF_STREAM"}
    yield "typedef enum dumpi_function {"
    yield from (f"    {name} = {number}," for number, name in sorted(numbered.items()))
    yield "} dumpi_function;\n"
    yield '/* A name such as "MPI_Send", for any number. The string is never freed. */'
    yield "const char *dumpi_function_label(dumpi_function function);"


def structs(calls: list[Call]) -> Lines:
    for name, call in {call.struct: call for call in calls}.items():
        yield f"typedef struct {name} {{"
        for f in call.fields:
            note = f" /* [{f.length}] */" if f.length else ""
            outer, _, inner = f.name.partition(".")
            if inner == "in":
                yield "    struct {"
            yield f"{'        ' if inner else '    '}{f.declaration()}{note}"
            if inner == "out":
                yield f"    }} {outer};"
        yield f"}} {name};\n"


def callbacks(calls: list[Call]) -> Lines:
    for call in calls:
        yield f"typedef int (*{call.constant.lower()}_call)(const {call.struct} *prm,"
        yield f"    {PARAMETERS});"
    yield "\n/* Zero it, then set the members that you need. What they return is ignored. */"
    yield "typedef struct libundumpi_callbacks {"
    yield from (f"    {call.constant.lower()}_call on_{call.member};" for call in calls)
    yield "} libundumpi_callbacks;\n"
    yield "void libundumpi_clear_callbacks(libundumpi_callbacks *callbacks);"


def prototypes(calls: list[Call], prefix: str) -> Lines:
    for call in calls:
        yield f"int {prefix}{call.name}(const {call.struct} *prm,\n    {PARAMETERS});"


def lists(calls: list[Call]) -> Lines:
    def macro(name: str, chosen: list[Call]) -> str:
        rows = [f"    X({c.name}, {c.constant}, {c.struct}, on_{c.member})" for c in chosen]
        return " \\\n".join([f"#define {name}(X)", *rows]) + "\n"

    yield macro("CORTEX_EACH_COLLECTIVE", [c for c in calls if c.role == "collective"])
    yield macro("CORTEX_EACH_CONSTRUCTOR", [c for c in calls if c.role == "constructor"])
    yield macro("CORTEX_EACH_OTHER_CALL",
                [c for c in calls if c.role not in ("collective", "constructor")])
    yield "#define CORTEX_EACH_CALL(X) \\"
    yield "    CORTEX_EACH_COLLECTIVE(X) CORTEX_EACH_CONSTRUCTOR(X) CORTEX_EACH_OTHER_CALL(X)\n"
    yield "/* Room for the arguments of any call. */\ntypedef union cortex_arguments {"
    yield from (f"    {call.struct} {call.argument};" for call in calls)
    yield "} cortex_arguments;"


def descriptions(calls: list[Call]) -> Lines:
    for call in calls:
        shown = [f for f in call.fields if call.stored]
        pointers = any(f.shape != "VALUE" or f.type == "string" for f in shown)
        yield (f'    [{call.constant}] = {{"{call.name}", CORTEX_ROLE_{call.role.upper()}, '
               f"sizeof({call.struct}), offsetof(libundumpi_callbacks, on_{call.member}), "
               f"{str(pointers).lower()}, "
               f"{len(shown)}, {'(const cortex_field[]){' if shown else 'NULL'}")
        for f in shown:
            length = f"offsetof({call.struct}, {f.length})" if f.length else "0"
            element = C_TYPES.get(f.type, f"dumpi_{f.type}")
            yield (f'        {{"{f.name}", CORTEX_TYPE_{f.type.upper()}, CORTEX_SHAPE_{f.shape}, '
                   f"sizeof({element}), offsetof({call.struct}, {f.name}), {length}}},")
        yield "    }}," if shown else "    },"


def version(text: str) -> str:
    return f"CX_DUMPI_VERSION({text.replace('.', ', ')})"


def has_fixed_size(f: Field) -> bool:
    return f.shape == "VALUE" and f.encoding in WIDTHS and f.type != "status"


def decode_field(f: Field, owner: str, length_known: bool) -> str:
    target, length = f"{owner}.{f.name}", f"{owner}.{f.length}"
    if f.type == "status":
        return f"at = cx_take_statuses(in, at, &{target}, {length if f.length else 1});"
    if has_fixed_size(f):
        return f"{target} = cx_{f.encoding}(at), at += {WIDTHS[f.encoding]};"
    if not f.length:
        return f"at = cx_take_string{'_list' if f.shape == 'LIST' else ''}(in, at, &{target});"
    kind = "string_list" if f.shape == "LISTS" else f.encoding
    return f"at = cx_take_{kind}s(in, at, &{target}, &{length}, {str(length_known).lower()});"


def encode_field(f: Field, owner: str) -> str:
    value, length = f"{owner}.{f.name}", f"{owner}.{f.length}"
    if f.type == "status":
        return f"put_statuses(out, {value}, {length if f.length else 1});"
    kind = "string_list" if f.shape in ("LIST", "LISTS") else f.encoding
    return f"put_{kind}s(out, {value}, {length});" if f.length else f"put_{kind}(out, {value});"


def is_root(call: Call, owner: str) -> str:
    rank = next(f.name for f in call.fields if f.name.endswith("commrank"))
    return f"{owner}.{rank} == {owner}.root"


def decoder(calls: list[Call]) -> Lines:
    for call in calls:
        owner, lengths = f"out->{call.argument}", set()
        yield f"case {call.constant}:"
        if not call.stored or any(item.endswith("@root") for item in call.stored):
            yield f"    memset(&{owner}, 0, sizeof {owner});"
        if any(f and not has_fixed_size(f) for f, _ in call.stored_fields()):
            yield "    cx_arena_reset(&in->arrays);"
        for f, condition in call.stored_fields():
            if f is None:
                yield f"    at += in->version < {version(condition)} ? 4 : 0;"
                continue
            statement = decode_field(f, owner, f.length in lengths)
            lengths.add(f.length)
            if condition == "root":
                statement = f"if ({is_root(call, owner)})\n        {statement}"
            elif condition:
                statement = (f"if (in->version < {version(condition)})\n"
                             f"        at = cx_take_first_i32(in, at, &{owner}.{f.name}, "
                             f"{owner}.{f.length});\n    else\n        {statement}")
            yield f"    {statement}"
        yield "    break;"


def encoder(calls: list[Call]) -> Lines:
    for call in calls:
        owner = f"(*(const {call.struct} *)arguments)"
        yield f"case {call.constant}:"
        for f, condition in call.stored_fields():
            if f and condition == "root":
                yield f"    if ({is_root(call, owner)})\n        {encode_field(f, owner)}"
            elif f:
                yield f"    {encode_field(f, owner)}"
        yield "    break;"


def translators(calls: list[Call]) -> Lines:
    yield from prototypes(calls, "cortex_default_translate_")
    yield "\n/* The same, for a table that wants the plain stream: see <cortex/cortex.h>. */"
    yield from prototypes(calls, "cortex_plain_translate_")


ARGUMENTS = ["dumpi/common/argtypes.h", "dumpi/common/constants.h"]

OUTPUTS: dict[str, Callable[[list[Call]], Lines]] = {
    "funclabels.h": lambda calls: header(
        "DUMPI_COMMON_FUNCLABELS_H", "The number of each kind of record.", [], labels(calls)),
    "argtypes.h": lambda calls: header(
        "DUMPI_COMMON_ARGTYPES_H",
        "The arguments of each call. An array that was not recorded is NULL.",
        ["dumpi/common/types.h"], structs(calls)),
    "callbacks.h": lambda calls: header(
        "DUMPI_LIBUNDUMPI_CALLBACKS_H",
        "A callback for each call. Its arguments live until it returns.",
        ARGUMENTS, callbacks(calls)),
    "post.h": lambda calls: header(
        "CORTEX_POST_H",
        "What a translator calls to put a call into the stream: cortex_post of\n"
        " * <cortex/operation.h>, with types. `uarg` is the handle that the translator was given.",
        ["cortex/operation.h", *ARGUMENTS], prototypes(calls, "cortex_post_")),
    "default-callbacks.h": lambda calls: header(
        "CORTEX_DEFAULT_CALLBACKS_H", "Translators that post their call unchanged.",
        ARGUMENTS, translators(calls)),
    "call-list.h": lambda calls: header(
        "CORTEX_CALL_LIST_H",
        "The calls as lists. Each applies X(name, number, argument struct, callback member).",
        ARGUMENTS, lists(calls)),
    "descriptions.inc": descriptions,
    "decode.inc": decoder,
    "encode.inc": encoder,
}


def main() -> None:
    table, output = map(Path, sys.argv[1:])
    lines = OUTPUTS[output.name](parse(table.read_text(encoding="utf-8")))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("\n".join(["/* Generated from calls.txt. */", *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
