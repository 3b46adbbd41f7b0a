"""`ctrace record` as a launcher, and recording without it."""
import os
import signal
import subprocess

from harness import CTRACE, Case, calls_of

COUNTER = """
    #include <stdlib.h>
    __attribute__((noipa)) void step(void) {}
    int main(int argc, char **argv) {
        for (int n = argc > 1 ? atoi(argv[1]) : 0; n; n--)
            step();
        return 0;
    }"""


class Recording(Case):
    def setUp(self):
        super().setUp()
        self.compile(COUNTER)

    def steps(self, trace="ctrace.data"):
        return calls_of(self.report(trace))["step"]

    def files(self):
        return sorted(str(path.relative_to(self.dir)) for path in self.dir.rglob("*"))

    def refused(self, *arguments, status=125):
        """Returns the one line of complaint, and checks that no file came or went."""
        before = self.files()
        run = self.ctrace("record", *arguments, status=status)
        self.assertEqual((run.stdout, run.stderr.count("\n")), ("", 1), run.stderr)
        self.assertEqual(self.files(), before)
        return run.stderr


class Directory(Recording):
    def test_the_last_trace_is_kept_as_old(self):
        for steps in 1, 2, 3:
            self.record("./prog", steps)
        self.assertEqual((self.steps(), self.steps("ctrace.data.old")), (3, 2))
        self.assertEqual(len(list(self.dir.glob("ctrace.data*"))), 2)

    def test_a_trace_of_lttngs_is_kept_too(self):
        for steps in 1, 2:
            self.record("--lttng", "./prog", steps)
        self.assertEqual((self.steps(), self.steps("ctrace.data.old")), (2, 1))

    def test_names_as_people_type_them(self):
        (self.dir / "real").mkdir()
        (self.dir / "link").symlink_to("real")
        for name, old in (("a b/ü/", "a b/ü.old"), ("./x/../y/.", "y.old"), ("link", "real.old"),
                          ("-", "./-.old")):
            with self.subTest(name):
                for steps in 1, 2:
                    self.record("-o", name, "./prog", steps)
                self.assertEqual(self.steps(os.path.abspath(self.dir / name)), 2)
                self.assertEqual(self.steps(old), 1)

    def test_what_is_no_trace_is_never_touched(self):
        for trace in "mixed", "deep", "sound":
            self.record("-o", trace, "./prog")
        recording = next((self.dir / "deep").iterdir()).relative_to(self.dir)
        for path in ("notes/todo", "mixed/todo", f"{recording}/todo", "sound.old/todo",
                     "hidden/.todo", "lookalike/ust/todo", "camera/front/stream-0",
                     "results/ust/data/run_2024", "hidden_below/ust/data/.todo",
                     "named_alike/ust/.status-report.txt"):
            self.write(path, "keep me")
            output = path.split("/")[0].removesuffix(".old")
            with self.subTest(path):
                self.assertIn("is not part of a trace", self.refused("-o", output, "./prog"))
        self.assertIn("is not a directory", self.refused("-o", "main.c", "./prog"))
        self.assertIn("Not a directory", self.refused("-o", "main.c/trace", "./prog"))
        self.assertIn("is not part of a trace", self.refused("-o", ".", "./prog"))

    def test_a_private_directory_stays_private(self):
        (self.dir / "ctrace.data").mkdir(0o700)
        for _ in range(3):
            self.record("./prog", 1)
            self.assertEqual((self.dir / "ctrace.data").stat().st_mode & 0o777, 0o700)

    def test_a_program_that_cannot_start_costs_no_trace(self):
        self.refused("-o", "new/deep/trace", "./absent", status=127)
        for steps in 1, 2:
            self.record("./prog", steps)
        self.assertIn("No such file", self.refused("./absent", status=127))
        self.assertIn("did you mean ./prog?", self.refused("prog", status=127))
        self.assertIn("Permission denied", self.refused("./main.c", status=126))
        self.assertEqual((self.steps(), self.steps("ctrace.data.old")), (2, 1))

    def test_bad_options(self):
        complaints = {(): "needs a program", ("--max-sise=1M", "./prog"): "--max-size",
                      ("--max-size=lots", "./prog"): "lots", ("--max-size=1", "./prog"): "small",
                      ("--max-size",): "--max-size", ("-o", "", "./prog"): "empty"}
        for arguments, complaint in complaints.items():
            with self.subTest(arguments):
                self.assertIn(complaint, self.refused(*arguments))


class Launcher(Recording):
    def test_statuses_streams_and_arguments_pass_through(self):
        script = 'cat; echo "$@" >&2; exit 42'
        with self.write("input", "text\n").open() as source:
            run = self.record("sh", "-c", script, "sh", "-o", "--help", stdin=source, status=42)
        self.assertEqual(run.stdout, "text\n")
        self.assertRegex(run.stderr, r"\A-o --help\nctrace: .*sh has no probes.*\n\Z")
        self.record("sh", "-c", "kill -TERM $$", status=128 + signal.SIGTERM)

    def test_the_program_inherits_what_record_did(self):
        prefix = ["env", "--ignore-signal=CHLD,PIPE,HUP", "--block-signal=USR1"]
        for argv in (["grep", "-E", "^(Sig(Blk|Ign)|Umask)", "/proc/self/status"],
                     ["ls", "/proc/self/fd"]):
            self.assertEqual(self.execute(*prefix, CTRACE, "record", *argv).stdout,
                             self.execute(*prefix, *argv).stdout)

    def test_closed_standard_streams(self):
        self.execute("sh", "-c", '"$0" record ./prog 5 <&- >&- 2>&-', CTRACE)
        self.assertEqual(self.steps(), 5)

    def test_each_signal_reaches_the_program_once(self):
        self.compile("""
            #include <signal.h>
            #include <stdio.h>
            int main(void) {
                sigset_t all;
                int number = 0;
                sigfillset(&all);
                sigprocmask(SIG_BLOCK, &all, NULL);
                do
                    dprintf(1, "%d\\n", number);
                while (sigwait(&all, &number) == 0 && number != SIGTERM);
                return 9;
            }""")
        with subprocess.Popen([CTRACE, "record", "./prog"], cwd=self.dir, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True) as recorder:
            try:
                self.assertEqual(recorder.stdout.readline(), "0\n")
                for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1,
                               signal.SIGWINCH, signal.SIGALRM, signal.SIGRTMIN):
                    recorder.send_signal(number)
                    self.assertEqual(recorder.stdout.readline(), f"{number:d}\n")
            finally:
                recorder.terminate()
            self.assertEqual((recorder.stdout.read(), recorder.wait()), ("", 9))

    def test_control_c_reaches_the_program_once(self):
        self.compile("""
            #include <signal.h>
            #include <stdio.h>
            #include <unistd.h>
            static volatile int count;
            static void note(int number) { count++; }
            int main(void) {
                signal(SIGINT, note);
                puts("ready");
                while (!count)
                    usleep(1000);
                usleep(100000);
                return 10 + count;
            }""")
        ours, terminal = os.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen(["setsid", "--ctty", CTRACE, "record", "./prog"], cwd=self.dir,
                              stdin=terminal, stdout=terminal, stderr=terminal) as recorder:
            os.close(terminal)
            self.assertIn(b"ready", os.read(ours, 100))
            os.write(ours, b"\x03")
            self.assertEqual(recorder.wait(), 11)

    def test_a_child_that_lives_on_keeps_writing(self):
        os.mkfifo(self.dir / "gate")
        # The output's pipe stays open until the child has ended.
        script = ('"$0" record sh -c "(read go <gate; ./prog 7) & ./prog 1" && echo >gate')
        self.execute("sh", "-c", script, CTRACE)
        self.assertEqual(self.steps(), 8)


class Environment(Recording):
    def test_alone_it_writes_nothing(self):
        before = self.files()
        for variables in {}, {"CTRACE_OUTPUT": ""}, {"CTRACE_OPTIONS": "--max-size=1M"}:
            self.assertEqual(self.execute("./prog", 5, env=variables).stderr, "")
        self.assertEqual(self.files(), before)

    def test_many_processes_at_once_share_a_new_directory(self):
        script = "for i in $(seq 100); do ./prog 1000 & done; wait"
        for rounds in 1, 2:
            run = self.execute("sh", "-c", script, env={"CTRACE_OUTPUT": "new/trace"})
            report = self.report("new/trace")
            self.assertEqual((run.stderr, calls_of(report), report["complete"]),
                             ("", {"main": 100 * rounds, "step": 100000 * rounds}, True))
        self.assertEqual(len(list((self.dir / "new/trace").iterdir())), 1)
        self.execute("babeltrace2", "new/trace", "-c", "sink.utils.dummy")

    def test_they_share_one_size_limit(self):
        self.execute("sh", "-c", "for i in $(seq 40); do ./prog 50000 & done; wait",
                     env={"CTRACE_OUTPUT": "trace", "CTRACE_OPTIONS": " --max-size '1M' "})
        size = sum(path.stat().st_size for path in self.dir.glob("trace/*/stream-*"))
        self.assertIn(size, range(1 << 19, (1 << 20) + 1))
        self.assertFalse(self.report("trace")["complete"])

    def test_bad_options_are_named_and_the_program_runs(self):
        for options, complaint in (("--bogus", "--bogus"), ("--max-size", "needs a value"),
                                   ("--max-size=x", "'x'"), ("--max-size='1M", "not closed"),
                                   ("--lttng", "only on the command line"),
                                   ("--last=1M --cpu", "does not go with")):
            with self.subTest(options):
                run = self.execute("./prog", env={"CTRACE_OUTPUT": "t", "CTRACE_OPTIONS": options})
                self.assertRegex(run.stderr, rf"\Actrace: not recording: .*{complaint}.*\n\Z")
                self.assertFalse((self.dir / "t").exists())

    def test_it_runs_where_ctrace_is_not_installed(self):
        program = self.dir / "prog"
        program.write_bytes(program.read_bytes().replace(b"libctrace.so", b"libabsent.so"))
        self.assertEqual(self.execute("./prog", 5, env={"LTTNG_HOME": "."}).stderr, "")
        self.assertRegex(self.execute("./prog", 5, env={"CTRACE_OUTPUT": "trace"}).stderr,
                         r"\Actrace: not recording: libabsent.so.1 was not found.*\n\Z")
        self.assertFalse((self.dir / "trace").exists())
