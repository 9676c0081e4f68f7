"""Small HPCToolkit databases of version 4."""

import struct


class File:
    """Structures are appended after those that they point to."""

    def __init__(self, tag):
        self.bytes = bytearray(b"HPCTOOLKIT" + tag + b"\4\0" + bytes(16 * 8))

    def put(self, content):
        self.bytes += content
        return len(self.bytes) - len(content)

    def pack(self, layout, *fields):
        return self.put(struct.pack("<" + layout, *fields))

    def text(self, string):
        return self.put(string.encode() + b"\0")

    def section(self, index, layout, *fields):
        struct.pack_into("<QQ", self.bytes, 16 + 16 * index, struct.calcsize("<" + layout),
                         self.pack(layout, *fields))

    def end(self, footer):
        return bytes(self.bytes + footer)


def context(meta, number, kind, flags, words, children=b""):
    return struct.pack(f"<QQIBBBB8x{len(words)}Q", len(children), meta.put(children), number, flags,
                       kind == 0, kind, len(words), *words)


def meta_db():
    meta = File(b"meta")
    meta.section(0, "QQ", meta.text("title"), meta.text("description"))
    meta.section(1, "QB", meta.pack("3Q", *map(meta.text, ("NODE", "RANK", "THREAD"))), 3)

    scope = meta.pack("QB", meta.text("execution"), 2)
    metric = meta.pack("QQQHH", meta.text("CPUTIME (sec)"), meta.pack("QH", scope, 3),
                       meta.pack("QQBxH", scope, meta.text("$$"), 0, 3), 1, 1)
    meta.section(2, "QIBBB", metric, 1, 28, 10, 20)

    module, file = (meta.pack("8xQ", meta.text(path)) for path in ("/bin/program", "/src/a.c"))
    meta.section(5, "QIH", module, 1, 16)
    function = meta.pack("QQQQI", meta.text("main"), module, 0x10, file, 1)
    leaves = context(meta, 4, 2, 2, [file, 3]) + context(meta, 5, 3, 4, [module, 0x18])
    top = context(meta, 2, 0, 1, [function], context(meta, 3, 1, 2, [file, 2], leaves))
    entry = meta.pack("QQI4xQ", len(top), meta.put(top), 1, meta.text("main thread"))
    meta.section(3, "QHB", entry, 1, 32)
    return meta.end(b"_meta.db")


def profile_db(threads):
    file, profiles = File(b"prof"), b""
    for index in range(1 + threads):
        values = file.pack("Hd" * 5, 3, 3.0, 3, 3.0, 3, 2.5, 3, 1.0, 3, 0.5)
        contexts = file.pack("IQ" * 5, 1, 0, 2, 1, 3, 2, 4, 3, 5, 4)
        ids = file.pack("H6x" + "BxHIQ" * 3, 3, 0, 1, 0, 0xa8c0, 1, 0, threads - index, 0, 2, 0, 0,
                        0)
        profiles += struct.pack("<QQI4xQQI4x", 5, values, 5, contexts, index and ids, index == 0)
    file.section(0, "QIB", file.put(profiles), 1 + threads, 48)
    return file.end(b"_prof.db")


def trace_db():
    file = File(b"trce")
    samples = file.pack("QI" * 3, 10, 4, 20, 0, 30, 5)
    file.section(0, "QIB", file.pack("I4xQQ", 1, samples, samples + 36), 1, 24)
    return file.end(b"trace.db")


def databases():
    yield {"meta.db": meta_db(), "profile.db": profile_db(2), "trace.db": trace_db()}
    yield {"meta.db": meta_db(), "profile.db": profile_db(0)}
