"""What the reading commands share, and `info`: options, outputs, errors and scale."""
import csv
import gzip
import io
import os
import re
import resource
import stat
import subprocess
import unittest

from harness import CTRACE, WORKLOADS, Case, calls_of

PROGRAM = """
    void leaf(void) {}
    void branch(void) { leaf(); leaf(); }
    int main(void) { branch(); leaf(); }
"""


def limited(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


class Recorded(Case):
    def setUp(self):
        super().setUp()
        self.compile(PROGRAM)
        self.record()

    def assert_refused(self, arguments, message, **options):
        result = self.ctrace(*arguments.split(), status=2, **options)
        self.assertEqual(result.stdout, "")
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(message, result.stderr)

    def test_bad_input_gets_one_line_that_names_the_cause(self):
        (self.dir / "empty").mkdir()
        for arguments, message in {
            "report ./prog": "type 'ctrace record ./prog', then 'ctrace report'",
            "report main.c": "'main.c' is a file",
            "report nowhere": "there is no trace 'nowhere'",
            "info empty": "'empty' is not a trace",
            "report --insde=main": "did you mean '--inside'?",
            "info -x": "no option '-x'",
            "report --depth": "--depth needs a value",
            "report --depth=0": "--depth: '0' is not a whole number from 1",
            "report --raw=1": "--raw takes no value",
            "report --min-duration=5": "'5' is not a duration",
            "report --by=gruop": "did you mean 'group'?",
            "report --by=file -q": "about functions",
            "report --sort=leaked": "record --memory",
            "report -P -Q": "nothing to print",
            "report -pleef": "did you mean 'leaf'?",
            "report -l": "--by=line",
            "report --sum": "several traces",
            "info --inside=brunch": "did you mean 'branch'?",
            "report --group=io": "no group",
            "report --tid=0": "no thread 0",
            "report -o nowhere/out": "cannot write 'nowhere/out': No such file",
            "report -o empty": "Is a directory",
            "report -o /dev/full": "No space left",
        }.items():
            with self.subTest(arguments):
                self.assert_refused(arguments, message)

    def test_a_failure_loses_no_file_and_leaves_none(self):
        kept = self.write("kept", "precious")
        before = set(self.dir.iterdir())
        self.assert_refused("report -o kept --inside=nothing", "no function")
        self.assert_refused("report -o kept", "too large", **limited(resource.RLIMIT_FSIZE, 100))
        self.assertEqual(kept.read_text(), "precious")
        self.assertEqual(set(self.dir.iterdir()), before)

    def test_kinds_of_output(self):
        expected = self.ctrace("report").stdout
        target = self.write("target", "old")
        target.chmod(0o600)
        (self.dir / "link").symlink_to("target")
        self.ctrace("report", "-o", "link")
        self.assertEqual(target.read_text(), expected)
        self.assertEqual(stat.S_IMODE(target.stat().st_mode), 0o600)
        self.ctrace("report", "-o", "out.gz")
        self.assertEqual(gzip.decompress((self.dir / "out.gz").read_bytes()).decode(), expected)
        self.execute("sh", "-c", '(echo first; "$0" report -o /dev/stdout) > log', CTRACE)
        self.assertEqual((self.dir / "log").read_text(), "first\n" + expected)

    def test_a_closed_pipe_is_quiet(self):
        for signal_is_default in (True, False):
            reader, writer = os.pipe()
            os.close(reader)
            result = subprocess.run([CTRACE, "report"], cwd=self.dir, stdout=writer,
                                    stderr=subprocess.PIPE, restore_signals=signal_is_default)
            os.close(writer)
            self.assertEqual(result.stderr, b"")

    def test_filters_and_sorting(self):
        self.assertEqual(calls_of(self.report("--inside", "br*")), {"branch": 1, "leaf": 2})
        self.assertEqual(calls_of(self.report("--not-inside=branch")), {"main": 1, "leaf": 1})
        self.assertEqual(calls_of(self.report("--depth=2", "--range=0~100s")),
                         {"main": 1, "branch": 1, "leaf": 1})
        rows = csv.DictReader(io.StringIO(self.ctrace("report", "--format=csv",
                                                      "--sort=name").stdout))
        self.assertEqual([(row["name"], row["line"], row["calls"]) for row in rows],
                         [("branch", "3", "1"), ("leaf", "2", "3"), ("main", "4", "1")])
        self.assertEqual(self.report("--sort=calls")["functions"][0]["name"], "leaf")
        self.assertEqual(self.report("--sort=total", "--raw")["functions"][0]["name"], "main")
        self.assertRegex(self.ctrace("report", "--sort=p99").stdout, r"min +median +p99 +max")

    def test_builds_are_summed(self):
        self.compile(self.write("moved/main.c", "\n\n" + PROGRAM), output="moved/prog")
        self.ctrace("record", "-o", "second", "moved/prog")
        recording, = (self.dir / "ctrace.data").glob("*-v2")
        rows = self.report(recording, "second")["functions"]
        self.assertEqual(sorted((row["name"], row["calls"]) for row in rows),
                         [("branch", 2), ("leaf", 6), ("main", 2)])

    def test_a_cut_stream_is_reported(self):
        stream, = self.dir.glob("ctrace.data/*/stream-0")
        os.truncate(stream, 100)
        for command in ("report", "info"):
            result = self.ctrace(command)
            self.assertIn("incomplete", result.stdout)
            self.assertIn("stream-0: it is cut short", result.stderr)


class Programs(Case):
    def test_info_shows_where_each_thread_stood(self):
        self.compile("""
            #include <pthread.h>
            #include <signal.h>
            #include <unistd.h>
            volatile int waiting;
            void *idle(void *unused) { waiting = 1; for (;;) pause(); }
            /** @ProfileCaption("job #1") */
            void crash(int job) { raise(SIGKILL); }
            int main(void) {
                pthread_t thread;
                pthread_create(&thread, 0, idle, 0);
                while (!waiting) usleep(100);
                crash(7);
            }
        """)
        self.record("./prog", "two words", status=137)
        text = self.ctrace("info").stdout
        for expected in (r"Command: +./prog 'two words'", "killed by SIGKILL", "Losses: +none",
                         r'stood in raise .*\n +under crash "job 7" for .*, called at main.c:13\n',
                         "under idle", "Threads: +2"):
            self.assertRegex(text, expected)

    def test_more_threads_than_descriptors(self):
        self.compile("""
            #include <pthread.h>
            pthread_barrier_t all;
            void *work(void *unused) { pthread_barrier_wait(&all); return 0; }
            int main(void) {
                static pthread_t threads[2000];
                pthread_attr_t small;
                pthread_attr_init(&small);
                pthread_attr_setstacksize(&small, 1 << 16);
                pthread_barrier_init(&all, 0, 2000);
                for (int i = 0; i < 2000; i++)
                    if (pthread_create(&threads[i], &small, work, 0)) return 1;
                for (int i = 0; i < 2000; i++) pthread_join(threads[i], 0);
            }
        """)
        self.record()
        text = self.ctrace("report", "--format=csv", **limited(resource.RLIMIT_NOFILE, 64)).stdout
        self.assertRegex(text, r'"work",.*,2000,.*,true,"work"\n')

    def test_memory_does_not_grow_with_calls(self):
        """The limit on data is less than the trace's size."""
        self.compile(WORKLOADS / "calls.c", "-O2")
        self.record("--every-call", "./prog", "10000000")
        text = self.ctrace("report", "--format=csv",
                           **limited(resource.RLIMIT_DATA, 24 << 20)).stdout
        self.assertRegex(text, r'"leaf",.*,10000000,')


class Cores(Case):
    """Each of the program's streams is large enough to be read by a thread of its own."""

    COMMANDS = ("report", "report --by=thread --inside=work", "report --by=line --format=json",
                "flame", "export --format=folded --min-duration=1us", "html", "slowest leaf",
                "diff ctrace.data ctrace.data", "info")

    def setUp(self):
        super().setUp()
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("there is only one core")
        self.compile(WORKLOADS / "calls.c", "-O2")
        self.record("--every-call", "./prog", "400000", "7")

    def assert_as_on_one_core(self, command):
        one = self.execute("taskset", "-c", min(os.sched_getaffinity(0)), CTRACE, *command.split())
        self.shows_library_calls = True
        every = self.ctrace(*command.split(), **limited(resource.RLIMIT_NOFILE, 80))
        self.assertEqual((every.stdout, every.stderr), (one.stdout, one.stderr))
        return every

    def test_the_cores_change_nothing(self):
        self.assertEqual(calls_of(self.report())["leaf"], 7 * 400000)
        for command in self.COMMANDS:
            with self.subTest(command):
                self.assert_as_on_one_core(command)

    def test_damage_is_reported_in_order(self):
        streams = sorted(self.dir.glob("ctrace.data/*/stream-*"))
        damaged = [stream for stream in streams if stream.stat().st_size > 2_300_000][::2]
        for stream in damaged:
            os.truncate(stream, 2_300_000)
        warnings = self.assert_as_on_one_core("report").stderr
        self.assertEqual(re.findall(r"(stream-\d+): it is cut short", warnings),
                         [stream.name for stream in damaged])
        self.assertIn("incomplete", warnings)

    def test_reading_goes_on_when_no_thread_can_be_made(self):
        def leave_no_room_for_a_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
            resource.setrlimit(resource.RLIMIT_DATA, (1 << 28, 1 << 28))

        self.assertEqual(self.ctrace("report", preexec_fn=leave_no_room_for_a_stack).stdout,
                         self.ctrace("report").stdout)


if __name__ == "__main__":
    unittest.main()
