"""Running, blocked and preempted time, carried by LTTng."""
import json
import os

from harness import NO_LIBRARY_CALLS, CTRACE, WORKLOADS
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side
from service_harness import wait_until
from surroundings import needs_perf_events

load_tests = side_by_side

MODES = ["--lttng=packed", "--lttng=events"]
PARTS = "running_ns", "blocked_ns", "preempted_ns"
OWN_SESSION = {"CTRACE_LTTNG": "packed", "CTRACE_OPTIONS": "--cpu"}

# For each line of input it naps and spins so many times: 1 ms and 1 ms of processor time.
NAPS = r"""
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    __attribute__((noipa)) void nap(void) { usleep(1000); }
    __attribute__((noipa)) void spin(void)
    {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 1000; clock() < end;)
            continue;
    }
    __attribute__((noipa)) void serve(int rounds)
    {
        while (rounds--)
            nap(), spin();
    }
    int main(int argc, char **argv)
    {
        char line[32];
        if (argc > 1)
            serve(atoi(argv[1]));
        while (argc == 1 && puts("ready") >= 0 && !fflush(stdout) && fgets(line, 32, stdin))
            serve(atoi(line));
    }
"""


class Split(LttngCase):
    def setUp(self):
        super().setUp()
        needs_perf_events(self)

    def functions(self, *arguments):
        return {function["name"]: function for function in self.report(*arguments)["functions"]}

    def assert_whole_split(self, rounds, *arguments):
        """Only switches that are in step with the calls keep the two functions apart."""
        functions = self.functions(*arguments)
        nap, spin = functions["nap"], functions["spin"]
        self.assertEqual(nap["calls"], rounds)
        self.assertGreater(nap["blocked_ns"], rounds * 0.9e6)
        self.assertGreater(spin["running_ns"], rounds * 0.9e6)
        self.assertLess(spin["blocked_ns"], rounds * 0.005e6)
        for function in nap, spin:
            self.assertAlmostEqual(sum(function[part] for part in PARTS), function["self_ns"],
                                   delta=50000)


class Recorded(Split):
    def test_both_modes_split_the_time(self):
        self.compile(NAPS, NO_LIBRARY_CALLS)
        for mode in MODES:
            self.record(mode, "--cpu", "sh", "-c", "./prog 400 && ./prog 100")
            self.assertNotIn("warnings", self.report())
            self.assert_whole_split(500)
            named = self.execute(*BABELTRACE, "ctrace.data", *FILTER).stdout
            self.assertNotIn("ctrace_packed:switches", named)

    def test_the_server_runs_for_as_long_as_the_kernel_says(self):
        self.compile(WORKLOADS / "server.c", "-O2")
        self.record("--lttng", "--cpu", "--memory", "./prog")
        raw = self.report("--raw")
        self.assertNotIn("warnings", raw)
        running_ns = sum(function["running_ns"] for function in raw["functions"])
        self.assertAlmostEqual(running_ns / (raw["utime_ns"] + raw["stime_ns"]), 1, delta=0.1)

    def test_calls_that_are_open_at_a_sudden_end_are_split_too(self):
        self.compile("""
            #include <sys/wait.h>
            #include <unistd.h>
            __attribute__((noipa)) void quit(void) { _exit(0); }
            int main(void) { fork() ? (void)wait(NULL) : quit(); }
        """)
        for mode in MODES:
            self.record(mode, "--cpu", "./prog")
            self.assertNotIn("neither running", self.ctrace("report").stderr)

    def test_switches_that_fill_many_events(self):
        self.compile("""
            #include <sys/wait.h>
            #include <unistd.h>
            int there[2], back[2];
            __attribute__((noipa)) void bounce(int in, int out)
            {
                char byte = 0;
                for (int i = 0; i < 3000; i++)
                    write(out, &byte, 1), read(in, &byte, 1);
            }
            int main(void)
            {
                pipe(there), pipe(back);
                fork() ? bounce(back[0], there[1]) : bounce(there[0], back[1]);
                wait(NULL);
            }
        """, "-w")
        self.record("--lttng", "--cpu", "taskset", "-c", min(os.sched_getaffinity(0)), "./prog")
        self.assertNotIn("warnings", self.report())
        figures = json.loads(self.ctrace("stat", "--format=json", "--inside=bounce").stdout)
        self.assertGreater(figures["context_switches"], 2900)

    def test_a_relay_keeps_each_senders_switches_apart(self):
        self.compile(NAPS, NO_LIBRARY_CALLS)
        _, url, _ = self.start_relay()
        # In namespaces of their own, both programs have the same pid.
        launcher = self.namespace("--pid", "--fork", "--mount-proc")
        for recording in [self.start(*launcher, CTRACE, "record", "--lttng-url", url, "--cpu",
                                     "sh", "-c", f"./prog {rounds}") for rounds in (200, 300)]:
            self.assertEqual(recording.wait(60), 0, recording.stderr.read())
        self.assert_whole_split(500, "relay")
        self.record("--lttng-url", url, "./prog", "1")
        self.assertIn("some processes have no context switches",
                      self.ctrace("report", "relay").stderr)

    def test_damage_leaves_time_unsplit_and_says_so(self):
        self.compile(NAPS, NO_LIBRARY_CALLS)
        self.record("--lttng", "--cpu", "./prog", "300")
        magic = b"ctswitch"
        stream = max(self.dir.glob("ctrace.data/**/calls_*[0-9]"),
                     key=lambda path: path.read_bytes().count(magic))
        whole = stream.read_bytes()
        middle = whole.index(magic, whole.rindex(magic) // 2)
        stream.write_bytes(whole[:middle] + whole[middle:].replace(magic, b"damaged!", 3))
        warnings = self.ctrace("report").stderr
        self.assertIn("context switches are damaged", warnings)
        self.assertIn("neither running", warnings)
        functions = self.functions()
        self.assertLess(functions["spin"]["blocked_ns"], 1.5e6)
        self.assertGreater(functions["nap"]["blocked_ns"], 100e6)


class OwnSession(Split):
    def setUp(self):
        super().setUp()
        self.compile(NAPS, NO_LIBRARY_CALLS)
        self.start_daemon()

    def test_a_whole_run(self):
        self.session(events="ctrace_packed:*")
        self.execute("./prog", "100", env=OWN_SESSION)
        self.lttng("destroy", "s")
        self.assert_whole_split(100, "s")

    def test_a_stretch_of_a_service_has_its_cpu_use(self):
        self.session(events="ctrace_packed:*", create=["--snapshot"], start=False)
        service = self.start_service(env=OWN_SESSION)
        service.serve(100)
        self.lttng("start", "s")
        service.serve(200)

        def has_arrived():
            self.lttng("snapshot", "record", "--session=s")
            newest = max((self.dir / "s").iterdir(), key=os.path.getmtime)
            if self.ctrace("report", "--inside=spin", newest, status=None).returncode:
                return False
            functions = self.functions(newest, "--inside=spin")
            spin = functions.get("spin", {})
            return (spin.get("calls", 0) >= 200
                    and spin["self_ns"] - sum(spin[part] for part in PARTS) < 50000 and newest)

        snapshot = wait_until(has_arrived, "the last calls")
        self.assertLess(self.functions(snapshot)["nap"]["calls"], 300)
        for function, lowest, highest in ("nap", 0, 20), ("spin", 10, 100):
            figures = json.loads(
                self.ctrace("stat", "--format=json", "--inside", function, snapshot).stdout)
            self.assertTrue(lowest < figures["cpu_percent"] <= highest, figures)
        figures = json.loads(self.ctrace("stat", "--format=json", snapshot).stdout)
        self.assertIn("cpu_percent", figures)
