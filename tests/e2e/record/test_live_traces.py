"""`record` destroys no recording: neither a live one, nor an old one for the sake of nothing."""
import os
import signal

from harness import CTRACE, calls_of
from lttng_harness import LttngCase
from service_harness import SERVICE, served, wait_until


class LiveTraces(LttngCase):
    def setUp(self):
        super().setUp()
        self.compile(SERVICE)

    def record_requests(self, count, *options):
        self.record(*options, "sh", "-c", f"echo {count} | ./prog")

    def requests(self, trace):
        return calls_of(self.report(trace))["handle"]

    def assert_refused(self, *options):
        run = self.record(*options, "echo", "ran", status=125)
        self.assertEqual(run.stdout, "")
        self.assertIn("is still being recorded into", run.stderr)

    def test_a_live_folder_is_refused(self):
        for launcher, env in (([CTRACE, "record"], {}), ([CTRACE, "record", "--summary"], {}),
                              ([CTRACE, "record", "--lttng"], {}),
                              ([], {"CTRACE_OUTPUT": "ctrace.data"})):
            with self.subTest(launcher=launcher[1:], env=env):
                self.execute("rm", "-rf", "ctrace.data")
                service = self.start_service(*launcher, env=env)
                self.assert_refused()
                service.serve(3)
                service.finish()
                self.assertEqual(calls_of(self.report()), served(3, whole=True))

    def test_a_program_that_outlives_record_keeps_its_folder(self):
        service = self.start_service(CTRACE, "record")
        os.kill(service.process.pid, signal.SIGKILL)
        os.waitid(os.P_PID, service.process.pid, os.WEXITED | os.WNOWAIT)
        self.assert_refused()

    def test_a_live_old_folder_is_not_deleted(self):
        self.record_requests(1)
        self.start_service(CTRACE, "record", "-o", "ctrace.data.old")
        self.assert_refused()
        self.assertEqual(self.requests("ctrace.data"), 1)

    def test_one_of_eight_wins(self):
        for last in None, 1, 2:
            rivals = [self.start(CTRACE, "record", "./prog") for _ in range(8)]
            winner, = [rival for rival in rivals if rival.stdout.readline()]
            winner.communicate(f"{(last or 0) + 1}\n")
            self.assertEqual(sorted(rival.wait() for rival in rivals), [0] + [125] * 7)
            self.assertEqual(self.requests("ctrace.data"), (last or 0) + 1)
            if last:
                self.assertEqual(self.requests("ctrace.data.old"), last)

    def test_a_run_that_records_nothing_pushes_nothing_out(self):
        for count in 1, 2:
            self.record_requests(count)
        for command in (["true"], ["--inside=absent", "./prog"], ["--lttng", "true"],
                        ["--summary", "true"], ["env", "-i", "./prog"]):
            with self.subTest(command):
                self.assertIn("The earlier traces stay", self.record(*command).stderr)
                self.assertEqual([self.requests(path) for path in sorted(
                    self.dir.glob("ctrace.data*"))], [2, 1])

    def test_nor_does_one_that_is_killed_or_leaves_a_child_behind(self):
        for traces in 1, 2:
            self.record_requests(traces)
            for script in ("kill -9 $PPID", "sleep 0.3 >/dev/null 2>&1 &") * 2:
                self.record("sh", "-c", script, status=None)
            self.record("true")
            self.assertEqual([self.requests(path) for path in sorted(
                self.dir.glob("ctrace.data*"))], [2, 1][-traces:])

    def test_an_output_does_not_replace_a_part_of_a_trace(self):
        self.record_requests(1)
        for path in self.dir.glob("ctrace.data/*/stream-*"):
            self.assertIn("lies in a trace", self.ctrace("report", "-o", path, status=2).stderr)
        self.assertEqual(self.requests("ctrace.data"), 1)

    def test_record_tells_of_a_child_that_outlives_its_session(self):
        line = self.record("--lttng", "sh", "-c", "./prog; sleep 3 >/dev/null 2>&1 &").stderr
        self.assertIn("a child process still runs, and is no longer recorded", line)

    def test_a_launcher_may_end_before_its_program_starts(self):
        self.record_requests(1)
        os.mkfifo(self.dir / "go")
        self.record("sh", "-c", "(read n <go; echo $n | ./prog; touch done) >/dev/null 2>&1 &")
        (self.dir / "go").write_text("5\n")
        wait_until((self.dir / "done").exists, "the program")
        self.assertEqual((self.requests("ctrace.data"), self.requests("ctrace.data.old")), (5, 1))

    def test_the_oldest_trace_goes_once_there_are_calls(self):
        for count in 1, 2:
            self.record_requests(count)
        self.start_service(CTRACE, "record")
        wait_until(lambda: len(list(self.dir.glob("ctrace.data*"))) == 2, "its deletion")
