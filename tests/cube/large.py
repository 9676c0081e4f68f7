#!/usr/bin/env python3
"""Writes a profile to time readers on: large.py PATH NODES RANKS [packed]"""

import random
import sys

from cubefile import anchor, members, metric, write

METRICS = [("visits", "EXCLUSIVE", "UINT64"), ("time", "INCLUSIVE", "DOUBLE"),
           ("min_time", "EXCLUSIVE", "MINDOUBLE"), ("max_time", "EXCLUSIVE", "MAXDOUBLE"),
           ("bytes_sent", "EXCLUSIVE", "UINT64"), ("bytes_received", "EXCLUSIVE", "UINT64")]


def main(path, nodes, ranks, packed=""):
    chance, nodes, ranks = random.Random(1), int(nodes), int(ranks)
    parents, open_nodes, files = [-1], [0], {}
    for node in range(1, nodes):
        del open_nodes[chance.randint(max(1, len(open_nodes) - 2), min(len(open_nodes), 20)):]
        parents.append(open_nodes[-1])
        open_nodes.append(node)
    for number, (_, _, dtype) in enumerate(METRICS):
        whole = dtype == "UINT64"
        pool = [chance.randrange(1000) if whole else chance.random() for _ in range(nodes + ranks)]
        rows = {node: pool[node:node + ranks] for node in range(nodes)}
        files.update(members(number, rows, "Q" if whole else "d", packed=bool(packed)))
    metrics = [metric(number, *definition) for number, definition in enumerate(METRICS)]
    write(path, anchor(metrics, parents, ranks, [f"function_{i}" for i in range(500)]), files)


if __name__ == "__main__":
    main(*sys.argv[1:])
