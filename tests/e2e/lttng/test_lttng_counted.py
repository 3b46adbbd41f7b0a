"""Counted calls stay exact through the forwarder, Babeltrace and snapshots."""
import json
import re
import signal

from surroundings import needs_perf_events
from harness import NO_LIBRARY_CALLS, arcs_of, calls_of
from lttng_harness import BABELTRACE, FILTER, LttngCase, side_by_side
from service_harness import SERVICE, served

load_tests = side_by_side

ROUNDS = 300
CALLS = {"main": 1, "batch": ROUNDS, "pair": ROUNDS * 50000, "leaf": ROUNDS * 100000}

PROGRAM = f"""
    #include <signal.h>
    #define TRACED __attribute__((noipa))
    static volatile int sum;

    TRACED static void leaf(void) {{ sum++; }}
    TRACED static void pair(void) {{ leaf(); leaf(); sum++; }}

    /** @ProfileCaption("#1") */
    TRACED static void batch(int n) {{ while (n--) pair(); }}

    int main(int argc, char **argv)
    {{
        for (int i = 0; i < {ROUNDS}; i++)
            batch(50000);
        return argc > 1 ? raise(SIGKILL) : 0;
    }}
"""


class Counted(LttngCase):
    def setUp(self):
        super().setUp()
        self.env["CTRACE_COUNTING"] = "all"

    def sink(self, *graph):
        return json.loads(self.execute(*BABELTRACE, *graph, "--component=sink.ctrace.report",
                                       "--params=format=json").stdout)

    def check_every_reader(self, *command, status=0):
        self.compile(PROGRAM, "-O2", NO_LIBRARY_CALLS)
        line = self.record(*command, status=status).stderr
        self.assertIn(f"ctrace: {sum(CALLS.values()):,} calls", line)
        expected = self.report()
        self.assertEqual((calls_of(expected), expected["complete"]), (CALLS, True))
        for graph in [], FILTER:
            report = self.sink("ctrace.data", *graph)
            self.assertEqual((calls_of(report), arcs_of(report), report["complete"]),
                             (CALLS, arcs_of(expected), True))
            found, wanted = [function["self_ns"] for each in [report, expected]
                             for function in each["functions"] if function["name"] == "leaf"]
            self.assertAlmostEqual(found, wanted, delta=wanted / 100)
        return line

    def test_files(self):
        self.assertIn("tiny functions were counted", self.check_every_reader("./prog"))
        printed = self.execute(*BABELTRACE, "ctrace.data").stdout
        self.assertLessEqual({"counting", "counter", "count", "counted_call", "sample"},
                             set(re.findall(r"^\[.*?\] \(.*?\) (\w+):", printed, re.M)))
        self.record("./prog")  # The directory counts as a trace, and is replaced.

    def test_files_of_a_killed_program(self):
        self.check_every_reader("./prog", "die", status=128 + signal.SIGKILL)

    def test_packed_events(self):
        self.check_every_reader("--lttng=packed", "./prog")

    def test_packed_events_of_a_killed_program(self):
        self.check_every_reader("--lttng=packed", "./prog", "die", status=128 + signal.SIGKILL)

    def test_running_time_moves_with_the_time(self):
        needs_perf_events(self)
        self.compile(PROGRAM, "-O2")
        for options in [], ["--lttng=packed"]:
            self.record("--cpu", *options, "./prog")
            functions = {function["name"]: function for function in self.report()["functions"]}
            self.assertGreater(functions["leaf"]["running_ns"] + functions["pair"]["running_ns"],
                               functions["batch"]["running_ns"])
            for function in functions.values():
                parts = [function[f"{state}_ns"] for state in ["running", "blocked", "preempted"]]
                self.assertEqual(sum(parts), function["self_ns"])
                self.assertGreaterEqual(min(parts), 0)

    def test_counts_that_a_trimmer_drops_are_missed(self):
        self.compile(PROGRAM, "-O2")
        self.record("./prog")
        events = self.execute(*BABELTRACE, "--clock-seconds", "ctrace.data", *FILTER).stdout
        end = re.search(r"^\[([\d.]+)\].* ctrace:function_piece", events, re.M)[1]
        report = self.sink("ctrace.data", *FILTER, "--component=filter.utils.trimmer",
                           f'--params=end="{end}"')
        self.assertFalse(report["complete"])

    def test_a_session_that_starts_late_has_the_calls_from_then_on(self):
        self.compile(SERVICE, "-O2")
        self.start_daemon()
        # On a busy machine, a channel that does not block would discard calls.
        self.session("early", events="ctrace_packed:*", channel=["--blocking-timeout=inf"])
        service = self.start_service(env={"CTRACE_LTTNG": "packed"})
        service.serve(100000)
        self.session("late", events="ctrace_packed:*", channel=["--blocking-timeout=inf"])
        service.serve(100000)
        self.assertEqual(service.finish(), (0, ""))
        self.lttng("destroy", "--all")
        early = self.report("early")
        self.assertNotIn("warnings", early)
        self.assertEqual(calls_of(early), served(200000, whole=True))
        late = self.report("late")
        self.assertNotIn("damaged", " ".join(late["warnings"]))
        self.assertIn(calls_of(late)["parse"], range(100000, 200001))

    def test_a_snapshot_has_the_counts_of_a_quiet_thread(self):
        self.compile(SERVICE, "-O2")
        service = self.start_service(env={"CTRACE_OUTPUT": "live"})
        service.serve(1000)
        self.ctrace("snapshot", "-o", "copy", "live")
        service.serve(5)
        self.assertEqual(service.finish(), (0, ""))
        report = self.report("copy")
        self.assertEqual((calls_of(report), report["complete"]), (served(1000, whole=True), True))
        self.assertEqual(len(list(self.dir.glob("copy/*/.counters-*"))), 1)
