"""Writes .cali files for tests, and reads what is expected of the reference ones."""

import gzip
import json

from harness import data, run

TYPES = "usr int uint string addr double bool type".split()
IMMEDIATE, NESTED = 1, 256


def escape(text):
    for special in "\\,=":
        text = text.replace(special, "\\" + special)
    return text.replace("\n", "\\n")


class Writer:
    """Defines each node just before its first use, as Caliper does."""

    def __init__(self):
        self.lines, self.nodes, self.time = [], {}, 0

    def node(self, attribute, text, parent=None):
        key = attribute, text, parent
        if key not in self.nodes:
            self.nodes[key] = number = 12 + len(self.nodes)
            self.lines.append(f"__rec=node,id={number},attr={attribute},data={escape(text)}"
                              + ("" if parent is None else f",parent={parent}"))
        return self.nodes[key]

    def key(self, name, kind="string", flags=0):
        return self.node(8, name, self.node(10, str(flags), TYPES.index(kind)))

    def chain(self, path, name="region", parent=None):
        for text in path:
            parent = self.node(self.key(name, flags=NESTED), text, parent)
        return parent

    def record(self, chains, values):
        keys = [self.key(name, "double" if isinstance(value, float) else "int", IMMEDIATE)
                for name, value in values.items()]
        fields = {"ref": [chain for chain in chains if chain], "attr": keys,
                  "data": list(values.values())}
        self.lines.append("__rec=ctx" + "".join(
            f",{name}=" + "=".join(map(str, items)) for name, items in fields.items() if items))

    def event(self, change, path, text, name="region", **values):
        self.record([self.chain(path, name), self.node(self.key(f"event.{change}#{name}"), text)],
                    {name.replace("_", "."): value for name, value in values.items()})

    def save(self, path):
        path.write_text("\n".join(self.lines) + "\n")
        return path


class Rank(Writer):
    def __init__(self, rank, size):
        super().__init__()
        self.own = {"mpi.rank": rank, "mpi.world.size": size}

    def stamp(self):
        self.time += 10
        return {**self.own, "time.offset.ns": self.time}

    def call(self, name, *messages, members=None, order="little"):
        name = "MPI_" + name
        self.event("begin", [], name, "mpi.function", **self.stamp())
        for message in messages:
            comm = self.node(self.key("mpi.comm.size", "int"), str(len(members or [])))
            if members:
                listed = "".join(f"{byte:x}:" for rank in members
                                 for byte in rank.to_bytes(4, order))
                comm = self.node(self.key("mpi.comm.list", "usr"), listed, comm)
            else:
                comm = self.node(self.key("mpi.comm.is_world", "bool"), "true", comm)
            self.record([self.chain([name], "mpi.function"), comm], {**message, **self.stamp()})
        self.event("end", [name], name, "mpi.function", **self.stamp())


def reference_files():
    return sorted(data("caliper").glob("*/*.cali"))


def expected(path, what):
    with gzip.open(path.with_suffix(f".{what}.gz"), "rt") as file:
        return [json.loads(line) for line in file]


def profile(command, *arguments, **options):
    result = run("cortex-profile", command, "--format", "jsonl", *arguments, **options)
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr
