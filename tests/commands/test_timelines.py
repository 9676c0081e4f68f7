"""The otf2 and perfetto formats. OTF2's own printer reads the archives back."""

import collections
import json
import re
import resource
import shutil
import signal
import subprocess

import harness
from harness import data, folders, replay, rows, some
from tracefile import trace

EVENT = re.compile(r"^([A-Z_]+) +(\d+) +(\d+)  (.*)$", re.MULTILINE)
ENVELOPE = re.compile(r"\w+: (\d+) .*Tag: (\d+), Length: (\d+)")
MILLISECOND = 1000000


def real_traces():
    return folders("everyday") + [data("dumpi", name)
                                  for name in ("lulesh-8", "npb-ft-8", "comms-intra-7")]


def sends_of(*arguments):
    """The sizes on each channel, in order."""
    channels = collections.defaultdict(list)
    for row in rows(*arguments):
        if row.op == "send":
            channels[row.rank, row.peer, row.tag].append(row.bytes)
    return channels


def late_sender(rank):
    """Rank 0 computes for 30 ms, idles in MPI for 20, and sends. Rank 1's host is a day ahead."""
    if rank.rank == 0:
        rank.Comm_rank(at=(1.032, 1.052))
        rank.Send(count=10, dest=1, tag=5, at=(1.052, 1.053))
    else:
        rank.records.clear()
        rank.Init(at=(9001.001, 9001.002))
        rank.Recv(count=99, source=0, tag=5, at=(9001.002, 9001.054))


class Otf2(harness.TestCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("otf2-print") or "otf2" not in replay("-f?", status=2).stderr:
            harness.lacking("OTF2 is not installed (Debian: libotf2-trace-dev, otf2-tools)")

    def events(self, path, *options):
        """By rank: (kind, time, details)."""
        replay("--format", "otf2", "-o", self.folder / "out", *options, path)
        result = subprocess.run(["otf2-print", "-Werror", self.folder / "out" / "traces.otf2"],
                                capture_output=True, text=True, check=True)
        self.assertNotRegex(result.stdout + result.stderr, "INVALID|UNDEFINED|[Ww]arning")
        by_rank = collections.defaultdict(list)
        for kind, rank, time, details in EVENT.findall(result.stdout):
            by_rank[int(rank)].append((kind, int(time), details))
        return by_rank

    def assert_same_messages(self, path):
        sent, received = collections.defaultdict(list), collections.defaultdict(list)
        for rank, events in self.events(path).items():
            requests = collections.defaultdict(list)
            for kind, _, details in events:
                if "Request: " in details:
                    requests[details.split()[-1]].append(kind)
                if kind in ("MPI_SEND", "MPI_ISEND", "MPI_RECV", "MPI_IRECV"):
                    peer, tag, size = map(int, ENVELOPE.match(details).groups())
                    (sent[rank, peer, tag] if "SEND" in kind
                     else received[peer, rank, tag]).append(size)
            for life in requests.values():
                self.assertIn(life, (["MPI_ISEND", "MPI_ISEND_COMPLETE"],
                                     ["MPI_IRECV_REQUEST", "MPI_IRECV"]))
        self.assertEqual(sent, sends_of(path))
        self.assertEqual({key: sorted(sizes) for key, sizes in received.items()},
                         {key: sorted(sizes) for key, sizes in sent.items()})

    def test_real_traces_read_back(self):
        for path in some(real_traces()):
            with self.subTest(path.name):
                self.assert_same_messages(path)

    def test_more_events_than_a_chunk_holds(self):
        self.assert_same_messages(self.synth("stencil", "--ranks=2", "--steps=3000"))
        self.assertGreater((self.folder / "out" / "traces" / "0.evt").stat().st_size, 2 << 18)

    def test_only_computation_lies_between_regions(self):
        path = trace(self.folder / "t", 2, late_sender)
        for scale, expected in ((1, [30, 1]), (2, [60, 2]), (0, [])):
            events = self.events(path, f"--compute-scale={scale}")
            self.assertEqual(events[0][0][1], events[1][0][1])
            gaps = [(b[1] - a[1]) / MILLISECOND
                    for a, b in zip(events[0], events[0][1:]) if a[0] == "LEAVE"]
            self.assertEqual([gap for gap in gaps if gap], expected)

    def test_a_failed_write_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for steps in (20, 3000):
            made = self.synth("stencil", "--ranks=2", f"--steps={steps}")
            result = replay("-f", "otf2", "-o", self.folder / "out", made, status=1,
                            preexec_fn=limit_files)
            self.assertIn("cannot be written", result.stderr)
            self.assertEqual(list(self.folder.iterdir()), [made])


class Perfetto(harness.TestCase):
    def events(self, *arguments):
        return json.loads(replay("--format", "perfetto", *arguments).stdout)["traceEvents"]

    def test_each_message_is_an_arrow_between_two_slices(self):
        """With the placement of the real run, no message arrives before it was sent."""
        for path in some(real_traces()):
            events, sends = self.events("--nodes=trace", path), sends_of("--nodes=trace", path)
            ranks = {e["tid"]: int(e["args"]["name"].split()[1])
                     for e in events if e["name"] == "thread_name"}
            arrows, latest = collections.defaultdict(dict), {}
            for event in events:
                if event["ph"] == "X":
                    self.assertGreater(event["ts"], latest.get(event["tid"], (0, 0))[1] - 1e-4)
                    latest[event["tid"]] = event["ts"], event["ts"] + event["dur"]
                elif event["ph"] in "sf":
                    start, stop = latest[event["tid"]]
                    self.assertTrue(start <= event["ts"] <= stop, event)
                    ends = arrows[event["name"], int(event["id"], 16)]
                    self.assertNotIn(event["ph"], ends)
                    ends[event["ph"]] = event
            found = collections.Counter(
                (ranks[ends["s"]["tid"]], ranks[ends["f"]["tid"]], int(name.split()[1]))
                for (name, _), ends in arrows.items())
            self.assertEqual(found, {key: len(sizes) for key, sizes in sends.items()}, path)
            self.assertEqual([a for a in arrows.values() if a["s"]["ts"] > a["f"]["ts"]], [], path)

    def test_hosts_share_a_timeline(self):
        events = self.events(trace(self.folder / "t", 2, late_sender))
        slices = [e for e in events if e["ph"] == "X"]
        self.assertEqual([(e["name"], e["dur"] / 1000) for e in slices],
                         [("compute", 30), ("MPI_Send", 1), ("compute", 1),
                          ("MPI_Recv", 52), ("compute", 1)])
        self.assertEqual(slices[1]["args"], {"record": 2, "sends": 1, "bytes": 10})
        self.assertEqual(slices[1]["ts"] - slices[3]["ts"], 50000)


if __name__ == "__main__":
    harness.main()
