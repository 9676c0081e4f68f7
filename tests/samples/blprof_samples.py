"""Small bl_prof folders of two ranks, in both precisions and both layouts of region events."""

import struct

BEFORE, AFTER, NO_TAG = -5, -7, -3
CALLS = [(-1, -1, -1, -1.1, -1.2, -1.3), (0, 0, 1, 9, 4, 1), (1, 1, 1, 4, 3, 2), (2, 1, 1, 4, 3, 3),
         (1, 1, 1, 0, 0, 7)]  # depth, name, count, inclusive, exclusive, start
REGION_EVENTS = [(0.5, 0, 1), (2.1, 0, 0), (2, 1, 1), (6, 1, 0), (6, 0, 1)]


def lines(*texts):
    return "".join(text + "\n" for text in texts).encode()


def base(real):
    block = struct.pack(f"=2q2{real}", 1, 3, 4, 5)
    return {"bl_prof_H": lines("BLProfVersion 1", "NProcs 2", 'phFName "main()"', 'phFName "solve"',
                               *(f"BLProfProc {rank} datafile base seekpos {rank * len(block)}"
                                 for rank in range(2)), "calcEndTime 10.5"),
            "base": block * 2}


def trace(real, old=False):
    block = b"".join(struct.pack(f"=B3xi{real}", starts, region, time) if old else
                     struct.pack(f"={real}ii", time, region, starts)
                     for time, region, starts in REGION_EVENTS)
    block += b"".join(struct.pack(f"=iiq3{real}" + "4x" * (real == "f"), *call) for call in CALLS)
    return {"bl_call_stats_H": lines("CallStatsProfVersion 1", "NProcs 2", 'RegionName "step" 1',
                                     'RegionName "__NoRegion__" 0', "HeaderFile calls_H"),
            "calls_H": lines(*(f"CallStatsProc {rank} nRSS {len(REGION_EVENTS)} nTraceStats "
                               f"{len(CALLS)} datafile calls seekpos {rank * len(block)}\n"
                               'fName "main()" 0\nfName "solve" 1' for rank in range(2))),
            "calls": block * 2}


def records(rank):
    """As (type, size, process, tag)."""
    peer = 1 - rank
    return [(25, 0, BEFORE, 0), (25, AFTER, AFTER, 0), (27, 0, 2, 0),
            (11, 16, peer, 4), (11, AFTER, peer, 4), (6, 8, peer, 4), (6, AFTER, peer, 4),
            (41, BEFORE, BEFORE, NO_TAG), (41, 8, peer, 4),
            (26, BEFORE, BEFORE, NO_TAG), (26, 0, 0, 0),
            *([(8, 4, 1, 5), (8, AFTER, 1, 5)] if rank == 0 else
              [(14, BEFORE, -2, 5), (14, 4, 0, 5)]),
            (2, BEFORE, BEFORE, 1), (2, 8, AFTER, 1), (17, 8, 0, NO_TAG), (17, AFTER, 0, NO_TAG),
            *(record for kind in (20, 21, 24)
              for record in ((kind, BEFORE, 0, NO_TAG), (kind, 8, 0, NO_TAG))),
            (33, 4, BEFORE, NO_TAG), (33, 4, AFTER, NO_TAG),
            (34, 4, rank, BEFORE), (34, 4, rank, AFTER)]


def messages(real):
    blocks = [b"".join(struct.pack(f"=4i{real}", *record, time / 4)
                       for time, record in enumerate(records(rank))) for rank in range(2)]
    return {"bl_comm_prof_H": lines("CommProfVersion 1", "NProcs 2", "RefRatio 0 (2,2)",
                                    f"CommStatsSize {16 + struct.calcsize(real)}",
                                    "HeaderFile messages_H"),
            "messages_H": lines(*(f"CommProfProc {rank} nCommStats {len(records(rank))} datafile "
                                  f"messages seekpos {rank * len(blocks[0])} host\n"
                                  'bNum 0 "start" 0\nnTag 0 2\nnameTagNames "tag"\ntagRange 1 9'
                                  for rank in range(2))),
            "messages": b"".join(blocks)}


def folders():
    for real in "df":
        yield {**base(real), **trace(real), **messages(real)}
        yield from (base(real), trace(real, old=True), messages(real))
