"""The promises of the plain stream, checked on what the library delivers."""

import collections

from harness import COLLECTIVES, CONSTRUCTORS
from tracefile import CALLS, WORLD

PLAIN = {"MPI_" + name for name in "Send Recv Sendrecv Isend Irecv Wait Waitall".split()}
FORBIDDEN = ({name for name, call in CALLS.items() if call.role in ("message", "one_sided")}
             - PLAIN | set(COLLECTIVES) | set(CONSTRUCTORS))


def messages_of(event):
    """Its (op, peer, tag, bytes)."""
    if event.call == "MPI_Sendrecv":
        return [("send", event.dest, event.sendtag, event.sendcount * event.sendtype_size),
                ("recv", event.source, event.recvtag, event.recvcount * event.recvtype_size)]
    if event.call in ("MPI_Send", "MPI_Isend"):
        return [("send", event.dest, event.tag, event.count * event.datatype_size)]
    if event.call in ("MPI_Recv", "MPI_Irecv"):
        return [("recv", event.source, event.tag, event.count * event.datatype_size)]
    return []


def assert_plain(by_rank):
    for rank, events in by_rank.items():
        clock, made, pending = 0, set(), set()
        for event in events:
            place = f"rank {rank}: {event}"
            assert event.call not in FORBIDDEN, place
            assert clock <= event.start <= event.stop, place
            clock = event.stop
            for _, peer, tag, _ in messages_of(event):
                assert event.comm == WORLD and 0 <= peer < len(by_rank) and tag >= 0, place
            if event.call in ("MPI_Isend", "MPI_Irecv"):
                assert event.request >= 1 << 30 and event.request not in made, place
                made.add(event.request)
                pending.add(event.request)
            elif event.call in ("MPI_Wait", "MPI_Waitall"):
                waited = event.requests if event.call == "MPI_Waitall" else [event.request]
                assert 0 < len(waited) < 2048, place
                for request in waited:
                    pending.remove(request)
            assert event.call != "MPI_Finalize" or not pending, place
        assert not pending, f"rank {rank} never waits for {pending}"


def assert_matched(by_rank):
    """Every send meets a receive with room for it, in order, and no receive is left."""
    channels = collections.defaultdict(lambda: {"send": [], "recv": []})
    for rank, events in by_rank.items():
        for op, peer, tag, size in (m for event in events for m in messages_of(event)):
            channels[(rank, peer, tag) if op == "send" else (peer, rank, tag)][op].append(size)
    for key, channel in channels.items():
        assert len(channel["send"]) == len(channel["recv"]), key
        assert all(sent <= room for sent, room in zip(channel["send"], channel["recv"])), key


def computation(events):
    """The nanoseconds between a rank's calls."""
    return sum(max(0, b.start - a.stop) for a, b in zip(events, events[1:]))
