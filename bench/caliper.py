"""Times a call tree from a large Caliper trace and profile, against cali-query if one is named.

usage: caliper.py CORTEX_PROFILE [CALI_QUERY]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SIZE = 120_000_000
PHASES, KERNELS = 20, 50
REGION, BEGIN, END, RANK, OFFSET, DURATION, SUM = range(20, 27)
KEYS = [("region", 3, 276), ("event.begin#region", 3, 84), ("event.end#region", 3, 84),
        ("mpi.rank", 1, 77), ("time.offset.ns", 2, 85), ("time.duration.ns", 2, 2133),
        ("sum#time.duration.ns", 5, 65)]


def definitions() -> Iterator[str]:
    """Region n is node 1000 + 3n, and its begin and end events are the next two."""
    for number, (name, kind, flags) in enumerate(KEYS, REGION):
        yield f"__rec=node,id={number + 20},attr=10,data={flags},parent={kind}\n"
        yield f"__rec=node,id={number},attr=8,data={name},parent={number + 20}\n"
    for region in range(PHASES * KERNELS):
        node, phase = 1000 + 3 * region, 1000 + 3 * (region - region % KERNELS)
        parent = "" if node == phase else f",parent={phase}"
        yield f"__rec=node,id={node},attr={REGION},data=region_{region}{parent}\n"
        yield f"__rec=node,id={node + 1},attr={BEGIN},data=region_{region}\n"
        yield f"__rec=node,id={node + 2},attr={END},data=region_{region}\n"


def trace_round(number: int) -> Iterator[str]:
    time = number * 10**7
    for phase in range(1000, 1000 + 3 * PHASES * KERNELS, 3 * KERNELS):
        events = [f"{phase + 1}"]
        for node in range(phase + 3, phase + 3 * KERNELS, 3):
            events += [f"{phase}={node + 1}", f"{node}={node + 2}"]
        for refs in [*events, f"{phase}={phase + 2}"]:
            time += 5000
            yield f"__rec=ctx,ref={refs},attr={OFFSET}={DURATION},data={time}=5000\n"


def profile_round(rank: int) -> Iterator[str]:
    for node in range(1000, 1000 + 3 * PHASES * KERNELS, 3):
        yield f"__rec=ctx,ref={node},attr={RANK}={SUM},data={rank}={node * rank / 7:.6f}\n"


def measure(command: list[str]) -> float:
    """The least user and system time of two runs."""
    times = []
    for _ in range(2):
        before = os.times()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        times.append(after.children_user + after.children_system
                     - before.children_user - before.children_system)
    return min(times)


def main(ours: str, theirs: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, make_round, column in (("trace", trace_round, "time.duration.ns"),
                                         ("profile", profile_round, "sum#time.duration.ns")):
            path = Path(folder, name + ".cali")
            with path.open("w") as file:
                file.writelines(definitions())
                rounds = 0
                while file.tell() < SIZE:
                    file.writelines(make_round(rounds))
                    rounds += 1
            time = measure([ours, "tree", str(path)])
            print(f"{name}: {rounds} rounds, cortex-profile {time:.2f} s", flush=True)
            if theirs:
                query = f"select sum({column}),inclusive_sum({column}) group by path format tree"
                other = measure([theirs, "-q", query, str(path)])
                print(f"{name}: cali-query {other:.2f} s, {other / time:.1f}x", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
