"""Translators and generators in Python, through cortex-replay and through the C interface."""

import ast
import shutil
import textwrap

import harness
from harness import BUILD, SOURCE, events, parse_rows, replay, rows, run
from tracefile import ANY, BYTE, CALLS, DOUBLE, INT, SUM, WORLD, Rank, save, status, trace

RING = SOURCE / "examples" / "ring-bcast.py"
MPI_CALLS = [call for call in CALLS.values() if call.is_mpi]

# Stands in for every call: runs ACTION on its name, thread and arguments.
EVERY_CALL = """
for name in dir(cortex):
    if name.startswith("MPI") and type(getattr(cortex, name)) is type(len):
        globals()[name] = lambda thread, name_=name, **args: {}
"""


def sends(table, call):
    return [(row.rank, row.peer, row.bytes) for row in table
            if row.op == "send" and row.call == call]


def sample_arguments(call):
    """A value for each field, as Python sees it. All lengths are 2, and this rank is the root."""
    lengths = {field.length for field in call.fields}

    def one(field, seed):
        return {"string": f"text é{seed}", "range": [seed, seed + 1, -1],
                "status": (seed, seed + 1, seed + 2)}.get(field.encoding, seed)

    def value(field, seed):
        if field.name in lengths or field.name in ("root", "commrank", "oldcommrank"):
            return 2
        if field.shape in ("VALUE", "OPTIONAL"):
            return one(field, seed) if call.stored else 0
        pair = [one(field, seed), one(field, seed + 50)]
        return [pair, pair[:1]] if field.shape == "LISTS" else pair

    return {field.name: value(field, 30 + i) for i, field in enumerate(call.fields)}


def nested(arguments):
    """Turns position.in and position.out into one dictionary."""
    result = {}
    for name, value in arguments.items():
        outer, _, inner = name.partition(".")
        result[outer] = {**result.get(outer, {}), inner: value} if inner else value
    return result


def record_samples(rank, calls):
    def encoded(value):
        if isinstance(value, list):
            return list(map(encoded, value))
        return status(value[1], value[2], size=value[0]) if isinstance(value, tuple) else value

    for call in calls:
        rank.record(call, at=(0, 0),
                    **{name: encoded(value) for name, value in sample_arguments(call).items()})


class Scripted(harness.TestCase):
    def setUp(self):
        super().setUp()
        # Python leaves memory behind when it ends.
        (self.folder / "leaks").write_text("leak:libpython3\n")
        self.options = {"cwd": self.folder, "env": {
            "LSAN_OPTIONS": f"suppressions={self.folder}/leaks:print_suppressions=0"}}

    def script(self, text, name="script.py"):
        path = self.folder / name
        path.write_text("import cortex\n" + textwrap.dedent(text), encoding="utf-8")
        return path

    def trace(self, size, program):
        return trace(self.folder / "trace", size, program)

    def replay(self, script, *arguments, **options):
        return replay("--python", script, *arguments, **self.options, **options)

    def rows(self, script, *arguments):
        return parse_rows(self.replay(script, "--check", "--format", "tsv", *arguments).stdout)

    def client(self, ranks, *, module="script", cls="-", generator="-", source="-", **options):
        return run("tests/common/python-client", "out", ranks, module, cls, generator, source,
                   **self.options, **options)

    def delivered(self):
        return events("none", self.folder / "out.meta")


class Translators(Scripted):
    def test_ring_broadcast_on_a_split(self):
        def program(r):
            r.Comm_split(color=r.rank % 2, key=-r.rank, newcomm=4)
            r.Bcast(count=20000, datatype=DOUBLE, root=1, comm=4)
            r.Allreduce(count=3, datatype=INT, op=SUM)

        made = self.trace(6, program)
        table = self.rows(RING, made)
        # The rings are 4 2 0 and 5 3 1, and 160000 bytes are two whole pieces and a rest.
        self.assertEqual(sends(table, "MPI_Bcast"),
                         [(rank, peer, size) for rank, peer in ((0, 4), (1, 5), (2, 0), (3, 1))
                          for size in (65536, 65536, 160000 - 2 * 65536)])
        self.assertEqual([row for row in table if row.call != "MPI_Bcast"],
                         [row for row in rows(made) if row.call != "MPI_Bcast"])

    def test_a_simulators_trace_holds_the_scripts_messages(self):
        made = self.trace(3, lambda r: r.Bcast(count=100, root=2))
        self.replay(RING, "--format", "dumpi", "-o", "written", made)
        self.assertEqual(harness.own_messages(rows(self.folder / "written")),
                         [(0, 1, 100), (2, 0, 100)])

    def test_posting_every_call_back_changes_nothing(self):
        script = self.script(EVERY_CALL.format("getattr(cortex, name_)(thread, **args)"))
        for name in "lulesh-8", "npb-ft-8", "comms-intra-7":
            source, = harness.data().glob(f"*/{name}")
            self.assertEqual(self.rows(script, source), rows(source), name)

    def test_a_wildcard_receive_can_be_posted_back(self):
        def program(r):
            r.Send(count=5, dest=1, tag=9) if r.rank == 0 else r.Recv(count=5, source=ANY, tag=ANY)

        script = self.script("def MPI_Recv(thread, **args): cortex.MPI_Recv(thread, **args)")
        self.assertEqual([(row.op, row.peer, row.tag)
                          for row in self.rows(script, self.trace(2, program))],
                         [("send", 1, 9), ("recv", 0, 9)])

    def test_posted_collectives_become_messages(self):
        script = self.script("""
            from cortex import *
            def MPI_Allreduce(thread, count, datatype, op, comm):
                MPI_Reduce(thread, count, datatype, op, 0, comm)
                MPI_Bcast(thread, count, datatype, 0, comm)""")
        made = self.trace(4, lambda r: r.Allreduce(count=2, datatype=INT, op=SUM))
        tree = [(0, 1), (0, 2), (2, 3)]
        self.assertCountEqual(sends(self.rows(script, made), "MPI_Allreduce"),
                              [(*ends, 8) for edge in tree for ends in (edge, edge[::-1])])

    def test_new_requests_leave_the_programs_alone(self):
        def program(r):
            r.Irecv(count=7, source=1 - r.rank, request=2)
            r.Barrier()
            r.Send(count=7, dest=1 - r.rank)
            r.Wait(request=2)

        self.script("""
            class Barrier:
                def MPI_Barrier(self, thread, comm):
                    pair = [cortex.new_request(), cortex.new_request()]
                    cortex.MPI_Irecv(thread, 0, cortex.MPI_BYTE, 1 - thread, -2, comm, pair[0])
                    cortex.MPI_Isend(thread, 0, cortex.MPI_BYTE, 1 - thread, -2, comm, pair[1])
                    cortex.MPI_Waitall(thread, 2, pair)""")
        result = self.client(2, cls="Barrier", source=self.trace(2, program) / "t")
        self.assertEqual((result.stdout, result.stderr), ("module: 0\nmodule: -1\n", ""))
        for calls in self.delivered().values():
            own, first, second, both, _, last = (
                call for call in calls if call.call not in ("MPI_Init", "MPI_Finalize"))
            self.assertEqual((both.requests, last.request),
                             ([first.request, second.request], own.request))

    def test_a_table_copied_before_loading_falls_back_on_mpich(self):
        self.script("")
        self.client(2, source=self.trace(2, lambda r: r.Bcast(count=9, root=0)) / "t")
        self.assertEqual([[(call.call, call.count) for call in calls if hasattr(call, "count")]
                          for calls in self.delivered().values()],
                         [[("MPI_Send", 9)], [("MPI_Recv", 9)]])

    def test_communicators_datatypes_and_placement(self):
        def program(r):
            r.Comm_split(color=r.rank % 2, key=-r.rank, newcomm=4)
            r.Type_contiguous(count=5, oldtype=DOUBLE, newtype=28)
            r.Barrier(comm=4)

        script = self.script("""
            from cortex import *
            def MPI_Barrier(thread, comm):
                print([thread, comm_world_size(), comm_rank(comm), comm_size(comm),
                       comm_remote_size(comm), comm_members(comm), datatype_size(28),
                       datatype_size(29), datatype_size(28 + 65536), datatype_is_basic(28),
                       datatype_is_basic(MPI_INT), datatype_register(28, 1),
                       datatype_register(29, 6), datatype_size(29), get_full_allocation(),
                       get_compute_node_id_from_rank(4), get_compute_node_id_from_rank(5),
                       get_number_of_routers(), get_router_neighbors(0), get_router_location(0)])
            """)
        result = self.replay(script, "--ppn", 2, "--ranks", 3, self.trace(5, program))
        self.assertEqual(ast.literal_eval(result.stderr),
                         [3, 5, 0, 2, 0, [3, 1], 40, -1, -1, False, True, -1, 0, 6,
                          [0, 0, 1, 1, 2], 2, -1, -1, [], []])

    def test_a_script_has_its_neighbours_and_its_files_are_closed(self):
        (self.folder / "sub").mkdir()
        self.script("WORD = 'seen'", "sub/helper.py")
        script = self.script("""
            import helper
            class Log:
                def __init__(self): self.file = open("log", "w")
                def MPI_Init(self, thread, **args): self.file.write(f"{helper.WORD} {thread}\\n")
                def MPI_BCast(self, thread, **args): pass""", "sub/random.py")
        result = self.replay(script, "--python-class", "Log", self.trace(2, lambda r: None))
        self.assertEqual((self.folder / "log").read_text(), "seen 0\nseen 1\n")
        self.assertIn("MPI_BCast translates nothing", result.stderr)
        self.assertFalse((self.folder / "sub/__pycache__").exists())


class EveryCall(Scripted):
    def test_translators_get_what_was_recorded(self):
        rank = Rank(0, 1)
        record_samples(rank, MPI_CALLS)
        script = self.script("""
def plain(value):
    if isinstance(value, cortex.MPI_Status):
        return value.nbytes, value.source, value.tag
    return list(map(plain, value)) if isinstance(value, list) else value
""" + EVERY_CALL.format("print('#', ascii((name_, {k: plain(v) for k, v in args.items()})))"))
        printed = self.replay(script, "--partial", save(self.folder / "all", [rank])).stderr
        self.assertEqual([ast.literal_eval(line[2:]) for line in printed.splitlines()
                          if line.startswith("#")],
                         [(call.name, nested(sample_arguments(call))) for call in MPI_CALLS])

    def test_posts_arrive_as_given_by_position_and_by_name(self):
        calls = [call for call in MPI_CALLS if call.role != "collective"]
        rank = Rank(0, 1)
        record_samples(rank, calls * 2)
        self.script(f"""
            POSTS = {[(call.name, nested(sample_arguments(call))) for call in calls]}
            def real(value):
                if isinstance(value, tuple):
                    return cortex.MPI_Status(nbytes=value[0], source=value[1], tag=value[2])
                return list(map(real, value)) if isinstance(value, list) else value
            def generate(rank):
                for name, args in POSTS:
                    getattr(cortex, name)(rank, *map(real, args.values()))
                for name, args in POSTS:
                    named = {{"".join(key): real(value) for key, value in reversed(args.items())}}
                    getattr(cortex, name)(**named, thread=rank)""")
        self.client(1, generator="generate")
        written, expected = (run("cortex-dump", path).stdout.splitlines() for path in (
            self.folder / "out-0000.bin", save(self.folder / "all", [rank]) / "t-0000.bin"))
        self.assertGreater(len(expected), 4 * len(calls))
        self.assertEqual(written, expected)


class Generators(Scripted):
    def test_traffic_without_a_trace(self):
        self.script("""
            def shift(rank):
                size, status = cortex.comm_world_size(), cortex.MPI_Status()
                status.nbytes, status.cancelled = 12, False
                cortex.MPI_Sendrecv(rank, 3, cortex.MPI_INT, (rank + 1) % size, 7, 3,
                                    cortex.MPI_INT, (rank - 1) % size, 7, cortex.MPI_COMM_WORLD,
                                    status)
                cortex.MPI_Bcast(rank, 10, cortex.MPI_BYTE, 0, cortex.MPI_COMM_WORLD)""")
        self.assertEqual(self.client(3, generator="shift").stdout.count("generator: 0"), 3)
        by_rank = self.delivered()
        self.assertEqual([(call.dest, call.source, call.sendtype, call.comm, call.status, call.stop)
                          for call, *_ in by_rank.values()],
                         [(1, 2, INT, WORLD, [[12, 0, 0]], 0), (2, 0, INT, WORLD, [[12, 0, 0]], 0),
                          (0, 1, INT, WORLD, [[12, 0, 0]], 0)])
        self.assertCountEqual([(call.dest, call.count, call.datatype) for call in by_rank[0][1:]],
                              [(1, 10, BYTE), (2, 10, BYTE)])

    def test_the_simulators_network(self):
        self.script("""
            from cortex import *
            def look(rank):
                if rank == 1:
                    print([get_number_of_routers(), get_number_of_compute_nodes(),
                           get_router_link_bandwidth(2, 3), get_compute_node_bandwidth(5),
                           get_router_neighbors(0), get_router_neighbors(4), get_router_location(2),
                           get_router_location(4), get_compute_node_location(7),
                           get_router_from_compute_node(9), get_router_compute_nodes(2),
                           get_compute_node_id_from_rank(rank), get_full_allocation()])""")
        self.assertEqual(ast.literal_eval(self.client(2, generator="look").stderr),
                         [4, 12, 2.75, 1.25, [3, 1], [], [2], [], [2, 1], 3, [6, 7, 8], 10,
                          [11, 10]])

    def test_a_failed_generator_posts_nothing(self):
        self.script("def half(rank): cortex.MPI_Send(rank, 1, 5, 0, 0, 2); 1 / 0")
        for name, cause in ("half", "ZeroDivisionError"), ("absent", "AttributeError"):
            result = self.client(1, generator=name, status=1)
            self.assertEqual(result.stdout, "module: 0\ngenerator: -1\n")
            self.assertIn(cause, result.stderr)
            self.assertFalse(self.delivered())

    def test_a_module_that_is_missing_fails_the_stream(self):
        result = self.client(1, module="absent", source=self.trace(1, lambda r: None) / "t",
                             status=1)
        self.assertEqual(result.stdout, "module: -1\n")
        self.assertRegex(result.stderr, "(?s)No module named 'absent'.*no Python script is loaded")


class Mistakes(Scripted):
    def setUp(self):
        super().setUp()
        self.made = self.trace(2, lambda r: r.Barrier())

    def test_an_exception_gives_its_traceback_and_no_output(self):
        for statement, last in (("{}['key']", "KeyError: 'key'"),
                                ("raise SystemExit(0)", "SystemExit: 0"),
                                ("cortex.comm_rank(9)", "ValueError: there is no communicator 9")):
            script = self.script(f"def MPI_Barrier(thread, comm):\n    {statement}\n")
            for how in ("--check",), ("-o", "result"):
                said = self.replay(script, *how, self.made, status=1).stderr
                self.assertIn("rank 0, call 1 (MPI_Barrier): the script's MPI_Barrier failed:\n"
                              f'Traceback (most recent call last):\n  File "{script}", line 3, in '
                              f"MPI_Barrier\n    {statement}\n", said)
                self.assertIn(f"\n{last}\n", said)
                self.assertFalse((self.folder / "result").exists())

    def test_wrong_arguments_are_exceptions(self):
        cases = {
            "MPI_Send(0, 1, 5, 1, 0)": "TypeError MPI_Send(): 'comm' is missing",
            "MPI_Send(0, 1, 5, 1, 0, 2, 3)": "TypeError MPI_Send(): too many",
            "MPI_Send(0, 1, 5, 1, 0, 2, size=1)": "TypeError MPI_Send(): there is no 'size'",
            "MPI_Send(0, 1, 5, 1, 0, 2, tag=1)": "TypeError MPI_Send(): 'tag' is given twice",
            "MPI_Barrier(comm=2)": "TypeError MPI_Barrier(): the integer 'thread'",
            "MPI_Send(0, 1.5, 5, 1, 0, 2)": "TypeError MPI_Send(): 'count' takes an integer",
            "MPI_Send(0, None, 5, 1, 0, 2)": "TypeError MPI_Send(): 'count' takes an integer",
            "MPI_Send(0, 2**31, 5, 1, 0, 2)": "OverflowError MPI_Send(): 'count' has 32 bits",
            "MPI_Barrier(0, 65538)": "OverflowError MPI_Barrier(): 'comm' has 16 bits",
            "MPI_File_set_size(0, 1, 2**64)": "OverflowError MPI_File_set_size(): 'size' has 64",
            "MPI_Waitall(0, 3, [2, 3])": "ValueError MPI_Waitall(): 'requests' needs 3 elements",
            "MPI_Waitall(0, -1, [])": "ValueError MPI_Waitall(): 'requests' needs -1 elements",
            "MPI_Waitall(0, 1, [2], [])": "ValueError MPI_Waitall(): 'statuses' needs 1 elements",
            "MPI_Waitall(0, 1, 2)": "TypeError MPI_Waitall(): 'requests' takes a list",
            "MPI_Wait(0, 2, 0)": "TypeError MPI_Wait(): 'status' takes an MPI_Status",
            "MPI_Group_range_incl(0, 3, 1, [[0, 1]], 4)": "ValueError MPI_Group_range_incl()",
            "MPI_Init(0, 1, [3])": "TypeError MPI_Init(): 'argv' takes a string",
            "MPI_Close_port(0, 'a\\0b')": "ValueError embedded null",
            "MPI_Pack(0, 1, 5, 1, {'in': 0}, 2)": "KeyError 'out'",
            "MPI_Status(size=1)": "AttributeError",
            "datatype_size()": "TypeError datatype_size() takes exactly 1"}
        script = self.script(f"""
            def MPI_Init(thread, **args):
                for case in {list(cases)}:
                    try:
                        eval("cortex." + case)
                    except Exception as error:
                        print(type(error).__name__, error)""")
        said = self.replay(script, "--ranks", 0, self.made).stderr.splitlines()
        self.assertEqual([line[:len(start)] for line, start in zip(said, cases.values())],
                         list(cases.values()))

    def test_scripts_that_cannot_be_loaded(self):
        for script, cause in ((self.folder / "absent.py", "FileNotFoundError"),
                              (self.folder, "IsADirectoryError"),
                              (self.script("def (", "a.py"), "SyntaxError"),
                              (self.script("raise SystemExit", "b.py"), "SystemExit"),
                              (self.script("cortex.MPI_Barrier(0, 2)", "c.py"), "needs a rank")):
            result = self.replay(script, self.made, status=1)
            self.assertRegex(result.stderr, f"(?s)cannot be loaded.*{cause}")
            self.assertEqual(result.stdout, "")

    def test_the_check_finds_a_faulty_algorithm(self):
        script = self.script("""
            def MPI_Barrier(thread, comm):
                cortex.MPI_Recv(thread, 0, cortex.MPI_BYTE, 1 - thread, -2, comm)
                cortex.MPI_Send(thread, 0, cortex.MPI_BYTE, 1 - thread, -2, comm)""")
        self.assertIn("deadlock", self.replay(script, "--check", self.made, status=1).stderr)

    def test_a_collective_without_its_counts_fails_the_stream(self):
        script = self.script("""
            def MPI_Barrier(thread, comm):
                cortex.MPI_Allgatherv(thread, -1, 1, 5, None, None, 5, comm)""")
        self.assertIn("it has 0 counts, but its communicator has 2 ranks",
                      self.replay(script, self.made, status=1).stderr)

    def test_output_never_replaces_the_script(self):
        script = self.script("")
        self.replay(script, "-o", script, self.made, status=1)
        self.assertEqual(script.read_text(), "import cortex\n")

    def test_wrong_calls(self):
        self.replay(RING, "--no-translate", self.made, status=2)
        replay("--python-class", "Ring", self.made, status=2)

    def test_without_its_twin_the_command_says_what_is_missing(self):
        alone = shutil.copy(BUILD / "cortex-replay", self.folder)
        self.assertIn(f"needs {alone}-python", run(alone, "--python", RING, self.made,
                                                   status=1).stderr)


if __name__ == "__main__":
    harness.main()
