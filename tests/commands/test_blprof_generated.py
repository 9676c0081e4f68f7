#!/usr/bin/env python3
"""bl_prof folders of random runs, whose true times and clock offsets are known."""

import collections
import random
import struct

import harness
from harness import run

NAMES = ["main", "step", "solve", "fill", "fib"]
BEFORE, AFTER, NO_TAG = -5, -7, -3
ISEND, IRECV, BCAST, GATHER, BARRIER, WAITALL = 6, 11, 20, 21, 25, 41


def write_family(folder, stem, version, blocks):
    """A block is a rank, the words before and the lines after its place, and its bytes."""
    header, content = "", b""
    for rank, words, lines, records in blocks:
        header += f"{words % rank} datafile {stem}_D_00000 seekpos {len(content)}\n{lines}"
        content += records
    (folder / f"{stem}_D_00000").write_bytes(content)
    (folder / f"{stem}_H_00000").write_text(header)
    (folder / f"{stem}_H").write_text(f"{version}\nNProcs {len({block[0] for block in blocks})}\n"
                                      f"HeaderFile {stem}_H_00000\n")


class Trace:
    """One rank's calls in nanoseconds: as they were, and as AMReX records them."""

    def __init__(self, chance, count, loops=()):
        """A call at the first depths makes as many others as `loops` says."""
        self.chance, self.now, self.calls, self.records = chance, 1000, [], []
        while len(self.records) < count:
            self.call((), loops)

    def call(self, callers, loops):
        name, start, own = self.chance.choice(NAMES), self.now, self.chance.randrange(2000, 90000)
        record = [len(callers), name, 0, 0, start]
        self.records.append(record)
        self.now += own
        for _ in range(loops[0] if loops else self.chance.randrange(4) if len(callers) < 5 else 0):
            self.call((*callers, name), loops[1:])
        self.calls.append((name, callers, self.now - start, own))
        for written in record, self.records[-1]:  # the second is the writer's fault
            if written[1] == name:
                written[2:4] = self.now - start, own

    def blocks(self, rank):
        numbers = dict(zip(self.chance.sample(NAMES, len(NAMES)), range(len(NAMES))))
        lines = "".join(f'fName "{name}" {number}\n' for name, number in numbers.items())
        cut = self.chance.randrange(len(self.records))
        for part in self.records[:cut], self.records[cut:]:
            records = [(-1, -1, -1, -1.1, -1.2, -1.3)] + [
                (depth, numbers[name], 1, *(time / 1e9 for time in times))
                for depth, name, *times in part]
            yield (rank, f"CallStatsProc %d nRSS 0 nTraceStats {len(records)}", lines,
                   b"".join(struct.pack("=iiqddd", *record) for record in records))

    def statistics(self, name):
        calls = [call for call in self.calls if call[0] == name]
        own = [call[3] for call in calls]
        return [len(calls), sum(own), sum(call[2] for call in calls if name not in call[1]),
                min(own), max(own), sum(name in call[1] for call in calls),
                max(len(call[1]) for call in calls)]


class Calls(harness.TestCase):
    def write(self, traces):
        write_family(self.folder, "bl_call_stats", "CallStatsProfVersion 1",
                     [block for rank, trace in enumerate(traces) for block in trace.blocks(rank)])

    def test_statistics_from_tallies_and_from_events(self):
        chance = random.Random(harness.SEED)
        traces = [Trace(chance, 60, (1, 3, 2500) if rank == 3 else ()) for rank in range(70)]
        self.write(traces)
        (self.folder / "all").write_text("__IncludeAll__\n")
        tables = set()
        for options in ["-j1"], ["-j3"], ["--region-filters", self.folder / "all"]:
            result = run("cortex-profile", "stats", "--format=tsv", *options, self.folder)
            rows = [line.split("\t") for line in result.stdout.splitlines()[1:]]
            self.assertEqual(result.stderr, "")
            self.assertEqual(
                {(int(row[1]), row[9]): [int(cell.replace(".", "")) for cell in row[2:9]]
                 for row in rows},
                {(rank, name): trace.statistics(name) for rank, trace in enumerate(traces)
                 for name in {call[0] for call in trace.calls}})
            tables.add(run("cortex-profile", "table", "--format=tsv", "--ranks=3,40", *options,
                           self.folder).stdout)
        self.assertEqual(len(tables), 1)

    def test_threads_divide_a_rank_whose_records_are_odd(self):
        """Some are of outer calls, which a part has not seen."""
        chance = random.Random(harness.SEED)
        trace = Trace(chance, 1, (2, 2, 2500))
        sound = trace.records
        for field, change in ((2, lambda time: 0), (2, lambda time: time // 2),
                              (4, lambda time: time + 10**8), (0, lambda depth: depth + 9)):
            odd = chance.sample(range(len(sound) // 3, len(sound)), 5)
            odd += [index for index, record in enumerate(sound) if record[0] == 1 and field == 2]
            trace.records = [list(record) for record in sound]
            for index in odd:
                trace.records[index][field] = change(sound[index][field])
            self.write([trace])
            one, many = (run("cortex-profile", "stats", jobs, self.folder, status=int(field == 0))
                         for jobs in ("-j1", "-j3"))
            self.assertEqual((many.stdout, many.stderr), (one.stdout, one.stderr))


class Run:
    """Ranks that leave each barrier up to 20 ms apart, while data takes 1 to 3 us."""

    def __init__(self, chance, size):
        self.chance, self.ranks = chance, range(size)
        self.origins = [chance.uniform(0, 0.5) for _ in self.ranks]
        self.now, self.records = [1.0] * size, collections.defaultdict(list)

    def note(self, rank, *fields, not_before=0):
        self.now[rank] = max(self.now[rank], not_before) + self.chance.uniform(1e-6, 3e-6)
        self.records[rank].append((*fields, self.now[rank]))

    def barrier(self):
        for rank in self.ranks:
            self.note(rank, BARRIER, 0, BEFORE, 0,
                      not_before=self.now[rank] + self.chance.uniform(0, 0.02))
        last = max(self.now)
        for rank in self.ranks:
            self.note(rank, BARRIER, AFTER, AFTER, 0,
                      not_before=last + self.chance.uniform(0, 0.02))

    def message(self, sender, receiver, recorded_receiver=None):
        """The receiver is waiting for it."""
        peer = receiver if recorded_receiver is None else recorded_receiver
        for size in 8, AFTER:
            self.note(receiver, IRECV, size, sender, 7)
        self.note(receiver, WAITALL, BEFORE, BEFORE, NO_TAG)
        self.note(sender, ISEND, 8, peer, 7, not_before=self.now[receiver])
        self.note(receiver, WAITALL, 8, sender, 7, not_before=self.now[sender])
        self.note(sender, ISEND, AFTER, peer, 7)

    def rooted(self, kind, root):
        """Those who get data are waiting for it."""
        last = max(self.now)
        for rank in self.ranks:
            self.note(rank, kind, BEFORE, root, NO_TAG, not_before=last)
        ready = max(self.now) if kind == GATHER else self.now[root]
        for rank in self.ranks:
            self.note(rank, kind, 8, root, NO_TAG,
                      not_before=ready if (rank == root) == (kind == GATHER) else 0)

    def write(self, folder, drift=0):
        blocks = []
        for rank in self.ranks:
            records, rate = self.records[rank], 1 + drift * rank
            lines = "".join(f'bNum 0 "barrier" {index}\n' for index, record in enumerate(records)
                            if record[:2] == (BARRIER, 0))
            blocks.append((rank, f"CommProfProc %d nCommStats {len(records)}", lines, b"".join(
                struct.pack("=iiiid", *fields, (time - self.origins[rank]) * rate)
                for *fields, time in records)))
        write_family(folder, "bl_comm_prof", "CommProfVersion 1\nCommStatsSize 24", blocks)


class Clocks(harness.TestCase):
    def runs(self):
        chance = random.Random(harness.SEED)
        return (Run(chance, size) for size in (2, 3, 5, 17))

    def error(self, job):
        """How far apart the ranks' clocks still are."""
        job.write(self.folder)
        shifts = [calls[0].start / 1e9 - job.records[rank][0][-1]
                  for rank, calls in harness.events("none", self.folder).items()]
        self.assertEqual(len(shifts), len(job.ranks))
        return max(shifts) - min(shifts)

    def assert_barriers_hold(self, allowance=0):
        barriers = [[call for call in calls if call.call == "MPI_Barrier"]
                    for calls in harness.events("none", self.folder).values()]
        self.assertTrue(barriers[0])
        for stays in zip(*barriers, strict=True):
            self.assertLessEqual(max(stay.start for stay in stays),
                                 min(stay.stop for stay in stays) + allowance * 1e9)

    def test_messages_along_a_chain(self):
        for job in self.runs():
            job.barrier()
            chain = job.chance.sample(job.ranks, len(job.ranks))
            for left, right in zip(chain, chain[1:]):
                job.message(left, right)
                job.message(right, left)
            self.assertLess(self.error(job), 2e-6 * len(job.ranks))

    def test_collectives_with_a_root(self):
        for job in self.runs():
            job.barrier()
            job.rooted(BCAST, 1)
            job.rooted(GATHER, 1)
            self.assertLess(self.error(job), 1e-5)

    def test_barriers_alone(self):
        for job in self.runs():
            for _ in range(20):
                job.barrier()
            self.assertLess(self.error(job), 0.02)
            self.assert_barriers_hold()

    def test_peer_on_another_communicator(self):
        """A send to rank 2 seems to be the one that rank 1 got much earlier."""
        job = Run(random.Random(harness.SEED), 3)
        job.message(0, 1, recorded_receiver=2)
        for _ in range(20):
            job.barrier()
        job.message(0, 2, recorded_receiver=1)
        self.assertLess(self.error(job), 0.02)
        self.assert_barriers_hold()

    def test_drift_is_shared_out_and_told(self):
        job = Run(random.Random(harness.SEED), 2)
        job.barrier()
        job.now = [time + 10000 for time in job.now]
        job.barrier()
        job.write(self.folder, drift=1e-4)  # one second in all
        self.assertIn("drift apart", harness.replay(self.folder).stderr)
        self.assert_barriers_hold(allowance=0.55)


if __name__ == "__main__":
    harness.main()
