"""`ctrace snapshot`, and reading while a program runs, in each mode of recording."""
import contextlib
import resource
import shutil
import subprocess
import unittest

from harness import CTRACE, Case, calls_of

# Runs until its standard input closes.
BUSY = """
    #include <poll.h>
    #include <unistd.h>
    void leaf(void) {}
    void batch(void) { for (int i = 0; i < 3000; i++) leaf(); }
    void serve(int rest_ms) {
        struct pollfd input = {0, POLLIN};
        batch();
        write(1, "\\n", 1);
        while (!poll(&input, 1, rest_ms)) batch();
    }
    int main(int argc, char **argv) { serve(argc - 1); }
"""
ARCS = {("main", "serve"), ("serve", "batch"), ("batch", "leaf")}


def all_arcs(report):
    """With those of resumed calls, which have no count."""
    names = [function["name"] for function in report["functions"]]
    return {(names[arc["caller"]], names[arc["callee"]]) for arc in report["arcs"]}


class Snapshot(Case):
    def setUp(self):
        super().setUp()
        self.compile(BUSY)

    @contextlib.contextmanager
    def running(self, *arguments):
        with subprocess.Popen([CTRACE, "record", *arguments], cwd=self.dir, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as recorder:
            recorder.stdout.readline()
            yield

    def test_a_growing_trace_reads_soundly(self):
        for mode in ([], ["--summary"]):
            with self.subTest(mode), self.running(*mode, "./prog", "slowly"):
                reports = [self.report() for _ in range(20)]
                self.ctrace("snapshot", "-o", f"copy{len(mode)}")
                reports += [self.report(f"copy{len(mode)}"), self.report()]
                counts = [calls_of(report)["leaf"] for report in reports]
                self.assertEqual([report["complete"] for report in reports], [True] * 22)
                self.assertEqual(counts, sorted(counts))
                self.assertGreater(counts[-1], counts[0])
                self.assertEqual(reports[-2]["times"] == "sampled", bool(mode))
                self.assertNotIn("sampler", str(reports[-2].get("warnings")))

    def test_snapshots_of_a_flight_recorder_have_sound_stacks(self):
        with self.running("--last", "256K", "./prog"):
            for i in range(20):
                self.ctrace("snapshot", "ctrace.data", "-o", "copy")
                report = self.report("copy")
                self.assertLessEqual(all_arcs(report), ARCS)
                self.assertIn(("main", "serve"), all_arcs(report))
                for warning in report.get("warnings", []):
                    self.assertRegex(warning, "^copy: (--last has dropped the older calls$|"
                                              "it fully covers only the last )")
                if i % 10 == 0:
                    self.execute("babeltrace2", "-o", "dummy", "copy")
                shutil.rmtree(self.dir / "copy")
        self.assertFalse(self.report()["complete"])

    def test_a_copy_of_a_finished_trace_gives_the_same_report(self):
        self.record()
        (self.dir / "copy").mkdir()
        self.ctrace("snapshot", "-o", "copy/")
        self.assertEqual(self.report("copy"), self.report())

    def test_damage_is_carried_over_as_a_loss(self):
        self.record()
        stream = max(self.dir.glob("ctrace.data/*/stream-*"), key=lambda path: path.stat().st_size)
        stream.write_bytes(stream.read_bytes()[:9000])
        self.assertIn("cut short", self.ctrace("snapshot", "-o", "copy").stderr)
        self.assertFalse(self.report("copy")["complete"])
        self.execute("babeltrace2", "-o", "dummy", "copy")

    def test_refusals_leave_nothing(self):
        self.record()
        self.write("taken/precious", "")
        before = set(self.dir.rglob("*"))
        for arguments, message in {"": "-o COPY", "-o taken": "exists already",
                                   "-o main.c": "exists already",
                                   "taken -o copy": "not a file trace",
                                   "nowhere -o copy": "No such file",
                                   "-o copy": "too large"}.items():
            result = self.ctrace(
                "snapshot", *arguments.split(), status=2,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
            self.assertIn(message, result.stderr)
        self.assertEqual(set(self.dir.rglob("*")), before)

    def test_an_interrupt_leaves_nothing(self):
        self.record()
        before = set(self.dir.rglob("*"))
        stopped = self.execute(
            "gdb", "-batch", "-ex", "handle SIGTERM nostop", "-ex", "tbreak g_mkdtemp_full",
            "-ex", "run", "-ex", "finish", "-ex", "signal SIGTERM",
            "--args", CTRACE, "snapshot", "-o", "copy")
        self.assertIn("terminated with signal SIGTERM", stopped.stdout)
        self.assertEqual(set(self.dir.rglob("*")), before)


if __name__ == "__main__":
    unittest.main()
