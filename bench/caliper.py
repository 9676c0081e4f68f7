"""Writes Caliper profiles and event traces."""

from collections.abc import Iterator
from pathlib import Path

from trees import Tree

REGION, BEGIN, END, RANK, OFFSET, DURATION, SUM = range(20, 27)
OWN_RANK = 99  # a node
KEYS = [("region", 3, 276), ("event.begin#region", 3, 84), ("event.end#region", 3, 84),
        ("mpi.rank", 1, 77), ("time.offset.ns", 2, 85), ("time.duration.ns", 2, 2133),
        ("sum#time.duration.ns", 5, 65)]


def id_of(node: int) -> int:
    """Those of its begin and end events are the next two."""
    return 1000 + 3 * node


def definitions(tree: Tree, with_events: bool) -> Iterator[str]:
    for number, (name, kind, flags) in enumerate(KEYS, REGION):
        yield f"__rec=node,id={number + 20},attr=10,data={flags},parent={kind}\n"
        yield f"__rec=node,id={number},attr=8,data={name},parent={number + 20}\n"
    for node, (parent, region) in enumerate(zip(tree.parents, tree.regions)):
        above = f",parent={id_of(parent)}" if node else ""
        yield f"__rec=node,id={id_of(node)},attr={REGION},data=region_{region}{above}\n"
        for step, key in ((1, BEGIN), (2, END)) if with_events else ():
            yield f"__rec=node,id={id_of(node) + step},attr={key},data=region_{region}\n"


def write_profile(folder: Path, tree: Tree) -> None:
    with (folder / "profile.cali").open("w") as file:
        file.writelines(definitions(tree, False))
        for rank, nodes in enumerate(tree.each_location(lambda nodes: nodes)):
            file.writelines(f"__rec=ctx,ref={id_of(node)},attr={RANK}={SUM},"
                            f"data={rank}={id_of(node) * rank / 7:.6f}\n" for node in nodes)


def events(tree: Tree) -> Iterator[str]:
    """What the records of one walk through the tree refer to."""
    path: list[int] = []
    for node, parent in [*enumerate(tree.parents), (-1, -1)]:
        while path and path[-1] != parent:
            yield f"{id_of(path[-1])}={id_of(path.pop()) + 2}"
        if node >= 0:
            yield (f"{id_of(parent)}=" if path else "") + f"{id_of(node) + 1}"
        path.append(node)


def write_trace(folder: Path, tree: Tree, walks: int = 1) -> None:
    """A file for each rank."""
    nodes = "".join(definitions(tree, True))
    records = "".join(
        f"__rec=ctx,ref={refs}={OWN_RANK},attr={OFFSET}={DURATION},data={5000 * index}=5000\n"
        for index, refs in enumerate(list(events(tree)) * walks))
    for rank in range(tree.locations):
        (folder / f"{rank}.cali").write_text(
            f"{nodes}__rec=node,id={OWN_RANK},attr={RANK},data={rank}\n{records}")
