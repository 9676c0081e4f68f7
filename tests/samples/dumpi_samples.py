"""Small DUMPI traces that hold, between them, every kind of record."""

import struct

from tracefile import ANY, CALLS, DOUBLE, INT, MAGIC, NULL, SUM, WORLD, Rank, status

META = b"numprocs=%d\nfileprefix=t\nversion=%d\nsubversion=%d\nsubsubversion=%d\n"


def plausible(call, size, /, **given):
    """Arguments with one array element for each rank."""
    usual = {"status": status(0, 0), "string": "text", "comm": WORLD,
             "datatype": INT, "group": 2, "request": 2, "op": SUM}
    lengths = {field.length for field in call.fields}
    arguments = {}
    for field in call.fields:
        value = usual.get(field.type, 1)
        arguments[field.name] = (
            size if field.name in lengths else 30 if field.name == "newtype" else
            9 if field.name.startswith("new") else [[value]] * size if field.shape == "LISTS" else
            [value] * size if field.shape in ("ARRAY", "LIST") else value)
    return {name: given.get(name, value) for name, value in arguments.items()}


def calling(calls, **given):
    def program(r):
        r.Comm_group(group=2)
        for call in calls:
            usual = {"commrank": r.rank, "ranks": list(range(r.size)),
                     "ranges": [[rank, rank, 1] for rank in range(r.size)]}
            r.record(call, **plausible(call, r.size, **{**usual, **given}))
            if call.role == "datatype":
                r.Bcast(count=2, datatype=30)
            if call.role == "group":
                r.Comm_create(group=9, newcomm=9)
            if call.role in ("group", "constructor"):
                r.Allreduce(count=5000, datatype=DOUBLE, op=SUM, comm=9)

    return program


def messages(r):
    after, before = (r.rank + 1) % r.size, (r.rank - 1) % r.size
    r.Comm_split(key=-r.rank, newcomm=4)
    r.Irecv(count=8, source=ANY, tag=ANY, comm=4, request=2)
    r.Send(count=8, dest=r.size - 1 - after, tag=1, comm=4)
    r.Waitany(requests=[NULL, 2], index=1)
    r.Recv_init(count=9, source=before, request=3)
    r.Bsend_init(count=4, dest=after, request=4)
    r.Startall(requests=[3, 4])
    r.Testsome(requests=[3, 4], indices=[1, 0], statuses=[status(0, 0), status(before, 0, 4)])
    r.Request_free(request=3)
    r.Sendrecv(dest=after, source=ANY, sendtag=2, recvtag=2)
    r.Irecv(source=before, tag=7, request=5)
    r.Cancel(request=5)
    r.Wait(request=5)


def threads(r):
    r.Init_thread(provided=4)
    r.Function_enter(fn=7)
    r.Barrier(at=(3, 4))
    r.Send(dest=(r.rank + 1) % r.size, at=(5, 6))
    r.Recv(source=ANY, thread=1, at=(2, 7))
    r.Function_exit(fn=7)


def across(call):
    def program(r):
        r.Comm_split(color=r.rank % 2, newcomm=4)
        r.Intercomm_create(localcomm=4, remoteleader=1 - r.rank % 2, newcomm=5)
        root = 0 if r.rank % 2 else -3 if r.rank == 0 else -1
        r.record(call, **plausible(call, 2, comm=5, commrank=r.rank // 2, root=root))
        r.Intercomm_merge(comm=5, high=r.rank % 2, newcomm=6)

    return program


def play(size, program):
    ranks = [Rank(rank, size) for rank in range(size)]
    for rank in ranks:
        rank.Init()
        program(rank)
        rank.Finalize()
    return ranks


def bare(rank):
    """Wall times alone and no other section, so that most changes hit an argument."""
    records = b"".join(record[:2] + b"\x4b" + record[3:5] + record[17:] for record in rank.records)
    return (MAGIC + bytes(8) + records + struct.pack(">H", 293) +
            MAGIC + struct.pack(">7Q", 0, 0, 0, 0, 8, 0, 0))


def with_all_sections(rank):
    """Each record has a counter."""
    name = struct.pack(">H4s", 4, b"name")
    one = struct.pack(">I", 1)
    records = b"".join(record[:2] + b"\xcf" + record[3:29] + b"\1" + bytes(16) + record[29:]
                       for record in rank.records)
    sections = [one * 2, one + struct.pack(">Q", 7) + name, one + name,
                bytes([13, 0, 0]) + bytes(8) + name * 2 + one * 4,
                bytes(8) + records + struct.pack(">H", 293),
                struct.pack(">Q582I", 0xf007fee7, *rank.counts, *[0] * 291), one + name * 2]
    starts = [len(MAGIC) + sum(map(len, sections[:i])) for i in range(len(sections))]
    return MAGIC + b"".join(sections) + MAGIC + struct.pack(">7Q", *starts)


def folder(ranks, encode=bare, version=(13, 0, 0)):
    return {**{f"t-{rank.rank:04}.bin": encode(rank) for rank in ranks},
            "t.meta": META % (len(ranks), *version)}


def early_rank():
    """Before version 0.6.8, MPI_Cart_get has only the first coordinate."""
    rank = Rank(0, 1)
    rank.Cart_get(dims=[2, 3])
    return rank


def with_roles(*roles):
    return [call for call in CALLS.values() if call.role in roles]


def traces():
    yield folder(play(3, messages), Rank.file)
    yield folder(play(2, threads), with_all_sections)
    calls = list(CALLS.values())
    for start in range(0, len(calls), 8):
        yield folder(play(1, calling(calls[start:start + 8])))
    yield folder([early_rank()], version=(0, 6, 7))


def jobs():
    for encode in Rank.file, bare:
        yield folder(play(3, messages), encode)
        yield folder(play(2, threads), encode)
    for number, call in enumerate(with_roles("collective")):
        yield folder(play((3, 5, 8)[number % 3], calling([call])))
        yield folder(play(4, across(call)))
    for call in with_roles("constructor", "group", "datatype", "message", "comm"):
        yield folder(play(2, calling([call])))


def extreme_jobs():
    """Each integer of each call that Cortex interprets, at both ends of its range."""
    for call in with_roles("collective", "constructor", "group", "datatype", "message", "comm"):
        for field in call.fields:
            for end in (-2**31, 2**31 - 1) if field.encoding in ("i32", "range") else ():
                value = [0, 1, end] if field.encoding == "range" else end
                given = {field.name: value if field.shape == "VALUE" else [value] * 2}
                yield folder(play(2, calling([call], **given)))
