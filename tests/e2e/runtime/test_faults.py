"""Sudden death, no room and no permission, each brought about for real."""
import os
import re
import shutil
import signal
import subprocess
import tempfile

from harness import BUILD, CTRACE, PLUGIN, ROOT, Case, calls_of
from surroundings import after_mounting

ALL_STEPS = 604000
STEPS_BEFORE = 2000
MODES = [], ["--summary"], ["--last=64M"]
ALONE = {"CTRACE_OUTPUT": "ctrace.data"}


class Misfortune(Case):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(prefix="ctrace-"))
        cls.program = f"{folder}/prog"
        subprocess.run(["gcc", "-O2", "-w", PLUGIN, ROOT / "tests/programs/misfortune.c", "-o",
                        cls.program, "-pthread"], check=True)

    def setUp(self):
        super().setUp()
        shutil.copy(self.program, self.dir)

    def check_babeltrace(self, trace="ctrace.data"):
        """It reads to the end, and finds an entry for each of our calls."""
        read = self.execute("babeltrace2", trace, "-c", "sink.utils.counter", "-p", "step=+0")
        self.assertEqual(read.stderr, "")
        events = int(re.search(r"(\d+) Event message", read.stdout)[1])
        self.assertGreaterEqual(events, sum(calls_of(self.report(trace)).values()))


class SuddenDeath(Misfortune):
    DEATHS = {"_exit": 3, "abort": -signal.SIGABRT, "segfault": -signal.SIGSEGV,
              "kill": -signal.SIGKILL}

    def check_trace(self):
        self.assertEqual(calls_of(self.report()),
                         {"main": 1, "colleague": 1, "work": 2, "step": STEPS_BEFORE, "stand_by": 1,
                          "bring_about": 1})
        self.check_babeltrace()
        info = self.ctrace("info").stdout
        self.assertEqual(re.findall(r"(bring_about|stand_by) .*\n +under (\w+)", info),
                         [("bring_about", "main"), ("stand_by", "colleague")])
        self.assertEqual(re.findall("stood in (.*)", self.replay()),
                         ["bring_about < main", "stand_by < colleague"])

    def test_under_record(self):
        for death, status in self.DEATHS.items():
            with self.subTest(death):
                line = self.record("--no-library-calls", "./prog", death,
                                   status=128 - status if status < 0 else status)
                self.assertIn("2,006 calls", line.stderr)
                self.assertEqual(f"died of signal {-status} " in line.stderr, status < 0)
                self.check_trace()

    def test_with_nobody_to_tidy_up(self):
        for death, status in self.DEATHS.items():
            with self.subTest(death):
                shutil.rmtree(self.dir / "ctrace.data", ignore_errors=True)
                self.execute("./prog", death, env=ALONE, status=status)
                self.check_trace()

    def test_killing_record_loses_nothing(self):
        for options in ["--summary"], ["--last=64M"], []:
            run = self.record(*options, "./prog", "kill-record", status=-signal.SIGKILL)
            self.assertEqual(run.stdout, "unharmed\n")
            report = self.report()
            self.assertEqual((calls_of(report)["step"], report["complete"]), (ALL_STEPS, True))
        self.check_babeltrace()

    def test_a_kill_at_any_moment_leaves_a_readable_trace(self):
        self.compile("""
            #include <pthread.h>
            #include <signal.h>
            #include <stdlib.h>
            #include <unistd.h>
            __attribute__((noipa)) void step(void) {}
            void *spin(void *unused) { for (;;) step(); }
            int main(int argc, char **argv) {
                pthread_t thread;
                for (int i = 0; i < 3; i++)
                    pthread_create(&thread, NULL, spin, NULL);
                usleep(atoi(argv[1]));
                raise(SIGKILL);
            }""")
        for microseconds in range(0, 1200, 100):
            shutil.rmtree(self.dir / "ctrace.data", ignore_errors=True)
            self.execute("./prog", microseconds, status=-signal.SIGKILL,
                         env={**ALONE, "CTRACE_OPTIONS": "--max-size=512K"})
            self.assertEqual(calls_of(self.report())["main"], 1)
            self.check_babeltrace()


class NoRoomNoPermission(Misfortune):
    def check(self, run, cause, trace="ctrace.data"):
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, rf"\Actrace: [^\n]*INCOMPLETE: [^\n]*{cause}[^\n]*\n\Z")
        report = self.report(trace)
        self.assertFalse(report["complete"])
        self.assertIn(calls_of(report)["step"], range(STEPS_BEFORE, ALL_STEPS))
        self.assertRegex(self.ctrace("info", trace).stdout, cause)
        self.check_babeltrace(trace)

    def check_whole(self, run, trace="ctrace.data"):
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, rf"\Actrace: 604,0\d\d calls, .* in \S*{trace}\b")
        self.assertNotIn("INCOMPLETE", run.stderr)
        report = self.report(trace)
        self.assertEqual((calls_of(report)["step"], report["complete"]), (ALL_STEPS, True))

    def as_root(self):
        if os.geteuid():
            self.skipTest("needs root")

    def test_without_a_fault_all_is_there(self):
        self.check_whole(self.record())

    def test_max_size_and_every_output_says_so(self):
        self.check(self.record("--max-size=100K", "./prog"), "--max-size")
        streams = (self.dir / "ctrace.data").glob("*/stream-*")
        self.assertLessEqual(sum(stream.stat().st_size for stream in streams), 100 << 10)
        for command in ("report", "info", "replay", "flame", "slowest work", "export",
                        "stat", "export --format=folded", "diff ctrace.data ctrace.data"):
            with self.subTest(command):
                self.assertIn("incomplete", self.ctrace(*command.split()).stdout.lower())
        for command in ["export", "--format=forp"], ["html"]:
            self.assertRegex(self.ctrace(*command).stdout, r'"complete": ?false')
        self.assertIn("incomplete", self.ctrace("report", "--format=csv").stderr)

    def on_small_disk(self, script):
        (self.dir / "disk").mkdir(exist_ok=True)
        prefix = after_mounting(self, f"mount -t tmpfs -o size=256k none {self.dir}/disk")
        return self.execute(*prefix, "sh", "-c", script, CTRACE)

    def test_a_disk_that_the_trace_fills(self):
        self.check(self.on_small_disk('"$0" record -o disk/t ./prog && cp -a disk/t ctrace.data'),
                   "disk was full")

    def test_a_disk_that_something_else_fills(self):
        self.check(self.on_small_disk('"$0" record -o disk/t ./prog '
                                      '"$0 info disk/t >/dev/null; ! cat /dev/zero >disk/f 2>&-"'
                                      " && cp -a disk/t ctrace.data"), "disk was full")

    def test_a_disk_that_is_full_from_the_start(self):
        run = self.on_small_disk("cat /dev/zero >disk/f 2>&-; CTRACE_OUTPUT=disk/t ./prog")
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, r"\Actrace: not recording: .*No space left on device\n\Z")

    def test_a_limit_on_file_size(self):
        run = self.execute("prlimit", "--fsize=70000", CTRACE, "record", "./prog")
        self.check(run, "ulimit -f")
        self.check_whole(self.record("./prog", "no-file-size"))
        run = self.execute("prlimit", "--fsize=0", "./prog", env={"CTRACE_OUTPUT": "other"})
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, r"\Actrace: not recording: .*File too large\n\Z")

    def test_a_limit_on_descriptors(self):
        self.check_whole(self.record("./prog", "no-descriptors"))
        self.check_whole(self.record("./prog", "close-descriptors"))

    def test_one_spare_descriptor_is_enough_for_one_thread(self):
        self.compile("int main(void) { return 0; }")
        run = self.record("prlimit", "--nofile=4", "./prog")
        self.assertRegex(run.stderr, r"\Actrace: 1 call, [^;]*\Z")

    def test_a_limit_on_memory(self):
        self.check_whole(self.record("./prog", "no-memory"))

    def test_dropped_privileges(self):
        self.as_root()
        for mode in MODES:
            self.check_whole(self.record(*mode, "./prog", "drop-privileges"))

    def test_a_new_root(self):
        self.as_root()
        self.check_whole(self.record("./prog", "change-root"))

    def test_new_namespaces(self):
        self.as_root()
        if self.execute("unshare", "--ipc", "--pid", "--mount", "true", status=None).returncode:
            self.skipTest("namespaces are not allowed here")
        self.check_whole(self.record("./prog", "new-namespaces"))

    def test_an_open_umask(self):
        self.check_whole(self.record("./prog", "open-umask"))
        self.assertEqual({path.stat().st_mode & 0o077 for path in self.dir.glob("*.data/**/*")},
                         {0})

    def test_a_filter_that_kills(self):
        for mode in *MODES, ["--every-call"], ["--keep-slow=work:1us"]:
            self.check_whole(self.record(*mode, "./prog", "allow-list"))
        self.check_whole(self.record("./prog", "allow-list", env={"CTRACE_COUNTING": "all"}))

    def test_a_trace_that_is_truncated(self):
        for files, cause in ("stream-*", "truncated"), (".[a-z]*", "not a status file"):
            run = self.record("./prog", f"{CTRACE} info >&2; truncate -s0 ctrace.data/*/{files}")
            self.assertEqual(run.stdout, "unharmed\n")
            self.assertRegex(run.stderr, f"INCOMPLETE: .*{cause}")

    def test_a_child_that_starts_without_permission(self):
        self.as_root()
        self.dir.chmod(0o755)
        runtime = shutil.copy(BUILD / "libctrace.so.1", self.dir)
        child = f"CTRACE_RUNTIME={runtime} setpriv --reuid=nobody ./prog >/dev/null"
        run = self.record("./prog", child)
        self.assertRegex(run.stderr, r"INCOMPLETE: [^\n]*no permission[^\n]*\n\Z")
        self.assertFalse(self.report()["complete"])

    def test_a_directory_that_becomes_read_only(self):
        freeze = "mount -o bind,ro ctrace.data ctrace.data"
        self.check_whole(self.execute(*after_mounting(self, "true"), CTRACE, "record", "./prog",
                                      freeze))

    def test_a_directory_that_is_moved(self):
        self.check_whole(self.record("./prog", "mv ctrace.data moved"), "moved")

    def test_a_directory_that_is_deleted(self):
        run = self.record("./prog", "rm -r ctrace.data")
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, "INCOMPLETE: the trace directory was deleted")
        self.assertFalse((self.dir / "ctrace.data").exists())

    def test_a_directory_that_is_moved_and_taken_over(self):
        self.compile("int main(void) { return 0; }", output="second")
        run = self.record("./prog", "mv ctrace.data ctrace.data.old; "
                                    f"{CTRACE} record ./second 2>/dev/null")
        self.check_whole(run, "ctrace.data.old")
        report = self.report()
        self.assertEqual((calls_of(report), report["complete"]), ({"main": 1}, True))

    def test_an_output_that_cannot_be_made(self):
        run = self.execute("./prog", env={"CTRACE_OUTPUT": "prog/trace"})
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, r"\Actrace: not recording: .*prog/trace: Not a directory\n\Z")

    def test_an_output_that_is_unwritable_from_the_start(self):
        (self.dir / "disk").mkdir()
        prefix = after_mounting(self, f"mount -t tmpfs -o ro none {self.dir}/disk")
        run = self.execute(*prefix, "./prog", env={"CTRACE_OUTPUT": "disk/trace"})
        self.assertEqual(run.stdout, "unharmed\n")
        self.assertRegex(run.stderr, r"\Actrace: not recording: .*Read-only file system\n\Z")
