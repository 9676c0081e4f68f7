"""Our messages against those that MPICH posted in the run that a trace is of."""

import collections
import csv
import gzip

import harness
from harness import COLLECTIVES, events, folders, replay, rows, some, steps_by_record, steps_of_log
from invariants import assert_matched, messages_of


def table(path):
    with gzip.open(path, "rt") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def options_of(case):
    return [word for name in ("nodes", "settings") if (case / name).exists()
            for word in (f"--{name}", case / name)]


def is_hidden(case, name):
    """No trace shows an in-place call that repeats its arguments, or the extent of a struct."""
    return (case.name.startswith("inplace-hidden") and name.startswith("alltoall")
            or case.name.startswith("lostextent"))


class Cases(harness.TestCase):
    def compare(self, case):
        logged = collections.defaultdict(list)
        for rank, ordinal, _, *entry, _ in table(case / "expected.tsv.gz"):
            logged[int(rank), int(ordinal)].append(entry)
        records = {rank: [event.record for event in calls if event.call in COLLECTIVES]
                   for rank, calls in events("none", case).items()}
        ours = rows(*options_of(case), case)
        steps, algorithms = steps_by_record(ours), collections.defaultdict(set)
        for row in ours:
            algorithms[row.rank, row.index].add(row.algorithm)
        for rank, ordinal, name, *_, entered in table(case / "calls.tsv.gz"):
            record = int(rank), records[int(rank)][int(ordinal)]
            if is_hidden(case, name):
                continue
            self.assertEqual(steps[record], steps_of_log(logged[int(rank), int(ordinal)]),
                             f"{name}, record {record}")
            for algorithm in algorithms[record] - {"smp"}:  # the device layer is not logged
                self.assertIn(f"_{algorithm},", entered + ",")

    def test_sends_receives_and_steps(self):
        self.assertEqual(len(folders("mpich")), 56)
        for case in some(folders("mpich")):
            with self.subTest(case.name):
                self.compare(case)
                self.assertIn("none of them buffered",
                              replay("--check", *options_of(case), case).stdout)

    def test_a_lost_extent_is_mentioned(self):
        self.assertIn("extent", replay(harness.data("mpich", "lostextent-5")).stderr)

    def test_all_ways_to_place_ranks_agree(self):
        case = harness.data("mpich", "ppn4-8")
        expected = rows("--nodes", case / "nodes", case)
        self.assertNotEqual(rows(case), expected)
        self.assertEqual(rows("--ppn", 4, case), expected)
        self.assertEqual(rows("--nodes", "trace", case), expected)
        for stream in (events("mpich", case, 4),
                       events("mpich", case, env={"CORTEX_MPICH": "ppn=4"})):
            self.assertEqual([(rank, *m) for rank, calls in stream.items() for event in calls
                              for m in messages_of(event)],
                             [(row.rank, row.op, row.peer, row.tag, row.bytes) for row in expected])

    def test_collectives_only_keeps_communicator_ranks(self):
        case = harness.data("mpich", "subcomm-9")
        recorded, rewritten = events("none", case), events("collectives", case)
        sent = [(row.rank, row.op, row.peer, row.bytes) for row in rows(case)
                if row.call in COLLECTIVES]
        ours = []
        for rank, calls in rewritten.items():
            others = [event for event in recorded[rank] if event.call not in COLLECTIVES]
            kept = {event.record for event in others}
            self.assertEqual([event for event in calls if event.record in kept], others)
            members = {2: range(9), 3: [rank]}
            for event in calls:
                members[getattr(event, "newcomm", None)] = getattr(event, "members", None)
                ours += [(rank, op, members[event.comm][peer], size)
                         for op, peer, _, size in messages_of(event)]
        self.assertEqual(ours, sent)
        assert_matched(events("collectives", harness.data("mpich", "world-7")))


if __name__ == "__main__":
    harness.main()
