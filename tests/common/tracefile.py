"""Writes DUMPI traces for tests. It shares the call table with the library, and no code."""

import struct
import sys

from harness import SOURCE

sys.path.insert(0, str(SOURCE / "libcortex" / "calls"))
import generate  # noqa: E402

CALLS = {call.name: call
         for call in generate.parse((SOURCE / "libcortex/calls/calls.txt").read_text())}
MAGIC = b"\xff\xaa\xddDUMPI"
FORMATS = {"u8": ">B", "i16": ">h", "i32": ">i", "i64": ">q"}

NULL, WORLD, SELF = 1, 2, 3  # NULL is also the null datatype and the null request
BYTE, SHORT, INT, DOUBLE, DOUBLE_INT = 5, 7, 9, 14, 23
MAX, SUM, BOR = 1, 3, 8
ANY = -1


def status(source, tag, size=0, cancelled=0):
    return struct.pack(">iibbi", size, source, cancelled, 0, tag)


def array(items, encode):
    items = items or []
    return struct.pack(">i", len(items)) + b"".join(map(encode, items))


def element(encoding, value):
    if encoding == "string":
        return array((value or "").encode(), lambda byte: bytes([byte]))
    if encoding == "range":
        return array(value, lambda part: element("i32", part))
    return value if encoding == "status" else struct.pack(FORMATS[encoding], value or 0)


def encode_field(field, value):
    def one(item):
        return element(field.encoding, item)

    if field.shape == "VALUE":
        return one(value)
    if field.shape == "LISTS":
        return array(value, lambda inner: array(inner, one))
    return array([value] if field.shape == "OPTIONAL" and value else value, one)


class Rank:
    """Collects one rank's records: rank.Send(count=1, ...). Arguments left out are 0 or empty,
    except that a communicator is the world and a datatype is MPI_BYTE. `at` is (start, stop) in
    seconds."""

    def __init__(self, rank, size):
        self.rank, self.size = rank, size
        self.records, self.counts, self.now = [], [0] * 291, 1.0
        self.host, self.sizes = f"node{rank}", []

    def __getattr__(self, name):
        call = CALLS.get(f"MPI_{name}") or CALLS[name]
        return lambda **arguments: self.record(call, **arguments)

    def record(self, call, at=None, thread=0, **arguments):
        start, self.now = at or (self.now + 0.001, self.now + 0.002)
        times = b"".join(struct.pack(">HI", int(t) & 0xffff, round(t % 1 * 1e9))
                         for t in (start, self.now))
        values = {}
        for field in call.fields:
            usual = {"comm": WORLD, "datatype": BYTE}.get(field.type) if not field.length else None
            values[field.name] = arguments.pop(field.name, usual)
        assert not arguments, f"{call.name} has no {arguments}"
        for field in call.fields:
            if field.length and values[field.length] is None and field.type != "status":
                values[field.length] = len(values[field.name] or []) or None
        at_root = (values.get("commrank") or values.get("oldcommrank") or 0) == (
            values.get("root") or 0)
        self.records.append(struct.pack(">HBH", call.number, 0x4f, thread) + times * 2 + b"".join(
            encode_field(field, values[field.name]) for field, condition in call.stored_fields()
            if field and (condition != "root" or at_root)))
        if call.is_mpi:
            self.counts[call.number] += 1
            self.counts[290] += 1
        return len(self.records) - 1

    def body(self):
        return MAGIC + bytes(8) + b"".join(self.records)

    def file(self):
        def text(value):
            return struct.pack(">H", len(value.encode())) + value.encode()

        content, offsets = self.body() + struct.pack(">H", 293), {}
        for name, section in (
                ("header", bytes([13, 0, 0]) + bytes(8) + text(self.host) + text("u") + bytes(8)),
                ("footer", struct.pack(">Q582I", 0xf007fee7, *self.counts, *[0] * 291)),
                ("sizes", array(self.sizes, lambda size: element("i32", size)))):
            offsets[name] = len(content)
            content += section
        return content + MAGIC + struct.pack(">7Q", offsets["sizes"], 0, 0, offsets["header"], 8,
                                             offsets["footer"], 0)


def save(folder, ranks, prefix="t"):
    folder.mkdir(exist_ok=True)
    (folder / f"{prefix}.meta").write_text(f"numprocs={len(ranks)}\nfileprefix={prefix}\n")
    for rank in ranks:
        (folder / f"{prefix}-{rank.rank:04}.bin").write_bytes(rank.file())
    return folder


def trace(folder, size, program, prefix="t"):
    """Runs `program` for each rank, between MPI_Init (record 0) and MPI_Finalize."""
    ranks = [Rank(rank, size) for rank in range(size)]
    for rank in ranks:
        rank.Init()
        program(rank)
        rank.Finalize()
    return save(folder, ranks, prefix)
