"""Traces whose files are gzipped."""

import gzip
import random
import resource
import signal
import zlib

import harness
from harness import events, replay, rows, run
from tracefile import MAGIC, Rank, trace


def pack(*paths, keep=False):
    for path in paths:
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes(), 1))
        if not keep:
            path.unlink()


def limit(kind, most):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (most, most))
    return {"preexec_fn": apply}


class Whole(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.made = self.synth("fft", "--ranks", 4, "--steps", 2)
        self.ranks = sorted(self.made.glob("*.bin"))
        self.expected = rows(self.made)

    def assert_found(self, *names):
        for name in names:
            self.assertEqual(rows(self.made / name), self.expected, name)

    def test_every_name_of_a_gzipped_folder(self):
        text = run("cortex-dump", "-a", self.ranks[2]).stdout
        pack(*self.made.iterdir())
        self.assert_found("", "trace", "trace-", "trace.meta", "trace.meta.gz")
        for name in self.ranks[2], f"{self.ranks[2]}.gz":
            self.assertEqual(rows(name), [row for row in self.expected if row.rank == 2])
            self.assertEqual(run("cortex-dump", "-a", name).stdout, text)
        (self.made / "trace.meta.gz").unlink()
        self.assert_found("", "trace")

    def test_some_files_gzipped_and_some_in_both_forms(self):
        pack(self.ranks[0], self.ranks[3])
        pack(self.ranks[1], self.made / "trace.meta", keep=True)
        self.assert_found("", "trace")

    def test_gzip_data_under_the_plain_name_and_in_several_members(self):
        for path in self.ranks:
            whole = path.read_bytes()
            path.write_bytes(gzip.compress(whole[:100]) + gzip.compress(whole[100:]))
        self.assert_found("")

    def test_a_gzipped_input_is_not_overwritten(self):
        pack(self.ranks[1])
        replay("-o", f"{self.ranks[1]}.gz", self.made, status=None)
        self.assert_found("")

    def test_a_rank_of_many_blocks(self):
        chance = random.Random(harness.SEED)
        lists = [[chance.randrange(1 << 30) for _ in range(chance.randrange(1, 40000))]
                 for _ in range(12)]
        folder = trace(self.folder / "long", 2, lambda r: [r.Startall(requests=x) for x in lists])
        pack(*folder.glob("*.bin"))
        for calls in events("none", folder)[0], events("none", folder, how="step")[1]:
            self.assertEqual([call.requests for call in calls[1:-1]], lists)

    def test_more_ranks_at_once_than_descriptors(self):
        made = self.synth("fft", "--ranks", 400, "--steps", 1, name="wide")
        expected = rows(made)
        pack(*made.iterdir())
        self.assertEqual(rows(made, **limit(resource.RLIMIT_NOFILE, 64)), expected)
        replay("--check", made, **limit(resource.RLIMIT_NOFILE, 64))

    def test_no_room_to_inflate(self):
        pack(*self.ranks)
        for options, cause in (({"env": {"TMPDIR": str(self.folder / "absent")}}, "No such file"),
                               (limit(resource.RLIMIT_FSIZE, 1000), "File too large")):
            self.assertRegex(replay("--check", self.made, status=1, **options).stderr,
                             rf"\.bin\.gz: it cannot be inflated .* TMPDIR: {cause}")


class Damaged(harness.TestCase):
    def dump(self, packed):
        (self.folder / "t-0000.bin.gz").write_bytes(packed)
        return run("cortex-dump", self.folder / "t-0000.bin.gz", status=1)

    def setUp(self):
        super().setUp()
        self.rank = Rank(0, 1)
        for count in range(200):
            self.rank.Send(count=count * 7919, dest=0)
        self.packed = gzip.compress(self.rank.file())

    def test_a_cut_gives_the_whole_records_before_it(self):
        ends = [16 + len(b"".join(self.rank.records[:n + 1])) for n in range(200)]
        for length in *range(200, len(self.packed), 199), len(self.packed) - 1:
            left = len(zlib.decompressobj(31).decompress(self.packed[:length]))
            result = self.dump(self.packed[:length])
            self.assertEqual(result.stdout.count("returning"), sum(end <= left for end in ends))
            self.assertIn("cut short", result.stderr)

    def test_a_wrong_checksum(self):
        result = self.dump(self.packed[:-8] + bytes(4) + self.packed[-4:])
        self.assertIn("t-0000.bin.gz: its gzip data is damaged", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_the_limit_of_inflation(self):
        bomb = gzip.compress(MAGIC) + gzip.compress(bytes(1 << 24)) * 256
        self.assertIn("over 256 MiB and over 200 times", self.dump(bomb).stderr)


if __name__ == "__main__":
    harness.main()
