"""Our messages against those of the installed MPICH, on seeded random programs, placements and
settings. CORTEX_SEED and CORTEX_PROGRAMS give other ones, and more."""

import os
import random
import subprocess

import harness
from harness import BUILD, replay, rows, some, steps_by_record, steps_of_log
from program import Program
from tracefile import save

PLAY = BUILD / "tests" / "oracle" / "play"
PROGRAMS = int(os.environ.get("CORTEX_PROGRAMS", "16"))

# Reduce_scatter's noncommutative is missing, because MPICH aborts where it does not apply.
ALGORITHMS = {
    "BARRIER_INTRA": "dissemination smp",
    "BCAST_INTRA": "binomial scatter_recursive_doubling_allgather scatter_ring_allgather smp",
    "REDUCE_INTRA": "binomial reduce_scatter_gather smp",
    "ALLREDUCE_INTRA": "recursive_doubling reduce_scatter_allgather smp",
    "ALLGATHER_INTRA": "brucks recursive_doubling ring",
    "ALLGATHERV_INTRA": "brucks recursive_doubling ring",
    "ALLTOALL_INTRA": "brucks pairwise pairwise_sendrecv_replace scattered",
    "ALLTOALLV_INTRA": "pairwise_sendrecv_replace scattered",
    "REDUCE_SCATTER_INTRA": "pairwise recursive_doubling recursive_halving",
    "SCAN_INTRA": "recursive_doubling smp",
    "GATHER_INTER": "linear local_gather_remote_send",
    "SCATTER_INTER": "linear remote_send_local_scatter",
}
CHOICES = {
    **{f"{name}_ALGORITHM": values.split() for name, values in ALGORITHMS.items()},
    "DEVICE_COLLECTIVES": ["none", "all", "percoll"],
    "BCAST_DEVICE_COLLECTIVE": [0], "ALLREDUCE_DEVICE_COLLECTIVE": [0],
    "ALLTOALL_THROTTLE": [0, 1, 3], "ALLGATHERV_PIPELINE_MSG_SIZE": [0, 5000],
    "GATHERV_INTER_SSEND_MIN_PROCS": [-1, 0, 3],
    "BCAST_MIN_PROCS": [2], "BCAST_SHORT_MSG_SIZE": [100], "BCAST_LONG_MSG_SIZE": [20000],
}


def random_settings(rng, size):
    share = rng.choice([0, 0, 0.3, 0.8])
    settings = {name: rng.choice(values) for name, values in CHOICES.items()
                if rng.random() < share}
    if rng.random() < 0.6:
        settings.update(NUM_CLIQUES=rng.randint(1, size - 1), CLIQUES_BY_BLOCK=rng.randrange(2))
    else:
        settings.update(NOLOCAL=1)
    return {f"MPIR_CVAR_{name}": str(value) for name, value in settings.items()}


def read_log(path):
    """The rank's node, and the entries of each call."""
    node, *calls = path.read_text().split("call\n")
    return node.split()[1], [[line.split() for line in call.splitlines()] for call in calls]


class Oracle(harness.TestCase):
    def run_mpich(self, program, settings, folder):
        for rank, plan in enumerate(program.plans):
            (folder / f"plan-{rank}.txt").write_text("".join(f"{line}\n" for line, _ in plan))
        result = subprocess.run(
            [os.environ["MPIEXEC"], "-launcher", "fork", "-iface", "lo",
             "-n", str(len(program.plans)), PLAY],
            cwd=folder, env={"PATH": os.environ["PATH"], "UCX_TLS": "self,sm",
                             "MPIEXEC_TIMEOUT": "120", **settings},
            stdin=subprocess.DEVNULL, capture_output=True, text=True,  check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return zip(*(read_log(folder / f"probe-{rank}.log") for rank in range(len(program.plans))))

    def compare(self, seed):
        rng = random.Random(seed)
        size = rng.choice([2, 3, 4, 5, 6, 7, 8, 8, 9, 11, 13, 16])
        program, settings = Program(size, rng), random_settings(rng, size)
        for _ in range(150):
            program.add_random_call()
        folder = save(self.folder / str(seed), program.ranks)
        nodes, logs = self.run_mpich(program, settings, folder)
        (folder / "nodes").write_text("\n".join(nodes))
        options = ["--nodes", folder / "nodes", folder,
                   *(f"--set={name}={value}" for name, value in settings.items())]
        ours = steps_by_record(rows(*options))
        for rank, (plan, log) in enumerate(zip(program.plans, logs)):
            self.assertEqual(len(plan), len(log))
            for (line, index), entries in zip(plan, log):
                expected = steps_of_log(entry for entry in entries if entry != ["network"])
                self.assertEqual(ours[rank, index], expected, f"rank {rank}: {line}; {settings}")
                sends = [peer for op, peer, *_ in expected if op == "send"]
                if sends != [rank]:  # alone in a communicator, MPICH does without UCX
                    self.assertEqual(entries.count(["network"]), len(sends))
        self.assertIn("none of them buffered", replay("--check", *options).stdout)

    def test_random_programs(self):
        if not PLAY.exists():
            self.skipTest("the probe needs the static library of MPICH 4.0.2 with ch4:ucx (Debian "
                          "12's libmpich-dev), and configure did not find it")
        for seed in some(range(harness.SEED, harness.SEED + PROGRAMS)):
            with self.subTest(seed=seed):
                self.compare(seed)


if __name__ == "__main__":
    harness.main()
