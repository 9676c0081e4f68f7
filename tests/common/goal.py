"""Runs a GOAL schedule in which a message takes a nanosecond per byte, once both ends are there."""

import collections
import heapq
import re
from types import SimpleNamespace

OPERATION = re.compile(r"([a-z]\w*): (?:calc (\d+)|(send|recv) (\d+)b (?:to|from) (\d+) tag (\d+))")


def parse(text):
    header, *lines = filter(None, text.splitlines())
    ranks = []
    for line in lines:
        if line == f"rank {len(ranks)} {{":
            ranks.append({})
        elif found := OPERATION.fullmatch(line):
            label, time, kind, size, peer, tag = found.groups()
            assert label not in ranks[-1], f"{label} is defined twice"
            ends = (len(ranks) - 1, int(peer or 0))
            ranks[-1][label] = SimpleNamespace(
                kind=kind or "calc", length=int(time or size), needs=0, end=None,
                channel=(ends if kind == "send" else ends[::-1], tag),
                followers={"requires": [], "irequires": []})
        elif line != "}":
            later, relation, earlier = line.split()
            ranks[-1][earlier].followers[relation].append(ranks[-1][later])
            ranks[-1][later].needs += 1
    assert header == f"num_ranks {len(ranks)}"
    return [list(rank.values()) for rank in ranks]


def finish_times(text):
    """When each rank ends. Insists that all operations run, and that sizes agree."""
    ranks, events, waiting = parse(text), [], collections.defaultdict(collections.deque)

    def schedule(time, what, op):
        heapq.heappush(events, (time, what, id(op), op))

    def start(now, op):
        queue = waiting[op.channel]
        if op.kind == "calc":
            schedule(now + op.length, "requires", op)
        elif queue and queue[0].kind != op.kind:
            assert queue[0].length == op.length, f"the sizes differ on {op.channel}"
            schedule(now + op.length, "requires", queue.popleft())
            schedule(now + op.length, "requires", op)
        else:
            queue.append(op)

    for op in (op for rank in ranks for op in rank if op.needs == 0):
        schedule(0, "irequires", op)
    while events:
        now, what, _, op = heapq.heappop(events)
        if what == "irequires":
            start(now, op)
        else:
            op.end = now
        for follower in op.followers[what]:
            follower.needs -= 1
            if follower.needs == 0:
                schedule(now, "irequires", follower)
    assert all(op.end is not None for rank in ranks for op in rank), "it does not run to the end"
    return [max((op.end for op in rank), default=0) for rank in ranks]
