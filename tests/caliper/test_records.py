"""Caliper's raw records, against those of caliper-reader, and files that are odd or damaged."""

import ast
import random

from califile import NESTED, Writer, escape, expected, profile, reference_files
from harness import SEED, TestCase, data, main, run, some

SNAPSHOT, GLOBALS, KEYS = range(3)


def decode(item):
    if isinstance(item, (list, tuple)):
        return [decode(part) for part in item]
    return bytes.fromhex(item).decode() if isinstance(item, str) else item


def whole(path, status=0):
    lines = run("tests/caliper/whole", path, status=status).stdout.splitlines()
    return [decode(ast.literal_eval(line)) for line in lines]


def of_kind(records, wanted):
    return [{**{name: values[0] if len(values) == 1 else values for name, values, *_ in entries},
             **({"path": path} if path else {})}
            for kind, path, entries in records if kind == wanted]


class Reference(TestCase):
    def test_every_record_and_global(self):
        files = reference_files()
        self.assertGreaterEqual(len(files), 25)
        for path in some(files):
            with self.subTest(path):
                # The reference readers take the cut record at the end for a whole one.
                cut = path.parent.name == "truncated"
                records = expected(path, "records.jsonl")[:-1 if cut else None]
                self.assertEqual(profile("records", path, status=int(cut))[0], records)
                if len(records) < 1000:
                    kept = whole(path, int(cut))
                    self.assertEqual(of_kind(kept, SNAPSHOT), records)
                else:
                    lines = [line for line in path.read_text().splitlines()
                             if not line.startswith("__rec=ctx")]
                    (self.folder / "globals.cali").write_text("\n".join(lines) + "\n")
                    kept = whole(self.folder / "globals.cali")
                self.assertEqual(of_kind(kept, GLOBALS) or [{}], expected(path, "globals.json"))

    def test_truncated_file_names_the_place(self):
        path, = data("caliper", "truncated").glob("*.cali")
        text = path.read_bytes()
        line, byte = text.count(b"\n") + 1, text.rindex(b"\n") + 1
        self.assertIn(f"{path}: line {line}, byte {byte}: the file is cut off",
                      profile("records", path, status=1)[1])

    def test_metadata(self):
        kind, _, entries = whole(data("caliper", "spot-example", "example-profile.cali"))[-1]
        keys = {name: (type_, flags, dict(more)) for name, _, type_, flags, more in entries}
        self.assertEqual(kind, KEYS)
        self.assertEqual((keys["function"][0], keys["function"][1] & NESTED), ("string", NESTED))
        self.assertEqual(keys["launchdate"][2]["adiak.type"], "date")
        self.assertEqual(keys["avg#inclusive#sum#time.duration"][2]["attribute.unit"], "sec")

    def test_folder_and_ranks(self):
        folder = data("caliper", "made-mpi-messages")
        ranks = [expected(folder / f"rank-{rank}.cali", "records.jsonl") for rank in range(4)]
        self.assertEqual(profile("records", folder)[0], sum(ranks, []))
        self.assertEqual(profile("records", "--ranks", "2", folder)[0], ranks[2])
        self.assertEqual(of_kind(whole(folder), SNAPSHOT), sum(ranks, []))


class Made(TestCase):
    def save(self, text):
        (self.folder / "made.cali").write_bytes(text)
        return self.folder / "made.cali"

    def test_crlf_blank_lines_and_sorted_keys(self):
        path = data("caliper", "made-v2.8-trace", "trace.cali")
        text = path.read_bytes()
        for changed in (text.replace(b"\n", b"\r\n"), b"\n" + text.replace(b"\n__", b"\n \n\n__")):
            self.assertEqual(profile("records", self.save(changed))[0],
                             expected(path, "records.jsonl"))
        path = data("caliper", "made-threads", "threads.cali")
        lines = [b",".join(sorted(line.split(b","))) for line in path.read_bytes().splitlines()]
        self.assertEqual(profile("records", self.save(b"\n".join(lines) + b"\n"))[0],
                         expected(path, "records.jsonl"))

    def test_record_longer_than_the_buffer(self):
        made, name = Writer(), "a,\\\n=" * 100000
        made.record([made.chain([name, ""])], {})
        self.assertEqual(profile("records", made.save(self.folder / "long.cali"))[0],
                         [{"region": [name, ""], "path": [name, ""]}])

    def large_file(self, chance):
        """Lines and their records. Some values hold what looks like a record, or are very long."""
        lines, records = ["__rec=node,id=20,attr=8,data=a,parent=3"], []
        for number in range(30000):
            text = chance.choice([str(number), "x" * 80, "y\n__rec=ctx,attr=20,data=z", "\\"])
            text *= 300000 // len(text) if number % 14000 == 9000 else 1
            written = "\\\n".join(map(escape, text.split("\n")))
            lines += [f"__rec=ctx,attr=20,data={written}", *[""] * (chance.random() < 0.01)]
            records.append({"a": text})
        return lines, records

    def test_threads_share_a_large_file(self):
        chance = random.Random(SEED)
        lines, records = self.large_file(chance)
        middle = len(lines) // 2
        padded = [*lines[:middle], lines[0] + " ", *(line + " " for line in lines[middle:])]
        for text in ("\n".join(lines) + "\n", ("\n".join(lines) + "\n").replace("\n", "\r\n"),
                     "\n".join(padded) + "\n"):
            self.assertTrue(profile("records", "-j3", self.save(text.encode()))[0] == records)

        good = "\n".join(lines[:chance.randrange(middle, len(lines))]) + "\n"
        number = good.count("\n") + 1
        for damage in "__rec=ctx,ref=99\n" + good, "hello\n" + good, "__rec=ctx":
            found, error = profile("records", "-j3", self.save((good + damage).encode()), status=1)
            self.assertIn(f"line {number}, byte {len(good)}:", error)
            self.assertTrue(found == records[:good.count("\n__rec=ctx,")])

    def test_reals_are_rounded_as_python_does(self):
        chance, made = random.Random(SEED), Writer()
        texts = ["1.", ".5", "1e5", "1e+5", "1e+005", "1e+100", "1e+23", "9007199254740993", "-2.5"]
        texts += [f"{chance.random() * 10 ** chance.randint(-25, 25):.{chance.randrange(18)}{form}}"
                  for form in "efg" * 1000]
        key = made.key("sum#x", "double", 1)
        for number, text in enumerate(texts):
            made.lines.append(f"__rec=ctx,ref={made.chain([str(number)])},attr={key},data={text}")
        rows = profile("table", made.save(self.folder / "reals.cali"))[0]
        self.assertEqual([float(row["exclusive"]) for row in rows], list(map(float, texts)))

    def test_ids_far_apart(self):
        ids = [2**63, 5000, 2**32, *range(100, 500), 5001]
        text = "__rec=node,id=20,attr=8,data=a,parent=3\n" + "".join(
            [*(f"__rec=node,id={number},attr=20,data={number}\n" for number in ids),
             *(f"__rec=ctx,ref={number}\n" for number in ids)])
        self.assertEqual(profile("records", self.save(text.encode()))[0],
                         [{"a": str(number)} for number in ids])

    def test_text_and_tsv(self):
        made = Writer()
        made.record([made.chain(["a", "b\n"])], {"count": 3})
        path = made.save(self.folder / "small.cali")
        self.assertRegex(run("cortex-profile", "records", path).stdout, r"^a/b.*  count=3\n$")
        self.assertEqual(run("cortex-profile", "records", "--format=tsv", path).stdout.split("\n"),
                         ["record\tname\tvalue", "0\tpath\ta", "0\tpath\tb\\n", "0\tregion\ta",
                          "0\tregion\tb\\n", "0\tcount\t3", ""])

    def test_damage_is_named(self):
        start = b"__rec=node,id=20,attr=8,data=a,parent=3\n__rec=ctx,attr=20,data=x\n"
        for damage, cause in (
                (b"__rec=ctx,ref=99", "node 99 is used"),
                (b"__rec=ctx,attr=20=20,data=x", "differ in length"),
                (b"__rec=ctx,attr=3,data=x", "is none"),
                (b"__rec=ctx,ref=18446744073709551616", "64 bits"),
                (b"__rec=ctx,attr=20,data=x\0y", "stray bytes"),
                (b"hello", "no node, ctx or globals"),
                (b"__rec=node,id=20,attr=8,data=b,parent=3", "defined twice"),
                (b"__rec=node,id=21,attr=20,data=b,parent=21\n__rec=ctx,ref=21", "own ancestor"),
                (b"__rec=node,id=21,attr=8,data=b,parent=21\n__rec=ctx,attr=21,data=", "cycle")):
            with self.subTest(cause):
                records, error = profile("records", self.save(start + damage + b"\n"), status=1)
                self.assertEqual(records, [{"a": "x"}])
                self.assertRegex(error, rf"made\.cali: line [34], byte \d+: .*{cause}")

    def test_random_damage(self):
        chance = random.Random(SEED)
        for path in data("caliper", "made-mpi-messages").glob("*.cali"):
            (self.folder / path.name).write_bytes(path.read_bytes())
        text = (self.folder / "rank-0.cali").read_bytes()
        for _ in range(30):
            damaged = bytearray(text)
            for _ in range(2):
                damaged[chance.randrange(10, len(text))] = chance.choice(b"0123456789=,\\\n-")
            (self.folder / "rank-0.cali").write_bytes(damaged)
            run("cortex-profile", "table", self.folder, status=None)
            run("cortex-replay", "--check", self.folder, status=None)


if __name__ == "__main__":
    main()
