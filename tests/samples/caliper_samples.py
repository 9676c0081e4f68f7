"""Small Caliper sources: MPI records, timed events, samples and aggregated columns."""

from califile import Rank, Writer


def text(writer):
    return "".join(line + "\n" for line in writer.lines).encode()


def message(way, peer):
    return {f"mpi.msg.{way}": peer, "mpi.msg.tag": 1, "mpi.msg.size": 8}


def job(program):
    ranks = [Rank(rank, 2) for rank in range(2)]
    for rank, mpi in enumerate(ranks):
        program(mpi, rank)
    return {f"{rank}.cali": text(mpi) for rank, mpi in enumerate(ranks)}


def messages(mpi, rank):
    mpi.call("Irecv")
    mpi.call("Isend", message("dst", 1 - rank))
    mpi.call("Waitall", message("src", 1 - rank))
    mpi.call("Sendrecv", message("dst", 1 - rank), message("src", 1 - rank), members=[0, 1])
    mpi.call("Finalize")


def collective(name, kind):
    record = {"mpi.coll.type": kind, "mpi.msg.size": 8, "mpi.coll.root": 0}
    return lambda mpi, _: mpi.call(name, record, members=[1, 0])


def events():
    made = Writer()
    made.event("begin", [], "a", time_offset=1)
    made.record([made.node(made.key("event.set#pthread.id", "uint"), "7")], {"time.offset": 2})
    made.event("begin", [], "b,\n", **{"pthread.id": 7, "time.offset": 2, "time.duration": 1})
    made.event("set", ["a"], "c", time_offset=3)
    stack = made.node(made.key("source.function#callpath.address"), "main")
    made.record([made.chain(["c"]), made.node(made.key("callpath.address", "addr"), "4f"), stack],
                {"cali.sampler.pc": 4, "time.offset": 5.5})
    made.event("end", ["c"], "c", time_offset=7)
    return {"events.cali": text(made)}


def columns():
    made = Writer()
    unit = made.node(made.key("attribute.unit"), "sec", 5)
    made.node(8, "any#load", made.node(10, "2049", unit))
    for rank, path in enumerate((["main"], ["main", "solve"], [])):
        made.record([made.chain(path), made.node(made.key("spot.channel"), "regionprofile")],
                    {"mpi.rank": rank, "count": 2, "sum#time.duration": 0.25,
                     "max#inclusive#sum#time.duration": 1.5, "avg#time.duration.ns": 3.0})
    made.lines.append(f"__rec=globals,ref={made.node(made.key('cluster', flags=512), 'one')}")
    return {"columns.cali": text(made)}


def sources():
    yield job(messages)
    yield events()
    yield columns()
    for name, kind in (("Barrier", 1), ("Allgatherv", 2), ("Reduce_scatter", 2), ("Alltoall", 2),
                       ("Scatterv", 3), ("Bcast", 3), ("Gatherv", 4)):
        yield job(collective(name, kind))
