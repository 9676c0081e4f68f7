#!/usr/bin/env python3
"""Times Cortex on generated inputs of three sizes, against cat and its peers. `make bench` runs
this in the build folder.

Seconds, MB/s, the ratios to cat and to peers, and growth from the size before are for one thread.
A growth with ! is more than that of input and output, times that of their logarithm. "All cores" is
the gain without -j1. "Busy" is that run's CPU time over its wall time, and the peak memory is that
run's too. "Copies" is what the machine allows: the gain from a run with -j1 on each core at once.
All times are medians."""

import argparse
import tempfile
from pathlib import Path

import profiles
import traces
from shapes import Settings, time_shape


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="the prefix where peers are installed")
    parser.add_argument("--repeats", type=int, default=3, help="rounds of two runs or more")
    parser.add_argument("--scale", type=int, action="append", help="in place of 1, 10 and 100")
    parser.add_argument("--job", action="append", help="only those with this in their name")
    parser.add_argument("shapes", nargs="*", help="by default, all")
    options = parser.parse_args()
    settings = Settings(options.repeats, options.scale or [1, 10, 100], options.job or [])
    with tempfile.TemporaryDirectory() as folder:
        every = [*traces.shapes(traces.find_peers(options.peers, Path(folder))),
                 *profiles.shapes(options.peers)]
        known = {shape.name: shape for shape in every}
        if not set(options.shapes) <= set(known):
            parser.error(f"the shapes are {', '.join(known)}")
        for name in options.shapes or known:
            time_shape(known[name], Path(folder, "shape"), settings)


if __name__ == "__main__":
    main()
