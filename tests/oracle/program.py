"""A random MPI program, written down twice: as a plan for play.c, and as the DUMPI trace that the
tracer would record of it, with the same losses."""

import collections
import itertools
import math

from harness import COLLECTIVES
from tracefile import BOR, BYTE, DOUBLE, INT, NULL, SELF, SHORT, SUM, WORLD, Rank

UNDEFINED, ROOT, NOBODY = -32766, -3, -1  # MPICH's values
COMMUTING, ORDERED = 15, 16
THRESHOLDS = [8, 256, 2048, 12288, 32768, 81920, 524288]

Type = collections.namedtuple("Type", "number size op")
NO_TYPE = Type(NULL, 0, None)

# `groups` holds one list of world ranks, or two for an intercommunicator.
Comm = collections.namedtuple("Comm", "number groups grid", defaults=[None])


def members(comm):
    """Each member's world rank, own rank, own group and the group that its peers are in."""
    for side, group in enumerate(comm.groups):
        for rank, world in enumerate(group):
            yield world, rank, group, comm.groups[-1 - side]


class Program:
    def __init__(self, size, rng):
        self.rng = rng
        self.ranks = [Rank(rank, size) for rank in range(size)]
        self.plans = [[] for _ in range(size)]  # of (line, index of its record)
        self.comms = [Comm(WORLD, [list(range(size))]), Comm(SELF, [[size - 1]])]
        self.types = [Type(BYTE, 1, BOR), Type(SHORT, 2, SUM), Type(INT, 4, SUM),
                      Type(DOUBLE, 8, SUM)]
        for op in (COMMUTING, ORDERED):
            self.everywhere("Op_create", [op, op == COMMUTING], op=op, commute=op == COMMUTING)

    def call(self, world, name, numbers, **arguments):
        index = getattr(self.ranks[world], name)(**arguments)
        self.plans[world].append((" ".join([name, *(str(int(n)) for n in numbers)]), index))

    def everywhere(self, name, numbers, **arguments):
        for world in range(len(self.ranks)):
            self.call(world, name, numbers, **arguments)

    def add_random_call(self):
        self.rng.choices([self.collective, self.construct, self.derive, self.free],
                         [30, 6, 1, 1])[0](self.rng.choice(self.comms[:1] + self.comms))

    # Datatypes

    def derive(self, _):
        old, rng = self.rng.choice(self.types[:6]), self.rng
        number = min(set(range(28, 256)) - {t.number for t in self.types})
        a, b = rng.randint(1, 3), rng.randint(1, 3)
        name, size, numbers, arguments = rng.choice([
            ("Type_contiguous", a - 1, [a - 1], {"count": a - 1}),
            ("Type_vector", a * b, [a, b, b + 2], {"count": a, "blocklength": b, "stride": b + 2}),
            ("Type_indexed", a + b, [2, a, b, 0, 5], {"lengths": [a, b], "indices": [0, 5]}),
            ("Type_create_resized", 1, [400], {"extent": 400})])
        if size * old.size < 100 and (old.number < 28 or name != "Type_create_resized"):
            self.everywhere(name, [number, old.number, *numbers], oldtype=old.number,
                            newtype=number, **arguments)
            self.types.append(Type(number, size * old.size, COMMUTING))

    def free(self, comm):
        if comm.number > SELF:
            for world, *_ in members(comm):
                self.call(world, "Comm_free", [comm.number], comm=comm.number)
            self.comms.remove(comm)
        elif self.types[-1].number >= 28:
            number = self.types.pop().number
            self.everywhere("Type_free", [number], datatype=number)

    # Communicators

    def make(self, parents, name, results, arguments_of, grid=None):
        """`results` are lists of groups. `arguments_of(world, rank)` gives numbers and keywords."""
        number = min(set(range(4, 256)) - {comm.number for comm in self.comms})
        results = [groups for groups in results if all(groups)]
        served = {world for groups in results for group in groups for world in group}
        for parent in parents:
            for world, rank, *_ in members(parent):
                numbers, arguments = arguments_of(world, rank)
                parent_name = {"Intercomm_create": "localcomm",
                               "Intercomm_merge": "comm"}.get(name, "oldcomm")
                self.call(world, name, [number, parent.number, *numbers], **arguments,
                          **{parent_name: parent.number}, newcomm=number if world in served else 1)
        made = [Comm(number, groups, grid) for groups in results]
        self.comms += made
        # MPICH 4.0.2 can hang or crash on a part of an intercommunicator, so those are only made.
        if len(parents[0].groups) == 2 and name in ("Comm_split", "Comm_create"):
            for comm in made:
                self.free(comm)
        return made

    def construct(self, comm):
        inter = len(comm.groups) == 2
        self.rng.choice([self.dup, self.split, self.create] + (
            [self.merge] if inter else [self.cart, self.graph, self.connect, self.connect])
            + [self.slice] * 4 * bool(comm.grid))(comm)

    def dup(self, comm):
        self.make([comm], "Comm_dup", [comm.groups], lambda *_: ([], {}), comm.grid)

    def split(self, comm, colour=None):
        worlds = sum(comm.groups, [])
        colour = colour or {w: self.rng.choice([0, 0, 0, 7, 7, UNDEFINED]) for w in worlds}
        key = {w: self.rng.randint(-2, 2) for w in worlds}
        results = [[sorted((w for w in group if colour[w] == c), key=key.get)
                    for group in comm.groups] for c in (0, 7)]
        return self.make([comm], "Comm_split", results, lambda w, _: (
            [colour[w], key[w]], {"color": colour[w], "key": key[w]}))

    def create(self, comm):
        picks = [self.rng.sample(range(len(group)), self.rng.randint(1, len(group)))
                 for group in comm.groups]

        def arguments_of(world, _):
            pick = picks[world not in comm.groups[0]]
            self.ranks[world].Comm_group(comm=comm.number, group=3)
            self.ranks[world].Group_incl(group=3, ranks=pick, newgroup=4)
            return [len(pick), *pick], {"group": 4}

        self.make([comm], "Comm_create",
                  [[[group[i] for i in pick] for group, pick in zip(comm.groups, picks)]],
                  arguments_of)

    def cart(self, comm):
        group, grid, reorder = comm.groups[0], [], self.rng.randrange(2)
        for _ in range(self.rng.randint(0, 3)):
            grid.append(self.rng.randint(1, min(4, len(group) // math.prod(grid))))
        self.make([comm], "Cart_create", [[group[:math.prod(grid)]]], lambda *_: (
            [reorder, len(grid), *grid],
            {"dims": grid, "periods": [0] * len(grid), "reorder": reorder}), grid)

    def slice(self, comm):
        remain = [self.rng.randrange(2) for _ in comm.grid]
        slices = collections.defaultdict(list)
        for world, cell in zip(comm.groups[0], itertools.product(*map(range, comm.grid))):
            slices[tuple(x for x, kept in zip(cell, remain) if not kept)].append(world)
        results = [[group] for group in slices.values()]
        self.make([comm], "Cart_sub", results if any(remain) else results[:1],
                  lambda *_: (remain, {"remain_dims": remain}),
                  list(itertools.compress(comm.grid, remain)))

    def graph(self, comm):
        nodes, reorder = self.rng.randint(1, len(comm.groups[0])), self.rng.randrange(2)
        self.make([comm], "Graph_create", [[comm.groups[0][:nodes]]],
                  lambda *_: ([reorder, nodes], {"index": [0] * nodes, "reorder": reorder}))

    def connect(self, comm):
        group = comm.groups[0]
        if len(group) < 2:
            return
        first = self.rng.sample(group, self.rng.randint(1, len(group) - 1))
        halves = self.split(comm, {w: 7 * (w in first) for w in group})
        sides = [half.groups[0] for half in halves]
        leaders = [self.rng.choice(side) for side in sides]

        def arguments_of(world, _):
            side = world in sides[1]
            own, remote = sides[side].index(leaders[side]), group.index(leaders[not side])
            return [own, comm.number, remote], {"localleader": own, "remotecomm": comm.number,
                                                "remoteleader": remote}

        self.make(halves, "Intercomm_create", [sides], arguments_of)

    def merge(self, comm):
        a, b = self.rng.sample(comm.groups, 2)
        self.make([comm], "Intercomm_merge", [[a + b]],
                  lambda w, _: ([w in b], {"high": w in b}))

    # Collectives

    def random_count(self, size, ranks):
        """Mostly around a threshold, for one block or for all."""
        rng = self.rng
        if rng.random() < 0.4:
            return rng.choice([0, 1, 2, ranks - 1, ranks, rng.randrange(100)])
        return max(0, rng.choice(THRESHOLDS) // (max(size, 1) * rng.choice([1, ranks]))
                   + rng.randint(-1, 1))

    def collective(self, comm):
        rng, worlds, inter = self.rng, sum(comm.groups, []), len(comm.groups) == 2
        name = rng.choice([c[4:] for c in COLLECTIVES if not (inter and "can" in c)])
        t = rng.choice(self.types)
        count = min(self.random_count(t.size, len(worlds)), 600000 if t.number < 28 else 3000)
        root, op = rng.choice(worlds), rng.choice([t.op, t.op, COMMUTING, ORDERED])
        if name == "Reduce_scatter" and t.number >= 28:
            op = COMMUTING  # MPICH 4.0.2's other algorithm overruns its buffers on padded types
        in_place = not inter and name.startswith("All") and rng.random() < 0.25
        even = rng.random() < 0.3
        block = {pair: count if even else rng.choice([0, rng.randint(0, count), count])
                 for pair in itertools.product(worlds, repeat=2)}
        if name == "Reduce_scatter" and inter:  # both groups must have the same total
            block = {(w, w): count * len(peers) for w, _, _, peers in members(comm)}

        def between(a, b):
            return block[(min(a, b), max(a, b)) if in_place else (a, b)]

        for world, rank, group, peers in members(comm):
            own = block[world, world]
            each = [block[w, w] for w in (group if name == "Reduce_scatter" else peers)]
            send, recv = {"Gatherv": (own, each), "Allgatherv": (own, each),
                          "Scatterv": (each, own), "Reduce_scatter": (each, each),
                          }.get(name, (count, count))
            if name in ("Alltoallv", "Alltoallw"):
                send, recv = [between(world, w) for w in peers], [between(w, world) for w in peers]
            my_root = peers.index(root) if root in peers else ROOT if world == root else NOBODY
            sides = [(send, t), (recv, t)]
            if in_place and name != "Allreduce":
                sides[0] = ([0] * len(send) if isinstance(send, list) else 0, NO_TYPE)
            plan = [*plan_of(*sides[0]), *plan_of(*sides[1])]
            self.call(world, name, [comm.number, in_place, my_root, op, *plan],
                      **record_of(name, comm.number, rank, len(group), my_root, op, *sides))


def plan_of(count, t):
    if isinstance(count, list):
        return [0, t.number, len(count), *(x for c in count for x in (c, t.number))]
    return [count, t.number, 0]


def record_of(name, comm, rank, size, root, op, send, recv):
    """The tracer cuts or pads arrays to the size of the local group."""
    def fitted(values):
        return (values + [1] * size)[:size]

    arguments = {"comm": comm}
    if name in ("Bcast", "Reduce", "Allreduce", "Scan", "Exscan"):
        arguments.update(count=recv[0], datatype=recv[1].number)
    elif name == "Reduce_scatter":
        arguments.update(recvcounts=recv[0], datatype=recv[1].number)
    elif name != "Barrier":
        for side, (count, t) in (("send", send), ("recv", recv)):
            if isinstance(count, list):
                arguments.update({f"{side}counts": fitted(count), "commsize": size})
            else:
                arguments[f"{side}count"] = count
            arguments.update({f"{side}types": fitted([t.number] * len(count))}
                             if name == "Alltoallw" else {f"{side}type": t.number})
    if name.startswith(("Gather", "Scatter")):
        arguments["commrank"] = rank
    if name.startswith(("Gather", "Scatter")) or name in ("Bcast", "Reduce"):
        arguments["root"] = root
    if "educe" in name or "can" in name:
        arguments["op"] = op
    return arguments
