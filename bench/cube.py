"""Writes CUBE profiles."""

import random
from pathlib import Path

from encoders import cubefile
from trees import Tree

METRICS = [("visits", "EXCLUSIVE", "UINT64"), ("time", "INCLUSIVE", "DOUBLE"),
           ("min_time", "EXCLUSIVE", "MINDOUBLE"), ("max_time", "EXCLUSIVE", "MAXDOUBLE"),
           ("bytes_sent", "EXCLUSIVE", "UINT64"), ("bytes_received", "EXCLUSIVE", "UINT64")]


def write(folder: Path, tree: Tree, packed: bool = False) -> None:
    chance, nodes, ranks, files = random.Random(1), len(tree.parents), tree.locations, {}
    for number, (_, _, dtype) in enumerate(METRICS):
        whole = dtype == "UINT64"
        pool = [chance.randrange(1000) if whole else chance.random() for _ in range(nodes + ranks)]
        rows = {node: pool[node:node + ranks] for node in range(nodes)}
        files.update(cubefile.members(number, rows, "Q" if whole else "d", packed=packed))
    metrics = [cubefile.metric(number, *definition) for number, definition in enumerate(METRICS)]
    names = [f"function_{region}" for region in range(max(tree.regions) + 1)]
    cubefile.write(folder / "profile.cubex", cubefile.anchor(metrics, tree.parents, ranks, names),
                   files)


def write_packed(folder: Path, tree: Tree) -> None:
    write(folder, tree, packed=True)
